#include "model/objects.h"
#include "views/view.h"

static const struct column program_columns[] = {
    {"pid", COLUMN_INTEGER, "Process", true},
    {"program", COLUMN_TEXT, "Its label in that process"},
    {"origin", COLUMN_TEXT, "source, binary, il, built-in or linked"},
    {"source_bytes", COLUMN_BYTES, "The size of its source: see program-source"},
    {"kernels", COLUMN_COUNT, "Kernel objects made from it"},
    {"step", COLUMN_TEXT, "build, compile or link; NULL where it was never built"},
    {"status", COLUMN_TEXT, "success, error or in progress"},
    {"start_ns", COLUMN_TIME, "When the build began", true},
    {"build_ns", COLUMN_DURATION, "How long it took, for all the devices of that call"},
    {"log_bytes", COLUMN_BYTES, "The size of the compiler's messages: see build-log"},
    {"device", COLUMN_TEXT, "The device's name", true},
    {"call_id", COLUMN_INTEGER, "The call that built it", true},
    {"options", COLUMN_TEXT, "Build options"},
};

static const char *status_text(int64_t status)
{
    static const char *const names[] = {"success", "none", "error", "in progress"};
    return status <= 0 && status > -(int64_t)LENGTH(names) ? names[-status] : NULL;
}

static struct cell size_of(const char *text)
{
    return text ? cell_integer((int64_t)strlen(text)) : cell_null();
}

static bool build_matches(const struct build *build, const struct filter *filter)
{
    return object_matches(build->program, filter) &&
           filter_has_span(filter, build->start_ns,
                           build->start_ns + GREATER(build->duration_ns, 0));
}

static void add_program_row(const struct build *build, const int64_t *kernel_counts,
                            struct table *table)
{
    const struct object *program = build->program;
    TABLE_ADD(table, cell_integer(program->process->pid), cell_text(program->label),
              cell_text(object_name(program)), size_of(object_property(program, "source", NULL)),
              cell_integer(kernel_counts[program->id]), cell_text(build->step),
              cell_text(status_text(build->status)), cell_integer(build->start_ns),
              cell_integer(build->duration_ns), size_of(build->log),
              cell_text(object_name(build->device)), cell_call(build->call_id),
              cell_text(build->options));
}

static bool fill_programs(struct model *model, const struct filter *filter, struct table *table,
                          UNUSED struct error *error)
{
    const struct objects *objects = model_objects(model);
    size_t id_limit = objects_id_limit(objects, OBJECT_PROGRAM);
    AUTO_FREE int64_t *kernel_counts = memory_allocate(id_limit, sizeof *kernel_counts);
    AUTO_FREE bool *was_built = memory_allocate(id_limit, sizeof *was_built);
    FOR_EACH (kernel, &objects->of_kind[OBJECT_KERNEL])
        kernel_counts[object_id((*kernel)->parent)]++;
    FOR_EACH (build, &objects->builds) {
        was_built[build->program->id] = true;
        if (build_matches(build, filter))
            add_program_row(build, kernel_counts, table);
    }
    FOR_EACH (program, &objects->of_kind[OBJECT_PROGRAM])
        if (!was_built[(*program)->id] && object_matches(*program, filter))
            add_program_row(&(struct build){*program, .start_ns = NULL_INTEGER,
                                            .duration_ns = NULL_INTEGER, .status = NULL_INTEGER},
                            kernel_counts, table);
    return true;
}

const struct view programs_view = {
    .name = "programs",
    .summary = "Programs and their builds, a row for each device",
    .columns = program_columns,
    .column_count = LENGTH(program_columns),
    .gap_subject = "opencl",
    .fill = fill_programs,
    .is_always_kept = true,
};

static const struct column source_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"program", COLUMN_TEXT, "Its label in that process"},
    {"source", COLUMN_TEXT, "Its source, as the driver got it"},
};

static bool fill_sources(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    const struct objects *objects = model_objects(model);
    AUTO_FREE bool *has_named_kernel =
        memory_allocate(objects_id_limit(objects, OBJECT_PROGRAM), sizeof(bool));
    FOR_EACH (kernel, &objects->of_kind[OBJECT_KERNEL])
        if ((*kernel)->parent && object_matches(*kernel, filter))
            has_named_kernel[(*kernel)->parent->id] = true;
    FOR_EACH (item, &objects->of_kind[OBJECT_PROGRAM]) {
        const struct object *program = *item;
        const char *source = object_property(program, "source", NULL);
        if (source && (has_named_kernel[program->id] || object_matches(program, filter)))
            TABLE_ADD(table, cell_integer(program->process->pid), cell_text(program->label),
                      cell_text(source));
    }
    return true;
}

const struct view program_source_view = {
    .name = "program-source",
    .table_name = "program_sources",
    .summary = "The source of each program; --name takes a kernel or a label",
    .columns = source_columns,
    .column_count = LENGTH(source_columns),
    .fill = fill_sources,
    .layout = LAYOUT_DOCUMENTS,
};

static const struct column header_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"program", COLUMN_TEXT, "Its label in that process"},
    {"header", COLUMN_TEXT, "The file, as the program's folder and options lead to it"},
    {"text", COLUMN_TEXT, "What it held when the program was built"},
};

static bool fill_headers(struct model *model, const struct filter *filter, struct table *table,
                         UNUSED struct error *error)
{
    FOR_EACH (item, &model_objects(model)->of_kind[OBJECT_PROGRAM]) {
        const struct object *program = *item;
        for (const struct property *property = program->properties; property;
             property = property->older) {
            const char *name = property_header_name(property);
            if (name && filter_has_process(filter, program->process->pid) &&
                (filter_has_name(filter, name) || object_matches(program, filter)))
                TABLE_ADD(table, cell_integer(program->process->pid), cell_text(program->label),
                          cell_text(name), cell_text(property->value));
        }
    }
    return true;
}

const struct view headers_view = {
    .name = "headers",
    .summary = "The headers that each program includes; --name takes a file or a label",
    .columns = header_columns,
    .column_count = LENGTH(header_columns),
    .fill = fill_headers,
    .layout = LAYOUT_DOCUMENTS,
};

static const struct column log_columns[] = {
    {"pid", COLUMN_INTEGER, "Process"},
    {"program", COLUMN_TEXT, "Its label in that process"},
    {"device", COLUMN_TEXT, "The device's name"},
    {"status", COLUMN_TEXT, "success, error or in progress"},
    {"call_id", COLUMN_INTEGER, "The call that built it", true},
    {"log", COLUMN_TEXT, "The compiler's messages"},
};

static bool fill_logs(struct model *model, const struct filter *filter, struct table *table,
                      UNUSED struct error *error)
{
    FOR_EACH (build, &model_objects(model)->builds)
        if (build_matches(build, filter))
            TABLE_ADD(table, cell_integer(build->program->process->pid),
                      cell_text(build->program->label), cell_text(object_name(build->device)),
                      cell_text(status_text(build->status)), cell_call(build->call_id),
                      cell_text(build->log));
    return true;
}

const struct view build_log_view = {
    .name = "build-log",
    .table_name = "build_logs",
    .summary = "What the compiler said in each build",
    .columns = log_columns,
    .column_count = LENGTH(log_columns),
    .fill = fill_logs,
    .layout = LAYOUT_DOCUMENTS,
};
