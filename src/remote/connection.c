#include "remote/connection.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/words.h"
#include "remote/kit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

// Starts each of the shell's answers, among whatever a login script prints.
#define ANSWER "hetscope-answer "
#define CHATTER_LIMIT_BYTES (1 << 20)

static void __attribute__((noreturn)) become_ssh(char **command, int input_fd, int output_fd)
{
    // The terminal's signals reach ssh too, which leaves alone those that it finds ignored. The
    // connection must outlast them, to bring the capture back.
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    dup2(input_fd, STDIN_FILENO);
    dup2(output_fd, STDOUT_FILENO);
    execvp(command[0], command);
    fprintf(stderr, "hetscope: cannot run %s: %m\n", command[0]);
    _exit(127);
}

static bool start_ssh(const struct remote_settings *settings, struct connection *connection,
                      struct error *error)
{
    AUTO(arena_free) struct arena texts = {0};
    AUTO(array_free) shell_words command = {0};
    if (!words_split(settings->ssh ?: "ssh", &texts, &command) || !command.count)
        return fail_usage(error, "--ssh takes a command, as in --ssh 'ssh -p 2222'");
    words_split("-T -o RemoteCommand=none -o ServerAliveInterval=15 --", &texts, &command);
    array_push(&command, (char *)settings->host);
    array_push(&command, "exec sh");
    array_push(&command, NULL);
    int input[2];
    int output[2];
    if (pipe2(input, O_CLOEXEC) != 0 || pipe2(output, O_CLOEXEC) != 0)
        return fail(error, "cannot start ssh: %m");
    connection->ssh_pid = fork();
    if (!connection->ssh_pid)
        become_ssh(command.items, input[0], output[1]);
    close(input[0]);
    close(output[1]);
    connection->wire = wire_make(output[0], input[1]);
    signal(SIGPIPE, SIG_IGN);
    return connection->ssh_pid > 0 || fail(error, "cannot start ssh: %m");
}

// The rest of the next line that has the mark. Nothing is sent before the last thing was answered,
// since a shell reads ahead.
static bool await_line(struct wire *wire, const char *mark, char line[static 256])
{
    for (; wire->incoming.size < CHATTER_LIMIT_BYTES; wire_transfer(wire, NULL, 0, -1)) {
        const char *text = buffer_text(&wire->incoming);
        const char *start = memmem(text, wire->incoming.size, mark, strlen(mark));
        const char *end = start ? strchr(start, '\n') : NULL;
        if (end) {
            start += strlen(mark);
            snprintf(line, 256, "%.*s", (int)(end - start), start);
            buffer_drop_front(&wire->incoming, (size_t)(end + 1 - text));
            return true;
        }
        if (wire->is_broken)
            break;
    }
    return false;
}

static bool check_machine(struct connection *connection, const struct kit *kit, struct error *error)
{
    const char *host = connection->host;
    char line[256];
    buffer_append_text(&connection->wire.outgoing,
                       "echo " ANSWER "$(uname -s -m) $(getconf GNU_LIBC_VERSION 2>/dev/null)\n");
    if (!await_line(&connection->wire, ANSWER, line))
        return fail_with_remedy(error, "check that ssh alone gets a shell there",
                                "cannot connect to %s through ssh", host);
    char system[64] = "";
    char processor[64] = "";
    char glibc[64] = "";
    sscanf(line, "%63s %63s glibc %63s", system, processor, glibc);
    struct utsname own;
    uname(&own);
    if (strcmp(system, own.sysname) != 0 || strcmp(processor, own.machine) != 0)
        return fail_with_remedy(error, "record on a machine of that kind",
                                "%s is %s on an %s processor, and this recorder runs on %s on %s",
                                host, system, processor, own.sysname, own.machine);
    if (strverscmp(glibc, kit->oldest_glibc) < 0)
        return fail_with_remedy(error, "build hetscope on a system as old as that one",
                                "%s has %s%s, and this recorder needs glibc %s or later", host,
                                *glibc ? "glibc " : "no glibc", glibc, kit->oldest_glibc);
    return true;
}

// A file gets its name only once it is whole, so that nothing else can run half of one.
static bool copy_file(struct connection *connection, const struct kit_file *file,
                      struct error *error)
{
    struct wire *wire = &connection->wire;
    buffer_format(
        &wire->outgoing,
        "f=\"$kit/%s\"; if [ -f \"$f\" ]; then echo " ANSWER "there; "
        "elif (umask 077 && mkdir -p \"$kit\" && : >\"$f.$$\"); then echo " ANSWER "send; "
        "head -c %zu >\"$f.$$\" && [ $(wc -c <\"$f.$$\") = %zu ] && chmod 700 \"$f.$$\" "
        "&& mv -f \"$f.$$\" \"$f\" && echo " ANSWER "there || { rm -f \"$f.$$\"; exit; }; "
        "else exit; fi\n",
        file->name, file->contents.size, file->contents.size);
    char line[256];
    bool is_answered = await_line(wire, ANSWER, line);
    if (is_answered && strcmp(line, "send") == 0) {
        for (size_t sent = 0; sent < file->contents.size && !wire->is_broken;) {
            size_t size = wire->outgoing.size
                              ? 0
                              : LESSER(file->contents.size - sent, (size_t)WIRE_PIECE_BYTES);
            buffer_append(&wire->outgoing, file->contents.data + sent, size);
            sent += size;
            wire_transfer(wire, NULL, 0, -1);
        }
        is_answered = await_line(wire, ANSWER, line);
    }
    return is_answered ||
           fail_with_remedy(error, "make room in ~/.cache there, or set XDG_CACHE_HOME there",
                            "cannot copy the recorder to %s", connection->host);
}

bool connection_open(const struct remote_settings *settings, struct connection *connection,
                     struct error *error)
{
    *connection = (struct connection){settings->host, .wire = {-1, -1}};
    AUTO(kit_free) struct kit kit = {0};
    if (!kit_load(&kit, error) || !start_ssh(settings, connection, error) ||
        !check_machine(connection, &kit, error))
        return false;
    buffer_format(&connection->wire.outgoing,
                  "kit=\"${XDG_CACHE_HOME:-$HOME/.cache}/hetscope/recorder-%016" PRIx64 "\"\n",
                  kit.hash);
    for (size_t index = 0; index < KIT_FILE_COUNT; index++)
        if (!copy_file(connection, &kit.files[index], error))
            return false;
    buffer_format(&connection->wire.outgoing, "exec \"$kit/%s\" relay\n", kit.files->name);
    char line[256];
    return await_line(&connection->wire, WIRE_GREETING, line) ||
           fail_with_remedy(error, "set XDG_CACHE_HOME there to a folder where programs may run",
                            "the recorder does not start on %s", settings->host);
}

void connection_close(struct connection *connection)
{
    if (!connection->host)
        return;
    wire_close(&connection->wire);
    if (connection->ssh_pid <= 0)
        return;
    kill(connection->ssh_pid, SIGTERM);
    TEMP_FAILURE_RETRY(waitpid(connection->ssh_pid, NULL, 0));
}
