// What the explorer lists. Events are left out of the objects: they can be as many as the commands.
#include "server/request.h"

#include "model/command_groups.h"

bool answer_kernel_names(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"name", COLUMN_TEXT}, {"dispatches", COLUMN_COUNT}, {"total_ns", COLUMN_DURATION}};
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    AUTO(array_free)
    command_groups groups =
        command_groups_find(request->model, &request->filter, group_by_kernel_name);
    FOR_EACH (group, &groups)
        TABLE_ADD(table, cell_text(group->first->operation->name), cell_integer(group->count),
                  cell_integer(group->total_ns));
    return true;
}

bool answer_object_kinds(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"id", COLUMN_INTEGER}, {"kind", COLUMN_TEXT}, {"count", COLUMN_COUNT}};
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    const struct objects *objects = model_objects(request->model);
    for (int kind = 0; kind < OBJECT_KIND_COUNT; kind++)
        if (objects->of_kind[kind].count)
            TABLE_ADD(table, cell_integer(kind), cell_text(object_kind_name(kind)),
                      cell_integer((int64_t)objects->of_kind[kind].count));
    return true;
}

bool answer_objects(struct request *request, struct error *error)
{
    static const struct column columns[] = {
        {"pid", COLUMN_INTEGER},      {"object", COLUMN_TEXT},  {"name", COLUMN_TEXT},
        {"size_bytes", COLUMN_BYTES}, {"process", COLUMN_TEXT},
    };
    int64_t kind = 0;
    if (!request_count(request, "kind", OBJECT_KIND_COUNT - 1, &kind, error))
        return false;
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    FOR_EACH (item, &model_objects(request->model)->of_kind[kind]) {
        const struct object *object = *item;
        if (!TABLE_ADD(table, cell_integer(object->process->pid), cell_text(object->label),
                       cell_text(object_name(object)), cell_integer(object->size_bytes),
                       cell_text(object->process->name)))
            break;
    }
    return true;
}
