#include "model/levels.h"

#include "model/counter_figures.h"
#include "model/readings.h"

#include <inttypes.h>
#include <math.h>

static void visit_series(const struct series *series, struct level_sink *sink)
{
    bool is_started = false;
    bool is_flag = series_has_unit(series, UNIT_THROTTLED);
    FOR_EACH (reading, &series->readings) {
        struct span span = series_span(series, reading, (struct span){0, TIME_LIMIT_NS});
        if (span.end_ns == span.start_ns || !isfinite(reading->value) ||
            (is_flag && !is_started && !reading->value))
            continue;
        if (!is_started)
            sink->start(sink, series->component, series->name + strlen(series->component) + 1,
                        series->unit);
        is_started = true;
        sink->add(sink, span, reading->value);
    }
}

// Beyond this many, neighbouring samples are drawn as one.
#define LEVEL_LIMIT 200000

// A figure, or else a counter's rate.
static const struct counter_track {
    const char *label;
    const char *unit;
    enum figure figure;
    enum known_counter counter;
} counter_tracks[] = {
    {"sm_activity", "%", FIGURE_ACTIVITY_PERCENT},
    {"occupancy", "%", FIGURE_OCCUPANCY_PERCENT},
    {"ipc", "instructions/cycle", FIGURE_IPC},
    {"dram_read", "GB/s", FIGURE_COUNT, KNOWN_DRAM_READ},
    {"dram_write", "GB/s", FIGURE_COUNT, KNOWN_DRAM_WRITE},
    {"l2_traffic", "GB/s", FIGURE_COUNT, KNOWN_L2_BYTES},
    {"pcie_read", "GB/s", FIGURE_COUNT, KNOWN_PCIE_READ},
    {"pcie_write", "GB/s", FIGURE_COUNT, KNOWN_PCIE_WRITE},
};

struct counted_span {
    struct span span;
    double values[KNOWN_COUNTER_COUNT];
};

typedef ARRAY(struct counted_span) counted_span_list;

static counted_span_list join_samples(struct model *model, const struct counter_samples *samples,
                                      const struct counted_device *device)
{
    counted_span_list spans = {0};
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &counter_samples_table);
    double values[COUNTER_LIMIT];
    size_t room = 0;
    FOR_EACH (tick, &device->ticks) {
        counter_sample_read(samples, device, &scan, tick, values);
        bool follows = room && tick[-1].pass == tick->pass &&
                       tick->start_ns - tick_span(tick - 1).end_ns < device->interval_ns;
        if (!follows)
            array_push(&spans, (struct counted_span){tick_span(tick)});
        room = follows ? room - 1 : device->ticks.count / LEVEL_LIMIT;
        struct counted_span *last = &spans.items[spans.count - 1];
        last->span.end_ns = tick_span(tick).end_ns;
        for (size_t index = 0; index < KNOWN_COUNTER_COUNT; index++)
            last->values[index] += values[index];
    }
    return spans;
}

static void visit_counters(const char *component, const struct counted_device *device,
                           const counted_span_list *spans, const struct counter_track *track,
                           struct level_sink *sink)
{
    bool is_started = false;
    FOR_EACH (counted, spans) {
        struct counts counts = {device, counted->values,
                                (double)(counted->span.end_ns - counted->span.start_ns)};
        double value = track->figure < FIGURE_COUNT
                           ? counts_figure(counts, track->figure)
                           : counts_value(counts, track->counter) / counts.duration_ns;
        // An idle GPU holds no warps and issues nothing.
        if (isnan(value) && track->figure < FIGURE_COUNT && counted->values[KNOWN_SM_CYCLES] == 0)
            value = 0;
        if (!isfinite(value))
            continue;
        // Counters that start and stop a few cycles apart make odd ratios of a sliver of work.
        if (strcmp(track->unit, "%") == 0)
            value = fmin(value, 100);
        if (!is_started)
            sink->start(sink, component, track->label, track->unit);
        is_started = true;
        sink->add(sink, counted->span, round(value * 1000) / 1000);
    }
}

// As its sensors call it: CUDA and NVML number GPUs in different orders.
static char *name_device(struct model *model, const struct counted_device *device)
{
    const struct member *member = device->member;
    AUTO_FREE char *rank =
        member ? memory_format("rank%" PRId64 "/", member->rank) : memory_copy_text("");
    FOR_EACH (series, &model_readings(member ? member->model : model)->series)
        if (*device->address && strcasecmp(series->address, device->address) == 0)
            return memory_format("%s%s", rank, series->component);
    return memory_format("%sgpu%zu", rank, device->index);
}

void levels_visit(struct model *model, struct level_sink *sink)
{
    FOR_EACH (series, &model_readings(model)->series)
        if (!series_has_unit(series, UNIT_JOULES))
            visit_series(series, sink);
    const struct counter_samples *samples = model_counter_samples(model);
    FOR_EACH (device, &samples->devices) {
        AUTO(array_free) counted_span_list spans = join_samples(model, samples, device);
        AUTO_FREE char *component = name_device(model, device);
        for (size_t index = 0; index < LENGTH(counter_tracks); index++)
            visit_counters(component, device, &spans, &counter_tracks[index], sink);
    }
}
