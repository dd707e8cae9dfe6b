#include "symbols/cfi.h"

#include "base/cursor.h"

#include <dwarf.h>

#define REMEMBERED_LIMIT 8

// A function's entry, with what it takes from its common entry.
struct entry {
    uint64_t start, end;
    uint64_t code_factor;
    int64_t data_factor;
    uint8_t address_encoding;
    bool has_augmentation;
    bool is_signal_frame;
    struct cursor initial_program, program;
};

static uint64_t read_variable(struct cursor *in, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64;) {
        uint8_t byte = CURSOR_READ(in, uint8_t);
        value |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
        if (!(byte & 0x80))
            return is_signed && (byte & 0x40) && shift < 64 ? value | UINT64_MAX << shift : value;
    }
    return value;
}

static uint64_t read_unsigned(struct cursor *in)
{
    return read_variable(in, false);
}

static uint64_t read_signed(struct cursor *in)
{
    return read_variable(in, true);
}

static struct cursor take_block(struct cursor *in, uint64_t size)
{
    const void *data = cursor_take(in, size);
    return cursor_over(data, data ? size : 0);
}

static size_t offset_in(const struct cfi_section *section, const struct cursor *in)
{
    return (uintptr_t)in->next - (uintptr_t)section->bytes.data;
}

static uint64_t read_address(const struct cfi_section *section, struct cursor *in, uint8_t encoding)
{
    uint64_t base =
        (encoding & 0x70) == DW_EH_PE_pcrel ? section->address + offset_in(section, in) : 0;
    switch (encoding & 0x0f) {
    case DW_EH_PE_uleb128:
        return base + read_unsigned(in);
    case DW_EH_PE_sleb128:
        return base + read_signed(in);
    case DW_EH_PE_udata2:
        return base + CURSOR_READ(in, uint16_t);
    case DW_EH_PE_sdata2:
        return base + (uint64_t)CURSOR_READ(in, int16_t);
    case DW_EH_PE_udata4:
        return base + CURSOR_READ(in, uint32_t);
    case DW_EH_PE_sdata4:
        return base + (uint64_t)CURSOR_READ(in, int32_t);
    default:
        return base + CURSOR_READ(in, uint64_t);
    }
}

// What follows an entry's length. Empty at the section's end.
static struct cursor open_entry(const struct cfi_section *section, size_t offset)
{
    struct cursor in = cursor_over(section->bytes.data, section->bytes.size);
    cursor_take(&in, offset);
    return take_block(&in, CURSOR_READ(&in, uint32_t));
}

static bool read_common_entry(const struct cfi_section *section, size_t offset, struct entry *entry)
{
    struct cursor in = open_entry(section, offset);
    if (CURSOR_READ(&in, uint32_t) != (section->is_debug_frame ? UINT32_MAX : 0))
        return false;
    uint8_t version = CURSOR_READ(&in, uint8_t);
    const char *augmentation = cursor_text(&in);
    if (version >= 4)
        cursor_take(&in, 2);
    entry->code_factor = read_unsigned(&in);
    entry->data_factor = (int64_t)read_signed(&in);
    uint64_t return_register = read_unsigned(&in);
    entry->has_augmentation = *augmentation == 'z';
    struct cursor data = take_block(&in, entry->has_augmentation ? read_unsigned(&in) : 0);
    for (const char *letter = augmentation; *letter; letter++) {
        if (*letter == 'R')
            entry->address_encoding = CURSOR_READ(&data, uint8_t);
        else if (*letter == 'L')
            cursor_take(&data, 1);
        else if (*letter == 'P')
            read_address(section, &data, CURSOR_READ(&data, uint8_t));
        else if (*letter == 'S')
            entry->is_signal_frame = true;
    }
    entry->initial_program = in;
    return !in.overran && !data.overran && return_register == REGISTER_PC;
}

static bool read_entry(const struct cfi_section *section, size_t offset, struct entry *entry)
{
    struct cursor in = open_entry(section, offset);
    uint32_t link = CURSOR_READ(&in, uint32_t);
    *entry = (struct entry){0};
    if (link == (section->is_debug_frame ? UINT32_MAX : 0) || in.overran ||
        !read_common_entry(section, section->is_debug_frame ? link : offset + 4 - link, entry))
        return false;
    entry->start = read_address(section, &in, entry->address_encoding);
    entry->end = entry->start + read_address(section, &in, entry->address_encoding & 0x0f);
    if (entry->has_augmentation)
        cursor_take(&in, read_unsigned(&in));
    entry->program = in;
    return !in.overran;
}

bool cfi_next_function(const struct cfi_section *section, size_t *offset, uint64_t *start,
                       uint64_t *end)
{
    struct entry entry;
    bool is_function = read_entry(section, *offset, &entry);
    *start = is_function ? entry.start : 0;
    *end = is_function ? entry.end : 0;
    size_t size = open_entry(section, *offset).remaining;
    *offset += sizeof(uint32_t) + size;
    return size;
}

static struct place make_place(enum place_kind kind, uint64_t base, uint64_t offset)
{
    if (base >= REGISTER_COUNT || (int64_t)offset != (int32_t)offset)
        return (struct place){PLACE_UNDEFINED, .offset = 1};
    return (struct place){kind, (uint8_t)base, (int32_t)offset};
}

// Reads the "register plus offset" that the expressions of compilers and assemblers begin with.
static struct place read_base(struct cursor *expression, enum place_kind kind)
{
    uint64_t base = (uint64_t)CURSOR_READ(expression, uint8_t) - DW_OP_breg0;
    return make_place(kind, base, read_signed(expression));
}

// Knows the forms in use: a signal's frame, a realigned stack, and the linker's stubs.
static void set_frame_expression(struct unwind_rule *rule, struct cursor expression,
                                 uint64_t address)
{
    static const uint8_t stub_start[] = {DW_OP_breg16, 0, DW_OP_lit15, DW_OP_and};
    rule->frame = read_base(&expression, PLACE_IS_BASE);
    rule->frame_extra = 0;
    if (expression.remaining == 9 && memcmp(expression.next, stub_start, sizeof stub_start) == 0) {
        bool has_pushed = (int)(address & 15) >= expression.next[4] - DW_OP_lit0;
        rule->frame_extra = has_pushed ? 8 : 0;
        return;
    }
    if (expression.remaining && *expression.next == DW_OP_deref &&
        rule->frame.kind == PLACE_IS_BASE) {
        cursor_take(&expression, 1);
        rule->frame.kind = PLACE_AT_BASE;
    }
    if (expression.remaining && *expression.next == DW_OP_plus_uconst) {
        cursor_take(&expression, 1);
        rule->frame_extra = (int32_t)read_unsigned(&expression);
    }
    if (expression.remaining || expression.overran)
        rule->frame.kind = PLACE_UNDEFINED;
}

struct interpreter {
    const struct entry *entry;
    uint64_t address; // the one asked for
    uint64_t location;
    struct unwind_rule *rule;
    struct unwind_rule initial;
    struct unwind_rule remembered[REMEMBERED_LIMIT];
    size_t remembered_count;
};

static void set_register(struct interpreter *state, uint64_t number, struct place place)
{
    if (number < REGISTER_COUNT)
        state->rule->registers[number] = place;
}

static void restore_register(struct interpreter *state, uint64_t number)
{
    if (number < REGISTER_COUNT)
        state->rule->registers[number] = state->initial.registers[number];
}

static bool run_register_operation(struct interpreter *state, uint8_t operation, struct cursor *in)
{
    uint64_t factor = (uint64_t)state->entry->data_factor;
    uint64_t number = read_unsigned(in);
    struct place place = make_place(PLACE_UNDEFINED, 0, 1);
    switch (operation) {
    case DW_CFA_restore_extended:
        restore_register(state, number);
        return true;
    case DW_CFA_undefined:
        place.offset = 0;
        break;
    case DW_CFA_same_value:
        place = (struct place){PLACE_SAME};
        break;
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        place = make_place(PLACE_AT_FRAME, 0,
                           read_variable(in, operation == DW_CFA_offset_extended_sf) * factor);
        break;
    case DW_CFA_register:
        place = make_place(PLACE_IS_BASE, read_unsigned(in), 0);
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        read_unsigned(in);
        break;
    case DW_CFA_expression:
    case DW_CFA_val_expression: {
        struct cursor expression = take_block(in, read_unsigned(in));
        struct place base =
            read_base(&expression, operation == DW_CFA_expression ? PLACE_AT_BASE : PLACE_IS_BASE);
        place = expression.remaining || expression.overran ? place : base;
        break;
    }
    default:
        return false;
    }
    set_register(state, number, place);
    return true;
}

static bool run_frame_operation(struct interpreter *state, uint8_t operation, struct cursor *in)
{
    struct unwind_rule *rule = state->rule;
    uint64_t base = rule->frame.base, offset = (uint64_t)rule->frame.offset;
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf ||
        operation == DW_CFA_def_cfa_register)
        base = read_unsigned(in);
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
        offset = read_unsigned(in);
    else if (operation != DW_CFA_def_cfa_register)
        offset = read_signed(in) * (uint64_t)state->entry->data_factor;
    rule->frame = make_place(PLACE_IS_BASE, base, offset);
    rule->frame_extra = 0;
    return true;
}

static bool run_operation(struct interpreter *state, uint8_t operation, struct cursor *in)
{
    uint64_t distance = 0;
    switch (operation) {
    case DW_CFA_nop:
        return true;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        cursor_read(in, &distance, (size_t)1 << (operation - DW_CFA_advance_loc1));
        state->location += distance * state->entry->code_factor;
        return true;
    case DW_CFA_remember_state:
        if (state->remembered_count == REMEMBERED_LIMIT)
            return false;
        state->remembered[state->remembered_count++] = *state->rule;
        return true;
    case DW_CFA_restore_state:
        if (!state->remembered_count)
            return false;
        *state->rule = state->remembered[--state->remembered_count];
        return true;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf:
    case DW_CFA_def_cfa_register:
    case DW_CFA_def_cfa_offset:
    case DW_CFA_def_cfa_offset_sf:
        return run_frame_operation(state, operation, in);
    case DW_CFA_def_cfa_expression:
        set_frame_expression(state->rule, take_block(in, read_unsigned(in)), state->address);
        return true;
    case DW_CFA_GNU_args_size:
        read_unsigned(in);
        return true;
    default:
        return run_register_operation(state, operation, in);
    }
}

static bool run_program(struct interpreter *state, struct cursor in)
{
    while (in.remaining && state->location <= state->address) {
        uint8_t operation = CURSOR_READ(&in, uint8_t);
        uint8_t operand = operation & 0x3f;
        if (operation - operand == DW_CFA_advance_loc)
            state->location += operand * state->entry->code_factor;
        else if (operation - operand == DW_CFA_offset)
            set_register(state, operand,
                         make_place(PLACE_AT_FRAME, 0,
                                    read_unsigned(&in) * (uint64_t)state->entry->data_factor));
        else if (operation - operand == DW_CFA_restore)
            restore_register(state, operand);
        else if (!run_operation(state, operation, &in))
            return false;
    }
    return !in.overran;
}

bool cfi_find_rule(const struct cfi_section *section, size_t offset, uint64_t address,
                   struct unwind_rule *rule)
{
    struct entry entry;
    if (!read_entry(section, offset, &entry) || address < entry.start || address >= entry.end)
        return false;
    *rule = (struct unwind_rule){entry.start, entry.end, entry.is_signal_frame, {PLACE_UNDEFINED}};
    struct interpreter state = {&entry, address, entry.start, rule};
    if (!run_program(&state, entry.initial_program))
        return false;
    state.initial = *rule;
    // An offset marks a register as undefined only for want of a way to say where it is.
    const struct place *caller = &rule->registers[REGISTER_PC];
    return run_program(&state, entry.program) && rule->frame.kind != PLACE_UNDEFINED &&
           caller->kind != PLACE_SAME && !(caller->kind == PLACE_UNDEFINED && caller->offset);
}
