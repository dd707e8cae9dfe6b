#include "agent/stop.h"

#include "agent/manners.h"
#include "agent/thunks.h"
#include "protocol/channel.h"

#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>

// Each link maps the debugger's page over this one.
static struct stop_page page;
static atomic_uint greeted_link; // the last link whose debugger was asked for its page
static atomic_uint served_link;  // the same while that debugger answers; else 0

int stop_refuse(struct stop_reply *reply, const char *reason, const char *remedy)
{
    snprintf(reply->reason, sizeof reply->reason, "%s", reason);
    snprintf(reply->remedy, sizeof reply->remedy, "%s", remedy);
    return -1;
}

static bool await_request(int socket_fd, struct stop_request *request, int *memory_fd)
{
    while (!channel_receive_data(socket_fd, request, sizeof *request, memory_fd)) {
        if (errno != EAGAIN)
            return false;
        poll(&(struct pollfd){socket_fd, POLLIN}, 1, -1);
    }
    return true;
}

static void hang_up(struct stop *stop)
{
    if (stop->is_connected)
        close(stop->socket_fd);
    stop->is_connected = false;
}

// The report is too large for the stack of a fiber or of a driver's thread.
static bool send_report(struct stop *stop, enum stop_moment moment, bool is_named, int64_t status,
                        bool is_failed)
{
    AUTO_FREE struct stop_report *report = calloc(1, sizeof *report);
    if (report && !stop->is_connected)
        stop->is_connected = (stop->socket_fd = link_send(MESSAGE_STOP, -1)) >= 0;
    if (!report || !stop->is_connected)
        return false;
    report->moment = moment;
    report->tid = (int32_t)syscall(SYS_gettid);
    report->is_named = is_named;
    report->is_failed = is_failed;
    report->status = status;
    if (stop->frame)
        report->caller = (struct stack_record){stop->frame[FRAME_RETURN_ADDRESS],
                                               (uintptr_t)&stop->frame[FRAME_RETURN_ADDRESS + 1],
                                               stop->frame[FRAME_BASE_REGISTER]};
    if (moment != STOP_FIRST_CALL) {
        report->kernel_number = stop->kernel_number;
        report->postponed = stop->postponed;
        report->marks = stop->marks;
        strncpy(report->message, stop->message ?: "", sizeof report->message - 1);
        strncpy(report->api, stop->api, sizeof report->api - 1);
        strncpy(report->function, stop->function, sizeof report->function - 1);
        strncpy(report->kernel, stop->kernel ?: "", sizeof report->kernel - 1);
        strncpy(report->parameters, stop->parameters, sizeof report->parameters - 1);
        report->word_count = (uint64_t)(stop->encode(stop, report->words) - report->words);
    }
    size_t size_bytes = (size_t)((char *)&report->words[report->word_count] - (char *)report);
    return channel_send_data(stop->socket_fd, report, size_bytes, -1);
}

static bool serve(struct stop *stop, const struct stop_request *request)
{
    AUTO_FREE struct stop_reply *reply = calloc(1, sizeof *reply);
    if (!reply)
        return false;
    stop_server *server = stop->servers && request->kind < STOP_REQUEST_KIND_COUNT
                              ? stop->servers[request->kind]
                              : NULL;
    AUTO_CLOSE int memory_fd =
        server ? server(stop, request, reply)
               : stop_refuse(reply, "the program is stopped at a call of another API",
                             "step to a call of the API that owns the object");
    return channel_send_data(stop->socket_fd, reply, sizeof *reply, memory_fd);
}

RARELY_CALLED static void converse(struct stop *stop, enum stop_moment moment, bool is_named,
                                   int64_t status, bool is_failed)
{
    MIND_MANNERS;
    AS_AGENT(stop->thread);
    struct stop_request request = {0};
    for (bool is_heard = send_report(stop, moment, is_named, status, is_failed); is_heard;) {
        AUTO_CLOSE int memory_fd = -1;
        is_heard = await_request(stop->socket_fd, &request, &memory_fd);
        if (!is_heard)
            served_link = 0;
        else if (request.kind == ASK_FINISH_CALL && moment == STOP_BEFORE_CALL)
            return;
        else if (request.kind != ASK_RESUME)
            is_heard = serve(stop, &request);
        else if (moment == STOP_FIRST_CALL && shared_memory_map(memory_fd, &page, &(size_t){0}))
            served_link = recorder_link.number;
        if (request.kind == ASK_RESUME)
            break;
    }
    hang_up(stop);
}

bool stop_is_armed(struct thread *thread)
{
    unsigned link_number = recorder_link.number;
    if (!link_is_live())
        return false;
    // Threads that come at once all ask, so there is no lock to mind at a fork.
    if (UNLIKELY(greeted_link != link_number)) {
        converse(&(struct stop){thread}, STOP_FIRST_CALL, false, NO_STATUS, false);
        greeted_link = link_number;
    }
    return served_link == link_number &&
           (page.flags || *page.functions || *page.kernels || *page.passed || page.generation % 2);
}

bool stop_is_wanted(struct thread *thread, unsigned flags)
{
    return flags && stop_is_armed(thread) && page.flags & flags;
}

static bool is_listed(const char *patterns, size_t size_bytes, const char *name)
{
    for (const char *next = patterns; next < patterns + size_bytes - 1 && *next;
         next += strlen(next) + 1)
        if (fnmatch(next, name, 0) == 0)
            return true;
    return false;
}

static bool take_pass(unsigned generation)
{
    for (unsigned long long passes = page.passes; passes >> 32 == generation && (uint32_t)passes;)
        if (atomic_compare_exchange_weak(&page.passes, &passes, passes - 1))
            return true;
    return false;
}

// Lists that changed under us count as a match.
static bool is_named(const struct stop *stop, bool may_pass)
{
    MIND_MANNERS;
    unsigned generation = page.generation;
    bool is_found = is_listed(page.functions, sizeof page.functions, stop->function) ||
                    (stop->kernel && is_listed(page.kernels, sizeof page.kernels, stop->kernel));
    const char *name = page.is_passed_kernel ? stop->kernel : stop->function;
    bool is_counted = name && is_listed(page.passed, sizeof page.passed, name);
    atomic_thread_fence(memory_order_acquire);
    return is_found || generation % 2 || generation != page.generation ||
           (is_counted && !(may_pass && take_pass(generation)));
}

void stop_before(struct stop *stop)
{
    if (!stop_is_armed(stop->thread))
        return;
    unsigned flags = page.flags;
    bool is_wanted = flags & stop->marks || is_named(stop, !(flags & STOPS_AT_EVERY_CALL));
    if (is_wanted || flags & STOPS_AT_EVERY_CALL)
        converse(stop, STOP_BEFORE_CALL, is_wanted, NO_STATUS, false);
}

void stop_again(struct stop *stop)
{
    if (stop_is_armed(stop->thread))
        converse(stop, STOP_BEFORE_CALL, true, NO_STATUS, false);
}

void stop_after(struct stop *stop, int64_t status, bool is_failed)
{
    if (stop->is_connected ||
        stop_is_wanted(stop->thread, stop->marks | (is_failed ? STOPS_AT_ERRORS : 0)))
        converse(stop, STOP_AFTER_CALL, true, status, is_failed);
}
