#include "agent/link.h"

#include "agent/manners.h"
#include "base/clock.h"
#include "base/macros.h"
#include "protocol/channel.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>

// A stopped recorder delays the program this long, once.
#define WELCOME_TIMEOUT_NS NS_PER_SECOND

struct control_page control;
struct link recorder_link;

static pthread_mutex_t connect_lock = PTHREAD_MUTEX_INITIALIZER;
static struct recorder_address recorder_address;
static struct message introduction;
static bool has_tried;

uint64_t link_clock_ticks(void)
{
    return (uint64_t)clock_now_ns();
}

bool link_read_environment(void)
{
    // Not by the address, which an attach may be writing while a library loads.
    static bool is_read;
    if (is_read || recorder_link.is_attached)
        return !recorder_link.is_attached;
    const char *setting = getenv(ADDRESS_VARIABLE);
    const char *rest = setting ? strchr(setting, ':') : NULL;
    if (!rest || rest - setting > SOCKET_NAME_BYTES || strlen(rest + 1) <= TOKEN_BYTES)
        return false;
    memcpy(recorder_address.socket_name, setting, (size_t)(rest - setting));
    memcpy(recorder_address.token, rest + 1, TOKEN_BYTES);
    recorder_link.options = recorder_address.options =
        (uint32_t)strtoul(rest + 1 + TOKEN_BYTES + 1, NULL, 16);
    return is_read = true;
}

static void await_welcome(int socket_fd)
{
    int64_t deadline_ns = clock_now_ns() + WELCOME_TIMEOUT_NS;
    struct pollfd watched = {socket_fd, POLLIN};
    for (int64_t left_ns; (left_ns = deadline_ns - clock_now_ns()) > 0;)
        if (poll(&watched, 1, (int)(left_ns / NS_PER_MS)) >= 0 || errno != EINTR)
            break;
    struct message welcome;
    AUTO_CLOSE int memory_fd = -1;
    if (!channel_receive(socket_fd, &welcome, &memory_fd)) {
        // Silence is a stopped recorder, which will find the hello when it goes on.
        if (errno != EAGAIN)
            control.mode = MODE_ENDED;
        return;
    }
    size_t size_bytes;
    if (memory_fd >= 0)
        recorder_link.doorbells =
            shared_memory_map(memory_fd, recorder_link.doorbells, &size_bytes);
}

static bool say_hello(void)
{
    has_tried = true;
    if (!*recorder_address.token)
        return false;
    introduction = (struct message){.version = PROTOCOL_VERSION,
                                    .kind = MESSAGE_HELLO,
                                    .pid = getpid(),
                                    .parent_pid = getppid(),
                                    .link_id = (uint64_t)clock_now_ns()};
    memcpy(introduction.token, recorder_address.token, TOKEN_BYTES);
    strncpy(introduction.program, program_invocation_short_name, sizeof introduction.program - 1);
    AUTO_CLOSE int socket_fd = channel_connect(&recorder_address);
    AUTO_CLOSE int memory_fd = shared_memory_create("hetscope-control", sizeof control);
    size_t size_bytes;
    if (socket_fd < 0 || memory_fd < 0 || !shared_memory_map(memory_fd, &control, &size_bytes))
        return false;
    // Threads that see the new page's MODE_UNLINKED wait for our lock.
    recorder_link.options = recorder_address.options;
    recorder_link.untracked_links += !link_has_option(LINK_TRACKS_OBJECTS);
    recorder_link.number++;
    if (!channel_send(socket_fd, &introduction, memory_fd))
        return false;
    await_welcome(socket_fd);
    unsigned unanswered = MODE_UNLINKED;
    atomic_compare_exchange_strong(&control.mode, &unanswered, MODE_RECORDING);
    return link_is_live();
}

RARELY_CALLED void link_connect_once(void)
{
    MIND_MANNERS;
    pthread_mutex_lock(&connect_lock);
    link_read_environment();
    // Once tried, MODE_UNLINKED means that the program has wiped the page.
    if (link_mode() == MODE_UNLINKED && (has_tried || !say_hello()))
        control.mode = MODE_ENDED;
    pthread_mutex_unlock(&connect_lock);
}

bool link_attach(const struct recorder_address *address)
{
    pthread_mutex_lock(&connect_lock);
    recorder_address = *address;
    recorder_link.is_attached = true;
    bool is_linked = say_hello();
    if (!is_linked)
        control.mode = MODE_ENDED;
    pthread_mutex_unlock(&connect_lock);
    return is_linked;
}

int link_send(enum message_kind kind, int memory_fd)
{
    // A slow thread may still be here for one link when an attach makes the next.
    pthread_mutex_lock(&connect_lock);
    struct message message = introduction;
    struct recorder_address address = recorder_address;
    pthread_mutex_unlock(&connect_lock);
    message.kind = kind;
    int socket_fd = channel_connect(&address);
    if (socket_fd >= 0 && channel_send(socket_fd, &message, memory_fd))
        return socket_fd;
    cleanup_descriptor(&socket_fd);
    return -1;
}

bool link_send_ring(int memory_fd)
{
    AUTO_CLOSE int socket_fd = link_send(MESSAGE_RING, memory_fd);
    return socket_fd >= 0;
}

bool link_recorder_is_alive(void)
{
    AUTO_CLOSE int socket_fd = channel_connect(&recorder_address);
    return socket_fd >= 0 || errno != ECONNREFUSED;
}

void link_forget_after_fork(void)
{
    bool is_over = link_mode() != MODE_UNLINKED && !link_is_live();
    connect_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    if (mmap(&control, sizeof control, PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED)
        has_tried = is_over;
    recorder_link.number++;
}
