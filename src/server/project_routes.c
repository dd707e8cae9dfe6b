// The project of `hetscope view --project`: its settings, and recording it. The file is read anew
// for each request, so what an editor has saved meanwhile counts. No request names a file or holds
// a command line: what runs is what the project says.
#include "server/request.h"

bool request_project(const struct request *request, struct project *project, struct error *error)
{
    *project = (struct project){request->settings->project_path, request->settings->project_keys};
    if (!project->path)
        return fail_with_remedy(error,
                                "start `hetscope view --project`, which opens or makes "
                                "the folder's " PROJECT_FILE_NAME,
                                "no project is open");
    return project_read(project, true, error);
}

static void append_lines(const struct project *project, const struct project_key *key,
                         struct buffer *lines)
{
    FOR_EACH (entry, &project->entries)
        if (entry->key == key)
            buffer_format(lines, "%s%s%s%s", lines->size ? "\n" : "",
                          key->kind == KEY_VARIABLES ? entry->name : "",
                          key->kind == KEY_VARIABLES ? "=" : "", entry->written);
}

bool answer_project(struct request *request, struct error *error)
{
    static const struct column columns[] = {
        {"section", COLUMN_TEXT},    {"key", COLUMN_TEXT},  {"kind", COLUMN_TEXT},
        {"value_name", COLUMN_TEXT}, {"help", COLUMN_TEXT}, {"value", COLUMN_TEXT},
    };
    static const char *const kinds[] = {
        [KEY_TEXT] = "line",     [KEY_WORDS] = "line", [KEY_FLAG] = "flag",
        [KEY_CHOICE] = "choice", [KEY_LIST] = "lines", [KEY_VARIABLES] = "lines"};
    AUTO(project_free) struct project project = {0};
    if (!request_project(request, &project, error))
        return false;
    struct table *table = REPLY_BEGIN(&request->reply, columns);
    FOR_EACH (key, project.keys) {
        AUTO(buffer_free) struct buffer lines = {0};
        append_lines(&project, key, &lines);
        TABLE_ADD(table, cell_text(key->section), cell_text(key->name), cell_text(kinds[key->kind]),
                  cell_text(key->value_name), cell_text(key->help), cell_text(buffer_text(&lines)));
    }
    return true;
}

static bool change_setting(struct request *request, struct error *error)
{
    AUTO(project_free) struct project project = {0};
    if (!request_project(request, &project, error))
        return false;
    const struct project_key *key = project_find_key(
        project.keys, request_text(request, "section") ?: "", request_text(request, "key") ?: "");
    if (!key)
        return fail_usage(error, "a project has no such key");
    AUTO(buffer_free) struct buffer text = {0};
    return project_edit(&project, key, request->body, &text, error) &&
           project_save(project.path, &text, error);
}

bool answer_setting(struct request *request, struct error *error)
{
    pthread_mutex_lock(&request->job->lock);
    bool succeeded = change_setting(request, error);
    pthread_mutex_unlock(&request->job->lock);
    return succeeded && answer_project(request, error);
}

bool answer_recording(struct request *request, UNUSED struct error *error)
{
    static const struct column columns[] = {
        {"project", COLUMN_TEXT},       {"is_running", COLUMN_INTEGER},
        {"stop_count", COLUMN_INTEGER}, {"exit_status", COLUMN_INTEGER},
        {"output", COLUMN_TEXT},
    };
    struct page_job *job = request->job;
    AUTO(buffer_free) struct buffer output = {0};
    pthread_mutex_lock(&job->lock);
    page_job_look(job, &output);
    TABLE_ADD(REPLY_BEGIN(&request->reply, columns), cell_text(request->settings->project_path),
              cell_integer(job->pid > 0), cell_integer(job->stop_count),
              job->output_fd && !job->pid ? cell_integer(job->exit_status) : cell_null(),
              cell_text(buffer_text(&output)));
    pthread_mutex_unlock(&job->lock);
    return true;
}

bool answer_start(struct request *request, struct error *error)
{
    AUTO(project_free) struct project project = {0};
    AUTO_FREE char *hetscope = NULL;
    if (!request_project(request, &project, error) || !request_own_path(&hetscope, error))
        return false;
    if (!project.text.size)
        return fail_with_remedy(error, "fill in its Command", "the project has nothing to run");
    // Always a new capture, as the page may have the last one open.
    AUTO_FREE char *option = memory_format("--project=%s", project.path);
    const char *command[] = {hetscope, "record", option, "--quiet", "--view=no", "--output=", NULL};
    pthread_mutex_lock(&request->job->lock);
    bool succeeded = page_job_start(request->job, command, error);
    pthread_mutex_unlock(&request->job->lock);
    return succeeded && answer_recording(request, error);
}

bool answer_stop(struct request *request, struct error *error)
{
    pthread_mutex_lock(&request->job->lock);
    page_job_stop(request->job);
    pthread_mutex_unlock(&request->job->lock);
    return answer_recording(request, error);
}
