// The compilers' errors and warnings, each with its place.
#include "analysis/annotations.h"
#include "analysis/text.h"
#include "base/cleanup.h"

#include <ctype.h>

// Cuts FILE:LINE:COLUMN: or FILE:LINE: off the front, and returns the rest.
static char *take_place(char *text, struct annotation *annotation)
{
    for (char *colon = text; (colon = strchr(colon, ':')); colon++) {
        char *end = colon;
        int64_t numbers[2] = {0};
        for (int count = 0; count < 2 && *end == ':' && isdigit((unsigned char)end[1]); count++)
            numbers[count] = strtoll(end + 1, &end, 10);
        if (end > colon && text_after(end, ": ")) {
            *colon = '\0';
            annotation->file = strcmp(text, "<unknown>") == 0 ? NULL : text;
            annotation->line = numbers[0];
            annotation->column = numbers[1];
            return end + 2;
        }
    }
    return text;
}

static char *take_severity(char *text, struct annotation *annotation)
{
    static const char *const severities[] = {"error", "warning", "note"};
    text = (char *)text_after(text, "fatal ") ?: text;
    for (size_t index = 0; index < LENGTH(severities); index++) {
        size_t length = strlen(severities[index]);
        if (strncasecmp(text, severities[index], length) == 0 && text_after(text + length, ": ")) {
            annotation->severity = severities[index];
            return text + length + 2;
        }
    }
    return text;
}

// clang puts the place before the severity; LLVM and glslang put it after.
static void read_log(const struct compilation *build, struct annotations *annotations)
{
    AUTO_FREE char *log = memory_copy_text(bundle_find(&build->answer, PART_LOG).data);
    for (char *rest = log, *line; (line = text_next_line(&rest));) {
        struct annotation annotation = {.rule = "compiler"};
        line = take_place(take_severity(line, &annotation), &annotation);
        annotation.message =
            text_trim(annotation.severity ? line : take_severity(line, &annotation));
        // ocloc calls the source by a number, and glslang is given a copy.
        if (build->target->vendor == VENDOR_INTEL && annotation.file &&
            !annotation.file[strspn(annotation.file, "0123456789")])
            annotation.file = build->job->name;
        if (annotation.file && text_ends_with(annotation.file, ".source"))
            annotation.file = build->job->name;
        if (annotation.severity)
            annotations_add(annotations, build->target, annotation);
    }
}

static void fill(struct analysis *analysis, UNUSED const struct analysis_query *query,
                 struct table *table)
{
    AUTO(annotations_free) struct annotations annotations = {0};
    FOR_EACH (build, &analysis->builds)
        read_log(*build, &annotations);
    annotations_fill(&annotations, &analysis->sources, table);
}

const struct analysis_view analysis_messages_view = {"messages",
                                                     "The compilers' errors and warnings",
                                                     annotation_columns,
                                                     ANNOTATION_COLUMN_COUNT,
                                                     false,
                                                     fill};
