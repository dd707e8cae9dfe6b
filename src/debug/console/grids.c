// Values side by side: an expression across work-items, and the elements of memory.
#include "capture/output.h"
#include "debug/console/verbs.h"
#include "debug/elements.h"
#include "table/fit.h"

#include <fcntl.h>
#include <math.h>

#define DEFAULT_ELEMENTS 64
#define SHOWN_CELL_LIMIT 4096
#define NAMED_CELL_LIMIT 8
#define LABEL_WIDTH 10

static const struct cell_look {
    const char *state;
    const char *text; // in place of a number
    char letter;      // in a heat map
    const char *style;
} looks[] = {
    {"outlier", NULL, '!', STYLE_YELLOW},
    {"nan", "nan", 'N', STYLE_RED},
    {"infinite", "inf", 'I', STYLE_RED},
    {"unreached", "-", '-', STYLE_DIM},
    {"unreadable", "?", '?', STYLE_RED},
    {"not-run", "~", '~', STYLE_DIM},
    {"value", NULL, 0, ""},
};

static const struct cell_look *look_of(const struct kept_table *rows, size_t row)
{
    const struct cell_look *look = looks;
    while (look->letter && strcmp(look->state, debug_text(rows, row, "state")) != 0)
        look++;
    return look;
}

static struct units cell_as_text(const struct kept_table *rows, size_t row)
{
    struct units out;
    const struct cell_look *look = look_of(rows, row);
    double value = debug_cell(rows, row, "value").real;
    if (look->text)
        snprintf(out.text, sizeof out.text, "%s", look->text);
    else
        snprintf(out.text, sizeof out.text, "%.*g%s",
                 value == floor(value) && fabs(value) < 1e15 ? 15 : 7, value,
                 look->letter ? "!" : "");
    return out;
}

struct grid_shape {
    size_t width;      // in cells
    size_t cell_width; // in characters
    double minimum, maximum;
};

static struct grid_shape measure_grid(const struct kept_table *rows)
{
    struct grid_shape shape = {1, 1, INFINITY, -INFINITY};
    for (size_t row = 0; row < rows->row_count; row++) {
        shape.width = GREATER(shape.width, (size_t)debug_number(rows, row, "x") + 1);
        shape.cell_width = GREATER(shape.cell_width, strlen(cell_as_text(rows, row).text));
        if (!look_of(rows, row)->letter) {
            shape.minimum = fmin(shape.minimum, debug_cell(rows, row, "value").real);
            shape.maximum = fmax(shape.maximum, debug_cell(rows, row, "value").real);
        }
    }
    return shape;
}

static void print_cell(FILE *out, const struct kept_table *rows, size_t row,
                       const struct grid_shape *shape, bool is_map)
{
    const struct cell_look *look = look_of(rows, row);
    double share =
        (debug_cell(rows, row, "value").real - shape->minimum) / (shape->maximum - shape->minimum);
    fputs(printer_style(out, look->style), out);
    if (is_map)
        fputc(look->letter ?: '0' + (share >= 0 ? (int)fmin(share * 10, 9) : 0), out);
    else
        fprintf(out, " %*s", (int)shape->cell_width, cell_as_text(rows, row).text);
    fputs(*look->style ? printer_style(out, STYLE_RESET) : "", out);
}

static void name_odd_cells(FILE *out, const struct kept_table *rows)
{
    for (size_t row = 0, count = 0; row < rows->row_count && count < NAMED_CELL_LIMIT; row++) {
        const struct cell_look *look = look_of(rows, row);
        if (!look->letter || !strchr("!NI", look->letter))
            continue;
        fprintf(out, "work-item %lld,%lld,%lld: %s\n", (long long)debug_number(rows, row, "item_x"),
                (long long)debug_number(rows, row, "item_y"),
                (long long)debug_number(rows, row, "item_z"), cell_as_text(rows, row).text);
        count++;
    }
}

// Numbers where a row of them fits, or where there is just one to wrap; else a digit for each.
static void print_grid(FILE *out, const struct kept_table *rows)
{
    struct grid_shape shape = measure_grid(rows);
    size_t room = fit_line_width(out) - LABEL_WIDTH;
    size_t fitting = GREATER(room / (shape.cell_width + 1), (size_t)1);
    bool is_line = shape.width == rows->row_count;
    bool is_map = is_line ? rows->row_count > 256 : shape.width > fitting && rows->row_count > 256;
    size_t per_line = 64;
    while (!is_map && per_line > fitting)
        per_line /= 2;
    per_line = shape.width <= (is_map ? room : fitting) ? shape.width : per_line;
    for (size_t row = 0; row < rows->row_count; row++) {
        if (row % shape.width % per_line == 0) {
            AUTO_FREE char *label =
                memory_format(is_line                                        ? "%lld"
                              : debug_number(rows, rows->row_count - 1, "z") ? "%lld,%lld,%lld"
                                                                             : "%lld,%lld",
                              (long long)debug_number(rows, row, "item_x"),
                              (long long)debug_number(rows, row, "item_y"),
                              (long long)debug_number(rows, row, "item_z"));
            fprintf(out, "%s%*s |", row ? "\n" : "", LABEL_WIDTH - 2, label);
        }
        print_cell(out, rows, row, &shape, is_map);
    }
    fputc('\n', out);
    if (is_map) {
        fprintf(out, "0 to 9 are %.7g to %.7g; ! is an outlier, N a NaN, I infinite, - unreached\n",
                shape.minimum, shape.maximum);
        name_odd_cells(out, rows);
    }
}

CONSOLE_VERB(console_grid)
{
    struct debug_question question = {.frame = console->frame};
    if (!strncasecmp(text, "all ", 4))
        question.is_whole_range = *console_take_word(&text);
    question.subject = text;
    if (console->print.format != PRINT_TEXT)
        return console_show_view(console, "grid", question, error);
    AUTO_ROWS rows = {0};
    question.count = SHOWN_CELL_LIMIT;
    if (!debug_rows(console->debugger, "grid", question, &rows, error))
        return false;
    print_grid(console->out, &rows);
    FOR_EACH (note, &rows.table.notes)
        console_say(console, "%s", *note);
    return true;
}

static bool take_settings(char *text, struct debug_question *question, bool *may_replace,
                          struct error *error)
{
    struct debug_layout *layout = &question->layout;
    const struct {
        const char *name;
        int64_t *number;
    } numbers[] = {{"offset", &layout->offset_bytes}, {"stride", &layout->stride_bytes},
                   {"width", &layout->width},         {"slice", &layout->slice},
                   {"first", &question->first},       {"count", &question->count}};
    while (*text) {
        char *value = console_take_word(&text);
        const char *name = strsep(&value, "=");
        size_t index = 0;
        while (index < LENGTH(numbers) && strcasecmp(name, numbers[index].name) != 0)
            index++;
        if (value && index < LENGTH(numbers)) {
            if (!console_parse_number(value, numbers[index].number, error))
                return false;
        } else if (value ? !strcasecmp(name, "type") : element_named(name, &(struct element){0})) {
            layout->type = value ?: name;
        } else if (value && !strcasecmp(name, "channels")) {
            layout->channels = value;
        } else if (!value && !strcasecmp(name, "hex")) {
            question->format = 'x';
        } else if (!value && !strcasecmp(name, "force")) {
            *may_replace = true;
        } else {
            return fail_with_remedy(error, "`help examine` lists them", "'%s' is no setting", name);
        }
    }
    return true;
}

static void print_elements(FILE *out, const struct kept_table *rows, size_t component_count)
{
    size_t width = 1;
    for (size_t row = 0; row < rows->row_count; row++)
        width = GREATER(width, strlen(debug_text(rows, row, "text")));
    size_t element_width = component_count * (width + 1) + (component_count > 1 ? 2 : 0);
    size_t per_line = 16;
    while (per_line > 1 && per_line * element_width > fit_line_width(out) - LABEL_WIDTH)
        per_line /= 2;
    for (size_t row = 0, in_line = 0; row < rows->row_count; row++) {
        size_t component = (size_t)debug_number(rows, row, "component");
        if (!component && (!debug_number(rows, row, "x") || in_line == per_line || !row)) {
            fprintf(out, "%s%*lld |", row ? "\n" : "", LABEL_WIDTH - 2,
                    (long long)debug_number(rows, row, "index"));
            in_line = 0;
        }
        in_line += !component;
        bool is_odd = debug_cell(rows, row, "value").kind == CELL_NULL;
        fprintf(out, " %s%s%*s%s%s", !component && component_count > 1 ? "(" : "",
                is_odd ? printer_style(out, STYLE_RED) : "", (int)width,
                debug_text(rows, row, "text"), is_odd ? printer_style(out, STYLE_RESET) : "",
                component && component + 1 == component_count ? ")" : "");
    }
    fputc('\n', out);
}

CONSOLE_VERB(console_examine)
{
    if (*text == '/')
        return fail_with_remedy(error, "say `examine out float count=4`, or `print out[0]@4`",
                                "`examine` does not take gdb's formats");
    struct debug_question question = {console_take_word(&text), .count = DEFAULT_ELEMENTS};
    if (!take_settings(text, &question, &(bool){0}, error))
        return false;
    if (console->print.format != PRINT_TEXT)
        return console_show_view(console, "contents", question, error);
    AUTO_ROWS layout = {0};
    AUTO_ROWS rows = {0};
    if (question.count > 100000)
        return fail_with_remedy(error, "`save` writes any number to a file",
                                "at most 100,000 elements are shown at a time");
    if (!debug_rows(console->debugger, "layout", question, &layout, error) ||
        !debug_rows(console->debugger, "contents", question, &rows, error))
        return false;
    AUTO(buffer_free) struct buffer title = {0};
    buffer_format(&title, "%s: %lld of %s", question.subject,
                  (long long)debug_number(&layout, 0, "count"), debug_text(&layout, 0, "type"));
    if (debug_number(&layout, 0, "is_image"))
        buffer_format(&title, ", %lld x %lld x %lld", (long long)debug_number(&layout, 0, "width"),
                      (long long)debug_number(&layout, 0, "height"),
                      (long long)debug_number(&layout, 0, "depth"));
    if (debug_cell(&layout, 0, "minimum").kind == CELL_REAL)
        buffer_format(&title, ", from %.10g to %.10g", debug_cell(&layout, 0, "minimum").real,
                      debug_cell(&layout, 0, "maximum").real);
    if (debug_number(&layout, 0, "nans") || debug_number(&layout, 0, "infinities"))
        buffer_format(&title, "; %lld NaN, %lld infinite",
                      (long long)debug_number(&layout, 0, "nans"),
                      (long long)debug_number(&layout, 0, "infinities"));
    console_say(console, "%s", title.data);
    print_elements(console->out, &rows, (size_t)debug_number(&layout, 0, "components"));
    printer_print_notes(&rows.table, console->out);
    return true;
}

static const char *format_of(const char *path)
{
    static const char *const formats[] = {"png", "npy", "csv"};
    const char *suffix = strrchr(path, '.') ?: ".";
    for (size_t index = 0; index < LENGTH(formats); index++)
        if (!strcasecmp(suffix + 1, formats[index]))
            return formats[index];
    return "raw";
}

CONSOLE_VERB(console_save)
{
    struct debug_question question = {console_take_word(&text)};
    const char *path = console_take_word(&text);
    bool may_replace = false;
    if (!*path)
        return fail(error, "usage: save %s", command->usage);
    if (!take_settings(text, &question, &may_replace, error))
        return false;
    AUTO(output_close) struct output output = NO_OUTPUT;
    if (!output_create(path, may_replace, &output, error)) {
        snprintf(error->remedy, sizeof error->remedy, "%s",
                 access(path, F_OK) == 0 && !may_replace ? "add `force` to replace it" : "");
        return false;
    }
    AUTO_FCLOSE FILE *stream = fdopen(fcntl(output.fd, F_DUPFD_CLOEXEC, 0), "w");
    if (!stream)
        return fail(error, "cannot write %s: %m", path);
    if (!debugger_export(console->debugger, &question, format_of(path), stream, error) ||
        !output_keep(&output, error))
        return false;
    console_say(console, "Saved %s to %s", question.subject, path);
    return true;
}
