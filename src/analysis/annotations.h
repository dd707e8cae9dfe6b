// Remarks on source lines, from the compilers or from our advice. One that holds for several
// targets is one row.
#pragma once

#include "analysis/views.h"

struct annotation {
    const char *kernel; // NULL for a compiler's message
    const char *rule;
    const char *severity;
    const char *file;
    int64_t line; // 0 where there is none
    int64_t column;
    const char *message;
};

struct merged_annotation {
    struct annotation annotation;
    struct buffer targets;
    const struct target *last_target;
};

// All zeros is an empty list.
struct annotations {
    ARRAY(struct merged_annotation) merged;
    struct intern_set keys;
    struct arena arena;
};

enum {
    ANNOTATION_KERNEL,
    ANNOTATION_TARGETS,
    ANNOTATION_RULE,
    ANNOTATION_SEVERITY,
    ANNOTATION_FILE,
    ANNOTATION_LINE,
    ANNOTATION_COLUMN,
    ANNOTATION_MESSAGE,
    ANNOTATION_SOURCE,
    ANNOTATION_COLUMN_COUNT,
};
extern const struct column annotation_columns[ANNOTATION_COLUMN_COUNT];

// Copies the file and the message. The other texts must outlive the list.
void annotations_add(struct annotations *annotations, const struct target *target,
                     struct annotation annotation);
void annotations_fill(const struct annotations *annotations, struct source_set *sources,
                      struct table *table);
void annotations_free(struct annotations *annotations);
