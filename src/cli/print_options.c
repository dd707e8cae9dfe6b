#include "cli/print_options.h"

#define AT(member) offsetof(struct print_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(print_options, "Output",
    {"format", 0, OPTION_CHOICE, AT(format), "text|csv|json", "How to print (default: text)"},
    {"wide", 0, OPTION_FLAG, AT(is_wide), NULL, "Every column in text too"},
    {"limit", 0, OPTION_COUNT, AT(row_limit), "N", "At most N rows"});
// clang-format on
