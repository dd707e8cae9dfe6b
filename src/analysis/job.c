#include "analysis/job.h"

#include "analysis/text.h"

void job_encode(const struct job *job, struct buffer *bundle)
{
    bundle_add_text(bundle, "name", job->name);
    bundle_add(bundle, "source", job->source, job->source_size);
    bundle_add(bundle, "settings", &job->settings, sizeof job->settings);
    FOR_EACH (option, &job->options)
        bundle_add_text(bundle, "option", *option);
    FOR_EACH (launch, &job->launches) {
        struct buffer packed = {0};
        buffer_append(&packed, &launch->size, sizeof launch->size);
        buffer_format(&packed, "%s%c%s%c", launch->kernel, '\0', launch->arguments, '\0');
        bundle_add(bundle, "launch", packed.data, packed.size);
        buffer_free(&packed);
    }
    FOR_EACH (header, &job->headers) {
        bundle_add_text(bundle, "header", header->name);
        bundle_add_text(bundle, "header text", header->text);
    }
    FOR_EACH (option, &job->header_options)
        bundle_add_text(bundle, "header option", *option);
    FOR_EACH (target, &job->targets)
        bundle_add_text(bundle, "target", (*target)->name);
}

static void decode_item(struct job *job, struct bundle_item item)
{
    struct cursor fields = cursor_over(item.data, item.size);
    if (strcmp(item.name, "name") == 0) {
        job->name = item.data;
    } else if (strcmp(item.name, "source") == 0) {
        job->source = item.data;
        job->source_size = item.size;
    } else if (strcmp(item.name, "settings") == 0) {
        job->settings = CURSOR_READ(&fields, struct job_settings);
    } else if (strcmp(item.name, "option") == 0) {
        array_push(&job->options, item.data);
    } else if (strcmp(item.name, "header") == 0) {
        array_push(&job->headers, (struct job_header){item.data, ""});
    } else if (strcmp(item.name, "header text") == 0 && job->headers.count) {
        job->headers.items[job->headers.count - 1].text = item.data;
    } else if (strcmp(item.name, "header option") == 0) {
        array_push(&job->header_options, item.data);
    } else if (strcmp(item.name, "launch") == 0) {
        struct kernel_launch launch = {.size = CURSOR_READ(&fields, struct work_size)};
        launch.kernel = cursor_text(&fields);
        launch.arguments = cursor_text(&fields);
        array_push(&job->launches, launch);
    } else if (strcmp(item.name, "target") == 0 && target_find(item.data)) {
        array_push(&job->targets, target_find(item.data));
    }
}

bool job_decode(const struct buffer *bundle, struct job *job, struct error *error)
{
    struct cursor cursor = cursor_over(bundle->data, bundle->size);
    for (struct bundle_item item; bundle_next(&cursor, &item);)
        decode_item(job, item);
    if (cursor.overran || !job->name || !job->source)
        return fail(error, "the input is not a job from hetscope");
    return true;
}

void job_free(struct job *job)
{
    array_free(&job->options);
    array_free(&job->launches);
    array_free(&job->targets);
    array_free(&job->headers);
    array_free(&job->header_options);
}

const char *job_shader_stage(const char *name)
{
    static const char *const suffixes[] = {".comp", ".vert", ".frag"};
    for (size_t index = 0; index < LENGTH(suffixes); index++) {
        const char *found = strcasestr(basename(name), suffixes[index]);
        if (found && (!found[5] || strcasecmp(found + 5, ".glsl") == 0))
            return suffixes[index] + 1;
    }
    return NULL;
}

bool job_has_option(const struct job *job, const char *option)
{
    FOR_EACH (given, &job->options)
        if (strcmp(*given, option) == 0)
            return true;
    return false;
}

static bool parse_sizes(const char *text, int64_t sizes[3], struct error *error)
{
    char *next = (char *)text;
    for (int dimension = 0; next && dimension < 3; dimension++, next++) {
        sizes[dimension] = strtoll(next, &next, 10);
        if (sizes[dimension] < 1 || (uint64_t)sizes[dimension] > SIZE_LIMIT || !strchr(",x", *next))
            break;
        if (!*next)
            return true;
    }
    return !text || fail_usage(error,
                               "a size is up to three numbers from 1 to 2^40, such as 256 "
                               "or 16,16, not '%s'",
                               text);
}

bool job_parse_launch(const char *global, const char *local, const char *arguments,
                      struct kernel_launch *launch, struct error *error)
{
    *launch = (struct kernel_launch){.kernel = "", .arguments = arguments};
    for (const char *entry = arguments; *entry; entry += *entry == ',') {
        size_t length = strcspn(entry, ",");
        const char *equals = memchr(entry, '=', length);
        char *end = NULL;
        if (equals && equals > entry && equals + 1 < entry + length)
            strtod(equals + 1, &end);
        if (end != entry + length)
            return fail_usage(error,
                              "an argument is a name and a number, such as n=1024, not '%.*s'",
                              (int)length, entry);
        entry += length;
    }
    return parse_sizes(global, launch->size.global, error) &&
           parse_sizes(local, launch->size.local, error);
}

const struct kernel_launch *job_find_launch(const struct job *job, const char *kernel)
{
    const struct kernel_launch *general = NULL;
    FOR_EACH (launch, &job->launches) {
        if (strcmp(launch->kernel, kernel) == 0)
            return launch;
        if (!*launch->kernel)
            general = launch;
    }
    return general;
}

const char *job_find_argument(const struct kernel_launch *launch, const char *name, int64_t index)
{
    const char *found = NULL;
    for (const char *entry = launch ? launch->arguments : ""; *entry;) {
        char *after_number;
        const char *after_name = text_after(entry, name);
        if (*name && after_name && *after_name == '=')
            found = after_name + 1;
        else if (strtoll(entry, &after_number, 10) == index && after_number > entry &&
                 *after_number == '=')
            found = after_number + 1;
        entry += strcspn(entry, ",");
        entry += *entry == ',';
    }
    return found;
}

int64_t work_size_items(const int64_t sizes[3])
{
    int64_t items = GREATER(sizes[0], 0);
    for (int dimension = 1; dimension < 3; dimension++)
        if (__builtin_mul_overflow(items, GREATER(sizes[dimension], 1), &items))
            return INT64_MAX;
    return items;
}
