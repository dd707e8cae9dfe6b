#include "advice/rule.h"

#include <xxhash.h>

// A thread that asks again sooner than this has not slept: Linux's timer slack alone is 50 us.
#define SPIN_GAP_NS 20000
#define SPIN_MINIMUM 100
#define RECENT_COUNT 8

// One thread's calls come in long runs, so what it asked last is enough to remember.
struct asker {
    int64_t tid;
    int64_t end_ns;
    uint64_t recent[RECENT_COUNT]; // hashes of the arguments
    size_t next;
};

static bool asks_again(struct asker *asker, struct bytes arguments)
{
    uint64_t hash = XXH3_64bits(arguments.data, arguments.size);
    for (size_t index = 0; index < RECENT_COUNT; index++)
        if (asker->recent[index] == hash)
            return true;
    asker->recent[asker->next++ % RECENT_COUNT] = hash;
    return false;
}

void rule_polling(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set spins = {0};
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    FOR_EACH (function, &reader.functions->all)
        reader.is_wanted[function->index] = strcmp(function->name, "clGetEventInfo") == 0;
    struct asker asker = {0};
    struct evidence *spin = NULL;
    int64_t spin_stack_id = 0;
    for (struct call call; call_reader_next(&reader, &call);) {
        if (call.tid != asker.tid || call.start_ns - SPIN_GAP_NS > asker.end_ns)
            asker = (struct asker){call.tid, call.start_ns};
        if (asks_again(&asker, scan_bytes(&reader.scan, CALL_ARGUMENTS, reader.row))) {
            if (!spin || spin_stack_id != call.stack_id)
                spin = EVIDENCE(&spins, advisor_site(advisor, spin_stack_id = call.stack_id));
            evidence_add(spin, time_between(asker.end_ns, call.end_ns), call.id, NULL);
        }
        asker.end_ns = call.end_ns;
    }
    FOR_EACH (found, &spins)
        if (found->count >= SPIN_MINIMUM)
            advisor_tell(advisor, advisor_weigh_fault(advisor, found->time_ns), found,
                         "Wait with clWaitForEvents, or be called back with clSetEventCallback.",
                         "clGetEventInfo asked the same question again %s without a pause, which "
                         "keeps a core busy",
                         advice_counted(found->count, "time").text);
}
