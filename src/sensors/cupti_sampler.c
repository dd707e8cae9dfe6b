#include "sensors/cupti_sampler.h"

#include "capture/run_tables.h"
#include "sensors/cupti_plan.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

#define HARDWARE_BUFFER_BYTES ((size_t)256 << 20)
#define SAMPLES_PER_DECODE 512
#define DRAIN_INTERVAL_NS (20 * NS_PER_MS)
#define PASS_TURN_NS (200 * NS_PER_MS)
#define MERGED_IDLE_NS (2 * NS_PER_MS)

struct sample {
    int64_t start_ns; // on the device's clock
    int64_t duration_ns;
    double values[COUNTER_SLOT_LIMIT];
};

struct cupti_sampler {
    struct cuda_device device;
    struct cupti_plan plan;
    struct capture_writer *writer;
    struct counter_settings settings;
    pthread_t thread;
    sem_t wake;
    atomic_bool wants_pause;
    atomic_bool wants_end;

    void *handle; // while sampling
    size_t pass_index;
    int64_t turn_end_ns;
    struct buffer decoded;
    int64_t offset_ns;  // from the device's clock to the capture's, by the latest decoding
    struct sample idle; // held back, to be merged with the next; of no duration if there is none
    bool was_busy;
};

static const struct cupti_pass *current_pass(const struct cupti_sampler *sampler)
{
    return &sampler->plan.passes.items[sampler->pass_index];
}

static void store(struct cupti_sampler *sampler, const struct sample *sample)
{
    union stored_value row[STORED_COLUMN_LIMIT] = {
        [COUNTER_SAMPLE_DEVICE] = {(int64_t)sampler->device.index},
        [COUNTER_SAMPLE_PASS] = {(int64_t)sampler->pass_index},
        [COUNTER_SAMPLE_START] = {sample->start_ns + sampler->offset_ns},
        [COUNTER_SAMPLE_DURATION] = {sample->duration_ns},
        [COUNTER_SAMPLE_DEVICE_START] = {sample->start_ns},
    };
    const struct cupti_pass *pass = current_pass(sampler);
    for (size_t slot = 0; slot < pass->count; slot++) {
        const struct cupti_metric *metric = &pass->metrics[slot];
        double value = sample->values[slot] * (metric->scale ? metric->scale : 1);
        // Whole numbers pack far better, and a mean over units loses nothing that matters.
        row[COUNTER_SAMPLE_VALUES + slot].real =
            metric->is_level || value < 1000 ? value : round(value);
    }
    capture_append(sampler->writer, &counter_samples_table, row);
}

static void store_idle(struct cupti_sampler *sampler)
{
    if (sampler->idle.duration_ns)
        store(sampler, &sampler->idle);
    sampler->idle.duration_ns = 0;
}

static void merge(const struct cupti_pass *pass, struct sample *into, const struct sample *next)
{
    into->duration_ns += next->duration_ns;
    double weight = (double)next->duration_ns / (double)into->duration_ns;
    for (size_t slot = 0; slot < pass->count; slot++)
        into->values[slot] += pass->metrics[slot].is_level
                                  ? (next->values[slot] - into->values[slot]) * weight
                                  : next->values[slot];
}

static void take(struct cupti_sampler *sampler, const struct sample *sample)
{
    struct sample *idle = &sampler->idle;
    bool is_busy = sample->values[SLOT_BUSY_CYCLES] != 0;
    if (is_busy || sampler->was_busy) {
        store_idle(sampler);
        store(sampler, sample);
    } else if (idle->duration_ns && idle->duration_ns < MERGED_IDLE_NS &&
               idle->start_ns + idle->duration_ns == sample->start_ns) {
        merge(current_pass(sampler), idle, sample);
    } else {
        store_idle(sampler);
        *idle = *sample;
    }
    sampler->was_busy = is_busy;
}

static bool read_times(const struct cupti_sampler *sampler, size_t index, struct sample *sample,
                       struct error *error)
{
    CUPTI_ARGUMENTS(PmSamplingCounterDataGetSampleInfo, times, sampler->handle,
                    sampler->decoded.data, sampler->decoded.size, index);
    bool succeeded = CUPTI_RUN(PmSamplingCounterDataGetSampleInfo, &times, error);
    sample->start_ns = (int64_t)times.start_ns;
    sample->duration_ns = (int64_t)(times.end_ns - times.start_ns);
    return succeeded;
}

static bool take_decoded(struct cupti_sampler *sampler, int64_t decoded_ns, struct error *error)
{
    const struct cupti_pass *pass = current_pass(sampler);
    struct buffer *decoded = &sampler->decoded;
    CUPTI_ARGUMENTS(PmSamplingGetCounterDataInfo, counts, decoded->data, decoded->size);
    struct sample sample = {0};
    if (!CUPTI_RUN(PmSamplingGetCounterDataInfo, &counts, error) ||
        (counts.completed && !read_times(sampler, counts.completed - 1, &sample, error)))
        return false;
    // The last sample had ended by now, and usually only just.
    if (counts.completed)
        sampler->offset_ns = decoded_ns - (sample.start_ns + sample.duration_ns);
    for (size_t index = 0; index < counts.completed; index++) {
        if (!read_times(sampler, index, &sample, error) ||
            !CUPTI_DO(ProfilerHostEvaluateToGpuValues, error, sampler->plan.host, decoded->data,
                      decoded->size, index, pass->hardware_names, pass->count, sample.values))
            return false;
        if (sample.start_ns > 0 && sample.duration_ns > 0)
            take(sampler, &sample);
    }
    return true;
}

static bool drain(struct cupti_sampler *sampler, bool *has_overflowed, struct error *error)
{
    struct buffer *decoded = &sampler->decoded;
    for (bool has_more = true; has_more;) {
        CUPTI_ARGUMENTS(PmSamplingDecodeData, decoding, sampler->handle, decoded->data,
                        decoded->size);
        if (!CUPTI_DO(PmSamplingCounterDataImageInitialize, error, sampler->handle, decoded->size,
                      decoded->data))
            return false;
        int status = cupti.PmSamplingDecodeData(&decoding);
        int64_t decoded_ns = clock_now_ns() - sampler->settings.origin_ns;
        *has_overflowed |= status == CUPTI_OUT_OF_MEMORY || decoding.has_overflowed;
        if (status == CUPTI_OUT_OF_MEMORY)
            return true;
        if (!cupti_check(status, "PmSamplingDecodeData", error) ||
            !take_decoded(sampler, decoded_ns, error))
            return false;
        has_more = decoding.stop_reason == CUPTI_STOPPED_WHEN_FULL;
    }
    return true;
}

static bool configure(struct cupti_sampler *sampler, struct error *error)
{
    const struct buffer *image = &current_pass(sampler)->image;
    int64_t interval_ns = sampler->settings.interval_ns;
    CUPTI_ARGUMENTS(PmSamplingSetConfig, configuring, sampler->handle, image->size, image->data,
                    HARDWARE_BUFFER_BYTES, (uint64_t)interval_ns, CUPTI_TRIGGER_BY_TIME);
    if (!cupti.PmSamplingSetConfig(&configuring))
        return true;
    // Turing and the A100 count the interval only in cycles.
    configuring.trigger = CUPTI_TRIGGER_BY_CLOCK;
    configuring.interval = (uint64_t)(interval_ns * sampler->device.clock_hz / NS_PER_SECOND);
    return CUPTI_RUN(PmSamplingSetConfig, &configuring, error);
}

static bool begin_sampling(struct cupti_sampler *sampler, struct error *error)
{
    const struct cupti_pass *pass = current_pass(sampler);
    CUPTI_ARGUMENTS(PmSamplingEnable, enabling, sampler->device.index);
    if (!CUPTI_RUN(PmSamplingEnable, &enabling, error))
        return false;
    sampler->handle = enabling.sampler;
    CUPTI_ARGUMENTS(PmSamplingGetCounterDataSize, sizing, sampler->handle, pass->hardware_names,
                    pass->count, SAMPLES_PER_DECODE);
    if (!configure(sampler, error) || !CUPTI_RUN(PmSamplingGetCounterDataSize, &sizing, error))
        return false;
    buffer_truncate(&sampler->decoded, 0);
    buffer_extend(&sampler->decoded, sizing.data_bytes);
    if (!CUPTI_DO(PmSamplingStart, error, sampler->handle))
        return false;
    sampler->turn_end_ns = clock_now_ns() + PASS_TURN_NS;
    return true;
}

static void release_counters(struct cupti_sampler *sampler)
{
    store_idle(sampler);
    if (sampler->handle)
        CUPTI_DO(PmSamplingDisable, &(struct error){0}, TAKE(sampler->handle));
}

// One round. Sampling starts afresh after a pause or an overflow, and for each pass's turn.
static bool advance(struct cupti_sampler *sampler, bool should_sample, struct error *error)
{
    if (sampler->handle) {
        bool has_overflowed = false;
        bool is_turn_over = sampler->plan.passes.count > 1 && clock_now_ns() > sampler->turn_end_ns;
        bool stops = is_turn_over || !should_sample;
        if ((stops && !CUPTI_DO(PmSamplingStop, error, sampler->handle)) ||
            !drain(sampler, &has_overflowed, error))
            return false;
        if (has_overflowed)
            capture_add_gap(sampler->writer, "counters",
                            "the GPU made samples faster than they could be read",
                            "choose a longer --counter-interval, or fewer metrics", 1);
        if (has_overflowed && !stops && !CUPTI_DO(PmSamplingStop, error, sampler->handle))
            return false;
        if (has_overflowed || stops) {
            release_counters(sampler);
            sampler->pass_index = (sampler->pass_index + 1) % sampler->plan.passes.count;
        }
    }
    return sampler->handle || !should_sample || begin_sampling(sampler, error);
}

static void *sample_until_the_end(void *argument)
{
    struct cupti_sampler *sampler = argument;
    struct error error;
    for (bool is_last = false; !is_last;) {
        struct timespec deadline =
            clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + DRAIN_INTERVAL_NS);
        // When told to stop, let the sample that holds the last kernel's end complete.
        if (sem_clockwait(&sampler->wake, CLOCK_MONOTONIC, &deadline) == 0)
            usleep((useconds_t)(2 * sampler->settings.interval_ns / NS_PER_US));
        is_last = sampler->wants_end;
        if (!advance(sampler, !is_last && !sampler->wants_pause, &error)) {
            AUTO_FREE char *reason = memory_format("sampling ended early: %s", error.message);
            capture_add_gap(sampler->writer, "counters", reason, error.remedy, NULL_INTEGER);
            break;
        }
    }
    return NULL;
}

static void declare(const struct cupti_sampler *sampler)
{
    const struct cuda_device *device = &sampler->device;
    const struct cupti_plan *plan = &sampler->plan;
    CAPTURE_APPEND(sampler->writer, &counter_devices_table, {(int64_t)device->index},
                   {STORED_TEXT(device->name)}, {STORED_TEXT(device->address)},
                   {sampler->settings.interval_ns}, {device->unit_count}, {device->warps_per_unit},
                   {device->peak_bytes_per_second});
    FOR_EACH (pass, &plan->passes)
        for (const struct cupti_metric *metric = pass->metrics;
             metric < pass->metrics + pass->count; metric++)
            CAPTURE_APPEND(sampler->writer, &counter_slots_table, {(int64_t)device->index},
                           {pass - plan->passes.items}, {metric - pass->metrics},
                           {STORED_TEXT(metric->name)}, {STORED_TEXT(metric->hardware_name)},
                           {STORED_TEXT(metric->unit)}, {!metric->is_level});
    FOR_EACH (name, &plan->missing) {
        AUTO_FREE char *reason = memory_format("%s cannot sample %s", device->name, *name);
        capture_add_gap(sampler->writer, "counters", reason,
                        "look for a like counter in `hetscope info --counters`", NULL_INTEGER);
    }
}

static void free_sampler(struct cupti_sampler *sampler)
{
    release_counters(sampler);
    cupti_plan_free(&sampler->plan);
    buffer_free(&sampler->decoded);
    free(sampler);
}
DEFINE_CLEANUP(struct cupti_sampler, free_sampler)

bool cupti_sampler_start(size_t device, struct capture_writer *writer,
                         const struct counter_settings *settings, struct cupti_sampler **out,
                         struct error *error)
{
    AUTO(free_sampler_at_exit) struct cupti_sampler *sampler = NEW(struct cupti_sampler);
    sampler->device = cupti_describe_device(device);
    sampler->writer = writer;
    sampler->settings = *settings;
    sampler->wants_pause = settings->is_paused;
    sem_init(&sampler->wake, 0, 0);
    if (!cupti_plan_open(&sampler->plan, device, error) ||
        !cupti_plan_choose(&sampler->plan, settings, error) ||
        !advance(sampler, !settings->is_paused, error))
        return false;
    declare(sampler);
    if (pthread_create(&sampler->thread, NULL, sample_until_the_end, sampler) != 0)
        return fail_with_remedy(error, "raise the limit on processes, with ulimit -u",
                                "no thread could be started to read the counters");
    *out = TAKE(sampler);
    return true;
}

void cupti_sampler_set_paused(struct cupti_sampler *sampler, bool is_paused)
{
    sampler->wants_pause = is_paused;
    sem_post(&sampler->wake);
}

void cupti_sampler_finish(struct cupti_sampler *sampler)
{
    sampler->wants_end = true;
    sem_post(&sampler->wake);
    pthread_join(sampler->thread, NULL);
    free_sampler(sampler);
}
