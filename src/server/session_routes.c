// What there is to look at: captures, views, this machine and the samples.
#include "server/request.h"

#include "base/child.h"
#include "base/file.h"
#include "model/critical_path.h"
#include "probes/probes.h"
#include "views/list.h"

#include <jansson.h>
#include <sys/mman.h>
#include <sys/stat.h>

bool answer_captures(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"id", COLUMN_INTEGER},       {"path", COLUMN_TEXT},
        {"size_bytes", COLUMN_BYTES}, {"modified_seconds", COLUMN_INTEGER},
        {"is_named", COLUMN_INTEGER},
    };
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    AUTO(project_free) struct project project = {0};
    if (!request->settings->project_path)
        shelf_refresh(request->shelf, ".");
    else if (request_project(request, &project, &(struct error){0}))
        shelf_refresh(request->shelf, project_capture_folder(&project));
    const char *path;
    for (int64_t id = 0; (path = shelf_path(request->shelf, (size_t)id)); id++) {
        struct stat status;
        bool exists = stat(path, &status) == 0;
        TABLE_ADD(table, cell_integer(id), cell_text(path),
                  exists ? cell_integer(status.st_size) : cell_null(),
                  exists ? cell_integer(status.st_mtime) : cell_null(),
                  cell_integer(!request->shelf->lists_folder));
    }
    return true;
}

bool answer_follow(struct request *request, struct error *error)
{
    shelf_follow(request->shelf);
    return answer_captures(request, error);
}

bool answer_views(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"name", COLUMN_TEXT},         {"summary", COLUMN_TEXT}, {"table_name", COLUMN_TEXT},
        {"column_names", COLUMN_TEXT}, {"group", COLUMN_TEXT},
    };
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    for (size_t index = 0; index < view_count; index++) {
        const struct view *view = view_list[index];
        AUTO(buffer_free) struct buffer names = {0};
        for (size_t column = 0; column < view->column_count; column++)
            buffer_format(&names, "%s%s", column ? ", " : "", view->columns[column].name);
        TABLE_ADD(table, cell_text(view->name), cell_text(view->summary),
                  cell_text(view_table_name(view)), cell_text(buffer_text(&names)),
                  cell_text(view_group(index)));
    }
    return true;
}

bool answer_path_parts(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {{"part", COLUMN_TEXT}, {"meaning", COLUMN_TEXT}};
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    for (size_t part = 0; part < PATH_PART_COUNT; part++)
        TABLE_ADD(table, cell_text(path_part_names[part].name),
                  cell_text(path_part_names[part].meaning));
    return true;
}

bool request_own_path(char **path, struct error *error)
{
    *path = realpath("/proc/self/exe", NULL);
    return *path || fail_with_remedy(error, "start `hetscope view` again",
                                     "cannot find hetscope's own executable: %m");
}

// Probing forks and loads drivers, which a process with threads must leave to another.
bool answer_machine(struct request *request, struct error *error)
{
    AUTO_FREE char *hetscope = NULL;
    AUTO_CLOSE int fd = memfd_create("info", MFD_CLOEXEC);
    if (!request_own_path(&hetscope, error) ||
        !child_run((const char *[]){hetscope, "info", "--format", "json", NULL}, fd, error))
        return false;
    lseek(fd, 0, SEEK_SET);
    json_auto_t *rows = json_loadfd(fd, 0, NULL);
    if (!rows)
        return fail(error, "cannot read what `hetscope info` printed");
    struct table *table = REPLY_BEGIN(&request->reply, probe_columns);
    for (size_t row = 0; row < json_array_size(rows); row++) {
        struct cell cells[PROBE_COLUMN_COUNT];
        for (size_t column = 0; column < PROBE_COLUMN_COUNT; column++)
            cells[column] = cell_text(json_string_value(
                json_object_get(json_array_get(rows, row), probe_columns[column].name)));
        table_add_row(table, cells);
    }
    return true;
}

bool answer_sample(struct request *request, struct error *error)
{
    const char *name = request_text(request, "name") ?: "matmul";
    if (strcmp(name, "matmul") != 0 && strcmp(name, "teapot") != 0)
        return fail_usage(error, "the samples are matmul and teapot");
    AUTO_FREE char *path = file_unused_name(name, "hets");
    AUTO_FREE char *hetscope = NULL;
    if (!request_own_path(&hetscope, error))
        return false;
    const char *command[] = {hetscope, "demo", "--quiet", "--no-window", "-o", path, name, NULL};
    if (!child_run(command, STDERR_FILENO, error))
        return false;
    static const struct column columns[] = {{"id", COLUMN_INTEGER}};
    TABLE_ADD(REPLY_BEGIN(&request->reply, columns),
              cell_integer((int64_t)shelf_add(request->shelf, path)));
    return true;
}
