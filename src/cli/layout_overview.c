#include "cli/layouts.h"

#include "base/cleanup.h"
#include "table/fit.h"
#include "table/printer.h"
#include "table/units.h"
#include "views/overview.h"

#include <math.h>

#define TITLE_WIDTH 11
#define NUMBERS_WIDTH 17
#define COUNT_WIDTH 12
#define DETAIL_WIDTH 16
#define BAR_WIDTH 24
#define SENTENCE_LINE_LIMIT 2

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
        fit_wrapped(out, sentence, TITLE_WIDTH, width, SENTENCE_LINE_LIMIT);
        return;
    }
    size_t detail_width = DETAIL_WIDTH + (width + TITLE_WIDTH - FIT_NARROWEST) / 2;
    fit_field(out, item, width - NUMBERS_WIDTH - COUNT_WIDTH - detail_width);
    buffer_format(out, " %8s %7s", text_of(COLUMN_DURATION, row[OVERVIEW_TIME]).text,
                  text_of(COLUMN_PERCENT, row[OVERVIEW_SHARE]).text);
    if (count.kind == CELL_NULL && !detail) {
        append_bar(out, row[OVERVIEW_SHARE], stream);
        return;
    }
    if (count.kind != CELL_NULL)
        buffer_format(out, " %*sx", COUNT_WIDTH - 2, text_of(COLUMN_COUNT, count).text);
    buffer_append_text(out, "  ");
    fit_field(out, detail ?: "", detail_width - 2 + (count.kind ? 0 : COUNT_WIDTH));
}

static void append_title(struct buffer *out, const char *title, const char *style, FILE *stream)
{
    buffer_append_text(out, printer_style(stream, style));
    fit_field(out, title, TITLE_WIDTH);
    buffer_append_text(out, printer_style(stream, STYLE_RESET));
}

void layout_overview(const struct kept_table *rows, FILE *stream)
{
    size_t width = fit_line_width(stream) - TITLE_WIDTH;
    AUTO(buffer_free) struct buffer out = {0};
    const char *section = "";
    for (size_t index = 0; index < rows->row_count; index++) {
        const struct cell *row = kept_table_row(rows, index);
        bool is_first = strcmp(section, row[OVERVIEW_SECTION].text) != 0;
        section = row[OVERVIEW_SECTION].text;
        append_title(&out, is_first ? section : "", STYLE_BOLD, stream);
        append_row(&out, row, width, stream);
        fit_end_line(&out);
    }
    FOR_EACH (note, &rows->table.notes) {
        append_title(&out, "note:", STYLE_YELLOW, stream);
        fit_wrapped(&out, *note, TITLE_WIDTH, width, SIZE_MAX);
        fit_end_line(&out);
    }
    fputs(buffer_text(&out), stream);
}
