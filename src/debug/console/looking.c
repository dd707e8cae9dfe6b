// Commands that show tables, stacks, source and values.
#include "debug/console/verbs.h"
#include "views/view.h"

#include <ctype.h>

#define LISTED_LINES 10
#define SHOWN_LATEST 30

bool console_show_view(struct console *console, const char *name, struct debug_question question,
                       struct error *error)
{
    struct debug_view view;
    if (!debug_view_find(name, &view, error))
        return false;
    AUTO(printer_free)
    struct printer printer =
        printer_make(console->out, console->print, view.columns, view.column_count);
    question.frame = console->frame;
    return debugger_view(console->debugger, &view, &question, &printer.table, error) &&
           printer_finish(&printer, error);
}

static bool is_text(const struct console *console)
{
    return console->print.format == PRINT_TEXT;
}

// For views whose last column is many lines, such as build logs.
static bool show_documents(struct console *console, const char *name,
                           struct debug_question question, struct error *error)
{
    AUTO_ROWS rows = {0};
    if (!debug_rows(console->debugger, name, question, &rows, error))
        return false;
    for (size_t row = 0; row < rows.row_count; row++) {
        const struct cell *cells = kept_table_row(&rows, row);
        for (size_t column = 0; column < rows.table.column_count; column++)
            if (cells[column].kind == CELL_TEXT && *cells[column].text &&
                !rows.table.columns[column].is_detail)
                console_say(console, "%s", cells[column].text);
    }
    printer_print_notes(&rows.table, console->out);
    return true;
}

static bool show_explorer(struct console *console, struct error *error)
{
    AUTO_ROWS rows = {0};
    if (!debug_rows(console->debugger, "explorer", (struct debug_question){0}, &rows, error))
        return false;
    for (size_t row = 0; row < rows.row_count; row++) {
        const char *name = debug_text(&rows, row, "name");
        const char *details = debug_text(&rows, row, "details");
        console_say(console, "%*s%s%s%s%s%s", 2 * (int)debug_number(&rows, row, "depth"), "",
                    debug_text(&rows, row, "object"), name ? " " : "", name ?: "",
                    details && *details ? ": " : "", details ?: "");
    }
    if (!rows.row_count)
        console_say(console, "The program holds no objects.");
    printer_print_notes(&rows.table, console->out);
    return true;
}

// Takes [KIND] [N]. Machines get all unless they give a number.
static bool show_events(struct console *console, char *text, struct error *error)
{
    struct debug_question question = {isdigit((unsigned char)*text) ? NULL
                                                                    : console_take_word(&text)};
    int64_t count = is_text(console) ? SHOWN_LATEST : INT64_MAX;
    AUTO_ROWS rows = {0};
    if ((*text && !console_parse_number(text, &count, error)) ||
        !debug_rows(console->debugger, "events", question, &rows, error))
        return false;
    size_t skipped = rows.row_count - LESSER(rows.row_count, (size_t)count);
    question.first = skipped ? debug_number(&rows, skipped - 1, "number") + 1 : 0;
    if (!console_show_view(console, "events", question, error))
        return false;
    if (skipped && is_text(console))
        console_say(console, "note: the last %lld of %zu; `info events [KIND] [N]` shows others",
                    (long long)count, rows.row_count);
    return true;
}

CONSOLE_VERB(console_info)
{
    static const char *const aliases[][2] = {
        {"b", "breakpoints"},  {"break", "breakpoints"}, {"watchpoints", "breakpoints"},
        {"args", "arguments"}, {"display", "displays"},  {"objects", "explorer"},
    };
    const char *name = console_take_word(&text);
    for (size_t index = 0; index < LENGTH(aliases); index++)
        name = strcasecmp(name, aliases[index][0]) ? name : aliases[index][1];
    struct debug_view view;
    if (!*name)
        return fail_with_remedy(error, "`help info` lists them", "name a view");
    if (!debug_view_find(name, &view, error))
        return false;
    if (!strcmp(view.name, "events"))
        return show_events(console, text, error);
    struct debug_question question = {text};
    if (!strcmp(view.name, "history")) {
        question.count = SHOWN_LATEST;
        question.subject = isdigit((unsigned char)*text) ? NULL : text;
        if (!question.subject && !console_parse_number(text, &question.count, error))
            return false;
    }
    if (is_text(console) && !strcmp(view.name, "explorer"))
        return show_explorer(console, error);
    if (is_text(console) && !strcmp(view.name, "locals"))
        return console_locals(console, command, text, error);
    if (is_text(console) && view.report && view.report->layout == LAYOUT_DOCUMENTS)
        return show_documents(console, name, question, error);
    return console_show_view(console, name, question, error);
}

CONSOLE_VERB(console_show_text)
{
    return (is_text(console) ? show_documents : console_show_view)(
        console, command->view, (struct debug_question){0}, error);
}

static void show_frame(struct console *console, const struct kept_table *stack, size_t row)
{
    AUTO(buffer_free) struct buffer text = {0};
    const char *arguments = debug_text(stack, row, "arguments");
    const char *file = debug_text(stack, row, "file");
    const char *module = debug_text(stack, row, "module");
    buffer_format(&text, "#%-2zu %s", row, debug_text(stack, row, "function"));
    if (arguments)
        buffer_format(&text, " (%s)", arguments);
    if (file)
        buffer_format(&text, " at %s:%lld", console->print.is_wide ? file : basename(file),
                      (long long)debug_number(stack, row, "line"));
    else if (module)
        buffer_format(&text, " in %s", module);
    console_say(console, "%s", text.data);
}

static void show_frame_locals(struct console *console, size_t frame)
{
    AUTO_ROWS rows = {0};
    debug_rows(console->debugger, "locals", (struct debug_question){.frame = (int64_t)frame}, &rows,
               &(struct error){0});
    for (size_t row = 0; row < rows.row_count; row++)
        console_say(console, "        %s = %s", debug_text(&rows, row, "name"),
                    debug_text(&rows, row, "value"));
}

CONSOLE_VERB(console_backtrace)
{
    AUTO_ROWS stack = {0};
    bool is_full = false;
    int64_t count = INT64_MAX;
    while (*text) {
        const char *word = console_take_word(&text);
        if (!strcmp(word + (*word == '-'), "full"))
            is_full = true;
        else if (!console_parse_number(word, &count, error))
            return false;
    }
    if (!is_text(console))
        return console_show_view(console, "stack", (struct debug_question){0}, error);
    if (!debug_rows(console->debugger, "stack", (struct debug_question){0}, &stack, error))
        return false;
    for (size_t row = 0; row < LESSER(stack.row_count, (size_t)count); row++) {
        show_frame(console, &stack, row);
        if (is_full && debug_number(&stack, row, "is_kernel"))
            show_frame_locals(console, row);
    }
    return true;
}

static bool show_lines(struct console *console, const char *file, int64_t first, int64_t count,
                       int64_t marked, struct error *error)
{
    AUTO_ROWS lines = {0};
    if (!debug_rows(console->debugger, "source", (struct debug_question){file, 0, first - 1, count},
                    &lines, error))
        return false;
    for (size_t row = 0; row < lines.row_count; row++) {
        int64_t line = debug_number(&lines, row, "line");
        console_say(console, "%-5lld%s %s", (long long)line, line == marked ? ">" : " ",
                    debug_text(&lines, row, "text"));
    }
    return lines.row_count || fail(error, "%s has no line %lld", file, (long long)first);
}

// Past the end where there is none.
static size_t find_site(const struct kept_table *stack)
{
    size_t row = 0;
    while (row < stack->row_count && !debug_number(stack, row, "is_site"))
        row++;
    return row;
}

void console_show_line(struct console *console, int64_t frame)
{
    AUTO_ROWS stack = {0};
    struct error ignored;
    debug_rows(console->debugger, "stack", (struct debug_question){0}, &stack, &ignored);
    size_t row = frame < 0 ? find_site(&stack) : (size_t)frame;
    const char *file = row < stack.row_count ? debug_text(&stack, row, "file") : NULL;
    if (file)
        show_lines(console, file, debug_number(&stack, row, "line"), 1, 0, &ignored);
}

CONSOLE_VERB(console_frame)
{
    AUTO_ROWS stack = {0};
    bool is_absolute = !strcmp(command->name, "frame");
    int64_t number = is_absolute ? console->frame : 1;
    if ((*text && !console_parse_number(text, &number, error)) ||
        !debug_rows(console->debugger, "stack", (struct debug_question){0}, &stack, error))
        return false;
    number = LESSER(number, (int64_t)INT32_MAX);
    if (!is_absolute)
        number = console->frame + (strcmp(command->name, "up") ? -number : number);
    if ((uint64_t)number >= stack.row_count)
        return fail(error, "there is no frame %lld; `backtrace` lists them", (long long)number);
    console->frame = number;
    console->listed_line = 0;
    show_frame(console, &stack, (size_t)number);
    console_show_line(console, number);
    return true;
}

// The first source that defines the function; with NULL, that of the present kernel, or the first
// of all. Gives the line there, or 0.
static int64_t find_definition(struct console *console, const char *function, char *file,
                               size_t size)
{
    AUTO_ROWS sources = {0};
    struct error ignored;
    debug_rows(console->debugger, "sources", (struct debug_question){function}, &sources, &ignored);
    if (!sources.row_count)
        return 0;
    snprintf(file, size, "%s", debug_text(&sources, 0, "file"));
    return GREATER(debug_number(&sources, 0, "line"), (int64_t)0);
}

static bool has_source(struct console *console, const char *file)
{
    AUTO_ROWS lines = {0};
    return file &&
           debug_rows(console->debugger, "source", (struct debug_question){file, .count = 1},
                      &lines, &(struct error){0});
}

// Of the chosen frame, or at a call of where the program made it. Without that source, it is the
// present kernel's.
static int64_t find_present_line(struct console *console, char *file, size_t size)
{
    AUTO_ROWS stack = {0};
    struct error ignored;
    debug_rows(console->debugger, "stack", (struct debug_question){0}, &stack, &ignored);
    size_t row = (size_t)console->frame;
    if (row < stack.row_count && !debug_text(&stack, row, "file"))
        row = GREATER(row, find_site(&stack));
    *file = '\0';
    if (row >= stack.row_count || !has_source(console, debug_text(&stack, row, "file")))
        return find_definition(console, NULL, file, size);
    snprintf(file, size, "%s", debug_text(&stack, row, "file"));
    return debug_number(&stack, row, "line");
}

CONSOLE_VERB(console_list)
{
    char present_file[sizeof console->listed_file];
    int64_t present_line = find_present_line(console, present_file, sizeof present_file);
    char *comma = strrchr(text, ',');
    int64_t last = 0;
    if (comma && !console_parse_number(comma + 1, &last, error))
        return false;
    if (comma)
        *comma = '\0';
    char *colon = strrchr(text, ':');
    const char *number = colon ? colon + 1 : isdigit((unsigned char)*text) ? text : NULL;
    int64_t line = *text ? 1 : present_line;
    if (number && !console_parse_number(number, &line, error))
        return false;
    if (colon)
        *colon = '\0';
    // As in `break`, a function's name stands for its source.
    if (*text && number != text) {
        snprintf(console->listed_file, sizeof console->listed_file, "%s", text);
        int64_t start =
            find_definition(console, text, console->listed_file, sizeof console->listed_file);
        line = start && !number ? start + LISTED_LINES / 2 - 1 : line;
    } else if (!console->listed_line) {
        snprintf(console->listed_file, sizeof console->listed_file, "%s", present_file);
    }
    int64_t first = !*text && console->listed_line ? console->listed_line + 1
                                                   : GREATER(line - LISTED_LINES / 2, (int64_t)1);
    first = LESSER(comma && number ? GREATER(line, (int64_t)1) : first, (int64_t)INT32_MAX);
    int64_t count =
        comma ? GREATER(LESSER(last, (int64_t)INT32_MAX) - first + 1, (int64_t)1) : LISTED_LINES;
    if (!show_lines(console, console->listed_file, first, count,
                    strcmp(console->listed_file, present_file) ? 0 : present_line, error))
        return false;
    console->listed_line = first + count - 1;
    return true;
}

void console_show_values(struct console *console, const struct kept_table *rows)
{
    for (size_t row = 0; row < rows->row_count; row++) {
        int64_t id = debug_number(rows, row, "id");
        if (id)
            fprintf(console->out, "%lld: ", (long long)id);
        console_say(console, "%s = %s", debug_text(rows, row, "name"),
                    debug_text(rows, row, "value"));
    }
}

static bool show_values(struct console *console, const char *view, struct debug_question question,
                        struct error *error)
{
    AUTO_ROWS rows = {0};
    question.frame = console->frame;
    if (!is_text(console) || console->print.is_wide)
        return console_show_view(console, view, question, error);
    if (!debug_rows(console->debugger, view, question, &rows, error))
        return false;
    console_show_values(console, &rows);
    return true;
}

CONSOLE_VERB(console_print)
{
    const char *word = *text == '/' ? console_take_word(&text) : NULL;
    if (word && strcmp(word, "/x") != 0 && strcmp(word, "/t") != 0)
        return fail(error, "the formats are /x for hexadecimal and /t for binary");
    char format = word ? word[1] : '\0';
    return show_values(console, "value", (struct debug_question){text, .format = format}, error);
}

CONSOLE_VERB(console_locals)
{
    return show_values(console, "locals", (struct debug_question){0}, error);
}

CONSOLE_VERB(console_whatis)
{
    AUTO_ROWS rows = {0};
    if (!debug_rows(console->debugger, "value",
                    (struct debug_question){text, .frame = console->frame}, &rows, error))
        return false;
    console_say(console, "type = %s", debug_text(&rows, 0, "type"));
    return true;
}
