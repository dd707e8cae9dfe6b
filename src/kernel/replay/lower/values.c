#include "kernel/replay/lower/values.h"

#include "analysis/text.h"
#include "base/memory.h"
#include "kernel/replay/regions.h"

#include <llvm-c/DebugInfo.h>

value_list values_list_instructions(const struct build *build)
{
    value_list list = {0};
    FOR_EACH (function, &build->functions)
        FOR_EACH_INSTRUCTION (instruction, *function)
            array_push(&list, instruction);
    return list;
}

value_list values_list_calls(const struct build *build, LLVMValueRef caller, const char *name)
{
    value_list list = {0};
    LLVMValueRef callee = LLVMGetNamedFunction(build->module, name);
    FOR_EACH_INSTRUCTION (instruction, caller)
        if (callee && module_callee(instruction) == callee)
            array_push(&list, instruction);
    return list;
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    if (LLVMIsAConstantExpr(value))
        return LLVMGetConstOpcode(value);
    return LLVMIsAInstruction(value) ? LLVMGetInstructionOpcode(value) : 0;
}

// False where an index varies.
static bool add_indexes(const struct build *build, LLVMValueRef indexing, int64_t *offset_bytes)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(indexing);
    for (int operand = 1; operand < LLVMGetNumOperands(indexing); operand++) {
        LLVMValueRef index = LLVMIsAConstantInt(LLVMGetOperand(indexing, operand));
        if (!index)
            return false;
        uint64_t number = (uint64_t)LLVMConstIntGetSExtValue(index);
        uint64_t step;
        if (operand > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            step = LLVMOffsetOfElement(build->layout, type, number);
            type = LLVMStructGetTypeAtIndex(type, number);
        } else {
            type = operand > 1 ? LLVMGetElementType(type) : type;
            step = number * LLVMABISizeOfType(build->layout, type);
        }
        *offset_bytes = (int64_t)((uint64_t)*offset_bytes + step);
    }
    return true;
}

struct pointer_origin values_origin_of(const struct build *build, LLVMValueRef pointer)
{
    struct pointer_origin origin = {pointer, 0, true};
    for (;; origin.base = LLVMGetOperand(origin.base, 0)) {
        LLVMOpcode opcode = opcode_of(origin.base);
        if (opcode == LLVMGetElementPtr)
            origin.is_constant &= add_indexes(build, origin.base, &origin.offset_bytes);
        else if (opcode != LLVMAddrSpaceCast)
            return origin;
    }
}

const struct variable *values_variable_of(const struct build *build, LLVMValueRef base)
{
    if (opcode_of(base) != LLVMIntToPtr || !LLVMIsAConstantInt(LLVMGetOperand(base, 0)))
        return NULL;
    uint64_t pointer = LLVMConstIntGetZExtValue(LLVMGetOperand(base, 0));
    uint64_t variable = region_number(pointer) - build_variable_region(build, 0);
    bool is_start = pointer == region_pointer(region_number(pointer));
    return is_start && variable < build->variables.count ? &build->variables.items[variable] : NULL;
}

bool values_calls(LLVMValueRef instruction, const char *name_prefix)
{
    LLVMValueRef callee = module_callee(instruction);
    return callee && text_after(module_name_of(callee), name_prefix);
}

static bool copy_accesses(LLVMValueRef call, unsigned operand, struct memory_use *use)
{
    if (!values_calls(call, "llvm.mem") || operand > !values_calls(call, "llvm.memset"))
        return false;
    LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
    *use = (struct memory_use){operand ? SITE_READ : SITE_WRITE,
                               size ? LLVMConstIntGetZExtValue(size) : 0};
    return true;
}

bool values_accesses(const struct build *build, LLVMValueRef instruction, unsigned operand,
                     struct memory_use *use)
{
    LLVMOpcode opcode = opcode_of(instruction);
    LLVMValueRef value;
    if (opcode == LLVMLoad && operand == 0) {
        use->kind = SITE_READ;
        value = instruction;
    } else if (opcode == LLVMStore && operand == 1) {
        use->kind = SITE_WRITE;
        value = LLVMGetOperand(instruction, 0);
    } else if ((opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg) && operand == 0) {
        use->kind = SITE_UPDATE;
        value = LLVMGetOperand(instruction, 1);
    } else {
        return opcode == LLVMCall && copy_accesses(instruction, operand, use);
    }
    use->size_bytes = LLVMStoreSizeOfType(build->layout, LLVMTypeOf(value));
    return true;
}

static bool stays_within(const struct build *build, LLVMValueRef pointer, int64_t offset_bytes,
                         uint64_t size_bytes)
{
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned operand = LLVMGetOperandUse(user, 0) != use;
        struct memory_use access;
        int64_t inner = offset_bytes;
        if (LLVMIsAGetElementPtrInst(user)) {
            if (!add_indexes(build, user, &inner) || !stays_within(build, user, inner, size_bytes))
                return false;
        } else if (LLVMGetOperandUse(user, operand) != use ||
                   !values_accesses(build, user, operand, &access) || !access.size_bytes ||
                   (uint64_t)inner > size_bytes ||
                   access.size_bytes > size_bytes - (uint64_t)inner) {
            return false;
        }
    }
    return true;
}

uint64_t values_variable_bytes(const struct build *build, LLVMValueRef variable)
{
    return LLVMABISizeOfType(build->layout, LLVMIsAAllocaInst(variable)
                                                ? LLVMGetAllocatedType(variable)
                                                : LLVMGlobalGetValueType(variable));
}

bool values_is_plain_variable(const struct build *build, LLVMValueRef variable)
{
    // A larger one would not become registers, and must not fill a fiber's stack.
    const uint64_t limit_bytes = 512;
    uint64_t size_bytes = values_variable_bytes(build, variable);
    return size_bytes <= limit_bytes && stays_within(build, variable, 0, size_bytes);
}

LLVMValueRef values_declared_variable(LLVMValueRef instruction, const char **name)
{
    if (!LLVMIsADbgDeclareInst(instruction))
        return NULL;
    LLVMValueRef wrapper = LLVMGetOperand(instruction, 0);
    LLVMValueRef variable = LLVMGetNumOperands(wrapper) ? LLVMGetOperand(wrapper, 0) : NULL;
    // A DILocalVariable's operands start with its scope and its name.
    LLVMValueRef text = LLVMGetOperand(LLVMGetOperand(instruction, 1), 1);
    unsigned length;
    *name = text ? LLVMGetMDString(text, &length) : "";
    return variable ? LLVMIsAAllocaInst(variable) : NULL;
}

unsigned values_space_of(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
}

unsigned values_width_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

LLVMTypeRef values_scalar_of(LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

void values_number_blocks(LLVMValueRef function, struct map *numbers)
{
    uint64_t count = 0;
    FOR_EACH_BLOCK(block, function)
    *map_insert(numbers, (uintptr_t)block) = ++count;
}

void values_build_before(const struct build *build, LLVMValueRef instruction)
{
    LLVMPositionBuilderBefore(build->builder, instruction);
    LLVMSetCurrentDebugLocation2(build->builder, LLVMInstructionGetDebugLoc(instruction));
}

LLVMValueRef values_build_alloca(const struct build *build, LLVMValueRef function, LLVMTypeRef type)
{
    LLVMPositionBuilderBefore(build->builder, module_first_instruction(function));
    LLVMSetCurrentDebugLocation2(build->builder, NULL);
    return LLVMBuildAlloca(build->builder, type, "");
}

LLVMValueRef values_build_offset(const struct build *build, LLVMValueRef pointer,
                                 int64_t offset_bytes)
{
    LLVMValueRef offset = build_number(build, (uint64_t)offset_bytes);
    return offset_bytes ? LLVMBuildGEP2(build->builder, LLVMInt8TypeInContext(build->context),
                                        pointer, &offset, 1, "")
                        : pointer;
}

void values_remove_call_attributes(LLVMValueRef call)
{
    // Index -1 is the function, 0 its result, and the arguments follow.
    for (int index = -1; index <= (int)LLVMGetNumArgOperands(call); index++) {
        unsigned count = LLVMGetCallSiteAttributeCount(call, index);
        if (!count)
            continue;
        AUTO_FREE LLVMAttributeRef *attributes = memory_allocate(count, sizeof(LLVMAttributeRef));
        LLVMGetCallSiteAttributes(call, index, attributes);
        while (count--)
            if (!LLVMIsStringAttribute(attributes[count]))
                LLVMRemoveCallSiteEnumAttribute(call, index,
                                                LLVMGetEnumAttributeKind(attributes[count]));
    }
}

void values_add_attribute(LLVMValueRef function, const char *name)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, 0));
}

void values_remove_attributes(LLVMValueRef function)
{
    for (int index = -1; index <= (int)LLVMCountParams(function); index++) {
        unsigned count = LLVMGetAttributeCountAtIndex(function, index);
        AUTO_FREE LLVMAttributeRef *attributes =
            memory_allocate(count + 1, sizeof(LLVMAttributeRef));
        LLVMGetAttributesAtIndex(function, index, attributes);
        while (count--) {
            unsigned length;
            if (!LLVMIsStringAttribute(attributes[count])) {
                LLVMRemoveEnumAttributeAtIndex(function, index,
                                               LLVMGetEnumAttributeKind(attributes[count]));
                continue;
            }
            const char *name = LLVMGetStringAttributeKind(attributes[count], &length);
            LLVMRemoveStringAttributeAtIndex(function, index, name, length);
        }
    }
    LLVMSetFunctionCallConv(function, LLVMCCallConv);
}
