#include "model/stacks.h"

#include "capture/scan.h"

static const char *keep_text(struct stacks *stacks, struct scan *scan, size_t column, size_t row)
{
    return arena_copy_text(&stacks->texts, scan_text(scan, column, row));
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (strncmp(text, *prefixes, strlen(*prefixes)) == 0)
            return true;
    return false;
}

// An imported recording names the kernel's modules by their files.
static bool is_kernel_path(const char *path)
{
    const char *suffix = strstr(basename(path), ".ko");
    return strncmp(path, "[kernel", strlen("[kernel")) == 0 ||
           (suffix && (!suffix[3] || suffix[3] == '.'));
}

static void read_modules(struct stacks *stacks, struct capture *capture)
{
    static const char *const agents[] = {"libhetscope-agent.", "hetscope-agent", NULL};
    array_push(&stacks->modules, (struct code_module){"[unknown]", "[unknown]", ""});
    AUTO(scan_close) struct scan scan = scan_open(capture, &modules_table);
    SCAN_EACH_ROW (row, &scan) {
        const char *path = keep_text(stacks, &scan, MODULE_PATH, row);
        array_push(&stacks->modules,
                   (struct code_module){
                       path, basename(path), keep_text(stacks, &scan, MODULE_BUILD_ID, row),
                       scan_integer(&scan, MODULE_MACHINE, row), is_kernel_path(path),
                       starts_with_any(basename(path), agents)});
    }
}

static void read_files(struct stacks *stacks, struct capture *capture)
{
    array_push(&stacks->files, NULL);
    AUTO(scan_close) struct scan scan = scan_open(capture, &source_files_table);
    SCAN_EACH_ROW (row, &scan)
        array_push(&stacks->files, keep_text(stacks, &scan, SOURCE_FILE_PATH, row));
}

static void read_functions(struct stacks *stacks, struct capture *capture)
{
    array_push(&stacks->functions, (struct code_function){"[unknown]"});
    AUTO(scan_close) struct scan scan = scan_open(capture, &code_functions_table);
    SCAN_EACH_ROW (row, &scan) {
        struct code_function function = {
            keep_text(stacks, &scan, CODE_FUNCTION_NAME, row),
            index_below(scan_integer(&scan, CODE_FUNCTION_MODULE, row), stacks->modules.count),
            index_below(scan_integer(&scan, CODE_FUNCTION_FILE, row), stacks->files.count),
            true,
        };
        array_push(&stacks->functions, function);
    }
}

static void read_frames(struct stacks *stacks, struct capture *capture)
{
    array_push(&stacks->frames, (struct code_frame){0});
    AUTO(scan_close) struct scan scan = scan_open(capture, &frames_table);
    SCAN_EACH_ROW (row, &scan) {
        struct code_frame frame = {
            (uint64_t)scan_integer(&scan, FRAME_ADDRESS, row),
            index_below(scan_integer(&scan, FRAME_MODULE, row), stacks->modules.count),
        };
        array_push(&stacks->frames, frame);
    }
}

static bool is_in_agent(const struct stacks *stacks, uint32_t frame)
{
    return stacks->modules.items[stacks->frames.items[frame].module].is_agent;
}

static void read_locations(struct stacks *stacks, struct capture *capture)
{
    array_push(&stacks->locations, (struct location){0});
    AUTO(scan_close) struct scan scan = scan_open(capture, &frame_symbols_table);
    SCAN_EACH_ROW (row, &scan) {
        uint32_t id =
            index_below(scan_integer(&scan, FRAME_SYMBOL_FRAME, row), stacks->frames.count);
        struct code_frame *frame = &stacks->frames.items[id];
        if (!id || frame->location_count == INLINE_DEPTH_LIMIT || is_in_agent(stacks, id))
            continue;
        if (frame->first_location + frame->location_count != stacks->locations.count)
            *frame = (struct code_frame){frame->address, frame->module, stacks->locations.count};
        struct location location = {
            index_below(scan_integer(&scan, FRAME_SYMBOL_FUNCTION, row), stacks->functions.count),
            index_below(scan_integer(&scan, FRAME_SYMBOL_FILE, row), stacks->files.count),
            index_below(scan_integer(&scan, FRAME_SYMBOL_LINE, row), INT32_MAX),
            frame->location_count++ > 0,
        };
        array_push(&stacks->locations, location);
    }
}

static uint32_t add_nameless_location(struct stacks *stacks, uint32_t module)
{
    const struct code_module *holder = &stacks->modules.items[module];
    const char *name = holder->is_agent ? "hetscope" : holder->name;
    AUTO_FREE char *label = memory_format(*name == '[' ? "%s" : "[%s]", name);
    array_push(&stacks->locations, (struct location){stacks->functions.count});
    array_push(&stacks->functions,
               (struct code_function){arena_copy_text(&stacks->texts, label), module});
    return stacks->locations.count - 1;
}

static void name_the_rest(struct stacks *stacks)
{
    AUTO_FREE uint32_t *by_module = memory_allocate(stacks->modules.count, sizeof *by_module);
    FOR_EACH (frame, &stacks->frames) {
        if (frame->location_count)
            continue;
        if (frame->module && !by_module[frame->module])
            by_module[frame->module] = add_nameless_location(stacks, frame->module);
        frame->first_location = by_module[frame->module];
        frame->location_count = 1;
    }
}

static void read_nodes(struct stacks *stacks, struct capture *capture)
{
    array_push(&stacks->nodes, (struct stack_node){0});
    AUTO(scan_close) struct scan scan = scan_open(capture, &stack_nodes_table);
    SCAN_EACH_ROW (row, &scan) {
        struct stack_node node = {
            index_below(scan_integer(&scan, STACK_NODE_PARENT, row), stacks->nodes.count),
            index_below(scan_integer(&scan, STACK_NODE_FRAME, row), stacks->frames.count),
            (uint32_t)scan_integer(&scan, STACK_NODE_MARKS, row),
        };
        const struct stack_node *caller = &stacks->nodes.items[node.parent];
        if (is_in_agent(stacks, node.frame) && is_in_agent(stacks, caller->frame))
            node.parent = caller->parent;
        array_push(&stacks->nodes, node);
    }
}

static void build_stacks(struct model *model, void *part)
{
    read_modules(part, model->capture);
    read_files(part, model->capture);
    read_functions(part, model->capture);
    read_frames(part, model->capture);
    read_locations(part, model->capture);
    name_the_rest(part);
    read_nodes(part, model->capture);
}

static void free_stacks(void *part)
{
    struct stacks *stacks = part;
    array_free(&stacks->modules);
    array_free(&stacks->files);
    array_free(&stacks->functions);
    array_free(&stacks->locations);
    array_free(&stacks->frames);
    array_free(&stacks->nodes);
    arena_free(&stacks->texts);
}

const struct stacks *model_stacks(struct model *model)
{
    static const struct model_part kind = {sizeof(struct stacks), build_stacks, free_stacks};
    return model_get(model, &kind);
}

bool stack_walk_next(struct stack_walk *walk)
{
    if (walk->location && walk->location->is_inlined) {
        walk->location--;
        return true;
    }
    if (!walk->next_node)
        return false;
    walk->frame = stacks_frame(walk->stacks, walk->next_node);
    walk->location = stacks_innermost(walk->stacks, walk->next_node);
    walk->next_node = walk->stacks->nodes.items[walk->next_node].parent;
    return true;
}

void stacks_append_folded(const struct stacks *stacks, uint32_t stack, struct buffer *out)
{
    size_t size = 0;
    for (struct stack_walk walk = {stacks, stack}; stack_walk_next(&walk);)
        size += strlen(stacks_function_name(stacks, walk.location->function)) + 1;
    if (!size)
        return;
    char *start = buffer_extend(out, size - 1);
    char *end = start + size - 1;
    for (struct stack_walk walk = {stacks, stack}; stack_walk_next(&walk);) {
        const char *name = stacks_function_name(stacks, walk.location->function);
        size_t length = strlen(name);
        // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the buffer ends in its own NUL
        end = memcpy(end - length, name, length);
        for (char *mark = end; (mark = memchr(mark, ';', (size_t)(end + length - mark)));)
            *mark = ':';
        if (end > start)
            *--end = ';';
    }
}

const struct location *stacks_call_site(const struct stacks *stacks, uint32_t stack)
{
    static const char *const entrances[] = {"libOpenCL.", "libhetscope", "hetscope-agent", NULL};
    static const char *const runtimes[] = {"[kernel", "[vdso]",     "libc.so",
                                           "libc-",   "libpthread", "libstdc++.",
                                           "libc++.", "ld-linux",   NULL};
    static const char *const headers[] = {"/usr/include/", NULL};
    const struct location *site = NULL;
    for (struct stack_walk walk = {stacks, stack}; stack_walk_next(&walk);) {
        const char *module = stacks->modules.items[walk.frame->module].name;
        // What lies inside a call to OpenCL is the driver, whatever its name.
        if (starts_with_any(module, entrances))
            site = NULL;
        else if (!site && !starts_with_any(module, runtimes) &&
                 !starts_with_any(stacks->files.items[walk.location->file], headers))
            site = walk.location;
    }
    return site || !stack ? site : stacks_innermost(stacks, stack);
}

const char *stacks_call_site_label(const struct stacks *stacks, uint32_t stack,
                                   struct buffer *label)
{
    const struct location *site = stacks_call_site(stacks, stack);
    if (!site)
        return NULL;
    buffer_truncate(label, 0);
    buffer_append_text(label, stacks_function_name(stacks, site->function));
    const char *module = stacks_module_of(stacks, site->function)->name;
    bool is_named_by_address = strncmp(buffer_text(label), module, strlen(module)) == 0 &&
                               buffer_text(label)[strlen(module)] == '+';
    if (site->file && site->line)
        buffer_format(label, " (%s:%u)", basename(stacks->files.items[site->file]), site->line);
    else if (stacks->functions.items[site->function].has_symbol && !is_named_by_address)
        buffer_format(label, " (%s)", module);
    return buffer_text(label);
}
