#include "symbols/symbol_table.h"

#include "base/cleanup.h"
#include "base/sort.h"

#include <gelf.h>
#include <libiberty/demangle.h>
#include <string.h>

void symbol_table_free(struct symbol_table *table)
{
    array_free(&table->symbols);
    arena_free(&table->names);
}

// Prefers the name that people call: malloc to __libc_malloc.
static uint32_t rank_symbol(const GElf_Sym *symbol, const char *name)
{
    size_t underscores = LESSER(strspn(name, "_"), (size_t)15);
    size_t length = LESSER(strlen(name), (size_t)255);
    return (symbol->st_size != 0) << 14 | (GELF_ST_BIND(symbol->st_info) != STB_LOCAL) << 13 |
           (uint32_t)((15 - underscores) << 8 | (255 - length));
}

static bool is_code(Elf *elf, const GElf_Sym *symbol)
{
    int type = GELF_ST_TYPE(symbol->st_info);
    if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx >= SHN_LORESERVE)
        return false;
    GElf_Shdr section;
    // Assemblers leave their functions without a type.
    return type == STT_FUNC || type == STT_GNU_IFUNC ||
           (type == STT_NOTYPE && gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
            (section.sh_flags & SHF_EXECINSTR));
}

static void add_section(struct symbol_table *table, Elf *elf, Elf_Data *data, size_t names)
{
    GElf_Sym symbol;
    for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
        const char *name = is_code(elf, &symbol) ? elf_strptr(elf, names, symbol.st_name) : NULL;
        // Labels inside a function have a dot, and no type.
        if (!name || !*name || (GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE && strpbrk(name, ".$")))
            continue;
        array_push(&table->symbols,
                   (struct symbol){symbol.st_value,
                                   symbol.st_size ? symbol.st_value + symbol.st_size : 0, name,
                                   rank_symbol(&symbol, name)});
    }
}

void symbol_table_add_elf(struct symbol_table *table, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_DYNSYM)
            add_section(table, elf, elf_getdata(section, NULL), header.sh_link);
        // A nameless end for symbols without a size, such as _init.
        if (header.sh_flags & SHF_EXECINSTR)
            array_push(&table->symbols, (struct symbol){header.sh_addr + header.sh_size});
    }
}

// The names of the symbols that the dynamic linker puts in each slot.
static void find_slots(Elf *elf, struct map *names_by_slot)
{
    GElf_Shdr header, symbols_header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA)
            continue;
        Elf_Scn *symbols = elf_getscn(elf, header.sh_link);
        Elf_Data *relocations = elf_getdata(section, NULL);
        GElf_Rela relocation;
        GElf_Sym symbol;
        for (int index = 0; gelf_getrela(relocations, index, &relocation); index++)
            if (GELF_R_SYM(relocation.r_info) && gelf_getshdr(symbols, &symbols_header) &&
                gelf_getsym(elf_getdata(symbols, NULL), GELF_R_SYM(relocation.r_info), &symbol))
                *map_insert(names_by_slot, relocation.r_offset) =
                    (uintptr_t)elf_strptr(elf, symbols_header.sh_link, symbol.st_name);
    }
}

// Every linker's stub has a jump through its slot, wherever in the entry it puts that.
static void add_stub_section(struct symbol_table *table, Elf_Scn *section,
                             const struct map *names_by_slot)
{
    GElf_Shdr header;
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return;
    size_t entry_bytes = header.sh_entsize == 8 ? 8 : 16;
    for (size_t offset = 0; offset + entry_bytes <= data->d_size; offset += entry_bytes) {
        const char *entry = (const char *)data->d_buf + offset;
        const char *jump = memmem(entry, entry_bytes - 4, "\xff\x25", 2);
        uint64_t start = header.sh_addr + offset;
        int32_t distance = 0;
        if (jump)
            memcpy(&distance, jump + 2, sizeof distance);
        uint64_t *name =
            jump ? map_find(names_by_slot, start + (jump - entry) + 6 + distance) : NULL;
        AUTO_FREE char *target = symbol_display_name(name && *name ? (const char *)*name : "");
        AUTO_FREE char *text = memory_format("%s@plt", target);
        array_push(&table->symbols, (struct symbol){start, start + entry_bytes,
                                                    arena_copy_text(&table->names, text), 1});
    }
}

void symbol_table_add_stubs(struct symbol_table *table, Elf *elf)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    AUTO(map_free) struct map names_by_slot = {0};
    find_slots(elf, &names_by_slot);
    for (size_t index = 0; index < LENGTH(sections); index++)
        add_stub_section(table, module_find_section(elf, sections[index]), &names_by_slot);
}

void symbol_table_add_kernel(struct symbol_table *table, FILE *stream, uint64_t address)
{
    // The kernel's own symbols come in order. Those of its modules follow, in none.
    for (char line[1024]; fgets_unlocked(line, sizeof line, stream);) {
        // As in "ffffffff81000000 T _text". Half of the lines are for padding before a function.
        const char *kind = strchrnul(line, ' '), *name = kind + strnlen(kind, 3);
        if (!*name || !strchr("tTwW", kind[1]) || strncmp(name, "__pfx_", 6) == 0)
            continue;
        uint64_t start = strtoull(line, NULL, 16);
        if (!start)
            return; // hidden from this user
        size_t length = strcspn(name, "\t\n");
        array_push(&table->symbols,
                   (struct symbol){start, 0, arena_copy(&table->names, name, length),
                                   *name == '_' ? 1 : 2});
        if (start > address && name[length] == '\n' && *name != '_')
            return;
    }
}

void symbol_table_add_perf_map(struct symbol_table *table, FILE *stream)
{
    AUTO_FREE char *line = NULL;
    size_t capacity = 0;
    clearerr(stream);
    for (ssize_t length; (length = getline(&line, &capacity, stream)) > 0;) {
        if (line[length - 1] != '\n') {
            fseek(stream, -length, SEEK_CUR);
            return;
        }
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t size = strtoull(rest, &rest, 16);
        rest += strspn(rest, " \t");
        // Code that is compiled later replaces what was there.
        if (size)
            array_push(&table->symbols,
                       (struct symbol){start, start + size,
                                       arena_copy(&table->names, rest, strcspn(rest, "\r\n")),
                                       (uint32_t)ftell(stream)});
    }
}

// The kernel's symbols are many, and mostly come in order.
static bool is_in_order(const struct symbol_table *table)
{
    for (size_t index = 1; index < table->symbols.count; index++)
        if (table->symbols.items[index].start < table->symbols.items[index - 1].start)
            return false;
    return true;
}

static void put_in_order(struct symbol_table *table)
{
    size_t count = table->symbols.count;
    AUTO_FREE struct symbol *given = table->symbols.items;
    AUTO_FREE struct keyed *order = memory_resize(NULL, count, sizeof *order);
    for (size_t index = 0; index < count; index++)
        order[index] = (struct keyed){(int64_t)given[index].start ^ INT64_MIN, (int64_t)index};
    sort_keyed(order, count);
    table->symbols.items = memory_resize(NULL, table->symbols.capacity = count, sizeof *given);
    for (size_t index = 0; index < count; index++)
        table->symbols.items[index] = given[order[index].value];
}

// Of the symbols that start at one address, gives the best and moves past them all.
static struct symbol take_best(const struct symbol_table *table, size_t *index)
{
    const struct symbol *all = table->symbols.items, *best = &all[*index];
    for (; *index < table->symbols.count && all[*index].start == best->start; ++*index)
        if (all[*index].rank > best->rank)
            best = &all[*index];
    return *best;
}

void symbol_table_sort(struct symbol_table *table)
{
    if (!is_in_order(table))
        put_in_order(table);
    struct symbol *kept = table->symbols.items;
    size_t kept_count = 0;
    for (size_t index = 0; index < table->symbols.count;) {
        struct symbol symbol = take_best(table, &index);
        struct symbol *last = kept_count ? &kept[kept_count - 1] : NULL;
        // One without a size inside another is a label.
        if (last && !symbol.end && symbol.start < last->end)
            continue;
        if (last && !last->end)
            last->end = symbol.start;
        kept[kept_count++] = symbol;
    }
    table->symbols.count = kept_count;
}

struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->symbols.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (table->symbols.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct symbol *symbol = low ? &table->symbols.items[low - 1] : NULL;
    return symbol && symbol->name && address < symbol->end ? symbol : NULL;
}

// PoCL wraps a kernel in functions of its own, and inlines it there.
static void unwrap_kernel_name(char *name)
{
    static const char prefix[] = "_pocl_kernel_";
    if (strncmp(name, prefix, strlen(prefix)) != 0)
        return;
    memmove(name, name + strlen(prefix), strlen(name) - strlen(prefix) + 1);
    static const char *const suffixes[] = {"_workgroup", "_workgroup_fast"};
    for (size_t index = 0; index < LENGTH(suffixes); index++) {
        size_t length = strlen(name), suffix_length = strlen(suffixes[index]);
        if (length > suffix_length && strcmp(name + length - suffix_length, suffixes[index]) == 0) {
            name[length - suffix_length] = '\0';
            return;
        }
    }
}

// A compiler's copies and parts of a function are that function.
static void cut_suffixes(char *name)
{
    static const char *const suffixes[] = {".cold",       ".part.",     ".isra.", ".llvm.",
                                           ".constprop.", ".lto_priv.", "@@",     "@GLIBC"};
    for (size_t index = 0; index < LENGTH(suffixes); index++) {
        char *suffix = strstr(name, suffixes[index]);
        if (suffix && suffix != name)
            *suffix = '\0';
    }
}

char *symbol_display_name(const char *name)
{
    AUTO_FREE char *plain = memory_copy_text(name);
    cut_suffixes(plain);
    unwrap_kernel_name(plain);
    // Without parameters, which bury a name. Overloads then count as one function.
    char *demangled = plain[0] == '_' ? cplus_demangle(plain, DMGL_AUTO) : NULL;
    return demangled ? demangled : TAKE(plain);
}
