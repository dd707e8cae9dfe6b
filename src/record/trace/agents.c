#include "record/trace/agents.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/process.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"
#include "protocol/channel.h"
#include "record/held_objects.h"
#include "record/snapshots/desk.h"
#include "record/trace/debugger_link.h"

#include <sys/mman.h>
#include <sys/socket.h>

#define FINISH_PATIENCE_NS (2 * NS_PER_SECOND)

struct agents {
    struct trace *trace;
    struct capture_writer *writer;
    struct drains *drains;
    struct recorder_address address;

    pthread_mutex_t lock;
    enum link_mode mode;
    ARRAY(struct traced_process *) all;
    ARRAY(struct traced_process *) present;
};

struct agents *agents_new(struct trace *trace, struct drains *drains,
                          const struct recorder_address *address)
{
    struct agents *agents = NEW(struct agents);
    *agents = (struct agents){trace,
                              trace->recording->writer,
                              drains,
                              *address,
                              PTHREAD_MUTEX_INITIALIZER,
                              trace->recording->is_paused ? MODE_PAUSED : MODE_RECORDING};
    return agents;
}

void agents_free(struct agents *agents)
{
    FOR_EACH (process, &agents->all)
        free(*process);
    array_free(&agents->all);
    array_free(&agents->present);
    free(agents);
}

static void count_loss(struct agents *agents, uint64_t total, uint64_t *counted, const char *reason)
{
    if ((int64_t)(total - *counted) > 0)
        capture_add_gap(agents->writer, "opencl", reason,
                        "keep hetscope running, and give the program room for 4 MiB of shared "
                        "memory and two descriptors in each thread",
                        (int64_t)(total - *counted));
    *counted = total;
}

static void count_losses(struct agents *agents, struct traced_process *process)
{
    count_loss(agents, process->control->dropped_calls, &process->counted_calls,
               "calls were dropped, because the recorder was not taking them");
    count_loss(agents, process->control->dropped_details, &process->counted_details,
               "commands, device times, objects or markers were dropped, because the recorder was "
               "not taking them");
}

static bool is_live(unsigned mode)
{
    return mode == MODE_RECORDING || mode == MODE_PAUSED;
}

static void retire(struct agents *agents, size_t index)
{
    struct traced_process *process = agents->present.items[index];
    agents->present.items[index] = agents->present.items[--agents->present.count];
    count_losses(agents, process);
    if (is_live(agents->mode) && !is_live(process->control->mode))
        capture_add_gap(agents->writer, "opencl", DAMAGE_REASON, DAMAGE_REMEDY, NULL_INTEGER);
    munmap(TAKE(process->control), sizeof *process->control);
    process->is_gone = true;
    if (agents->trace->recording->held_objects)
        held_objects_end_process(agents->trace->recording->held_objects, process->id);
}

static void greet(struct agents *agents, int socket_fd, pid_t pid, const struct message *hello,
                  int memory_fd)
{
    size_t size_bytes;
    struct control_page *control = shared_memory_map(memory_fd, NULL, &size_bytes);
    if (control && size_bytes != sizeof *control)
        munmap(TAKE(control), size_bytes);
    if (!control)
        return;
    // A second hello from a process follows an exec.
    for (size_t index = agents->present.count; index-- > 0;)
        if (agents->present.items[index]->pid == pid)
            retire(agents, index);
    struct traced_process *process = NEW(struct traced_process);
    *process = (struct traced_process){(int64_t)agents->all.count + 1, pid, hello->pid,
                                       hello->link_id, control};
    array_push(&agents->all, process);
    array_push(&agents->present, process);
    int64_t time_ns = clock_now_ns() - agents->trace->recording->origin_ns;
    CAPTURE_APPEND(agents->writer, &processes_table, {process->id}, {pid},
                   {pid == hello->pid ? hello->parent_pid : NULL_INTEGER}, {time_ns},
                   {STORED_TEXT(hello->program)});
    control->mode = agents->mode;
    channel_send(socket_fd, &(struct message){PROTOCOL_VERSION, MESSAGE_WELCOME},
                 drains_doorbell_fd(agents->drains));
}

// It may come after its process has gone, and still holds what that wrote.
static void take_ring(struct agents *agents, pid_t pid, const struct message *message,
                      int memory_fd)
{
    for (size_t index = agents->all.count; index-- > 0;) {
        const struct traced_process *process = agents->all.items[index];
        if (process->pid == pid && process->link_id == message->link_id &&
            drains_add_ring(agents->drains, process, memory_fd))
            return;
    }
    capture_add_gap(agents->writer, "opencl", "a thread's calls could not be received",
                    "raise hetscope's limits on memory, threads and open files", NULL_INTEGER);
}

static void take_parcel(struct agents *agents, int socket_fd, pid_t pid,
                        const struct message *message, int memory_fd)
{
    struct snapshot_desk *desk = agents->trace->recording->snapshot_desk;
    FOR_EACH (process, &agents->all)
        if (desk && (*process)->pid == pid && (*process)->link_id == message->link_id)
            snapshot_desk_take(desk, (*process)->id, message->kind, socket_fd, memory_fd);
}

static bool has_token(const struct agents *agents, const struct message *message)
{
    // In constant time: any local user can connect and try.
    unsigned difference = 0;
    for (size_t index = 0; index < TOKEN_BYTES; index++)
        difference |= (unsigned char)(message->token[index] ^ agents->address.token[index]);
    return !difference;
}

void agents_take_message(struct agents *agents, int socket_fd, const struct message *message,
                         int memory_fd)
{
    struct ucred peer;
    if (!has_token(agents, message) ||
        getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return;
    // Some sandboxes tell us of ourselves, or of nobody.
    pid_t pid = peer.pid && peer.pid != getpid() ? peer.pid : message->pid;
    pthread_mutex_lock(&agents->lock);
    if (message->version != PROTOCOL_VERSION)
        recording_warn(agents->trace->recording, "opencl",
                       "a process has the agent of another hetscope version, and is not traced",
                       "use that version, or start the program again");
    else if (message->kind == MESSAGE_HELLO)
        greet(agents, socket_fd, pid, message, memory_fd);
    else if (message->kind == MESSAGE_RING)
        take_ring(agents, pid, message, memory_fd);
    else if (message->kind >= MESSAGE_KERNEL && message->kind <= MESSAGE_RESULT)
        take_parcel(agents, socket_fd, pid, message, memory_fd);
    pthread_mutex_unlock(&agents->lock);
    if (message->version == PROTOCOL_VERSION && message->kind == MESSAGE_STOP)
        debugger_link_tell(agents->trace->recording->settings,
                           &(struct debugger_news){NEWS_STOP, pid, message->pid}, socket_fd);
}

void agents_set_paused(struct agents *agents, bool is_paused, bool is_program_request)
{
    pthread_mutex_lock(&agents->lock);
    agents->mode = is_paused ? MODE_PAUSED : MODE_RECORDING;
    FOR_EACH (process, &agents->present) {
        struct control_page *control = (*process)->control;
        unsigned other = is_paused ? MODE_RECORDING : MODE_PAUSED;
        // One that pauses itself may have resumed since it asked.
        if (!(is_program_request && control->pauses_itself))
            atomic_compare_exchange_strong(&control->mode, &other, agents->mode);
    }
    pthread_mutex_unlock(&agents->lock);
}

static void retire_the_gone(struct agents *agents)
{
    for (size_t index = agents->present.count; index-- > 0;)
        if (!process_is_running(agents->present.items[index]->pid))
            retire(agents, index);
}

void agents_check(struct agents *agents)
{
    pthread_mutex_lock(&agents->lock);
    retire_the_gone(agents);
    FOR_EACH (process, &agents->present) {
        count_losses(agents, *process);
        (*process)->control->heartbeat++;
    }
    pthread_mutex_unlock(&agents->lock);
}

static void await_reply(const struct traced_process *process, struct wait_timer *timer)
{
    struct control_page *control = process->control;
    for (unsigned reply; (reply = control->reply_number) != control->request_number;) {
        if (!control->is_serving || wait_timer_advance(timer) > FINISH_PATIENCE_NS ||
            !process_is_running(process->pid))
            break;
        futex_wait(&control->reply_number, reply, 10 * NS_PER_MS);
    }
}

size_t agents_end(struct agents *agents)
{
    pthread_mutex_lock(&agents->lock);
    retire_the_gone(agents);
    agents->mode = MODE_ENDED;
    size_t count = agents->present.count;
    size_t other_count = 0;
    AUTO_FREE struct traced_process **asked = memory_allocate(count, sizeof *asked);
    for (size_t index = 0; index < count; index++) {
        asked[index] = agents->present.items[index];
        other_count += asked[index]->pid != agents->trace->recording->pid;
        asked[index]->control->request_kind = REQUEST_FINISH;
        asked[index]->control->request_number++;
        futex_wake(&asked[index]->control->request_number);
    }
    // Their last records may need a new ring, which the listener must be free to take; and as they
    // are no longer present, it will not retire them under us.
    agents->present.count = 0;
    pthread_mutex_unlock(&agents->lock);
    struct wait_timer timer = {clock_now_ns()};
    for (size_t index = 0; index < count; index++)
        await_reply(asked[index], &timer);
    pthread_mutex_lock(&agents->lock);
    for (size_t index = 0; index < count; index++)
        array_push(&agents->present, asked[index]);
    while (agents->present.count) {
        agents->present.items[0]->control->mode = MODE_ENDED;
        retire(agents, 0);
    }
    pthread_mutex_unlock(&agents->lock);
    return other_count;
}

bool agents_have_met(struct agents *agents, pid_t pid)
{
    bool has_met = false;
    pthread_mutex_lock(&agents->lock);
    FOR_EACH (process, &agents->all)
        has_met |= (*process)->pid == pid;
    pthread_mutex_unlock(&agents->lock);
    return has_met;
}

bool agents_is_serving(struct agents *agents, pid_t pid)
{
    bool is_serving = false;
    pthread_mutex_lock(&agents->lock);
    FOR_EACH (process, &agents->present)
        is_serving |= (*process)->pid == pid && (*process)->control->is_serving;
    pthread_mutex_unlock(&agents->lock);
    return is_serving;
}
