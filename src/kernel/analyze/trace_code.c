#include "kernel/analyze/trace_code.h"

#include "analysis/opcodes.h"
#include "analysis/text.h"
#include "kernel/analyze/trace_price.h"
#include "kernel/module.h"

#include <llvm-c/Target.h>
#include <math.h>

struct builder {
    struct trace_code *code;
    LLVMTargetDataRef layout;
    struct pricer pricer;
    int64_t region_count;
};

static int bits_of(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMHalfTypeKind || kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind)
        return 0;
    return kind == LLVMIntegerTypeKind ? (int)LESSER(LLVMGetIntTypeWidth(type), 64u) : 64;
}

static struct value new_region(struct builder *builder, enum space space)
{
    int64_t region = ++builder->region_count & 0xffff;
    return (struct value){.integer = (int64_t)space << SPACE_SHIFT | region << REGION_SHIFT |
                                     REGION_START};
}

static enum space space_of_pointer(LLVMValueRef pointer)
{
    return LLVMGetPointerAddressSpace(LLVMTypeOf(pointer)) == 3 ? SPACE_LOCAL : SPACE_GLOBAL;
}

static uint32_t add_value(struct trace_code *code, struct value value)
{
    array_push(&code->values, value);
    return (uint32_t)code->values.count - 1;
}

// A constant address counts as the start of its variable, which leaves patterns of access alone.
static uint32_t slot_of(struct builder *builder, LLVMValueRef source)
{
    while (LLVMIsAConstantExpr(source))
        source = LLVMGetOperand(source, 0);
    const uint64_t *known = map_find(&builder->code->slots, (uintptr_t)source);
    if (known)
        return (uint32_t)*known;
    struct value value = {0};
    LLVMBool loses_precision;
    if (LLVMIsAConstantInt(source) && LLVMGetIntTypeWidth(LLVMTypeOf(source)) <= 64)
        value.integer = LLVMConstIntGetSExtValue(source);
    else if (LLVMIsAConstantFP(source))
        value.real = LLVMConstRealGetDouble(source, &loses_precision);
    else if (LLVMIsAGlobalVariable(source))
        value = new_region(builder, space_of_pointer(source));
    return *map_insert(&builder->code->slots, (uintptr_t)source) = add_value(builder->code, value);
}

static void add_operand(struct builder *builder, uint32_t slot, int64_t detail)
{
    array_push(&builder->code->operands, (struct operand){slot, detail});
}

static int64_t block_number(const struct builder *builder, LLVMBasicBlockRef block)
{
    return (int64_t)*map_insert(&builder->code->slots, (uintptr_t)block);
}

static void add_constant(struct builder *builder, struct value value)
{
    add_operand(builder, add_value(builder->code, value), 1);
}

static void add_indexes(struct builder *builder, LLVMValueRef address)
{
    LLVMTypeRef type = LLVMGetGEPSourceElementType(address);
    add_operand(builder, slot_of(builder, LLVMGetOperand(address, 0)), 1);
    for (int position = 1; position < LLVMGetNumOperands(address); position++) {
        LLVMValueRef index = LLVMGetOperand(address, position);
        if (position > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = LLVMIsAConstantInt(index) ? LLVMConstIntGetZExtValue(index) : 0;
            add_constant(builder, (struct value){.integer = (int64_t)LLVMOffsetOfElement(
                                                     builder->layout, type, field)});
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        type = position > 1 ? LLVMGetElementType(type) : type;
        add_operand(builder, slot_of(builder, index),
                    (int64_t)LLVMABISizeOfType(builder->layout, type));
    }
}

// A branch's operands are its condition, with the default block, and then its cases.
static void add_successors(struct builder *builder, LLVMValueRef branch)
{
    bool is_switch = LLVMIsASwitchInst(branch);
    bool is_conditional = is_switch || LLVMIsConditional(branch);
    add_operand(builder, is_conditional ? slot_of(builder, LLVMGetOperand(branch, 0)) : SLOT_ZERO,
                block_number(builder, LLVMGetSuccessor(branch, 0)));
    for (unsigned index = 1; index < LLVMGetNumSuccessors(branch); index++)
        add_operand(builder,
                    is_switch ? slot_of(builder, LLVMGetOperand(branch, 2 * index)) : SLOT_ZERO,
                    block_number(builder, LLVMGetSuccessor(branch, index)));
}

static const struct intrinsic {
    const char *patterns; // after "llvm."
    int code;
    int slot; // of dimension x, for LLVMFreeze, which copies
    struct price price;
} intrinsics[] = {
    {"*.sreg.tid.? *.workitem.id.?", LLVMFreeze, SLOT_LOCAL_ID, {COST_OTHER, 1, 20}},
    {"*.sreg.ctaid.? *.workgroup.id.?", LLVMFreeze, SLOT_GROUP_ID, {COST_OTHER, 1, 20}},
    {"*.sreg.ntid.?", LLVMFreeze, SLOT_LOCAL_SIZE},
    {"*.sreg.nctaid.?", LLVMFreeze, SLOT_GROUP_COUNT},
    {"fmuladd.* fma.*", ACTION_MULTIPLY_ADD, 0, {COST_FLOAT, 1, 4}},
    {"smin.*", ACTION_SIGNED_MIN, 0, {COST_INTEGER, 1, 4}},
    {"smax.*", ACTION_SIGNED_MAX, 0, {COST_INTEGER, 1, 4}},
    {"umin.*", ACTION_UNSIGNED_MIN, 0, {COST_INTEGER, 1, 4}},
    {"umax.*", ACTION_UNSIGNED_MAX, 0, {COST_INTEGER, 1, 4}},
    {"*barrier* *.bar.*", ACTION_BARRIER, 0, {COST_OTHER, 1, 30}},
    {"*sqrt* *rsq* *rcp* *sin* *cos* *exp2* *ex2* *log* *lg2*",
     ACTION_GUESS,
     0,
     {COST_SPECIAL, 1, 20}},
    {"lifetime.* assume fabs.* experimental.* dbg.*", ACTION_GUESS},
    {"*", ACTION_GUESS, 0, {COST_INTEGER, 1, 4}},
};

static struct price decode_call(struct builder *builder, LLVMValueRef call, struct action *action)
{
    LLVMValueRef callee = module_callee(call);
    const char *name = callee ? text_after(module_name_of(callee), "llvm.") : NULL;
    if (name && opcodes_match("amdgcn.implicitarg.ptr amdgcn.dispatch.ptr", name)) {
        action->code = LLVMFreeze;
        add_constant(builder,
                     new_region(builder, strstr(name, "impl") ? SPACE_IMPLICIT : SPACE_PACKET));
        return (struct price){0};
    }
    const struct intrinsic *intrinsic = intrinsics;
    while (!opcodes_match(intrinsic->patterns, name ?: ""))
        intrinsic++;
    action->code = intrinsic->code;
    if (name && action->code == LLVMFreeze)
        add_operand(builder, intrinsic->slot + (unsigned)(name[strlen(name) - 1] - 'x') % 3, 1);
    for (unsigned index = 0; index < LLVMGetNumArgOperands(call); index++)
        add_operand(builder, slot_of(builder, LLVMGetOperand(call, index)), 1);
    struct price price = intrinsic->price;
    if (callee && !name) {
        builder->code->has_calls = true;
        FOR_EACH_INSTRUCTION (instruction, callee)
            price.count++;
    }
    return price;
}

static uint64_t base_of(LLVMValueRef address)
{
    if (!LLVMIsAGetElementPtrInst(address))
        return map_hash((uintptr_t)address);
    uint64_t base = 0;
    for (int index = 0; index < LLVMGetNumOperands(address); index++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(address, index)))
            base += base_of(LLVMGetOperand(address, index));
    return base;
}

static struct price decode_access(struct builder *builder, LLVMValueRef instruction,
                                  struct action *action)
{
    bool is_store = action->code == LLVMStore;
    action->code = action->code == LLVMAtomicCmpXchg ? LLVMAtomicRMW : action->code;
    LLVMValueRef data =
        action->code == LLVMLoad ? instruction : LLVMGetOperand(instruction, !is_store);
    add_operand(builder, slot_of(builder, LLVMGetOperand(instruction, is_store)), 1);
    if (data != instruction)
        add_operand(builder, slot_of(builder, data), 1);
    struct trace_code *code = builder->code;
    action->access = (int)code->accesses.count;
    array_push(&code->accesses, (struct memory_access){
                                    action->code, (uint32_t)code->blocks.count - 1,
                                    (int64_t)LLVMStoreSizeOfType(builder->layout, LLVMTypeOf(data)),
                                    base_of(LLVMGetOperand(instruction, is_store))});
    return (struct price){COST_OTHER, 1};
}

static struct price decode(struct builder *builder, LLVMValueRef instruction, struct action *action)
{
    LLVMOpcode code = action->code;
    if (code == LLVMCall)
        return decode_call(builder, instruction, action);
    if (code == LLVMLoad || code == LLVMStore || code == LLVMAtomicRMW || code == LLVMAtomicCmpXchg)
        return decode_access(builder, instruction, action);
    if (code == LLVMBr || code == LLVMSwitch) {
        add_successors(builder, instruction);
        return (struct price){COST_OTHER, LLVMGetNumSuccessors(instruction) > 1};
    }
    if (code == LLVMAlloca) {
        action->code = LLVMFreeze;
        add_constant(builder, new_region(builder, SPACE_PRIVATE));
    } else if (code == LLVMGetElementPtr) {
        add_indexes(builder, instruction);
    } else {
        for (int index = 0; index < LLVMGetNumOperands(instruction); index++)
            add_operand(builder, slot_of(builder, LLVMGetOperand(instruction, index)),
                        code == LLVMPHI
                            ? block_number(builder, LLVMGetIncomingBlock(instruction, index))
                            : 1);
    }
    return trace_price(&builder->pricer, instruction);
}

static void add_action(struct builder *builder, LLVMValueRef instruction, struct trace_block *block)
{
    struct trace_code *code = builder->code;
    LLVMTypeRef type = LLVMTypeOf(instruction);
    struct action action = {LLVMGetInstructionOpcode(instruction),
                            slot_of(builder, instruction),
                            (uint32_t)code->operands.count,
                            .bits = bits_of(type),
                            .access = -1,
                            .line = LLVMGetDebugLocLine(instruction)};
    if (LLVMIsACmpInst(instruction) || LLVMIsACastInst(instruction))
        action.operand_bits = bits_of(LLVMTypeOf(LLVMGetOperand(instruction, 0)));
    action.predicate = LLVMIsAICmpInst(instruction)   ? (int)LLVMGetICmpPredicate(instruction)
                       : LLVMIsAFCmpInst(instruction) ? (int)LLVMGetFCmpPredicate(instruction)
                                                      : 0;
    struct price price = decode(builder, instruction, &action);
    // Vectors are paid for, and not followed.
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind && action.access < 0) {
        price.count *= (int)LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
        action.code = action.code == LLVMPHI ? LLVMPHI : ACTION_GUESS;
    }
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind && price.cost == COST_FLOAT)
        price = (struct price){COST_DOUBLE, price.count, 2 * price.latency_cycles};
    action.operand_count = (uint32_t)code->operands.count - action.first_operand;
    action.latency_cycles = price.latency_cycles;
    block->phi_count += action.code == LLVMPHI;
    block->costs[price.cost] += price.count;
    block->issue_cycles += price.count;
    array_push(&code->actions, action);
}

static struct value parse_value(const char *text, LLVMTypeRef type)
{
    int bits = bits_of(type);
    if (*text != '#') {
        double number = strtod(text, NULL);
        return bits ? (struct value){.integer = trace_signed(
                                         (int64_t)fmax(fmin(number, 9e18), -9e18), bits)}
                    : (struct value){.real = number};
    }
    struct value value = {.integer = trace_signed(strtoull(text + 1, NULL, 16), bits ?: 64)};
    float single;
    memcpy(&single, &value.integer, sizeof single);
    return LLVMGetTypeKind(type) == LLVMFloatTypeKind ? (struct value){.real = single} : value;
}

static void add_argument(struct builder *builder, LLVMValueRef kernel, unsigned index,
                         const struct kernel_launch *launch)
{
    LLVMValueRef argument = LLVMGetParam(kernel, index);
    const char *name = module_kernel_text(kernel, "kernel_arg_name", index);
    const char *given = job_find_argument(launch, name, index);
    bool is_real = !bits_of(LLVMTypeOf(argument));
    struct value value = {.is_guess = !given};
    if (LLVMGetTypeKind(LLVMTypeOf(argument)) == LLVMPointerTypeKind)
        value = new_region(builder, space_of_pointer(argument));
    else if (given)
        value = parse_value(given, LLVMTypeOf(argument));
    else if (is_real)
        value.real = 0.5;
    else
        value.integer = INT16_MAX;
    if (value.is_guess && !is_real && LLVMGetFirstUse(argument))
        array_push(&builder->code->unset_arguments, name);
    *map_insert(&builder->code->slots, (uintptr_t)argument) = add_value(builder->code, value);
}

void trace_code_build(LLVMValueRef kernel, const struct kernel_launch *launch,
                      const struct target *target, struct trace_code *code)
{
    struct builder builder = {code, LLVMGetModuleDataLayout(LLVMGetGlobalParent(kernel)),
                              trace_pricer_make(kernel, target)};
    while (code->values.count <= SLOT_ZERO)
        add_value(code, (struct value){0});
    for (unsigned index = 0; index < LLVMCountParams(kernel); index++)
        add_argument(&builder, kernel, index, launch);
    uint64_t count = 0;
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(kernel); block;
         block = LLVMGetNextBasicBlock(block))
        *map_insert(&code->slots, (uintptr_t)block) = count++;
    FOR_EACH_INSTRUCTION (instruction, kernel) {
        if (!LLVMGetPreviousInstruction(instruction))
            array_push(&code->blocks, (struct trace_block){(uint32_t)code->actions.count});
        add_action(&builder, instruction, &code->blocks.items[code->blocks.count - 1]);
    }
    trace_pricer_free(&builder.pricer);
}

void trace_code_free(struct trace_code *code)
{
    array_free(&code->values);
    array_free(&code->operands);
    array_free(&code->actions);
    array_free(&code->blocks);
    array_free(&code->accesses);
    array_free(&code->unset_arguments);
    map_free(&code->slots);
}
