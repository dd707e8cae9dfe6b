// Markers and pausing: a call into the agent where there is one, else a load and a branch.
#include "hetscope.h"

enum annotation {
    ANNOTATION_BEGIN_MARKER = 1,
    ANNOTATION_END_MARKER = 2,
    ANNOTATION_PAUSE = 3,
    ANNOTATION_RESUME = 4,
};

#pragma GCC visibility push(default)
__attribute__((weak)) void hetscope_agent_annotate(uint32_t kind, const char *name);

// An agent that was there at start-up is bound by the dynamic linker. One that is injected later
// stores its function here.
void (*_Atomic hetscope_annotate_hook)(uint32_t kind, const char *name) = hetscope_agent_annotate;
#pragma GCC visibility pop

static void annotate(enum annotation kind, const char *name)
{
    void (*hook)(uint32_t, const char *) = hetscope_annotate_hook;
    if (hook)
        hook(kind, name ? name : "");
}

void hetscope_marker_begin(const char *name)
{
    annotate(ANNOTATION_BEGIN_MARKER, name);
}

void hetscope_marker_end(void)
{
    annotate(ANNOTATION_END_MARKER, NULL);
}

void hetscope_pause(void)
{
    annotate(ANNOTATION_PAUSE, NULL);
}

void hetscope_resume(void)
{
    annotate(ANNOTATION_RESUME, NULL);
}
