// Replays on the real device. Any edited source is the request's body.
#include "server/request.h"

#include "analysis/build_options.h"
#include "analysis/text.h"
#include "base/clock.h"
#include "tuning/options.h"

#define PAGE_TIME_LIMIT_NS (30 * NS_PER_SECOND)

static bool read_choice(const struct request *request, struct tuning_settings *settings,
                        struct error *error)
{
    *settings = (struct tuning_settings){.time_limit_ns = PAGE_TIME_LIMIT_NS};
    return request_count(request, "command", UINT32_MAX, &settings->command_id, error) &&
           (settings->command_id || fail_usage(error, "name the command to replay"));
}

bool answer_snapshot_source(struct request *request, struct error *error)
{
    static const struct column columns[] = {{"source", COLUMN_TEXT, "Of the snapshot's kernel"}};
    struct tuning_settings settings;
    AUTO(buffer_free) struct buffer source = {0};
    if (!read_choice(request, &settings, error) ||
        !tuning_recorded_source(request->model, &settings, &source, error))
        return false;
    TABLE_ADD(REPLY_BEGIN(&request->reply, columns), cell_text(buffer_text(&source)));
    return true;
}

static bool check_options(const char *options, struct error *error)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    build_options_split(options, &arena, &words);
    FOR_EACH (word, &words) {
        if (text_after(*word, "-I"))
            return fail_usage(error, "the page cannot name a folder; use `hetscope replay`");
        if (!options_allow(*word, error))
            return false;
    }
    return true;
}

// It has a desk of its own, so that two never disturb each other's times.
bool answer_replay(struct request *request, struct error *error)
{
    struct tuning_settings settings;
    const char *options = request_text(request, "options");
    const char *local_size = request_text(request, "local");
    if (!read_choice(request, &settings, error) || (options && !check_options(options, error)))
        return false;
    settings.option_sets = (word_list){&options, options != NULL};
    settings.local_sizes = (word_list){&local_size, local_size != NULL};
    settings.sweeps = request_text(request, "sweep");
    settings.source = request->body;
    settings.source_name = *request->body ? "edited" : NULL;
    AUTO(kept_table_free)
    struct kept_table rows = kept_table_make(tuning_columns, tuning_column_count);
    if (!tuning_run(request->model, &settings, &rows.table, &(int64_t){0}, error))
        return false;
    // Begun only now, as it starts the clock on the answer.
    struct table *table = reply_begin(&request->reply, tuning_columns, tuning_column_count);
    for (size_t row = 0; row < rows.row_count; row++)
        table_add_row(table, kept_table_row(&rows, row));
    FOR_EACH (note, &rows.table.notes)
        table_note(table, "%s", *note);
    return true;
}
