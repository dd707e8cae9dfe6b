#include "kernel/language/library.h"

#include "analysis/text.h"
#include "analysis/tools.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "kernel/language/linking.h"
#include "kernel/module.h"

#define EMBED(symbol, file)                                                                        \
    __asm__(".pushsection .rodata\n.balign 8\n" #symbol ": .incbin \"" BUILTINS_FOLDER "/" file    \
            "\"\n" #symbol "_end: .byte 0\n.popsection");                                          \
    extern const char symbol[], symbol##_end[]; // NOLINT(bugprone-macro-parentheses)

#define FAMILY(name)                                                                               \
    EMBED(builtins_##name##_code, #name ".bc") EMBED(builtins_##name##_names, #name ".names")
#include "builtins/families.inc"
#undef FAMILY

// Opening bitcode takes time for each function in it, so only the families in use are opened.
static const struct family {
    const char *code;
    const char *code_end;
    const char *names; // of what it defines, one a line
} families[] = {
#define FAMILY(name) {builtins_##name##_code, builtins_##name##_code_end, builtins_##name##_names},
#include "builtins/families.inc"
};

bool library_is_primitive(const char *name)
{
    return text_after(name, "__hetscope_");
}

static bool is_wanted(LLVMValueRef function)
{
    const char *name = module_name_of(function);
    return LLVMIsDeclaration(function) && !text_after(name, "llvm.") && !library_is_primitive(name);
}

static bool has_line(const char *lines, const char *line)
{
    size_t length = strlen(line);
    for (const char *found = lines; *found && (found = strstr(found, line)); found++)
        if ((found == lines || found[-1] == '\n') && found[length] == '\n')
            return true;
    return false;
}

static const struct family *find_needed_family(LLVMModuleRef module, bool *wants_more)
{
    *wants_more = false;
    FOR_EACH_FUNCTION (function, module) {
        if (!is_wanted(function) || strchr(module_name_of(function), '\n'))
            continue;
        for (size_t index = 0; index < LENGTH(families); index++)
            if (has_line(families[index].names, module_name_of(function)))
                return &families[index];
        *wants_more = true;
    }
    return NULL;
}

static bool link_code(LLVMModuleRef module, const char *code, size_t size, struct error *error)
{
    LLVMModuleRef source;
    if (!linking_open(LLVMGetModuleContext(module), code, size, &source, error))
        return false;
    LLVMSetTarget(source, LLVMGetTarget(module));
    return linking_take_needed(module, source, NULL, error);
}

static bool link_libclc(LLVMModuleRef module, struct error *error)
{
    static LLVMMemoryBufferRef libclc;
    if (!tool_require(TOOL_LIBCLC, error))
        return false;
    char *cause;
    if (!libclc &&
        LLVMCreateMemoryBufferWithContentsOfFile(tool_path(TOOL_LIBCLC), &libclc, &cause)) {
        error_set(error, false, "", "cannot read %s: %s", tool_path(TOOL_LIBCLC), cause);
        LLVMDisposeMessage(cause);
        return false;
    }
    return link_code(module, LLVMGetBufferStart(libclc), LLVMGetBufferSize(libclc), error);
}

bool library_link(LLVMModuleRef module, struct error *error)
{
    bool wants_more;
    for (const struct family *family; (family = find_needed_family(module, &wants_more));)
        if (!link_code(module, family->code, (size_t)(family->code_end - family->code), error))
            return false;
    return !wants_more || link_libclc(module, error);
}
