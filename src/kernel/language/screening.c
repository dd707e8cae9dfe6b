#include "kernel/language/screening.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/language/library.h"
#include "kernel/module.h"

#include <ctype.h>

static bool refuse(LLVMValueRef instruction, const char *what, struct error *error)
{
    if (!instruction || !*module_file_of(instruction))
        return fail(error, "a replay cannot run %s", what);
    return fail(error, "%s:%u: a replay cannot run %s", module_file_of(instruction),
                LLVMGetDebugLocLine(instruction), what);
}

static bool refuse_symbol(LLVMValueRef value, const char *reason, struct error *error)
{
    const char *name = module_name_of(value);
    size_t length = strlen(name);
    if (text_after(name, "_Z") && isdigit((unsigned char)name[2])) {
        char *plain_name;
        length = strtoul(name + 2, &plain_name, 10);
        name = plain_name;
    }
    AUTO_FREE char *what =
        memory_format("code that uses '%.*s', %s", (int)strnlen(name, length), name, reason);
    LLVMUseRef use = LLVMGetFirstUse(value);
    return refuse(use ? LLVMIsAInstruction(LLVMGetUser(use)) : NULL, what, error);
}

static bool is_plain_intrinsic(const char *name)
{
    // clang-format off
    static const char *const stems[] = {
        "dbg", "lifetime", "memcpy", "memmove", "memset", "expect", "is", "fmuladd", "fma", "fabs",
        "sqrt", "floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "copysign",
        "minnum", "maxnum", "sin", "cos", "exp", "exp2", "log", "log2", "log10", "pow", "abs",
        "smin", "smax", "umin", "umax", "ctlz", "cttz", "ctpop", "bswap", "bitreverse", "fshl",
        "fshr", "sadd", "uadd", "ssub", "usub", "smul", "umul", "convert"};
    // clang-format on
    for (size_t index = 0; index < LENGTH(stems); index++) {
        const char *rest = text_after(name + strlen("llvm."), stems[index]);
        if (rest && *rest == '.')
            return true;
    }
    return false;
}

static bool check_name(LLVMValueRef value, struct error *error)
{
    const char *name = module_name_of(value);
    bool is_intrinsic = LLVMIsAFunction(value) && LLVMGetIntrinsicID(value);
    if (library_is_primitive(name) ||
        (text_after(name, "llvm.") && !(is_intrinsic && is_plain_intrinsic(name))))
        return refuse_symbol(value, "which is no part of OpenCL C", error);
    return true;
}

static bool check_instruction(LLVMValueRef instruction, struct error *error)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMCall:
        if (LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
            return refuse(instruction, "inline assembly", error);
        return module_callee(instruction) || refuse(instruction, "a call through a pointer", error);
    case LLVMCallBr:
        return refuse(instruction, "inline assembly", error);
    case LLVMIndirectBr:
        return refuse(instruction, "a computed goto", error);
    case LLVMVAArg:
    case LLVMInvoke:
        return refuse(instruction, "variable arguments or exceptions", error);
    case LLVMAlloca:
        return LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) ||
               refuse(instruction, "an array whose size is not constant", error);
    default:
        return true;
    }
}

bool screening_check_program(LLVMModuleRef module, struct error *error)
{
    size_t assembly_bytes;
    LLVMGetModuleInlineAsm(module, &assembly_bytes);
    if (assembly_bytes)
        return refuse(NULL, "inline assembly", error);
    if (LLVMGetFirstGlobalAlias(module) || LLVMGetFirstGlobalIFunc(module))
        return refuse(NULL, "a program that gives a symbol an alias", error);
    FOR_EACH_GLOBAL (global, module) {
        if (!check_name(global, error))
            return false;
        if (LLVMIsDeclaration(global))
            return refuse_symbol(global, "which the program does not define", error);
    }
    FOR_EACH_FUNCTION (function, module) {
        if (!check_name(function, error))
            return false;
        FOR_EACH_INSTRUCTION (instruction, function)
            if (!check_instruction(instruction, error))
                return false;
    }
    return true;
}

bool screening_check_calls(LLVMModuleRef module, struct error *error)
{
    FOR_EACH_FUNCTION (function, module) {
        const char *name = module_name_of(function);
        if (LLVMIsDeclaration(function) && !library_is_primitive(name) &&
            (!LLVMGetIntrinsicID(function) || text_after(name, "llvm.nvvm.")))
            return refuse_symbol(function, "which neither the program nor hetscope defines", error);
        FOR_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef callee = module_callee(instruction);
            if (callee && LLVMGetCalledFunctionType(instruction) != LLVMGlobalGetValueType(callee))
                return refuse_symbol(callee, "with other types than its definition has", error);
        }
    }
    return true;
}

// The rest say how an argument is passed.
static bool is_promise(LLVMAttributeRef attribute, LLVMAttributeIndex place)
{
    static const char *const kept[] = {"byval", "sret", "align", "signext", "zeroext"};
    if (place == (LLVMAttributeIndex)LLVMAttributeFunctionIndex)
        return true;
    for (size_t index = 0; index < LENGTH(kept) && !LLVMIsStringAttribute(attribute); index++)
        if (LLVMGetEnumAttributeKind(attribute) ==
            LLVMGetEnumAttributeKindForName(kept[index], strlen(kept[index])))
            return false;
    return true;
}

static void drop_promises_at(LLVMValueRef value, LLVMAttributeIndex place)
{
    bool is_call = LLVMIsACallInst(value);
    unsigned count =
        (is_call ? LLVMGetCallSiteAttributeCount : LLVMGetAttributeCountAtIndex)(value, place);
    if (!count)
        return;
    AUTO_FREE LLVMAttributeRef *attributes = memory_allocate(count, sizeof *attributes);
    (is_call ? LLVMGetCallSiteAttributes : LLVMGetAttributesAtIndex)(value, place, attributes);
    for (LLVMAttributeRef *attribute = attributes; attribute < attributes + count; attribute++) {
        if (!is_promise(*attribute, place))
            continue;
        if (LLVMIsStringAttribute(*attribute)) {
            unsigned length;
            const char *key = LLVMGetStringAttributeKind(*attribute, &length);
            (is_call ? LLVMRemoveCallSiteStringAttribute
                     : LLVMRemoveStringAttributeAtIndex)(value, place, key, length);
        } else {
            (is_call ? LLVMRemoveCallSiteEnumAttribute : LLVMRemoveEnumAttributeAtIndex)(
                value, place, LLVMGetEnumAttributeKind(*attribute));
        }
    }
}

static void drop_promises(LLVMValueRef value, unsigned argument_count)
{
    drop_promises_at(value, LLVMAttributeFunctionIndex);
    for (unsigned place = LLVMAttributeReturnIndex; place <= argument_count; place++)
        drop_promises_at(value, place);
}

static void add_attribute(LLVMValueRef function, const char *name)
{
    LLVMContextRef context = LLVMGetModuleContext(LLVMGetGlobalParent(function));
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, 0));
}

void screening_drop_attributes(LLVMModuleRef module)
{
    FOR_EACH_FUNCTION (function, module) {
        if (LLVMGetIntrinsicID(function))
            continue;
        drop_promises(function, LLVMCountParams(function));
        LLVMSetFunctionCallConv(function, LLVMCCallConv);
        add_attribute(function, "nounwind");
        // A program's `sinf` need not be the C library's.
        add_attribute(function, "nobuiltin");
        FOR_EACH_INSTRUCTION (instruction, function) {
            if (LLVMIsACallInst(instruction) && !LLVMIsAIntrinsicInst(instruction)) {
                drop_promises(instruction, LLVMGetNumArgOperands(instruction));
                LLVMSetInstructionCallConv(instruction, LLVMCCallConv);
            }
        }
    }
}
