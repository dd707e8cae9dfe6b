#include "symbols/module_names.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "symbols/carving.h"
#include "symbols/debug_file.h"
#include "symbols/unwind_table.h"

#include <gelf.h>
#include <inttypes.h>

// Left to itself, a stream reads /proc a kilobyte at a time.
#define LISTING_BLOCK_BYTES 4096

static void read_elf(struct module_names *names, struct debuginfod *debuginfod)
{
    const struct module *module = names->module;
    names->elf = module_begin_elf(module->fd);
    symbol_table_add_elf(&names->table, names->elf);
    if (module_find_section(names->elf, ".debug_info"))
        names->debug_info = debug_info_open(module->fd);
    else if ((names->debug_fd = debug_file_open(module, names->elf, debuginfod)) >= 0) {
        names->debug_elf = module_begin_elf(names->debug_fd);
        symbol_table_add_elf(&names->table, names->debug_elf);
        names->debug_info = debug_info_open(names->debug_fd);
    } else if ((names->packed_elf = debug_file_unpack_symbols(names->elf, &names->packed_image)))
        symbol_table_add_elf(&names->table, names->packed_elf);
    // In a stripped file, the next symbol may be many functions away.
    if (!names->debug_elf && !names->packed_elf && !module_find_section(names->elf, ".symtab") &&
        module->machine == EM_X86_64)
        FOR_EACH (symbol, &names->table.symbols)
            if (symbol->name && !symbol->end)
                symbol->end = carving_find_end(module, symbol->start);
    symbol_table_sort(&names->table);
}

struct module_names *module_names_open(const struct module *module, struct debuginfod *debuginfod)
{
    struct module_names *names = NEW(struct module_names);
    *names = (struct module_names){module, .debug_fd = -1};
    if (module->kind == MODULE_ELF)
        read_elf(names, debuginfod);
    else if (module->kind == MODULE_KERNEL && (names->listing = fopen(module->listing_path, "re")))
        setvbuf(names->listing, arena_allocate(&names->table.names, LISTING_BLOCK_BYTES), _IOFBF,
                LISTING_BLOCK_BYTES);
    return names;
}

void module_names_close(struct module_names *names)
{
    if (names->is_listing)
        pthread_join(names->lister, NULL);
    cleanup_stream(&names->listing);
    symbol_table_free(&names->table);
    if (names->debug_info)
        debug_info_close(names->debug_info);
    if (names->unwind_table)
        unwind_table_close(names->unwind_table);
    elf_end(names->elf);
    elf_end(names->debug_elf);
    elf_end(names->packed_elf);
    cleanup_descriptor(&names->debug_fd);
    buffer_free(&names->packed_image);
    map_free(&names->unnamed);
    symbol_table_free(&names->carved);
    map_free(&names->carved_holes);
    free(names);
}

// A process in a container writes it in its own /tmp, under the number that it knows itself by.
static FILE *open_perf_map(int pid)
{
    AUTO_FREE char *status_path = memory_format("/proc/%d/status", pid);
    AUTO(buffer_free) struct buffer status = {0};
    struct error ignored;
    file_read(status_path, 1 << 20, &status, &ignored);
    char *numbers = strstr(buffer_text(&status), "\nNSpid:\t");
    if (numbers)
        *strchrnul(numbers + 1, '\n') = '\0';
    AUTO_FREE char *inner = memory_format("/proc/%d/root/tmp/perf-%s.map", pid,
                                          numbers ? strrchr(numbers, '\t') + 1 : "");
    AUTO_FREE char *outer = memory_format("/tmp/perf-%d.map", pid);
    int fd = module_open_regular(inner);
    if (fd < 0)
        fd = module_open_regular(outer);
    return fd < 0 ? NULL : fdopen(fd, "r");
}

static void *list_kernel(void *argument)
{
    struct module_names *names = argument;
    size_t known_count = names->table.symbols.count;
    symbol_table_add_kernel(&names->table, names->listing, names->listed_until);
    if (names->table.symbols.count != known_count)
        symbol_table_sort(&names->table);
    return NULL;
}

// The kernel takes longer to print its symbols than we do to name all other frames.
static bool prepare_kernel(struct module_names *names, uint64_t last_address, bool must_finish)
{
    if (names->is_listing &&
        (must_finish ? pthread_join : pthread_tryjoin_np)(names->lister, NULL) != 0)
        return false;
    names->is_listing = false;
    size_t count = names->table.symbols.count;
    if (last_address <= names->listed_until ||
        (count && last_address < names->table.symbols.items[count - 1].start))
        return true;
    names->listed_until = last_address;
    names->is_listing =
        !must_finish && pthread_create(&names->lister, NULL, list_kernel, names) == 0;
    if (!names->is_listing)
        list_kernel(names);
    return !names->is_listing;
}

bool module_names_prepare(struct module_names *names, uint64_t last_address, bool must_finish)
{
    if (names->module->kind == MODULE_KERNEL)
        return !names->listing || prepare_kernel(names, last_address, must_finish);
    if (names->module->kind != MODULE_GENERATED ||
        !(names->listing = names->listing ?: open_perf_map(names->module->pid)))
        return true;
    size_t known_count = names->table.symbols.count;
    symbol_table_add_perf_map(&names->table, names->listing);
    if (names->table.symbols.count != known_count)
        symbol_table_sort(&names->table);
    return true;
}

static bool is_in_stubs(Elf *elf, uint64_t address)
{
    size_t names;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) &&
            address - header.sh_addr < header.sh_size && elf_getshdrstrndx(elf, &names) == 0) {
            const char *name = elf_strptr(elf, names, header.sh_name);
            return name && strncmp(name, ".plt", 4) == 0;
        }
    return false;
}

static bool find_carved(struct module_names *names, uint64_t address, uint64_t *start,
                        uint64_t *end)
{
    if (names->module->machine != EM_X86_64)
        return false;
    unwind_table_find_hole(names->unwind_table, address, start, end);
    FOR_EACH (segment, &names->module->segments)
        if (address - segment->address < segment->size_bytes)
            *start = GREATER(*start, segment->address);
    if (*start < *end && !(*map_insert(&names->carved_holes, *start))++) {
        carving_add_functions(&names->carved, names->module, *start, *end);
        symbol_table_sort(&names->carved);
    }
    const struct symbol *symbol = symbol_table_find(&names->carved, address);
    *start = symbol ? symbol->start : 0;
    *end = symbol ? symbol->end : 0;
    return symbol;
}

static struct symbol *find_unnamed(struct module_names *names, uint64_t address)
{
    if (!names->unwind_table)
        names->unwind_table = unwind_table_open(names->module);
    uint64_t start, end;
    if (!unwind_table_find_function(names->unwind_table, address, &start, &end) &&
        !find_carved(names, address, &start, &end))
        return NULL;
    uint64_t *place = map_insert(&names->unnamed, start);
    if (!*place) {
        AUTO_FREE char *name = memory_format("%s+0x%" PRIx64, basename(names->module->path), start);
        struct symbol *symbol = arena_allocate(&names->table.names, sizeof *symbol);
        *symbol = (struct symbol){start, end, arena_copy_text(&names->table.names, name)};
        *place = (uintptr_t)symbol;
    }
    return (struct symbol *)*place;
}

struct symbol *module_names_find(struct module_names *names, uint64_t address)
{
    struct symbol *symbol = symbol_table_find(&names->table, address);
    if (symbol || !names->elf)
        return symbol;
    if (!names->has_stubs && is_in_stubs(names->elf, address)) {
        names->has_stubs = true;
        symbol_table_add_stubs(&names->table, names->elf);
        symbol_table_sort(&names->table);
        symbol = symbol_table_find(&names->table, address);
    }
    return symbol ? symbol : find_unnamed(names, address);
}
