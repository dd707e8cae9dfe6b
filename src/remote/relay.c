// The far end of --host. It runs the recorder as a child, which writes its capture to this
// machine's disk: a slow or dropped connection then neither holds the program up nor loses data.
#include "remote/remote.h"

#include "base/cleanup.h"
#include "base/cursor.h"
#include "base/file.h"
#include "base/words.h"
#include "record/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define BACKLOG_LIMIT_BYTES (256 << 10)
#define CAPTURE_POLL_MS 50

struct relay {
    struct wire wire;
    pid_t pid;
    bool has_program;
    bool has_exited;
    int wait_status;
    int streams[3]; // our ends of the child's; -1 once closed
    struct buffer input;
    bool has_input_ended;
    char *spool_path; // NULL where there is no capture
    int spool_fd;
    int log_fd; // takes the program's output once the connection is lost
    bool is_received;
};

static void close_stream(struct relay *relay, int stream)
{
    cleanup_descriptor(&relay->streams[stream]);
    relay->streams[stream] = -1;
}

// The recorder replaces this empty file once recording is under way.
static bool reserve_spool(struct relay *relay, struct error *error)
{
    relay->spool_path = file_cache_path("capture-XXXXXX.hets");
    AUTO_CLOSE int fd = relay->spool_path ? mkstemps(relay->spool_path, strlen(".hets")) : -1;
    if (fd < 0)
        return fail_with_remedy(error, "set XDG_CACHE_HOME there to a folder with room",
                                "cannot make a file for the capture: %m");
    wire_send(&relay->wire, PACKET_SPOOL, relay->spool_path, strlen(relay->spool_path));
    return true;
}

static void __attribute__((noreturn))
become_recorder(char **command, int pipes[3][2], const sigset_t *mask)
{
    setsid();
    for (int stream = 0; stream < 3; stream++)
        dup2(pipes[stream][stream != STDIN_FILENO], stream);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execv("/proc/self/exe", command);
    _exit(127);
}

static bool start_recorder(struct relay *relay, struct packet request, const sigset_t *mask,
                           struct error *error)
{
    struct cursor in = cursor_over(request.data, request.size);
    AUTO(array_free) shell_words command = {0};
    array_push(&command, "hetscope-recorder");
    array_push(&command, (char *)cursor_text(&in));
    if (strcmp(command.items[1], "record") == 0) {
        if (!reserve_spool(relay, error))
            return false;
        char *options[] = {"--quiet", "--force", "--output", relay->spool_path};
        for (size_t index = 0; index < LENGTH(options); index++)
            array_push(&command, options[index]);
    }
    while (in.remaining)
        relay->has_program |= strcmp(*array_push(&command, (char *)cursor_text(&in)), "--") == 0;
    array_push(&command, NULL);
    int pipes[3][2];
    for (int stream = 0; stream < 3; stream++)
        if (pipe2(pipes[stream], O_CLOEXEC) != 0)
            return fail(error, "cannot start the recorder: %m");
    if (!(relay->pid = fork()))
        become_recorder(command.items, pipes, mask);
    for (int stream = 0; stream < 3; stream++) {
        close(pipes[stream][stream != STDIN_FILENO]);
        relay->streams[stream] = pipes[stream][stream == STDIN_FILENO];
        fcntl(relay->streams[stream], F_SETFL, O_NONBLOCK);
    }
    return relay->pid > 0 || fail(error, "cannot start the recorder: %m");
}

static void take_packets(struct relay *relay)
{
    for (struct packet packet; wire_next(&relay->wire, &packet);) {
        if (packet.kind == PACKET_INPUT) {
            buffer_append(&relay->input, packet.data, packet.size);
            relay->has_input_ended |= !packet.size;
        }
        if (packet.kind == PACKET_SIGNAL && !relay->has_exited)
            kill(relay->pid, packet_number(packet));
        if (packet.kind == PACKET_OUTPUT_CLOSED)
            close_stream(relay, STDOUT_FILENO);
        relay->is_received |= packet.kind == PACKET_RECEIVED;
    }
}

static void feed_input(struct relay *relay)
{
    int fd = relay->streams[STDIN_FILENO];
    ssize_t size =
        fd >= 0 && relay->input.size ? write(fd, relay->input.data, relay->input.size) : 0;
    if (size > 0) {
        buffer_drop_front(&relay->input, (size_t)size);
        wire_send_number(&relay->wire, PACKET_INPUT_TAKEN, (int32_t)size);
    }
    if ((size < 0 && errno == EPIPE) || (relay->has_input_ended && !relay->input.size))
        close_stream(relay, STDIN_FILENO);
}

// These two give whether they found anything.
static bool forward_stream(struct relay *relay, int stream)
{
    char piece[WIRE_PIECE_BYTES];
    ssize_t size = read(relay->streams[stream], piece, sizeof piece);
    if (!size)
        close_stream(relay, stream);
    if (size <= 0)
        return false;
    wire_send(&relay->wire, stream == STDOUT_FILENO ? PACKET_OUTPUT : PACKET_ERRORS, piece,
              (size_t)size);
    if (relay->log_fd >= 0)
        file_write_all(relay->log_fd, piece, (size_t)size);
    return true;
}

static bool forward_capture(struct relay *relay)
{
    struct stat status;
    if (relay->spool_fd < 0 && relay->spool_path && stat(relay->spool_path, &status) == 0 &&
        status.st_size)
        relay->spool_fd = open(relay->spool_path, O_RDONLY | O_CLOEXEC);
    char piece[WIRE_PIECE_BYTES];
    ssize_t size = relay->wire.is_broken ? 0 : read(relay->spool_fd, piece, sizeof piece);
    if (size > 0)
        wire_send(&relay->wire, PACKET_CAPTURE, piece, (size_t)size);
    return size > 0;
}

// A program is recorded to its end. Anything else would be recorded for ever.
static void carry_on_alone(struct relay *relay)
{
    wire_close(&relay->wire);
    relay->has_input_ended = true;
    if (!relay->has_program && !relay->has_exited)
        kill(relay->pid, SIGTERM);
    if (!relay->has_program)
        return;
    AUTO_FREE char *path = memory_format("%s.log", relay->spool_path);
    relay->log_fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
}

// Until the recorder has exited, and all that it left is on its way.
static void relay_all(struct relay *relay, int child_signal_fd)
{
    for (bool found_any = true; found_any || !relay->has_exited;) {
        bool has_room = relay->wire.outgoing.size < BACKLOG_LIMIT_BYTES;
        struct pollfd others[] = {
            {relay->has_exited ? -1 : child_signal_fd, POLLIN},
            {relay->input.size ? relay->streams[STDIN_FILENO] : -1, POLLOUT},
            {has_room ? relay->streams[STDOUT_FILENO] : -1, POLLIN},
            {has_room ? relay->streams[STDERR_FILENO] : -1, POLLIN},
        };
        wire_transfer(&relay->wire, others, LENGTH(others),
                      found_any && has_room ? 0 : CAPTURE_POLL_MS);
        take_packets(relay);
        if (relay->wire.is_broken && relay->wire.read_fd >= 0)
            carry_on_alone(relay);
        struct signalfd_siginfo signal;
        if (others[0].revents && read(child_signal_fd, &signal, sizeof signal) > 0)
            relay->has_exited = launch_reap(relay->pid, &relay->wait_status);
        feed_input(relay);
        found_any = !has_room;
        for (int stream = STDOUT_FILENO; has_room && stream <= STDERR_FILENO; stream++)
            found_any |= forward_stream(relay, stream);
        found_any |= has_room && forward_capture(relay);
    }
}

bool remote_relay(struct error *error)
{
    sigset_t blocked;
    sigset_t original_mask;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    AUTO_CLOSE int child_signal_fd = signalfd(-1, &blocked, SFD_CLOEXEC);
    sigaddset(&blocked, SIGHUP);
    sigaddset(&blocked, SIGPIPE);
    sigprocmask(SIG_BLOCK, &blocked, &original_mask);
    struct relay relay = {wire_make(STDIN_FILENO, STDOUT_FILENO), .spool_fd = -1, .log_fd = -1};
    buffer_append_text(&relay.wire.outgoing, WIRE_GREETING "\n");
    struct packet request;
    while (!wire_next(&relay.wire, &request) && !relay.wire.is_broken)
        wire_transfer(&relay.wire, NULL, 0, -1);
    bool succeeded = relay.wire.is_broken || request.kind != PACKET_RUN
                         ? fail_usage(error, "`record --host` starts the relay, and talks to it")
                         : start_recorder(&relay, request, &original_mask, error);
    if (succeeded) {
        relay_all(&relay, child_signal_fd);
        wire_send_number(&relay.wire, PACKET_EXIT, launch_exit_status(relay.wait_status));
        for (; !relay.is_received && !relay.wire.is_broken; take_packets(&relay))
            wire_transfer(&relay.wire, NULL, 0, -1);
    }
    if (relay.spool_path && (relay.is_received || relay.spool_fd < 0))
        unlink(relay.spool_path);
    free(relay.spool_path);
    buffer_free(&relay.input);
    wire_close(&relay.wire);
    return succeeded;
}
