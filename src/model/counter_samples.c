#include "model/counter_samples.h"

#include "model/gpus.h"
#include "sensors/counters.h"

#include <math.h>

static const char *const known_names[KNOWN_COUNTER_COUNT] = {
    [KNOWN_BUSY_CYCLES] = COUNTER_BUSY_CYCLES,
    [KNOWN_ELAPSED_CYCLES] = COUNTER_ELAPSED_CYCLES,
    [KNOWN_SWITCH_CYCLES] = COUNTER_SWITCH_CYCLES,
    [KNOWN_DRAM_READ] = COUNTER_DRAM_READ,
    [KNOWN_DRAM_WRITE] = COUNTER_DRAM_WRITE,
    [KNOWN_INSTRUCTIONS] = COUNTER_INSTRUCTIONS,
    [KNOWN_SM_CYCLES] = COUNTER_SM_CYCLES,
    [KNOWN_WARP_CYCLES] = COUNTER_WARP_CYCLES,
    [KNOWN_L2_BYTES] = COUNTER_L2_BYTES,
    [KNOWN_L1_CYCLES] = COUNTER_L1_CYCLES,
    [KNOWN_BANK_CONFLICTS] = COUNTER_BANK_CONFLICTS,
    [KNOWN_PCIE_READ] = COUNTER_PCIE_READ,
    [KNOWN_PCIE_WRITE] = COUNTER_PCIE_WRITE,
    [KNOWN_FP64_CYCLES] = COUNTER_FP64_CYCLES,
};

static size_t counter_named(struct counter_samples *samples, const char *name)
{
    size_t index = intern_text(&samples->names, name);
    if (index == samples->counters.count)
        array_push(&samples->counters,
                   (struct counter){interned_text(&samples->names, index), "", true});
    return index;
}

static double positive(struct scan *scan, size_t column, size_t row)
{
    int64_t value = scan_integer(scan, column, row);
    return value > 0 ? (double)value : NAN;
}

static void read_devices(struct model *model, struct counter_samples *samples, struct map *by_id)
{
    size_t capture_count = model->merge ? model->merge->members.count : 1;
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &counter_devices_table);
    SCAN_EACH_ROW (row, &scan) {
        uint64_t id = scan_integer(&scan, COUNTER_DEVICE_ID, row);
        if (id / COUNTED_DEVICE_LIMIT >= capture_count || map_find(by_id, id))
            continue;
        struct counted_device device = {
            arena_copy_text(&samples->texts, scan_text(&scan, COUNTER_DEVICE_NAME, row)),
            arena_copy_text(&samples->texts, scan_text(&scan, COUNTER_DEVICE_ADDRESS, row)),
            LESSER(GREATER(scan_integer(&scan, COUNTER_DEVICE_INTERVAL, row), 1), NS_PER_SECOND),
            positive(&scan, COUNTER_DEVICE_UNITS, row),
            positive(&scan, COUNTER_DEVICE_WARPS_PER_UNIT, row),
            positive(&scan, COUNTER_DEVICE_PEAK_BANDWIDTH, row),
            model->merge ? &model->merge->members.items[id / COUNTED_DEVICE_LIMIT] : NULL,
        };
        FOR_EACH (earlier, &samples->devices)
            device.index += earlier->member == device.member;
        *map_insert(by_id, id) = samples->devices.count;
        array_push(&samples->devices, device);
    }
}

static void read_slots(struct capture *capture, struct counter_samples *samples,
                       const struct map *by_id)
{
    AUTO(scan_close) struct scan scan = scan_open(capture, &counter_slots_table);
    SCAN_EACH_ROW (row, &scan) {
        const uint64_t *place = map_find(by_id, scan_integer(&scan, COUNTER_SLOT_DEVICE, row));
        uint64_t pass = scan_integer(&scan, COUNTER_SLOT_PASS, row);
        uint64_t slot = scan_integer(&scan, COUNTER_SLOT_INDEX, row);
        if (!place || pass >= COUNTER_PASS_LIMIT || slot >= COUNTER_SLOT_LIMIT ||
            samples->counters.count == COUNTER_LIMIT)
            continue;
        size_t index = counter_named(samples, scan_text(&scan, COUNTER_SLOT_NAME, row));
        struct counter *counter = &samples->counters.items[index];
        counter->unit = arena_copy_text(&samples->texts, scan_text(&scan, COUNTER_SLOT_UNIT, row));
        counter->is_additive = scan_integer(&scan, COUNTER_SLOT_IS_ADDITIVE, row);
        counter->is_sampled = true;
        struct counted_device *device = &samples->devices.items[*place];
        device->slots[pass][slot] = (uint16_t)(index + 1);
        device->pass_count = GREATER(device->pass_count, pass + 1);
    }
}

static double value_of(const struct counted_device *device, struct scan *scan, size_t row,
                       size_t pass, enum known_counter counter)
{
    for (size_t slot = 0; slot < COUNTER_SLOT_LIMIT; slot++)
        if (device->slots[pass][slot] == counter + 1)
            return scan_real(scan, COUNTER_SAMPLE_VALUES + slot, row);
    return NAN;
}

// A few times a second, the multiprocessors' counters miss most of one sample. It shows as a clock
// that dips for just that sample. `paces` are the cycles a nanosecond of the last two.
static void drop_if_stunted(tick_list *ticks, double paces[static 2], double next_pace)
{
    if (ticks->count && paces[1] < 0.9 * paces[0] && paces[1] < 0.9 * next_pace)
        ticks->count--;
    paces[0] = paces[1];
    paces[1] = next_pace;
}

static void read_ticks(struct capture *capture, struct counter_samples *samples,
                       const struct map *by_id)
{
    AUTO_FREE double(*paces)[2] = memory_allocate(samples->devices.count, sizeof *paces);
    AUTO(scan_close) struct scan scan = scan_open(capture, &counter_samples_table);
    SCAN_EACH_ROW (row, &scan) {
        const uint64_t *place = map_find(by_id, scan_integer(&scan, COUNTER_SAMPLE_DEVICE, row));
        uint64_t pass = scan_integer(&scan, COUNTER_SAMPLE_PASS, row);
        int64_t duration_ns = scan_integer(&scan, COUNTER_SAMPLE_DURATION, row);
        if (!place || pass >= COUNTER_PASS_LIMIT || duration_ns <= 0 || duration_ns > INT32_MAX ||
            scan.first_row + row > UINT32_MAX)
            continue;
        struct counted_device *device = &samples->devices.items[*place];
        double cycles = value_of(device, &scan, row, pass, KNOWN_ELAPSED_CYCLES);
        double busy = value_of(device, &scan, row, pass, KNOWN_BUSY_CYCLES) / cycles;
        drop_if_stunted(&device->ticks, paces[*place], cycles / (double)duration_ns);
        array_push(&device->ticks,
                   (struct tick){
                       .start_ns = GREATER(
                           amount_bounded(scan_integer(&scan, COUNTER_SAMPLE_START, row)), 0),
                       .device_start_ns = scan_integer(&scan, COUNTER_SAMPLE_DEVICE_START, row),
                       .duration_ns = (int32_t)duration_ns,
                       .busy = (float)fmin(fmax(busy, 0), 1),
                       .row = (uint32_t)(scan.first_row + row),
                       .pass = (uint8_t)pass,
                   });
    }
}

const struct counted_device *counter_device_of(const struct counter_samples *samples,
                                               const struct device_command *command)
{
    const uint64_t *place = map_find(&samples->by_object, (uintptr_t)command->operation->device);
    return place && *place ? &samples->devices.items[*place - 1] : NULL;
}

// Hosts have GPUs at the same addresses, so a capture's samples serve only its own commands.
static uint64_t find_device(const struct model *model, const struct counter_samples *samples,
                            const struct object *object)
{
    const struct member *member =
        model->merge ? merge_member_of(model->merge, object->process->pid) : NULL;
    size_t own_count = 0;
    FOR_EACH (device, &samples->devices)
        own_count += device->member == member;
    FOR_EACH (device, &samples->devices)
        if (device->member == member && gpu_is_device(device->address, own_count == 1, object))
            return (uint64_t)(device - samples->devices.items) + 1;
    return 0;
}

static int compare_starts(const void *first, const void *second)
{
    return COMPARE((*(const struct device_command *const *)first)->start_ns,
                   (*(const struct device_command *const *)second)->start_ns);
}

static void find_work(struct model *model, struct counter_samples *samples)
{
    FOR_EACH (command, &model_commands(model)->all) {
        const struct object *object = command->operation->device;
        if (object && !map_find(&samples->by_object, (uintptr_t)object))
            *map_insert(&samples->by_object, (uintptr_t)object) =
                find_device(model, samples, object);
        struct counted_device *device =
            (struct counted_device *)counter_device_of(samples, command);
        if (device && command_is_timed_work(command))
            array_push(&device->work, command);
    }
}

static void build(struct model *model, void *part)
{
    struct counter_samples *samples = part;
    AUTO(map_free) struct map by_id = {0};
    for (size_t index = 0; index < KNOWN_COUNTER_COUNT; index++)
        counter_named(samples, known_names[index]);
    read_devices(model, samples, &by_id);
    if (!samples->devices.count)
        return;
    read_slots(model->capture, samples, &by_id);
    read_ticks(model->capture, samples, &by_id);
    find_work(model, samples);
    FOR_EACH (device, &samples->devices) {
        array_sort(&device->work, compare_starts);
        AUTO(array_free) span_list kernels = {0};
        FOR_EACH (command, &device->work)
            if (command_is_kernel(*command))
                array_push(&kernels, (struct span){(*command)->start_ns, (*command)->end_ns});
        spans_merge(&kernels);
        counter_clock_align(&device->ticks, &kernels, device->interval_ns);
    }
}

static void free_samples(void *part)
{
    struct counter_samples *samples = part;
    FOR_EACH (device, &samples->devices) {
        array_free(&device->ticks);
        array_free(&device->work);
    }
    array_free(&samples->devices);
    array_free(&samples->counters);
    map_free(&samples->by_object);
    intern_free(&samples->names);
    arena_free(&samples->texts);
}

const struct counter_samples *model_counter_samples(struct model *model)
{
    static const struct model_part part = {sizeof(struct counter_samples), build, free_samples};
    return model_get(model, &part);
}

void counter_sample_read(const struct counter_samples *samples, const struct counted_device *device,
                         struct scan *scan, const struct tick *tick, double *values)
{
    size_t row = scan_seek_row(scan, tick->row);
    const uint16_t *slots = device->slots[tick->pass];
    for (size_t index = 0; index < samples->counters.count; index++)
        values[index] = NAN;
    for (size_t slot = 0; slot < COUNTER_SLOT_LIMIT; slot++)
        if (slots[slot])
            values[slots[slot] - 1] = scan_real(scan, COUNTER_SAMPLE_VALUES + slot, row);
}
