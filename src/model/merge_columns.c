#include "model/merge_columns.h"

// A column holds a dictionary's identifiers, or one of these.
enum meaning {
    MEANS_TIME = DICTIONARY_COUNT,
    MEANS_TASK,
    MEANS_PROCESS,
    MEANS_CALL,
    MEANS_REPLAY,
    MEANS_COUNTER_DEVICE,
    MEANS_NOTHING,
};

// The first row that fits holds. One without a table is for every table.
static const struct {
    const char *table;
    const char *column;
    int meaning;
} meanings[] = {
    {"processes", "id", MEANS_PROCESS},
    {"calls", "id", MEANS_CALL},
    {"calls", "function", DICTIONARY_API_FUNCTIONS},
    {"commands", "function", DICTIONARY_API_FUNCTIONS},
    {"opengl_work", "function", DICTIONARY_API_FUNCTIONS},
    {"commands", "event", MEANS_NOTHING},
    {"replays", "id", MEANS_REPLAY},
    {"line_counts", "file", DICTIONARY_KERNEL_FILES},
    {"kernel_faults", "file", DICTIONARY_KERNEL_FILES},
    {"kernel_faults", "other_file", DICTIONARY_KERNEL_FILES},
    {"counter_devices", "id", MEANS_COUNTER_DEVICE},
    {"counter_slots", "device", MEANS_COUNTER_DEVICE},
    {"counter_samples", "device", MEANS_COUNTER_DEVICE},
    {NULL, "time_ns", MEANS_TIME},
    {NULL, "start_ns", MEANS_TIME},
    {NULL, "call_start_ns", MEANS_TIME},
    {NULL, "pid", MEANS_TASK},
    {NULL, "parent_pid", MEANS_TASK},
    {NULL, "tid", MEANS_TASK},
    {NULL, "process", MEANS_PROCESS},
    {NULL, "call_id", MEANS_CALL},
    {NULL, "replay", MEANS_REPLAY},
    {NULL, "event", DICTIONARY_EVENTS},
    {NULL, "module", DICTIONARY_MODULES},
    {NULL, "file", DICTIONARY_FILES},
    {NULL, "function", DICTIONARY_FUNCTIONS},
    {NULL, "frame", DICTIONARY_FRAMES},
    {NULL, "stack", DICTIONARY_STACKS},
    {NULL, "stack_id", DICTIONARY_STACKS},
    {NULL, "sensor", DICTIONARY_SENSORS},
};

static int meaning_of(const char *table, const char *column)
{
    for (size_t index = 0; index < LENGTH(meanings); index++)
        if (strcmp(meanings[index].column, column) == 0 &&
            (!meanings[index].table || strcmp(meanings[index].table, table) == 0))
            return meanings[index].meaning;
    return MEANS_NOTHING;
}

// Values below `least` stand for none, and stay.
static void shift(int64_t *values, size_t count, int64_t least, int64_t offset)
{
    for (size_t row = 0; offset && row < count; row++)
        values[row] += values[row] >= least && values[row] <= TIME_LIMIT_NS ? offset : 0;
}

void merge_translate(const struct member *member, const char *table, const char *column,
                     int64_t *values, size_t count)
{
    int meaning = meaning_of(table, column);
    if (meaning == MEANS_TIME)
        shift(values, count, -TIME_LIMIT_NS, member->offset_ns);
    else if (meaning == MEANS_TASK)
        shift(values, count, 1, member->task_offset);
    else if (meaning == MEANS_PROCESS)
        shift(values, count, 0, member->process_offset);
    else if (meaning == MEANS_CALL)
        shift(values, count, 1, member->call_offset);
    else if (meaning == MEANS_REPLAY)
        shift(values, count, 1, member->replay_offset);
    for (size_t row = 0; meaning == MEANS_COUNTER_DEVICE && row < count; row++)
        values[row] = (uint64_t)values[row] < COUNTED_DEVICE_LIMIT
                          ? values[row] + member->counter_device_offset
                          : NULL_INTEGER;
    for (size_t row = 0; meaning < DICTIONARY_COUNT && row < count; row++)
        values[row] = member_new_id(member, meaning, values[row]);
}
