#include "kernel/language/unit.h"

#include "analysis/text.h"
#include "analysis/tools.h"
#include "base/file.h"
#include "kernel/confine.h"
#include "kernel/language/dialect.h"
#include "kernel/overlay.h"

#include <ctype.h>
#include <sys/mman.h>
#include <sys/resource.h>

// Where relative names start. It exists only in the overlay, and is deep so that names which
// climb out of it stay apart.
#define WORKING_FOLDER "/program/1/2/3/4/5/6/7"
#define BITCODE_LIMIT_BYTES ((size_t)1 << 30)

static const struct job_settings limits = {
    .time_limit_seconds = 120,
    .memory_limit_bytes = (int64_t)4 << 30,
};

// Files in memory, which the child inherits: nothing is left behind however the worker ends.
struct scratch {
    ARRAY(int) descriptors;
    struct arena arena;
};

static void scratch_free(struct scratch *scratch)
{
    FOR_EACH (fd, &scratch->descriptors)
        close(*fd);
    array_free(&scratch->descriptors);
    arena_free(&scratch->arena);
}

static bool scratch_add(struct scratch *scratch, const struct buffer *contents, const char **path,
                        struct error *error)
{
    int fd = memfd_create("unit", 0);
    if (fd >= 0)
        array_push(&scratch->descriptors, fd);
    if (fd < 0 || (contents && !file_write_all(fd, contents->data, contents->size)))
        return fail(error, "cannot prepare the compiler's input: %m");
    AUTO_FREE char *name = file_descriptor_path(fd);
    *path = arena_copy_text(&scratch->arena, name);
    return true;
}

static void allow_many_files(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

// Turns `#line 7 "a"` and `# 7 "a"` into `#`, a directive that does nothing.
static void blank_line_directives(char *text, const char *end)
{
    for (char *line = text; line < end; line += strcspn(line, "\n") + 1) {
        char *hash = text_skip_blanks(line);
        if (*hash != '#')
            continue;
        char *number = text_skip_blanks(hash + 1);
        number = text_skip_blanks(text_after(number, "line") ?: number);
        if (!isdigit((unsigned char)*number))
            continue;
        char *rest = text_skip_blanks(number + strspn(number, "0123456789"));
        size_t name_length = *rest == '"' ? strcspn(rest + 1, "\"\n") + 1 : 0;
        if (name_length && rest[name_length] == '"')
            rest += name_length + 1 + strspn(rest + name_length + 1, " 1234");
        if (strchr("\r\n/", *text_skip_blanks(rest)))
            memset(hash + 1, ' ', (size_t)(rest - hash - 1));
    }
}

// clang would name a file by the way in which it was found.
static void append_named(struct buffer *out, const struct snapshot_file *file)
{
    buffer_append_text(out, "#line 1 \"");
    for (const char *letter = file->name; *letter; letter++)
        if (iscntrl((unsigned char)*letter) || strchr("\"\\", *letter))
            buffer_format(out, "\\%03o", (unsigned char)*letter);
        else
            buffer_append_byte(out, *letter);
    buffer_append_text(out, "\"\n");
    size_t start = out->size;
    size_t mark_bytes = text_after(file->text, "\xef\xbb\xbf") ? 3 : 0;
    buffer_append(out, file->text + mark_bytes, file->size - mark_bytes);
    blank_line_directives(out->data + start, out->data + out->size);
}

static bool show_file(struct scratch *scratch, struct buffer *overlay, const char *name,
                      const struct snapshot_file *file, struct error *error)
{
    AUTO(buffer_free) struct buffer text = {0};
    append_named(&text, file);
    const char *contents_path;
    if (!scratch_add(scratch, &text, &contents_path, error))
        return false;
    AUTO_FREE char *path = memory_format("%s%s", *name == '/' ? "" : WORKING_FOLDER "/", name);
    overlay_add_file(overlay, path, contents_path);
    return true;
}

static bool write_overlay(struct scratch *scratch, const struct snapshot_unit *unit,
                          const char **path, struct error *error)
{
    AUTO(buffer_free) struct buffer overlay = {0};
    overlay_begin(&overlay, true);
    overlay_add_clang_headers(&overlay);
    if (!show_file(scratch, &overlay, "<source>", &unit->source, error))
        return false;
    FOR_EACH (header, &unit->headers)
        if (!show_file(scratch, &overlay, header->name, header, error))
            return false;
    overlay_end(&overlay);
    return scratch_add(scratch, &overlay, path, error);
}

static bool run_clang(const struct snapshot_unit *unit, const struct snapshot_device *device,
                      enum dialect dialect, struct buffer *bitcode, struct error *error)
{
    AUTO(scratch_free) struct scratch scratch = {0};
    const char *overlay, *output, *log;
    if (!write_overlay(&scratch, unit, &overlay, error) ||
        !scratch_add(&scratch, NULL, &output, error) || !scratch_add(&scratch, NULL, &log, error))
        return false;
    AUTO(array_free) word_list command = {0};
    ADD_WORDS(&command, tool_path(TOOL_CLANG), "-cc1", "-triple", "nvptx64--", "-x", "cl",
              "-emit-llvm-bc", "-o", "-", "-O0", "-disable-O0-optnone", "-disable-llvm-passes",
              "-disable-llvm-verifier", "-disable-free", "-debug-info-kind=standalone",
              "-dwarf-version=4", "-debug-info-macro", "-fdebug-compilation-dir=.",
              "-cl-kernel-arg-info", "-ffp-contract=on", "-fgnuc-version=4.2.1", "-Wno-everything",
              "-ferror-limit", "1", "-fno-caret-diagnostics", "-fno-spell-checking",
              "-nostdsysteminc", "-ivfsoverlay", overlay, "-working-directory", WORKING_FOLDER);
    if (!dialect_add_options(&command, device, unit->options, dialect, &scratch.arena, error))
        return false;
    ADD_WORDS(&command, "-I.", "<source>");
    array_push(&command, NULL);
    return confine_run(&limits, command.items, output, log, error) &&
           file_read(output, BITCODE_LIMIT_BYTES, bitcode, error);
}

bool unit_compile(const struct snapshot_unit *unit, const struct snapshot_device *device,
                  struct buffer *bitcode, struct error *error)
{
    if (!tool_require(TOOL_CLANG, error))
        return false;
    overlay_clear_environment();
    allow_many_files();
    if (run_clang(unit, device, DIALECT_STATED, bitcode, error))
        return true;
    struct error later_error;
    if (strstr(error->message, " error: ") &&
        (run_clang(unit, device, DIALECT_COMPLETE, bitcode, &later_error) ||
         run_clang(unit, device, DIALECT_NEWEST, bitcode, &later_error)))
        return true;
    // Only `analyze` has options for the limits.
    char *advice = strstr(error->message, "; raise it with --");
    if (advice)
        *advice = '\0';
    return false;
}
