#include "kernel/debug/passes.h"

static void add_word(struct pass *pass, const struct progress *progress, const uint64_t *word)
{
    array_push(&pass->words,
               (struct pass_word){(size_t)(word - (const uint64_t *)progress), *word});
}

struct pass pass_make(struct kernel_session *session)
{
    const struct machine *machine = &session->machine;
    const struct outline *outline = &machine->outline;
    struct progress *progress = machine_progress(machine, session->position.item);
    uint32_t stop = (uint32_t)progress->stop;
    uint8_t *armed = arena_allocate(&session->arena, outline->stops.count);
    armed[stop] = true;
    struct pass pass = {stop, armed};
    do {
        const struct outline_stop *at = machine_stop(machine, stop);
        for (uint32_t loop = at->loop; loop; loop = outline->outer_loops.items[loop])
            add_word(&pass, progress, &progress_passes(outline, progress)[loop]);
        add_word(&pass, progress, &progress->activations[at->function].caller_stop);
    } while (scope_find_caller(machine, session->position.item, &stop));
    return pass;
}

void pass_free(struct pass *pass)
{
    array_free(&pass->words);
}

// From the worst place for another item to the best.
enum fit {
    FIT_EARLIER_LINE,
    FIT_OTHER_PASS,
    FIT_EXACT,
};

struct selection {
    struct visitor visitor;
    const struct machine *machine;
    const struct pass *pass;
    uint32_t kernel_stop; // that of the kernel's own frame
    enum fit fit;
    struct position position;
};

static const uint8_t *choose(struct visitor *visitor, UNUSED uint64_t group, unsigned item)
{
    const struct selection *selection = (const struct selection *)visitor;
    return item == selection->position.item ? selection->machine->all_stops : NULL;
}

static void visit(struct visitor *visitor, struct item *item, struct progress *progress)
{
    struct selection *selection = (struct selection *)visitor;
    const struct machine *machine = selection->machine;
    enum fit fit = progress->stop != selection->pass->stop   ? FIT_EARLIER_LINE
                   : pass_matches(selection->pass, progress) ? FIT_EXACT
                                                             : FIT_OTHER_PASS;
    bool is_earlier = progress->stop <= selection->kernel_stop &&
                      machine_stop(machine, progress->stop)->function == machine->outline.kernel;
    if (fit >= selection->fit && (fit != FIT_EARLIER_LINE || is_earlier)) {
        selection->fit = fit;
        selection->position.step = progress->steps - 1;
    }
    if (fit == FIT_EXACT)
        group_abandon(item);
}

static bool refuse_item(const struct snapshot *snapshot, const int64_t id[3], struct error *error)
{
    const uint64_t *first = snapshot->global_offset, *size = snapshot->global_size;
    return fail(error, "there is no item %ld,%ld,%ld: the range is from %lu,%lu,%lu to %lu,%lu,%lu",
                id[0], id[1], id[2], first[0], first[1], first[2], first[0] + size[0] - 1,
                first[1] + size[1] - 1, first[2] + size[2] - 1);
}

bool passes_select(struct kernel_session *session, const struct stepper_question *question,
                   struct error *error)
{
    struct machine *machine = &session->machine;
    struct selection selection = {{choose, visit}, machine};
    if (!scope_find_item(machine, question->numbers, &selection.position))
        return refuse_item(machine->outline.snapshot, question->numbers, error);
    struct scope scope;
    if (!session_scope(session, 0, &scope, error))
        return false;
    AUTO(pass_free) struct pass pass = pass_make(session);
    while (scope_find_caller(machine, scope.item, &scope.stop))
        continue;
    selection.pass = &pass;
    selection.kernel_stop = scope.stop;
    if (!machine_run(machine, selection.position.group, &selection.visitor))
        return session_arrive_at_halt(session, error);
    if (selection.fit != FIT_EXACT)
        buffer_format(&session->message, "This work-item %s line %ld%s.\n",
                      selection.fit == FIT_OTHER_PASS ? "does not reach" : "never reaches",
                      machine_stop(machine, pass.stop)->place.line,
                      selection.fit == FIT_OTHER_PASS ? " in that pass; this is its last time there"
                                                      : "; this is its last step before it");
    return session_arrive(session, selection.position, STEPPER_MOVED, 0, error);
}
