#include "cpu/unwind/epilogue.h"

#define STEP_LIMIT 20000
#define BRANCH_LIMIT 32
#define ADJUSTMENT_LIMIT (1 << 28)

// The processor's numbers.
enum {
    STACK_POINTER = 4,
    FRAME_POINTER = 5,
    GENERAL_COUNT = 16
};

static const uint8_t dwarf_numbers[GENERAL_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                     8, 9, 10, 11, 12, 13, 14, 15};

// In terms of the registers and memory at the start: a place, and what has been added since.
struct value {
    struct place origin;
    int32_t extra;
};

#define UNKNOWN ((struct value){{PLACE_UNDEFINED}})

// Only moves between registers and changes to the stack pointer are followed: a register that the
// stack pointer will be restored from is not used for anything else meanwhile.
struct path {
    uint64_t address;
    struct value values[GENERAL_COUNT];
    struct value popped_from[GENERAL_COUNT]; // PLACE_SAME where it never was
};

static struct value add(struct value value, int64_t amount)
{
    if (llabs(amount) > ADJUSTMENT_LIMIT || abs(value.extra) > ADJUSTMENT_LIMIT)
        return UNKNOWN;
    value.extra += (int32_t)amount;
    return value;
}

// What is pushed on the way is not in the sample's copy of the stack.
static bool is_below_start(struct value address)
{
    return address.origin.kind == PLACE_IS_BASE && address.origin.base == REGISTER_STACK &&
           address.extra < 0;
}

static struct value load(struct value address)
{
    if (address.origin.kind != PLACE_IS_BASE || is_below_start(address))
        return UNKNOWN;
    return (struct value){{PLACE_AT_BASE, address.origin.base, address.extra}};
}

static void pop(struct path *path, uint8_t target)
{
    struct value top = path->values[STACK_POINTER];
    path->popped_from[target] = is_below_start(top) ? (struct value){0} : top;
    path->values[STACK_POINTER] = add(top, 8);
    path->values[target] = load(top);
}

static void follow_move(struct path *path, const struct instruction *move)
{
    struct value *values = path->values;
    struct value operand =
        move->base == NO_REGISTER ? UNKNOWN : add(values[move->base], move->displacement);
    if (move->opcode == 0x89 && !move->is_memory)
        values[move->base] = move->is_wide ? values[move->reg] : UNKNOWN;
    else if (move->opcode != 0x89)
        values[move->reg] = !move->is_wide                            ? UNKNOWN
                            : move->opcode == 0x8b && move->is_memory ? load(operand)
                                                                      : operand;
}

static void follow_arithmetic(struct path *path, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    enum {
        ADD = 0,
        SUBTRACT = 5,
        COMPARISON = 7
    };
    int operation = opcode < 0x40 ? opcode >> 3 : instruction->reg & 7;
    bool writes_reg = opcode < 0x40 && (opcode & 2);
    if (operation == COMPARISON || (!writes_reg && instruction->is_memory))
        return;
    struct value *target = &path->values[writes_reg ? instruction->reg : instruction->base];
    if (opcode >= 0x40 && (operation == ADD || operation == SUBTRACT))
        *target = add(*target, operation == ADD ? instruction->immediate : -instruction->immediate);
    else
        *target = UNKNOWN;
}

static void follow_effects(struct path *path, const struct instruction *instruction)
{
    uint8_t opcode = instruction->opcode;
    struct value *top = &path->values[STACK_POINTER];
    if ((opcode & 0xf8) == 0x50 || opcode == 0x68 || opcode == 0x6a || opcode == 0x9c ||
        (opcode == 0xff && (instruction->reg & 7) == 6))
        *top = add(*top, -8);
    else if (opcode == 0x8f || opcode == 0x9d)
        *top = add(*top, 8);
    else if ((opcode & 0xf8) == 0x58)
        pop(path, instruction->base);
    else if (opcode == 0xc9) {
        *top = path->values[FRAME_POINTER];
        pop(path, FRAME_POINTER);
    } else if (opcode == 0x89 || opcode == 0x8b || opcode == 0x8d)
        follow_move(path, instruction);
    else if (opcode == 0x81 || opcode == 0x83 || (opcode < 0x40 && (opcode & 5) == 1))
        follow_arithmetic(path, instruction);
}

static bool make_rule(const struct path *path, struct unwind_rule *rule)
{
    struct value top = path->values[STACK_POINTER];
    if (top.origin.kind == PLACE_UNDEFINED || is_below_start(top))
        return false;
    *rule = (struct unwind_rule){.frame = top.origin, .frame_extra = top.extra + 8};
    rule->registers[REGISTER_PC] = (struct place){PLACE_AT_FRAME, .offset = -8};
    for (size_t number = 0; number < GENERAL_COUNT; number++) {
        struct value from = path->popped_from[number];
        if (from.origin.kind == PLACE_SAME || !(PRESERVED_REGISTERS >> dwarf_numbers[number] & 1))
            continue;
        bool is_near = from.origin.kind == top.origin.kind && from.origin.base == top.origin.base &&
                       from.origin.offset == top.origin.offset;
        rule->registers[dwarf_numbers[number]] = (struct place){
            is_near ? PLACE_AT_FRAME : PLACE_UNDEFINED, .offset = from.extra - rule->frame_extra};
    }
    return true;
}

struct search {
    struct code_cache *code;
    const struct module *module;
    struct map targets; // of branches put aside, and the last byte of each jump taken
    struct path branches[BRANCH_LIMIT];
    size_t branch_count;
    int step_count;
};

// Goes straight on at a condition, which is the way out of most loops. True at a return.
static bool follow(struct search *search, struct path *path)
{
    struct instruction instruction;
    while (++search->step_count < STEP_LIMIT &&
           code_decode(search->code, search->module, path->address, &instruction)) {
        path->address += instruction.length;
        uint64_t target = path->address + (uint64_t)instruction.immediate;
        uint8_t opcode = instruction.map ? 0x90 : instruction.opcode;
        if (opcode == 0xc3 || opcode == 0xc2)
            return true;
        if (opcode == 0xe9 || opcode == 0xeb) {
            if ((*map_insert(&search->targets, path->address - 1))++)
                return false;
            path->address = target;
        } else if (instruction_never_goes_on(&instruction)) {
            return false;
        } else if (instruction_is_conditional_jump(&instruction)) {
            if (search->branch_count < BRANCH_LIMIT && !(*map_insert(&search->targets, target))++) {
                search->branches[search->branch_count] = *path;
                search->branches[search->branch_count++].address = target;
            }
        } else if (!instruction.map)
            follow_effects(path, &instruction);
    }
    return false;
}

bool epilogue_find_rule(struct code_cache *code, const struct module *module, uint64_t address,
                        struct unwind_rule *rule)
{
    struct search search = {code, module, .branches = {{address}}, .branch_count = 1};
    for (size_t number = 0; number < GENERAL_COUNT; number++)
        search.branches[0].values[number].origin =
            (struct place){PLACE_IS_BASE, dwarf_numbers[number]};
    bool is_found = false;
    while (!is_found && search.branch_count) {
        struct path path = search.branches[--search.branch_count];
        is_found = follow(&search, &path) && make_rule(&path, rule);
    }
    map_free(&search.targets);
    return is_found;
}
