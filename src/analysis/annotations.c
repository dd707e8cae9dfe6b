#include "analysis/annotations.h"

#include "base/cleanup.h"
#include "base/file.h"

const struct column annotation_columns[ANNOTATION_COLUMN_COUNT] = {
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"targets", COLUMN_TEXT, "Processors that it holds for"},
    {"rule", COLUMN_TEXT, "What found it"},
    {"severity", COLUMN_TEXT, "error, warning or note"},
    {"file", COLUMN_TEXT, "Source file"},
    {"line", COLUMN_INTEGER, "Source line"},
    {"column", COLUMN_INTEGER, "Byte in that line, from 1", true},
    {"message", COLUMN_TEXT, "What is wrong, and what to try"},
    {"source", COLUMN_TEXT, "The line's text", true},
};

void annotations_add(struct annotations *annotations, const struct target *target,
                     struct annotation annotation)
{
    AUTO_FREE char *key =
        memory_format("%s\n%s\n%ld:%ld\n%s", annotation.kernel ?: "", annotation.file ?: "",
                      annotation.line, annotation.column, annotation.message);
    size_t index = intern_text(&annotations->keys, key);
    if (index == annotations->merged.count) {
        annotation.message = arena_copy_text(&annotations->arena, annotation.message);
        if (annotation.file) {
            AUTO_FREE char *plain = file_plain_path(annotation.file);
            annotation.file = arena_copy_text(&annotations->arena, plain);
        }
        array_push(&annotations->merged, (struct merged_annotation){annotation});
    }
    struct merged_annotation *merged = &annotations->merged.items[index];
    if (merged->last_target != target)
        buffer_format(&merged->targets, "%s%s", merged->last_target ? "," : "", target->name);
    merged->last_target = target;
}

void annotations_fill(const struct annotations *annotations, struct source_set *sources,
                      struct table *table)
{
    AUTO(buffer_free) struct buffer scratch = {0};
    FOR_EACH (merged, &annotations->merged) {
        const struct annotation *each = &merged->annotation;
        if (!TABLE_ADD(table, cell_text(each->kernel), cell_text(merged->targets.data),
                       cell_text(each->rule), cell_text(each->severity), cell_text(each->file),
                       cell_positive(each->line), cell_positive(each->column),
                       cell_text(each->message),
                       cell_text(source_set_line(sources, each->file, each->line, &scratch))))
            return;
    }
}

void annotations_free(struct annotations *annotations)
{
    FOR_EACH (merged, &annotations->merged)
        buffer_free(&merged->targets);
    array_free(&annotations->merged);
    intern_free(&annotations->keys);
    arena_free(&annotations->arena);
}
