#include "symbols/symbolizer.h"

#include "capture/cpu_tables.h"
#include "capture/run_tables.h"
#include "symbols/kept_code.h"

struct symbolizer {
    struct capture_writer *writer;
    struct debuginfod *debuginfod;        // may be NULL
    ARRAY(struct module_names *) modules; // by identifier
    struct intern_set functions;          // by module, file and name
    struct map functions_by_text_address;
    struct source_files files;
    struct kept_code code;
    ARRAY(struct frame_request) waiting; // for the kernel's symbols, or for a perf map
};

struct symbolizer *symbolizer_new(struct capture_writer *writer)
{
    struct symbolizer *symbolizer = NEW(struct symbolizer);
    symbolizer->writer = symbolizer->files.writer = writer;
    symbolizer->code.files = &symbolizer->files;
    return symbolizer;
}

void symbolizer_allow_downloads(struct symbolizer *symbolizer)
{
    symbolizer->debuginfod = debuginfod_open(symbolizer->writer);
}

void symbolizer_free(struct symbolizer *symbolizer)
{
    debuginfod_close(symbolizer->debuginfod);
    FOR_EACH (names, &symbolizer->modules)
        if (*names)
            module_names_close(*names);
    array_free(&symbolizer->modules);
    intern_free(&symbolizer->functions);
    map_free(&symbolizer->functions_by_text_address);
    kept_code_free(&symbolizer->code);
    source_files_free(&symbolizer->files);
    array_free(&symbolizer->waiting);
    free(symbolizer);
}

static struct module_names *find_names(struct symbolizer *symbolizer, const struct module *module)
{
    while (symbolizer->modules.count <= module->id)
        array_push(&symbolizer->modules, NULL);
    struct module_names **names = &symbolizer->modules.items[module->id];
    if (!*names && module->is_unreadable) {
        AUTO_FREE char *reason = memory_format(
            "%s has no symbols: it could not be read, or is no longer the file that ran",
            module->path);
        capture_add_gap(symbolizer->writer, "symbols", reason,
                        "keep that file in place and readable", NULL_INTEGER);
    }
    return *names ? *names : (*names = module_names_open(module, symbolizer->debuginfod));
}

static uint32_t add_function(struct symbolizer *symbolizer, const struct module *module,
                             const struct code_scope *scope)
{
    uint32_t key[] = {module->id, source_files_add(&symbolizer->files, &scope->declared)};
    // Addresses have 47 bits; the file tells apart static functions that share their name's text.
    uint64_t *id = map_insert(&symbolizer->functions_by_text_address,
                              (uintptr_t)scope->name ^ map_hash(key[1]) << 47);
    if (*id)
        return (uint32_t)*id;
    AUTO_FREE char *name = module->kind == MODULE_GENERATED ? memory_copy_text(scope->name)
                                                            : symbol_display_name(scope->name);
    AUTO(buffer_free) struct buffer identity = {0};
    buffer_append(&identity, key, sizeof key);
    buffer_append_text(&identity, name);
    size_t known_count = symbolizer->functions.entries.count;
    *id = intern_bytes(&symbolizer->functions, identity.data, identity.size) + 1;
    if (*id > known_count)
        CAPTURE_APPEND(symbolizer->writer, &code_functions_table, {(int64_t)*id}, {module->id},
                       {STORED_TEXT(name)}, {key[1]});
    return (uint32_t)*id;
}

// The symbol has the qualified name that DWARF lacks for a C++ function with internal linkage, and
// the public alias. So DWARF's name serves only where there is no true symbol.
static size_t find_scopes(struct module_names *names, const struct symbol *symbol, uint64_t address,
                          struct code_scope scopes[static SCOPE_LIMIT])
{
    size_t count =
        names->debug_info ? debug_info_find_scopes(names->debug_info, address, scopes) : 0;
    if (!count)
        scopes[count++] = (struct code_scope){0};
    if (symbol && (symbol->rank || !scopes[0].name))
        scopes[0].name = symbol->name;
    return scopes[0].name ? count : 0;
}

// False where the frame has no name.
static bool serve(struct symbolizer *symbolizer, struct module_names *names,
                  const struct frame_request *request)
{
    struct symbol *symbol = module_names_find(names, request->address);
    struct code_scope scopes[SCOPE_LIMIT];
    size_t count = find_scopes(names, symbol, request->address, scopes);
    for (size_t depth = 0; depth < count; depth++) {
        if (!scopes[depth].name)
            continue;
        uint32_t function = add_function(symbolizer, request->module, &scopes[depth]);
        uint32_t file = source_files_add(&symbolizer->files, &scopes[depth].at);
        if (request->needs_name)
            CAPTURE_APPEND(symbolizer->writer, &frame_symbols_table, {request->frame}, {function},
                           {file}, {scopes[depth].at.line});
        source_files_keep(&symbolizer->files, file, request->module);
        if (request->needs_code && depth == 0 && symbol && request->module->kind == MODULE_ELF)
            kept_code_add(&symbolizer->code, names, symbol, function, request->address);
    }
    return count;
}

static int compare_requests(const void *first, const void *second)
{
    const struct frame_request *one = first, *other = second;
    return one->module != other->module ? COMPARE(one->module->id, other->module->id)
                                        : COMPARE(other->address, one->address);
}

void symbolizer_run(struct symbolizer *symbolizer, const struct frame_request *requests,
                    size_t count, bool is_last)
{
    for (size_t index = 0; index < count; index++)
        array_push(&symbolizer->waiting, requests[index]);
    // A module's highest address comes first.
    array_sort(&symbolizer->waiting, compare_requests);
    struct module_names *names = NULL;
    bool is_ready = false;
    size_t waiting_count = 0;
    FOR_EACH (request, &symbolizer->waiting) {
        if (!names || names->module != request->module) {
            names = find_names(symbolizer, request->module);
            is_ready = module_names_prepare(names, request->address, is_last);
        }
        if (!is_ready || (!serve(symbolizer, names, request) &&
                          request->module->kind == MODULE_GENERATED && !is_last))
            symbolizer->waiting.items[waiting_count++] = *request;
    }
    symbolizer->waiting.count = waiting_count;
}
