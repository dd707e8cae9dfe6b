#include "agent/opengl/objects.h"

#include "agent/manners.h"
#include "agent/opengl/call.h"
#include "agent/opengl/storage.h"
#include "base/map.h"

#include <inttypes.h>

#define BUCKET_COUNT 16384

static struct opengl_object *buckets[BUCKET_COUNT];
static atomic_ullong last_numbers[OBJECT_KIND_COUNT];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void opengl_objects_reset_after_fork(void)
{
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static uint64_t owner_of(const struct opengl_context *context, enum object_kind kind)
{
    return kind >= OBJECT_FRAMEBUFFER ? context->number : context->share_group;
}

static enum object_kind name_space(enum object_kind kind)
{
    return kind == OBJECT_GL_PROGRAM ? OBJECT_SHADER : kind;
}

// The link to the object, or the NULL at the end of its chain. Needs the lock.
static struct opengl_object **link_to(const struct opengl_context *context, enum object_kind kind,
                                      GLuint name)
{
    uint64_t owner = owner_of(context, kind);
    struct opengl_object **link =
        &buckets[map_hash((owner << 8 | name_space(kind)) << 32 | name) % BUCKET_COUNT];
    while (*link && ((*link)->name != name || (*link)->owner != owner ||
                     name_space((*link)->kind) != name_space(kind)))
        link = &(*link)->next;
    return link;
}

static void unlink_object(struct opengl_object **link)
{
    struct opengl_object *object = *link;
    *link = object->next;
    free(object);
}

bool opengl_object_find(const struct opengl_context *context, enum object_kind kind, GLuint name,
                        struct opengl_object *copy)
{
    pthread_mutex_lock(&lock);
    const struct opengl_object *object = *link_to(context, kind, name);
    if (object)
        *copy = *object;
    pthread_mutex_unlock(&lock);
    return object;
}

void opengl_objects_forget(const struct opengl_context *context, bool with_shared)
{
    pthread_mutex_lock(&lock);
    for (size_t bucket = 0; bucket < BUCKET_COUNT; bucket++) {
        for (struct opengl_object **link = &buckets[bucket]; *link;) {
            if (!context || ((*link)->owner == owner_of(context, (*link)->kind) &&
                             (with_shared || (*link)->kind >= OBJECT_FRAMEBUFFER)))
                unlink_object(link);
            else
                link = &(*link)->next;
        }
    }
    pthread_mutex_unlock(&lock);
}

void opengl_write_property(struct thread *thread, enum object_kind kind, uint64_t number,
                           const char *name, struct text value)
{
    struct property_record record = {number};
    thread_write(thread,
                 &(struct record){
                     RECORD_PROPERTY, .value = kind, RECORD_WORDS(record), {text_of(name), value}});
}

uint64_t opengl_object_announce(const struct opengl_call *call, enum object_kind kind, GLuint name)
{
    struct object_record record = {++last_numbers[kind], link_ticks(), call->context->number,
                                   .size_bytes = INT64_MIN, .flags = name};
    thread_write(call->thread, &(struct record){RECORD_OBJECT, opengl_record_flags(call), kind,
                                                RECORD_WORDS(record)});
    return record.number;
}

void opengl_object_release(const struct opengl_call *call, enum object_kind kind, uint64_t number)
{
    struct release_record record = {number, link_ticks()};
    thread_write(call->thread, &(struct record){RECORD_RELEASE, opengl_record_flags(call), kind,
                                                RECORD_WORDS(record)});
}

uint64_t opengl_object_count(enum object_kind kind)
{
    return last_numbers[kind];
}

// Old versions let a program choose its own names, so one may first be seen when it gets storage.
// Needs the lock.
static struct opengl_object *find_or_add(const struct opengl_call *call, GLuint name)
{
    enum object_kind kind = call->plan->function.object_kind;
    struct opengl_object **link = link_to(call->context, kind, name);
    if (*link || !name || !(*link = malloc(sizeof **link)))
        return *link;
    **link =
        (struct opengl_object){owner_of(call->context, kind), name, kind,
                               opengl_object_announce(call, kind, name), .size_bytes = INT64_MIN};
    return *link;
}

static void perform_on_names(struct opengl_call *call)
{
    (call->plan->function.object_kind == OBJECT_QUERY ? opengl_perform_on_queries
                                                      : opengl_perform)(call);
}

static void note_creation(struct opengl_call *call)
{
    size_t count = 1;
    GLuint result = (GLuint)call->result.word;
    const GLuint *names = call->plan->result_mask ? &result : opengl_listed_names(call, &count);
    pthread_mutex_lock(&lock);
    for (size_t index = 0; index < count; index++)
        find_or_add(call, names[index]);
    pthread_mutex_unlock(&lock);
    if (call->plan->function.object_kind == OBJECT_GL_PROGRAM && call->plan->signature.count)
        opengl_note_whole_program(call);
}

const struct opengl_duty_steps opengl_create_duty = {.perform = perform_on_names,
                                                     .after = note_creation};

// Before the driver's call, after which another thread may be given the same names.
static void take_out(struct opengl_call *call)
{
    size_t count = 1;
    GLuint only = (GLuint)opengl_argument(call, 0);
    const GLuint *names =
        call->plan->signature.count > 1 ? opengl_listed_names(call, &count) : &only;
    pthread_mutex_lock(&lock);
    for (size_t index = 0; index < count; index++) {
        struct opengl_object **link =
            link_to(call->context, call->plan->function.object_kind, names[index]);
        struct opengl_object *object = *link;
        if (!object)
            continue;
        *link = object->next;
        object->next = call->deleted;
        call->deleted = object;
    }
    pthread_mutex_unlock(&lock);
}

static void note_deletion(struct opengl_call *call)
{
    for (; call->deleted; unlink_object(&call->deleted))
        opengl_object_release(call, call->deleted->kind, call->deleted->number);
}

const struct opengl_duty_steps opengl_delete_duty = {take_out, perform_on_names, note_deletion};

// Of the call's function and numbers, whatever data it points to.
static uint64_t hash_call(const struct opengl_call *call)
{
    const struct opengl_plan *plan = call->plan;
    uint64_t hash = plan->function.name;
    for (const struct opengl_input *input = plan->inputs; input < plan->inputs + plan->input_count;
         input++)
        if (plan->signature.parameters[input->index].type != TYPE_ADDRESS)
            hash = map_hash(hash) + (call->frame[input->slot] & input->mask);
    return hash;
}

// Many programs give the same storage anew in each frame, and asking the driver again would slow
// them.
static bool is_repeated(const struct opengl_call *call, GLuint name)
{
    bool is_mipmapping = strstr(call->binding->name, "Mipmap");
    uint64_t hash = hash_call(call);
    pthread_mutex_lock(&lock);
    struct opengl_object *object = find_or_add(call, name);
    bool is_same = !object || object->call_hashes[is_mipmapping] == hash;
    if (!is_same) {
        object->call_hashes[true] = 0;
        object->call_hashes[is_mipmapping] = hash;
    }
    pthread_mutex_unlock(&lock);
    return is_same;
}

static void note_storage(struct opengl_call *call)
{
    const struct opengl_driver *gl = &call->context->gl;
    enum object_kind kind = call->plan->function.object_kind;
    if (!opengl_may_ask(call->context) || !link_is_live())
        return;
    // A function names either a target or the object itself.
    bool has_target = call->plan->signature.parameters[0].type == TYPE_GL_ENUM;
    GLenum target = has_target ? (GLenum)opengl_argument(call, 0) : 0;
    GLuint name = has_target ? opengl_bound_name(gl, target) : (GLuint)opengl_argument(call, 0);
    if (is_repeated(call, name))
        return;
    struct opengl_storage storage =
        kind == OBJECT_TEXTURE ? opengl_texture_storage(gl, target, name)
        : kind == OBJECT_RENDERBUFFER
            ? opengl_renderbuffer_storage(gl, target, name)
            : (struct opengl_storage){.size_bytes = (int64_t)opengl_argument(call, 1)};
    char text[160];
    snprintf(text, sizeof text, "%" PRId64 " %u %d %d %d %d %d %d", storage.size_bytes,
             storage.target, storage.format, storage.width, storage.height, storage.depth,
             storage.level_count, storage.samples);
    pthread_mutex_lock(&lock);
    struct opengl_object *object = *link_to(call->context, kind, name);
    if (object && (kind != OBJECT_GL_BUFFER || storage.size_bytes >= 0)) {
        object->target = storage.target;
        object->size_bytes = storage.size_bytes;
        opengl_write_property(call->thread, kind, object->number, "storage", text_of(text));
    }
    pthread_mutex_unlock(&lock);
}

const struct opengl_duty_steps opengl_store_duty = {.after = note_storage};

static void note_label(struct opengl_call *call)
{
    // clang-format off
    static const GLenum identifiers[OBJECT_KIND_COUNT][2] = {
        [OBJECT_TEXTURE] = {GL_TEXTURE}, [OBJECT_GL_BUFFER] = {GL_BUFFER, GL_BUFFER_OBJECT_EXT},
        [OBJECT_RENDERBUFFER] = {GL_RENDERBUFFER}, [OBJECT_FRAMEBUFFER] = {GL_FRAMEBUFFER},
        [OBJECT_SHADER] = {GL_SHADER, GL_SHADER_OBJECT_EXT}, [OBJECT_GL_SAMPLER] = {GL_SAMPLER},
        [OBJECT_GL_PROGRAM] = {GL_PROGRAM, GL_PROGRAM_OBJECT_EXT},
        [OBJECT_VERTEX_ARRAY] = {GL_VERTEX_ARRAY, GL_VERTEX_ARRAY_OBJECT_EXT},
        [OBJECT_QUERY] = {GL_QUERY, GL_QUERY_OBJECT_EXT},
        [OBJECT_FEEDBACK] = {GL_TRANSFORM_FEEDBACK},
        [OBJECT_PIPELINE] = {GL_PROGRAM_PIPELINE, GL_PROGRAM_PIPELINE_OBJECT_EXT},
    };
    // clang-format on
    GLenum identifier = (GLenum)opengl_argument(call, 0);
    struct opengl_object object;
    for (size_t kind = OBJECT_TEXTURE; identifier && kind < OBJECT_KIND_COUNT; kind++)
        if ((identifiers[kind][0] == identifier || identifiers[kind][1] == identifier) &&
            opengl_object_find(call->context, kind, (GLuint)opengl_argument(call, 1), &object))
            opengl_write_property(call->thread, object.kind, object.number, "label",
                                  opengl_given_text(call));
}

const struct opengl_duty_steps opengl_label_duty = {.perform = opengl_perform_on_label,
                                                    .after = note_label};
