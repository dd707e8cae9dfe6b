#include "model/command_times.h"

#include "api/opencl.h"
#include "base/clock.h"
#include "base/sort.h"
#include "model/clock_fit.h"

// Rows may be drained somewhat after the capture's last anchor.
#define END_MARGIN_NS NS_PER_SECOND

// Stamps are unsigned, and may wrap.
static int64_t stamp_distance(int64_t from, int64_t to)
{
    return (int64_t)((uint64_t)to - (uint64_t)from);
}

static bool has_usable_stamps(const struct device_command *command)
{
    int64_t duration_ns = stamp_distance(command->start_ns, command->end_ns);
    return opencl_stamp_is_real((uint64_t)command->start_ns) && duration_ns >= 0 &&
           duration_ns <= TIME_LIMIT_NS;
}

// QUEUED is taken inside the call, and a blocking command has ended when its call returns. Without
// a believable QUEUED, all that is known is that START follows the call's start.
static struct clock_sample sample_of(const struct device_command *command)
{
    if (!command->queued_ns || stamp_distance(command->queued_ns, command->start_ns) < 0)
        return (struct clock_sample){command->start_ns, command->call_start_ns, NULL_INTEGER};
    int64_t room_ns = time_between(command->call_start_ns, command->call_end_ns);
    int64_t life_ns = stamp_distance(command->queued_ns, command->end_ns);
    if (command->operation->is_blocking && life_ns >= 0 && life_ns <= room_ns)
        room_ns -= life_ns;
    return (struct clock_sample){command->queued_ns, command->call_start_ns, room_ns};
}

static int64_t between(int64_t time_ns, int64_t earliest_ns, int64_t latest_ns)
{
    return GREATER(LESSER(time_ns, latest_ns), earliest_ns);
}

static void place(struct device_command *command, const struct clock_fit *fit,
                  const struct clock_sample *sample, int64_t latest_ns)
{
    int64_t duration_ns = stamp_distance(command->start_ns, command->end_ns);
    int64_t start_ns = clock_fit_time_ns(fit, sample, command->start_ns);
    // A stamp just too early is the timer's coarseness; one far off does not belong to this clock.
    bool is_astray = start_ns < command->call_start_ns - NS_PER_MS || start_ns > latest_ns;
    if (is_astray || fit->pieces.items[sample->piece].uncertainty_ns == NULL_INTEGER)
        command->doubt = DOUBT_OFF_THE_CLOCK;
    start_ns = is_astray ? command->call_start_ns : GREATER(start_ns, command->call_start_ns);
    int64_t earliest_ns = command->call_start_ns;
    if (command->queued_ns) {
        bool is_bounded = sample->room_ns != NULL_INTEGER;
        earliest_ns = between(clock_fit_time_ns(fit, sample, command->queued_ns), earliest_ns,
                              is_bounded ? LESSER(command->call_end_ns, start_ns) : start_ns);
    }
    command->queued_ns = command->queued_ns ? earliest_ns : NULL_INTEGER;
    command->submit_ns =
        command->submit_ns
            ? between(clock_fit_time_ns(fit, sample, command->submit_ns), earliest_ns, start_ns)
            : NULL_INTEGER;
    command->start_ns = start_ns;
    command->end_ns = start_ns + duration_ns;
    command->source = command->doubt ? TIMES_ESTIMATED : TIMES_MEASURED;
}

static void describe_clock(struct commands *commands, const struct operation *operation,
                           const struct clock_fit *fit, size_t count)
{
    struct device_clock clock = {operation->process, operation->device, (int64_t)count,
                                 fit->outlier_count, fit->jump_count,   0,
                                 NULL_INTEGER};
    FOR_EACH (piece, &fit->pieces) {
        clock.drift = piece->drift;
        clock.uncertainty_ns = GREATER(clock.uncertainty_ns, piece->uncertainty_ns);
    }
    array_push(&commands->clocks, clock);
}

// The members' values are indexes of the commands of one device.
static void fit_device(struct commands *commands, const struct keyed *members, size_t count,
                       int64_t latest_ns)
{
    struct device_command *all = commands->all.items;
    AUTO_FREE struct clock_sample *samples = memory_allocate(count, sizeof *samples);
    for (size_t index = 0; index < count; index++)
        samples[index] = sample_of(&all[members[index].value]);
    AUTO(clock_fit_free) struct clock_fit fit = clock_fit_make(samples, count);
    for (size_t index = 0; index < count; index++)
        place(&all[members[index].value], &fit, &samples[index], latest_ns);
    describe_clock(commands, all[members->value].operation, &fit, count);
}

void command_times_fit(struct commands *commands, const struct run *run)
{
    AUTO_FREE struct keyed *members = memory_allocate(commands->all.count, sizeof *members);
    size_t count = 0;
    int64_t latest_ns = run->duration_ns;
    FOR_EACH (command, &commands->all) {
        const struct operation *operation = command->operation;
        latest_ns = GREATER(latest_ns, command->call_end_ns);
        if (!command->doubt && !has_usable_stamps(command))
            command->doubt = DOUBT_BAD_STAMPS;
        if (command->doubt)
            command->queued_ns = command->submit_ns = command->start_ns = command->end_ns =
                NULL_INTEGER;
        else // A queue whose device is unknown has a clock of its own.
            members[count++] =
                (struct keyed){operation->device ? operation->device->id : -operation->queue->id,
                               command - commands->all.items};
    }
    sort_keyed(members, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && members[end].key == members[first].key)
            end++;
        fit_device(commands, members + first, end - first, latest_ns + END_MARGIN_NS);
    }
}
