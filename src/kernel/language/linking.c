#include "kernel/language/linking.h"

#include "kernel/module.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

// Without a handler, LLVM ends the process on an error.
struct listener {
    LLVMContextRef context;
    LLVMDiagnosticHandler former_handler;
    void *former_data;
};

static void keep_error(LLVMDiagnosticInfoRef diagnostic, void *error)
{
    if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError)
        return;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    error_set(error, false, "", "cannot link the program: %s", text);
    LLVMDisposeMessage(text);
}

static struct listener listener_start(LLVMContextRef context, struct error *error)
{
    struct listener listener = {context, LLVMContextGetDiagnosticHandler(context),
                                LLVMContextGetDiagnosticContext(context)};
    error_set(error, false, "", "cannot link the program");
    LLVMContextSetDiagnosticHandler(context, keep_error, error);
    return listener;
}

static void listener_stop(const struct listener *listener)
{
    LLVMContextSetDiagnosticHandler(listener->context, listener->former_handler,
                                    listener->former_data);
}

bool linking_open(LLVMContextRef context, const void *bitcode, size_t size, LLVMModuleRef *module,
                  struct error *error)
{
    LLVMMemoryBufferRef memory = LLVMCreateMemoryBufferWithMemoryRange(bitcode, size, "", false);
    struct listener listener = listener_start(context, error);
    bool has_failed = LLVMGetBitcodeModuleInContext2(context, memory, module);
    listener_stop(&listener);
    if (has_failed)
        LLVMDisposeMemoryBuffer(memory);
    return !has_failed;
}

bool linking_take_all(LLVMModuleRef module, LLVMModuleRef source, struct error *error)
{
    struct listener listener = listener_start(LLVMGetModuleContext(module), error);
    bool has_failed = LLVMLinkModules2(module, source);
    listener_stop(&listener);
    return !has_failed;
}

static void make_optional(LLVMValueRef value)
{
    LLVMLinkage linkage = LLVMGetLinkage(value);
    if (!LLVMIsDeclaration(value) && linkage != LLVMInternalLinkage &&
        linkage != LLVMPrivateLinkage)
        LLVMSetLinkage(value, LLVMLinkOnceODRLinkage);
}

bool linking_take_needed(LLVMModuleRef module, LLVMModuleRef source, LLVMValueRef root,
                         struct error *error)
{
    FOR_EACH_FUNCTION (function, source)
        make_optional(function);
    // Lists such as llvm.used and llvm.global_ctors become plain variables that nothing needs.
    FOR_EACH_GLOBAL (global, source) {
        if (LLVMGetLinkage(global) == LLVMAppendingLinkage)
            LLVMSetValueName2(global, "", 0);
        make_optional(global);
    }
    if (root)
        LLVMSetLinkage(root, LLVMExternalLinkage);
    return linking_take_all(module, source, error);
}

// Private, since even an internal `memset` would catch the calls that code generation adds.
static void hide(LLVMValueRef value, LLVMValueRef kept)
{
    if (LLVMIsDeclaration(value))
        return;
    LLVMSetSection(value, "");
    LLVMSetVisibility(value, LLVMDefaultVisibility);
    if (value != kept)
        LLVMSetLinkage(value, LLVMPrivateLinkage);
}

void linking_hide_definitions(LLVMModuleRef module, LLVMValueRef kept)
{
    FOR_EACH_FUNCTION (function, module)
        hide(function, kept);
    FOR_EACH_GLOBAL (global, module)
        hide(global, kept);
}
