#include "kernel/language/language.h"

#include "kernel/language/dialect.h"
#include "kernel/language/library.h"
#include "kernel/language/linking.h"
#include "kernel/language/printf_calls.h"
#include "kernel/language/screening.h"
#include "kernel/language/unit.h"
#include "kernel/module.h"
#include "snapshot/keys.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>

#define KEPT_PROGRAM_LIMIT 64

struct program {
    uint64_t key;
    struct buffer bitcode;
    struct error *failure; // kept too, or each dispatch would wait for it again
};

DEFINE_CLEANUP(struct LLVMOpaqueModule, LLVMDisposeModule)

bool language_flushes_denormals(const struct snapshot *snapshot)
{
    FOR_EACH (unit, &snapshot->units)
        if (dialect_has_option(unit->options, "-cl-denorms-are-zero"))
            return true;
    return false;
}

// The device linked these units, so a function that two of them define is an inline one.
static void keep_repeats_apart(LLVMModuleRef whole, LLVMModuleRef unit)
{
    FOR_EACH_FUNCTION (function, unit) {
        LLVMValueRef earlier = LLVMGetNamedFunction(whole, module_name_of(function));
        if (earlier && !LLVMIsDeclaration(earlier) && !LLVMIsDeclaration(function) &&
            LLVMGetLinkage(earlier) == LLVMExternalLinkage)
            LLVMSetLinkage(function, LLVMInternalLinkage);
    }
}

static bool compile_program(const struct snapshot *snapshot, LLVMContextRef context,
                            struct buffer *bitcode, struct error *error)
{
    if (snapshot->units.count == 1)
        return unit_compile(snapshot->units.items, &snapshot->device, bitcode, error);
    AUTO(LLVMDisposeModule_at_exit)
    LLVMModuleRef whole = LLVMModuleCreateWithNameInContext("program", context);
    FOR_EACH (unit, &snapshot->units) {
        AUTO(buffer_free) struct buffer part = {0};
        LLVMModuleRef module;
        if (!unit_compile(unit, &snapshot->device, &part, error) ||
            !linking_open(context, part.data, part.size, &module, error))
            return false;
        keep_repeats_apart(whole, module);
        if (!linking_take_all(whole, module, error))
            return false;
    }
    LLVMMemoryBufferRef written = LLVMWriteBitcodeToMemoryBuffer(whole);
    buffer_append(bitcode, LLVMGetBufferStart(written), LLVMGetBufferSize(written));
    LLVMDisposeMemoryBuffer(written);
    return true;
}

static const struct program *find_program(const struct snapshot *snapshot, LLVMContextRef context)
{
    static struct program kept[KEPT_PROGRAM_LIMIT];
    static size_t compiled_count;
    uint64_t key = snapshot_program_key(snapshot);
    for (size_t index = 0; index < LESSER(compiled_count, LENGTH(kept)); index++)
        if (kept[index].key == key)
            return &kept[index];

    struct program *program = &kept[compiled_count++ % LENGTH(kept)];
    buffer_free(&program->bitcode);
    free(program->failure);
    *program = (struct program){.key = key, .failure = NEW(struct error)};
    if (compile_program(snapshot, context, &program->bitcode, program->failure))
        free(TAKE(program->failure));
    return program;
}

LLVMModuleRef language_open_program(const struct snapshot *snapshot, LLVMContextRef context)
{
    const struct buffer *bitcode = &find_program(snapshot, context)->bitcode;
    LLVMMemoryBufferRef memory =
        LLVMCreateMemoryBufferWithMemoryRange(bitcode->data, bitcode->size, "", false);
    LLVMModuleRef module;
    if (LLVMParseBitcodeInContext2(context, memory, &module))
        abort();
    LLVMDisposeMemoryBuffer(memory);
    return module;
}

static bool take_kernel(LLVMModuleRef module, const struct program *program, const char *name,
                        struct error *error)
{
    AUTO(LLVMDisposeModule_at_exit) LLVMModuleRef source = NULL;
    if (!linking_open(LLVMGetModuleContext(module), program->bitcode.data, program->bitcode.size,
                      &source, error))
        return false;
    LLVMValueRef kernel = LLVMGetNamedFunction(source, name);
    if (!kernel || LLVMIsDeclaration(kernel) ||
        LLVMGetFunctionCallConv(kernel) != LLVMSPIRKERNELCallConv)
        return fail(error, "the program's source has no kernel named '%s'", name);
    return linking_take_needed(module, TAKE(source), kernel, error);
}

bool language_compile(const struct snapshot *snapshot, LLVMContextRef context,
                      LLVMModuleRef *module, struct error *error)
{
    const struct program *program = find_program(snapshot, context);
    if (program->failure) {
        *error = *program->failure;
        return false;
    }
    AUTO(LLVMDisposeModule_at_exit)
    LLVMModuleRef whole = LLVMModuleCreateWithNameInContext("kernel", context);
    if (!take_kernel(whole, program, snapshot->kernel, error) ||
        !screening_check_program(whole, error))
        return false;
    LLVMValueRef kernel = LLVMGetNamedFunction(whole, snapshot->kernel);
    linking_hide_definitions(whole, kernel);
    printf_calls_lower(whole);
    if (!library_link(whole, error) || !screening_check_linked(whole, error))
        return false;
    linking_hide_definitions(whole, kernel);
    *module = TAKE(whole);
    return true;
}
