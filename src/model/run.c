#include "model/run.h"

#include "capture/run_tables.h"
#include "capture/scan.h"
#include "table/units.h"

static size_t text_number(struct run *run, struct scan *scan, size_t column, size_t row)
{
    return intern_text(&run->texts, scan_text(scan, column, row));
}

static void read_facts(struct run *run, struct capture *capture)
{
    AUTO(map_free) struct map places = {0};
    AUTO(scan_close) struct scan scan = scan_open(capture, &facts_table);
    SCAN_EACH_ROW (row, &scan) {
        size_t name = text_number(run, &scan, FACT_NAME, row);
        size_t value = text_number(run, &scan, FACT_VALUE, row);
        MAP_ITEM(&places, &run->facts, name, (struct fact){interned_text(&run->texts, name)})
            ->value = interned_text(&run->texts, value);
    }
}

static void read_duration(struct run *run, struct capture *capture)
{
    run->start_real_time_ns = NULL_INTEGER;
    AUTO(scan_close) struct scan scan = scan_open(capture, &anchors_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t time_ns = amount_bounded(scan_integer(&scan, ANCHOR_TIME, row));
        int64_t real_time_ns = scan_integer(&scan, ANCHOR_REAL_TIME, row);
        run->duration_ns = GREATER(run->duration_ns, time_ns);
        if (run->start_real_time_ns == NULL_INTEGER && real_time_ns > 0 && time_ns >= 0)
            run->start_real_time_ns = real_time_ns - time_ns;
    }
    // Where the file was cut short, rows may reach past the last anchor.
    FOR_EACH (table, &capture->tables)
        FOR_EACH (chunk, &table->chunks)
            if (!capture->is_whole && chunk->last_ns < TIME_LIMIT_NS)
                run->duration_ns = GREATER(run->duration_ns, chunk->last_ns);
}

static void read_pauses(struct run *run, struct capture *capture)
{
    bool is_paused = false;
    int64_t time_ns = 0;
    AUTO(scan_close) struct scan scan = scan_open(capture, &pauses_table);
    SCAN_EACH_ROW (row, &scan) {
        if ((scan_integer(&scan, PAUSE_IS_PAUSED, row) != 0) == is_paused)
            continue;
        time_ns = GREATER(time_ns, LESSER(scan_integer(&scan, PAUSE_TIME, row), run->duration_ns));
        is_paused = !is_paused;
        if (is_paused)
            array_push(&run->pauses, (struct span){time_ns, run->duration_ns});
        else
            run->pauses.items[run->pauses.count - 1].end_ns = time_ns;
    }
}

static uint64_t pair_key(uint64_t first, uint64_t second)
{
    return first << 32 | (uint32_t)second;
}

static void read_gaps(struct run *run, struct capture *capture)
{
    if (!capture->is_whole)
        array_push(&run->gaps,
                   (struct gap){GAP_OF_CAPTURE,
                                "the capture is truncated: it was cut short or is still being "
                                "written, and shows the run up to that point",
                                "for the whole run, let `hetscope record` finish", NULL_INTEGER});
    AUTO(map_free) struct map places = {0};
    AUTO(scan_close) struct scan scan = scan_open(capture, &gaps_table);
    SCAN_EACH_ROW (row, &scan) {
        size_t subject = text_number(run, &scan, GAP_SUBJECT, row);
        size_t reason = text_number(run, &scan, GAP_REASON, row);
        size_t remedy = text_number(run, &scan, GAP_REMEDY, row);
        struct gap *gap = MAP_ITEM(&places, &run->gaps, pair_key(subject, reason),
                                   (struct gap){interned_text(&run->texts, subject),
                                                interned_text(&run->texts, reason),
                                                interned_text(&run->texts, remedy), NULL_INTEGER});
        amount_add(&gap->count, amount_bounded(scan_integer(&scan, GAP_COUNT, row)));
    }
}

static void read_thread_names(struct run *run, struct capture *capture)
{
    // Sources write apart, so the rows are not in the order of their times.
    AUTO(map_free) struct map latest_ns = {0};
    AUTO(scan_close) struct scan scan = scan_open(capture, &thread_names_table);
    SCAN_EACH_ROW (row, &scan) {
        uint64_t key = pair_key(scan_integer(&scan, THREAD_NAME_PID, row),
                                scan_integer(&scan, THREAD_NAME_TID, row));
        uint64_t time_ns = GREATER(scan_integer(&scan, THREAD_NAME_TIME, row), 0);
        uint64_t *latest = map_insert(&latest_ns, key);
        if (time_ns < *latest)
            continue;
        *latest = time_ns;
        *map_insert(&run->thread_names, key) = text_number(run, &scan, THREAD_NAME_TEXT, row);
    }
}

static void build_run(struct model *model, void *part)
{
    read_facts(part, model->capture);
    read_duration(part, model->capture);
    read_pauses(part, model->capture);
    read_gaps(part, model->capture);
    read_thread_names(part, model->capture);
}

static void free_run(void *part)
{
    struct run *run = part;
    array_free(&run->facts);
    array_free(&run->pauses);
    array_free(&run->gaps);
    intern_free(&run->texts);
    map_free(&run->thread_names);
}

const struct run *model_run(struct model *model)
{
    static const struct model_part part = {sizeof(struct run), build_run, free_run};
    return model_get(model, &part);
}

const char *run_fact(const struct run *run, const char *name)
{
    FOR_EACH (fact, &run->facts)
        if (strcmp(fact->name, name) == 0)
            return fact->value;
    return NULL;
}

int64_t run_fact_number(const struct run *run, const char *name)
{
    const char *text = run_fact(run, name) ?: "";
    char *end;
    int64_t number = strtoll(text, &end, 10);
    return end != text && !*end && number >= 0 ? amount_bounded(number) : NULL_INTEGER;
}

const char *run_thread_name(const struct run *run, int64_t pid, int64_t tid)
{
    const uint64_t *number = map_find(&run->thread_names, pair_key(pid, tid));
    return number ? interned_text(&run->texts, *number) : NULL;
}

struct span run_range(const struct run *run, const struct filter *filter)
{
    int64_t start_ns = LESSER(GREATER(filter->from_ns, 0), run->duration_ns);
    return (struct span){start_ns, GREATER(LESSER(filter->to_ns, run->duration_ns), start_ns)};
}

int64_t run_recorded_ns(const struct run *run, const struct filter *filter)
{
    struct span range = run_range(run, filter);
    int64_t recorded_ns = range.end_ns - range.start_ns;
    FOR_EACH (pause, &run->pauses)
        recorded_ns -= span_overlap_ns(*pause, range);
    return recorded_ns;
}

void gap_note(const struct gap *gap, struct table *table)
{
    AUTO(buffer_free) struct buffer note = {0};
    buffer_append_text(&note, gap->reason);
    if (gap->count != NULL_INTEGER)
        buffer_format(&note, " (%s)", units_count(gap->count).text);
    if (*gap->remedy)
        buffer_format(&note, "; %s", gap->remedy);
    table_note(table, "%s", buffer_text(&note));
}
