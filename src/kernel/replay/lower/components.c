#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"

#define WIDTH_LIMIT 16
#define VARYING WIDTH_LIMIT

// On a part's access: the whole's alignment, and the part's offset, or 0 where that varies.
#define VECTOR_NOTE "hetscope.vector"

static unsigned all_components(LLVMValueRef vector)
{
    return (1U << values_width_of(LLVMTypeOf(vector))) - 1;
}

static bool is_vector(LLVMValueRef value)
{
    unsigned width = values_width_of(LLVMTypeOf(value));
    return width > 1 && width <= WIDTH_LIMIT;
}

static LLVMValueRef build_component_address(struct build *build, LLVMValueRef access,
                                            LLVMTypeRef vector, LLVMValueRef index)
{
    LLVMValueRef pointer = LLVMGetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0);
    return LLVMBuildGEP2(build->builder, LLVMGetElementType(vector), pointer, &index, 1, "");
}

static unsigned vector_kind(const struct build *build)
{
    return LLVMGetMDKindIDInContext(build->context, VECTOR_NOTE, strlen(VECTOR_NOTE));
}

// `first` is the part's first component, or VARYING.
static void inherit(struct build *build, LLVMValueRef part, LLVMValueRef whole, LLVMTypeRef vector,
                    unsigned first)
{
    unsigned alignment = LLVMGetAlignment(whole);
    unsigned scalar = LLVMABIAlignmentOfType(build->layout, LLVMGetElementType(vector));
    LLVMSetAlignment(part, first ? LESSER(alignment, scalar) : alignment);
    LLVMSetVolatile(part, LLVMGetVolatile(whole));
    if (LLVMGetAlignment(part) == alignment)
        return;
    LLVMMetadataRef facts[] = {
        LLVMValueAsMetadata(build_number(build, alignment)),
        LLVMValueAsMetadata(build_number(build, first == VARYING ? 0 : first * scalar))};
    LLVMSetMetadata(part, vector_kind(build),
                    LLVMMetadataAsValue(build->context, LLVMMDNodeInContext2(build->context, facts,
                                                                             LENGTH(facts))));
}

LLVMValueRef lower_build_vector_start(struct build *build, const struct site *site,
                                      unsigned *alignment)
{
    LLVMValueRef note = LLVMGetMetadata(site->instruction, vector_kind(build));
    if (!note)
        return NULL;
    *alignment = (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(note, 0));
    int64_t offset_bytes = LLVMConstIntGetSExtValue(LLVMGetOperand(note, 1));
    LLVMValueRef part = LLVMGetOperand(site->instruction, site->operand);
    values_build_before(build, site->instruction);
    if (offset_bytes)
        return values_build_offset(build, part, -offset_bytes);
    return LLVMIsAGetElementPtrInst(part) ? LLVMGetOperand(part, 0) : NULL;
}

// Takes the lowest run of set bits out of `components`.
static unsigned take_run(unsigned *components, unsigned *count)
{
    unsigned first = (unsigned)__builtin_ctz(*components);
    *count = (unsigned)__builtin_ctz(~(*components >> first));
    *components &= ~(((1U << *count) - 1) << first);
    return first;
}

static LLVMValueRef build_moved(struct build *build, LLVMValueRef target, unsigned target_first,
                                LLVMValueRef source, unsigned source_first, unsigned count)
{
    for (unsigned index = 0; index < count; index++) {
        LLVMValueRef component = LLVMBuildExtractElement(
            build->builder, source, build_number(build, source_first + index), "");
        target = LLVMBuildInsertElement(build->builder, target, component,
                                        build_number(build, target_first + index), "");
    }
    return target;
}

static void narrow(struct build *build, LLVMValueRef access, LLVMValueRef vector,
                   unsigned components)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMValueRef loaded = LLVMConstNull(type);
    values_build_before(build, access);
    while (components) {
        unsigned count;
        unsigned first = take_run(&components, &count);
        LLVMTypeRef run_type = LLVMVectorType(LLVMGetElementType(type), count);
        LLVMValueRef address =
            build_component_address(build, access, type, build_number(build, first));
        LLVMValueRef part;
        if (access == vector) {
            part = LLVMBuildLoad2(build->builder, run_type, address, "");
            loaded = build_moved(build, loaded, first, part, 0, count);
        } else {
            LLVMValueRef run = build_moved(build, LLVMConstNull(run_type), 0, vector, first, count);
            part = LLVMBuildStore(build->builder, run, address);
        }
        inherit(build, part, access, type, first);
    }
    if (access == vector)
        LLVMReplaceAllUsesWith(access, loaded);
    LLVMInstructionEraseFromParent(access);
}

static bool follows_without_write(LLVMValueRef load, LLVMValueRef later)
{
    LLVMValueRef next = LLVMGetNextInstruction(load);
    while (next && next != later && !LLVMIsAStoreInst(next) && !LLVMIsACallInst(next))
        next = LLVMGetNextInstruction(next);
    return next == later;
}

// Whether the store puts back what this load read, with nothing written in between.
static bool is_put_back(LLVMValueRef load, LLVMValueRef store)
{
    if (!LLVMIsALoadInst(load) || LLVMGetOperand(load, 0) != LLVMGetOperand(store, 1) ||
        LLVMGetNextUse(LLVMGetFirstUse(load)))
        return false;
    return follows_without_write(load, store);
}

static unsigned shuffled_in(LLVMValueRef shuffle)
{
    unsigned components = 0;
    for (unsigned index = 0; index < LLVMGetNumMaskElements(shuffle); index++) {
        int source = LLVMGetMaskValue(shuffle, index);
        if (source >= 0 && source != (int)index && source < (int)LLVMGetNumMaskElements(shuffle))
            return all_components(shuffle);
        components |= (unsigned)(source >= 0 && source != (int)index) << index;
    }
    return components;
}

// The components that an index names: all of them where it varies.
static unsigned indexed(LLVMValueRef vector, LLVMValueRef index)
{
    uint64_t number = LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index) : WIDTH_LIMIT;
    return number < values_width_of(LLVMTypeOf(vector)) ? 1U << number : all_components(vector);
}

static void narrow_store(struct build *build, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    bool is_insertion = LLVMIsAInsertElementInst(value);
    if (!is_vector(value) || (!is_insertion && !LLVMIsAShuffleVectorInst(value)))
        return;
    LLVMValueRef load = LLVMGetOperand(value, 0);
    if (LLVMTypeOf(load) != LLVMTypeOf(value) || !is_put_back(load, store))
        return;
    unsigned changed = is_insertion ? indexed(value, LLVMGetOperand(value, 2)) : shuffled_in(value);
    if (changed != all_components(value)) {
        narrow(build, store, value, changed);
    } else if (is_insertion) {
        values_build_before(build, store);
        LLVMValueRef address =
            build_component_address(build, store, LLVMTypeOf(value), LLVMGetOperand(value, 2));
        LLVMValueRef part = LLVMBuildStore(build->builder, LLVMGetOperand(value, 1), address);
        inherit(build, part, store, LLVMTypeOf(value), VARYING);
        LLVMInstructionEraseFromParent(store);
    } else {
        return;
    }
    LLVMSetOperand(value, 0, LLVMConstNull(LLVMTypeOf(load)));
}

static unsigned used_by(LLVMValueRef vector, LLVMValueRef user)
{
    if (LLVMIsAExtractElementInst(user))
        return indexed(vector, LLVMGetOperand(user, 1));
    if (!LLVMIsAShuffleVectorInst(user) || LLVMGetOperand(user, 1) == vector)
        return all_components(vector);
    unsigned components = 0;
    for (unsigned index = 0; index < LLVMGetNumMaskElements(user); index++) {
        unsigned source = (unsigned)LLVMGetMaskValue(user, index);
        if (source < values_width_of(LLVMTypeOf(vector)))
            components |= 1U << source;
    }
    return components;
}

// As in v[i]. The index may be worked out after the vector is read, if that writes nothing.
static bool narrow_to_index(struct build *build, LLVMValueRef load)
{
    LLVMUseRef use = LLVMGetFirstUse(load);
    LLVMValueRef extraction = use ? LLVMIsAExtractElementInst(LLVMGetUser(use)) : NULL;
    if (!extraction || LLVMGetNextUse(use) || LLVMIsAConstant(LLVMGetOperand(extraction, 1)) ||
        !follows_without_write(load, extraction))
        return false;
    values_build_before(build, extraction);
    LLVMValueRef address =
        build_component_address(build, load, LLVMTypeOf(load), LLVMGetOperand(extraction, 1));
    LLVMValueRef part = LLVMBuildLoad2(build->builder, LLVMTypeOf(extraction), address, "");
    inherit(build, part, load, LLVMTypeOf(load), VARYING);
    LLVMReplaceAllUsesWith(extraction, part);
    LLVMInstructionEraseFromParent(extraction);
    LLVMInstructionEraseFromParent(load);
    return true;
}

static void narrow_load(struct build *build, LLVMValueRef load)
{
    if (!is_vector(load) || narrow_to_index(build, load))
        return;
    unsigned components = 0;
    FOR_EACH_USE (use, load)
        components |= used_by(load, LLVMGetUser(use));
    if (components != all_components(load))
        narrow(build, load, load, components);
}

void lower_components(struct build *build)
{
    AUTO(array_free) value_list loads = {0};
    AUTO(array_free) value_list stores = {0};
    FOR_EACH (function, &build->functions) {
        if (!build_is_program_function(*function))
            continue;
        FOR_EACH_INSTRUCTION (instruction, *function)
            if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
                array_push(LLVMIsALoadInst(instruction) ? &loads : &stores, instruction);
    }
    FOR_EACH (store, &stores)
        narrow_store(build, *store);
    FOR_EACH (load, &loads)
        narrow_load(build, *load);
}
