#include "remote/remote.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "record/session.h"

#include <errno.h>
#include <signal.h>
#include <sys/signalfd.h>

// Two are for the recorder, as on this machine. The next gives up on a silent connection.
#define STOP_SIGNAL_LIMIT 3
#define FAREWELL_MS 5000

struct exchange {
    struct remote_run *run;
    struct wire *wire;
    int signal_fd;
    int stop_signal_count;
    bool reads_input;
    int64_t input_on_way_bytes;
    char *spool_path;
    uint64_t capture_bytes;
    bool has_exited;
    bool is_capture_lost;
    struct error capture_error;
};

// A descriptor that we inherit may be non-blocking.
static bool write_patiently(int fd, struct packet packet)
{
    for (size_t done = 0; done < packet.size;) {
        ssize_t size = write(fd, packet.data + done, packet.size - done);
        if (size < 0 && errno != EAGAIN && errno != EINTR)
            return false;
        if (size < 0)
            poll(&(struct pollfd){fd, POLLOUT}, 1, -1);
        done += (size_t)GREATER(size, 0);
    }
    return true;
}

static bool store_capture(struct exchange *exchange, struct packet packet, struct error *error)
{
    struct output *capture = exchange->run->capture;
    const struct record_settings *settings = exchange->run->recording;
    if (!file_write_all(capture->fd, packet.data, packet.size))
        return fail(error, "cannot write %s: %m", capture->path);
    if (!output_keep(capture, error))
        return false;
    if (!exchange->capture_bytes && settings->on_start)
        settings->on_start(settings->on_start_context, capture->path);
    if (!exchange->capture_bytes && !settings->command && !settings->is_quiet)
        fputs("hetscope: recording; Ctrl-C ends it\n", stderr);
    exchange->capture_bytes += packet.size;
    return true;
}

static void take_packet(struct exchange *exchange, struct packet packet)
{
    if (packet.kind == PACKET_OUTPUT && !write_patiently(STDOUT_FILENO, packet))
        wire_send(exchange->wire, PACKET_OUTPUT_CLOSED, NULL, 0);
    if (packet.kind == PACKET_ERRORS)
        write_patiently(STDERR_FILENO, packet);
    if (packet.kind == PACKET_INPUT_TAKEN)
        exchange->input_on_way_bytes -= packet_number(packet);
    if (packet.kind == PACKET_SPOOL && !exchange->spool_path)
        exchange->spool_path = memory_format("%.*s", (int)packet.size, packet.data);
    if (packet.kind == PACKET_CAPTURE && exchange->run->recording && !exchange->is_capture_lost)
        exchange->is_capture_lost = !store_capture(exchange, packet, &exchange->capture_error);
    if (packet.kind == PACKET_EXIT) {
        exchange->has_exited = true;
        exchange->run->exit_status = packet_number(packet);
    }
}

static void pass_on_signal(struct exchange *exchange)
{
    struct signalfd_siginfo signal;
    if (read(exchange->signal_fd, &signal, sizeof signal) != sizeof signal)
        return;
    wire_send_number(exchange->wire, PACKET_SIGNAL, (int32_t)signal.ssi_signo);
    exchange->stop_signal_count += signal.ssi_signo != SIGUSR1 && signal.ssi_signo != SIGUSR2;
}

static void pass_on_input(struct exchange *exchange)
{
    char piece[WIRE_PIECE_BYTES];
    ssize_t size = read(STDIN_FILENO, piece, sizeof piece);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    exchange->reads_input = size > 0;
    exchange->input_on_way_bytes += GREATER(size, 0);
    wire_send(exchange->wire, PACKET_INPUT, piece, (size_t)GREATER(size, 0));
}

static int catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
    sigset_t caught;
    sigemptyset(&caught);
    for (size_t index = 0; index < LENGTH(numbers); index++) {
        struct sigaction action;
        sigaction(numbers[index], NULL, &action);
        if (numbers[index] != SIGHUP || action.sa_handler != SIG_IGN) // nohup
            sigaddset(&caught, numbers[index]);
    }
    sigprocmask(SIG_BLOCK, &caught, NULL);
    return signalfd(-1, &caught, SFD_CLOEXEC);
}

static void converse(struct exchange *exchange)
{
    struct wire *wire = exchange->wire;
    AUTO(buffer_free) struct buffer words = {0};
    for (char *const *word = exchange->run->arguments; *word; word++)
        buffer_append(&words, *word, strlen(*word) + 1);
    wire_send(wire, PACKET_RUN, words.data, words.size);
    while (!exchange->has_exited && !wire->is_broken &&
           exchange->stop_signal_count < STOP_SIGNAL_LIMIT) {
        bool has_room = exchange->input_on_way_bytes < WIRE_INPUT_WINDOW_BYTES;
        struct pollfd others[] = {{exchange->signal_fd, POLLIN},
                                  {exchange->reads_input && has_room ? STDIN_FILENO : -1, POLLIN}};
        wire_transfer(wire, others, LENGTH(others), -1);
        if (others[0].revents)
            pass_on_signal(exchange);
        if (others[1].revents)
            pass_on_input(exchange);
        for (struct packet packet; wire_next(wire, &packet);)
            take_packet(exchange, packet);
    }
}

static bool fail_as_dropped(const struct exchange *exchange, const char *host, struct error *error)
{
    const char *what =
        exchange->is_capture_lost ? exchange->capture_error.message : "the connection was lost";
    if (!exchange->run->recording || (!exchange->capture_bytes && !exchange->is_capture_lost))
        return fail(error, "the connection to %s was lost", host);
    AUTO_FREE char *remedy = memory_format(
        "the recording %s there; once it has ended, fetch all of it from %s:%s",
        exchange->run->recording->command ? "goes on" : "ends", host, exchange->spool_path ?: "");
    return fail_with_remedy(error, remedy, "%s; %s holds what had arrived from %s", what,
                            exchange->run->capture->path, host);
}

static bool create_capture(struct remote_run *run, struct error *error)
{
    const struct record_settings *settings = run->recording;
    if (!settings)
        return true;
    const char *name = settings->command ? basename(*settings->command)
                       : settings->pid   ? "process"
                                         : "system";
    return session_create_output(settings, name, run->capture, error);
}

bool remote_run(const struct remote_settings *settings, struct remote_run *run, struct error *error)
{
    AUTO(connection_close) struct connection connection = {0};
    // A bad name is refused at once, but no file is left while a Ctrl-C can still end us.
    if (!create_capture(run, error))
        return false;
    if (run->recording)
        output_close(run->capture);
    if (!connection_open(settings, &connection, error))
        return false;
    AUTO_CLOSE int signal_fd = catch_signals();
    if (!create_capture(run, error))
        return false;
    struct exchange exchange = {run, &connection.wire, signal_fd,
                                .reads_input = run->recording && run->recording->command};
    converse(&exchange);
    bool succeeded = (exchange.has_exited && !exchange.is_capture_lost) ||
                     fail_as_dropped(&exchange, settings->host, error);
    free(exchange.spool_path);
    if (!succeeded)
        return false;
    // The other copy is about to be removed.
    if (run->recording)
        fsync(run->capture->fd);
    wire_send(&connection.wire, PACKET_RECEIVED, NULL, 0);
    for (int64_t deadline_ns = clock_now_ns() + FAREWELL_MS * NS_PER_MS;
         !connection.wire.is_broken && clock_now_ns() < deadline_ns;)
        wire_transfer(&connection.wire, NULL, 0, FAREWELL_MS);
    return true;
}
