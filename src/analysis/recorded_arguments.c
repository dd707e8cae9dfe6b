#include "analysis/recorded_arguments.h"

#include "analysis/text.h"

#define ARGUMENT_LIMIT 256

struct setting {
    int64_t time_ns;
    bool is_set;
    char value[24]; // empty where it is not known
};

static uint64_t kernel_key(const struct process *process, uint64_t number)
{
    return (uint64_t)process->index << 40 ^ number;
}

// The value is NULL, an object, or its bytes in brackets, lowest first.
static void read_value(struct call_reader *reader, struct setting *setting)
{
    uint64_t size_bytes = 0;
    call_reader_argument(reader, "arg_size", &size_bytes);
    const char *text = strstr(call_reader_arguments(reader), "arg_value=") ?: "";
    char *next = (char *)text_after(text, "arg_value=[");
    *setting->value = '\0';
    if (text_after(text, "arg_value=NULL")) {
        snprintf(setting->value, sizeof setting->value, "%lu", size_bytes);
    } else if (next && size_bytes <= sizeof(uint64_t)) {
        uint64_t bits = 0;
        for (uint64_t index = 0; index < size_bytes; index++)
            bits |= (strtoull(next, &next, 16) & 0xff) << 8 * index;
        snprintf(setting->value, sizeof setting->value, "#%lx", bits);
    }
}

void recorded_arguments_find(struct model *model, struct recorded_arguments *all, size_t count)
{
    AUTO(map_free) struct map by_kernel = {0};
    for (size_t index = 0; index < count; index++) {
        const struct object *kernel = all[index].dispatch->operation->kernel;
        *map_insert(&by_kernel, kernel_key(kernel->process, kernel->number)) = index;
    }
    AUTO_FREE struct setting(*settings)[ARGUMENT_LIMIT] =
        memory_allocate(count + 1, sizeof *settings);
    struct filter filter = FILTER_ALL;
    filter.name = "clSetKernelAr[g]"; // a pattern, to match the whole name
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &filter);
    for (struct call call; count && call_reader_next(&reader, &call);) {
        uint64_t number;
        uint64_t position;
        if (call.status != 0 || !call_reader_argument(&reader, "kernel", &number) ||
            !call_reader_argument(&reader, "arg_index", &position) || position >= ARGUMENT_LIMIT)
            continue;
        const uint64_t *index = map_find(&by_kernel, kernel_key(call.process, number));
        struct setting *setting = index ? &settings[*index][position] : NULL;
        if (setting && call.start_ns <= all[*index].dispatch->call_start_ns &&
            (!setting->is_set || call.start_ns >= setting->time_ns)) {
            *setting = (struct setting){call.start_ns, true};
            read_value(&reader, setting);
        }
    }
    for (size_t index = 0; index < count; index++)
        for (size_t position = 0; position < ARGUMENT_LIMIT; position++)
            if (*settings[index][position].value)
                buffer_format(&all[index].text, "%zu=%s,", position,
                              settings[index][position].value);
}
