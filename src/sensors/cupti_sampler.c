#include "sensors/cupti_sampler.h"

#include "capture/run_tables.h"
#include "sensors/cupti_plan.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

// CUPTI must decode all that is waiting at one stroke: once its image has filled, it gives samples
// without times until it is started afresh. An H100 needs 26 KB a sample in the one, 48 in the
// other.
#define HARDWARE_BUFFER_BYTES ((size_t)64 << 20)
#define SAMPLE_LIMIT 2048
#define SAMPLES_PER_ROUND 1024 // emptying the image costs as much as decoding 700 samples
#define LONGEST_ROUND_NS (200 * NS_PER_MS)

#define PASS_TURN_NS (500 * NS_PER_MS)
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
    struct batch batch;
    struct codec codec;
    int64_t started_ns; // on the capture's clock
    int64_t offset_ns;  // to that from the device's; NULL until the first sample has come
    struct sample idle; // held back, to be merged with the next; of no duration if there is none
    bool was_busy;
};

static const struct cupti_pass *current_pass(const struct cupti_sampler *sampler)
{
    return &sampler->plan.passes.items[sampler->pass_index];
}

static void write_batch(struct cupti_sampler *sampler)
{
    if (sampler->batch.row_count)
        capture_write_batch(sampler->writer, &sampler->batch, &sampler->codec);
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
    if (batch_is_full(&sampler->batch))
        write_batch(sampler);
    batch_add(&sampler->batch, row);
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

static bool take_decoded(struct cupti_sampler *sampler, size_t index, struct error *error)
{
    const struct cupti_pass *pass = current_pass(sampler);
    const struct buffer *decoded = &sampler->decoded;
    CUPTI_ARGUMENTS(PmSamplingCounterDataGetSampleInfo, times, sampler->handle, decoded->data,
                    decoded->size, index);
    if (!CUPTI_RUN(PmSamplingCounterDataGetSampleInfo, &times, error))
        return false;
    struct sample sample = {(int64_t)times.start_ns, (int64_t)(times.end_ns - times.start_ns)};
    if (sample.start_ns <= 0 || sample.duration_ns <= 0)
        return true;
    // The first sample holds whatever went before, and ends about an interval after the start.
    if (sampler->offset_ns == NULL_INTEGER) {
        sampler->offset_ns =
            sampler->started_ns + sampler->settings.interval_ns - (int64_t)times.end_ns;
        return true;
    }
    if (!CUPTI_DO(ProfilerHostEvaluateToGpuValues, error, sampler->plan.host, decoded->data,
                  decoded->size, index, pass->hardware_names, pass->count, sample.values))
        return false;
    take(sampler, &sample);
    return true;
}

static bool empty_image(struct cupti_sampler *sampler, struct error *error)
{
    return CUPTI_DO(PmSamplingCounterDataImageInitialize, error, sampler->handle,
                    sampler->decoded.size, sampler->decoded.data);
}

static bool decode(struct cupti_sampler *sampler, bool *has_overflowed, struct error *error)
{
    const struct buffer *decoded = &sampler->decoded;
    CUPTI_ARGUMENTS(PmSamplingDecodeData, decoding, sampler->handle, decoded->data, decoded->size);
    CUPTI_ARGUMENTS(PmSamplingGetCounterDataInfo, counts, decoded->data, decoded->size);
    int status = cupti.PmSamplingDecodeData(&decoding);
    *has_overflowed = status == CUPTI_OUT_OF_MEMORY || decoding.has_overflowed ||
                      decoding.stop_reason == CUPTI_STOPPED_WHEN_FULL;
    if (*has_overflowed)
        capture_add_gap(sampler->writer, "counters",
                        "the GPU made samples faster than they could be read",
                        "choose a longer --counter-interval", 1);
    if (status == CUPTI_OUT_OF_MEMORY)
        return true;
    if (!cupti_check(status, "PmSamplingDecodeData", error) ||
        !CUPTI_RUN(PmSamplingGetCounterDataInfo, &counts, error))
        return false;
    for (size_t index = 0; index < counts.completed; index++)
        if (!take_decoded(sampler, index, error))
            return false;
    write_batch(sampler);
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
                    pass->count, SAMPLE_LIMIT);
    if (!configure(sampler, error) || !CUPTI_RUN(PmSamplingGetCounterDataSize, &sizing, error))
        return false;
    buffer_truncate(&sampler->decoded, 0);
    buffer_extend(&sampler->decoded, sizing.data_bytes);
    if (!empty_image(sampler, error) || !CUPTI_DO(PmSamplingStart, error, sampler->handle))
        return false;
    sampler->started_ns = clock_now_ns() - sampler->settings.origin_ns;
    sampler->offset_ns = NULL_INTEGER;
    sampler->turn_end_ns = clock_now_ns() + PASS_TURN_NS;
    return true;
}

static void release_counters(struct cupti_sampler *sampler)
{
    store_idle(sampler);
    write_batch(sampler);
    if (sampler->handle)
        CUPTI_DO(PmSamplingDisable, &(struct error){0}, TAKE(sampler->handle));
}

static bool collect(struct cupti_sampler *sampler, bool should_sample, struct error *error)
{
    bool has_overflowed;
    bool is_turn_over = sampler->plan.passes.count > 1 && clock_now_ns() > sampler->turn_end_ns;
    bool stops = is_turn_over || !should_sample;
    if ((stops && !CUPTI_DO(PmSamplingStop, error, sampler->handle)) ||
        !decode(sampler, &has_overflowed, error))
        return false;
    if (!stops && !has_overflowed)
        return empty_image(sampler, error);
    if (!stops && !CUPTI_DO(PmSamplingStop, error, sampler->handle))
        return false;
    release_counters(sampler);
    sampler->pass_index = (sampler->pass_index + 1) % sampler->plan.passes.count;
    return true;
}

// One round. Sampling starts afresh after a pause or an overflow, and for each pass's turn.
static bool advance(struct cupti_sampler *sampler, bool should_sample, struct error *error)
{
    if (sampler->handle && !collect(sampler, should_sample, error))
        return false;
    return sampler->handle || !should_sample || begin_sampling(sampler, error);
}

static void *sample_until_the_end(void *argument)
{
    struct cupti_sampler *sampler = argument;
    int64_t interval_ns = sampler->settings.interval_ns;
    int64_t round_ns = LESSER(SAMPLES_PER_ROUND * interval_ns, LONGEST_ROUND_NS);
    struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + round_ns);
    struct error error;
    for (bool is_last = false; !is_last;) {
        // When told to stop, let the sample that holds the last kernel's end complete.
        if (sem_clockwait(&sampler->wake, CLOCK_MONOTONIC, &deadline) == 0)
            usleep((useconds_t)(2 * interval_ns / NS_PER_US));
        deadline = clock_timespec(clock_read_ns(CLOCK_MONOTONIC) + round_ns);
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
    batch_free(&sampler->batch);
    codec_free(&sampler->codec);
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
    sampler->batch = batch_make(&counter_samples_table);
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
