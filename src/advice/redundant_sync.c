#include "advice/rule.h"
#include "api/signature.h"
#include "base/sort.h"

struct sync {
    struct call call;
    bool is_finish;  // clFinish, or else clWaitForEvents
    uint64_t number; // of its queue, or of its first event
};

typedef ARRAY(struct sync) sync_list;

struct thread_history {
    const struct device_command *last;
    const struct sync *sync; // the first that waited for it
    bool is_done;            // a wait has seen it end
    bool has_result_pending; // the host has a read or a map to wait for
};

struct checker {
    struct advisor *advisor;
    struct map places; // in `threads`, by tid
    ARRAY(struct thread_history) threads;
    struct map last_by_queue;
    struct evidence_set empty;    // nothing was left to wait for
    struct evidence_set needless; // the queue's order would have served
};

static sync_list read_syncs(struct advisor *advisor)
{
    sync_list syncs = {0};
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    FOR_EACH (function, &reader.functions->all)
        reader.is_wanted[function->index] =
            !strcmp(function->name, "clFinish") || !strcmp(function->name, "clWaitForEvents");
    for (struct sync sync; call_reader_next(&reader, &sync.call);) {
        uint64_t word = 0;
        uint64_t count = 1;
        sync.is_finish = strcmp(sync.call.function->name, "clFinish") == 0;
        call_reader_argument(&reader, sync.is_finish ? "command_queue" : "event_list", &word);
        if (!sync.is_finish)
            call_reader_argument(&reader, "num_events", &count);
        sync.number = count == 1 ? WORD_NUMBER(word) : 0;
        if (!sync.call.status)
            array_push(&syncs, sync);
    }
    return syncs;
}

static struct thread_history *state_of(struct checker *checker, int64_t tid)
{
    return MAP_ITEM(&checker->places, &checker->threads, tid, (struct thread_history){0});
}

static void take_sync(struct checker *checker, const struct sync *sync)
{
    struct thread_history *thread = state_of(checker, sync->call.tid);
    const struct device_command *last = thread->last;
    const struct object *queue = last ? last->operation->queue : NULL;
    if (!last || !sync->number ||
        sync->number != (sync->is_finish ? (uint64_t)queue->number : last->event) ||
        queue_is_out_of_order(queue) ||
        *map_insert(&checker->last_by_queue, queue->id) != (uintptr_t)last)
        return;
    if (thread->is_done)
        evidence_add(EVIDENCE(&checker->empty, sync->call.function->index,
                              advisor_site(checker->advisor, sync->call.stack_id)),
                     time_between(sync->call.start_ns, sync->call.end_ns), sync->call.id,
                     sync->call.function->name);
    else if (!thread->has_result_pending)
        thread->sync = sync;
    thread->is_done = true;
    thread->has_result_pending = false;
}

static void take_command(struct checker *checker, const struct device_command *next)
{
    const struct operation *operation = next->operation;
    struct thread_history *thread = state_of(checker, operation->tid);
    const struct call *call = thread->sync ? &thread->sync->call : NULL;
    if (call && thread->last->operation->queue == operation->queue &&
        advisor_follows_at_once(checker->advisor, (struct span){call->start_ns, call->end_ns},
                                next))
        evidence_add(EVIDENCE(&checker->needless, call->function->index,
                              advisor_site(checker->advisor, call->stack_id)),
                     advisor_round_trip_ns(checker->advisor, thread->last, next), call->id,
                     call->function->name);
    // A write too: the host may be waiting to fill its copy anew.
    bool involves_host = operation->kind == KIND_READ || operation->kind == KIND_MAP ||
                         operation->kind == KIND_WRITE;
    *thread = (struct thread_history){next, NULL, operation->is_blocking,
                                      !operation->is_blocking &&
                                          (thread->has_result_pending || involves_host)};
    advisor_exchange(&checker->last_by_queue, operation->queue->id, next);
}

static void tell(const struct checker *checker)
{
    struct advisor *advisor = checker->advisor;
    FOR_EACH (sync, &checker->needless)
        if (sync->count >= LOOP_MINIMUM)
            advisor_tell(
                advisor, advisor_weigh_fault(advisor, sync->time_ns), sync,
                "Wait only where the host needs a result: the queue keeps the order.",
                "%s waited %s between two commands of one in-order queue, with no result to read",
                (const char *)sync->subject, advice_counted(sync->count, "time").text);
    FOR_EACH (sync, &checker->empty)
        if (sync->count >= LOOP_MINIMUM)
            advisor_tell(advisor, advisor_weigh_fault(advisor, sync->time_ns), sync,
                         "Remove the call.",
                         "%s was called %s when an earlier wait had left nothing to wait for",
                         (const char *)sync->subject, advice_counted(sync->count, "time").text);
}

void rule_redundant_sync(struct advisor *advisor)
{
    AUTO(array_free) sync_list syncs = read_syncs(advisor);
    AUTO_FREE struct keyed *order = memory_allocate(syncs.count, sizeof *order);
    for (size_t index = 0; index < syncs.count; index++)
        order[index] = (struct keyed){syncs.items[index].call.start_ns, (int64_t)index};
    sort_keyed(order, syncs.count);
    struct checker checker = {advisor};
    size_t command = 0;
    for (size_t index = 0; index <= syncs.count; index++) {
        int64_t until_ns = index < syncs.count ? order[index].key : INT64_MAX;
        for (; command < advisor->commands.count &&
               advisor->commands.items[command]->call_start_ns <= until_ns;
             command++)
            take_command(&checker, advisor->commands.items[command]);
        if (index < syncs.count)
            take_sync(&checker, &syncs.items[order[index].value]);
    }
    tell(&checker);
    map_free(&checker.places);
    array_free(&checker.threads);
    map_free(&checker.last_by_queue);
    evidence_set_free(&checker.empty);
    evidence_set_free(&checker.needless);
}
