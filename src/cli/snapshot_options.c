#include "cli/snapshot_options.h"

#include "record/settings.h"

#define AT(member) offsetof(struct record_settings, snapshots.member)

// clang-format off
DEFINE_OPTION_GROUP(snapshot_choice_options, "Which dispatches get a snapshot",
    {"kernel", 0, OPTION_TEXTS, AT(kernels), "NAME", "Only those of this kernel; * matches any text"},
    {"dispatch", 0, OPTION_TEXT, AT(dispatches), "N[-M]",
     "These of each kernel (default: the 1st, 4th and 16th of each shape)"},
    {"source", 0, OPTION_TEXTS, AT(sources), "PROGRAM=FILE",
     "The source of a binary, by its number or a kernel; options may follow"},
    {"snapshot-limit", 0, OPTION_COUNT, AT(limit_mib), "MIB",
     "On the memory of one dispatch (default: 1024)"});
// clang-format on
