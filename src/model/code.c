#include "model/code.h"

#include "capture/scan.h"

// How a range and a line both start.
struct code_place {
    uint32_t function;
    uint64_t address;
};

static int compare_places(const void *first_item, const void *second_item)
{
    struct code_place first;
    struct code_place second;
    memcpy(&first, first_item, sizeof first);
    memcpy(&second, second_item, sizeof second);
    return COMPARE(first.function, second.function) ?: COMPARE(first.address, second.address);
}

static size_t count_up_to(const void *items, size_t count, size_t item_bytes,
                          struct code_place place)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare_places((const char *)items + middle * item_bytes, &place) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#define COUNT_UP_TO(array, ...)                                                                    \
    count_up_to((array)->items, (array)->count, sizeof *(array)->items,                            \
                (struct code_place){__VA_ARGS__})

// Merged captures may each hold another stretch of one function.
static void trim_overlaps(struct code *code)
{
    size_t kept_count = 0;
    FOR_EACH (range, &code->ranges) {
        const struct code_range *last = kept_count ? &code->ranges.items[kept_count - 1] : NULL;
        uint64_t end =
            last && last->function == range->function ? last->address + last->bytes.size : 0;
        size_t overlap = end > range->address ? end - range->address : 0;
        if (!overlap || overlap < range->bytes.size)
            code->ranges.items[kept_count++] = (struct code_range){
                range->function,
                range->address + overlap,
                {(const char *)range->bytes.data + overlap, range->bytes.size - overlap}};
    }
    code->ranges.count = kept_count;
}

static void build_code(struct model *model, void *part)
{
    struct code *code = part;
    const struct stacks *stacks = model_stacks(model);
    AUTO(scan_close) struct scan ranges = scan_open(model->capture, &code_table);
    SCAN_EACH_ROW (row, &ranges) {
        struct code_range range = {
            index_below(scan_integer(&ranges, CODE_FUNCTION, row), stacks->functions.count),
            (uint64_t)scan_integer(&ranges, CODE_ADDRESS, row),
            scan_bytes(&ranges, CODE_BYTES, row)};
        range.bytes.data = arena_copy(&code->bytes, range.bytes.data, range.bytes.size);
        if (range.function)
            array_push(&code->ranges, range);
    }
    AUTO(scan_close) struct scan lines = scan_open(model->capture, &code_lines_table);
    SCAN_EACH_ROW (row, &lines) {
        struct code_line line = {
            index_below(scan_integer(&lines, CODE_LINE_FUNCTION, row), stacks->functions.count),
            (uint64_t)scan_integer(&lines, CODE_LINE_ADDRESS, row),
            index_below(scan_integer(&lines, CODE_LINE_FILE, row), stacks->files.count),
            index_below(scan_integer(&lines, CODE_LINE_NUMBER, row), INT32_MAX)};
        array_push(&code->lines, line);
    }
    array_sort(&code->ranges, compare_places);
    trim_overlaps(code);
    array_sort(&code->lines, compare_places);
}

static void free_code(void *part)
{
    struct code *code = part;
    array_free(&code->ranges);
    array_free(&code->lines);
    arena_free(&code->bytes);
}

const struct code *model_code(struct model *model)
{
    static const struct model_part kind = {sizeof(struct code), build_code, free_code};
    return model_get(model, &kind);
}

const struct code_range *code_ranges_of(const struct code *code, uint32_t function, size_t *count)
{
    size_t first = function ? COUNT_UP_TO(&code->ranges, function - 1, UINT64_MAX) : 0;
    *count = COUNT_UP_TO(&code->ranges, function, UINT64_MAX) - first;
    return *count ? &code->ranges.items[first] : NULL;
}

const struct code_line *code_line_at(const struct code *code, uint32_t function, uint64_t address)
{
    size_t count = COUNT_UP_TO(&code->lines, function, address);
    const struct code_line *line = count ? &code->lines.items[count - 1] : NULL;
    return line && line->function == function && line->file && line->line ? line : NULL;
}
