#include "kernel/replay/check/check.h"

#include "kernel/replay/check/copies.h"
#include "kernel/replay/check/definedness.h"
#include "kernel/replay/check/guesses.h"
#include "kernel/replay/check/indexes.h"
#include "kernel/replay/check/paths.h"
#include "kernel/replay/check/races.h"
#include "kernel/replay/findings.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

static void instrument_fences(struct build *build)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (instruction, &instructions)
        if (LLVMIsAFenceInst(*instruction))
            build_call(build, *instruction, "races_note_fence", NULL, 0);
}

// An access to v.y is aligned as a scalar is, but the source asks for an aligned v.
static void instrument_components(struct build *build)
{
    FOR_EACH (site, &build->sites) {
        unsigned alignment;
        LLVMValueRef vector = lower_build_vector_start(build, site, &alignment);
        if (vector)
            BUILD_CALL(build, site->instruction, "inlined_check_vector", vector,
                       build_number(build, alignment),
                       build_number(build, (uint64_t)(site - build->sites.items)));
    }
}

static void instrument_sites(struct build *build)
{
    guesses_find(build);
    indexes_instrument(build);
    instrument_fences(build);
    instrument_components(build);
    paths_instrument(build);
}

static void start_run(struct run *run)
{
    races_start_run(run);
    FOR_EACH (region, &run->regions)
        if (region->private_mask || !region->can_read)
            region->unwatched_read_bytes = 0;
}

static void start_group(struct runner *runner)
{
    races_start_group(runner);
    if (definedness_policy.junk)
        memset(runner->local_memory, definedness_policy.junk, runner->run->local_bytes);
}

static __attribute__((noinline)) void report_misuse(struct item *item, const struct site *site,
                                                    const struct region *region, uint64_t offset,
                                                    uint64_t size_bytes, const char *rule)
{
    struct finding_kind kind = {rule, region->name, findings_place(item, site)};
    if (findings_is_repeat(item, &kind))
        return;
    AUTO(buffer_free) struct buffer deed = {0};
    buffer_format(&deed, "%s ", findings_verb(site->kind));
    if (strcmp(rule, "misaligned") == 0) {
        buffer_format(&deed,
                      "%lu bytes at offset %lu of %s, which is no multiple of their alignment, %u",
                      size_bytes, offset, region->name, site->alignment);
    } else {
        findings_name_part(&deed, region, offset, size_bytes);
        buffer_append_text(
            &deed, strcmp(rule, "write-only") == 0   ? ", which was created with CL_MEM_WRITE_ONLY"
                   : region->space == SPACE_CONSTANT ? ", which is constant"
                                                     : ", which was created with CL_MEM_READ_ONLY");
    }
    findings_add(item, &kind, NULL, deed.data);
}

void check_misaligned_vector(uint64_t start, uint64_t alignment, uint64_t site_number)
{
    struct item *item = running_item;
    const struct site *site = &item->runner->run->build->sites.items[site_number];
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, start, &offset);
    struct finding_kind kind = {"misaligned", region->name, site->place};
    // The access itself reports a wild pointer, and one that is misaligned for a scalar too.
    if (!region_holds(region, offset, 1) || start & (site->alignment - 1) ||
        findings_is_repeat(item, &kind))
        return;
    AUTO_FREE char *deed = memory_format(
        "%s part of a vector at offset %lu of %s, which is no multiple of its alignment, %lu",
        findings_verb(site->kind), offset, region->name, alignment);
    findings_add(item, &kind, NULL, deed);
}

static uint8_t *check_access(struct item *item, const struct site *site, uint64_t pointer,
                             uint64_t size_bytes, const void *value)
{
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, pointer, &offset);
    if (UNLIKELY(!region_holds(region, offset, size_bytes) || !size_bytes))
        return run_access(item, site, pointer, size_bytes);
    bool is_aligned = !(pointer & (site->alignment - 1));
    if (UNLIKELY(!is_aligned))
        report_misuse(item, site, region, offset, size_bytes, "misaligned");
    if (UNLIKELY(!region->can_write) && site->kind != SITE_READ)
        report_misuse(item, site, region, offset, size_bytes, "read-only");
    if (UNLIKELY(!region->can_read) && site->kind != SITE_WRITE)
        report_misuse(item, site, region, offset, size_bytes, "write-only");
    if (UNLIKELY(site->is_copy) && site->size_bytes && is_aligned)
        return copies_access(item, site, region, offset, value);
    if (region->private_mask)
        definedness_check(item, site, region, offset, size_bytes);
    else if (region->tool_data && is_aligned)
        races_check(item, site, region, offset, size_bytes, value);
    if (UNLIKELY(definedness_policy.junk) && region->memory && site->kind == SITE_READ &&
        site->size_bytes)
        return copies_read_with_junk(item, region, offset, size_bytes);

    return run_region_start(item, region) + offset;
}

const struct tool check_tool = {
    .symbols = (const struct tool_symbol[]){{"definedness_forget", definedness_forget},
                                            {"copies_return", copies_return},
                                            {"copies_receive", copies_receive},
                                            {"check_undefined", check_undefined},
                                            {"check_stray_index", check_stray_index},
                                            {"check_misaligned_vector", check_misaligned_vector},
                                            {"races_note_fence", races_note_fence},
                                            {0}},
    .instrument_source = definedness_instrument,
    .instrument_sites = instrument_sites,
    .watches_writes = true,
    .watches_variables = true,
    .watches_misaligned = true,
    .shadows_private = true,
    .start_run = start_run,
    .start_runner = races_start_runner,
    .start_group = start_group,
    .rest = races_rest,
    .access = check_access,
    .pass_barrier = races_pass_barrier,
};
