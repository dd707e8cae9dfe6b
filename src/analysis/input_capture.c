#include "analysis/build_options.h"
#include "analysis/input.h"
#include "analysis/recorded.h"
#include "analysis/recorded_arguments.h"
#include "analysis/text.h"
#include "analysis/views.h"
#include "model/command_groups.h"

#include <CL/cl.h>

// A source with the options that it was built with, however many programs had both.
struct variant {
    const struct object *program;
    const char *options;
    bool is_wanted;
    bool has_failed; // to build, which is worth a look though nothing of it ran
    bool has_run;
};

struct choice {
    size_t variant;
    int64_t dispatch_count;
};

struct variants {
    ARRAY(struct variant) all;
    struct intern_set keys;
    struct intern_set dispatched; // each variant's kernels that ran, and then any asked about
    size_t dispatched_count;

    // For each kernel of each variant, the first dispatch of the shape that ran most often.
    struct intern_set kernel_keys;
    ARRAY(struct choice) choices;
    ARRAY(struct recorded_arguments) arguments;
};

static void variants_free(struct variants *variants)
{
    FOR_EACH (arguments, &variants->arguments)
        buffer_free(&arguments->text);
    array_free(&variants->arguments);
    array_free(&variants->choices);
    intern_free(&variants->kernel_keys);
    array_free(&variants->all);
    intern_free(&variants->keys);
    intern_free(&variants->dispatched);
}

// NULL for a program without source.
static struct variant *find_variant(struct variants *variants, const struct object *program,
                                    const struct build *build)
{
    if (!program || !program->source_hash)
        return NULL;
    const char *options = build && build->options ? build->options : "";
    AUTO_FREE char *key =
        memory_format("%lx %lx %s", program->source_hash, program->headers_hash, options);
    size_t index = intern_text(&variants->keys, key);
    if (index == variants->all.count)
        array_push(&variants->all, (struct variant){program, options});
    return &variants->all.items[index];
}

static void offer_dispatch(struct variants *variants, const struct device_command *dispatch,
                           int64_t count)
{
    const struct operation *operation = dispatch->operation;
    const struct variant *variant =
        operation->kernel ? find_variant(variants, operation->kernel->parent, operation->build)
                          : NULL;
    if (!variant)
        return;
    struct choice choice = {variant - variants->all.items, count};
    AUTO_FREE char *key = memory_format("%zu %s", choice.variant, operation->name);
    size_t index = intern_text(&variants->kernel_keys, key);
    if (index == variants->choices.count) {
        array_push(&variants->choices, choice);
        array_push(&variants->arguments, (struct recorded_arguments){dispatch});
    } else if (count > variants->choices.items[index].dispatch_count) {
        variants->choices.items[index] = choice;
        variants->arguments.items[index].dispatch = dispatch;
    }
}

// Its place in `dispatched`.
static size_t kernel_number(struct variants *variants, size_t variant, const char *kernel)
{
    AUTO_FREE char *key = memory_format("%zu %s", variant, kernel);
    return intern_text(&variants->dispatched, key);
}

static void note_run(struct variants *variants, const struct operation *operation)
{
    struct variant *variant =
        operation->kernel ? find_variant(variants, operation->kernel->parent, operation->build)
                          : NULL;
    if (!variant)
        return;
    kernel_number(variants, (size_t)(variant - variants->all.items), operation->name);
    variants->dispatched_count = variants->dispatched.entries.count;
    variant->has_run = true;
}

static void collect(struct model *model, const char *pattern, struct variants *variants)
{
    const struct objects *objects = model_objects(model);
    const struct analysis_query query = {pattern};
    FOR_EACH (build, &objects->builds) {
        struct variant *variant = find_variant(variants, build->program, build);
        if (variant && (!pattern || !strcmp(pattern, "*")))
            variant->is_wanted = true;
        if (variant && build->status != CL_BUILD_SUCCESS)
            variant->has_failed = true;
    }
    FOR_EACH (kernel, &objects->of_kind[OBJECT_KERNEL]) {
        struct variant *variant =
            find_variant(variants, (*kernel)->parent, objects_build_of(objects, *kernel, NULL));
        if (variant && analysis_query_has(&query, (*kernel)->name))
            variant->is_wanted = true;
    }
    FOR_EACH (operation, &model_commands(model)->operations)
        note_run(variants, *operation);
    const struct filter everything = FILTER_ALL;
    AUTO(array_free)
    command_groups groups = command_groups_find(model, &everything, group_by_kernel_and_shape);
    FOR_EACH (group, &groups)
        offer_dispatch(variants, group->first, group->count);
    recorded_arguments_find(model, variants->arguments.items, variants->arguments.count);
}

// Of two with one name, the later build's holds.
static void add_headers(const struct object *program, struct job *job)
{
    AUTO(intern_free) struct intern_set names = {0};
    for (const struct property *property = program->properties; property;
         property = property->older) {
        const char *name = property_header_name(property);
        if (name && *name && intern_text(&names, name) == job->headers.count)
            array_push(&job->headers, (struct job_header){name, property->value});
    }
}

static void add_options(struct analysis *analysis, const struct variant *variant, struct job *job)
{
    AUTO(array_free) word_list words = {0};
    build_options_split(variant->options, &analysis->arena, &words);
    FOR_EACH (word, &words) {
        struct error error;
        if (text_after(*word, "-I"))
            build_options_add(&job->header_options, *word, &error);
        else if (!build_options_add(&job->options, *word, &error))
            analysis_note(analysis, "%s: the option %s was left out", job->name, *word);
    }
}

// Libraries pass -I to every build, so this is worth a note only where a header was missed.
static void explain_missing_header(struct analysis *analysis, const struct job *job,
                                   size_t first_build)
{
    bool is_missed = false;
    for (size_t index = first_build; index < analysis->builds.count; index++)
        is_missed |= strstr(analysis->builds.items[index]->failure ?: "", "file not found") != NULL;
    if (!is_missed)
        return;
    FOR_EACH (option, &job->header_options)
        analysis_note(analysis,
                      "%s: hetscope reads no folder that a capture names; if it needs headers "
                      "from %s, give that with -I",
                      job->name, *option + 2);
}

// What the user gives overrides what was recorded.
static struct kernel_launch make_launch(struct recorded_arguments *recorded,
                                        const struct job *wishes)
{
    const struct operation *operation = recorded->dispatch->operation;
    struct kernel_launch launch = {operation->name, recorded_work_size(operation)};
    const struct kernel_launch *wish = job_find_launch(wishes, launch.kernel);
    if (wish && wish->size.global[0])
        memcpy(launch.size.global, wish->size.global, sizeof launch.size.global);
    if (wish && wish->size.local[0])
        memcpy(launch.size.local, wish->size.local, sizeof launch.size.local);
    buffer_append_text(&recorded->text, wish ? wish->arguments : "");
    launch.arguments = buffer_text(&recorded->text);
    return launch;
}

// As the debugger and the counters call it. One program may be built twice, and two processes may
// each have one of that number.
static char *name_variant(const struct variants *variants, const struct variant *variant)
{
    long long number = variant->program->number;
    size_t namesake_count = 0;
    for (const struct variant *other = variants->all.items; other < variant; other++)
        namesake_count += other->program->number == number;
    return namesake_count ? memory_format("program-%lld-%zu.cl", number, namesake_count + 1)
                          : memory_format("program-%lld.cl", number);
}

static bool has_run(struct variants *variants, size_t variant, const char *kernel)
{
    return kernel_number(variants, variant, kernel) < variants->dispatched_count;
}

static void leave_out(struct kernel *kernel)
{
    FOR_EACH (routine, &kernel->build->isa.routines)
        routine->is_left_out |= !strcmp(routine->name, kernel->name);
    FOR_EACH (routine, &kernel->build->il.routines)
        routine->is_left_out |= !strcmp(routine->name, kernel->name);
    array_free(&kernel->remarks);
}

// Libraries build dozens of kernels for each that they run. Gives whether any was dropped.
static bool drop_idle_kernels(struct analysis *analysis, size_t first, struct variants *variants,
                              size_t variant)
{
    size_t count = analysis->kernels.count;
    analysis->kernels.count = first;
    for (size_t index = first; index < count; index++) {
        struct kernel *kernel = &analysis->kernels.items[index];
        if (has_run(variants, variant, kernel->name))
            analysis->kernels.items[analysis->kernels.count++] = *kernel;
        else
            leave_out(kernel);
    }
    return analysis->kernels.count < count;
}

static bool add_variant(struct analysis *analysis, struct variants *variants, size_t index,
                        const struct job *wishes, struct error *error)
{
    const struct variant *variant = &variants->all.items[index];
    AUTO_FREE char *name = name_variant(variants, variant);
    const char *source = object_property(variant->program, "source", NULL) ?: "";
    AUTO(job_free) struct job job = {name, source, strlen(source), wishes->settings};
    job.settings.is_isolated = true;
    add_headers(variant->program, &job);
    add_options(analysis, variant, &job);
    FOR_EACH (option, &wishes->options)
        array_push(&job.options, *option);
    FOR_EACH (target, &wishes->targets)
        array_push(&job.targets, *target);
    for (size_t kernel = 0; kernel < variants->choices.count; kernel++)
        if (variants->choices.items[kernel].variant == index)
            array_push(&job.launches, make_launch(&variants->arguments.items[kernel], wishes));
    FOR_EACH (launch, &wishes->launches)
        array_push(&job.launches, *launch);
    size_t first_build = analysis->builds.count;
    if (!input_add_job(analysis, &job, error))
        return false;
    explain_missing_header(analysis, &job, first_build);
    return true;
}

static bool add_variants(struct analysis *analysis, struct variants *variants, bool keeps_idle,
                         const struct job *wishes, struct error *error)
{
    bool has_dropped = false;
    for (size_t index = 0; index < variants->all.count; index++) {
        size_t first = analysis->kernels.count;
        const struct variant *variant = &variants->all.items[index];
        if (!variant->is_wanted)
            continue;
        if (!keeps_idle && !variant->has_run && !variant->has_failed) {
            has_dropped = true;
            continue;
        }
        if (!add_variant(analysis, variants, index, wishes, error))
            return false;
        if (!keeps_idle && !variant->has_failed)
            has_dropped |= drop_idle_kernels(analysis, first, variants, index);
    }
    if (has_dropped)
        analysis_note(analysis, "kernels that never ran are left out; --kernel '*' has them");
    return true;
}

bool input_add_capture(struct analysis *analysis, struct model *model, const char *kernel,
                       const struct job *wishes, struct error *error)
{
    AUTO(variants_free) struct variants variants = {0};
    collect(model, kernel, &variants);
    if (!capture_check(model->capture, error))
        return false;
    if (!variants.all.count && !model_objects(model)->of_kind[OBJECT_SHADER].count)
        return fail_with_remedy(error, "analyze the kernels' source file",
                                "the capture has no OpenCL program that was built from source, and "
                                "no shader");
    size_t sourceless_count = 0;
    FOR_EACH (program, &model_objects(model)->of_kind[OBJECT_PROGRAM])
        sourceless_count += !(*program)->source_hash;
    if (sourceless_count)
        analysis_note(analysis, "programs without source, such as binaries, were left out: %zu",
                      sourceless_count);
    return add_variants(analysis, &variants, kernel || !variants.choices.count, wishes, error) &&
           input_add_shaders(analysis, model, kernel, wishes, error);
}
