#include "kernel/replay/runtime.h"

#include "base/clock.h"
#include "kernel/language/printing.h"
#include "kernel/replay/findings.h"
#include "kernel/replay/group.h"
#include "kernel/replay/primitives.h"

#include <inttypes.h>
#include <math.h>

// For each thread. A device's buffer is no larger.
#define PRINTED_LIMIT_BYTES ((size_t)4 << 20)

struct item *runtime_item(void)
{
    return running_item;
}

uint8_t *runtime_access(uint64_t number, uint64_t pointer, uint64_t size_bytes, const void *value)
{
    struct item *item = running_item;
    const struct runner *runner = item->runner;
    const struct site *site = &runner->run->build->sites.items[number];
    if (runner->tool->access)
        return runner->tool->access(item, site, pointer, size_bytes, value);
    return run_access(item, site, pointer, size_bytes);
}

static void report_endless(struct item *item, uint32_t place)
{
    struct run *run = item->runner->run;
    struct finding_kind kind = {"endless-loop", NULL, place ?: item->place};
    char deed[128];
    snprintf(deed, sizeof deed, "is still looping after its group has run for %" PRId64 " s",
             run->settings.time_limit_seconds);
    run->is_ending = true;
    if (!atomic_exchange(&run->is_abandoned, true) && !findings_is_repeat(item, &kind))
        findings_add(item, &kind, NULL, deed);
}

void runtime_pause(uint64_t place)
{
    struct item *item = running_item;
    struct runner *runner = item->runner;
    int64_t now_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    runner->group_start_ns = runner->group_start_ns ?: now_ns;
    item->fuel = GROUP_FUEL;
    if ((now_ns - runner->group_start_ns) / NS_PER_SECOND >=
        runner->run->settings.time_limit_seconds)
        report_endless(item, (uint32_t)place);
    if (runner->run->is_abandoned)
        group_abandon(item);
    group_yield(item, ITEM_PAUSED);
}

void runtime_wait(void)
{
    group_yield(running_item, ITEM_RUNNABLE);
}

void runtime_suspend(void)
{
    group_yield(running_item, running_item->state);
}

static void *take_frame(uint64_t size_bytes)
{
    struct runner *runner = running_item->runner;
    runner->frames = runner->frames ?: run_allocate(runner->run->group_items * size_bytes);
    return runner->frames + running_item->index * size_bytes;
}

static uint64_t get_space(uint64_t pointer)
{
    return (uint64_t)running_item->runner->regions[region_number(pointer)].space;
}

static void meet(void)
{
    group_yield(running_item, ITEM_MEETING);
}

static int has_met(unsigned index)
{
    const struct runner *runner = running_item->runner;
    return index < runner->item_count && runner->items[index].has_met;
}

static void write_slot(unsigned index, uint64_t value)
{
    running_item->runner->slots[index % GROUP_ITEM_LIMIT] = value;
}

static uint64_t read_slot(unsigned index)
{
    return running_item->runner->slots[index % GROUP_ITEM_LIMIT];
}

static const struct region *find_image(uint64_t pointer)
{
    const struct region *region = &running_item->runner->regions[region_number(pointer)];
    return region->argument && region->argument->kind == SNAPSHOT_IMAGE ? region : NULL;
}

static int64_t get_image_fact(uint64_t pointer, unsigned fact)
{
    int64_t facts[sizeof(struct snapshot_image) / sizeof(int64_t)];
    const struct region *region = find_image(pointer);
    if (!region || fact >= LENGTH(facts))
        return 0;
    memcpy(facts, &region->argument->image, sizeof facts);
    return facts[fact];
}

static void report_image_fault(uint64_t pointer, int x, int y, int z, int is_write)
{
    const struct region *region = find_image(pointer);
    if (!region)
        return;
    struct finding_kind kind = {"out-of-bounds", region->name, running_item->place};
    if (findings_is_repeat(running_item, &kind))
        return;
    const int64_t *size = region->argument->image.size;
    char deed[512];
    if (size[2] > 1 || z)
        snprintf(deed, sizeof deed, "%s pixel (%d, %d, %d) of %s, which has %ld x %ld x %ld",
                 is_write ? "writes" : "reads", x, y, z, region->name, size[0], size[1], size[2]);
    else
        snprintf(deed, sizeof deed, "%s pixel (%d, %d) of %s, which has %ld x %ld",
                 is_write ? "writes" : "reads", x, y, region->name, size[0], size[1]);
    findings_add(running_item, &kind, NULL, deed);
}

static const char *find_text(void *context, uint64_t pointer)
{
    const struct item *item = context;
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, pointer, &offset);
    const char *text = (const char *)run_address(item, pointer, 1);
    return text && memchr(text, 0, region->size_bytes - offset) ? text : NULL;
}

static int print(uint64_t format_pointer, uint64_t arguments_pointer, unsigned size)
{
    struct item *item = running_item;
    const char *format = find_text(item, format_pointer);
    const void *arguments = size ? (const void *)run_address(item, arguments_pointer, size) : "";
    struct buffer *printed = &item->runner->printed;
    bool is_printed = format && arguments && printed->size < PRINTED_LIMIT_BYTES &&
                      printing_format(printed, format, arguments, size, find_text, item);
    return is_printed ? 0 : -1;
}

const struct tool_symbol runtime_symbols[] = {
    {"runtime_item", runtime_item},
    {"runtime_access", runtime_access},
    {"runtime_pause", runtime_pause},
    {"runtime_wait", runtime_wait},
    {"runtime_suspend", runtime_suspend},
    {"runtime_frame", take_frame},
    {"__hetscope_meet", meet},
    {"__hetscope_space_of", get_space},
    {"__hetscope_has_met", has_met},
    {"__hetscope_slot_write", write_slot},
    {"__hetscope_slot_read", read_slot},
    {"__hetscope_image_fact", get_image_fact},
    {"__hetscope_image_fault", report_image_fault},
    {"__hetscope_gamma", tgamma},
    {"__hetscope_printf", print},
    {0},
};
