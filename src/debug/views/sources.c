// Kernels' sources, and the host's.
#include "base/text_file.h"
#include "debug/views/views.h"
#include "expression/definition.h"
#include "model/stacks.h"

#define HOST_FILE_LIMIT_BYTES (16 << 20)

struct listed_source {
    const char *name;
    const char *kind;
    const char *text; // NULL where it is to be read from the file
    bool is_file;
    const char *built_as; // the name of the kernel source that it is, or is a part of
};

struct source_list {
    ARRAY(struct listed_source) all;
    struct intern_set names;
    struct arena texts;
};

static void source_list_free(struct source_list *list)
{
    array_free(&list->all);
    intern_free(&list->names);
    arena_free(&list->texts);
}

static void add(struct source_list *list, const char *name, const char *kind, const char *text,
                bool is_file)
{
    size_t number = intern_text(&list->names, name);
    if (number == list->all.count)
        array_push(&list->all, (struct listed_source){interned_text(&list->names, number), kind,
                                                      text, is_file});
}

static void add_kernel_source(const struct files *files, struct source_list *list,
                              const struct snapshot_file *source)
{
    size_t first = list->all.count;
    struct file_alias alias = files_alias(files, source);
    FOR_EACH (file, &files->local.all)
        if (file->path == alias.path)
            add(list, file->path, "kernel", file->text, true);
    if (!alias.is_whole)
        add(list, source->name, "kernel", source->text, false);
    while (first < list->all.count)
        list->all.items[first++].built_as = arena_copy_text(&list->texts, source->name);
}

static void add_program(const struct files *files, struct source_list *list,
                        const struct object *program)
{
    const char *text = object_property(program, "source", NULL);
    AUTO_FREE char *name =
        text ? memory_format("program-%lld.cl", (long long)program->number) : NULL;
    if (text)
        add_kernel_source(files, list, &(struct snapshot_file){name, text});
    for (const struct property *property = program->properties; property;
         property = property->older)
        if (property_header_name(property))
            add_kernel_source(
                files, list,
                &(struct snapshot_file){property_header_name(property), property->value});
}

static void add_programs(struct debugger *debugger, struct source_list *list)
{
    struct model *model;
    struct error ignored;
    if (!program_model(debugger, &model, &ignored))
        return;
    const struct objects *objects = model_objects(model);
    const struct process *process = views_present_process(debugger, model);
    const struct object *kernel = process && debugger->held && !session_is_capture(debugger)
                                      ? objects_find(objects, process, OBJECT_KERNEL,
                                                     (int64_t)debugger->held->report.kernel_number)
                                      : NULL;
    if (kernel)
        add_program(&debugger->files, list, kernel->parent);
    FOR_EACH (program, &objects->of_kind[OBJECT_PROGRAM])
        if ((*program)->process == process)
            add_program(&debugger->files, list, *program);
}

// Those of the present dispatch come first. The other programs' take a walk through all objects.
static struct source_list list_sources(struct debugger *debugger, bool has_programs)
{
    struct source_list list = {0};
    struct hold *hold = session_is_stopped(debugger) ? debugger->held : NULL;
    struct error ignored;
    if (hold &&
        (hold->dispatch.has_snapshot ||
         (session_is_capture(debugger) && dispatch_take_snapshot(debugger, hold, &ignored)))) {
        AUTO(array_free) kernel_file_list sources = files_of_snapshot(&hold->dispatch.snapshot);
        FOR_EACH (source, &sources)
            add_kernel_source(&debugger->files, &list, source);
    }
    if (has_programs)
        add_programs(debugger, &list);
    FOR_EACH (file, &debugger->files.local.all)
        if (!file->is_named || !debugger->target.guards_files)
            add(&list, file->path, "local", file->text, true);
    // A capture is someone else's, and must not have our files read.
    FOR_EACH (frame, &debugger->host_frames.all)
        if (frame->file && !session_is_capture(debugger) && access(frame->file, R_OK) == 0)
            add(&list, frame->file, "host", NULL, true);
    return list;
}

static const struct column file_columns[] = {
    {"file", COLUMN_TEXT, "For `list` and `break FILE:LINE`"},
    {"kind", COLUMN_TEXT, "kernel; local for a file that no program is known to use; or host"},
    {"is_file", COLUMN_INTEGER, "1 where it is a file on this machine", true},
    {"built_as", COLUMN_TEXT, "program-N.cl for the source of Program#N", true},
    {"line", COLUMN_INTEGER, "Where it defines the function asked for, or the present kernel",
     true},
};

static bool fill_sources(struct debugger *debugger, const struct debug_question *question,
                         struct table *table, UNUSED struct error *error)
{
    AUTO(source_list_free) struct source_list list = list_sources(debugger, true);
    const char *function = question->subject ?: debugger->status.kernel;
    FOR_EACH (source, &list.all) {
        int64_t line = source->text && *function ? definition_find(source->text, function).line : 0;
        if (line || !question->subject)
            TABLE_ADD(table, cell_text(source->name), cell_text(source->kind),
                      cell_integer(source->is_file), cell_text(source->built_as),
                      cell_positive(line));
    }
    return true;
}

// A macro may hide the keyword from the text.
static bool is_made_as_kernel(struct model *model, const char *name)
{
    FOR_EACH (kernel, &model_objects(model)->of_kind[OBJECT_KERNEL])
        if (!strcmp((*kernel)->name, name))
            return true;
    return false;
}

int64_t sources_find_helper(struct debugger *debugger, const char *name, char **file)
{
    AUTO(source_list_free) struct source_list list = list_sources(debugger, true);
    if (debugger->model && is_made_as_kernel(debugger->model, name))
        return -1;
    const struct listed_source *holder = NULL;
    int64_t line = 0;
    FOR_EACH (source, &list.all) {
        struct definition definition = definition_find(source->text ?: "", name);
        if (definition.is_kernel)
            return -1;
        if (definition.line && !holder) {
            holder = source;
            line = definition.line;
        }
    }
    if (holder)
        *file = memory_copy_text(holder->name);
    return line;
}

DEFINE_DEBUG_VIEW(sources, "Source files; or those that define a function", file_columns,
                  fill_sources);

static const struct column line_columns[] = {
    {"line", COLUMN_INTEGER, "From 1"},
    {"text", COLUMN_TEXT, "The line"},
    {"has_code", COLUMN_INTEGER, "1 where the present kernel can stop; NULL outside a kernel",
     true},
};

// Gives whether they are known.
static bool find_code_lines(struct debugger *debugger, const char *file, struct map *lines)
{
    const struct dispatch *dispatch = debugger->held ? &debugger->held->dispatch : NULL;
    struct replay_place top = {file, 1};
    struct stepper_places places;
    struct error ignored;
    if (debugger->status.state != DEBUG_IN_KERNEL || !dispatch ||
        !files_replayed(&debugger->files, &dispatch->snapshot, &top) ||
        !stepper_lines(dispatch->stepper, &places, &ignored))
        return false;
    for (size_t index = 0; index < places.count; index++)
        if (!strcmp(places.items[index].file, top.file))
            map_insert(lines, (uint64_t)(places.items[index].line - top.line + 1));
    return true;
}

static void add_lines(struct debugger *debugger, const struct debug_question *question,
                      const char *file, const char *text, struct table *table)
{
    AUTO(map_free) struct map code_lines = {0};
    AUTO(buffer_free) struct buffer copy = {0};
    bool knows_code = find_code_lines(debugger, file, &code_lines);
    for (int64_t line = 1; *text && (!question->count || line - question->first <= question->count);
         line++) {
        size_t length = strcspn(text, "\n");
        buffer_truncate(&copy, 0);
        buffer_append(&copy, text, length - (length && text[length - 1] == '\r'));
        text += length + (text[length] != '\0');
        if (line > question->first &&
            !TABLE_ADD(table, cell_integer(line), cell_text(buffer_text(&copy)),
                       knows_code ? cell_integer(map_find(&code_lines, (uint64_t)line) != NULL)
                                  : cell_null()))
            return;
    }
}

// The host's files are read only where the program's own stacks name them.
static bool is_in_history(struct debugger *debugger, const char *name)
{
    if (session_is_capture(debugger) || !debugger->model)
        return false;
    FOR_EACH (file, &model_stacks(debugger->model)->files)
        if (*file && !strcmp(*file, name))
            return true;
    return false;
}

static bool is_listed(const struct source_list *list, const char *name)
{
    FOR_EACH (source, &list->all)
        if (name && !strcmp(source->name, name))
            return true;
    return false;
}

static bool fill_source(struct debugger *debugger, const struct debug_question *question,
                        struct table *table, struct error *error)
{
    AUTO(source_list_free) struct source_list list = list_sources(debugger, false);
    const char *name = question->subject;
    bool is_at_hand = is_listed(&list, name);
    if (!is_at_hand) {
        source_list_free(&list);
        list = list_sources(debugger, true);
    }
    AUTO(buffer_free) struct buffer shaders = {0};
    if (name && strchr(name, '#') && opengl_append_source(debugger, name, &shaders))
        add(&list, name, "shader", buffer_text(&shaders), true);
    if (name && !is_at_hand && is_in_history(debugger, name))
        add(&list, name, "host", NULL, true);
    FOR_EACH (source, &list.all) {
        AUTO(buffer_free) struct buffer text = {0};
        if (name && !files_is_named(source->name, name))
            continue;
        if (!source->text && !text_file_read(source->name, HOST_FILE_LIMIT_BYTES, &text, error))
            return false;
        add_lines(debugger, question, source->name, source->text ?: buffer_text(&text), table);
        return true;
    }
    return fail_with_remedy(error, "`info sources` lists those that there are",
                            "the source of %s is not at hand", name ?: "the program");
}

DEFINE_DEBUG_VIEW(source, "The lines of a source file", line_columns, fill_source);
