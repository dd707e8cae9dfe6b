#include "symbols/stack_store.h"

#include "base/clock.h"
#include "base/memory.h"
#include "symbols/stack_tree.h"
#include "symbols/symbolizer.h"

// No generation has this many nodes, so identifiers may start again when fewer are left.
#define GENERATION_LIMIT (UINT32_C(1) << 28)

// The stacks of some stretch of time. A stack's identifier is its node plus `base`.
struct generation {
    struct stack_tree tree;
    uint32_t base;
    int64_t ended_clock_ns;
};

// The node last found at some depth. Checking a deep stack against these reads memory in order.
struct recent_node {
    struct stack_frame frame;
    uint32_t parent;
};

struct stack_store {
    struct capture_writer *writer;
    struct module_set modules;
    struct symbolizer *symbolizer;
    pthread_mutex_t flush_lock;

    pthread_mutex_t lock;
    uint32_t module_count;
    ARRAY(bool) frame_is_sampled;     // by identifier less one
    struct generation current;        // the only one, and the capture's own, unless stacks are held
    ARRAY(struct generation) past;    // oldest first
    struct stack_tree saved;          // the capture's own, if they are
    ARRAY(struct recent_node) recent; // by depth
    ARRAY(struct frame_request) requests;
};

struct stack_store *stack_store_new(struct capture_writer *writer)
{
    struct stack_store *store = NEW(struct stack_store);
    store->writer = store->current.tree.writer = writer;
    store->symbolizer = symbolizer_new(writer);
    pthread_mutex_init(&store->lock, NULL);
    pthread_mutex_init(&store->flush_lock, NULL);
    pthread_mutex_init(&store->modules.lock, NULL);
    return store;
}

void stack_store_allow_downloads(struct stack_store *store)
{
    symbolizer_allow_downloads(store->symbolizer);
}

void stack_store_free(struct stack_store *store)
{
    symbolizer_free(store->symbolizer);
    module_set_free(&store->modules);
    array_free(&store->frame_is_sampled);
    stack_store_forget(store, INT64_MAX);
    array_free(&store->past);
    stack_tree_free(&store->current.tree);
    stack_tree_free(&store->saved);
    array_free(&store->recent);
    array_free(&store->requests);
    free(store);
}

struct module_set *stack_store_modules(struct stack_store *store)
{
    return &store->modules;
}

static uint32_t find_frame(struct stack_store *store, struct module *module, uint64_t address)
{
    uint64_t *id = map_insert(&module->frames, address);
    if (*id)
        return (uint32_t)*id;
    if (!module->id) {
        module->id = ++store->module_count;
        CAPTURE_APPEND(store->writer, &modules_table, {module->id}, {STORED_TEXT(module->path)},
                       {STORED_TEXT(module->build_id)}, {module->machine});
    }
    array_push(&store->frame_is_sampled, false);
    uint32_t frame = (uint32_t)(*id = store->frame_is_sampled.count);
    CAPTURE_APPEND(store->writer, &frames_table, {frame}, {module->id}, {(int64_t)address});
    array_push(&store->requests,
               (struct frame_request){module, address, frame, .needs_name = true});
    return frame;
}

static bool has_stack(const struct generation *generation, uint32_t stack)
{
    return stack - generation->base - 1 < generation->tree.nodes.count;
}

// Gives 0 for a stack that has been forgotten.
static uint32_t node_in(struct stack_store *store, uint32_t stack, struct stack_tree *tree)
{
    const struct generation *home = has_stack(&store->current, stack) ? &store->current : NULL;
    if (home && tree == &home->tree)
        return stack - home->base;
    FOR_EACH (generation, &store->past)
        home = !home && has_stack(generation, stack) ? generation : home;
    return home ? stack_tree_copy(&home->tree, stack - home->base, tree) : 0;
}

static void note_sample(struct stack_store *store, const struct stack_frame *innermost,
                        uint32_t node)
{
    uint32_t frame = store->current.tree.nodes.items[node - 1].key >> STACK_MARK_BITS;
    if (store->frame_is_sampled.items[frame - 1])
        return;
    store->frame_is_sampled.items[frame - 1] = true;
    struct frame_request *last =
        store->requests.count ? &store->requests.items[store->requests.count - 1] : NULL;
    if (!last || last->frame != frame)
        last = array_push(&store->requests,
                          (struct frame_request){innermost->module, innermost->address, frame});
    last->needs_code = true;
}

uint32_t stack_store_add(struct stack_store *store, uint32_t parent, struct stack_frame *frames,
                         size_t count, bool is_sampled)
{
    pthread_mutex_lock(&store->lock);
    struct stack_tree *tree = &store->current.tree;
    const uint32_t base = store->current.base;
    parent = parent ? node_in(store, parent, tree) : 0;
    size_t depth = stack_tree_depth(tree, parent);
    while (store->recent.count < depth + count)
        array_push(&store->recent, (struct recent_node){0});
    for (size_t index = count; index-- > 0; depth++) {
        struct recent_node *recent = &store->recent.items[depth];
        const struct stack_frame *frame = &frames[index];
        if (recent->parent != parent || recent->frame.address != frame->address ||
            recent->frame.module != frame->module || recent->frame.marks != frame->marks) {
            *recent = (struct recent_node){*frame, parent};
            uint32_t id = find_frame(store, frame->module, frame->address);
            recent->frame.node =
                stack_tree_child(tree, parent, id << STACK_MARK_BITS | frame->marks);
        }
        parent = recent->frame.node;
        frames[index].node = base + parent;
    }
    if (is_sampled && count)
        note_sample(store, frames, parent);
    pthread_mutex_unlock(&store->lock);
    return parent ? base + parent : 0;
}

uint32_t stack_store_caller(struct stack_store *store, const char *module_path,
                            uint64_t return_address)
{
    struct stack_frame frame = {
        .module = *module_path
                      ? module_open(&store->modules, &(struct module_request){.path = module_path})
                      : module_named(&store->modules, MODULE_OPAQUE, "[unknown]"),
        .address = return_address - 1,
    };
    return stack_store_add(store, 0, &frame, 1, false);
}

void stack_store_flush(struct stack_store *store, bool is_last)
{
    pthread_mutex_lock(&store->flush_lock);
    pthread_mutex_lock(&store->lock);
    size_t count = store->requests.count;
    AUTO_FREE struct frame_request *requests = TAKE(store->requests.items);
    store->requests.count = store->requests.capacity = 0;
    pthread_mutex_unlock(&store->lock);
    symbolizer_run(store->symbolizer, requests, count, is_last);
    pthread_mutex_unlock(&store->flush_lock);
}

void stack_store_hold(struct stack_store *store)
{
    store->saved.writer = TAKE(store->current.tree.writer);
}

void stack_store_begin_generation(struct stack_store *store)
{
    pthread_mutex_lock(&store->lock);
    store->current.ended_clock_ns = clock_now_ns();
    map_free(&store->current.tree.far_children);
    array_push(&store->past, store->current);
    uint32_t base = store->current.base + (uint32_t)store->current.tree.nodes.count;
    store->current = (struct generation){.base = base < UINT32_MAX - GENERATION_LIMIT ? base : 0};
    store->recent.count = 0;
    pthread_mutex_unlock(&store->lock);
}

void stack_store_forget(struct stack_store *store, int64_t ended_before_clock_ns)
{
    pthread_mutex_lock(&store->lock);
    size_t kept_count = 0;
    FOR_EACH (generation, &store->past) {
        if (generation->ended_clock_ns < ended_before_clock_ns)
            stack_tree_free(&generation->tree);
        else
            store->past.items[kept_count++] = *generation;
    }
    store->past.count = kept_count;
    pthread_mutex_unlock(&store->lock);
}

uint32_t stack_store_renew(struct stack_store *store, uint32_t stack)
{
    return stack_store_add(store, stack, NULL, 0, false);
}

uint32_t stack_store_save(struct stack_store *store, uint32_t stack)
{
    pthread_mutex_lock(&store->lock);
    uint32_t node = node_in(store, stack, &store->saved);
    pthread_mutex_unlock(&store->lock);
    return node;
}
