#include "advice/rule.h"
#include "api/signature.h"
#include "base/sort.h"

#include <inttypes.h>

#define HISTORY_LIMIT 8

static const struct counting {
    enum object_kind kind;
    const char *noun;
    const char *retain;
    const char *release;
    const char *parameter;
} countings[] = {
    {OBJECT_CONTEXT, "context", "clRetainContext", "clReleaseContext", "context"},
    {OBJECT_QUEUE, "queue", "clRetainCommandQueue", "clReleaseCommandQueue", "command_queue"},
    {OBJECT_MEMORY, "memory object", "clRetainMemObject", "clReleaseMemObject", "memobj"},
    {OBJECT_SVM, "SVM allocation", "", "clSVMFree", "svm_pointer"},
    {OBJECT_SAMPLER, "sampler", "clRetainSampler", "clReleaseSampler", "sampler"},
    {OBJECT_PROGRAM, "program", "clRetainProgram", "clReleaseProgram", "program"},
    {OBJECT_KERNEL, "kernel", "clRetainKernel", "clReleaseKernel", "kernel"},
    {OBJECT_EVENT, "event", "clRetainEvent", "clReleaseEvent", "event"},
};

bool advisor_saw_the_end(struct model *model)
{
    const struct run *run = model_run(model);
    FOR_EACH (gap, &run->gaps)
        if (strcmp(gap->subject, "opencl") == 0 && gap->count > 0)
            return false;
    return model->capture->is_whole && run_fact(run, "exit_status") &&
           !run_fact(run, "exit_signal");
}

static int64_t count_events(struct capture *capture, const struct stored_table *table)
{
    int64_t count = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, table);
    SCAN_EACH_ROW (row, &scan)
        count += scan_integer(&scan, OBJECT_KIND, row) == OBJECT_EVENT;
    return count;
}

void advisor_find_leaks(struct advisor *advisor, const object_list *objects,
                        struct evidence_set *leaks)
{
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    // In the order of their calls, each chunk of calls is unpacked once.
    AUTO(array_free) ARRAY(struct keyed) unreleased = {0};
    FOR_EACH (item, objects)
        if ((*item)->released_ns == NULL_INTEGER)
            array_push(&unreleased, (struct keyed){(*item)->create_call_id, item - objects->items});
    sort_keyed(unreleased.items, unreleased.count);
    FOR_EACH (entry, &unreleased) {
        const struct object *object = objects->items[entry->value];
        struct call call;
        if (!call_reader_find(&reader, object->create_call_id, &call) ||
            !call_reader_is_in(&reader, advisor->filter))
            continue;
        struct evidence *leak =
            EVIDENCE(leaks, call.function->index, advisor_site(advisor, call.stack_id));
        evidence_add(leak, NULL_INTEGER, call.id, object);
        amount_add(&leak->bytes, object->related ? 0 : object->size_bytes);
    }
}

struct history {
    struct buffer text;
    int64_t count;
};

// Of the object that stands for each leak.
static void read_histories(struct advisor *advisor, const struct objects *objects,
                           const struct counting *counting, const struct evidence_set *leaks,
                           struct history *histories)
{
    AUTO(map_free) struct map places = {0};
    FOR_EACH (leak, leaks)
        *map_insert(&places, (uintptr_t)leak->subject) = leak - leaks->items;
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, &FILTER_ALL);
    FOR_EACH (function, &reader.functions->all)
        reader.is_wanted[function->index] =
            !strcmp(function->name, counting->retain) || !strcmp(function->name, counting->release);
    uint64_t word;
    for (struct call call; call_reader_next(&reader, &call);) {
        if (call.status || !call_reader_argument(&reader, counting->parameter, &word))
            continue;
        const uint64_t *place =
            map_find(&places, (uintptr_t)objects_find(objects, call.process, counting->kind,
                                                      WORD_NUMBER(word)));
        if (place && histories[*place].count++ < HISTORY_LIMIT)
            buffer_format(&histories[*place].text, ", %s by call %" PRId64,
                          strcmp(call.function->name, counting->retain) ? "released" : "retained",
                          call.id);
    }
}

static void check_kind(struct advisor *advisor, const struct objects *objects,
                       const struct counting *counting)
{
    AUTO(evidence_set_free) struct evidence_set leaks = {0};
    advisor_find_leaks(advisor, &objects->of_kind[counting->kind], &leaks);
    if (!leaks.count)
        return;
    AUTO_FREE struct history *histories = memory_allocate(leaks.count, sizeof *histories);
    read_histories(advisor, objects, counting, &leaks, histories);
    AUTO_FREE char *remedy = memory_format("Call %s once for its making%s.", counting->release,
                                           *counting->retain ? ", and once for each retain" : "");
    FOR_EACH (leak, &leaks) {
        struct history *history = &histories[leak - leaks.items];
        if (history->count > HISTORY_LIMIT)
            buffer_format(&history->text, ", and %s",
                          advice_counted(history->count - HISTORY_LIMIT, "more call").text);
        advisor_tell(advisor, SEVERITY_WARNING, leak, remedy,
                     "%s never released%s%s: %s was made by call %" PRId64 "%s",
                     advice_counted(leak->count, counting->noun).text,
                     leak->bytes ? ", holding " : "",
                     leak->bytes ? units_bytes(leak->bytes).text : "", object_label(leak->subject),
                     leak->call_id, buffer_text(&history->text));
        buffer_free(&history->text);
    }
}

void rule_leak(struct advisor *advisor)
{
    if (!advisor_saw_the_end(advisor->model))
        return;
    struct capture *capture = advisor->model->capture;
    for (size_t index = 0; index < LENGTH(countings); index++) {
        if (countings[index].kind != OBJECT_EVENT)
            check_kind(advisor, advisor->objects, &countings[index]);
        // Counting first spares a program that leaks none the cost of holding all its events.
        else if (count_events(capture, &objects_table) > count_events(capture, &releases_table))
            check_kind(advisor, model_events(advisor->model), &countings[index]);
    }
}
