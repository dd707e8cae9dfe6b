#include "cli/show_overview.h"

#include "base/cleanup.h"
#include "table/escape.h"
#include "table/printer.h"
#include "table/units.h"
#include "views/overview.h"

#include <math.h>
#include <sys/ioctl.h>

#define NARROWEST 80
#define WIDEST 100
#define TITLE_WIDTH 11
#define NUMBERS_WIDTH 17
#define COUNT_WIDTH 12
#define DETAIL_WIDTH 16
#define BAR_WIDTH 24
#define SENTENCE_LINE_LIMIT 2

static size_t line_width(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0 || !size.ws_col)
        return WIDEST;
    return GREATER(LESSER((size_t)size.ws_col, (size_t)WIDEST), (size_t)NARROWEST);
}

// Appends as many whole characters as fit, and gives the rest of the text.
static const char *append_fitting(struct buffer *out, const char *text, size_t *room)
{
    while (*text) {
        char character[5] = {*text};
        size_t size = 1;
        for (; size < 4 && (text[size] & 0xc0) == 0x80; size++)
            character[size] = text[size];
        size_t start = out->size;
        size_t width = escape_terminal(out, character);
        if (width > *room) {
            buffer_truncate(out, start);
            break;
        }
        *room -= width;
        text += size;
    }
    return text;
}

// Takes exactly this width. A text that is too long ends in dots.
static void append_field(struct buffer *out, const char *text, size_t width)
{
    size_t start = out->size;
    size_t room = width;
    if (*append_fitting(out, text, &room)) {
        buffer_truncate(out, start);
        room = width - 3;
        append_fitting(out, text, &room);
        buffer_append_text(out, "...");
    }
    buffer_format(out, "%*s", (int)room, "");
}

// Breaks between words, and indents the lines after the first.
static void append_wrapped(struct buffer *out, const char *text, size_t width, size_t line_limit)
{
    for (size_t line = 1; line < line_limit; line++) {
        size_t start = out->size;
        size_t room = width;
        const char *rest = append_fitting(out, text, &room);
        if (!*rest)
            return;
        const char *space = memrchr(text, ' ', (size_t)(rest - text) + 1);
        if (space && space > text) {
            AUTO_FREE char *words = strndup(text, (size_t)(space - text));
            buffer_truncate(out, start);
            escape_terminal(out, words ?: "");
            rest = space + 1;
        }
        buffer_format(out, "\n%*s", TITLE_WIDTH, "");
        text = rest;
    }
    append_field(out, text, width);
}

static struct units text_of(enum column_type type, struct cell cell)
{
    return cell.kind == CELL_NULL ? (struct units){"-"} : units_of_cell(type, cell);
}

static void append_bar(struct buffer *out, struct cell share, FILE *stream)
{
    const char *locale = getenv("LC_ALL") ?: getenv("LC_CTYPE") ?: getenv("LANG") ?: "";
    bool has_blocks = isatty(fileno(stream)) && strcasestr(locale, "utf");
    long length = share.kind == CELL_REAL ? lround(fmin(share.real, 100) * BAR_WIDTH / 100) : 0;
    buffer_append_text(out, "  ");
    while (length-- > 0)
        buffer_append_text(out, has_blocks ? "\u2587" : "#");
}

static void append_row(struct buffer *out, const struct cell *row, size_t width, FILE *stream)
{
    const char *item = row[OVERVIEW_ITEM].text ?: "";
    const char *detail = row[OVERVIEW_DETAIL].text;
    struct cell count = row[OVERVIEW_COUNT];
    if (!row[OVERVIEW_TIME].kind && !row[OVERVIEW_SHARE].kind && !count.kind) {
        AUTO_FREE char *sentence = memory_format("%s%s%s", item, detail ? ": " : "", detail ?: "");
        append_wrapped(out, sentence, width, SENTENCE_LINE_LIMIT);
        return;
    }
    size_t detail_width = DETAIL_WIDTH + (width + TITLE_WIDTH - NARROWEST) / 2;
    append_field(out, item, width - NUMBERS_WIDTH - COUNT_WIDTH - detail_width);
    buffer_format(out, " %8s %7s", text_of(COLUMN_DURATION, row[OVERVIEW_TIME]).text,
                  text_of(COLUMN_PERCENT, row[OVERVIEW_SHARE]).text);
    if (count.kind == CELL_NULL && !detail) {
        append_bar(out, row[OVERVIEW_SHARE], stream);
        return;
    }
    if (count.kind != CELL_NULL)
        buffer_format(out, " %*sx", COUNT_WIDTH - 2, text_of(COLUMN_COUNT, count).text);
    buffer_append_text(out, "  ");
    append_field(out, detail ?: "", detail_width - 2 + (count.kind ? 0 : COUNT_WIDTH));
}

static void append_title(struct buffer *out, const char *title, const char *style, FILE *stream)
{
    buffer_append_text(out, printer_style(stream, style));
    append_field(out, title, TITLE_WIDTH);
    buffer_append_text(out, printer_style(stream, STYLE_RESET));
}

static void end_line(struct buffer *out)
{
    while (out->data[out->size - 1] == ' ')
        buffer_truncate(out, out->size - 1);
    buffer_append_byte(out, '\n');
}

void show_overview(const struct kept_table *rows, FILE *stream)
{
    size_t width = line_width(stream) - TITLE_WIDTH;
    AUTO(buffer_free) struct buffer out = {0};
    const char *section = "";
    for (size_t index = 0; index < rows->row_count; index++) {
        const struct cell *row = kept_table_row(rows, index);
        bool is_first = strcmp(section, row[OVERVIEW_SECTION].text) != 0;
        section = row[OVERVIEW_SECTION].text;
        append_title(&out, is_first ? section : "", STYLE_BOLD, stream);
        append_row(&out, row, width, stream);
        end_line(&out);
    }
    FOR_EACH (note, &rows->table.notes) {
        append_title(&out, "note:", STYLE_YELLOW, stream);
        append_wrapped(&out, *note, width, SIZE_MAX);
        end_line(&out);
    }
    fputs(buffer_text(&out), stream);
}
