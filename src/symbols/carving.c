#include "symbols/carving.h"

#include "base/cleanup.h"
#include "symbols/instruction.h"

#define FUNCTION_LIMIT_BYTES 32768
#define USUAL_FUNCTION_BYTES 2048
#define RANGE_LIMIT_BYTES ((uint64_t)4 << 20)

static size_t measure_function(const uint8_t *code, size_t size)
{
    size_t offset = 0, reach = 0;
    for (struct instruction next; instruction_decode(code + offset, size - offset, &next);) {
        offset += next.length;
        if (next.immediate > 0 && next.immediate < FUNCTION_LIMIT_BYTES &&
            instruction_is_conditional_jump(&next))
            reach = GREATER(reach, offset + (size_t)next.immediate);
        if (offset > reach && instruction_never_goes_on(&next))
            break;
    }
    return offset;
}

uint64_t carving_find_end(const struct module *module, uint64_t start)
{
    uint8_t code[FUNCTION_LIMIT_BYTES];
    size_t size = measure_function(code, module_read(module, start, code, USUAL_FUNCTION_BYTES));
    if (size + INSTRUCTION_LIMIT_BYTES > USUAL_FUNCTION_BYTES)
        size = measure_function(code, module_read(module, start, code, sizeof code));
    return start + size;
}

static bool is_padding(const struct instruction *instruction)
{
    return instruction->map ? instruction->map == 1 && instruction->opcode == 0x1f
                            : instruction->opcode == 0x90 || instruction->opcode == 0xcc;
}

void carving_add_functions(struct symbol_table *table, const struct module *module, uint64_t start,
                           uint64_t end)
{
    size_t size = LESSER(end - start, RANGE_LIMIT_BYTES);
    AUTO_FREE uint8_t *code = memory_resize(NULL, size + 1, 1);
    size = module_read(module, start, code, size);
    for (size_t offset = 0, length; offset < size; offset += length) {
        struct instruction first;
        bool is_code = instruction_decode(code + offset, size - offset, &first);
        length = is_code ? first.length : 1;
        if (!is_code || is_padding(&first))
            continue;
        length = measure_function(code + offset, size - offset);
        array_push(&table->symbols, (struct symbol){start + offset, start + offset + length, ""});
    }
}
