// Whether the replay's output is the device's, and so how far its values can be trusted.
#include "base/clock.h"
#include "kernel/debug/session.h"

static bool knows_output(const struct run *run)
{
    for (size_t number = 0; number < run->regions.count; number++) {
        const struct snapshot_memory *memory = run->regions.items[number].memory;
        if (memory && !memory->after && run_may_write(run, number))
            return false;
    }
    return true;
}

// Gives whether a longer limit would tell no more.
static bool compare(struct kernel_session *session, int64_t limit_ms, struct buffer *sentence)
{
    struct machine *machine = &session->machine;
    session->comparison.agreement = AGREEMENT_UNKNOWN;
    if (!knows_output(&machine->run)) {
        buffer_append_text(sentence, "was not compared: the device's is not known.");
        return true;
    }
    machine->deadline_ns = limit_ms > 0 ? clock_now_ns() + limit_ms * NS_PER_MS : 0;
    uint64_t count = machine->runner->finished_groups = machine_run_all(machine);
    machine->deadline_ns = 0;
    machine->run.original = &session->untouched;
    AUTO(replay_result_free) struct replay_result result = {0};
    run_summarize(&machine->run, &result);
    int64_t agreement = count ? result.totals.agreement : AGREEMENT_UNKNOWN;
    if (agreement == AGREEMENT_UNKNOWN)
        buffer_format(sentence,
                      "was not compared with the device's: only %lu of %lu groups had run.", count,
                      machine->run.group_count);
    else if (agreement == AGREEMENT_NONE)
        buffer_format(sentence, "differs from the device's: %s.", result.comparison);
    else
        buffer_format(sentence, "matches the device's %s",
                      agreement == AGREEMENT_EXACT ? "exactly" : "but for rounding");
    bool is_whole = count == machine->run.group_count;
    if (agreement == AGREEMENT_EXACT || agreement == AGREEMENT_ROUNDED)
        buffer_format(sentence, is_whole ? "." : ", in the %lu of %lu groups that were compared.",
                      count, machine->run.group_count);
    session->comparison.agreement = agreement;
    return is_whole;
}

bool agreement_find(struct kernel_session *session, const struct stepper_question *question,
                    UNUSED struct error *error)
{
    if (!session->is_compared) {
        AUTO(buffer_free) struct buffer sentence = {0};
        buffer_append_text(&sentence, "Values come from a replay on the host. Its output ");
        session->is_compared = compare(session, question->numbers[0], &sentence);
        session->comparison.sentence = arena_copy_text(&session->lasting, sentence.data);
    }
    session_put_head(session, &session->comparison);
    return true;
}
