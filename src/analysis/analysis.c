#include "analysis/analysis.h"

#include "analysis/cache.h"
#include "analysis/liveness.h"
#include "analysis/text.h"
#include "analysis/worker.h"
#include "base/cleanup.h"
#include "base/file.h"

#include <stdarg.h>

static const char *const figure_keys[FIGURE_COUNT] = {
    "vgprs",           "sgprs",          "vgpr_spills",    "sgpr_spills",
    "lds_bytes",       "scratch_bytes",  "code_bytes",     "wave_size",
    "allocated_vgprs", "compiler_waves", "required_group", "largest_group",
};

void analysis_note(struct analysis *analysis, const char *format, ...)
{
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    array_push(&analysis->notes, arena_copy_text(&analysis->arena, note));
}

static void take_fact(struct arena *arena, struct kernel *kernel, struct remark remark)
{
    for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (strcmp(remark.key, figure_keys[figure]) == 0) {
            kernel->figures[figure] = remark.number;
            return;
        }
    }
    if (strcmp(remark.key, "kernel") == 0) {
        AUTO_FREE char *plain = file_plain_path(remark.text);
        kernel->file = *plain ? arena_copy_text(arena, plain) : NULL;
        kernel->line = remark.number;
    } else if (strcmp(remark.key, "failure") == 0) {
        kernel->failure = remark.text;
    } else {
        array_push(&kernel->remarks, remark);
    }
}

static void read_facts(struct analysis *analysis, struct compilation *build,
                       struct intern_set *names)
{
    AUTO(map_free) struct map by_position = {0};
    char *rest = arena_copy_text(&analysis->arena, bundle_find(&build->answer, PART_FACTS).data);
    for (char *line; (line = text_next_line(&rest));) {
        const char *key = strsep(&line, "\t");
        const char *name = strsep(&line, "\t");
        const char *number = strsep(&line, "\t");
        if (!line)
            continue;
        size_t position = intern_text(names, name);
        if (strcmp(key, "kernel") == 0 && !map_find(&by_position, position)) {
            *map_insert(&by_position, position) = analysis->kernels.count;
            struct kernel kernel = {name, build, .position = position};
            for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
                kernel.figures[figure] = NULL_INTEGER;
            array_push(&analysis->kernels, kernel);
        }
        const uint64_t *index = map_find(&by_position, position);
        if (index)
            take_fact(&analysis->arena, &analysis->kernels.items[*index],
                      (struct remark){key, strtoll(number, NULL, 10), line});
    }
}

int64_t analysis_remark(const struct kernel *kernel, const char *key)
{
    FOR_EACH (remark, &kernel->remarks)
        if (strcmp(remark->key, key) == 0)
            return remark->number;
    return NULL_INTEGER;
}

static void derive_occupancy(struct kernel *kernel)
{
    const int64_t *figures = kernel->figures;
    const struct kernel_launch *launch = job_find_launch(kernel->build->job, kernel->name);
    int64_t group_size = figures[FIGURE_REQUIRED_GROUP] > 0 ? figures[FIGURE_REQUIRED_GROUP]
                         : launch                           ? work_size_items(launch->size.local)
                                                            : 0;
    kernel->is_group_assumed = !group_size;
    kernel->use = (struct resource_use){
        group_size
            ?: figures[FIGURE_LARGEST_GROUP] > 0 ? figures[FIGURE_LARGEST_GROUP]
                                                 : ASSUMED_GROUP_SIZE,
        GREATER(figures[FIGURE_VGPRS], figures[FIGURE_ALLOCATED_VGPRS]), figures[FIGURE_SGPRS],
        GREATER(figures[FIGURE_LDS_BYTES], 0)};
    FOR_EACH (remark, &kernel->remarks) {
        if (strcmp(remark->key, "local_argument") != 0)
            continue;
        const char *size = job_find_argument(launch, remark->text, remark->number);
        if (size)
            kernel->use.lds_bytes += LESSER(GREATER(strtoll(size, NULL, 10), 0), INT32_MAX);
        else
            kernel->unsized_argument = remark->text;
    }
    kernel->model = *kernel->build->target;
    struct compute_unit *unit = &kernel->model.unit;
    // A shader may run in waves of 64 where a kernel's have 32, and then takes twice the registers.
    if (unit->wave_size == 32 && figures[FIGURE_WAVE_SIZE] == 64) {
        unit->wave_size = 64;
        unit->vgprs_per_lane /= 2;
        unit->vgpr_granule /= 2;
    }
    if (kernel->model.vendor == VENDOR_INTEL) {
        unit->wave_size = (int)LESSER(GREATER(figures[FIGURE_WAVE_SIZE], 0), 32);
        if (analysis_remark(kernel, "barriers") > 0)
            unit->groups = unit->groups_with_barriers;
    }
    kernel->occupancy = occupancy_compute(&kernel->model, kernel->use);
}

static void read_answer(struct analysis *analysis, struct compilation *build,
                        struct intern_set *names)
{
    static const enum dialect dialects[][2] = {[VENDOR_AMD] = {DIALECT_AMD, DIALECT_LLVM},
                                               [VENDOR_NVIDIA] = {DIALECT_SASS, DIALECT_PTX},
                                               [VENDOR_INTEL] = {DIALECT_INTEL, DIALECT_INTEL},
                                               [VENDOR_HOST] = {DIALECT_HOST, DIALECT_LLVM}};
    const enum dialect *dialect = dialects[build->target->vendor];
    struct bundle_item isa = bundle_find(&build->answer, PART_ISA);
    struct bundle_item il = bundle_find(&build->answer, PART_IL);
    listing_parse(&build->isa, isa.size ? isa.data : il.data, dialect[!isa.size], build->target);
    if (build->job->settings.wants_il)
        listing_parse(&build->il, il.data, dialect[1], build->target);

    AUTO(intern_free) struct intern_set headers = {0};
    cache_list_headers(&build->answer, &headers);
    FOR_EACH (header, &headers.entries)
        if (!build->job->headers.count) // or the path may be one that a capture made up
            source_set_load(&analysis->sources, header->data);

    size_t first = analysis->kernels.count;
    read_facts(analysis, build, names);
    for (size_t index = first; index < analysis->kernels.count; index++) {
        struct kernel *kernel = &analysis->kernels.items[index];
        kernel->routine = listing_find(&build->isa, kernel->name);
        derive_occupancy(kernel);
    }
}

// Whether the build needs the worker.
static bool start_build(struct analysis *analysis, struct compilation *build,
                        const struct cache *cache)
{
    struct error error;
    const struct job_settings *settings = &build->job->settings;
    bool is_shader = settings->language != LANGUAGE_OPENCL;
    if (!target_check(build->target, is_shader, &error) ||
        (settings->language == LANGUAGE_GLSL && !tool_require(TOOL_GLSLANG, &error)) ||
        (settings->wants_binary && build->target->vendor == VENDOR_AMD && !is_shader &&
         !tool_require(TOOL_LINKER, &error))) {
        AUTO_FREE char *failure = memory_format("%s; %s", error.message, error.remedy);
        build->failure = arena_copy_text(&analysis->arena, failure);
        return false;
    }
    build->is_cached = cache_load(cache, build->target, &analysis->sources, &build->answer);
    return !build->is_cached;
}

static bool compile(struct analysis *analysis, const struct job *job, struct compilation **builds,
                    struct error *error)
{
    AUTO_FREE char *worker = NULL;
    if (!file_find_companion(WORKER_NAME, &worker, error))
        return false;
    AUTO(cache_close) struct cache cache = {0};
    if (!analysis->skips_cache)
        cache = cache_open(job, worker);
    AUTO(array_free) target_list missing = {0};
    for (size_t index = 0; index < job->targets.count; index++)
        if (start_build(analysis, builds[index], &cache))
            array_push(&missing, builds[index]->target);
    if (!missing.count)
        return true;

    struct job remainder = *job;
    remainder.targets = missing;
    AUTO(buffer_free) struct buffer request = {0};
    AUTO(buffer_free) struct buffer answers = {0};
    job_encode(&remainder, &request);
    if (!worker_run(worker, "analyze", &request, &answers, error))
        return false;
    for (struct compilation **each = builds; each < builds + job->targets.count; each++) {
        struct compilation *build = *each;
        if (build->is_cached || build->failure)
            continue;
        struct bundle_item answer = bundle_find(&answers, build->target->name);
        buffer_append(&build->answer, answer.data, answer.size);
        struct bundle_item failure = bundle_find(&build->answer, PART_FAILURE);
        if (failure.size)
            build->failure = failure.data;
        else
            cache_store(&cache, job, build->target, &analysis->sources, &build->answer);
    }
    cache_trim(&cache, CACHE_LIMIT_BYTES);
    return true;
}

static int compare_kernels(const void *first_kernel, const void *second_kernel)
{
    const struct kernel *first = first_kernel;
    const struct kernel *second = second_kernel;
    return COMPARE(first->position, second->position)
               ?: COMPARE(first->build->position, second->build->position);
}

// An isolated source is compiled in a folder of its own, from where no relative -I would hold.
static void encode_job(struct analysis *analysis, struct job job, struct buffer *encoded)
{
    AUTO(array_free) word_list options = {0};
    FOR_EACH (option, &job.options) {
        const char *folder = job.settings.is_isolated ? text_after(*option, "-I") : NULL;
        AUTO_FREE char *absolute = folder ? realpath(folder, NULL) : NULL;
        AUTO_FREE char *word = absolute ? memory_format("-I%s", absolute) : NULL;
        array_push(&options, word ? arena_copy_text(&analysis->arena, word) : *option);
    }
    job.options = options;
    job_encode(&job, encoded);
}

bool analysis_add(struct analysis *analysis, const struct job *job, struct error *error)
{
    if (job->source_size > SOURCE_LIMIT_BYTES)
        return fail(error, "%s is larger than the limit of %zu bytes", job->name,
                    SOURCE_LIMIT_BYTES);
    struct program *program = *array_push(&analysis->programs, NEW(struct program));
    encode_job(analysis, *job, &program->encoded);
    if (!job_decode(&program->encoded, &program->job, error))
        return false;
    source_set_add(&analysis->sources, job->name, job->source, job->source_size);
    FOR_EACH (header, &job->headers)
        source_set_add(&analysis->sources, header->name, header->text, strlen(header->text));
    size_t first_build = analysis->builds.count;
    FOR_EACH (target, &job->targets) {
        struct compilation *build = *array_push(&analysis->builds, NEW(struct compilation));
        *build = (struct compilation){&program->job, *target, .position = analysis->builds.count};
    }
    if (!job->targets.count)
        return true;
    if (!compile(analysis, &program->job, analysis->builds.items + first_build, error))
        return false;

    size_t first_kernel = analysis->kernels.count;
    AUTO(intern_free) struct intern_set names = {0};
    for (size_t index = first_build; index < analysis->builds.count; index++)
        read_answer(analysis, analysis->builds.items[index], &names);
    if (analysis->kernels.count > first_kernel)
        qsort(analysis->kernels.items + first_kernel, analysis->kernels.count - first_kernel,
              sizeof(struct kernel), compare_kernels);
    return true;
}

static bool has_argument(const struct analysis *analysis, const char *entry)
{
    const struct kernel_launch launch = {.arguments = entry};
    FOR_EACH (kernel, &analysis->kernels)
        FOR_EACH (remark, &kernel->remarks)
            if (text_ends_with(remark->key, "argument") &&
                job_find_argument(&launch, remark->text, remark->number))
                return true;
    return !analysis->kernels.count;
}

bool analysis_check_arguments(const struct analysis *analysis, const char *arguments,
                              struct error *error)
{
    AUTO_FREE char *entries = memory_copy_text(arguments);
    for (char *rest = entries, *entry; (entry = strtok_r(rest, ",", &rest));)
        if (!has_argument(analysis, entry))
            return fail_usage(error, "no kernel has an argument '%.*s'", (int)strcspn(entry, "="),
                              entry);
    return true;
}

void analysis_count_live(struct compilation *build)
{
    if (build->has_liveness)
        return;
    build->has_liveness = true;
    if (build->isa.dialect == DIALECT_SASS)
        liveness_read_sass(&build->isa, bundle_find(&build->answer, PART_RANGES).data);
    if (build->isa.dialect == DIALECT_AMD)
        liveness_compute_amd(&build->isa);
}

void analysis_free(struct analysis *analysis)
{
    FOR_EACH (kernel, &analysis->kernels)
        array_free(&kernel->remarks);
    FOR_EACH (build, &analysis->builds) {
        buffer_free(&(*build)->answer);
        listing_free(&(*build)->isa);
        listing_free(&(*build)->il);
        free(*build);
    }
    FOR_EACH (program, &analysis->programs) {
        buffer_free(&(*program)->encoded);
        job_free(&(*program)->job);
        free(*program);
    }
    array_free(&analysis->kernels);
    array_free(&analysis->builds);
    array_free(&analysis->programs);
    array_free(&analysis->notes);
    source_set_free(&analysis->sources);
    arena_free(&analysis->arena);
}
