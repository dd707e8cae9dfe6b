// OpenGL's shaders, from a capture or from a text that has no file's name to tell its stage.
#include "analysis/input.h"
#include "analysis/views.h"
#include "model/objects.h"

#include <inttypes.h>

const char *input_guess_shader_stage(const char *source)
{
    if (strstr(source, "__kernel") || strstr(source, "kernel void") ||
        (!strstr(source, "#version") && !strstr(source, "gl_")))
        return NULL;
    return strstr(source, "local_size_") ? "comp" : strstr(source, "gl_Position") ? "vert" : "frag";
}

static const char *suffix_of(const struct object *shader)
{
    const char *stage = object_property(shader, "stage", NULL) ?: "";
    return !strcmp(stage, "GL_VERTEX_SHADER")     ? "vert"
           : !strcmp(stage, "GL_FRAGMENT_SHADER") ? "frag"
           : !strcmp(stage, "GL_COMPUTE_SHADER")  ? "comp"
                                                  : NULL;
}

void input_keep_shader_targets(target_list *list)
{
    size_t kept = 0;
    FOR_EACH (target, list)
        if ((*target)->shader_family)
            list->items[kept++] = *target;
    list->count = kept;
}

static bool add_named(struct analysis *analysis, const struct object *shader, const char *kernel,
                      const struct job *wishes, struct error *error)
{
    const char *source = object_property(shader, "source", NULL);
    if (!source || !suffix_of(shader))
        return fail(error, "%s is no vertex, fragment or compute shader with GLSL source",
                    shader->label);
    AUTO(array_free) target_list usable = {0};
    FOR_EACH (target, &wishes->targets)
        array_push(&usable, *target);
    input_keep_shader_targets(&usable);
    if (wishes->targets.count && !usable.count)
        return fail_with_remedy(error, "add -t gfx1030", "none of these targets compiles shaders");
    AUTO_FREE char *name = memory_format("%s.%s", kernel, suffix_of(shader));
    struct job job = *wishes;
    job.targets = usable;
    job.name = name;
    job.source = source;
    job.source_size = strlen(source);
    job.settings.language = LANGUAGE_GLSL;
    job.settings.is_isolated = true;
    return input_add_job(analysis, &job, error);
}

bool input_add_shader(struct analysis *analysis, const struct object *shader,
                      const struct job *wishes, struct error *error)
{
    AUTO_FREE char *name = memory_format("shader_%" PRIu64, shader->flags);
    return add_named(analysis, shader, name, wishes, error);
}

bool input_add_shaders(struct analysis *analysis, struct model *model, const char *pattern,
                       const struct job *wishes, struct error *error)
{
    AUTO(map_free) struct map sources = {0};
    AUTO(map_free) struct map uses = {0}; // OpenGL gives a deleted shader's name out again
    FOR_EACH (item, &model_objects(model)->of_kind[OBJECT_SHADER]) {
        const struct object *shader = *item;
        if (!shader->source_hash)
            continue;
        uint64_t use = ++*map_insert(&uses, (uint64_t)shader->flags);
        AUTO_FREE char *name = memory_format(
            use > 1 ? "shader_%" PRIu64 "_%" PRIu64 : "shader_%" PRIu64, shader->flags, use);
        if (!analysis_query_has(&(struct analysis_query){pattern}, name) ||
            (*map_insert(&sources, shader->source_hash))++ ||
            add_named(analysis, shader, name, wishes, error))
            continue;
        // Beside kernels, which may well be what the targets were chosen for, shaders are optional.
        if (pattern)
            return false;
        analysis_note(analysis, "a shader was left out: %s", error->message);
    }
    return true;
}
