#include "analysis/card.h"

#include "base/buffer.h"
#include "base/cleanup.h"

// From the makers' data sheets, but for the cache's bandwidth, which they do not give.
// clang-format off
const struct card cards[] = {
    {"rx580",      "gfx803",   36, 1.34,  256,   2, 28},
    {"vega64",     "gfx900",   64, 1.55,  484,   4, 16},
    {"mi50",       "gfx906",   60, 1.73, 1024,   4, 17},
    {"mi210",      "gfx90a",  104, 1.70, 1638,   8, 36},
    {"mi300x",     "gfx942",  304, 2.10, 5300, 256, 40},
    {"rx6900xt",   "gfx1030",  40, 2.25,  512, 128, 48},
    {"rx7900xtx",  "gfx1100",  48, 2.50,  960,  96, 56},
    {"rx9060xt",   "gfx1200",  16, 3.13,  320,  32, 56},
    {"t4",         "sm_75",    40, 1.59,  320,   4, 24},
    {"a100",       "sm_80",   108, 1.41, 2039,  40, 28},
    {"rtx3090",    "sm_86",    82, 1.70,  936,   6, 18},
    {"rtx4090",    "sm_89",   128, 2.52, 1008,  72, 16},
    {"h100",       "sm_90",   132, 1.98, 3350,  50, 21, true},
    {"h200",       "sm_90",   132, 1.98, 4800,  50, 21},
    {"b200",       "sm_100",  148, 1.97, 8000, 126, 28},
    {"rtx5090",    "sm_120",  170, 2.41, 1792,  96, 18},
};
// clang-format on

const size_t card_count = LENGTH(cards);

bool card_find(const char *name, const struct card **card, struct error *error)
{
    AUTO(buffer_free) struct buffer remedy = {0};
    for (*card = cards; *card < cards + card_count; ++*card) {
        if (strcasecmp(name, (*card)->name) == 0)
            return true;
        buffer_format(&remedy, "%s%s", remedy.size ? ", " : "use one of ", (*card)->name);
    }
    return FAIL_AS(error, true, remedy.data, "there is no card '%s'", name);
}

const struct card *card_of_target(const struct target *target)
{
    for (const struct card *card = cards; card < cards + card_count; card++)
        if (strcmp(card->target, target->name) == 0)
            return card;
    return NULL;
}
