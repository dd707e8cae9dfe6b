#include "model/counter_clock.h"

#include "base/clock.h"

#include <math.h>

// Clocks drift apart by a few microseconds in this time.
#define WINDOW_NS (200 * NS_PER_MS)
#define SEARCH_RANGE_NS (4 * NS_PER_MS)
#define STEPS_EACH_WAY 32
#define COMPARED_KERNEL_LIMIT 128
// What moving away from the expected offset costs, against the work that it brings under kernels.
// It settles ties, as where kernels run without a pause or repeat at a steady beat.
#define MOVING_COST 0.01

// A tick's work, as a stretch of even density. Times are from the window's first tick.
struct stretch {
    double start_ns;
    double end_ns;
    double work_ns;
    double work_before_ns;
};

struct window {
    ARRAY(struct stretch) stretches;
    span_list kernels; // on the capture's clock
    span_list cores;   // the same, less half a tick at each end
    double kernel_ns;  // of those
};

// Where work begins or ends within a tick, it lies against the neighbour that has some too.
static void add_stretch(struct window *window, const struct tick *tick, double start_ns,
                        float busy_before, float busy_after)
{
    double work_ns = (double)tick->busy * tick->duration_ns;
    struct stretch stretch = {start_ns, start_ns + tick->duration_ns, work_ns};
    if (busy_before == 0 && busy_after > 0)
        stretch.start_ns = stretch.end_ns - work_ns;
    if (busy_before > 0 && busy_after == 0)
        stretch.end_ns = stretch.start_ns + work_ns;
    if (window->stretches.count) {
        const struct stretch *last = &window->stretches.items[window->stretches.count - 1];
        stretch.work_before_ns = last->work_before_ns + last->work_ns;
    }
    if (stretch.end_ns > stretch.start_ns && work_ns > 0)
        array_push(&window->stretches, stretch);
}

static double work_until(const struct window *window, double time_ns)
{
    size_t low = 0;
    for (size_t high = window->stretches.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (window->stretches.items[middle].start_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low)
        return 0;
    const struct stretch *stretch = &window->stretches.items[low - 1];
    double share = fmin(1, (time_ns - stretch->start_ns) / (stretch->end_ns - stretch->start_ns));
    return stretch->work_before_ns + share * stretch->work_ns;
}

// The work under these spans, were the window's first tick to start at this time.
static double work_under(const struct window *window, const span_list *spans, double origin_ns)
{
    double work_ns = 0;
    FOR_EACH (kernel, spans)
        work_ns += work_until(window, (double)kernel->end_ns - origin_ns) -
                   work_until(window, (double)kernel->start_ns - origin_ns);
    return work_ns;
}

// Between kernels that follow at once, the GPU rests for a few microseconds. That shows only as a
// slight dip in one tick, which the right offset keeps out from under the kernels' cores.
static double work_under_kernels(const struct window *window, double origin_ns)
{
    return work_under(window, &window->kernels, origin_ns) +
           work_under(window, &window->cores, origin_ns);
}

static double search(const struct window *window, double expected_ns, double centre_ns,
                     double range_ns)
{
    double best_ns = centre_ns;
    double best_score = -INFINITY;
    for (int step = -STEPS_EACH_WAY; step <= STEPS_EACH_WAY; step++) {
        double origin_ns = centre_ns + range_ns * step / STEPS_EACH_WAY;
        double score =
            work_under_kernels(window, origin_ns) - MOVING_COST * fabs(origin_ns - expected_ns);
        if (score > best_score) {
            best_score = score;
            best_ns = origin_ns;
        }
    }
    return best_ns;
}

// The nearby search comes first: a coarse step could pass over short kernels.
static double find_origin(const struct window *window, double expected_ns, double interval_ns)
{
    double origin_ns = search(window, expected_ns, expected_ns, 2 * interval_ns);
    double near_work_ns = work_under_kernels(window, origin_ns);
    if (near_work_ns < 0.99 * window->kernel_ns) {
        double far_ns = search(window, expected_ns, expected_ns, SEARCH_RANGE_NS);
        far_ns = search(window, expected_ns, far_ns, (double)SEARCH_RANGE_NS / STEPS_EACH_WAY);
        if (work_under_kernels(window, far_ns) - near_work_ns >
            (window->kernel_ns - near_work_ns) / 2)
            origin_ns = far_ns;
    }
    return search(window, expected_ns, origin_ns, 2 * interval_ns / STEPS_EACH_WAY);
}

// Only what stays over the window however it moves: its edges would pass for those of work.
static void choose_kernels(struct window *window, const span_list *kernels, struct span span,
                           int64_t interval_ns)
{
    struct span inner = {span.start_ns + SEARCH_RANGE_NS, span.end_ns - SEARCH_RANGE_NS};
    size_t first = spans_first_after(kernels, inner.start_ns);
    size_t end = LESSER(spans_first_after(kernels, inner.end_ns) + 1, kernels->count);
    window->kernels.count = window->cores.count = 0;
    for (size_t index = first; index < end; index += (end - first) / COMPARED_KERNEL_LIMIT + 1) {
        struct span kernel = kernels->items[index];
        spans_add(&window->kernels, kernel, inner);
        spans_add(&window->cores,
                  (struct span){kernel.start_ns + interval_ns / 2, kernel.end_ns - interval_ns / 2},
                  inner);
    }
    window->kernel_ns = (double)(spans_total_ns(&window->kernels) + spans_total_ns(&window->cores));
}

// Each time that sampling starts, the recorder sets the offset anew.
static uint64_t offset_of(const struct tick *tick)
{
    return (uint64_t)tick->start_ns - (uint64_t)tick->device_start_ns;
}

static bool is_in_window(const struct tick *first, const struct tick *tick)
{
    return offset_of(tick) == offset_of(first) &&
           (uint64_t)(tick->start_ns - first->start_ns) < WINDOW_NS &&
           (tick == first || tick->start_ns == tick_span(tick - 1).end_ns);
}

void counter_clock_align(tick_list *ticks, const span_list *kernels, int64_t interval_ns)
{
    struct window window = {0};
    uint64_t offset_ns = 0;
    int64_t correction_ns = 0; // as last found for that offset
    int64_t earliest_ns = 0;
    struct tick *all_end = ticks->count ? ticks->items + ticks->count : ticks->items;
    for (struct tick *first = ticks->items, *end; first != all_end; first = end) {
        window.stretches.count = 0;
        for (end = first; end < all_end && is_in_window(first, end); end++)
            add_stretch(&window, end, (double)(end->start_ns - first->start_ns),
                        end > ticks->items ? end[-1].busy : 0, end + 1 < all_end ? end[1].busy : 0);
        correction_ns = offset_of(first) == offset_ns ? correction_ns : 0;
        offset_ns = offset_of(first);
        struct span span = {first->start_ns + correction_ns,
                            tick_span(end - 1).end_ns + correction_ns};
        choose_kernels(&window, kernels, span, interval_ns);
        if (window.kernels.count && window.stretches.count)
            correction_ns +=
                llround(find_origin(&window, (double)span.start_ns, (double)interval_ns)) -
                span.start_ns;
        for (struct tick *tick = first; tick < end; tick++)
            earliest_ns = tick->start_ns = GREATER(tick->start_ns + correction_ns, earliest_ns);
    }
    array_free(&window.stretches);
    array_free(&window.kernels);
    array_free(&window.cores);
}
