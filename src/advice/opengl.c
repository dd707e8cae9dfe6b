// The rules for OpenGL, which are short.
#include "advice/rule.h"
#include "model/opengl_totals.h"

#include <inttypes.h>

// Below this share of all calls, redundant ones are not worth a program's bookkeeping.
#define NOTABLE_REDUNDANCY_PERCENT 5

void rule_opengl_leak(struct advisor *advisor)
{
    static const char *const words[OBJECT_KIND_COUNT][2] = {
        [OBJECT_TEXTURE] = {"texture", "glDeleteTextures"},
        [OBJECT_GL_BUFFER] = {"OpenGL buffer", "glDeleteBuffers"},
        [OBJECT_RENDERBUFFER] = {"renderbuffer", "glDeleteRenderbuffers"},
        [OBJECT_SHADER] = {"shader", "glDeleteShader"},
        [OBJECT_GL_PROGRAM] = {"OpenGL program", "glDeleteProgram"},
        [OBJECT_GL_SAMPLER] = {"OpenGL sampler", "glDeleteSamplers"},
        [OBJECT_FRAMEBUFFER] = {"framebuffer", "glDeleteFramebuffers"},
        [OBJECT_VERTEX_ARRAY] = {"vertex array", "glDeleteVertexArrays"},
        [OBJECT_QUERY] = {"query object", "glDeleteQueries"},
        [OBJECT_PIPELINE] = {"program pipeline", "glDeleteProgramPipelines"},
        [OBJECT_FEEDBACK] = {"transform feedback object", "glDeleteTransformFeedbacks"},
    };
    if (!advisor_saw_the_end(advisor->model))
        return;
    for (size_t kind = OBJECT_TEXTURE; kind <= OBJECT_FEEDBACK; kind++) {
        AUTO(evidence_set_free) struct evidence_set leaks = {0};
        if (advisor->objects->of_kind[kind].count)
            advisor_find_leaks(advisor, &advisor->objects->of_kind[kind], &leaks);
        AUTO_FREE char *remedy = memory_format(
            "Call %s when it is no longer needed; otherwise it lasts as long as its context.",
            words[kind][1]);
        // A few that are left to the context's end are a common habit, and do not grow.
        FOR_EACH (leak, &leaks)
            advisor_tell(advisor, leak->count >= LOOP_MINIMUM ? SEVERITY_WARNING : SEVERITY_INFO,
                         leak, remedy, "%s never deleted%s%s: %s was made by call %" PRId64,
                         advice_counted(leak->count, words[kind][0]).text,
                         leak->bytes ? ", holding " : "",
                         leak->bytes ? units_bytes(leak->bytes).text : "",
                         object_label(leak->subject), leak->call_id);
    }
}

void rule_opengl_deprecated(struct advisor *advisor)
{
    AUTO(array_free) opengl_totals totals = opengl_totals_find(advisor->model, advisor->filter);
    struct evidence uses = {.time_ns = NULL_INTEGER};
    FOR_EACH (total, &totals) {
        if (!total->row->is_deprecated)
            continue;
        if (!uses.count) {
            uses.subject = total->name;
            uses.call_id = total->first_call_id;
        }
        uses.count += total->count;
    }
    if (uses.count)
        advisor_tell(
            advisor, SEVERITY_INFO, &uses,
            "Use vertex buffers and shaders; `hetscope report deprecated-calls` lists them.",
            "%s went to functions that OpenGL's core profile lacks, most often %s",
            advice_counted(uses.count, "call").text, (const char *)uses.subject);
}

void rule_redundant_state(struct advisor *advisor)
{
    AUTO(array_free) opengl_totals totals = opengl_totals_find(advisor->model, advisor->filter);
    struct evidence changes = {0};
    const struct opengl_total *worst = totals.items;
    int64_t call_count = 0;
    FOR_EACH (total, &totals) {
        call_count += total->count;
        amount_add(&changes.count, total->redundant_count);
        amount_add(&changes.time_ns, total->redundant_ns);
        worst = total->redundant_count > worst->redundant_count ? total : worst;
    }
    if (changes.count < LOOP_MINIMUM ||
        changes.count * 100 < call_count * NOTABLE_REDUNDANCY_PERCENT)
        return;
    changes.call_id = worst->redundant_call_id;
    advisor_tell(advisor, advisor_weigh_fault(advisor, changes.time_ns), &changes,
                 "Set state only when it changes; `hetscope report state-changes` lists them.",
                 "%s, of %s to OpenGL, set what was set already, most often %s",
                 advice_counted(changes.count, "call").text, units_count(call_count).text,
                 worst->name);
}
