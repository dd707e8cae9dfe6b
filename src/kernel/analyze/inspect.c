#include "kernel/analyze/inspect.h"

#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/intern.h"
#include "kernel/module.h"

#include <llvm-c/Target.h>
#include <xxhash.h>

#define LOCAL_ADDRESS_SPACE 3

static uint64_t line_key(LLVMValueRef instruction)
{
    const char *file = module_file_of(instruction);
    return XXH3_64bits_withSeed(file, strlen(file), LLVMGetDebugLocLine(instruction));
}

static bool is_double_arithmetic(LLVMValueRef instruction)
{
    LLVMTypeRef type = LLVMTypeOf(instruction);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    return LLVMGetTypeKind(type) == LLVMDoubleTypeKind &&
           (LLVMIsABinaryOperator(instruction) || LLVMIsACallInst(instruction));
}

static bool mixes_float_with_literal(LLVMValueRef instruction)
{
    bool has_literal = false;
    bool has_float = false;
    for (int index = 0; index < LLVMGetNumOperands(instruction); index++) {
        has_literal |= LLVMIsAConstantFP(LLVMGetOperand(instruction, index)) != NULL;
        has_float |= LLVMIsAFPExtInst(LLVMGetOperand(instruction, index)) != NULL;
    }
    return has_literal && has_float;
}

static void describe_kernel(const struct step *step, LLVMValueRef kernel)
{
    const char *name = module_name_of(kernel);
    step_fact(step, "kernel", name, LLVMGetDebugLocLine(kernel), module_file_of(kernel));
    int64_t sizes[3] = {0};
    for (unsigned dimension = 0; dimension < 3; dimension++) {
        LLVMValueRef size = module_kernel_entry(kernel, "reqd_work_group_size", dimension);
        sizes[dimension] = size ? LLVMConstIntGetSExtValue(size) : 0;
    }
    if (sizes[0])
        step_fact(step, "required_group", name, work_size_items(sizes), "");
    for (unsigned index = 0; index < LLVMCountParams(kernel); index++) {
        LLVMValueRef space = module_kernel_entry(kernel, "kernel_arg_addr_space", index);
        bool is_local = space && LLVMConstIntGetZExtValue(space) == LOCAL_ADDRESS_SPACE;
        step_fact(step, is_local ? "local_argument" : "argument", name, index,
                  module_kernel_text(kernel, "kernel_arg_name", index));
    }
}

void inspect_source(const struct step *step, LLVMModuleRef module, struct map *widened_lines)
{
    FOR_EACH_FUNCTION (function, module) {
        if (module_is_kernel(function))
            describe_kernel(step, function);
        // The libraries' functions have no lines.
        if (!LLVMGetDebugLocLine(function) && LLVMGetLinkage(function) == LLVMInternalLinkage)
            continue;
        FOR_EACH_INSTRUCTION (instruction, function)
            if (is_double_arithmetic(instruction) && mixes_float_with_literal(instruction))
                map_insert(widened_lines, line_key(instruction));
    }
}

static bool takes_image(LLVMValueRef kernel)
{
    for (unsigned index = 0; index < LLVMCountParams(kernel); index++) {
        const char *type = module_kernel_text(kernel, "kernel_arg_base_type", index);
        if (text_after(type, "image") && text_ends_with(type, "_t"))
            return true;
    }
    return false;
}

// The name of a function without a body that this one comes to call, or NULL.
static const char *find_undefined(LLVMValueRef function, struct map *visited)
{
    if ((*map_insert(visited, (uintptr_t)function))++)
        return NULL;
    const char *name = module_name_of(function);
    if (LLVMIsDeclaration(function))
        return text_after(name, "llvm.") || !strcmp(name, "printf") || !strcmp(name, "vprintf") ||
                       !strcmp(name, "__nvvm_reflect")
                   ? NULL
                   : name;
    FOR_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = module_callee(instruction);
        if (callee && (name = find_undefined(callee, visited)))
            return name;
    }
    return NULL;
}

static char *find_obstacle(const struct step *step, LLVMValueRef kernel, bool is_optimized)
{
    if ((step->target->traits & TARGET_LACKS_IMAGES) && takes_image(kernel))
        return memory_copy_text(step->target->vendor == VENDOR_NVIDIA
                                    ? "it uses images, which libclc lacks for NVIDIA"
                                    : "it uses images, which this target does not have");
    AUTO(map_free) struct map visited = {0};
    const char *name = is_optimized && step->target->vendor != VENDOR_HOST
                           ? find_undefined(kernel, &visited)
                           : NULL;
    if (!name)
        return NULL;
    // An overloaded name is _Z, its length, itself, and then its parameters' types.
    char *plain = (char *)name;
    size_t length = text_after(name, "_Z") ? strtoul(name + 2, &plain, 10) : strlen(name);
    return memory_format("it calls %.*s, which neither the source nor the target's library defines",
                         (int)LESSER(length, strlen(plain)), plain);
}

bool inspect_drop_unsupported(const struct step *step, LLVMModuleRef module, bool is_optimized)
{
    bool has_dropped = false;
    FOR_EACH_FUNCTION (function, module) {
        AUTO_FREE char *obstacle =
            module_is_kernel(function) ? find_obstacle(step, function, is_optimized) : NULL;
        if (obstacle) {
            step_fact(step, "failure", module_name_of(function), 0, obstacle);
            LLVMSetLinkage(function, LLVMInternalLinkage);
            has_dropped = true;
        }
    }
    return has_dropped;
}

// The use on the earliest line, which as a rule is the declaration.
static LLVMValueRef first_use(LLVMValueRef value)
{
    LLVMValueRef first = NULL;
    FOR_EACH_USE (use, value) {
        LLVMValueRef user = LLVMIsAInstruction(LLVMGetUser(use));
        if (user && LLVMGetDebugLocLine(user) &&
            (!first || LLVMGetDebugLocLine(user) < LLVMGetDebugLocLine(first)))
            first = user;
    }
    return first;
}

static void report_line(const struct step *step, const char *key, LLVMValueRef kernel,
                        LLVMValueRef instruction)
{
    step_fact(step, key, module_name_of(kernel), LLVMGetDebugLocLine(instruction),
              module_file_of(instruction));
}

void inspect_result(const struct step *step, LLVMModuleRef module, const struct map *widened_lines)
{
    FOR_EACH_FUNCTION (kernel, module) {
        if (!module_is_kernel(kernel))
            continue;
        AUTO(map_free) struct map reported = {0};
        FOR_EACH_INSTRUCTION (instruction, kernel) {
            if (LLVMIsAAllocaInst(instruction) && first_use(instruction) &&
                LLVMGetTypeKind(LLVMGetAllocatedType(instruction)) == LLVMArrayTypeKind)
                report_line(step, "private_array", kernel, first_use(instruction));
            if (is_double_arithmetic(instruction) &&
                map_find(widened_lines, line_key(instruction)) &&
                !(*map_insert(&reported, line_key(instruction)))++)
                report_line(step, "double_literal", kernel, instruction);
        }
    }
}

static void append_file_directive(struct buffer *out, size_t number, const char *path)
{
    buffer_format(out, ".file %zu \"", number);
    for (; *path; path++)
        buffer_format(out, strchr("\"\\\r\n", *path) ? "\\%03o" : "%c", *path);
    buffer_append_text(out, "\"\n");
}

static void append_location(struct buffer *out, struct intern_set *files, LLVMValueRef instruction)
{
    size_t known_count = files->entries.count;
    size_t file = intern_text(files, module_file_of(instruction));
    if (file == known_count)
        append_file_directive(out, file, module_file_of(instruction));
    buffer_format(out, ".loc %zu %u\n", file, LLVMGetDebugLocLine(instruction));
}

// Printing an instruction or a function would number the whole module anew for each. So the module
// is printed once, and the lines that start an instruction are matched with them in order.
static void append_function(struct buffer *out, struct intern_set *files, LLVMValueRef function,
                            char **rest)
{
    buffer_format(out, ".type %s,@function\n", module_name_of(function));
    for (char *line; (line = text_next_line(rest)) && !text_after(line, "define ");)
        continue;
    LLVMValueRef instruction = module_first_instruction(function);
    for (char *line; (line = text_next_line(rest)) && *line != '}';) {
        if (instruction && strspn(line, " ") == 2 && line[2] != ']') {
            append_location(out, files, instruction);
            instruction = module_next_instruction(instruction);
        }
        char *metadata = strstr(line, ", !");
        if (*line)
            buffer_format(out, "%.*s\n", (int)(metadata ? metadata - line : INT32_MAX), line);
    }
}

bool inspect_write_il(const struct step *step, LLVMModuleRef module, struct error *error)
{
    AUTO(buffer_free) struct buffer text = {0};
    AUTO(intern_free) struct intern_set files = {0};
    char *printed = LLVMPrintModuleToString(module);
    char *rest = printed;
    FOR_EACH_FUNCTION (function, module)
        if (!LLVMIsDeclaration(function))
            append_function(&text, &files, function, &rest);
    LLVMDisposeMessage(printed);
    return step_write(step, PART_IL, text.data, text.size, error);
}
