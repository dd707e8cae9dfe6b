// The search for a breakpoint among other work-items. The kernel runs at nearly its full speed: it
// calls here only at a breakpoint's line, and only for items that its condition has not ruled out.
#include "base/clock.h"
#include "kernel/debug/scouts.h"
#include "kernel/debug/session.h"

struct search {
    struct visitor visitor;
    struct kernel_session *session;
    struct position start;
    bool is_reverse;
    struct search_result *result;
    struct scope scope;
    // For each item, a bit for each trap that it may still meet. Traps past the last bit share it.
    uint64_t *hopes;
};

#define LAST_BIT 63
// A search that ends sooner is not worth more cores.
#define ALONE_NS (10 * NS_PER_MS)

static bool rules_out(struct search *search, const struct expression *part)
{
    bool holds;
    struct error error;
    return part && expression_test(&search->scope.world, part, &holds, &error) && !holds;
}

static const uint8_t *choose(struct visitor *visitor, uint64_t group, unsigned item)
{
    struct search *search = (struct search *)visitor;
    const struct kernel_session *session = search->session;
    if (group == search->start.group && (item < search->start.item) != search->is_reverse)
        return NULL;
    search->scope.group = group;
    search->scope.item = item;
    search->hopes[item] = 0;
    for (size_t number = 0; number < session->traps.count; number++)
        if (!rules_out(search, session->traps.items[number].by_ids))
            search->hopes[item] |= UINT64_C(1) << LESSER(number, (size_t)LAST_BIT);
    return search->hopes[item] ? session->trapped : NULL;
}

static void give_up_hopes(struct search *search, unsigned item)
{
    struct kernel_session *session = search->session;
    for (size_t number = 0; number < session->traps.count && number < LAST_BIT; number++)
        if (session->traps.items[number].stop == search->scope.stop &&
            rules_out(search, session->traps.items[number].by_settled))
            search->hopes[item] &= ~(UINT64_C(1) << number);
    if (!search->hopes[item])
        machine_release(&session->machine, item);
}

// Items take turns at barriers, so a better one may still come: only the worse are let go.
static void visit(struct visitor *visitor, struct item *item, struct progress *progress)
{
    struct search *search = (struct search *)visitor;
    struct machine *machine = &search->session->machine;
    search->scope.item = item->index;
    search->scope.stop = (uint32_t)progress->stop;
    const struct trap *trap = breakpoints_find(search->session, &search->scope);
    if (!trap) {
        give_up_hopes(search, item->index);
        return;
    }
    struct search_result *result = search->result;
    bool is_new = !result->is_found || result->position.group != item->runner->group ||
                  result->position.item != item->index;
    *result = (struct search_result){true, machine_position(machine, item), trap->id};
    for (unsigned other = 0; is_new && other < item->runner->item_count; other++)
        if ((other < item->index) == search->is_reverse)
            machine_release(machine, other);
}

// False after an interrupt. An ordered kernel's groups are reached only through those before them,
// so even a search backwards takes them from the first.
static bool take_turn(struct search *search, uint64_t turn)
{
    struct machine *machine = &search->session->machine;
    uint64_t group = !search->is_reverse           ? search->start.group + turn
                     : machine->outline.is_ordered ? turn
                                                   : search->start.group - turn;
    uint64_t size[3];
    unsigned count = scope_group_size(machine, group, size), item = 0;
    while (item < count && !choose(&search->visitor, group, item))
        item++;
    if (item < count)
        return machine_run(machine, group, &search->visitor);
    return !machine_is_interrupted(machine) || machine_run(machine, group, machine->bystander);
}

static bool ends_search(void *context, uint64_t turn)
{
    struct search *search = context;
    return !take_turn(search, turn) || search->result->is_found;
}

bool search_items(struct kernel_session *session, struct position start, bool is_reverse,
                  struct search_result *result)
{
    struct machine *machine = &session->machine;
    AUTO_FREE uint64_t *hopes = memory_allocate(machine->run.group_items, sizeof *hopes);
    struct search search = {
        {choose, visit}, session, start, is_reverse, result, scope_make(machine, 0, 0, 0), hopes};
    *result = (struct search_result){0};
    bool is_ordered = machine->outline.is_ordered;
    int64_t scouting_ns = is_ordered ? INT64_MAX : clock_now_ns() + ALONE_NS;
    uint64_t count = is_reverse ? start.group + 1 : machine->run.group_count - start.group;
    for (uint64_t turn = 0; turn < count && session->traps.count; turn++) {
        if (clock_now_ns() > scouting_ns) {
            scouting_ns = INT64_MAX;
            if ((turn = scouts_skip(machine, turn, count, ends_search, &search)) == count)
                break;
        }
        if (!take_turn(&search, turn))
            return false;
        if (result->is_found && !(is_reverse && is_ordered))
            break;
    }
    return true;
}
