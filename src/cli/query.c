#include "cli/commands.h"

#include "base/progress.h"
#include "cli/filter_options.h"
#include "cli/print_options.h"
#include "model/merge.h"
#include "query/query.h"
#include "views/list.h"

#define HELP_WIDTH 96
#define NAME_WIDTH 17

struct query_options {
    struct filter_settings filter;
    struct print_settings print;
};

#define AT(member) offsetof(struct query_options, member)

static void list_tables(void)
{
    puts("\nTables, under the filters; whole.NAME has all of one:");
    for (size_t index = 0; index < view_count; index++) {
        const struct view *view = view_list[index];
        int width = printf("  %-*s", NAME_WIDTH - 2, view_table_name(view));
        for (size_t column = 0; column < view->column_count; column++) {
            const char *name = view->columns[column].name;
            if (width + strlen(name) > HELP_WIDTH)
                width = printf("\n%*s", NAME_WIDTH, "") - 1;
            width += printf(" %s", name);
        }
        putchar('\n');
    }
}

static bool run_query(struct invocation *invocation, struct error *error)
{
    if (invocation->operand_count < 2)
        return fail_usage(error, "name a capture and one quoted statement, as in "
                                 "`hetscope query run.hets 'SELECT * FROM kernels'`");
    size_t path_count = invocation->operand_count - 1;
    progress_enable();
    const struct query_options *options = invocation->settings;
    AUTO(filter_free) struct filter filter = {0};
    AUTO(model_close_at_exit) struct model *model = NULL;
    AUTO(query_close_at_exit) struct query *query = NULL;
    if (!filter_from_settings(&options->filter, &filter, error) ||
        !model_open_together(invocation->operands, path_count, &model, error) ||
        !query_open(model, &filter, invocation->operands[path_count], 0, &query, error))
        return false;
    size_t column_count;
    const struct column *columns = query_columns(query, &column_count);
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, options->print, columns, column_count);
    return query_run(query, &printer.table, error) && printer_finish(&printer, error);
}

const struct command query_command = {
    .name = "query",
    .usage = "[OPTION]... FILE... SQL",
    .summary = "Ask a capture, or many as one, a question in SQL (SQLite's dialect, read-only)",
    .groups = {{&filter_options, AT(filter)}, {&print_options, AT(print)}},
    .settings_bytes = sizeof(struct query_options),
    .defaults = &(const struct query_options){.filter = FILTER_DEFAULTS},
    .print_more_help = list_tables,
    .run = run_query,
};
