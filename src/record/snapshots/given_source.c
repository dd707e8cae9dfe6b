#include "record/snapshots/given_source.h"

#include "base/text_file.h"
#include "snapshot/includes.h"

#include <fnmatch.h>
#include <libgen.h>

#define SOURCE_LIMIT_BYTES ((size_t)64 << 20)

static bool read_source(const char *path, struct given_source *given, struct error *error)
{
    AUTO(buffer_free) struct buffer text = {0};
    if (!text_file_read(path, SOURCE_LIMIT_BYTES, &text, error))
        return false;
    if (!text.size || memchr(text.data, '\0', text.size))
        return fail_with_remedy(error, "name the file of OpenCL C", "%s is %s", path,
                                text.size ? "not text" : "empty");
    AUTO_FREE char *copy = memory_copy_text(path);
    given->file.name = pool_format(&given->pool, "%s", basename(copy));
    given->folder = pool_format(&given->pool, "%s", dirname(copy));
    given->file.text = pool_format(&given->pool, "%s", text.data);
    given->file.size = strlen(given->file.text);
    return true;
}

bool given_source_parse(const char *setting, struct given_source *given, struct error *error)
{
    const char *equals = strchr(setting, '=');
    if (!equals || equals == setting || !equals[1])
        return FAIL_AS(error, true,
                       "PROGRAM is its number in `hetscope report programs`, or the "
                       "name of a kernel in it",
                       "--source takes PROGRAM=FILE, with any build options after it, not '%s'",
                       setting);
    given->program = pool_format(&given->pool, "%.*s", (int)(equals - setting), setting);
    AUTO_FREE char *path = memory_copy_text(equals + 1);
    char *options = access(path, F_OK) == 0 ? NULL : strstr(path, " -");
    while (options) {
        *options = '\0';
        given->options = pool_format(&given->pool, "%s", options + 1);
        // The file's own name may have " -" in it.
        char *later = access(path, F_OK) == 0 ? NULL : strstr(options + 1, " -");
        if (later)
            *options = ' ';
        options = later;
    }
    return read_source(path, given, error);
}

void given_source_free(struct given_source *given)
{
    pool_free(&given->pool);
}

bool given_source_matches(const struct given_source *given, const struct snapshot *snapshot,
                          const char *kernels)
{
    AUTO_FREE char *names = memory_copy_text(kernels);
    for (char *rest = names, *name; (name = strtok_r(rest, ";", &rest));)
        if (fnmatch(given->program, name, 0) == 0)
            return true;
    const char *number = strchr(snapshot->program, '#');
    return strcasecmp(given->program, snapshot->program) == 0 ||
           (number && strcmp(given->program, number + 1) == 0) ||
           fnmatch(given->program, snapshot->kernel, 0) == 0;
}

void given_source_fill(struct given_source *given, const char *options, struct snapshot_unit *unit)
{
    struct pool *pool = &given->pool;
    given->is_used = true;
    const char *quote = strchr(given->folder, ' ') ? "\"" : "";
    struct snapshot_unit found = {given->file, pool_format(pool, "%s", options)};
    if (strstr(given->file.text, "include"))
        found.options =
            pool_format(pool, "-I %s%s%s %s", quote, given->folder, quote, found.options);
    includes_gather(&found, pool);
    unit->source = found.source;
    unit->options = found.options;
    unit->headers.count = 0;
    FOR_EACH (header, &found.headers)
        array_push(&unit->headers, *header);
}
