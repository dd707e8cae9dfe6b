#include "kernel/replay/build.h"

#include "base/clock.h"
#include "kernel/replay/inlined.h"
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"
#include "kernel/replay/tool.h"
#include "replay/link.h"
#include "snapshot/keys.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <sys/time.h>

#define KEPT_BUILD_LIMIT 64

struct kept_build {
    uint64_t key;
    uint64_t last_use;
    struct build build;
};

LLVMValueRef build_number(const struct build *build, uint64_t number)
{
    return LLVMConstInt(LLVMInt64TypeInContext(build->context), number, false);
}

bool build_is_program_function(LLVMValueRef function)
{
    return LLVMGetSubprogram(function) != NULL;
}

bool build_has_updates(const struct build *build)
{
    FOR_EACH (site, &build->sites)
        if (site->kind == SITE_UPDATE)
            return true;
    return false;
}

uint32_t build_place_of(struct build *build, LLVMValueRef instruction)
{
    uint64_t line = LLVMGetDebugLocLine(instruction);
    if (!line)
        return 0;
    uint64_t file = intern_text(&build->files, module_file_of(instruction));
    const struct replay_place *place =
        MAP_ITEM(&build->place_numbers, &build->places, file << 32 | line,
                 (struct replay_place){interned_text(&build->files, file), (int64_t)line});
    return (uint32_t)(place - build->places.items);
}

static LLVMValueRef declare(struct build *build, const char *name, const LLVMValueRef *arguments,
                            unsigned count)
{
    AUTO(array_free) ARRAY(LLVMTypeRef) types = {0};
    bool is_intrinsic = LLVMLookupIntrinsicID(name, strlen(name));
    for (unsigned index = 0; index < count; index++)
        array_push(&types, LLVMTypeOf(is_intrinsic ? arguments[index] : build_number(build, 0)));
    LLVMTypeRef result = LLVMVoidTypeInContext(build->context);
    return LLVMAddFunction(build->module, name,
                           LLVMFunctionType(result, types.items, count, false));
}

static LLVMValueRef build_fitted(struct build *build, LLVMValueRef value, LLVMTypeRef type)
{
    if (LLVMTypeOf(value) == type)
        return value;
    if (LLVMGetTypeKind(LLVMTypeOf(value)) != LLVMPointerTypeKind)
        return LLVMBuildZExt(build->builder, value, type, "");
    // Poison, as from an overflow, would pass every check.
    value = LLVMBuildPtrToInt(build->builder, value, type, "");
    return LLVMIsConstant(value) ? value : LLVMBuildFreeze(build->builder, value, "");
}

LLVMValueRef build_call(struct build *build, LLVMValueRef before, const char *name,
                        const LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function =
        LLVMGetNamedFunction(build->module, name) ?: declare(build, name, arguments, count);
    values_build_before(build, before);
    AUTO(array_free) value_list fitted = {0};
    for (unsigned index = 0; index < count; index++)
        array_push(&fitted, build_fitted(build, arguments[index],
                                         LLVMTypeOf(LLVMGetParam(function, index))));
    return LLVMBuildCall2(build->builder, LLVMGlobalGetValueType(function), function, fitted.items,
                          count, "");
}

// The program may have functions of any name. A dot, which none of its own has, sets them apart
// from ours.
static void rename_program_functions(struct build *build)
{
    FOR_EACH (function, &build->functions) {
        AUTO_FREE char *name = memory_format("%s.kernel", module_name_of(*function));
        if (strncmp(name, "_Z", 2) != 0)
            LLVMSetValueName2(*function, name, strlen(name));
    }
}

static bool link_inlined(struct build *build, struct error *error)
{
    LLVMMemoryBufferRef bitcode = LLVMCreateMemoryBufferWithMemoryRange(
        inlined_bitcode, (size_t)(inlined_bitcode_end - inlined_bitcode), "inlined", false);
    LLVMModuleRef module;
    bool has_failed = LLVMParseBitcodeInContext2(build->context, bitcode, &module);
    LLVMDisposeMemoryBuffer(bitcode);
    if (!has_failed) {
        LLVMSetTarget(module, LLVMGetTarget(build->module));
        has_failed = LLVMLinkModules2(build->module, module);
    }
    return !has_failed || fail(error, "cannot link the kernel with the replay engine");
}

static void run_hook(struct build *build, void (*hook)(struct build *))
{
    if (hook)
        hook(build);
}

static bool lower(struct build *build, const char *kernel, struct error *error)
{
    build->kernel = LLVMGetNamedFunction(build->module, kernel);
    if (!build->kernel || !module_is_kernel(build->kernel))
        return fail(error, "the source has no kernel named %s", kernel);
    LLVMSetIsNewDbgInfoFormat(build->module, false);
    lower_retarget(build);
    if (!lower_prepare(build, error))
        return false;
    rename_program_functions(build);
    if (!link_inlined(build, error))
        return false;
    lower_components(build);
    run_hook(build, build->tool->instrument_source);
    if (!lower_variables(build, error) || !lower_run_passes(build, "function(mem2reg)", error))
        return false;
    lower_find_sites(build);
    run_hook(build, build->tool->instrument_sites);
    lower_guard(build);
    lower_meetings(build);
    lower_check_sites(build);
    run_hook(build, build->tool->instrument_checked);
    return lower_to_machine(build, error);
}

static bool compile(struct build *build, const struct snapshot *snapshot, struct error *error)
{
    array_push(&build->places, (struct replay_place){"", 0});
    build->flushes_denormals = language_flushes_denormals(snapshot);
    build->snapshot = snapshot;
    build->context = LLVMContextCreate();
    build->builder = LLVMCreateBuilderInContext(build->context);
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = {WORKER_COMPILE_LIMIT_SECONDS}}, NULL);
    bool is_compiled = language_compile(snapshot, build->context, &build->module, error) &&
                       lower(build, snapshot->kernel, error);
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    LLVMDisposeBuilder(TAKE(build->builder));
    LLVMContextDispose(TAKE(build->context));
    build->module = build->program = NULL;
    build->snapshot = NULL;
    array_free(&build->functions);
    return is_compiled;
}

static void free_build(struct build *build)
{
    if (build->tool)
        run_hook(build, build->tool->free_build);
    if (build->jit)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(build->jit));
    array_free(&build->places);
    array_free(&build->parameters);
    array_free(&build->variables);
    array_free(&build->sites);
    arena_free(&build->arena);
    intern_free(&build->files);
    map_free(&build->place_numbers);
    *build = (struct build){0};
}

bool build_find(const struct tool *tool, const struct snapshot *snapshot,
                const struct build **build, int64_t *compile_ns, struct error *error)
{
    static struct kept_build kept[KEPT_BUILD_LIMIT];
    static uint64_t uses;
    uint64_t key = snapshot_kernel_key(snapshot);
    struct kept_build *oldest = kept;
    *compile_ns = 0;
    for (struct kept_build *entry = kept; entry < kept + LENGTH(kept); entry++) {
        if (entry->build.tool == tool && entry->key == key) {
            entry->last_use = ++uses;
            *build = &entry->build;
            return true;
        }
        oldest = entry->last_use < oldest->last_use ? entry : oldest;
    }
    int64_t start_ns = clock_now_ns();
    free_build(&oldest->build);
    *oldest = (struct kept_build){key, 0, {tool}};
    if (!compile(&oldest->build, snapshot, error)) {
        free_build(&oldest->build);
        return false;
    }
    oldest->last_use = ++uses;
    *build = &oldest->build;
    *compile_ns = clock_now_ns() - start_ns;
    return true;
}
