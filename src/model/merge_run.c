// What describes the merged run: its facts, its length, its pauses and what it lacks.
#include "model/merge.h"

#include "capture/run_tables.h"
#include "model/spans.h"

#include <inttypes.h>

#define NAMED_RANK_LIMIT 8

static const struct run *run_of(const struct member *member)
{
    return model_run(member->model);
}

static bool is_shared(const struct merge *merge, const struct fact *fact)
{
    FOR_EACH (member, &merge->members) {
        const char *value = run_fact(run_of(member), fact->name);
        if (!value || strcmp(value, fact->value) != 0)
            return false;
    }
    return true;
}

static void copy_fact(struct capture_writer *writer, const struct member *member, const char *name)
{
    if (run_fact(run_of(member), name))
        capture_add_fact(writer, name, "%s", run_fact(run_of(member), name));
}

static void write_facts(const struct merge *merge, struct capture_writer *writer)
{
    FOR_EACH (fact, &run_of(merge->members.items)->facts)
        if (is_shared(merge, fact) || strcmp(fact->name, "command") == 0)
            copy_fact(writer, merge->members.items, fact->name);
    FOR_EACH (member, &merge->members) {
        if (run_fact_number(run_of(member), "exit_status") > 0) {
            copy_fact(writer, member, "exit_status");
            copy_fact(writer, member, "exit_signal");
            break;
        }
    }
    AUTO_FREE char *clock = merge_describe_clock(merge);
    capture_add_fact(writer, "captures", "%zu", merge->members.count);
    capture_add_fact(writer, "hosts", "%zu", merge->host_count);
    capture_add_fact(writer, "clock", "%s", clock);
}

static int64_t write_anchors(const struct merge *merge, struct capture_writer *writer)
{
    int64_t end_ns = 0;
    FOR_EACH (member, &merge->members) {
        end_ns = GREATER(end_ns, member->offset_ns + run_of(member)->duration_ns);
        if (!member->offset_ns)
            CAPTURE_APPEND(writer, &anchors_table, {0}, {run_of(member)->start_real_time_ns});
    }
    CAPTURE_APPEND(writer, &anchors_table, {end_ns}, {NULL_INTEGER});
    return end_ns;
}

// The whole is paused while no capture records and some capture is paused.
static void write_pauses(const struct merge *merge, int64_t end_ns, struct capture_writer *writer)
{
    struct span whole = {0, end_ns};
    AUTO(array_free) span_list recorded = {0};
    size_t paused_count = 0;
    FOR_EACH (member, &merge->members) {
        const struct run *run = run_of(member);
        int64_t start_ns = member->offset_ns;
        FOR_EACH (pause, &run->pauses) {
            spans_add(&recorded, (struct span){start_ns, member->offset_ns + pause->start_ns},
                      whole);
            start_ns = member->offset_ns + pause->end_ns;
        }
        spans_add(&recorded, (struct span){start_ns, member->offset_ns + run->duration_ns}, whole);
        paused_count += run->pauses.count > 0;
    }
    if (!paused_count)
        return;
    spans_merge(&recorded);
    array_push(&recorded, (struct span){end_ns, end_ns});
    int64_t paused_ns = 0;
    FOR_EACH (span, &recorded) {
        if (span->start_ns > paused_ns) {
            CAPTURE_APPEND(writer, &pauses_table, {paused_ns}, {true});
            CAPTURE_APPEND(writer, &pauses_table, {span->start_ns}, {false});
        }
        paused_ns = span->end_ns;
    }
    capture_add_gap(writer, GAP_OF_CAPTURE, "captures were paused, each at times of its own",
                    "see recorded_ns in `hetscope report ranks --wide`", (int64_t)paused_count);
}

static void write_missing_ranks(const struct merge *merge, struct capture_writer *writer)
{
    int64_t rank_count = run_fact_number(run_of(merge->members.items), "rank_count");
    if (!merge->has_ranks || rank_count <= (int64_t)merge->members.count)
        return;
    int64_t missing_count = rank_count - (int64_t)merge->members.count;
    AUTO(buffer_free) struct buffer reason = {0};
    buffer_format(&reason, "of the job's %" PRId64 " ranks, these have no capture:", rank_count);
    size_t next = 0;
    int64_t named_count = 0;
    for (int64_t rank = 0; named_count < LESSER(missing_count, NAMED_RANK_LIMIT); rank++) {
        if (next < merge->members.count && merge->members.items[next].rank == rank)
            next++;
        else
            buffer_format(&reason, "%s %" PRId64, named_count++ ? "," : "", rank);
    }
    buffer_append_text(&reason, named_count < missing_count ? " and more" : "");
    capture_add_gap(writer, GAP_OF_CAPTURE, reason.data, "name their files too", missing_count);
}

static void write_gaps(const struct merge *merge, struct capture_writer *writer)
{
    FOR_EACH (member, &merge->members) {
        FOR_EACH (gap, &run_of(member)->gaps) {
            bool is_cut = !member->model->capture->is_whole && gap == run_of(member)->gaps.items;
            if (is_cut)
                capture_add_gap(writer, gap->subject,
                                "captures are truncated: they were cut short or are still being "
                                "written",
                                "see which in `hetscope report ranks --wide`", 1);
            else if (member->speaks_for_host || strcmp(gap->subject, "power") != 0)
                capture_add_gap(writer, gap->subject, gap->reason, gap->remedy, gap->count);
        }
    }
    write_missing_ranks(merge, writer);
    if (merge->doubt)
        capture_add_gap(writer, GAP_OF_CAPTURE, merge->doubt, "check which files are named",
                        NULL_INTEGER);
}

void merge_write_run(struct merge *merge, struct capture_writer *writer)
{
    write_facts(merge, writer);
    write_pauses(merge, write_anchors(merge, writer), writer);
    write_gaps(merge, writer);
}
