#include "symbols/unwind_table.h"

#include "base/memory.h"
#include "symbols/cfi.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>
#include <sys/mman.h>

#define SECTION_LIMIT_BYTES ((uint64_t)1 << 30)

#define PIECE_BYTES ((size_t)4096)

// As in .eh_frame_hdr: both count from the index's base.
struct index_row {
    int32_t start;
    int32_t entry;
};

struct indexed_section {
    struct cfi_section section;
    uint64_t start_base;
    uint64_t entry_base; // added to a row's, it gives an offset in the section
    ARRAY(struct index_row) rows;
};

struct unwind_table {
    const struct module *module;
    Elf *elf;
    // With the linker's index, .eh_frame is read piece by piece: most libraries have few frames.
    uint8_t *sparse_bytes;
    bool *has_piece;
    struct indexed_section sections[2];
};

static int compare_rows(const void *first, const void *second)
{
    return COMPARE(((const struct index_row *)first)->start,
                   ((const struct index_row *)second)->start);
}

static void build_index(struct indexed_section *indexed, const struct module *module)
{
    indexed->start_base = module->segments.count ? module->segments.items[0].address : 0;
    uint64_t start, end;
    for (size_t offset = 0, next = 0; cfi_next_function(&indexed->section, &next, &start, &end);
         offset = next)
        if (start && start < end)
            array_push(&indexed->rows,
                       (struct index_row){(int32_t)(start - indexed->start_base), (int32_t)offset});
    array_sort(&indexed->rows, compare_rows);
}

static bool read_section(Elf *elf, const char *name, struct cfi_section *out)
{
    Elf_Scn *section = module_find_section(elf, name);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header))
        return false;
    if (header.sh_flags & SHF_COMPRESSED)
        elf_compress(section, 0, 0);
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || data->d_size > SECTION_LIMIT_BYTES)
        return false;
    *out = (struct cfi_section){{data->d_buf, data->d_size}, header.sh_addr, !header.sh_addr};
    return true;
}

static bool make_sparse_section(struct unwind_table *table, uint64_t address)
{
    FOR_EACH (segment, &table->module->segments) {
        uint64_t offset = address - segment->address;
        if (offset >= segment->size_bytes)
            continue;
        size_t size = LESSER(segment->size_bytes - offset, SECTION_LIMIT_BYTES);
        void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (bytes == MAP_FAILED)
            return false;
        table->sparse_bytes = bytes;
        table->has_piece = memory_allocate(size / PIECE_BYTES + 1, sizeof(bool));
        table->sections[0].section = (struct cfi_section){{bytes, size}, address};
        return true;
    }
    return false;
}

static void fetch_bytes(struct unwind_table *table, size_t offset, size_t size)
{
    const struct cfi_section *section = &table->sections[0].section;
    size_t end = LESSER(offset + size, section->bytes.size);
    for (size_t start = offset - offset % PIECE_BYTES; start < end; start += PIECE_BYTES) {
        if (!table->has_piece[start / PIECE_BYTES])
            module_read(table->module, section->address + start, table->sparse_bytes + start,
                        LESSER(section->bytes.size - start, PIECE_BYTES));
        table->has_piece[start / PIECE_BYTES] = true;
    }
}

// Gives the offset of the common entry, if this is a function's.
static size_t fetch_entry(struct unwind_table *table, size_t offset)
{
    struct {
        uint32_t size_bytes;
        uint32_t common_distance;
    } start;
    size_t size = table->sections[0].section.bytes.size;
    if (offset > size || size - offset < sizeof start)
        return offset;
    fetch_bytes(table, offset, sizeof start);
    memcpy(&start, table->sparse_bytes + offset, sizeof start);
    // That size stands for a longer form, which no compiler writes.
    fetch_bytes(table, start.size_bytes == UINT32_MAX ? 0 : offset,
                sizeof start.size_bytes + start.size_bytes);
    return offset + sizeof start.size_bytes - start.common_distance;
}

// Every linker writes the one form that is read here.
static bool read_linkers_index(struct unwind_table *table, const struct module *module)
{
    static const uint8_t form[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
    struct {
        uint8_t form[sizeof form];
        int32_t section_distance;
        uint32_t row_count;
    } header;
    struct indexed_section *indexed = &table->sections[0];
    uint64_t address = module->unwind_index.address;
    uint64_t limit_bytes = LESSER(module->unwind_index.size_bytes, SECTION_LIMIT_BYTES);
    if (!limit_bytes || module_read(module, address, &header, sizeof header) != sizeof header ||
        memcmp(header.form, form, sizeof form) != 0 ||
        header.row_count > limit_bytes / sizeof(struct index_row))
        return false;
    uint64_t section_address = address + sizeof form + (uint64_t)header.section_distance;
    if (!make_sparse_section(table, section_address))
        return false;
    indexed->start_base = address;
    indexed->entry_base = address - indexed->section.address;
    array_reserve(&indexed->rows, header.row_count);
    indexed->rows.count = module_read(module, address + sizeof header, indexed->rows.items,
                                      header.row_count * sizeof(struct index_row)) /
                          sizeof(struct index_row);
    return true;
}

struct unwind_table *unwind_table_open(const struct module *module)
{
    struct unwind_table *table = NEW(struct unwind_table);
    if (module->machine != EM_X86_64)
        return table;
    table->module = module;
    table->elf = module_begin_elf(module->fd);
    if (!read_linkers_index(table, module) &&
        read_section(table->elf, ".eh_frame", &table->sections[0].section))
        build_index(&table->sections[0], module);
    if (read_section(table->elf, ".debug_frame", &table->sections[1].section))
        build_index(&table->sections[1], module);
    return table;
}

void unwind_table_close(struct unwind_table *table)
{
    for (size_t index = 0; index < LENGTH(table->sections); index++)
        array_free(&table->sections[index].rows);
    if (table->sparse_bytes)
        munmap(table->sparse_bytes, table->sections[0].section.bytes.size);
    free(table->has_piece);
    elf_end(table->elf);
    free(table);
}

// The number of rows that start at or below the address.
static size_t count_rows_up_to(const struct indexed_section *indexed, uint64_t address)
{
    int64_t target = (int64_t)(address - indexed->start_base);
    size_t low = 0;
    for (size_t high = indexed->rows.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (indexed->rows.items[middle].start <= target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// Gives the offset of a row's entry, which can then be read.
static size_t prepare_entry(struct unwind_table *table, const struct indexed_section *indexed,
                            size_t row)
{
    size_t offset = indexed->entry_base + (uint64_t)indexed->rows.items[row].entry;
    if (indexed == table->sections && table->sparse_bytes)
        fetch_entry(table, fetch_entry(table, offset));
    return offset;
}

bool unwind_table_find_function(struct unwind_table *table, uint64_t address, uint64_t *start,
                                uint64_t *end)
{
    for (size_t index = 0; index < LENGTH(table->sections); index++) {
        const struct indexed_section *indexed = &table->sections[index];
        size_t count = count_rows_up_to(indexed, address);
        size_t offset = count ? prepare_entry(table, indexed, count - 1) : 0;
        if (count && cfi_next_function(&indexed->section, &offset, start, end) &&
            *start <= address && address < *end)
            return true;
    }
    return false;
}

bool unwind_table_find_rule(struct unwind_table *table, uint64_t address, struct unwind_rule *rule)
{
    for (size_t index = 0; index < LENGTH(table->sections); index++) {
        const struct indexed_section *indexed = &table->sections[index];
        size_t count = count_rows_up_to(indexed, address);
        if (count && cfi_find_rule(&indexed->section, prepare_entry(table, indexed, count - 1),
                                   address, rule))
            return true;
    }
    return false;
}

void unwind_table_find_hole(struct unwind_table *table, uint64_t address, uint64_t *start,
                            uint64_t *end)
{
    const struct indexed_section *indexed = &table->sections[0];
    size_t count = count_rows_up_to(indexed, address);
    *start = 0;
    *end = count < indexed->rows.count
               ? indexed->start_base + (uint64_t)indexed->rows.items[count].start
               : UINT64_MAX;
    size_t offset = count ? prepare_entry(table, indexed, count - 1) : 0;
    uint64_t previous_start;
    if (count)
        cfi_next_function(&indexed->section, &offset, &previous_start, start);
}
