#include "kernel/replay/check/definedness.h"

#include "kernel/replay/check/copies.h"
#include "kernel/replay/findings.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/values.h"

#include <llvm-c/DebugInfo.h>

struct definedness_policy definedness_policy;

struct shadowed {
    LLVMValueRef shadow;
    const char *name;
};

// A parameter is stored before it is declared, and most variables straight after.
static bool starts_defined(const struct build *build, LLVMValueRef declaration,
                           LLVMValueRef variable)
{
    LLVMBasicBlockRef entry = LLVMGetInstructionParent(variable);
    FOR_EACH_USE (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (values_calls(user, "llvm.memcpy") && LLVMGetInstructionParent(user) == entry &&
            !LLVMGetDebugLocLine(user))
            return true;
    }
    LLVMValueRef previous = LLVMGetPreviousInstruction(declaration);
    if (previous && LLVMIsAStoreInst(previous) && LLVMGetOperand(previous, 1) == variable)
        return true;
    for (LLVMValueRef next = declaration; (next = LLVMGetNextInstruction(next));) {
        for (int operand = 0; operand < LLVMGetNumOperands(next); operand++) {
            struct memory_use use;
            if (LLVMGetOperand(next, operand) == variable)
                return values_accesses(build, next, operand, &use) && use.kind == SITE_WRITE &&
                       use.size_bytes == values_variable_bytes(build, variable);
        }
    }
    return false;
}

static LLVMTypeRef shadow_type(const struct build *build, uint64_t size_bytes)
{
    return LLVMIntTypeInContext(build->context, (unsigned)size_bytes * 8);
}

static void build_fill(struct build *build, LLVMValueRef pointer, unsigned byte,
                       uint64_t size_bytes)
{
    LLVMBuildMemSet(build->builder, pointer,
                    LLVMConstInt(LLVMInt8TypeInContext(build->context), byte, false),
                    build_number(build, size_bytes), 1);
}

// The shadow becomes registers along with its variable, and most of the checks then fold away.
static void shadow_uses(struct build *build, LLVMValueRef pointer, const struct shadowed *variable)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        struct memory_use access;
        if (!values_accesses(build, user, LLVMGetOperandUse(user, 0) != use, &access)) {
            shadow_uses(build, user, variable);
            continue;
        }
        bool is_copy =
            LLVMGetTypeKind(LLVMTypeOf(user)) == LLVMStructTypeKind || LLVMIsACallInst(user);
        if (access.kind == SITE_READ && is_copy)
            continue;
        values_build_before(build, user);
        LLVMValueRef shadow = values_build_offset(build, variable->shadow,
                                                  values_origin_of(build, pointer).offset_bytes);
        if (access.kind != SITE_READ) {
            build_fill(build, shadow, 0, access.size_bytes);
            continue;
        }
        LLVMTypeRef type = shadow_type(build, access.size_bytes);
        LLVMValueRef bytes = LLVMBuildLoad2(build->builder, type, shadow, "");
        LLVMSetAlignment(bytes, 1);
        BUILD_CALL(build, user, "inlined_check_defined",
                   LLVMBuildICmp(build->builder, LLVMIntEQ, bytes, LLVMConstAllOnes(type), ""),
                   build_number(build, build_place_of(build, user)),
                   build_number(build, (uintptr_t)variable->name));
    }
}

static void shadow_variable(struct build *build, LLVMValueRef variable, const char *name,
                            LLVMValueRef declaration)
{
    uint64_t size_bytes = values_variable_bytes(build, variable);
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(variable));
    LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(build->context), size_bytes);
    struct shadowed shadowed = {values_build_alloca(build, function, type),
                                arena_copy_text(&build->arena, name)};
    shadow_uses(build, variable, &shadowed);
    values_build_before(build, declaration);
    build_fill(build, shadowed.shadow, UNDEFINED, size_bytes);
    LLVMValueRef junk = BUILD_CALL(build, declaration, "inlined_read_byte",
                                   build_number(build, (uintptr_t)&definedness_policy.junk));
    LLVMBuildMemSet(build->builder, variable, junk, build_number(build, size_bytes), 1);
}

// Where a function has not just one `return`, at its end, clang keeps the result in a variable. It
// is the first, and no declaration names it.
static void instrument_result(struct build *build, LLVMValueRef function)
{
    LLVMValueRef variable = LLVMIsAAllocaInst(module_first_instruction(function));
    if (!variable || !build_is_program_function(function) ||
        !values_is_plain_variable(build, variable) ||
        LLVMGetTypeKind(LLVMGetAllocatedType(variable)) == LLVMStructTypeKind)
        return;
    bool is_returned = false;
    FOR_EACH_INSTRUCTION (instruction, function) {
        if (values_declared_variable(instruction, &(const char *){0}) == variable)
            return;
        LLVMValueRef load = LLVMIsAReturnInst(instruction) && LLVMGetNumOperands(instruction)
                                ? LLVMIsALoadInst(LLVMGetOperand(instruction, 0))
                                : NULL;
        is_returned |= load && LLVMGetOperand(load, 0) == variable;
    }
    // A DISubprogram's operands start with its file, its scope and its name.
    LLVMValueRef subprogram = LLVMMetadataAsValue(build->context, LLVMGetSubprogram(function));
    LLVMValueRef text = LLVMGetOperand(subprogram, 2);
    AUTO_FREE char *name =
        memory_format("the result of %s", text ? LLVMGetMDString(text, &(unsigned){0}) : "a block");
    if (is_returned)
        shadow_variable(build, variable, name, LLVMGetNextInstruction(variable));
}

static void instrument_declaration(struct build *build, LLVMValueRef declaration)
{
    const char *name;
    LLVMValueRef variable = values_declared_variable(declaration, &name);
    if (!variable || !values_variable_bytes(build, variable) ||
        starts_defined(build, declaration, variable))
        return;
    if (values_is_plain_variable(build, variable))
        shadow_variable(build, variable, name, declaration);
    else
        BUILD_CALL(build, declaration, "definedness_forget", variable,
                   build_number(build, values_variable_bytes(build, variable)));
}

void definedness_instrument(struct build *build)
{
    copies_instrument(build);
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    FOR_EACH (function, &build->functions)
        instrument_result(build, *function);
    FOR_EACH (instruction, &instructions)
        instrument_declaration(build, *instruction);
}

void definedness_forget(uint64_t pointer, uint64_t size_bytes)
{
    struct item *item = running_item;
    uint8_t *variable = run_address(item, pointer, size_bytes);
    memset(variable, definedness_policy.junk, size_bytes);
    memset(definedness_shadow(item, variable), UNDEFINED, size_bytes);
}

static bool is_spared(void)
{
    if (!definedness_policy.has_read_variable)
        definedness_policy.has_read_variable = true;
    return definedness_policy.spares_variables;
}

void check_undefined(uint64_t place, const char *name)
{
    struct finding_kind kind = {"uninitialized", name, (uint32_t)place};
    if (is_spared() || findings_is_repeat(running_item, &kind))
        return;
    AUTO_FREE char *deed = memory_format("reads %s, which has not been given a value", name);
    findings_add(running_item, &kind, NULL, deed);
}

void definedness_report(struct item *item, const struct site *site, const struct region *region,
                        uint64_t offset, uint64_t size_bytes, bool is_copied)
{
    struct finding_kind kind = {"uninitialized", region->name, findings_place(item, site)};
    // A buffer that is all hole needs no trial, and an update of a copy would find no junk in one.
    bool needs_trial = !region->memory || (is_copied ? site->kind == SITE_READ
                                                     : holes_bytes(&region->memory->holes) <
                                                           region->memory->size_bytes);
    if (site->is_copy || (needs_trial && is_spared()) || findings_is_repeat(item, &kind))
        return;
    AUTO(buffer_free) struct buffer deed = {0};
    buffer_format(&deed, "%s ", findings_verb(site->kind));
    findings_name_part(&deed, region, offset, size_bytes);
    buffer_append_text(&deed, region->space == SPACE_PRIVATE ? ", which has not been given a value"
                              : region->space == SPACE_LOCAL
                                  ? ", which no work-item of its group has written"
                              : is_copied ? ", which is a copy of what had not been given a value"
                                          : ", which neither the host nor a kernel has written");
    findings_add(item, &kind, NULL, deed.data);
}

void definedness_check(struct item *item, const struct site *site, const struct region *region,
                       uint64_t offset, uint64_t size_bytes)
{
    uint8_t *shadow = definedness_shadow(item, run_region_start(item, region) + offset);
    if (site->kind != SITE_READ)
        memset(shadow, 0, size_bytes);
    else if (UNLIKELY(*shadow) && !memchr(shadow, 0, size_bytes))
        definedness_report(item, site, region, offset, size_bytes, false);
}
