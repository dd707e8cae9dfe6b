// Expressions of OpenCL C without side effects. One is compiled against a scope, and may then be
// evaluated many times. A pointer is any 64-bit value to which offsets in bytes can be added.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "expression/scalar.h"

#define EXPRESSION_TOKEN_LIMIT 4096 // with macros expanded
#define EXPRESSION_DEPTH_LIMIT 100

enum expression_fact {
    EXPRESSION_GLOBAL_ID,
    EXPRESSION_LOCAL_ID,
    EXPRESSION_GROUP_ID,
    EXPRESSION_GLOBAL_SIZE,
    EXPRESSION_LOCAL_SIZE,
    EXPRESSION_ENQUEUED_LOCAL_SIZE,
    EXPRESSION_GROUP_COUNT,
    EXPRESSION_GLOBAL_OFFSET,
    // These take no dimension.
    EXPRESSION_DIMENSIONS,
    EXPRESSION_GLOBAL_LINEAR_ID,
    EXPRESSION_LOCAL_LINEAR_ID,
    EXPRESSION_SUB_GROUP_ID,
    EXPRESSION_SUB_GROUP_LOCAL_ID,
};

enum expression_name_kind {
    NAME_UNKNOWN,
    NAME_VARIABLE,
    NAME_CONSTANT,
    NAME_TYPE,
};

struct expression_name {
    enum expression_name_kind kind;
    const struct datatype *type;
    uint64_t value; // the constant, or the world's number for the variable
};

struct expression_macro {
    const char *parameters; // as in "(i,j)"; NULL where it has no list
    const char *body;       // NULL where there is no such macro
};

// One variable or buffer, and where in it, or outside it, a pointer leads.
struct expression_memory {
    const char *name;
    const uint8_t *bytes; // NULL where the pointer leads nowhere
    uint64_t size_bytes;
    int64_t offset_bytes;
    const struct datatype *type; // as declared, an array for a buffer; NULL where it is not known
};

// Whoever has variables embeds this as its first member.
struct expression_world {
    // A tag is asked for with its keyword, as in "struct point".
    struct expression_name (*find_name)(struct expression_world *world, const char *name);
    struct expression_macro (*find_macro)(struct expression_world *world, const char *name);
    uint64_t (*pointer_to)(struct expression_world *world, uint64_t variable);
    // A short cut past `find_memory`, for conditions that are tested millions of times. May give
    // NULL.
    const uint8_t *(*bytes_of)(struct expression_world *world, uint64_t variable);
    struct expression_memory (*find_memory)(struct expression_world *world, uint64_t pointer);
    uint64_t (*fact)(struct expression_world *world, enum expression_fact fact, uint64_t dimension);
};

struct expression;

// The result lives in the arena.
bool expression_compile(struct expression_world *world, struct arena *arena, const char *text,
                        const struct expression **expression, struct error *error);

const struct datatype *expression_type(const struct expression *expression);

// Of a condition such as `a && b && c`, those parts that read no memory but whole variables which
// `is_fixed` accepts. Where they do not hold, the condition does not. NULL where there are none.
const struct expression *expression_fixed_part(struct arena *arena,
                                               const struct expression *condition,
                                               bool (*is_fixed)(void *context, uint64_t variable),
                                               void *context);

// For a scalar type.
bool expression_evaluate(struct expression_world *world, const struct expression *expression,
                         union scalar *value, struct error *error);

// For a scalar, or a vector, which holds where any of its components does.
bool expression_test(struct expression_world *world, const struct expression *expression,
                     bool *holds, struct error *error);

// Fails for a value that is not in memory.
bool expression_locate(struct expression_world *world, const struct expression *expression,
                       uint64_t *pointer, struct error *error);

// For any type: `bytes` points into the world's memory, or at `room`.
bool expression_read(struct expression_world *world, const struct expression *expression,
                     uint8_t room[static VECTOR_LIMIT_BYTES], const uint8_t **bytes,
                     struct error *error);
