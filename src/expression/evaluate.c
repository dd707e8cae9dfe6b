// Nothing has a side effect, so each component of a vector is evaluated alone, as a scalar.
#include "expression/tree.h"

struct evaluation {
    struct expression_world *world;
    struct error *error;
    bool has_failed; // values are zeros from then on, and the first error stays
};

#define GIVE_UP(evaluation, ...)                                                                   \
    ({                                                                                             \
        if (!(evaluation)->has_failed)                                                             \
            (evaluation)->has_failed = !fail((evaluation)->error, __VA_ARGS__);                    \
        (union scalar){0};                                                                         \
    })

static union scalar evaluate_operation(struct evaluation *evaluation, tree node, unsigned lane);
static union scalar evaluate_pair(struct evaluation *evaluation, tree node, unsigned lane);

// Most nodes of a condition are constants, plain variables and arithmetic.
static inline __attribute__((always_inline)) union scalar evaluate(struct evaluation *evaluation,
                                                                   tree node, unsigned lane)
{
    if (node->operation == OPERATION_CONSTANT)
        return node->constant;
    if (node->operation >= OPERATION_EQUAL)
        return evaluate_pair(evaluation, node, lane);
    if (node->operation == OPERATION_LOAD && node->operands[0]->operation == OPERATION_VARIABLE &&
        node->type->kind != DATATYPE_VECTOR) {
        const uint8_t *bytes =
            evaluation->world->bytes_of(evaluation->world, node->operands[0]->constant.bits);
        if (bytes)
            return scalar_load(node->type, bytes);
    }
    return evaluate_operation(evaluation, node, lane);
}

static const uint8_t *find_bytes(struct evaluation *evaluation, tree load)
{
    uint64_t pointer = evaluate(evaluation, load->operands[0], 0).bits;
    struct expression_memory memory = evaluation->world->find_memory(evaluation->world, pointer);
    uint64_t offset = (uint64_t)memory.offset_bytes, size = load->type->size_bytes;
    if (memory.bytes && offset <= memory.size_bytes && size <= memory.size_bytes - offset)
        return memory.bytes + offset;
    const struct datatype *element =
        load->type->kind == DATATYPE_ARRAY ? load->type->element : load->type;
    int64_t unit = (int64_t)element->size_bytes;
    if (!memory.bytes)
        GIVE_UP(evaluation, pointer ? "0x%lx leads to no memory" : "the pointer is NULL", pointer);
    else if (unit > 0 && memory.offset_bytes % unit == 0 && element == load->type)
        GIVE_UP(evaluation, "%s[%ld] is out of bounds: %s holds %lu of %s", memory.name,
                memory.offset_bytes / unit, memory.name, memory.size_bytes / (uint64_t)unit,
                element->name);
    else
        GIVE_UP(evaluation, "%lu bytes at offset %ld are outside %s, which has %lu", size,
                memory.offset_bytes, memory.name, memory.size_bytes);
    return NULL;
}

static void gather(struct evaluation *evaluation, tree node,
                   uint8_t room[static VECTOR_LIMIT_BYTES])
{
    const struct datatype *type = datatype_lane(node->type);
    memset(room, 0, VECTOR_LIMIT_BYTES);
    for (unsigned lane = 0; lane < datatype_lane_count(node->type); lane++)
        scalar_store(type, evaluate(evaluation, node, lane), room + lane * type->size_bytes);
}

// Bytes are taken from memory as they are, which keeps the payload of a NaN.
static const uint8_t *read_bytes(struct evaluation *evaluation, tree node,
                                 uint8_t room[static VECTOR_LIMIT_BYTES])
{
    if (node->operation == OPERATION_LOAD)
        return find_bytes(evaluation, node);
    gather(evaluation, node, room);
    return room;
}

static union scalar take_lane(const struct datatype *type, const uint8_t *bytes, unsigned lane)
{
    if (type->kind != DATATYPE_VECTOR)
        lane = 0;
    type = datatype_lane(type);
    return bytes ? scalar_load(type, bytes + lane * type->size_bytes) : (union scalar){0};
}

static __attribute__((noinline)) union scalar reinterpret(struct evaluation *evaluation, tree node,
                                                          unsigned lane)
{
    uint8_t room[VECTOR_LIMIT_BYTES];
    return take_lane(node->type, read_bytes(evaluation, node->operands[0], room), lane);
}

static bool is_true(struct evaluation *evaluation, tree node, unsigned lane)
{
    union scalar value = evaluate(evaluation, node, lane);
    return datatype_lane(node->type)->kind == DATATYPE_REAL ? value.real != 0 : value.bits != 0;
}

static union scalar truth(tree node, bool holds)
{
    return (union scalar){.integer = node->type->kind == DATATYPE_VECTOR ? -holds : holds};
}

static bool compare(enum operation operation, const struct datatype *type, union scalar left,
                    union scalar right)
{
    if (type->kind == DATATYPE_REAL && __builtin_isunordered(left.real, right.real))
        return operation == OPERATION_UNEQUAL;
    int order = type->kind == DATATYPE_REAL ? COMPARE(left.real, right.real)
                : type->is_signed           ? COMPARE(left.integer, right.integer)
                                            : COMPARE(left.bits, right.bits);
    switch (operation) {
    case OPERATION_EQUAL:
        return order == 0;
    case OPERATION_UNEQUAL:
        return order != 0;
    case OPERATION_LESS:
        return order < 0;
    case OPERATION_GREATER:
        return order > 0;
    case OPERATION_AT_MOST:
        return order <= 0;
    default:
        return order >= 0;
    }
}

static double compute_real(enum operation operation, double left, double right)
{
    switch (operation) {
    case OPERATION_ADD:
        return left + right;
    case OPERATION_SUBTRACT:
        return left - right;
    case OPERATION_MULTIPLY:
        return left * right;
    default:
        return left / right;
    }
}

static uint64_t divide(struct evaluation *evaluation, bool is_quotient, bool is_signed,
                       union scalar left, union scalar right)
{
    if (!right.bits)
        return GIVE_UP(evaluation, "division by zero").bits;
    if (!is_signed)
        return is_quotient ? left.bits / right.bits : left.bits % right.bits;
    if (right.integer == -1)
        return is_quotient ? -left.bits : 0;
    return (uint64_t)(is_quotient ? left.integer / right.integer : left.integer % right.integer);
}

static inline __attribute__((always_inline)) uint64_t
compute_integer(struct evaluation *evaluation, enum operation operation,
                const struct datatype *type, union scalar left, union scalar right)
{
    unsigned places = right.bits & (8 * type->size_bytes - 1);
    switch (operation) {
    case OPERATION_ADD:
        return left.bits + right.bits;
    case OPERATION_SUBTRACT:
        return left.bits - right.bits;
    case OPERATION_MULTIPLY:
        return left.bits * right.bits;
    case OPERATION_BIT_AND:
        return left.bits & right.bits;
    case OPERATION_BIT_OR:
        return left.bits | right.bits;
    case OPERATION_BIT_XOR:
        return left.bits ^ right.bits;
    case OPERATION_SHIFT_LEFT:
        return left.bits << places;
    case OPERATION_SHIFT_RIGHT:
        return type->is_signed ? (uint64_t)(left.integer >> places) : left.bits >> places;
    default:
        return divide(evaluation, operation == OPERATION_DIVIDE, type->is_signed, left, right);
    }
}

static inline __attribute__((always_inline)) union scalar
compute(struct evaluation *evaluation, enum operation operation, const struct datatype *type,
        union scalar left, union scalar right)
{
    if (type->kind == DATATYPE_REAL)
        left.real = compute_real(operation, left.real, right.real);
    else
        left.bits = compute_integer(evaluation, operation, type, left, right);
    return scalar_fit(type, left);
}

static union scalar evaluate_pair(struct evaluation *evaluation, tree node, unsigned lane)
{
    const struct datatype *type = datatype_lane(node->type);
    union scalar left = evaluate(evaluation, node->operands[0], lane);
    union scalar right = evaluate(evaluation, node->operands[1], lane);
    if (node->operation == OPERATION_FUNCTION)
        return scalar_fit(type, (union scalar){.real = node->function(left.real, right.real)});
    if (node->operation >= OPERATION_ADD)
        return compute(evaluation, node->operation, type, left, right);
    return truth(node,
                 compare(node->operation, datatype_lane(node->operands[0]->type), left, right));
}

static union scalar evaluate_lanes(struct evaluation *evaluation, tree node, unsigned lane)
{
    tree first = node->operands[0];
    unsigned count = datatype_lane_count(first->type);
    if (node->operation == OPERATION_JOIN)
        return lane < count ? evaluate(evaluation, first, lane)
                            : evaluate(evaluation, node->operands[1], lane - count);
    if (node->operation == OPERATION_COMPONENT) {
        union scalar index = evaluate(evaluation, node->operands[1], 0);
        if (index.bits >= count)
            return GIVE_UP(evaluation, "%s has no component %ld", first->type->name, index.integer);
        return evaluate(evaluation, first, (unsigned)index.bits);
    }
    union scalar sum = evaluate(evaluation, first, 0);
    for (lane = 1; lane < count; lane++)
        sum =
            compute(evaluation, OPERATION_ADD, node->type, sum, evaluate(evaluation, first, lane));
    return sum;
}

// A vector chooses by the top bit of each component.
static bool chooses_first(struct evaluation *evaluation, tree condition, unsigned lane)
{
    if (condition->type->kind != DATATYPE_VECTOR)
        return is_true(evaluation, condition, lane);
    uint64_t top = 8 * condition->type->element->size_bytes - 1;
    return evaluate(evaluation, condition, lane).bits >> top & 1;
}

static union scalar evaluate_operation(struct evaluation *evaluation, tree node, unsigned lane)
{
    struct expression_world *world = evaluation->world;
    tree first = node->operands[0], second = node->operands[1];
    switch (node->operation) {

    case OPERATION_VARIABLE:
        return (union scalar){world->pointer_to(world, node->constant.bits)};
    case OPERATION_FACT:
        return (union scalar){world->fact(world, node->constant.bits,
                                          first ? evaluate(evaluation, first, 0).bits : 0)};
    case OPERATION_LOAD:
        return take_lane(node->type, find_bytes(evaluation, node), lane);
    case OPERATION_CONVERT:
        return scalar_convert(datatype_lane(first->type), datatype_lane(node->type),
                              evaluate(evaluation, first, lane));
    case OPERATION_REINTERPRET:
        return reinterpret(evaluation, node, lane);
    case OPERATION_SWIZZLE:
        return evaluate(evaluation, first,
                        node->lanes[node->type->kind == DATATYPE_VECTOR ? lane : 0]);
    case OPERATION_COMPONENT:
    case OPERATION_JOIN:
    case OPERATION_SUM:
        return evaluate_lanes(evaluation, node, lane);
    case OPERATION_CHOOSE:
        return evaluate(evaluation, node->operands[chooses_first(evaluation, first, lane) ? 1 : 2],
                        lane);
    case OPERATION_AND:
        return truth(node, is_true(evaluation, first, lane) && is_true(evaluation, second, lane));
    case OPERATION_OR:
        return truth(node, is_true(evaluation, first, lane) || is_true(evaluation, second, lane));
    default:
        return evaluate_pair(evaluation, node, lane);
    }
}

bool expression_evaluate(struct expression_world *world, const struct expression *expression,
                         union scalar *value, struct error *error)
{
    struct evaluation evaluation = {world, error};
    *value = evaluate(&evaluation, expression, 0);
    return !evaluation.has_failed;
}

bool expression_test(struct expression_world *world, const struct expression *expression,
                     bool *holds, struct error *error)
{
    struct evaluation evaluation = {world, error};
    *holds = false;
    for (unsigned lane = 0; lane < datatype_lane_count(expression->type); lane++)
        *holds |= is_true(&evaluation, expression, lane);
    return !evaluation.has_failed;
}

bool expression_locate(struct expression_world *world, const struct expression *expression,
                       uint64_t *pointer, struct error *error)
{
    if (expression->operation != OPERATION_LOAD)
        return fail(error, "the value is not in memory, so it has no address");
    struct evaluation evaluation = {world, error};
    *pointer = evaluate(&evaluation, expression->operands[0], 0).bits;
    return !evaluation.has_failed;
}

bool expression_read(struct expression_world *world, const struct expression *expression,
                     uint8_t room[static VECTOR_LIMIT_BYTES], const uint8_t **bytes,
                     struct error *error)
{
    struct evaluation evaluation = {world, error};
    *bytes = read_bytes(&evaluation, expression, room);
    return !evaluation.has_failed;
}
