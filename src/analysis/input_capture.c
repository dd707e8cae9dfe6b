#include "analysis/build_options.h"
#include "analysis/input.h"
#include "analysis/text.h"
#include "analysis/views.h"
#include "model/commands.h"

// A source with the options that it was built with, however many programs had both.
struct variant {
    const struct object *program;
    const char *options;
    bool is_wanted;
    struct intern_set kernels;
    ARRAY(struct kernel_launch) launches; // of each of those, the shape that ran most often
    ARRAY(int64_t) dispatch_counts;
};

struct variants {
    ARRAY(struct variant) all;
    struct intern_set keys;
};

static void variants_free(struct variants *variants)
{
    FOR_EACH (variant, &variants->all) {
        intern_free(&variant->kernels);
        array_free(&variant->launches);
        array_free(&variant->dispatch_counts);
    }
    array_free(&variants->all);
    intern_free(&variants->keys);
}

// NULL for a program without source.
static struct variant *find_variant(struct variants *variants, const struct object *program,
                                    const struct build *build)
{
    if (!program || !program->source_hash)
        return NULL;
    const char *options = build && build->options ? build->options : "";
    AUTO_FREE char *key = memory_format("%lx %s", program->source_hash, options);
    size_t index = intern_text(&variants->keys, key);
    if (index == variants->all.count)
        array_push(&variants->all, (struct variant){program, options});
    return &variants->all.items[index];
}

static void offer_launch(struct variant *variant, const struct operation *operation, int64_t count)
{
    size_t index = intern_text(&variant->kernels, operation->name);
    if (index == variant->launches.count) {
        array_push(&variant->launches, (struct kernel_launch){operation->name, .arguments = ""});
        array_push(&variant->dispatch_counts, 0);
    }
    if (count <= variant->dispatch_counts.items[index])
        return;
    variant->dispatch_counts.items[index] = count;
    struct work_size *size = &variant->launches.items[index].size;
    *size = (struct work_size){0};
    for (size_t dimension = 0; dimension < operation->shape.dimension_count; dimension++) {
        size->global[dimension] = (int64_t)LESSER(operation->shape.global[dimension], SIZE_LIMIT);
        size->local[dimension] = (int64_t)LESSER(operation->shape.local[dimension], SIZE_LIMIT);
    }
}

static void collect(struct model *model, const char *pattern, struct variants *variants)
{
    const struct objects *objects = model_objects(model);
    const struct analysis_query query = {pattern};
    FOR_EACH (build, &objects->builds) {
        struct variant *variant = find_variant(variants, build->program, build);
        if (variant && !pattern)
            variant->is_wanted = true;
    }
    FOR_EACH (kernel, &objects->of_kind[OBJECT_KERNEL]) {
        struct variant *variant =
            find_variant(variants, (*kernel)->parent, objects_build_of(objects, *kernel, NULL));
        if (variant && analysis_query_has(&query, (*kernel)->name))
            variant->is_wanted = true;
    }
    const struct commands *commands = model_commands(model);
    AUTO_FREE int64_t *counts = memory_allocate(commands->operations.count + 1, sizeof *counts);
    FOR_EACH (command, &commands->all)
        counts[command->operation->index]++;
    FOR_EACH (each, &commands->operations) {
        const struct operation *operation = *each;
        struct variant *variant =
            operation->kernel ? find_variant(variants, operation->kernel->parent, operation->build)
                              : NULL;
        if (variant)
            offer_launch(variant, operation, counts[operation->index]);
    }
}

static void add_options(struct analysis *analysis, const struct variant *variant, struct job *job)
{
    AUTO(array_free) word_list words = {0};
    build_options_split(variant->options, &analysis->arena, &words);
    FOR_EACH (word, &words) {
        struct error error;
        if (text_after(*word, "-I"))
            analysis_note(analysis,
                          "%s: hetscope reads no folder that a capture names; if it needs "
                          "headers from %s, give that with -I",
                          job->name, *word + 2);
        else if (!build_options_add(&job->options, *word, &error))
            analysis_note(analysis, "%s: the option %s was left out", job->name, *word);
    }
}

// What the user gives overrides what was recorded.
static struct kernel_launch merge_launch(struct kernel_launch launch, const struct job *wishes)
{
    const struct kernel_launch *wish = job_find_launch(wishes, launch.kernel);
    if (wish && wish->size.global[0])
        memcpy(launch.size.global, wish->size.global, sizeof launch.size.global);
    if (wish && wish->size.local[0])
        memcpy(launch.size.local, wish->size.local, sizeof launch.size.local);
    launch.arguments = wish ? wish->arguments : "";
    return launch;
}

static bool add_variant(struct analysis *analysis, const struct variant *variant, size_t number,
                        const struct job *wishes, struct error *error)
{
    AUTO_FREE char *name = memory_format("program-%zu.cl", number);
    const char *source = object_property(variant->program, "source", NULL) ?: "";
    AUTO(job_free) struct job job = {name, source, strlen(source), wishes->settings};
    job.settings.is_isolated = true;
    add_options(analysis, variant, &job);
    FOR_EACH (option, &wishes->options)
        array_push(&job.options, *option);
    FOR_EACH (target, &wishes->targets)
        array_push(&job.targets, *target);
    FOR_EACH (launch, &variant->launches)
        array_push(&job.launches, merge_launch(*launch, wishes));
    FOR_EACH (launch, &wishes->launches)
        array_push(&job.launches, *launch);
    return input_add_job(analysis, &job, error);
}

bool input_add_capture(struct analysis *analysis, struct model *model, const char *kernel,
                       const struct job *wishes, struct error *error)
{
    AUTO(variants_free) struct variants variants = {0};
    collect(model, kernel, &variants);
    if (!variants.all.count)
        return fail_with_remedy(error, "analyze the kernels' source file",
                                "the capture has no OpenCL program that was built from source");
    size_t sourceless_count = 0;
    FOR_EACH (program, &model_objects(model)->of_kind[OBJECT_PROGRAM])
        sourceless_count += !(*program)->source_hash;
    if (sourceless_count)
        analysis_note(analysis, "programs without source, such as binaries, were left out: %zu",
                      sourceless_count);
    for (size_t index = 0; index < variants.all.count; index++)
        if (variants.all.items[index].is_wanted &&
            !add_variant(analysis, &variants.all.items[index], index + 1, wishes, error))
            return false;
    return true;
}
