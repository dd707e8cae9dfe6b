#include "symbols/stack_store.h"

#include "base/memory.h"
#include "symbols/symbolizer.h"

#define MARK_BITS 3
#define MARK_MASK ((1u << MARK_BITS) - 1)
#define PREFETCH_NODES 8

// Most nodes have few children, and finding one in its parent saves a miss in the cache.
struct stored_node {
    uint32_t key; // the frame, then the marks
    uint32_t depth;
    struct near_child {
        uint32_t key; // 0 where free
        uint32_t node;
    } children[3];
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
    ARRAY(struct stored_node) nodes;  // likewise
    struct map far_children;          // by parent and key
    ARRAY(struct recent_node) recent; // by depth
    ARRAY(struct frame_request) requests;
};

struct stack_store *stack_store_new(struct capture_writer *writer)
{
    struct stack_store *store = NEW(struct stack_store);
    store->writer = writer;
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
    array_free(&store->nodes);
    map_free(&store->far_children);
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

static uint32_t depth_of(const struct stack_store *store, uint32_t node)
{
    return node ? store->nodes.items[node - 1].depth : 0;
}

static uint32_t add_node(struct stack_store *store, uint32_t parent, uint32_t key)
{
    array_push(&store->nodes, (struct stored_node){key, depth_of(store, parent) + 1});
    CAPTURE_APPEND(store->writer, &stack_nodes_table, {(int64_t)store->nodes.count}, {parent},
                   {key >> MARK_BITS}, {key & MARK_MASK});
    return (uint32_t)store->nodes.count;
}

static uint32_t find_node(struct stack_store *store, uint32_t parent,
                          const struct stack_frame *wanted)
{
    uint32_t key = find_frame(store, wanted->module, wanted->address) << MARK_BITS | wanted->marks;
    if (parent) {
        struct stored_node *outer = &store->nodes.items[parent - 1];
        // The nodes of a stack were mostly made one after another.
        __builtin_prefetch(outer + PREFETCH_NODES);
        key |= outer->key & MARK_MASK;
        for (size_t index = 0; index < LENGTH(outer->children); index++) {
            struct near_child *child = &outer->children[index];
            if (child->key == key)
                return child->node;
            if (!child->key) {
                // Adding a node moves the others.
                *child = (struct near_child){key, (uint32_t)store->nodes.count + 1};
                return add_node(store, parent, key);
            }
        }
    }
    uint64_t *id = map_insert(&store->far_children, (uint64_t)parent << 32 | key);
    if (!*id)
        *id = add_node(store, parent, key);
    return (uint32_t)*id;
}

static void note_sample(struct stack_store *store, const struct stack_frame *innermost)
{
    uint32_t frame = store->nodes.items[innermost->node - 1].key >> MARK_BITS;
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
    size_t depth = depth_of(store, parent);
    while (store->recent.count < depth + count)
        array_push(&store->recent, (struct recent_node){0});
    for (size_t index = count; index-- > 0; depth++) {
        struct recent_node *recent = &store->recent.items[depth];
        const struct stack_frame *frame = &frames[index];
        if (recent->parent != parent || recent->frame.address != frame->address ||
            recent->frame.module != frame->module || recent->frame.marks != frame->marks) {
            *recent = (struct recent_node){*frame, parent};
            recent->frame.node = find_node(store, parent, frame);
        }
        parent = frames[index].node = recent->frame.node;
    }
    if (is_sampled && count)
        note_sample(store, frames);
    pthread_mutex_unlock(&store->lock);
    return parent;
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
