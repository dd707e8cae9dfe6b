// Where a function can stop: wherever control comes to a line from another, and once in each pass
// of a loop. This goes by clang's layout, in which a loop is a run of blocks that ends in a jump
// back.
#include "analysis/text.h"
#include "kernel/debug/metadata.h"
#include "kernel/debug/outline.h"
#include "kernel/debug/probes.h"

// Lines are numbered as the build's places are, with 0 for none.
#define MANY_LINES UINT32_MAX

struct block {
    LLVMBasicBlockRef block;
    LLVMValueRef first_code;
    uint32_t own_line;  // the one line of all its code
    uint32_t last_line; // of its code
    uint32_t entry_line;
    int64_t least_entry_line; // as the source counts
    size_t loop_end;          // of a loop's first block: its last block, plus one
    uint32_t loop;
};

struct probe {
    LLVMValueRef before;
    const char *name;
    uint64_t number;
};

struct layout {
    struct outline *outline;
    struct build *build;
    LLVMValueRef function;
    ARRAY(struct block) blocks;
    struct map block_numbers;
    ARRAY(struct probe) probes; // added last, so that they are not taken for code
    size_t first_stop;
    const struct snapshot_file *file; // and the line of it that was last looked at
    unsigned line;
    const char *line_text;
    uint32_t declared; // one more than the last variable declared since the last stop, or 0
};

static void layout_free(struct layout *layout)
{
    array_free(&layout->blocks);
    map_free(&layout->block_numbers);
    array_free(&layout->probes);
}

// Jumps come nearly in the order of their lines, so the search goes on from the last one's.
static const char *find_line(struct layout *layout, const struct snapshot_file *file, unsigned line)
{
    if (file != layout->file) {
        layout->file = file;
        layout->line_text = file->text;
        layout->line = 1;
    }
    for (const char *end; layout->line < line && (end = strchr(layout->line_text, '\n'));
         layout->line++)
        layout->line_text = end + 1;
    for (; layout->line > line; layout->line--) {
        const char *end = memrchr(file->text, '\n', (size_t)(layout->line_text - 1 - file->text));
        layout->line_text = end ? end + 1 : file->text;
    }
    return layout->line_text;
}

// clang gives a line to the jumps at closing braces too, where nobody expects to stop.
static bool is_written_jump(struct layout *layout, LLVMValueRef jump)
{
    const struct snapshot_file *file = outline_file(layout->outline, module_file_of(jump));
    const char *text = file ? find_line(layout, file, LLVMGetDebugLocLine(jump)) : NULL;
    size_t column = LLVMGetDebugLocColumn(jump);
    if (!text || !column || strnlen(text, column) < column)
        return false;
    text += column - 1;
    return text_after(text, "break") || text_after(text, "continue") ||
           text_after(text, "return") || text_after(text, "goto");
}

static uint32_t line_of(struct layout *layout, LLVMValueRef instruction)
{
    if (LLVMIsADbgInfoIntrinsic(instruction) || LLVMIsAPHINode(instruction) ||
        !LLVMGetDebugLocLine(instruction))
        return 0;
    if (LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction) &&
        !is_written_jump(layout, instruction))
        return 0;
    return build_place_of(layout->build, instruction);
}

static uint32_t merge_lines(uint32_t first, uint32_t second)
{
    return !first || !second ? first | second : first == second ? first : MANY_LINES;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared
#define FOR_EACH_IN_BLOCK(instruction, block)                                                      \
    for (LLVMValueRef instruction = LLVMGetFirstInstruction(block); instruction;                   \
         instruction = LLVMGetNextInstruction(instruction))
// NOLINTEND(bugprone-macro-parentheses)

static size_t successor(const struct layout *layout, LLVMValueRef jump, unsigned index)
{
    return *map_find(&layout->block_numbers, (uintptr_t)LLVMGetSuccessor(jump, index)) - 1;
}

static void read_blocks(struct layout *layout)
{
    values_number_blocks(layout->function, &layout->block_numbers);
    FOR_EACH_BLOCK(source, layout->function)
    {
        struct block block = {source, .least_entry_line = INT64_MAX};
        FOR_EACH_IN_BLOCK(instruction, source)
        {
            uint32_t line = line_of(layout, instruction);
            block.first_code = block.first_code ?: line ? instruction : NULL;
            block.own_line = merge_lines(block.own_line, line);
            block.last_line = line ?: block.last_line;
        }
        array_push(&layout->blocks, block);
    }
    layout->blocks.items[0].entry_line = MANY_LINES;
    layout->blocks.items[0].least_entry_line = 0;
    for (size_t number = 0; number < layout->blocks.count; number++) {
        const struct block *block = &layout->blocks.items[number];
        int64_t exit_line = block->last_line ? layout->build->places.items[block->last_line].line
                                             : block->least_entry_line;
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block->block);
        for (unsigned index = 0; index < LLVMGetNumSuccessors(jump); index++) {
            struct block *next = &layout->blocks.items[successor(layout, jump, index)];
            next->entry_line = merge_lines(next->entry_line, block->last_line ?: block->entry_line);
            next->least_entry_line = LESSER(next->least_entry_line, exit_line);
            if (next <= block)
                next->loop_end = number + 1;
        }
    }
}

// Numbers the loops. Where `goto` makes two overlap, the first is taken to hold the second.
static void find_loops(struct layout *layout)
{
    struct block *blocks = layout->blocks.items;
    for (size_t head = 0; head < layout->blocks.count; head++) {
        if (!blocks[head].loop_end)
            continue;
        uint32_t loop = (uint32_t)layout->outline->outer_loops.count;
        array_push(&layout->outline->outer_loops, blocks[head].loop);
        for (size_t number = head; number < blocks[head].loop_end; number++) {
            blocks[head].loop_end = GREATER(blocks[head].loop_end, blocks[number].loop_end);
            blocks[number].loop = loop;
        }
    }
}

static void add_stop(struct layout *layout, const struct block *block, LLVMValueRef before,
                     LLVMValueRef code, bool comes_back)
{
    struct outline *outline = layout->outline;
    struct outline_function *function = &outline->functions.items[outline->functions.count - 1];
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(code);
    uint32_t line = build_place_of(layout->build, code);
    struct outline_stop stop = {
        .place = line ? layout->build->places.items[line] : function->place,
        .function = (uint32_t)outline->functions.count - 1,
        .scope = outline_scope(
            outline,
            LLVMMetadataAsValue(outline->context, location ? LLVMDILocationGetScope(location)
                                                           : LLVMGetSubprogram(layout->function))),
        .loop = block->loop,
        .is_breakable = true,
        .is_end = LLVMIsAReturnInst(before) && layout->function == layout->build->kernel,
    };
    for (size_t index = layout->first_stop; comes_back && index < outline->stops.count; index++)
        if (outline->stops.items[index].place.line == stop.place.line &&
            outline->stops.items[index].loop == stop.loop)
            stop.is_breakable = false;
    // What this very line declares has no value yet.
    for (uint32_t number = layout->declared; number--;) {
        struct outline_variable *variable = &outline->variables.items[number];
        if (variable->first_stop != outline->stops.count || variable->is_argument)
            break;
        variable->first_stop += variable->line == stop.place.line;
    }
    layout->declared = 0;
    if (strcmp(stop.place.file, function->place.file) == 0)
        function->last_line = GREATER(function->last_line, stop.place.line);
    array_push(&layout->probes, (struct probe){before, PROBE_STOP, outline->stops.count});
    array_push(&outline->stops, stop);
}

// Gives the line that the loop's first block starts at.
static uint32_t start_loop(struct layout *layout, const struct block *head)
{
    LLVMValueRef start = LLVMGetFirstInstruction(head->block);
    while (LLVMIsAPHINode(start))
        start = LLVMGetNextInstruction(start);
    array_push(&layout->probes, (struct probe){start, PROBE_PASS, head->loop});
    uint32_t line = 0;
    LLVMValueRef code = NULL;
    for (const struct block *block = head; block < layout->blocks.items + head->loop_end; block++) {
        line = merge_lines(line, block->own_line);
        code = code ?: block->first_code;
    }
    if (line == MANY_LINES)
        return head->entry_line;
    add_stop(layout, head, start, code ?: LLVMGetBasicBlockTerminator(head->block), false);
    return line;
}

static void add_return_stop(struct layout *layout, const struct block *block,
                            LLVMValueRef instruction)
{
    LLVMValueRef callee = module_callee(instruction);
    if (!callee || !build_is_program_function(callee))
        return;
    add_stop(layout, block, LLVMGetNextInstruction(instruction), instruction, false);
    struct outline_stop *stop = &layout->outline->stops.items[layout->outline->stops.count - 1];
    stop->is_return = true;
    stop->is_breakable = stop->is_end = false;
}

static void add_exits(struct layout *layout, const struct block *block)
{
    struct outline *outline = layout->outline;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block->block);
    for (unsigned index = 0; index < LLVMGetNumSuccessors(jump); index++) {
        const struct block *next = &layout->blocks.items[successor(layout, jump, index)];
        if (next > block && next->loop_end)
            array_push(&layout->probes, (struct probe){jump, PROBE_LOOP, next->loop});
    }
    if (LLVMIsAReturnInst(jump) && layout->function == layout->build->kernel &&
        (!outline->stops.count || !outline->stops.items[outline->stops.count - 1].is_end))
        add_stop(layout, block, jump, jump, true); // to show what the last line did
}

void outline_add_stops(struct outline *outline, struct build *build, LLVMValueRef function,
                       const struct map *declarations, const struct map *settling)
{
    AUTO(layout_free)
    struct layout layout = {outline, build, function, .first_stop = outline->stops.count};
    read_blocks(&layout);
    find_loops(&layout);
    array_push(&layout.probes, (struct probe){module_first_instruction(function), PROBE_ENTER,
                                              outline->functions.count - 1});
    FOR_EACH (block, &layout.blocks) {
        uint32_t line = block->loop_end ? start_loop(&layout, block) : block->entry_line;
        int64_t source_line = block->least_entry_line;
        FOR_EACH_IN_BLOCK(instruction, block->block)
        {
            uint32_t own = line_of(&layout, instruction);
            if (own && own != line)
                add_stop(&layout, block, instruction, instruction,
                         source_line > LLVMGetDebugLocLine(instruction));
            add_return_stop(&layout, block, instruction);
            line = own ?: line;
            source_line = own ? LLVMGetDebugLocLine(instruction) : source_line;
            const uint64_t *variable = map_find(declarations, (uintptr_t)instruction);
            if (variable) {
                outline->variables.items[*variable].first_stop = (uint32_t)outline->stops.count;
                layout.declared = (uint32_t)*variable + 1;
            }
            if (!block->loop && (variable = map_find(settling, (uintptr_t)instruction)))
                outline->variables.items[*variable].settled_stop = (uint32_t)outline->stops.count;
        }
        add_exits(&layout, block);
    }
    FOR_EACH (probe, &layout.probes)
        BUILD_CALL(build, probe->before, probe->name, build_number(build, probe->number));
}
