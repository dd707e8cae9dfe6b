#include "kernel/analyze/trace_price.h"

#include "base/cleanup.h"
#include "kernel/module.h"

struct pricer trace_pricer_make(LLVMValueRef kernel, const struct target *target)
{
    struct pricer pricer = {target->vendor == VENDOR_AMD};
    AUTO(array_free) ARRAY(LLVMValueRef) pending = {0};
    FOR_EACH_INSTRUCTION (instruction, kernel) {
        LLVMValueRef callee = module_callee(instruction);
        if (LLVMIsAAtomicRMWInst(instruction) ||
            (callee && strstr(module_name_of(callee), "workitem")))
            array_push(&pending, instruction);
    }
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (!(*map_insert(&pricer.varying, (uintptr_t)value))++)
            FOR_EACH_USE (use, value)
                array_push(&pending, LLVMGetUser(use));
    }
    return pricer;
}

void trace_pricer_free(struct pricer *pricer)
{
    map_free(&pricer->varying);
    map_free(&pricer->absorbers);
}

static bool is_logic(LLVMOpcode code)
{
    return code == LLVMAnd || code == LLVMOr || code == LLVMXor;
}

// Both vendors have instructions that multiply, shift or add and then add, or do two bit
// operations.
static bool fuses_into_user(struct pricer *pricer, LLVMValueRef instruction, LLVMOpcode code)
{
    LLVMUseRef use = LLVMGetFirstUse(instruction);
    if (!use || LLVMGetNextUse(use) || map_find(&pricer->absorbers, (uintptr_t)instruction))
        return false;
    LLVMValueRef user = LLVMGetUser(use);
    LLVMOpcode next = LLVMGetInstructionOpcode(user);
    bool fuses = is_logic(code) ? is_logic(next)
                                : (code == LLVMMul || code == LLVMShl || code == LLVMAdd) &&
                                      (next == LLVMAdd || next == LLVMGetElementPtr);
    return fuses && !(*map_insert(&pricer->absorbers, (uintptr_t)user))++;
}

static struct price price_for_each_lane(struct pricer *pricer, LLVMValueRef instruction,
                                        LLVMOpcode code)
{
    if (fuses_into_user(pricer, instruction, code))
        return (struct price){0};
    if (code == LLVMFAdd || code == LLVMFSub || code == LLVMFMul || code == LLVMMul ||
        code == LLVMShl)
        return (struct price){COST_FLOAT, 1, 4};
    if (code == LLVMFDiv || code == LLVMFRem)
        return (struct price){COST_FLOAT, 8, 40};
    if (code >= LLVMUDiv && code <= LLVMSRem)
        return (struct price){COST_INTEGER, LLVMIsConstant(LLVMGetOperand(instruction, 1)) ? 3 : 20,
                              40};
    if (code >= LLVMFPToUI && code <= LLVMFPExt)
        return (struct price){COST_SPECIAL, 1, 12};
    if (code == LLVMGetElementPtr)
        return (struct price){
            COST_FLOAT,
            !LLVMIsConstant(LLVMGetOperand(instruction, LLVMGetNumOperands(instruction) - 1)), 2};
    if (LLVMIsABinaryOperator(instruction) || LLVMIsACmpInst(instruction) || code == LLVMSelect)
        return (struct price){COST_INTEGER, 1, 4};
    return (struct price){0};
}

struct price trace_price(struct pricer *pricer, LLVMValueRef instruction)
{
    struct price price =
        price_for_each_lane(pricer, instruction, LLVMGetInstructionOpcode(instruction));
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(instruction));
    if (pricer->has_scalar_unit && !map_find(&pricer->varying, (uintptr_t)instruction) &&
        (kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind))
        price.cost = COST_OTHER;
    return price;
}
