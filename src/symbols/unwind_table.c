#include "symbols/unwind_table.h"

#include "base/memory.h"
#include "symbols/cfi.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#define SECTION_LIMIT_BYTES ((uint64_t)1 << 30)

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
    Elf *elf;
    void *loaded_bytes; // where .eh_frame was found without section headers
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

static void read_to_segment_end(struct unwind_table *table, const struct module *module,
                                uint64_t address)
{
    FOR_EACH (segment, &module->segments) {
        uint64_t offset = address - segment->address;
        if (offset >= segment->size_bytes || table->loaded_bytes)
            continue;
        size_t size = LESSER(segment->size_bytes - offset, SECTION_LIMIT_BYTES);
        table->loaded_bytes = memory_resize(NULL, size, 1);
        size = module_read(module, address, table->loaded_bytes, size);
        table->sections[0].section = (struct cfi_section){{table->loaded_bytes, size}, address};
    }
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
    if (!indexed->section.bytes.size)
        read_to_segment_end(table, module, section_address);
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
    table->elf = module_begin_elf(module->fd);
    read_section(table->elf, ".eh_frame", &table->sections[0].section);
    if (!read_linkers_index(table, module))
        build_index(&table->sections[0], module);
    if (read_section(table->elf, ".debug_frame", &table->sections[1].section))
        build_index(&table->sections[1], module);
    return table;
}

void unwind_table_close(struct unwind_table *table)
{
    for (size_t index = 0; index < LENGTH(table->sections); index++)
        array_free(&table->sections[index].rows);
    free(table->loaded_bytes);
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

static size_t entry_offset(const struct indexed_section *indexed, size_t row)
{
    return indexed->entry_base + (uint64_t)indexed->rows.items[row].entry;
}

bool unwind_table_find_function(struct unwind_table *table, uint64_t address, uint64_t *start,
                                uint64_t *end)
{
    for (size_t index = 0; index < LENGTH(table->sections); index++) {
        const struct indexed_section *indexed = &table->sections[index];
        size_t count = count_rows_up_to(indexed, address);
        size_t offset = count ? entry_offset(indexed, count - 1) : 0;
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
        if (count &&
            cfi_find_rule(&indexed->section, entry_offset(indexed, count - 1), address, rule))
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
    size_t offset = count ? entry_offset(indexed, count - 1) : 0;
    uint64_t previous_start;
    if (count)
        cfi_next_function(&indexed->section, &offset, &previous_start, start);
}
