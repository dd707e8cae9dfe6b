#include "analysis/text.h"
#include "base/memory.h"
#include "kernel/replay/lower/lower.h"
#include "kernel/replay/lower/values.h"
#include "kernel/replay/tool.h"

// As OpenCL's widest type, double16.
#define VARIABLE_ALIGNMENT 128

char *lower_contents_name(size_t variable)
{
    return memory_format("hetscope.variable.%zu", variable);
}

static uint64_t element_bytes(const struct build *build, LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return LLVMABISizeOfType(build->layout, type);
}

// Sizes come from the source, and must not wrap the total.
static uint64_t reserve(uint64_t *total_bytes, uint64_t size_bytes, uint64_t alignment)
{
    uint64_t start = (*total_bytes + alignment - 1) / alignment * alignment;
    *total_bytes = start + LESSER(size_bytes, PROGRAM_VARIABLE_LIMIT_BYTES + 1);
    return start;
}

static struct variable *add_region(struct build *build, LLVMValueRef value, LLVMTypeRef type,
                                   const char *name, size_t name_length)
{
    uint64_t pointer = region_pointer(build_variable_region(build, build->variables.count));
    struct variable variable = {
        .name = arena_copy(&build->arena, name, name_length),
        .space = (int)values_space_of(value),
        .size_bytes = values_variable_bytes(build, value),
        .element_bytes = element_bytes(build, type),
    };
    LLVMReplaceAllUsesWith(value,
                           LLVMConstIntToPtr(build_number(build, pointer), LLVMTypeOf(value)));
    return array_push(&build->variables, variable);
}

static void lower_private(struct build *build, LLVMValueRef alloca, const struct map *names)
{
    const uint64_t *named = map_find(names, (uintptr_t)alloca);
    if (!(named && build->tool->keeps_variables) && values_is_plain_variable(build, alloca)) {
        // Reading what is undefined would let the optimizer do anything.
        values_build_before(build, LLVMGetNextInstruction(alloca));
        LLVMBuildStore(build->builder, LLVMConstNull(LLVMGetAllocatedType(alloca)), alloca);
        return;
    }
    const char *name = named ? (const char *)*named : "a temporary";
    struct variable *variable =
        add_region(build, alloca, LLVMGetAllocatedType(alloca), name, strlen(name));
    variable->start = reserve(&build->private_bytes, variable->size_bytes, 8);
    LLVMInstructionEraseFromParent(alloca);
}

// clang names a function's variable FUNCTION.NAME, and its first value __const.FUNCTION.NAME.
static const char *source_name(LLVMValueRef global)
{
    const char *name = module_name_of(global);
    name = text_after(name, "__const.") ?: name;
    const char *dot = strchr(name, '.');
    if (dot == name || !*name)
        return "a literal";
    return dot && !strchr("0123456789", dot[1]) ? dot + 1 : name;
}

static void lower_global(struct build *build, LLVMValueRef global, uint64_t *program_bytes)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(global);
    const char *name = source_name(global);
    struct variable *variable = add_region(build, global, type, name, strcspn(name, "."));
    if (variable->space == SPACE_LOCAL) {
        variable->start = reserve(&build->local_bytes, variable->size_bytes, VARIABLE_ALIGNMENT);
    } else {
        variable->space = variable->space == SPACE_GLOBAL ? SPACE_GLOBAL : SPACE_CONSTANT;
        reserve(program_bytes, variable->size_bytes, 1);
        AUTO_FREE char *contents_name = lower_contents_name(build->variables.count - 1);
        LLVMValueRef contents = LLVMAddGlobal(build->module, type, contents_name);
        LLVMSetInitializer(contents, LLVMGetInitializer(global) ?: LLVMConstNull(type));
    }
    if (variable->space == SPACE_GLOBAL) {
        build->program = build->program ?: language_open_program(build->snapshot, build->context);
        variable->sharing = sharing_find(build->program, module_name_of(global),
                                         build->snapshot->kernel, &build->arena);
    }
    LLVMDeleteGlobal(global);
}

static bool check_limit(const char *what, uint64_t amount, uint64_t limit, struct error *error)
{
    return amount <= limit || fail_with_remedy(error, "use a smaller case",
                                               "the kernel has more than %lu %s", limit, what);
}

bool lower_variables(struct build *build, struct error *error)
{
    AUTO(array_free) value_list instructions = values_list_instructions(build);
    AUTO(array_free) value_list allocas = {0};
    AUTO(map_free) struct map names = {0};
    FOR_EACH (instruction, &instructions) {
        const char *name;
        LLVMValueRef declared = values_declared_variable(*instruction, &name);
        if (declared)
            *map_insert(&names, (uintptr_t)declared) = (uintptr_t)name;
        if (LLVMIsADbgInfoIntrinsic(*instruction))
            LLVMInstructionEraseFromParent(*instruction);
        else if (LLVMIsAAllocaInst(*instruction))
            array_push(&allocas, *instruction);
    }
    FOR_EACH (alloca, &allocas)
        lower_private(build, *alloca, &names);

    AUTO(array_free) value_list globals = {0};
    FOR_EACH_GLOBAL (global, build->module)
        array_push(&globals, global);
    uint64_t program_bytes = 0;
    FOR_EACH (global, &globals)
        lower_global(build, *global, &program_bytes);

    return check_limit("bytes of private memory", build->private_bytes, PRIVATE_LIMIT_BYTES,
                       error) &&
           check_limit("bytes of program-scope variables", program_bytes,
                       PROGRAM_VARIABLE_LIMIT_BYTES, error) &&
           check_limit("variables in memory", build_variable_region(build, build->variables.count),
                       REGION_LIMIT / 2, error);
}
