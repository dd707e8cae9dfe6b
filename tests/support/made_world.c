#include "support/made_world.h"

#include "base/cleanup.h"
#include "expression/display.h"

#define POINTER_TO(variable) ((uint64_t)((variable) + 1) << 48)

struct made_world {
    struct expression_world world;
    const struct datatype *types[5];
};

struct pair {
    char tag;
    double weight;
};

static const struct {
    const char *name;
    const void *bytes;
} variables[] = {
    {"i", &(int){7}},
    {"v", (float[]){1, 2, 3, 4}},
    {"a", (short[]){10, 20, 30}},
    {"p", &(uint64_t){POINTER_TO(2) + 2}},
    {"s", &(struct pair){'x', 0.5}},
};

static struct expression_name find_name(struct expression_world *world, const char *name)
{
    const struct made_world *made = (const struct made_world *)world;
    for (size_t index = 0; index < LENGTH(variables); index++)
        if (strcmp(variables[index].name, name) == 0)
            return (struct expression_name){NAME_VARIABLE, made->types[index], index};
    return (struct expression_name){strcmp(name, "struct pair") ? NAME_UNKNOWN : NAME_TYPE,
                                    made->types[4]};
}

static struct expression_macro find_macro(UNUSED struct expression_world *world, const char *name)
{
    static const char *const macros[][3] = {{"N", NULL, "3"},
                                            {"TWICE", "(x)", "((x) + (x))"},
                                            {"SELF", NULL, "SELF"},
                                            {"NOTHING", NULL, ""},
                                            {"WIDE", "(x)", "x x x x x x x x"}};
    for (size_t index = 0; index < LENGTH(macros); index++)
        if (strcmp(macros[index][0], name) == 0)
            return (struct expression_macro){macros[index][1], macros[index][2]};
    return (struct expression_macro){0};
}

static uint64_t pointer_to(UNUSED struct expression_world *world, uint64_t variable)
{
    return POINTER_TO(variable);
}

static const uint8_t *bytes_of(UNUSED struct expression_world *world, uint64_t variable)
{
    return variables[variable].bytes;
}

static struct expression_memory find_memory(struct expression_world *world, uint64_t pointer)
{
    uint64_t variable = ((pointer + (UINT64_C(1) << 47)) >> 48) - 1;
    if (variable >= LENGTH(variables))
        return (struct expression_memory){0};
    const struct datatype *type = ((const struct made_world *)world)->types[variable];
    return (struct expression_memory){variables[variable].name, variables[variable].bytes,
                                      type->size_bytes, (int64_t)(pointer - POINTER_TO(variable)),
                                      type};
}

static uint64_t find_fact(UNUSED struct expression_world *world, enum expression_fact fact,
                          uint64_t axis)
{
    return 10 * (uint64_t)fact + axis;
}

static void print(struct expression_world *world, struct arena *arena, const char *text, int levels,
                  struct buffer *out)
{
    struct error error;
    const struct expression *expression;
    uint8_t room[VECTOR_LIMIT_BYTES];
    const uint8_t *bytes;
    if (!expression_compile(world, arena, text, &expression, &error) ||
        !expression_read(world, expression, room, &bytes, &error)) {
        buffer_format(out, "error: %s", error.message);
        return;
    }
    const struct datatype *type = expression_type(expression);
    buffer_format(out, "%s: ", type->name);
    display_value(world, type, bytes, 0, out);
    if (!levels || !display_child_count(world, type, bytes))
        return;
    AUTO(buffer_free) struct buffer name = {0}, child = {0}, unused = {0};
    display_child(type, text, 0, &name, &child);
    print(world, arena, child.data, levels - 1, &unused);
}

void made_world_print(const char *text, struct buffer *out)
{
    AUTO(arena_free) struct arena arena = {0};
    const struct datatype *element = datatype_integer(2, true);
    const struct datatype_member members[] = {{"tag", datatype_integer(1, true), 0},
                                              {"weight", datatype_real(8), 8}};
    const struct datatype pair = {DATATYPE_RECORD, "struct pair", 16, .count = 2,
                                  .members = members};
    struct made_world made = {
        {find_name, find_macro, pointer_to, bytes_of, find_memory, find_fact},
        {datatype_integer(4, true), datatype_find(&arena, "float4"),
         datatype_array(&arena, element, 3), datatype_pointer(&arena, element), &pair},
    };
    print(&made.world, &arena, text, 1, out);
}
