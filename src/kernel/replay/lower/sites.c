#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"
#include "kernel/replay/tool.h"

// A larger access has its size checked as it runs, since no stand-in for it is kept.
#define FIXED_SIZE_LIMIT_BYTES ((uint64_t)1 << 20)

static bool is_generic_cast(LLVMValueRef value)
{
    if (LLVMIsAAddrSpaceCastInst(value))
        return values_space_of(value) == SPACE_PRIVATE;
    // A cast of a variable's address has been folded into a constant.
    if (!LLVMIsAConstantExpr(value))
        return false;
    return LLVMGetConstOpcode(value) == LLVMAddrSpaceCast ||
           is_generic_cast(LLVMGetOperand(value, 0));
}

// Private and generic pointers look alike, but without these there are none of the latter.
static bool makes_generic_pointer(LLVMValueRef instruction)
{
    for (int operand = 0; operand < LLVMGetNumOperands(instruction); operand++)
        if (is_generic_cast(LLVMGetOperand(instruction, operand)))
            return true;
    return LLVMIsALoadInst(instruction) &&
           LLVMGetTypeKind(LLVMTypeOf(instruction)) == LLVMPointerTypeKind &&
           values_space_of(instruction) == SPACE_PRIVATE &&
           values_space_of(LLVMGetOperand(instruction, 0)) == SPACE_GLOBAL;
}

static unsigned alignment_of(LLVMValueRef instruction, unsigned operand)
{
    if (!LLVMIsACallInst(instruction))
        return LLVMGetAlignment(instruction);
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(instruction, operand + 1, kind);
    return attribute ? (unsigned)LLVMGetEnumAttributeValue(attribute) : 1;
}

static LLVMAtomicOrdering ordering_of(LLVMValueRef instruction)
{
    if (LLVMIsACallInst(instruction))
        return LLVMAtomicOrderingNotAtomic;
    return LLVMIsAAtomicCmpXchgInst(instruction) ? LLVMGetCmpXchgSuccessOrdering(instruction)
                                                 : LLVMGetOrdering(instruction);
}

static void add_site(struct build *build, LLVMValueRef instruction, unsigned operand,
                     bool has_generic_pointers)
{
    struct memory_use use;
    if (!values_accesses(build, instruction, operand, &use))
        return;
    LLVMValueRef base = values_origin_of(build, LLVMGetOperand(instruction, operand)).base;
    if (LLVMIsAAllocaInst(base))
        return;
    const struct variable *variable = values_variable_of(build, base);
    LLVMAtomicOrdering ordering = ordering_of(instruction);
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    bool is_large_copy = LLVMIsACallInst(instruction) && use.size_bytes > FIXED_SIZE_LIMIT_BYTES;
    struct site site = {
        .place = build_place_of(build, instruction),
        .alignment = alignment_of(instruction, operand),
        .size_bytes = is_large_copy ? 0 : use.size_bytes,
        .kind = use.kind,
        .space = variable ? (unsigned)variable->space : values_space_of(base),
        .is_atomic = ordering != LLVMAtomicOrderingNotAtomic,
        .is_acquiring =
            ordering >= LLVMAtomicOrderingAcquire && ordering != LLVMAtomicOrderingRelease,
        .is_exchange = LLVMIsAAtomicRMWInst(instruction) &&
                       LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpXchg,
        .is_copy = LLVMIsACallInst(instruction) ||
                   (LLVMIsALoadInst(instruction) && kind == LLVMStructTypeKind),
        .is_internal = variable && !build_is_program_function(function),
        .instruction = instruction,
        .operand = operand,
    };
    site.is_generic = has_generic_pointers && !variable && site.space == SPACE_PRIVATE;
    build->largest_access_bytes = GREATER(build->largest_access_bytes, site.size_bytes);
    array_push(&build->sites, site);
}

static bool may_be_written(struct build *build, LLVMValueRef pointer, struct map *seen);

static bool may_write(struct build *build, LLVMUseRef use, struct map *seen)
{
    LLVMValueRef user = LLVMGetUser(use);
    unsigned operand = 0;
    while (LLVMGetOperandUse(user, operand) != use)
        operand++;
    struct memory_use access;
    if (values_accesses(build, user, operand, &access))
        return access.kind != SITE_READ;
    LLVMValueRef callee = module_callee(user);
    if (callee && !LLVMIsDeclaration(callee))
        return may_be_written(build, LLVMGetParam(callee, operand), seen);
    if (LLVMIsAGetElementPtrInst(user) || LLVMIsAAddrSpaceCastInst(user) || LLVMIsAPHINode(user) ||
        LLVMIsASelectInst(user))
        return may_be_written(build, user, seen);
    if (LLVMIsAReturnInst(user)) {
        FOR_EACH_USE (call, LLVMGetBasicBlockParent(LLVMGetInstructionParent(user)))
            if (may_be_written(build, LLVMGetUser(call), seen))
                return true;
        return false;
    }
    return !LLVMIsAICmpInst(user) && !values_calls(user, "__hetscope_");
}

static bool may_be_written(struct build *build, LLVMValueRef pointer, struct map *seen)
{
    if ((*map_insert(seen, (uintptr_t)pointer))++)
        return false;
    FOR_EACH_USE (use, pointer)
        if (may_write(build, use, seen))
            return true;
    return false;
}

void lower_find_sites(struct build *build)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    bool has_generic_pointers = false;
    FOR_EACH (instruction, &instructions)
        has_generic_pointers |=
            is_generic_cast(*instruction) || makes_generic_pointer(*instruction);
    FOR_EACH (instruction, &instructions) {
        add_site(build, *instruction, 1, has_generic_pointers);
        add_site(build, *instruction, 0, has_generic_pointers);
    }
    for (unsigned index = 0; index < build->parameters.count; index++) {
        struct parameter *parameter = &build->parameters.items[index];
        AUTO(map_free) struct map seen = {0};
        parameter->may_be_written =
            !parameter->value_bytes &&
            may_be_written(build, LLVMGetParam(build->kernel, index), &seen);
    }
}

// A type of its own in clang's tree, so that the optimizer knows that a kernel's memory is none of
// the engine's, and keeps the latter in registers.
static LLVMValueRef make_alias_tag(struct build *build)
{
    static const char *const names[] = {"Simple C/C++ TBAA", "omnipotent char", "kernel memory"};
    LLVMMetadataRef zero = LLVMValueAsMetadata(build_number(build, 0));
    LLVMMetadataRef type = NULL;
    for (size_t index = 0; index < LENGTH(names); index++) {
        LLVMMetadataRef name =
            LLVMMDStringInContext2(build->context, names[index], strlen(names[index]));
        type = LLVMMDNodeInContext2(build->context, (LLVMMetadataRef[]){name, type, zero},
                                    type ? 3 : 1);
    }
    return LLVMMetadataAsValue(
        build->context,
        LLVMMDNodeInContext2(build->context, (LLVMMetadataRef[]){type, type, zero}, 3));
}

static LLVMValueRef build_written_value(struct build *build, const struct site *site)
{
    LLVMValueRef instruction = site->instruction;
    if (site->kind != SITE_WRITE || values_calls(instruction, "llvm.memset"))
        return build_number(build, 0);
    if (site->is_copy)
        return LLVMGetOperand(instruction, 1);
    LLVMValueRef value = LLVMGetOperand(instruction, 0);
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
    LLVMValueRef copy = values_build_alloca(build, function, LLVMTypeOf(value));
    values_build_before(build, instruction);
    // Lets all of a function's copies share one place on the stack.
    LLVMValueRef size = build_number(build, site->size_bytes);
    build_call(build, instruction, "llvm.lifetime.start.p0", (LLVMValueRef[]){size, copy}, 2);
    LLVMBuildStore(build->builder, value, copy);
    build_call(build, LLVMGetNextInstruction(instruction), "llvm.lifetime.end.p0",
               (LLVMValueRef[]){size, copy}, 2);
    return copy;
}

static LLVMValueRef build_address(struct build *build, const struct site *site)
{
    const struct tool *tool = build->tool;
    LLVMValueRef instruction = site->instruction;
    LLVMValueRef pointer = LLVMGetOperand(instruction, site->operand);
    struct pointer_origin origin = values_origin_of(build, pointer);
    const struct variable *variable = values_variable_of(build, origin.base);
    LLVMValueRef number = build_number(build, (uint64_t)(site - build->sites.items));
    bool is_fixed = site->size_bytes || !LLVMIsACallInst(instruction);
    LLVMValueRef size =
        is_fixed ? build_number(build, site->size_bytes) : LLVMGetOperand(instruction, 2);
    bool is_write = site->kind != SITE_READ;

    if (tool->shadows_private && site->space == SPACE_PRIVATE && !site->is_generic &&
        !site->is_internal && !LLVMIsACallInst(instruction) && !site->is_copy &&
        site->kind != SITE_UPDATE)
        return BUILD_CALL(build, instruction, "inlined_shadowed", number, origin.base, pointer,
                          size, build_number(build, is_write),
                          build_number(build, site->alignment - 1),
                          build_number(build, build->private_bytes));
    if ((is_write && tool->watches_writes && !site->is_internal) || !is_fixed)
        return BUILD_CALL(build, instruction, "inlined_watched", number, pointer, size,
                          build_written_value(build, site));
    if (variable && origin.is_constant && (!tool->watches_variables || site->is_internal) &&
        (uint64_t)origin.offset_bytes <= variable->size_bytes &&
        site->size_bytes <= variable->size_bytes - (uint64_t)origin.offset_bytes)
        return BUILD_CALL(build, instruction, "inlined_known", origin.base,
                          build_number(build, (uint64_t)origin.offset_bytes));
    return BUILD_CALL(build, instruction, "inlined_checked", number, origin.base, pointer, size,
                      build_number(build, is_write),
                      build_number(build, tool->watches_misaligned ? site->alignment - 1 : 0));
}

// One thread runs all of a group, so an update of local memory needs no lock.
static void unlock(struct build *build, LLVMValueRef update)
{
    static const LLVMOpcode opcodes[] = {
        [LLVMAtomicRMWBinOpAdd] = LLVMAdd, [LLVMAtomicRMWBinOpSub] = LLVMSub,
        [LLVMAtomicRMWBinOpAnd] = LLVMAnd, [LLVMAtomicRMWBinOpOr] = LLVMOr,
        [LLVMAtomicRMWBinOpXor] = LLVMXor,
    };
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(update);
    if (operation >= LENGTH(opcodes) || !opcodes[operation])
        return;
    LLVMBuilderRef builder = build->builder;
    LLVMValueRef address = LLVMGetOperand(update, 0);
    values_build_before(build, update);
    LLVMValueRef old = LLVMBuildLoad2(builder, LLVMTypeOf(update), address, "");
    LLVMValueRef new =
        LLVMBuildBinOp(builder, opcodes[operation], old, LLVMGetOperand(update, 1), "");
    unsigned alias = LLVMGetMDKindIDInContext(build->context, "tbaa", strlen("tbaa"));
    LLVMSetMetadata(old, alias, LLVMGetMetadata(update, alias));
    LLVMSetMetadata(LLVMBuildStore(builder, new, address), alias, LLVMGetMetadata(update, alias));
    LLVMReplaceAllUsesWith(update, old);
    LLVMInstructionEraseFromParent(update);
}

static void check_site(struct build *build, const struct site *site, LLVMValueRef alias_tag)
{
    LLVMValueRef instruction = site->instruction;
    LLVMTypeRef pointer_type = LLVMTypeOf(LLVMGetOperand(instruction, site->operand));
    LLVMValueRef address = build_address(build, site);
    if (LLVMIsACallInst(instruction)) {
        if (!site->size_bytes) {
            LLVMValueRef size = LLVMGetOperand(instruction, 2);
            LLVMValueRef allowed = BUILD_CALL(build, instruction, "inlined_allowed", address, size);
            LLVMSetOperand(instruction, 2,
                           LLVMBuildIntCast2(build->builder, allowed, LLVMTypeOf(size), false, ""));
        }
        values_remove_call_attributes(instruction);
        address = LLVMBuildPointerCast(build->builder, address, pointer_type, "");
    } else if (!site->is_atomic) {
        LLVMSetAlignment(instruction, 1);
    }
    LLVMSetOperand(instruction, site->operand, address);
    LLVMSetMetadata(instruction, LLVMGetMDKindIDInContext(build->context, "tbaa", strlen("tbaa")),
                    alias_tag);
}

void lower_check_sites(struct build *build)
{
    LLVMValueRef alias_tag = make_alias_tag(build);
    FOR_EACH (site, &build->sites)
        check_site(build, site, alias_tag);
    FOR_EACH (site, &build->sites)
        if (site->space == SPACE_LOCAL && site->kind == SITE_UPDATE &&
            LLVMIsAAtomicRMWInst(site->instruction))
            unlock(build, site->instruction);
}
