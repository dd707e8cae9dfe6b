// What there is to look at: captures, views, and the sample.
#include "server/request.h"

#include "base/child.h"
#include "base/file.h"
#include "views/list.h"

#include <sys/stat.h>
#include <sys/wait.h>

bool answer_captures(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"id", COLUMN_INTEGER},       {"path", COLUMN_TEXT},
        {"size_bytes", COLUMN_BYTES}, {"modified_seconds", COLUMN_INTEGER},
        {"is_named", COLUMN_INTEGER},
    };
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    shelf_refresh(request->shelf);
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

bool answer_views(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"name", COLUMN_TEXT},
        {"summary", COLUMN_TEXT},
        {"table_name", COLUMN_TEXT},
        {"column_names", COLUMN_TEXT},
    };
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    for (size_t index = 0; index < view_count; index++) {
        const struct view *view = view_list[index];
        AUTO(buffer_free) struct buffer names = {0};
        for (size_t column = 0; column < view->column_count; column++)
            buffer_format(&names, "%s%s", column ? ", " : "", view->columns[column].name);
        TABLE_ADD(table, cell_text(view->name), cell_text(view->summary),
                  cell_text(view_table_name(view)), cell_text(buffer_text(&names)));
    }
    return true;
}

static char *unused_sample_path(void)
{
    for (int number = 1;; number++) {
        AUTO_FREE char *path = memory_format("matmul-%d.hets", number);
        if (access(path, F_OK) != 0)
            return TAKE(path);
    }
}

bool answer_sample(struct request *request, struct error *error)
{
    AUTO_FREE char *sample = NULL;
    AUTO_FREE char *path = unused_sample_path();
    if (!file_find_companion("matmul", &sample, error))
        return false;
    const char *command[] = {"/proc/self/exe", "record", "--quiet", "-o", path, "--", sample, NULL};
    pid_t pid;
    int status;
    if (!child_start(command, &pid, error))
        return false;
    if (waitpid(pid, &status, 0) != pid || status)
        return fail_with_remedy(error, "the terminal of `hetscope view` says why",
                                "the sample could not be recorded");
    static const struct column columns[] = {{"id", COLUMN_INTEGER}};
    TABLE_ADD(REPLY_BEGIN(&request->reply, columns),
              cell_integer((int64_t)shelf_add(request->shelf, path)));
    return true;
}
