#include "server/debug_seat.h"

#include "base/buffer.h"
#include "base/memory.h"

void debug_seat_init(struct debug_seat *seat)
{
    *seat = (struct debug_seat){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static char *title_of(const struct debug_target *target)
{
    if (!target->command)
        return target->pid ? memory_format("process %ld", target->pid)
                           : memory_format("%s", target->capture_path);
    AUTO(buffer_free) struct buffer title = {0};
    for (char *const *word = target->command; *word; word++)
        buffer_format(&title, "%s%s", word == target->command ? "" : " ", *word);
    return memory_format("%s", buffer_text(&title));
}

static void replace_session(struct debug_seat *seat, struct seated_session *next)
{
    pthread_mutex_lock(&seat->lock);
    HELD_SESSION *previous = seat->session;
    seat->session = next;
    if (next)
        next->number = ++seat->opened_count;
    pthread_mutex_unlock(&seat->lock);
    // A request may be in a long replay, which would keep the session alive.
    if (previous && previous->holder_count > 1)
        debugger_act(previous->debugger, DEBUG_PAUSE, &(struct error){0});
}

bool debug_seat_prepare(const struct debug_target *target, struct debugger **out,
                        struct error *error)
{
    struct debug_target served = *target;
    served.captures_output = true;
    served.guards_files = true;
    return debugger_open(&served, out, error);
}

void debug_seat_take(struct debug_seat *seat, struct debugger *debugger,
                     const struct debug_target *target)
{
    struct seated_session *session = NEW(struct seated_session);
    session->debugger = debugger;
    session->kind = target->command ? "program" : target->pid ? "process" : "capture";
    session->title = title_of(target);
    session->holder_count = 1;
    session->traces_opengl = target->traces_opengl;
    replace_session(seat, session);
}

bool debug_seat_open(struct debug_seat *seat, const struct debug_target *target,
                     struct error *error)
{
    struct debugger *debugger;
    if (!debug_seat_prepare(target, &debugger, error))
        return false;
    debug_seat_take(seat, debugger, target);
    return true;
}

void debug_seat_vacate(struct debug_seat *seat)
{
    replace_session(seat, NULL);
}

struct seated_session *debug_seat_hold(struct debug_seat *seat)
{
    pthread_mutex_lock(&seat->lock);
    struct seated_session *session = seat->session;
    if (session)
        session->holder_count++;
    pthread_mutex_unlock(&seat->lock);
    return session;
}

void seated_session_release(struct seated_session *session)
{
    if (--session->holder_count)
        return;
    debugger_close(session->debugger);
    free(session->title);
    free(session);
}
