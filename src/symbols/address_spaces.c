#include "symbols/address_spaces.h"

#include "base/file.h"
#include "base/memory.h"
#include "symbols/module.h"

#include <inttypes.h>

struct address_spaces {
    struct module_set *modules;
    bool is_live;
    struct map by_pid;
    uint64_t last_version;
    struct module *kernel;
    struct module *unknown;
};

struct address_spaces *address_spaces_new(struct stack_store *store, bool is_live)
{
    struct address_spaces *spaces = NEW(struct address_spaces);
    spaces->modules = stack_store_modules(store);
    spaces->is_live = is_live;
    spaces->kernel = is_live ? module_for_kernel(spaces->modules, KERNEL_LISTING)
                             : module_named(spaces->modules, MODULE_OPAQUE, "[kernel]");
    spaces->unknown = module_named(spaces->modules, MODULE_OPAQUE, "[unknown]");
    return spaces;
}

static void free_space(struct address_space *space)
{
    array_free(&space->mappings);
    free(space);
}

void address_spaces_free(struct address_spaces *spaces)
{
    for (size_t index = 0; index < spaces->by_pid.capacity; index++)
        if (spaces->by_pid.entries[index].is_used)
            free_space((struct address_space *)spaces->by_pid.entries[index].value);
    map_free(&spaces->by_pid);
    free(spaces);
}

struct address_space *address_spaces_get(struct address_spaces *spaces, int pid)
{
    uint64_t *place = map_insert(&spaces->by_pid, (uint32_t)pid);
    if (!*place) {
        struct address_space *space = NEW(struct address_space);
        space->pid = pid;
        space->version = ++spaces->last_version;
        *place = (uintptr_t)space;
    }
    return (struct address_space *)*place;
}

void address_spaces_forget(struct address_spaces *spaces, int pid)
{
    free_space(address_spaces_get(spaces, pid));
    map_remove(&spaces->by_pid, (uint32_t)pid);
}

static struct module *generated_code(struct address_spaces *spaces, struct address_space *space)
{
    if (!space->generated_code)
        space->generated_code = module_for_generated_code(spaces->modules, space->pid);
    return space->generated_code;
}

void address_spaces_fork(struct address_spaces *spaces, int parent_pid, int child_pid)
{
    if (parent_pid == child_pid)
        return;
    address_spaces_forget(spaces, child_pid);
    const struct address_space *parent = address_spaces_get(spaces, parent_pid);
    struct address_space *child = address_spaces_get(spaces, child_pid);
    FOR_EACH (mapping, &parent->mappings)
        array_push(&child->mappings, *mapping);
}

// The first mapping that ends above the address.
static size_t find_index(const struct address_space *space, uint64_t address)
{
    size_t low = 0;
    for (size_t high = space->mappings.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (space->mappings.items[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t address)
{
    size_t index = find_index(space, address);
    return index < space->mappings.count && space->mappings.items[index].start <= address
               ? &space->mappings.items[index]
               : NULL;
}

static void insert_mapping(struct address_spaces *spaces, struct address_space *space,
                           struct mapping mapping)
{
    array_reserve(&space->mappings, space->mappings.count + 2);
    struct mapping *all = space->mappings.items;
    size_t first = find_index(space, mapping.start);
    size_t after = first;
    for (; after < space->mappings.count && all[after].start < mapping.end; after++)
        if (all[after].module != mapping.module || all[after].bias != mapping.bias)
            space->version = ++spaces->last_version;
    struct mapping pieces[3];
    size_t count = 0;
    if (first < after && all[first].start < mapping.start) {
        pieces[count] = all[first];
        pieces[count++].end = mapping.start;
    }
    pieces[count++] = mapping;
    if (first < after && all[after - 1].end > mapping.end) {
        pieces[count] = all[after - 1];
        pieces[count++].start = mapping.end;
    }
    memmove(all + first + count, all + after, (space->mappings.count - after) * sizeof *all);
    memcpy(all + first, pieces, count * sizeof *all);
    space->mappings.count += count - (after - first);
}

// lld and mold let segments share a page of the file, so the offset alone does not tell which one
// was mapped: it is the executable one that the mapping overlaps.
static uint64_t find_bias(const struct module *module, const struct mapping_report *report)
{
    uint64_t by_offset = report->start - report->file_offset;
    FOR_EACH (segment, &module->segments)
        if (segment->is_executable &&
            segment->file_offset < report->file_offset + report->size_bytes &&
            report->file_offset < segment->file_offset + segment->size_bytes)
            return by_offset + segment->file_offset - segment->address;
    return by_offset;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static struct module *find_vdso(struct address_spaces *spaces, const struct mapping_report *report,
                                const char *build_id)
{
    struct module *ours = module_open_vdso(spaces->modules);
    bool is_ours = spaces->is_live ? report->start > UINT32_MAX
                                   : *build_id && strcmp(build_id, ours->build_id) == 0;
    return is_ours ? ours : module_named(spaces->modules, MODULE_OPAQUE, "[vdso]");
}

// 0 where it is not listed, or its address is hidden.
static uint64_t find_listed(const char *listing_path, const char *symbol)
{
    AUTO_FCLOSE FILE *listing = fopen(listing_path, "re");
    AUTO_FREE char *ending = memory_format(" %s\n", symbol);
    for (char line[256]; listing && fgets(line, sizeof line, listing);)
        if (strstr(line, ending))
            return strtoull(line, NULL, 16);
    return 0;
}

static bool is_running_kernel(struct bytes build_id)
{
    AUTO(buffer_free) struct buffer notes = {0};
    return file_read("/sys/kernel/notes", 1 << 20, &notes, &(struct error){0}) && notes.data &&
           memmem(notes.data, notes.size, build_id.data, build_id.size);
}

// A kernel starts at another address each time, so perf tells where one symbol was: its name ends
// the path, and its address is the offset. perf's copy of the symbols comes first, as the kernel
// takes long to print them.
static void find_recorded_kernel(struct address_spaces *spaces, const struct mapping_report *report,
                                 struct mapping *mapping)
{
    static const char prefix[] = "[kernel.kallsyms]";
    bool is_core = starts_with(report->path, prefix);
    mapping->module =
        is_core ? spaces->kernel : module_named(spaces->modules, MODULE_OPAQUE, report->path);
    if (!is_core || !report->build_id.size || !report->file_offset)
        return;
    char build_id[2 * 32 + 1];
    module_format_build_id(report->build_id, build_id);
    AUTO_FREE char *copy = module_perfs_copy(build_id, "kallsyms");
    const char *listing_path = copy, *symbol = report->path + strlen(prefix);
    uint64_t listed = find_listed(listing_path, symbol);
    if (!listed && is_running_kernel(report->build_id))
        listed = find_listed(listing_path = KERNEL_LISTING, symbol);
    if (listed) {
        mapping->module = module_for_kernel(spaces->modules, listing_path);
        mapping->bias = report->file_offset - listed;
    }
}

// NULL for code that no ELF file holds.
static struct module *find_module(struct address_spaces *spaces,
                                  const struct mapping_report *report)
{
    char build_id[2 * 32 + 1];
    module_format_build_id(report->build_id, build_id);
    if (strcmp(report->path, "[vdso]") == 0)
        return find_vdso(spaces, report, build_id);
    if (report->path[0] != '/' || starts_with(report->path, "//anon") ||
        starts_with(report->path, "/dev/zero") || starts_with(report->path, "/anon_hugepage"))
        return NULL;
    AUTO_FREE char *path = memory_copy_text(report->path);
    char *note = strstr(path, " (deleted)");
    if (note && strcmp(note, " (deleted)") == 0)
        *note = '\0';
    struct module *module =
        module_open(spaces->modules, &(struct module_request){
                                         .path = path,
                                         .pid = spaces->is_live ? report->pid : 0,
                                         .start = report->start,
                                         .end = report->start + report->size_bytes,
                                         .inode = *build_id ? 0 : report->inode,
                                         .build_id = build_id,
                                     });
    return module->kind != MODULE_ELF && starts_with(path, "/memfd:") ? NULL : module;
}

void address_spaces_map(struct address_spaces *spaces, const struct mapping_report *report)
{
    struct mapping mapping = {.start = report->start};
    if (__builtin_add_overflow(report->start, report->size_bytes, &mapping.end))
        mapping.end = UINT64_MAX;
    if (mapping.end == mapping.start)
        return;
    struct address_space *space = address_spaces_get(spaces, report->pid);
    if (report->pid == KERNEL_PID)
        find_recorded_kernel(spaces, report, &mapping);
    else if ((mapping.module = find_module(spaces, report)))
        mapping.bias = find_bias(mapping.module, report);
    else
        mapping.module = generated_code(spaces, space);
    insert_mapping(spaces, space, mapping);
}

bool address_spaces_read_process(struct address_spaces *spaces, int pid)
{
    AUTO_FREE char *path = memory_format("/proc/%d/maps", pid);
    AUTO_FCLOSE FILE *stream = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    for (size_t capacity = 0; stream && getline(&line, &capacity, stream) > 0;) {
        struct mapping_report report = {.pid = pid};
        uint64_t end;
        char access[5];
        int path_offset = 0;
        line[strcspn(line, "\n")] = '\0';
        if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n",
                   &report.start, &end, access, &report.file_offset, &report.inode,
                   &path_offset) < 5 ||
            !strchr(access, 'x'))
            continue;
        report.size_bytes = end - report.start;
        report.path = line + path_offset;
        address_spaces_map(spaces, &report);
    }
    return stream;
}

struct stack_frame address_spaces_frame(struct address_spaces *spaces, int pid, uint64_t address)
{
    const struct mapping *mapping = address_space_find(address_spaces_get(spaces, pid), address);
    if (mapping)
        return (struct stack_frame){mapping->module, address - mapping->bias};
    return (struct stack_frame){pid == KERNEL_PID ? spaces->kernel : spaces->unknown, address};
}
