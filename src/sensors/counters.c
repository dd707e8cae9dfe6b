#include "sensors/counters.h"

const struct column counter_list_columns[] = {
    {"name", COLUMN_TEXT, "As --metric takes it"},
    {"unit", COLUMN_TEXT, "Of its values"},
    {"default", COLUMN_TEXT, "Whether it is sampled where no --metric is given"},
    {"meaning", COLUMN_TEXT, "What it counts"},
    {"hardware_name", COLUMN_TEXT, "The vendor's name for it", true},
};
