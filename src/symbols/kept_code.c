#include "symbols/kept_code.h"

#include "capture/cpu_tables.h"
#include "symbols/instruction.h"

#define ALLOWANCE_BYTES ((size_t)512 << 10)
#define FUNCTION_LIMIT_BYTES ((uint64_t)4 << 20)
#define PIECE_BYTES 256

// Sampled addresses for each piece, from which a function is stored whole.
#define ENOUGH_PER_PIECE 2

// Each ends where an instruction does.
struct piece {
    uint32_t end; // from the function's start
    bool is_stored;
};

struct kept_function {
    ARRAY(struct piece) pieces; // none once it is whole
    size_t sampled_count;
};

void kept_code_free(struct kept_code *kept)
{
    FOR_EACH (function, &kept->functions)
        array_free(&function->pieces);
    array_free(&kept->functions);
    intern_free(&kept->starts);
}

static void cut_into_pieces(struct kept_function *function, const struct module *module,
                            uint64_t start, size_t size)
{
    AUTO_FREE uint8_t *code = memory_resize(NULL, size, 1);
    size = module_read(module, start, code, size);
    for (size_t offset = 0, piece_start = 0; offset < size;) {
        struct instruction next;
        offset += instruction_decode(code + offset, size - offset, &next) ? next.length : 1;
        if (offset == size || (offset - piece_start >= PIECE_BYTES && size - offset > PIECE_BYTES))
            array_push(&function->pieces, (struct piece){(uint32_t)(piece_start = offset)});
    }
}

static void store(struct kept_code *kept, const struct module_names *names, uint32_t function,
                  uint64_t start, size_t size)
{
    struct capture_writer *writer = kept->files->writer;
    AUTO_FREE void *code = memory_resize(NULL, size, 1);
    if (!(size = module_read(names->module, start, code, size)))
        return;
    kept->total_bytes += size;
    CAPTURE_APPEND(writer, &code_table, {function}, {(int64_t)start}, {.bytes = {code, size}});
    AUTO(array_free) struct line_rows rows = {0};
    if (names->debug_info)
        debug_info_find_lines(names->debug_info, start, start + size, &rows);
    FOR_EACH (row, &rows)
        CAPTURE_APPEND(writer, &code_lines_table, {function}, {(int64_t)row->address},
                       {source_files_add(kept->files, &row->place)}, {row->place.line});
}

void kept_code_add(struct kept_code *kept, const struct module_names *names,
                   const struct symbol *symbol, uint32_t function, uint64_t address)
{
    const struct module *module = names->module;
    size_t number = intern_bytes(&kept->starts, (const uint64_t[]){module->id, symbol->start},
                                 2 * sizeof(uint64_t));
    if (number == kept->functions.count) {
        struct kept_function *added = array_push(&kept->functions, (struct kept_function){0});
        size_t size = LESSER(symbol->end - symbol->start, FUNCTION_LIMIT_BYTES);
        if (kept->total_bytes + size <= ALLOWANCE_BYTES || module->machine != EM_X86_64)
            store(kept, names, function, symbol->start, size);
        else
            cut_into_pieces(added, module, symbol->start, size);
    }
    struct kept_function *known = &kept->functions.items[number];
    bool has_enough = ++known->sampled_count >= known->pieces.count * ENOUGH_PER_PIECE;
    uint64_t offset = address - symbol->start, piece_start = 0;
    FOR_EACH (piece, &known->pieces) {
        if (!piece->is_stored && (has_enough || (piece_start <= offset && offset < piece->end))) {
            piece->is_stored = true;
            store(kept, names, function, symbol->start + piece_start, piece->end - piece_start);
        }
        piece_start = piece->end;
    }
    if (has_enough)
        array_free(&known->pieces);
}
