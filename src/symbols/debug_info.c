#include "symbols/debug_info.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <libdeflate.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#define NESTING_LIMIT 128
#define UNPACKED_LIMIT_BYTES ((uint64_t)4 << 30)
#define PACKED_WITH_ZSTD 2

// Linkers move the code that they discard to 0 or 1.
#define LAST_DISCARDED_ADDRESS 1

// A larger file is mapped, since reading it would take as much memory.
#define READ_LIMIT_BYTES (64 << 20)

// Some addresses of a unit or of a function.
struct die_range {
    uint64_t start;
    uint64_t end;
    Dwarf_Die die;
};

struct die_ranges {
    struct die_range *items;
    size_t count;
    size_t capacity;
};

struct debug_info {
    Elf *elf;
    Dwarf *dwarf;
    struct die_ranges units;
    ARRAY(void *) unpacked;
    struct map functions_by_unit; // struct die_ranges *
};

static void add_ranges(struct die_ranges *ranges, Dwarf_Die *die)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;)
        if (start > LAST_DISCARDED_ADDRESS && start < end)
            array_push(ranges, (struct die_range){start, end, *die});
}

static int compare_ranges(const void *first, const void *second)
{
    return COMPARE(((const struct die_range *)first)->start,
                   ((const struct die_range *)second)->start);
}

static Dwarf_Die *find_range(const struct die_ranges *ranges, uint64_t address)
{
    size_t low = 0;
    for (size_t high = ranges->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (ranges->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1].die : NULL;
}

// libdw would read and decompress every section that it knows.
static void hide_unused_sections(Elf *elf)
{
    static const char *const names[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                        ".debug_macinfo", ".debug_frame",    ".debug_pubnames",
                                        ".debug_types"};
    for (size_t index = 0; index < LENGTH(names); index++) {
        Elf_Scn *section = module_find_section(elf, names[index]);
        GElf_Shdr header;
        if (gelf_getshdr(section, &header)) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
}

// libdw would do it with zlib, at a third of the speed, and older versions not at all for zstd.
static void unpack_section(struct debug_info *info, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    Elf_Data *data;
    if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
        header.sh_type == SHT_NOBITS || !gelf_getchdr(section, &packing) ||
        packing.ch_size > UNPACKED_LIMIT_BYTES || !(data = elf_getdata(section, NULL)))
        return;
    size_t skipped = gelf_fsize(info->elf, ELF_T_CHDR, 1, EV_CURRENT), size = packing.ch_size;
    const char *packed = (const char *)data->d_buf + skipped;
    void *plain = *array_push(&info->unpacked, malloc(size));
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    if (plain && inflater &&
        (packing.ch_type == PACKED_WITH_ZSTD
             ? ZSTD_decompress(plain, size, packed, data->d_size - skipped) == size
             : libdeflate_zlib_decompress(inflater, packed, data->d_size - skipped, plain, size,
                                          NULL) == LIBDEFLATE_SUCCESS)) {
        data->d_buf = plain;
        data->d_size = header.sh_size = size;
        data->d_type = ELF_T_BYTE;
        *elf_rawdata(section, NULL) = *data; // which newer versions of libdw read instead
        header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
        gelf_update_shdr(section, &header);
    }
    libdeflate_free_decompressor(inflater);
}

// .debug_aranges spares us parsing each unit's abbreviations, but clang leaves its units out of it.
static void index_units(struct debug_info *info)
{
    Dwarf_Aranges *listed = NULL;
    size_t listed_count = 0;
    AUTO(map_free) struct map listed_units = {0};
    if (dwarf_getaranges(info->dwarf, &listed, &listed_count) != 0)
        listed_count = 0;
    for (size_t index = 0; index < listed_count; index++) {
        struct die_range range;
        Dwarf_Word size;
        Dwarf_Off offset;
        if (dwarf_getarangeinfo(dwarf_onearange(listed, index), &range.start, &size, &offset) !=
                0 ||
            range.start <= LAST_DISCARDED_ADDRESS || !size ||
            !dwarf_offdie(info->dwarf, offset, &range.die))
            continue;
        range.end = range.start + size;
        array_push(&info->units, range);
        map_insert(&listed_units, offset);
    }
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        if (die.addr && !map_find(&listed_units, dwarf_dieoffset(&die)))
            add_ranges(&info->units, &die);
    array_sort(&info->units, compare_ranges);
}

struct debug_info *debug_info_open(int fd)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return NULL;
    Elf *elf = elf_begin(
        fd, status.st_size > READ_LIMIT_BYTES ? ELF_C_READ_MMAP_PRIVATE : ELF_C_READ, NULL);
    hide_unused_sections(elf);
    struct debug_info *info = NEW(struct debug_info);
    info->elf = elf;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        unpack_section(info, section);
    if (!elf || !(info->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL))) {
        debug_info_close(info);
        return NULL;
    }
    index_units(info);
    return info;
}

void debug_info_close(struct debug_info *info)
{
    for (size_t index = 0; index < info->functions_by_unit.capacity; index++)
        if (info->functions_by_unit.entries[index].is_used) {
            void *functions = (void *)info->functions_by_unit.entries[index].value;
            array_free(functions);
            free(functions);
        }
    map_free(&info->functions_by_unit);
    array_free(&info->units);
    dwarf_end(info->dwarf);
    elf_end(info->elf);
    FOR_EACH (plain, &info->unpacked)
        free(*plain);
    array_free(&info->unpacked);
    free(info);
}

// Functions lie in namespaces and types too, and lambdas in other functions.
static void index_functions(struct die_ranges *functions, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram)
            add_ranges(functions, &die);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_module ||
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type ||
            tag == DW_TAG_lexical_block)
            index_functions(functions, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static Dwarf_Die *find_function(struct debug_info *info, Dwarf_Die *unit, uint64_t address)
{
    uint64_t *place = map_insert(&info->functions_by_unit, (uintptr_t)unit->addr);
    if (!*place) {
        struct die_ranges *functions = NEW(struct die_ranges);
        Dwarf_Die split = {0};
        dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        index_functions(functions, split.addr ? &split : unit, 0);
        array_sort(functions, compare_ranges);
        *place = (uintptr_t)functions;
    }
    return find_range((const struct die_ranges *)*place, address);
}

static const char *read_text(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

// A file's number counts in the unit of the entry that has the attribute.
static struct source_place read_place(Dwarf_Die *die, unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file, line = 0;
    Dwarf_Die unit;
    Dwarf_Files *files;
    Dwarf_Half version;
    dwarf_formudata(dwarf_attr_integrate(die, line_name, &attribute), &line);
    if (dwarf_formudata(dwarf_attr_integrate(die, file_name, &attribute), &file) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (version < 5 && !file) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct source_place){0};
    return (struct source_place){read_text(&unit, DW_AT_comp_dir),
                                 dwarf_filesrc(files, file, NULL, NULL), (int)line};
}

static struct code_scope read_scope(Dwarf_Die *die)
{
    const char *name = read_text(die, DW_AT_linkage_name);
    if (!name)
        name = read_text(die, DW_AT_MIPS_linkage_name);
    // In C it is only an alias, such as __GI_memcpy.
    if (!name || (strncmp(name, "_Z", 2) != 0 && strncmp(name, "_R", 2) != 0))
        name = read_text(die, DW_AT_name);
    return (struct code_scope){name, read_place(die, DW_AT_decl_file, DW_AT_decl_line)};
}

// Moves to the child that holds the address.
static bool descend(Dwarf_Die *die, uint64_t address)
{
    for (int result = dwarf_child(die, die); result == 0; result = dwarf_siblingof(die, die)) {
        int tag = dwarf_tag(die);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(die, address) > 0)
            return true;
    }
    return false;
}

static struct source_place read_line(const char *folder, Dwarf_Line *line)
{
    struct source_place place = {folder, line ? dwarf_linesrc(line, NULL, NULL) : NULL};
    dwarf_lineno(line, &place.line);
    return place;
}

size_t debug_info_find_scopes(struct debug_info *info, uint64_t address,
                              struct code_scope scopes[static SCOPE_LIMIT])
{
    Dwarf_Die *unit = find_range(&info->units, address);
    if (!unit)
        return 0;
    size_t count = 1;
    Dwarf_Die *function = find_function(info, unit, address);
    scopes[0] = function ? read_scope(function) : (struct code_scope){0};
    Dwarf_Die die = function ? *function : (Dwarf_Die){0};
    while (function && count < SCOPE_LIMIT && descend(&die, address))
        if (dwarf_tag(&die) == DW_TAG_inlined_subroutine) {
            scopes[count - 1].at = read_place(&die, DW_AT_call_file, DW_AT_call_line);
            scopes[count++] = read_scope(&die);
        }
    scopes[count - 1].at =
        read_line(read_text(unit, DW_AT_comp_dir), dwarf_getsrc_die(unit, address));
    return count;
}

static uint64_t line_address(Dwarf_Lines *lines, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
    return address;
}

void debug_info_find_lines(struct debug_info *info, uint64_t start, uint64_t end,
                           struct line_rows *rows)
{
    Dwarf_Die *unit = find_range(&info->units, start);
    Dwarf_Lines *lines;
    size_t count, index = 0;
    if (!unit || dwarf_getsrclines(unit, &lines, &count) != 0)
        return;
    for (size_t high = count; index < high;) {
        size_t middle = (index + high) / 2;
        if (line_address(lines, middle) <= start)
            index = middle + 1;
        else
            high = middle;
    }
    const char *folder = read_text(unit, DW_AT_comp_dir);
    array_push(rows, (struct line_row){start, read_line(folder, dwarf_getsrc_die(unit, start))});
    for (uint64_t address; index < count && (address = line_address(lines, index)) < end; index++) {
        // Of several rows at one address, the last holds.
        if (index + 1 < count && line_address(lines, index + 1) == address)
            continue;
        struct source_place place = read_line(folder, dwarf_onesrcline(lines, index));
        struct source_place *last = &rows->items[rows->count - 1].place;
        if (place.line != last->line || place.file != last->file)
            array_push(rows, (struct line_row){address, place});
    }
}

bool debug_info_find_unit(struct debug_info *info, size_t index, struct source_place *place)
{
    if (index >= info->units.count)
        return false;
    Dwarf_Die *die = &info->units.items[index].die;
    Dwarf_Attribute folder;
    *place = (struct source_place){dwarf_formstring(dwarf_attr(die, DW_AT_comp_dir, &folder)),
                                   dwarf_diename(die)};
    return true;
}
