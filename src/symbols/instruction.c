#include "symbols/instruction.h"

#include "base/cursor.h"

// What follows each opcode: . nothing, m a ModRM byte, 1 to 8 so many bytes, z a word of the
// operand's size up to 4, v up to 8, B and Z a ModRM byte and then 1 or z, x invalid.
static const char one_byte_forms[] = "mmmm1zxxmmmm1zxx"
                                     "mmmm1zxxmmmm1zxx"
                                     "mmmm1zxxmmmm1zxx"
                                     "mmmm1zxxmmmm1zxx"
                                     "xxxxxxxxxxxxxxxx"
                                     "................"
                                     "xxxmxxxxzZ1B...."
                                     "1111111111111111"
                                     "BZxBmmmmmmmmmmmm"
                                     "..........x....."
                                     "8888....1z......"
                                     "11111111vvvvvvvv"
                                     "BB2.xxBZ3.2..1x."
                                     "mmmmxxx.mmmmmmmm"
                                     "1111111144x1...."
                                     "x.xx..mm......mm";

static const char two_byte_forms[] = "mmmmx.....x.xm.B"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmxxxxmmmmmmmm"
                                     "......x.xxxxxxxx"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "BBBBmmm.mmmmmmmm"
                                     "4444444444444444"
                                     "mmmmmmmmmmmmmmmm"
                                     "...mBmxx...mBmmm"
                                     "mmmmmmmmmmBmmmmm"
                                     "mmBmBBBm........"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm"
                                     "mmmmmmmmmmmmmmmm";

enum {
    EXTENDS_BASE = 1,
    EXTENDS_INDEX = 2,
    EXTENDS_REG = 4,
    WIDENS = 8
};

static int64_t read_signed(struct cursor *in, size_t size)
{
    uint64_t value = 0;
    cursor_read(in, &value, size);
    return size ? (int64_t)(value << (64 - 8 * size)) >> (64 - 8 * size) : 0;
}

static void read_operands(struct cursor *in, uint8_t extension, struct instruction *out)
{
    uint8_t byte = CURSOR_READ(in, uint8_t);
    int mode = byte >> 6, base = byte & 7;
    bool has_index = false;
    out->reg = (byte >> 3 & 7) | (extension & EXTENDS_REG ? 8 : 0);
    out->is_memory = mode != 3;
    if (out->is_memory && base == 4) {
        byte = CURSOR_READ(in, uint8_t);
        base = byte & 7;
        has_index = (byte >> 3 & 7) != 4 || (extension & EXTENDS_INDEX);
    }
    bool has_no_base = mode == 0 && base == 5;
    out->displacement = (int32_t)read_signed(in, mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
    out->base = has_index || has_no_base ? NO_REGISTER : base | (extension & EXTENDS_BASE ? 8 : 0);
}

// Reads the opcode that starts with this byte, and gives its form.
static char read_opcode(struct cursor *in, uint8_t byte, struct instruction *out)
{
    bool is_vector = byte == 0xc4 || byte == 0xc5 || byte == 0x62;
    int map = 0;
    if (is_vector) {
        uint8_t first = CURSOR_READ(in, uint8_t);
        map = byte == 0xc5 ? 1 : first & 7;
        cursor_take(in, byte == 0x62 ? 2 : byte == 0xc4);
        byte = CURSOR_READ(in, uint8_t);
    } else if (byte == 0x0f) {
        byte = CURSOR_READ(in, uint8_t);
        map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        byte = map == 1 ? byte : CURSOR_READ(in, uint8_t);
    }
    out->map = map + (is_vector ? 8 : 0);
    out->opcode = byte;
    return map == 0 ? one_byte_forms[byte] : map == 1 ? two_byte_forms[byte] : map == 3 ? 'B' : 'm';
}

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xe7) == 0x26 || (byte & 0xfc) == 0x64 || byte == 0xf0 || (byte & 0xfe) == 0xf2;
}

bool instruction_decode(const uint8_t *code, size_t size, struct instruction *out)
{
    struct cursor in = cursor_over(code, LESSER(size, (size_t)INSTRUCTION_LIMIT_BYTES));
    *out = (struct instruction){0};
    size_t word_bytes = 4;
    uint8_t byte, extension = 0;
    while (is_prefix(byte = CURSOR_READ(&in, uint8_t)))
        word_bytes = byte == 0x66 ? 2 : word_bytes;
    if ((byte & 0xf0) == 0x40) {
        extension = byte;
        byte = CURSOR_READ(&in, uint8_t);
    }
    if ((out->is_wide = extension & WIDENS))
        word_bytes = 4;
    char form = read_opcode(&in, byte, out);
    out->base = (out->opcode & 7) | (extension & EXTENDS_BASE ? 8 : 0);
    if (form == 'm' || form == 'B' || form == 'Z')
        read_operands(&in, extension, out);
    if (!out->map && (out->opcode & 0xfe) == 0xf6 && (out->reg & 7) < 2)
        form = out->opcode & 1 ? 'z' : '1';
    size_t immediate_bytes = form == 'v' && out->is_wide                 ? 8
                             : form == 'z' || form == 'Z' || form == 'v' ? word_bytes
                             : form == 'B'                               ? 1
                             : form >= '1' && form <= '8'                ? (size_t)(form - '0')
                                                                         : 0;
    out->immediate = read_signed(&in, immediate_bytes);
    out->length = (uint8_t)(in.next - code);
    return form != 'x' && !in.overran;
}
