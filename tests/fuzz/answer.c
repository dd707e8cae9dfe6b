// What a worker answers, to a replay or to a stepper. It runs others' kernels, so it may say
// anything. The first byte chooses the question.
#include "fuzz/driver/target.h"

#include "inspection/faults.h"
#include "replay/answer.h"
#include "replay/link.h"
#include "replay/stepper.h"
#include "support/hostile_snapshot.h"

#include <poll.h>
#include <sys/socket.h>

#define ANSWER_BYTES 16384 // it must fit in the socket

static int worker_socket;
static struct error error;

static void read_text(const char *text)
{
    if (strlen(text) > ANSWER_BYTES)
        abort();
}

static void read_replay(const struct snapshot *snapshot, const uint8_t *data, size_t size)
{
    AUTO(replay_result_free) struct replay_result result = {0};
    AUTO(faults_free) struct fault_list faults = {0};
    AUTO(buffer_free) struct buffer text = {0};
    buffer_append(&result.storage, data, size);
    if (!answer_decode(&result, &error))
        return;
    FOR_EACH (line, &result.lines)
        replay_place_file(snapshot, line->place);
    FOR_EACH (finding, &result.findings)
        faults_add_finding(&faults, snapshot, finding, &(struct local_files){0});
    FOR_EACH (fault, &faults.all)
        fault_append_text(&text, fault, stderr);
}

// This process speaks for the worker. A child that does nothing gives it a pid.
static struct stepper *open_stepper(const struct snapshot *snapshot)
{
    static struct replayer idle;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || (idle.pid = fork()) < 0)
        abort();
    if (!idle.pid) {
        close(ends[1]);
        _exit(poll(&(struct pollfd){ends[0], POLLRDHUP}, 1, -1));
    }
    idle.socket = ends[0];
    worker_socket = ends[1];
    struct stepper *stepper;
    if (!worker_link_send(worker_socket, "\1", 1, -1) ||
        !stepper_open(snapshot, &idle, &stepper, &error))
        abort();
    return stepper;
}

static void ask_stop(struct stepper *stepper)
{
    struct stepper_stop stop;
    if (!stepper_move(stepper, STEPPER_STEP, &stop, &error))
        return;
    read_text(stop.message);
    read_text(stop.frames[0].function);
    read_text(stop.frames[stop.frame_count - 1].place.file);
}

static void ask_values(struct stepper *stepper)
{
    struct stepper_values values;
    if (stepper_locals(stepper, 0, &values, &error))
        FOR_EACH (value, &values)
            read_text(value->expression);
}

// Views divide by its sizes, multiply its items, and name its states from a table.
static void ask_grid(struct stepper *stepper)
{
    struct stepper_grid grid;
    if (!stepper_grid(stepper, 0, "x", false, 0, &grid, &error))
        return;
    if (grid.size[0] * grid.size[1] * grid.size[2] != (int64_t)grid.cell_count ||
        grid.items[0] * grid.items[1] * grid.items[2] < 1 || !grid.cell_count)
        abort();
    for (size_t index = 0; index < grid.cell_count; index++)
        if ((uint64_t)grid.cells[index].state >= STEPPER_STATE_COUNT)
            abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static void (*const questions[])(struct stepper *) = {NULL, ask_stop, ask_values, ask_grid};
    static struct snapshot snapshot;
    static struct stepper *stepper;
    if (!stepper) {
        snapshot = hostile_snapshot_sample();
        stepper = open_stepper(&snapshot);
    }
    if (!size || size > ANSWER_BYTES)
        return 0;
    if (*data % LENGTH(questions) == 0) {
        read_replay(&snapshot, data + 1, size - 1);
        return 0;
    }
    worker_link_send(worker_socket, data + 1, size - 1, -1);
    questions[*data % LENGTH(questions)](stepper);
    for (char asked[256]; recv(worker_socket, asked, sizeof asked, MSG_DONTWAIT) > 0;)
        continue;
    return 0;
}
