#include "cli/commands.h"

#include "advice/advice.h"
#include "base/cleanup.h"
#include "cli/print_options.h"
#include "inspection/metrics.h"
#include "model/counter_figures.h"
#include "sensors/cupti_plan.h"
#include "views/list.h"

#include <string.h>

// Passes on the rows that mention a word.
struct search {
    struct table table;
    struct table *found;
    const char *word;
};

static bool take_if_found(struct table *table, const struct cell *cells)
{
    const struct search *search = (struct search *)table;
    for (size_t column = 0; column < search->found->column_count; column++)
        if (strcasestr(cells[column].text, search->word))
            return table_add_row(search->found, cells);
    return true;
}

static void list_views(struct table *table)
{
    for (const struct view *const *view = view_list; view < view_list + view_count; view++)
        TABLE_ADD(table, cell_text((*view)->name), cell_text(view_table_name(*view)),
                  cell_text((*view)->summary));
}

static void list_columns(struct table *table)
{
    static const char *const types[] = {
        [COLUMN_TEXT] = "text",         [COLUMN_INTEGER] = "integer",    [COLUMN_COUNT] = "count",
        [COLUMN_DURATION] = "ns",       [COLUMN_TIME] = "ns from start", [COLUMN_BYTES] = "bytes",
        [COLUMN_BANDWIDTH] = "bytes/s", [COLUMN_PERCENT] = "%",          [COLUMN_REAL] = "real",
        [COLUMN_ADDRESS] = "address",
    };
    for (const struct view *const *view = view_list; view < view_list + view_count; view++) {
        for (size_t index = 0; index < (*view)->column_count; index++) {
            const struct column *column = &(*view)->columns[index];
            TABLE_ADD(table, cell_text((*view)->name), cell_text(column->name),
                      cell_text(types[column->type]), cell_text(column->help ?: ""));
        }
    }
}

#define ADD_METRIC(table, kind, source)                                                            \
    TABLE_ADD(table, cell_text((kind).name), cell_text(source), cell_text((kind).unit),            \
              cell_text((kind).meaning))

static void list_metrics(struct table *table)
{
    for (size_t index = 0; index < cupti_usual_count; index++)
        ADD_METRIC(table, cupti_usual_metrics[index], "hardware");
    for (size_t index = 0; index < FIGURE_COUNT; index++)
        ADD_METRIC(table, figure_kinds[index], "hardware");
    for (size_t index = 0; index < MODELLED_METRIC_COUNT; index++)
        ADD_METRIC(table, metric_kinds[index], "modelled");
}

#define TEXT(name)                                                                                 \
    {                                                                                              \
        name, COLUMN_TEXT                                                                          \
    }

static const struct topic {
    const char *name;
    const char *summary;
    void (*list)(struct table *table);
    size_t column_count;
    struct column columns[4];
} topics[] = {
    {"views",
     "What `report` shows and `query` reads",
     list_views,
     3,
     {TEXT("view"), TEXT("table"), TEXT("meaning")}},
    {"columns",
     "The columns of each view",
     list_columns,
     4,
     {TEXT("view"), TEXT("column"), TEXT("type"), TEXT("meaning")}},
    {"metrics",
     "Counters, measured and modelled",
     list_metrics,
     4,
     {TEXT("metric"), TEXT("counters"), TEXT("unit"), TEXT("meaning")}},
    {"rules",
     "What the advice and the checker look for",
     advice_list_rules,
     2,
     {TEXT("rule"), TEXT("finds")}},
};

static const char *topic_name(size_t index)
{
    return index < LENGTH(topics) ? topics[index].name : NULL;
}

static void list_topics(void)
{
    puts("\nTopics:");
    for (size_t index = 0; index < LENGTH(topics); index++)
        printf("  %-9s %s\n", topics[index].name, topics[index].summary);
}

static bool run_reference(struct invocation *invocation, struct error *error)
{
    char **operands = invocation->operands;
    const struct topic *topic = topics;
    while (*operands && topic < topics + LENGTH(topics) && strcasecmp(topic->name, *operands) != 0)
        topic++;
    if (!*operands || topic == topics + LENGTH(topics) || invocation->operand_count > 2)
        return fail_usage(error, "name a topic (views, columns, metrics or rules), and at most one "
                                 "word to look for");
    const struct print_settings *settings = invocation->settings;
    AUTO(printer_free)
    struct printer printer = printer_make(stdout, *settings, topic->columns, topic->column_count);
    struct search search = {{.take_row = take_if_found}, &printer.table, operands[1] ?: ""};
    topic->list(&search.table);
    return printer_finish(&printer, error);
}

const struct command reference_command = {
    .name = "reference",
    .usage = "[OPTION]... TOPIC [WORD]",
    .summary = "Look up what a view, a column, a metric or a rule means",
    .groups = {{&print_options}},
    .settings_bytes = sizeof(struct print_settings),
    .first_operand = topic_name,
    .print_more_help = list_topics,
    .run = run_reference,
};
