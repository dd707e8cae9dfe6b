// The program's calls and objects so far, from the recorder's capture.
#include "api/names.h"
#include "base/sort.h"
#include "debug/leaks.h"
#include "debug/views/views.h"
#include "model/stacks.h"
#include "table/units.h"

#define DEFAULT_HISTORY 1000
#define HISTORY_LIMIT 1000000

// Each is a request to the program.
#define ASKED_KERNEL_LIMIT 256

const struct process *views_present_process(const struct debugger *debugger, struct model *model)
{
    const struct process *present = NULL;
    FOR_EACH (process, &model_objects(model)->processes)
        if (!present || present->pid != debugger->status.pid || (*process)->pid == present->pid)
            present = *process;
    return present;
}

static const struct column history_columns[] = {
    {"id", COLUMN_INTEGER, "The call"},
    {"tid", COLUMN_INTEGER, "Thread", true},
    {"name", COLUMN_TEXT, "API function"},
    {"status", COLUMN_TEXT, "What it returned"},
    {"site", COLUMN_TEXT, "Where the program made it"},
    {"stack_id", COLUMN_INTEGER, "For the view call-stack", true},
    {"args", COLUMN_TEXT, "Its arguments, and what it made"},
};

typedef ARRAY(struct keyed) call_list;

static void keep_latest(call_list *calls, size_t count)
{
    sort_keyed(calls->items, calls->count);
    if (calls->count <= count)
        return;
    memmove(calls->items, calls->items + calls->count - count, count * sizeof *calls->items);
    calls->count = count;
}

static bool fill_history(struct debugger *debugger, const struct debug_question *question,
                         struct table *table, struct error *error)
{
    struct model *model;
    if (!program_model(debugger, &model, error))
        return false;
    struct filter filter = FILTER_ALL;
    filter.name = question->subject;
    size_t count = (size_t)LESSER(question->count ?: DEFAULT_HISTORY, (int64_t)HISTORY_LIMIT);
    size_t total = 0;
    AUTO(array_free) call_list latest = {0};
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &filter);
    for (; call_reader_advance(&reader); total++) {
        array_push(&latest, (struct keyed){scan_integer(&reader.scan, CALL_START, reader.row),
                                           scan_integer(&reader.scan, CALL_ID, reader.row)});
        if (latest.count > 2 * count + DEFAULT_HISTORY)
            keep_latest(&latest, count);
    }
    keep_latest(&latest, count);
    if (total > count)
        table_note(table, "the last %zu of %zu calls; `info calls` has all", count, total);
    const struct stacks *stacks = model_stacks(model);
    AUTO(buffer_free) struct buffer site = {0};
    FOR_EACH (entry, &latest) {
        struct call call;
        char number[24];
        if (call_reader_find(&reader, entry->value, &call) &&
            !TABLE_ADD(table, cell_integer(call.id), cell_integer(call.tid),
                       cell_text(call.function->name),
                       cell_text(call_status_text(call.status, number)),
                       cell_text(stacks_call_site_label(
                           stacks, stacks_checked_id(stacks, call.stack_id), &site)),
                       cell_integer(call.stack_id), cell_text(call_reader_arguments(&reader))))
            break;
    }
    return true;
}

DEFINE_DEBUG_VIEW(history, "The latest calls that have returned, with their arguments",
                  history_columns, fill_history);

static const struct column explorer_columns[] = {
    {"object", COLUMN_TEXT, "Its label, as in the arguments of calls"},
    {"parent", COLUMN_TEXT, "The object that it belongs to"},
    {"kind", COLUMN_TEXT, "Context, Queue, Program, Kernel, Buffer, Event...", true},
    {"depth", COLUMN_INTEGER, "In the tree; a row follows its parent's", true},
    {"name", COLUMN_TEXT, "Of a kernel, or of the device of a context or a queue"},
    {"has_contents", COLUMN_INTEGER, "1 for what the view contents can show", true},
    {"details", COLUMN_TEXT, "A kernel's present arguments; the size and flags of memory"},
};

struct explorer {
    struct debugger *debugger;
    struct table *table;
    struct map children; // by the address of a parent, or 0: an index into `lists`, plus 1
    ARRAY(object_list) lists;
    struct map listed;
    size_t asked_count;
    bool is_full;
};

static bool is_memory(const struct object *object)
{
    return object->kind == OBJECT_MEMORY || object->kind == OBJECT_SVM;
}

// A released program or context stays for as long as what was made from it.
static void list_object(struct explorer *explorer, const struct object *object)
{
    for (; object && !(*map_insert(&explorer->listed, (uintptr_t)object))++;
         object = object->parent) {
        bool is_top = !object->parent || object->parent->kind < OBJECT_CONTEXT;
        object_list *siblings = MAP_ITEM(&explorer->children, &explorer->lists,
                                         is_top ? 0 : (uintptr_t)object->parent, (object_list){0});
        array_push(siblings, (struct object *)object);
        if (is_top)
            return;
    }
}

static void append_details(struct explorer *explorer, const struct object *object,
                           struct buffer *out)
{
    struct error error;
    const char *shape = object_property(object, "shape", NULL);
    if (object->released_ns != NULL_INTEGER) {
        buffer_append_text(out, "released");
    } else if (is_memory(object)) {
        buffer_format(out, "%s, %s%s", units_bytes((double)object->size_bytes).text, shape ?: "",
                      shape ? ", " : "");
        opencl_append_flags(out, "mem", (uint64_t)object->flags);
    } else if (object->kind == OBJECT_QUEUE && object->flags) {
        opencl_append_flags(out, "queue", (uint64_t)object->flags);
    } else if (object->kind == OBJECT_KERNEL && !session_is_capture(explorer->debugger)) {
        if (explorer->asked_count++ >= ASKED_KERNEL_LIMIT)
            table_note(explorer->table, "`info arguments Kernel#N` has those of the other kernels");
        else if (!views_append_arguments(explorer->debugger, (uint64_t)object->number, out, &error))
            table_note(explorer->table, "kernels' arguments are not shown: %s", error.message);
    }
}

static void add_branch(struct explorer *explorer, const struct object *parent, int64_t depth)
{
    const uint64_t *place = map_find(&explorer->children, (uintptr_t)parent);
    if (!place)
        return;
    FOR_EACH (item, &explorer->lists.items[*place - 1]) {
        const struct object *object = *item;
        const struct object *named = object->kind == OBJECT_CONTEXT ? object->parent
                                     : object->kind == OBJECT_QUEUE ? object->related
                                     : is_memory(object)            ? NULL
                                                                    : object;
        AUTO(buffer_free) struct buffer details = {0};
        if (explorer->is_full)
            return;
        append_details(explorer, object, &details);
        opengl_append_details(explorer->debugger->model, object, &details);
        bool has_contents = is_memory(object) || opengl_kind_has_contents(object->kind);
        explorer->is_full =
            !TABLE_ADD(explorer->table, cell_text(object->label), cell_text(object_label(parent)),
                       cell_text(object_kind_name(object->kind)), cell_integer(depth),
                       cell_text(object_name(named)),
                       cell_integer(has_contents && object->released_ns == NULL_INTEGER),
                       cell_text(details.data));
        add_branch(explorer, object, depth + 1);
    }
}

static bool fill_explorer(struct debugger *debugger, UNUSED const struct debug_question *question,
                          struct table *table, struct error *error)
{
    struct model *model;
    if (!program_model(debugger, &model, error))
        return false;
    const struct process *process = views_present_process(debugger, model);
    struct explorer explorer = {debugger, table};
    for (enum object_kind kind = OBJECT_CONTEXT; kind < OBJECT_KIND_COUNT; kind++)
        FOR_EACH (object,
                  &(kind == OBJECT_EVENT ? model_events : model_objects)(model)->of_kind[kind])
            if (process && (*object)->process->pid == process->pid &&
                (*object)->process->start_ns == process->start_ns &&
                ((*object)->released_ns == NULL_INTEGER ||
                 (session_is_capture(debugger) && kind != OBJECT_EVENT)))
                list_object(&explorer, *object);
    add_branch(&explorer, NULL, 0);
    FOR_EACH (list, &explorer.lists)
        array_free(list);
    array_free(&explorer.lists);
    map_free(&explorer.children);
    map_free(&explorer.listed);
    return true;
}

DEFINE_DEBUG_VIEW(explorer, "The objects that the program holds now", explorer_columns,
                  fill_explorer);

static const struct column memory_columns[] = {
    {"object", COLUMN_TEXT, "The buffer, image, pipe or SVM allocation"},
    {"size_bytes", COLUMN_BYTES, "Its size"},
    {"state", COLUMN_TEXT, "held, released, or leaked once the program has exited"},
    {"site", COLUMN_TEXT, "Where the program made it"},
    {"stack_id", COLUMN_INTEGER, "For the view call-stack"},
    {"shape", COLUMN_TEXT, "Of an image", true},
    {"flags", COLUMN_TEXT, "The flags that it was made with"},
};

static const struct column leak_columns[] = {
    {"object", COLUMN_TEXT, "An object that has not been released"},
    {"size_bytes", COLUMN_BYTES, "Of memory"},
    {"state", COLUMN_TEXT, "held, or leaked once the program has exited"},
    {"site", COLUMN_TEXT, "Where the program made it"},
    {"stack_id", COLUMN_INTEGER, "For the view call-stack"},
};

// The columns of leaks are the first of those of memory.
static void add_origins(struct model *model, const object_list *objects, struct table *table)
{
    const struct stacks *stacks = model_stacks(model);
    const struct run *run = model_run(model);
    bool has_exited = run_fact(run, "exit_status") && !run_fact(run, "exit_signal");
    AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, &FILTER_ALL);
    AUTO(buffer_free) struct buffer site = {0};
    int64_t held_bytes = 0;
    FOR_EACH (item, objects) {
        const struct object *object = *item;
        bool is_held = object->released_ns == NULL_INTEGER;
        uint32_t stack = stacks_checked_id(stacks, leaks_creation_stack(&reader, object));
        AUTO(buffer_free) struct buffer flags = {0};
        if (object_is_opengl(object))
            buffer_append_text(&flags, object_property(object, "shape", NULL) ?: "");
        else
            opencl_append_flags(&flags, "mem", (uint64_t)object->flags);
        if (is_held && !object->related)
            amount_add(&held_bytes, object->size_bytes);
        if (!TABLE_ADD(table, cell_text(object->label), cell_integer(object->size_bytes),
                       cell_text(!is_held     ? "released"
                                 : has_exited ? "leaked"
                                              : "held"),
                       cell_text(stacks_call_site_label(stacks, stack, &site)),
                       cell_positive(stack), cell_text(object_property(object, "shape", NULL)),
                       cell_text(flags.data)))
            return;
    }
    table_note(table, "%s %s", units_bytes((double)held_bytes).text,
               has_exited ? "were never released" : "are held");
}

static bool fill_memory(struct debugger *debugger, UNUSED const struct debug_question *question,
                        struct table *table, struct error *error)
{
    struct model *model;
    if (!program_model(debugger, &model, error))
        return false;
    AUTO(array_free) object_list shown = {0};
    for (int is_released = 0; is_released < 2; is_released++)
        for (enum object_kind kind = OBJECT_MEMORY; kind <= OBJECT_RENDERBUFFER; kind++)
            FOR_EACH (object, &model_objects(model)->of_kind[kind])
                if ((kind <= OBJECT_SVM || kind >= OBJECT_TEXTURE) &&
                    ((*object)->released_ns != NULL_INTEGER) == is_released)
                    array_push(&shown, *object);
    add_origins(model, &shown, table);
    return true;
}

DEFINE_DEBUG_VIEW(memory, "Buffers, images, SVM and textures, with where each was made",
                  memory_columns, fill_memory);

static bool fill_leaks(struct debugger *debugger, UNUSED const struct debug_question *question,
                       struct table *table, struct error *error)
{
    struct model *model;
    if (!program_model(debugger, &model, error))
        return false;
    AUTO(array_free) object_list leaks = leaks_list(model);
    add_origins(model, &leaks, table);
    return true;
}

DEFINE_DEBUG_VIEW(leaks, "Every object that has not been released, with where it was made",
                  leak_columns, fill_leaks);
