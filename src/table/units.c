#include "table/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(1) static struct units formatted(const char *format, ...)
{
    struct units units;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(units.text, sizeof units.text, format, arguments);
    va_end(arguments);
    return units;
}

// Writes backwards from `end`, and returns the first digit.
static char *write_digits(char *end, int64_t value, bool has_separators)
{
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int digits = 0;
    do {
        if (has_separators && digits && digits % 3 == 0)
            *--end = ',';
        *--end = (char)('0' + rest % 10);
        digits++;
    } while (rest /= 10);
    if (value < 0)
        *--end = '-';
    return end;
}

struct units units_count(int64_t count)
{
    char digits[32] = {0};
    return formatted("%s", write_digits(digits + sizeof digits - 1, count, true));
}

// Three significant digits in the largest unit that keeps a digit before the point.
static struct units scaled(double value, double step, const char *const *names)
{
    size_t unit = 0;
    for (; names[unit + 1] && fabs(value) >= step - 0.5; unit++)
        value /= step;
    int decimals = unit == 0 || fabs(value) >= 99.95 ? 0 : fabs(value) >= 9.995 ? 1 : 2;
    return formatted("%.*f %s", decimals, value, names[unit]);
}

struct units units_duration(double duration_ns)
{
    return scaled(duration_ns, 1000, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

struct units units_bytes(double size_bytes)
{
    return scaled(size_bytes, 1024, (const char *const[]){"B", "KiB", "MiB", "GiB", "TiB", NULL});
}

struct units units_bandwidth(double bytes_per_second)
{
    return scaled(bytes_per_second, 1000,
                  (const char *const[]){"B/s", "kB/s", "MB/s", "GB/s", "TB/s", NULL});
}

struct units units_flops(double flops_per_second)
{
    return scaled(
        flops_per_second, 1000,
        (const char *const[]){"FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", NULL});
}

static struct units plain_real(double value)
{
    return fabs(value) >= 1000 && fabs(value) < 1e15 ? units_count(llround(value))
                                                     : formatted("%.4g", value);
}

struct units units_of_cell(enum column_type type, struct cell cell)
{
    bool is_integer = cell.kind == CELL_INTEGER;
    double value = is_integer ? (double)cell.integer : cell.real;
    switch (type) {
    case COLUMN_DURATION:
        return units_duration(value);
    case COLUMN_TIME:
        return formatted("%.6f s", value / 1e9);
    case COLUMN_BYTES:
        return units_bytes(value);
    case COLUMN_BANDWIDTH:
        return units_bandwidth(value);
    case COLUMN_PERCENT:
        return value > 0 && value < 0.05 ? formatted("<0.1%%") : formatted("%.1f%%", value);
    case COLUMN_COUNT:
    case COLUMN_REAL:
        return is_integer ? units_count(cell.integer) : plain_real(value);
    case COLUMN_ADDRESS:
        return is_integer ? formatted("0x%" PRIx64, (uint64_t)cell.integer) : plain_real(value);
    default:
        return is_integer ? formatted("%" PRId64, cell.integer) : formatted("%.15g", value);
    }
}

void units_append_integer(struct buffer *out, int64_t value)
{
    char digits[24];
    const char *first = write_digits(digits + sizeof digits, value, false);
    buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

void units_append_real(struct buffer *out, double value)
{
    struct units brief = formatted("%.15g", value);
    if (strtod(brief.text, NULL) == value)
        buffer_append_text(out, brief.text);
    else
        buffer_format(out, "%.17g", value);
}
