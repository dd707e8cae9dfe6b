// The OpenCL objects of a run, with their lifetimes, and the processes that own them.
#pragma once

#include "api/kinds.h"
#include "model/run.h"

// One program image: a pid that has called exec has several.
struct process {
    int64_t pid;
    int64_t parent_pid;
    int64_t start_ns;
    const char *name;
    uint32_t index; // from 0
};

struct property {
    const char *name;
    const char *value;
    int64_t device_number; // of a kernel's; otherwise 0
    const struct property *older;
};

// capture/opencl_tables.h says what `parent`, `related`, `flags` and `name` are for each kind.
struct object {
    enum object_kind kind;
    const struct process *process;
    int64_t number;    // within its process and kind
    int64_t id;        // from 1 within its kind, across processes
    const char *label; // Buffer#3
    const char *name;
    const struct object *parent;  // may be NULL
    const struct object *related; // may be NULL, and may lead in a circle
    int64_t size_bytes;
    int64_t flags;
    int64_t created_ns;
    int64_t create_call_id; // 0 where that call was not recorded
    int64_t released_ns;    // NULL where it never was
    int64_t release_call_id;
    const struct property *properties; // newest first
    uint64_t source_hash;              // of a program with source; otherwise 0
    uint64_t headers_hash;
};

// One device's part in one call that built a program.
struct build {
    const struct object *program;
    const struct object *device; // may be NULL
    int64_t call_id;
    int64_t start_ns;
    int64_t duration_ns; // shared by the devices of one call; NULL if from before the recording
    int64_t status;      // cl_build_status
    const char *step;    // build, compile or link
    const char *options;
    const char *log;
};

typedef ARRAY(struct object *) object_list;

struct objects {
    ARRAY(struct process *) processes;
    object_list of_kind[OBJECT_KIND_COUNT]; // by id
    ARRAY(struct build) builds;             // by program, then by time

    struct map processes_by_id;
    struct map by_key;
    int64_t stand_in_count;
    struct intern_set texts;
    struct arena arena;
};

// Every kind but events, which can be as many as the commands. These are in model_events alone.
struct objects *model_objects(struct model *model) NEVER_NULL;
struct objects *model_events(struct model *model) NEVER_NULL;

// For model_objects: labels OpenGL's objects by the names that the program knows, as in Texture#3,
// and gives them their sizes and the properties `shape` and `stage`.
void objects_describe_opengl(struct objects *objects);

// By the `process` column of a stored table. One whose row was lost has a NULL pid.
const struct process *objects_process(struct objects *objects, int64_t id) NEVER_NULL;

// NULL where the capture does not describe it.
const struct object *objects_find(const struct objects *objects, const struct process *process,
                                  enum object_kind kind, int64_t number);

// Like objects_find, but an object whose row was lost gets a stand-in, which is in no list.
const struct object *objects_require(struct objects *objects, const struct process *process,
                                     enum object_kind kind, int64_t number) NEVER_NULL;

// Above the id of every object of this kind so far, stand-ins included.
static inline size_t objects_id_limit(const struct objects *objects, enum object_kind kind)
{
    return objects->of_kind[kind].count + (size_t)objects->stand_in_count + 1;
}

// The build that a kernel came from, for this device where there is one; or NULL.
const struct build *objects_build_of(const struct objects *objects, const struct object *kernel,
                                     const struct object *device);

// These take NULL objects, and give NULL, or the id 0, where the capture does not say.
const char *object_property(const struct object *object, const char *name,
                            const struct object *device);
int64_t object_property_number(const struct object *object, const char *name,
                               const struct object *device);

// NULL unless it is a header that a program includes.
static inline const char *property_header_name(const struct property *property)
{
    size_t length = strlen(HEADER_PROPERTY);
    return strncmp(property->name, HEADER_PROPERTY, length) == 0 ? property->name + length : NULL;
}

static inline int64_t object_id(const struct object *object)
{
    return object ? object->id : 0;
}

static inline const char *object_label(const struct object *object)
{
    return object ? object->label : NULL;
}

static inline const char *object_name(const struct object *object)
{
    return object && *object->name ? object->name : NULL;
}

static inline bool queue_is_out_of_order(const struct object *queue)
{
    return queue->flags & 1; // CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE
}

// A map's key for a number that counts within a process.
static inline uint64_t key_in_process(uint64_t process, uint64_t number)
{
    return process << 40 ^ number;
}

// A call id, where 0 is a call that was not recorded.
static inline struct cell cell_call(int64_t call_id)
{
    return call_id > 0 ? cell_integer(call_id) : cell_null();
}

// By its process, its lifetime, and its label or name.
bool object_matches(const struct object *object, const struct filter *filter);
