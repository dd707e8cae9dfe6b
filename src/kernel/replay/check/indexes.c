#include "kernel/replay/check/indexes.h"

#include "kernel/replay/findings.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/values.h"

#include <inttypes.h>

static void check_indexing(struct build *build, const struct site *site, LLVMValueRef indexing)
{
    LLVMValueRef pointer = LLVMGetOperand(site->instruction, site->operand);
    const struct variable *variable = values_variable_of(build, LLVMGetOperand(indexing, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(indexing);
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return;
    LLVMValueRef index = LLVMGetOperand(indexing, 2);
    uint64_t length = LLVMGetArrayLength2(type);
    // A last member of length 0 or 1 stands for an array of any length.
    if (length < 2 || (LLVMIsAConstantInt(index) && LLVMConstIntGetZExtValue(index) < length) ||
        (variable && variable->size_bytes == LLVMABISizeOfType(build->layout, type)))
        return;
    BUILD_CALL(build, site->instruction, "inlined_check_index", index, build_number(build, length),
               build_number(build, (uint64_t)(site - build->sites.items)), pointer);
}

// Of an array or a struct, rather than arithmetic on a pointer, which may roam the whole variable.
static bool selects_part(LLVMValueRef pointer)
{
    return LLVMIsAGetElementPtrInst(pointer) && LLVMGetNumOperands(pointer) == 3 &&
           LLVMIsNull(LLVMGetOperand(pointer, 1));
}

void indexes_instrument(struct build *build)
{
    FOR_EACH (site, &build->sites)
        for (LLVMValueRef pointer = LLVMGetOperand(site->instruction, site->operand);
             site->place && selects_part(pointer); pointer = LLVMGetOperand(pointer, 0))
            check_indexing(build, site, pointer);
}

void check_stray_index(int64_t index, uint64_t length, uint64_t site_number, uint64_t pointer)
{
    struct item *item = running_item;
    const struct site *site = &item->runner->run->build->sites.items[site_number];
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, pointer, &offset);
    struct finding_kind kind = {"out-of-bounds", region->name, site->place};
    // The access itself reports one that leaves the variable too.
    if (!region_holds(region, offset, site->size_bytes) || findings_is_repeat(item, &kind))
        return;
    AUTO_FREE char *deed =
        memory_format("%s element %" PRId64 " of an array within %s, which has %" PRIu64,
                      findings_verb(site->kind), index, region->name, length);
    findings_add(item, &kind, NULL, deed);
}
