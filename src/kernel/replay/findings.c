#include "kernel/replay/findings.h"

#include <inttypes.h>

static struct noted_finding *find_noted(struct runner *runner, const struct finding_kind *kind)
{
    size_t number = intern_bytes(&runner->finding_keys, kind, sizeof *kind);
    if (number == runner->findings.count)
        array_push(&runner->findings, (struct noted_finding){0});
    return &runner->findings.items[number];
}

bool findings_has(const struct item *item, const struct finding_kind *kind)
{
    return find_noted(item->runner, kind)->finding.rule;
}

bool findings_is_repeat(struct item *item, const struct finding_kind *kind)
{
    struct replay_finding *finding = &find_noted(item->runner, kind)->finding;
    return finding->count++ && !item->runner->tool->on_finding;
}

void findings_name_item(struct buffer *out, const struct run *run, uint64_t group, unsigned index)
{
    int64_t id[3];
    run_global_id(run, group, index, id);
    int64_t dimensions = run->snapshot->dimensions;
    buffer_append_text(out, dimensions > 1 ? "work-item (" : "work-item ");
    for (int axis = 0; axis < 3 && axis < dimensions; axis++)
        buffer_format(out, "%s%" PRId64, axis ? ", " : "", id[axis]);
    buffer_append_text(out, dimensions > 1 ? ")" : "");
}

void findings_name_part(struct buffer *out, const struct region *region, uint64_t offset,
                        uint64_t size_bytes)
{
    int64_t element = (int64_t)region->element_bytes;
    int64_t start = (int64_t)offset;
    if (offset == 0 && size_bytes == region->size_bytes) {
        buffer_append_text(out, region->name);
    } else if (element && element != (int64_t)region->size_bytes) {
        int64_t first = start / element - (start % element < 0);
        int64_t count = (start % element + element) % element;
        count =
            (int64_t)(((uint64_t)count + size_bytes + (uint64_t)element - 1) / (uint64_t)element);
        if (count > 1)
            buffer_format(out, "%" PRId64 " elements from ", count);
        buffer_format(out, "element %" PRId64 " of %s", first, region->name);
    } else {
        buffer_format(out, "%" PRIu64 " byte%s at offset %" PRId64 " of %s", size_bytes,
                      size_bytes == 1 ? "" : "s", start, region->name);
    }
}

const char *findings_verb(enum site_kind kind)
{
    return kind == SITE_READ ? "reads" : kind == SITE_WRITE ? "writes" : "atomically updates";
}

void findings_add(struct item *item, const struct finding_kind *kind,
                  const struct finding_other *other, const char *deed)
{
    struct runner *runner = item->runner;
    const struct run *run = runner->run;
    AUTO(buffer_free) struct buffer message = {0};
    findings_name_item(&message, run, runner->group, item->index);
    buffer_format(&message, " %s", deed);
    struct noted_finding *noted = find_noted(runner, kind);
    struct replay_finding finding = {
        .rule = kind->rule,
        .message = message.data,
        .variable = kind->variable ?: "",
        .actor.place = run->build->places.items[kind->place],
        .other.place = run->build->places.items[kind->other_place],
        .count = noted->finding.count,
    };
    run_global_id(run, runner->group, item->index, finding.actor.item);
    if (other)
        run_global_id(run, other->group, other->index, finding.other.item);
    if (!noted->finding.rule) {
        *noted = (struct noted_finding){finding, runner->group};
        noted->finding.message = arena_copy_text(&runner->arena, message.data);
    }
    if (runner->tool->on_finding) {
        // The tool may never return, so the message moves to where it does not leak.
        static __thread char text[1024];
        snprintf(text, sizeof text, "%s", message.data);
        buffer_free(&message);
        finding.message = text;
        runner->tool->on_finding(item, &finding);
    }
}

int findings_compare_places(const struct replay_place *first, const struct replay_place *second)
{
    return strcmp(first->file, second->file) ?: COMPARE(first->line, second->line);
}

static int compare_kinds(const struct replay_finding *first, const struct replay_finding *second)
{
    return findings_compare_places(&first->actor.place, &second->actor.place)
               ?: strcmp(first->rule, second->rule)
               ?: strcmp(first->variable, second->variable)
               ?: findings_compare_places(&first->other.place, &second->other.place);
}

static int compare_noted(const void *first_pointer, const void *second_pointer)
{
    const struct noted_finding *first = first_pointer;
    const struct noted_finding *second = second_pointer;
    return compare_kinds(&first->finding, &second->finding) ?: COMPARE(first->group, second->group);
}

void findings_collect(const struct run *run, struct replay_result *result)
{
    AUTO(array_free) ARRAY(struct noted_finding) all = {0};
    FOR_EACH (runner, &run->runners)
        FOR_EACH (noted, &(*runner)->findings)
            if (noted->finding.rule)
                array_push(&all, *noted);
    array_sort(&all, compare_noted);
    struct replay_finding *last = NULL;
    FOR_EACH (noted, &all) {
        if (last && compare_kinds(last, &noted->finding) == 0)
            last->count += noted->finding.count;
        else
            last = array_push(&result->findings, noted->finding);
    }
}
