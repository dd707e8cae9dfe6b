#include "record/trace/ticks.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/processor.h"

// The kernel tests the counter across cores and keeps watching it; we trust it where the kernel
// does.
bool ticks_are_steady(void)
{
    char sources[256];
    return file_read_line("/sys/devices/system/clocksource/clocksource0/available_clocksource",
                          sources, sizeof sources) &&
           strstr(sources, "tsc ");
}

// The tightest of a few tries, since an interrupt may fall between the two readings.
static struct tick_anchor take_anchor(const struct tick_clock *clock)
{
    if (!clock->counts_ticks) {
        int64_t now_ns = clock_now_ns();
        return (struct tick_anchor){(uint64_t)now_ns, now_ns - clock->origin_ns};
    }
    struct tick_anchor best = {0};
    uint64_t best_spread = UINT64_MAX;
    for (int attempt = 0; attempt < 4; attempt++) {
        uint64_t before = processor_ticks_in_order();
        int64_t now_ns = clock_now_ns();
        uint64_t spread = processor_ticks_in_order() - before;
        if (spread < best_spread) {
            best_spread = spread;
            best = (struct tick_anchor){before + spread / 2, now_ns - clock->origin_ns};
        }
    }
    return best;
}

struct tick_clock tick_clock_make(bool counts_ticks, int64_t origin_ns)
{
    struct tick_clock clock = {counts_ticks, origin_ns, .ns_per_tick = 1};
    clock.first = clock.latest = take_anchor(&clock);
    return clock;
}

void tick_clock_anchor(struct tick_clock *clock)
{
    struct tick_anchor previous = clock->latest;
    clock->latest = take_anchor(clock);
    double ticks = (double)(int64_t)(clock->latest.ticks - previous.ticks);
    double elapsed_ns = (double)(clock->latest.time_ns - previous.time_ns);
    // Across a suspend the two part company: keep the rate, and measure it afresh from here.
    bool has_rate = previous.ticks != clock->first.ticks;
    if (ticks <= 0 || (has_rate && __builtin_fabs(ticks * clock->ns_per_tick - elapsed_ns) > 1e8))
        clock->first = clock->latest;
    else
        clock->ns_per_tick = (double)(clock->latest.time_ns - clock->first.time_ns) /
                             (double)(clock->latest.ticks - clock->first.ticks);
}
