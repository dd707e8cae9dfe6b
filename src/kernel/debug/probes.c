#include "kernel/debug/probes.h"

#include "kernel/replay/lower/values.h"

#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>

// Takes the number of functions.
static const char code[] =
    "%%activation = type { i64, i64 }\n"
    "%%progress = type { i64, i64, ptr, [%zu x %%activation], [0 x i64] }\n"
    "declare ptr @" PROBE_FIND_PROGRESS "() memory(none) willreturn speculatable\n"
    "declare void @" PROBE_VISIT "() cold\n"

    "define void @" PROBE_STOP "(i64 %%number) {\n"
    "  %%progress = call ptr @" PROBE_FIND_PROGRESS "()\n"
    "  %%steps = load i64, ptr %%progress\n"
    "  %%more = add i64 %%steps, 1\n"
    "  store i64 %%more, ptr %%progress\n"
    "  %%stop = getelementptr %%progress, ptr %%progress, i64 0, i32 1\n"
    "  store i64 %%number, ptr %%stop\n"
    "  %%field = getelementptr %%progress, ptr %%progress, i64 0, i32 2\n"
    "  %%armed = load ptr, ptr %%field\n"
    "  %%entry = getelementptr i8, ptr %%armed, i64 %%number\n"
    "  %%byte = load i8, ptr %%entry\n"
    "  %%is_armed = icmp ne i8 %%byte, 0\n"
    "  br i1 %%is_armed, label %%visit, label %%done\n"
    "visit:\n"
    "  call void @" PROBE_VISIT "()\n"
    "  br label %%done\n"
    "done:\n"
    "  ret void\n"
    "}\n"

    "define void @" PROBE_ENTER "(i64 %%number) {\n"
    "  %%progress = call ptr @" PROBE_FIND_PROGRESS "()\n"
    "  %%steps = load i64, ptr %%progress\n"
    "  %%stop = getelementptr %%progress, ptr %%progress, i64 0, i32 1\n"
    "  %%caller = load i64, ptr %%stop\n"
    "  %%first = getelementptr %%progress, ptr %%progress, i64 0, i32 3, i64 %%number, i32 0\n"
    "  store i64 %%caller, ptr %%first\n"
    "  %%second = getelementptr %%progress, ptr %%progress, i64 0, i32 3, i64 %%number, i32 1\n"
    "  store i64 %%steps, ptr %%second\n"
    "  ret void\n"
    "}\n"

    "define void @" PROBE_LOOP "(i64 %%number) {\n"
    "  %%progress = call ptr @" PROBE_FIND_PROGRESS "()\n"
    "  %%count = getelementptr %%progress, ptr %%progress, i64 0, i32 4, i64 %%number\n"
    "  store i64 0, ptr %%count\n"
    "  ret void\n"
    "}\n"

    "define void @" PROBE_PASS "(i64 %%number) {\n"
    "  %%progress = call ptr @" PROBE_FIND_PROGRESS "()\n"
    "  %%count = getelementptr %%progress, ptr %%progress, i64 0, i32 4, i64 %%number\n"
    "  %%passes = load i64, ptr %%count\n"
    "  %%more = add i64 %%passes, 1\n"
    "  store i64 %%more, ptr %%count\n"
    "  ret void\n"
    "}\n";

void probes_add(struct build *build)
{
    struct outline *outline = build->tool_data = NEW(struct outline);
    outline->snapshot = build->snapshot;
    outline_read(outline, build);
    build_call(build, module_first_instruction(build->kernel), PROBE_START_ITEM, NULL, 0);
}

// By now the variable's place has been taken by its region's pointer, under some casts.
static uint64_t read_constant(LLVMValueRef value)
{
    while (!LLVMIsAConstantInt(value))
        value = LLVMGetOperand(value, 0);
    return LLVMConstIntGetZExtValue(value);
}

// A built-in function's generic pointer may lead anywhere.
static bool is_ordering(const struct site *site)
{
    bool is_volatile =
        (LLVMIsALoadInst(site->instruction) || LLVMIsAStoreInst(site->instruction)) &&
        LLVMGetVolatile(site->instruction);
    return (site->is_atomic || is_volatile) &&
           (site->space == SPACE_GLOBAL || (site->space == SPACE_PRIVATE && site->is_generic));
}

void probes_find_variables(struct build *build)
{
    struct outline *outline = build->tool_data;
    LLVMValueRef probe = LLVMGetNamedFunction(build->module, PROBE_VARIABLE);
    for (LLVMUseRef use; probe && (use = LLVMGetFirstUse(probe));) {
        LLVMValueRef call = LLVMGetUser(use);
        outline->variables.items[read_constant(LLVMGetOperand(call, 0))].pointer =
            read_constant(LLVMGetOperand(call, 1));
        LLVMInstructionEraseFromParent(call);
    }
    FOR_EACH (site, &build->sites)
        outline->is_ordered |= is_ordering(site);
}

void probes_define(struct build *build)
{
    const struct outline *outline = build->tool_data;
    AUTO_FREE char *text = memory_format(code, outline->functions.count);
    LLVMModuleRef module;
    // The text is ours, so neither of these can fail.
    if (LLVMParseIRInContext(build->context,
                             LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true),
                             &module, NULL))
        abort();
    LLVMSetTarget(module, LLVMGetTarget(build->module));
    LLVMSetModuleDataLayout(module, build->layout);
    if (LLVMLinkModules2(build->module, module))
        abort();
}

void probes_free(struct build *build)
{
    AUTO_FREE struct outline *outline = build->tool_data;
    if (!outline)
        return;
    array_free(&outline->functions);
    array_free(&outline->stops);
    array_free(&outline->variables);
    array_free(&outline->outer_scopes);
    array_free(&outline->outer_loops);
    array_free(&outline->macros);
    array_free(&outline->names);
    arena_free(&outline->arena);
}
