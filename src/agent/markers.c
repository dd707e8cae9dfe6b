// What libhetscope calls, where this agent is loaded.
#include "agent/markers.h"

#include "agent/manners.h"
#include "agent/thread.h"

#include <dlfcn.h>

#define NAME_LIMIT_BYTES 1024

enum annotation {
    BEGIN_MARKER = 1,
    END_MARKER,
    PAUSE,
    RESUME
};

// Takes effect here at once, so that the program's very next call is left out or recorded.
static void set_paused(struct thread *thread, bool is_paused)
{
    control.pauses_itself = true;
    unsigned from = is_paused ? MODE_RECORDING : MODE_PAUSED;
    atomic_compare_exchange_strong(&control.mode, &from, is_paused ? MODE_PAUSED : MODE_RECORDING);
    thread_write(thread, &(struct record){RECORD_PAUSE, .value = is_paused});
    MIND_MANNERS;
    if (thread->ring.shared)
        ring_doorbell(&thread->ring);
}

EXPORTED void hetscope_agent_annotate(uint32_t kind, const char *name)
{
    if (link_mode() == MODE_UNLINKED)
        link_connect_once();
    struct thread *thread = link_is_live() ? thread_current() : NULL;
    if (!thread)
        return;
    // Markers are kept through a pause, so that ends still meet their beginnings.
    uint64_t ticks = link_ticks();
    struct text text = {name ? name : "", name ? strnlen(name, NAME_LIMIT_BYTES) : 0};
    if (kind == BEGIN_MARKER)
        thread_write(thread, &(struct record){RECORD_MARKER_BEGIN, RECORD_WORDS(ticks), {text}});
    else if (kind == END_MARKER)
        thread_write(thread, &(struct record){RECORD_MARKER_END, RECORD_WORDS(ticks)});
    else if (kind == PAUSE || kind == RESUME)
        set_paused(thread, kind == PAUSE);
}

void markers_connect_library(void)
{
    void *library = dlopen("libhetscope.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *_Atomic *hook = library ? dlsym(library, "hetscope_annotate_hook") : NULL;
    if (hook)
        *hook = (void *)hetscope_agent_annotate;
    if (library)
        dlclose(library);
}
