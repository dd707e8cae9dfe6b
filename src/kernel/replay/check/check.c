#include "kernel/replay/check/check.h"

#include "kernel/replay/check/definedness.h"
#include "kernel/replay/check/guesses.h"
#include "kernel/replay/check/indexes.h"
#include "kernel/replay/check/races.h"
#include "kernel/replay/findings.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/values.h"

static void instrument_fences(struct build *build)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (instruction, &instructions)
        if (LLVMIsAFenceInst(*instruction))
            build_call(build, *instruction, "races_note_fence", NULL, 0);
}

// One barrier in a function that two branches call is two barriers, as are two on one line.
static void instrument_paths(struct build *build)
{
    LLVMValueRef barrier = LLVMGetNamedFunction(build->module, "__hetscope_barrier");
    if (!barrier)
        return;
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    AUTO(map_free) struct map waiting = {0};
    map_insert(&waiting, (uintptr_t)barrier);
    uint64_t step = 0;
    FOR_EACH (call, &instructions) {
        if (!module_callee(*call) || !map_find(&waiting, (uintptr_t)module_callee(*call)))
            continue;
        LLVMValueRef caller = LLVMGetBasicBlockParent(LLVMGetInstructionParent(*call));
        map_insert(&waiting, (uintptr_t)caller);
        if (!build_is_program_function(caller))
            continue;
        step++;
        BUILD_CALL(build, *call, "inlined_move_path", build_number(build, step));
        BUILD_CALL(build, LLVMGetNextInstruction(*call), "inlined_move_path",
                   build_number(build, -step));
    }
}

static void instrument_sites(struct build *build)
{
    guesses_find(build);
    indexes_instrument(build);
    instrument_fences(build);
    instrument_paths(build);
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
    if (region->private_mask)
        definedness_check(item, site, region, offset, size_bytes);
    else if (region->tool_data && is_aligned)
        races_check(item, site, region, offset, size_bytes, value);
    return run_region_start(item, region) + offset;
}

const struct tool check_tool = {
    .symbols = (const struct tool_symbol[]){{"definedness_forget", definedness_forget},
                                            {"check_undefined", check_undefined},
                                            {"check_stray_index", check_stray_index},
                                            {"races_note_fence", races_note_fence},
                                            {0}},
    .instrument_source = definedness_instrument,
    .instrument_sites = instrument_sites,
    .watches_writes = true,
    .watches_variables = true,
    .watches_misaligned = true,
    .start_run = start_run,
    .start_runner = races_start_runner,
    .start_group = start_group,
    .access = check_access,
    .pass_barrier = races_pass_barrier,
};
