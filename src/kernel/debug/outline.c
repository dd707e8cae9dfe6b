#include "kernel/debug/outline.h"

#include "expression/definition.h"
#include "kernel/debug/metadata.h"
#include "kernel/debug/probes.h"

static LLVMValueRef wrap(const struct outline *outline, LLVMMetadataRef metadata)
{
    return LLVMMetadataAsValue(outline->context, metadata);
}

const struct snapshot_file *outline_file(const struct outline *outline, const char *name)
{
    FOR_EACH (unit, &outline->snapshot->units) {
        if (strcmp(unit->source.name, name) == 0)
            return &unit->source;
        FOR_EACH (header, &unit->headers)
            if (strcmp(header->name, name) == 0)
                return header;
    }
    return NULL;
}

const struct datatype *outline_parameter_type(const struct outline *outline,
                                              const struct build *build, size_t number)
{
    const struct datatype *type = &datatype_void;
    // The kernel's variables follow those of the functions that it calls.
    FOR_EACH (variable, &outline->variables)
        if (variable->is_argument &&
            strcmp(variable->name, build->parameters.items[number].name) == 0)
            type = variable->type;
    return type;
}

uint32_t outline_scope(struct outline *outline, LLVMValueRef scope)
{
    LLVMMetadataKind kind = scope ? metadata_kind(scope) : LLVMDICompileUnitMetadataKind;
    if (kind == LLVMDILexicalBlockFileMetadataKind)
        return outline_scope(outline, metadata_operand(scope, METADATA_SCOPE_OUTER));
    if (kind != LLVMDILexicalBlockMetadataKind && kind != LLVMDISubprogramMetadataKind)
        return 0;
    if (!map_find(&outline->scope_numbers, (uintptr_t)scope)) {
        uint32_t outer = outline_scope(outline, metadata_operand(scope, METADATA_SCOPE_OUTER));
        *map_insert(&outline->scope_numbers, (uintptr_t)scope) = outline->outer_scopes.count;
        array_push(&outline->outer_scopes, outer);
    }
    return (uint32_t)*map_find(&outline->scope_numbers, (uintptr_t)scope);
}

// The probe keeps the variable in memory, and later tells its pointer.
static uint32_t add_variable(struct outline *outline, struct build *build, LLVMValueRef before,
                             LLVMValueRef storage, struct outline_variable variable)
{
    uint32_t number = (uint32_t)outline->variables.count;
    variable.settled_stop = UINT32_MAX;
    array_push(&outline->variables, variable);
    BUILD_CALL(build, before, PROBE_VARIABLE, build_number(build, number), storage);
    return number;
}

static struct outline_variable describe(struct outline *outline, LLVMValueRef node)
{
    return (struct outline_variable){
        .name = metadata_copy_text(&outline->arena, node, METADATA_VARIABLE_NAME),
        .type = outline_type(outline, metadata_operand(node, METADATA_VARIABLE_TYPE)),
        .line = LLVMDIVariableGetLine(LLVMValueAsMetadata(node)),
        .scope = outline_scope(outline, metadata_operand(node, METADATA_VARIABLE_SCOPE)),
    };
}

// The variable's only store, if all its other uses are loads.
static LLVMValueRef find_only_store(LLVMValueRef storage)
{
    LLVMValueRef store = NULL;
    FOR_EACH_USE (use, storage) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            continue;
        if (store || !LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == storage)
            return NULL;
        store = user;
    }
    return store;
}

static uint32_t add_result(struct outline *outline, struct build *build, LLVMValueRef function,
                           const struct datatype *type)
{
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(function));
    if (LLVMGetTypeKind(returned) == LLVMVoidTypeKind || !type->size_bytes)
        return NO_VARIABLE;
    LLVMValueRef storage = values_build_alloca(build, function, returned);
    FOR_EACH_BLOCK(block, function)
    {
        LLVMValueRef exit = LLVMGetBasicBlockTerminator(block);
        if (LLVMIsAReturnInst(exit)) {
            values_build_before(build, exit);
            LLVMBuildStore(build->builder, LLVMGetOperand(exit, 0), storage);
        }
    }
    return add_variable(outline, build, LLVMGetNextInstruction(storage), storage,
                        (struct outline_variable){"", type});
}

static void add_function(struct outline *outline, struct build *build, LLVMValueRef function)
{
    LLVMValueRef node = wrap(outline, LLVMGetSubprogram(function));
    AUTO(array_free)
    value_list signature = metadata_operands(
        metadata_operand(metadata_operand(node, METADATA_FUNCTION_TYPE), METADATA_SIGNATURE_TYPES));
    if (function == build->kernel)
        outline->kernel = (uint32_t)outline->functions.count;
    struct outline_function *added = array_push(
        &outline->functions, (struct outline_function){
                                 metadata_copy_text(&outline->arena, node, METADATA_NAME),
                                 {arena_copy_text(&outline->arena, module_file_of(function)),
                                  LLVMGetDebugLocLine(function)},
                             });
    AUTO(map_free) struct map declarations = {0}, settling = {0};
    AUTO(array_free) value_list declares = {0};
    FOR_EACH_INSTRUCTION (instruction, function)
        if (values_calls(instruction, "llvm.dbg.declare"))
            array_push(&declares, instruction);
    FOR_EACH (declare, &declares) {
        LLVMValueRef storage = metadata_operand(LLVMGetOperand(*declare, 0), 0);
        struct outline_variable variable = describe(outline, LLVMGetOperand(*declare, 1));
        // clang declares the arguments first.
        variable.is_argument = (size_t)(declare - declares.items) + 1 < signature.count;
        if (!storage || !LLVMIsAAllocaInst(storage))
            continue;
        LLVMValueRef store = function == build->kernel ? find_only_store(storage) : NULL;
        uint32_t number =
            add_variable(outline, build, LLVMGetNextInstruction(storage), storage, variable);
        *map_insert(&declarations, (uintptr_t)*declare) = number;
        if (store)
            *map_insert(&settling, (uintptr_t)store) = number;
    }
    outline_add_stops(outline, build, function, &declarations, &settling);
    added->result = add_result(outline, build, function,
                               outline_type(outline, signature.count ? signature.items[0] : NULL));
}

static void add_globals(struct outline *outline, struct build *build)
{
    LLVMValueRef entry = module_first_instruction(build->kernel);
    FOR_EACH_GLOBAL (global, build->module) {
        size_t count;
        LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(global, &count);
        for (unsigned index = 0; index < count; index++) {
            LLVMMetadataRef pair = LLVMValueMetadataEntriesGetMetadata(entries, index);
            if (LLVMGetMetadataKind(pair) == LLVMDIGlobalVariableExpressionMetadataKind)
                add_variable(
                    outline, build, entry, global,
                    describe(outline,
                             wrap(outline, LLVMDIGlobalVariableExpressionGetVariable(pair))));
        }
        LLVMDisposeValueMetadataEntries(entries);
    }
}

static void add_macros(struct outline *outline, LLVMValueRef list, struct intern_set *names)
{
    AUTO(array_free) value_list elements = metadata_operands(list);
    FOR_EACH (node, &elements) {
        if (metadata_kind(*node) == LLVMDIMacroFileMetadataKind) {
            add_macros(outline, metadata_operand(*node, METADATA_MACRO_FILE_ELEMENTS), names);
            continue;
        }
        const char *head = metadata_copy_text(&outline->arena, *node, METADATA_MACRO_NAME);
        const char *body = metadata_copy_text(&outline->arena, *node, METADATA_MACRO_BODY);
        struct outline_macro macro = {arena_copy(&outline->arena, head, strcspn(head, "(")),
                                      {strchr(head, '('), body}};
        size_t known_count = names->entries.count;
        // Printing a node is slow, and needed only where a name is undefined or defined again.
        if (intern_text(names, macro.name) < known_count) {
            AUTO_FREE char *text = LLVMPrintValueToString(*node);
            macro.line = metadata_number(*node, "line: ");
            if (strstr(text, "DW_MACINFO_undef,"))
                macro.definition.body = NULL;
        }
        array_push(&outline->macros, macro);
    }
}

static void add_units(struct outline *outline, struct build *build)
{
    AUTO(array_free) value_list units = {0};
    size_t count = LLVMGetNamedMetadataNumOperands(build->module, "llvm.dbg.cu");
    array_reserve(&units, count + 1);
    units.count = count;
    LLVMGetNamedMetadataOperands(build->module, "llvm.dbg.cu", units.items);
    AUTO(intern_free) struct intern_set names = {0};
    FOR_EACH (unit, &units) {
        add_macros(outline, metadata_operand(*unit, METADATA_UNIT_MACROS), &names);
        AUTO(array_free)
        value_list enums = metadata_operands(metadata_operand(*unit, METADATA_UNIT_ENUMS));
        FOR_EACH (type, &enums)
            outline_type(outline, *type);
    }
}

// clang describes no sampler of the program's scope, so each becomes a macro. The text does not
// tell which of several definitions the preprocessor took.
static void add_samplers(struct outline *outline, const char *text)
{
    for (;;) {
        AUTO(buffer_free) struct buffer name = {0}, body = {0};
        buffer_append_text(&body, "((sampler_t)(");
        if (!definition_next_sampler(&text, &name, &body))
            return;
        buffer_append_text(&body, "))");
        struct outline_macro added = {arena_copy_text(&outline->arena, name.data),
                                      {NULL, arena_copy_text(&outline->arena, body.data)}};
        FOR_EACH (macro, &outline->macros)
            if (!strcmp(macro->name, name.data) &&
                strcmp(macro->definition.body ?: "", body.data) != 0)
                added.definition.body = NULL;
        array_push(&outline->macros, added);
    }
}

void outline_read(struct outline *outline, struct build *build)
{
    outline->context = build->context;
    array_push(&outline->outer_scopes, 0);
    array_push(&outline->outer_loops, 0);
    FOR_EACH (function, &build->functions)
        if (build_is_program_function(*function))
            add_function(outline, build, *function);
    add_globals(outline, build);
    // The program's real macros come later, and so count for more.
    FOR_EACH (unit, &outline->snapshot->units) {
        add_samplers(outline, unit->source.text);
        FOR_EACH (header, &unit->headers)
            add_samplers(outline, header->text);
    }
    add_units(outline, build);
    map_free(&outline->scope_numbers);
    map_free(&outline->types);
}
