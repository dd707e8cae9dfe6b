// What follows `break`.
#include "api/calls.h"
#include "api/opengl_calls.h"
#include "base/memory.h"
#include "debug/session.h"
#include "model/snapshots.h"

#include <ctype.h>
#include <fnmatch.h>

#define TEXT_LIMIT_BYTES 4096
#define NAME_LIMIT 255
#define UNCALLED_HELPER "no kernel that calls it has been entered"
#define FORMS                                                                                      \
    "try a function such as clFinish, a kernel, KERNEL:LINE or FILE:LINE; see `help break`"

size_t breakpoint_name_distance(const char *first, const char *second)
{
    size_t row[NAME_LIMIT + 1];
    size_t length = strnlen(second, NAME_LIMIT);
    for (size_t column = 0; column <= length; column++)
        row[column] = column;
    for (; *first; first++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            size_t changed = diagonal + (tolower((unsigned char)*first) !=
                                         tolower((unsigned char)second[column - 1]));
            diagonal = row[column];
            size_t shifted = LESSER(row[column], row[column - 1]) + 1;
            row[column] = LESSER(changed, shifted);
        }
    }
    return row[length];
}

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t");
}

// Cuts the text at the word `if`, and gives what follows it; or NULL.
static char *take_condition(char *text)
{
    for (char *word = text; (word = strstr(word, "if")); word++) {
        if (word > text && isblank((unsigned char)word[-1]) && strchr(" \t(", word[2])) {
            *word = '\0';
            return trim(word + 2);
        }
    }
    return NULL;
}

static bool is_pattern(const char *name)
{
    for (const char *letter = name; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && !strchr("_*?[]-!", *letter))
            return false;
    return *name && !isdigit((unsigned char)*name) && strlen(name) <= NAME_LIMIT;
}

static bool has_prefix(const char *name, const char *prefix)
{
    size_t length = strlen(prefix);
    return !strncmp(name, prefix, length) &&
           (isupper((unsigned char)name[length]) || name[length] == '*');
}

static bool check_function(const char *pattern, bool is_opengl, struct error *error)
{
    const char *closest = NULL;
    size_t least = SIZE_MAX;
    for (size_t index = 0; index < (is_opengl ? opengl_function_count : opencl_call_count);
         index++) {
        const char *name =
            is_opengl ? opengl_function_name(&opengl_functions[index]) : opencl_calls[index].name;
        if (fnmatch(pattern, name, 0) == 0)
            return true;
        size_t distance = breakpoint_name_distance(pattern, name);
        closest = distance < least ? name : closest;
        least = LESSER(least, distance);
    }
    AUTO_FREE char *remedy =
        memory_format("did you mean %s? For a kernel say `break kernel %s`, and for an extension "
                      "`break call %s`",
                      closest, pattern, pattern);
    return fail_with_remedy(error, remedy, "%s has no function %s", is_opengl ? "OpenGL" : "OpenCL",
                            pattern);
}

// A capture has all the kernels that it ever will.
static bool check_kernel(struct debugger *debugger, const char *pattern, struct error *error)
{
    if (!session_is_capture(debugger))
        return true;
    const char *closest = NULL;
    FOR_EACH (recorded, &model_snapshots(debugger->model)->all) {
        if (recorded->is_kept && fnmatch(pattern, recorded->kernel, 0) == 0)
            return true;
        if (recorded->is_kept && (!closest || breakpoint_name_distance(pattern, recorded->kernel) <
                                                  breakpoint_name_distance(pattern, closest)))
            closest = recorded->kernel;
    }
    AUTO_FREE char *remedy =
        memory_format("did you mean %s? `info dispatches` lists them", closest ?: "another");
    return fail_with_remedy(error, remedy, "the capture has no snapshot of a kernel %s", pattern);
}

static bool parse_line(const char *text, int64_t *line, struct error *error)
{
    char *end;
    *line = strtoll(text, &end, 10);
    return (end != text && !*end && *line > 0 && *line <= INT32_MAX) ||
           fail_with_remedy(error, FORMS, "'%s' is not the number of a line", text);
}

static bool parse_bare_line(struct debugger *debugger, const char *text,
                            struct breakpoint *breakpoint, struct error *error)
{
    const struct frames *frames = &debugger->kernel_frames;
    if (frames->all.count && frames->all.items->file)
        breakpoint->file = memory_copy_text(frames->all.items->file);
    else if (session_is_stopped(debugger) && *debugger->status.kernel)
        breakpoint->pattern = memory_copy_text(debugger->status.kernel);
    else
        return fail_with_remedy(error, "say KERNEL:LINE or FILE:LINE",
                                "there is no present kernel for line %s to be in", text);
    free(breakpoint->place);
    breakpoint->place = memory_format("%s:%s", breakpoint->file ?: breakpoint->pattern, text);
    return parse_line(text, &breakpoint->line, error);
}

static bool parse_place(struct debugger *debugger, char *text, char *colon,
                        struct breakpoint *breakpoint, struct error *error)
{
    *colon = '\0';
    text = trim(text);
    if (!parse_line(trim(colon + 1), &breakpoint->line, error))
        return false;
    if (is_pattern(text)) {
        breakpoint->pattern = memory_copy_text(text);
        return check_kernel(debugger, text, error);
    }
    if (!*text)
        return fail_with_remedy(error, FORMS, "name a kernel or a file before the colon");
    breakpoint->file = memory_copy_text(text);
    files_offer(debugger, text, true);
    return true;
}

// Gives what follows the word, or NULL.
static char *after_word(char *text, const char *word)
{
    size_t length = strlen(word);
    return !strncasecmp(text, word, length) && isblank((unsigned char)text[length])
               ? trim(text + length)
               : NULL;
}

void breakpoint_resolve_name(struct debugger *debugger, struct breakpoint *breakpoint)
{
    if (!breakpoint->may_be_helper)
        return;
    int64_t line = sources_find_helper(debugger, breakpoint->pattern, &breakpoint->file);
    breakpoint->may_be_helper = !line;
    if (line > 0) {
        breakpoint->kind = &line_breakpoint;
        breakpoint->line = line;
        free(TAKE(breakpoint->pattern));
        breakpoint_set_note(breakpoint, UNCALLED_HELPER);
    }
}

static bool parse_name(struct debugger *debugger, char *text, struct breakpoint *breakpoint,
                       struct error *error)
{
    for (const struct breakpoint_kind *const *kind = named_breakpoint_kinds; *kind; kind++)
        if (!strcasecmp(text, (breakpoint->kind = *kind)->name) &&
            (!(*kind)->mark || debugger->target.traces_opengl))
            return true;
    const char *call = after_word(text, "call");
    const char *kernel = after_word(text, "kernel");
    const char *name = call ?: kernel ?: text;
    if (!is_pattern(name))
        return fail_with_remedy(error, FORMS, "cannot make a breakpoint of '%s'", text);
    breakpoint->pattern = memory_copy_text(name);
    bool is_opencl = name == text && has_prefix(name, "cl");
    bool is_opengl = name == text && (has_prefix(name, "gl") || has_prefix(name, "egl"));
    if (is_opengl && !debugger->target.traces_opengl)
        return fail_with_remedy(error, "start the debugger with --opengl",
                                "OpenGL calls such as %s are not traced", name);
    breakpoint->kind = call || is_opencl || is_opengl ? &call_breakpoint : &kernel_breakpoint;
    breakpoint->may_be_helper =
        breakpoint->kind == &kernel_breakpoint && !kernel && !strpbrk(name, "*?[");
    breakpoint_resolve_name(debugger, breakpoint);
    if (breakpoint->kind == &line_breakpoint)
        return true;
    if (breakpoint->kind == &kernel_breakpoint)
        return check_kernel(debugger, name, error);
    return call || check_function(name, is_opengl, error);
}

static const char *why_pending(const struct debugger *debugger, const struct breakpoint *breakpoint)
{
    if (!strchr(breakpoint->place, ':'))
        return UNCALLED_HELPER;
    const char *ending = strrchr(breakpoint->file ?: "", '.');
    if (ending && fnmatch(".@(c|cc|cpp|cxx|py|rs)", ending, FNM_EXTMATCH) == 0)
        return "only kernels have line breakpoints, and none has had this file among its sources";
    if (debugger->status.state == DEBUG_READY)
        return breakpoint->file ? "no dispatch has had this file among its sources"
                                : "the kernel has not been dispatched";
    return breakpoint->file ? "no kernel of this file has run since it was set"
                            : "the kernel has not run since it was set";
}

bool breakpoint_set_condition(struct breakpoint *breakpoint, const char *text, struct error *error)
{
    if (*text && breakpoint->kind != &line_breakpoint)
        return fail_with_remedy(error, "say KERNEL:LINE if EXPR, or skip hits with `ignore`",
                                "only a line of a kernel can have a condition");
    free(breakpoint->condition);
    breakpoint->condition = *text ? memory_copy_text(text) : NULL;
    return true;
}

bool breakpoint_parse(struct debugger *debugger, const char *text, struct breakpoint *breakpoint,
                      struct error *error)
{
    if (strlen(text) > TEXT_LIMIT_BYTES)
        return fail(error, "a breakpoint can have at most %d characters", TEXT_LIMIT_BYTES);
    AUTO_FREE char *copy = memory_copy_text(text);
    const char *condition = take_condition(copy);
    char *place = trim(copy);
    char *colon = strrchr(place, ':');
    if (!*place || (condition && !*condition))
        return fail_with_remedy(error, FORMS,
                                *place ? "`if` needs an expression" : "say where to stop");
    breakpoint->place = memory_copy_text(place);

    breakpoint->kind = &line_breakpoint;
    if (!(colon                            ? parse_place(debugger, place, colon, breakpoint, error)
          : isdigit((unsigned char)*place) ? parse_bare_line(debugger, place, breakpoint, error)
                                           : parse_name(debugger, place, breakpoint, error)))
        return false;
    if (!breakpoint_set_condition(breakpoint, condition ?: "", error))
        return false;
    if (breakpoint->kind->needs_program && session_is_capture(debugger))
        return fail_with_remedy(error, "debug the program itself",
                                "a capture holds dispatches, and cannot stop at %s", place);
    if (breakpoint->kind == &line_breakpoint)
        breakpoint_set_note(breakpoint, why_pending(debugger, breakpoint));
    return true;
}
