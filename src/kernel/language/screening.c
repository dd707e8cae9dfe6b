#include "kernel/language/screening.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/language/library.h"
#include "kernel/module.h"

#include <ctype.h>

static bool refuse(LLVMValueRef instruction, const char *what, struct error *error)
{
    const char *remedy = "build the kernel in plain OpenCL C, or leave it out with --kernel";
    if (!instruction || !*module_file_of(instruction))
        return fail_with_remedy(error, remedy, "a replay cannot run %s", what);
    return fail_with_remedy(error, remedy, "%s:%u: a replay cannot run %s",
                            module_file_of(instruction), LLVMGetDebugLocLine(instruction), what);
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

static bool is_assembly(LLVMValueRef instruction)
{
    return LLVMIsACallBrInst(instruction) ||
           (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)));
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
            if (is_assembly(instruction))
                return refuse(instruction, "inline assembly", error);
    }
    return true;
}

bool screening_check_linked(LLVMModuleRef module, struct error *error)
{
    FOR_EACH_FUNCTION (function, module) {
        const char *name = module_name_of(function);
        if (LLVMIsDeclaration(function) && !library_is_primitive(name) &&
            (!LLVMGetIntrinsicID(function) || text_after(name, "llvm.nvvm.")))
            return refuse_symbol(function, "which neither the program nor hetscope defines", error);
    }
    return true;
}
