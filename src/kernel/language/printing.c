#include "kernel/language/printing.h"

#include "base/cursor.h"
#include "base/half.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define FIELD_LIMIT 4096 // on a width or a precision

struct conversion {
    char flags[8];
    int width;
    int precision;     // negative where there is none
    int element_count; // 1 for a scalar
    int integer_bytes; // what the length modifier says
    char letter;
};

static bool read_number(const char **format, int *number)
{
    for (*number = 0; isdigit((unsigned char)**format); ++*format)
        if ((*number = *number * 10 + (**format - '0')) > FIELD_LIMIT)
            return false;
    return true;
}

static int read_length(const char **format)
{
    static const struct {
        const char *text;
        int bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8}, {"l", 8}, {"z", 8}};
    for (size_t index = 0; index < LENGTH(lengths); index++) {
        size_t size = strlen(lengths[index].text);
        if (strncmp(*format, lengths[index].text, size) == 0) {
            *format += size;
            return lengths[index].bytes;
        }
    }
    return 0;
}

// Reads what follows a %.
static bool read_conversion(const char **format, struct conversion *conversion)
{
    *conversion = (struct conversion){.precision = -1, .element_count = 1};
    for (; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(conversion->flags, **format))
            conversion->flags[strlen(conversion->flags)] = **format;
    if (!read_number(format, &conversion->width))
        return false;
    if (**format == '.' && (++*format, !read_number(format, &conversion->precision)))
        return false;
    if (**format == 'v' && (++*format, !read_number(format, &conversion->element_count)))
        return false;
    conversion->integer_bytes = read_length(format);
    conversion->letter = **format;
    return **format && strchr("diouxXfFeEgGaAcsp", *(*format)++);
}

static double real_value(uint64_t bits, int bytes)
{
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } value = {bits};
    return bytes == 8 ? value.as_double : bytes == 4 ? value.as_float : half_value(bits);
}

static void print_integer(struct buffer *out, const struct conversion *conversion, uint64_t bits,
                          int bytes)
{
    bool is_vector = conversion->element_count > 1;
    int spare_bits = 64 - 8 * LESSER(conversion->integer_bytes ?: is_vector ? bytes : 4, bytes);
    bits <<= spare_bits;
    bits = strchr("di", conversion->letter) ? (uint64_t)((int64_t)bits >> spare_bits)
                                            : bits >> spare_bits;
    char format[32];
    snprintf(format, sizeof format, "%%%s*.*l%c", conversion->flags, conversion->letter);
    buffer_format(out, format, conversion->width, conversion->precision, bits);
}

static bool print_element(struct buffer *out, const struct conversion *conversion,
                          struct printed_header header, uint64_t bits,
                          printing_find_text *find_text, void *context)
{
    if (!strchr("fFeEgGaA", conversion->letter) != (header.kind != PRINTED_REAL))
        return false;
    int signed_width = strchr(conversion->flags, '-') ? -conversion->width : conversion->width;
    char format[32];
    if (header.kind == PRINTED_REAL) {
        snprintf(format, sizeof format, "%%%s*.*%c", conversion->flags, conversion->letter);
        buffer_format(out, format, conversion->width, conversion->precision,
                      real_value(bits, header.element_bytes));
    } else if (conversion->letter == 's') {
        const char *text = header.kind == PRINTED_POINTER ? find_text(context, bits) : NULL;
        if (!text)
            return false;
        buffer_format(out, "%*.*s", signed_width, conversion->precision, text);
    } else if (conversion->letter == 'c') {
        buffer_format(out, "%*c", signed_width, (unsigned char)bits);
    } else if (conversion->letter == 'p') {
        char address[32];
        snprintf(address, sizeof address, "0x%lx", bits);
        buffer_format(out, "%*s", signed_width, address);
    } else {
        print_integer(out, conversion, bits, header.element_bytes);
    }
    return true;
}

static bool print_argument(struct buffer *out, const struct conversion *conversion,
                           struct cursor *arguments, printing_find_text *find_text, void *context)
{
    struct printed_header header = CURSOR_READ(arguments, struct printed_header);
    if (header.element_count != conversion->element_count || header.element_bytes < 1 ||
        header.element_bytes > 8)
        return false;
    for (int index = 0; index < header.element_count; index++) {
        if (index)
            buffer_append_byte(out, ',');
        uint64_t bits = 0;
        if (!cursor_read(arguments, &bits, header.element_bytes) ||
            !print_element(out, conversion, header, bits, find_text, context))
            return false;
    }
    return true;
}

bool printing_format(struct buffer *out, const char *format, const void *arguments, size_t size,
                     printing_find_text *find_text, void *context)
{
    struct cursor rest = cursor_over(arguments, size);
    for (;;) {
        size_t plain_length = strcspn(format, "%");
        buffer_append(out, format, plain_length);
        format += plain_length;
        if (!*format++)
            return true;
        struct conversion conversion;
        if (*format == '%')
            buffer_append_byte(out, *format++);
        else if (!read_conversion(&format, &conversion) ||
                 !print_argument(out, &conversion, &rest, find_text, context))
            return false;
    }
}
