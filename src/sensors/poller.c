#include "sensors/poller.h"

#include "capture/run_tables.h"
#include "sensors/sensor_log.h"

#include <pthread.h>
#include <stdatomic.h>

// A sensor is left alone for this many times as long as it took to read, and a source for this
// many times the processor time that it used.
#define SLOW_SENSOR_REST 10
#define BUSY_SOURCE_REST 20
#define DEFAULT_INTERVAL_NS (50 * NS_PER_MS)
#define START_PATIENCE_NS (5 * NS_PER_SECOND)
#define FINISH_PATIENCE_NS (2 * NS_PER_SECOND)

static const struct sensor_source *const sources[] = {
    &rapl_source,    &nvml_source,    &hwmon_source,   &battery_source,
    &cpufreq_source, &cpuidle_source, &thermal_source, &nvml_gpm_source,
};

struct polled_sensor {
    struct sensor_log log;
    int64_t rest_until_ns;
};

struct worker {
    struct poller *poller;
    const struct sensor_source *source;
    pthread_t thread;
    bool is_started;
    struct sensor_set set;
    ARRAY(struct polled_sensor) sensors;
    bool has_read;
    bool is_done;
};

// The lock guards everything but a worker's `set`, and is not held while a sensor is read.
struct poller {
    pthread_mutex_t lock;
    pthread_cond_t orders_changed;
    pthread_cond_t work_done;
    struct capture_writer *writer; // NULL once finished: a stuck worker may wake up later
    struct poller_settings settings;
    bool is_finishing;
    struct worker workers[LENGTH(sources)];
};

static atomic_int sensor_count; // two pollers may write one capture

bool poller_check_interval(int64_t interval_ns, struct error *error)
{
    // Read less often, a processor's energy counter could wrap unseen.
    return !interval_ns || (interval_ns >= NS_PER_MS && interval_ns <= 10 * NS_PER_SECOND) ||
           fail_usage(error, "the interval between power readings must be from 1ms to 10s");
}

// Returns false once the deadline, on CLOCK_MONOTONIC, has passed.
static bool wait_until(struct poller *poller, pthread_cond_t *condition, int64_t deadline_ns)
{
    struct timespec deadline = clock_timespec(deadline_ns);
    return pthread_cond_clockwait(condition, &poller->lock, CLOCK_MONOTONIC, &deadline) == 0;
}

static void declare_sensors(struct worker *worker)
{
    struct poller *poller = worker->poller;
    FOR_EACH (refusal, &worker->set.refusals)
        capture_add_gap(poller->writer, "power", refusal->message, refusal->remedy, NULL_INTEGER);
    FOR_EACH (sensor, &worker->set.sensors) {
        struct sensor_log log =
            sensor_log_start(poller->writer, ++sensor_count, sensor, worker->source->name);
        array_push(&worker->sensors, (struct polled_sensor){log});
    }
}

static void read_sensor(struct poller *poller, struct polled_sensor *polled)
{
    const struct sensor *sensor = polled->log.sensor;
    double value;
    struct error error;
    pthread_mutex_unlock(&poller->lock);
    int64_t start_ns = clock_now_ns();
    bool succeeded = sensor->read(sensor, &value, &error);
    int64_t cost_ns = clock_now_ns() - start_ns;
    pthread_mutex_lock(&poller->lock);
    if (!poller->writer)
        return;
    // A failed one is tried again, since a charger can be unplugged and a device can wake.
    int64_t rest_ns = LESSER(cost_ns * SLOW_SENSOR_REST, 10 * NS_PER_SECOND);
    polled->rest_until_ns = start_ns + (succeeded ? rest_ns : GREATER(rest_ns, SENSOR_PROOF_NS));
    int64_t time_ns = start_ns + cost_ns / 2 - poller->settings.origin_ns;
    if (succeeded) {
        sensor_log_value(&polled->log, time_ns, value);
    } else {
        sensor_log_break(&polled->log, time_ns);
        sensor_log_fault(&polled->log, error.message, error.remedy);
    }
}

// The last round before a pause or the end closes the energy totals, however slow they are, and
// gives a rate its second reading.
static void read_round(struct worker *worker, bool is_last)
{
    struct poller *poller = worker->poller;
    FOR_EACH (polled, &worker->sensors) {
        bool is_needed = is_last && (sensor_draws(polled->log.sensor) || !polled->log.is_alive);
        if (poller->writer && (is_needed || clock_now_ns() >= polled->rest_until_ns))
            read_sensor(poller, polled);
        if (poller->writer && is_last && !poller->is_finishing) {
            sensor_log_break(&polled->log, clock_now_ns() - poller->settings.origin_ns);
            polled->rest_until_ns = 0;
        }
    }
}

static void read_until_paused(struct worker *worker)
{
    struct poller *poller = worker->poller;
    while (!poller->is_finishing && !poller->settings.is_paused) {
        int64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);
        int64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        read_round(worker, false);
        used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns;
        if (!worker->has_read)
            pthread_cond_signal(&poller->work_done);
        worker->has_read = true;
        int64_t rest_ns = LESSER(used_ns * BUSY_SOURCE_REST, SENSOR_PROOF_NS);
        if (!poller->is_finishing && !poller->settings.is_paused)
            wait_until(poller, &poller->orders_changed,
                       start_ns + GREATER(poller->settings.interval_ns, rest_ns));
    }
    read_round(worker, true);
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    struct poller *poller = worker->poller;
    worker->source->open(&worker->set);
    pthread_mutex_lock(&poller->lock);
    if (poller->writer)
        declare_sensors(worker);
    while (worker->sensors.count && !poller->is_finishing) {
        if (poller->settings.is_paused)
            pthread_cond_wait(&poller->orders_changed, &poller->lock);
        else
            read_until_paused(worker);
    }
    worker->has_read = worker->is_done = true;
    pthread_cond_signal(&poller->work_done);
    pthread_mutex_unlock(&poller->lock);
    return NULL;
}

struct poller *poller_start(struct capture_writer *writer, struct poller_settings settings)
{
    if (!settings.interval_ns)
        settings.interval_ns = DEFAULT_INTERVAL_NS;
    struct poller *poller = NEW(struct poller);
    *poller = (struct poller){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER,
                              PTHREAD_COND_INITIALIZER, writer, settings};
    for (size_t index = 0; index < LENGTH(sources); index++) {
        struct worker *worker = &poller->workers[index];
        *worker = (struct worker){poller, sources[index]};
        if ((sources[index] == &nvml_gpm_source) != settings.reads_gpu_activity)
            continue;
        worker->is_started = pthread_create(&worker->thread, NULL, work, worker) == 0;
        if (!worker->is_started)
            capture_add_gap(writer, "power", "no thread could be started to read some sensors",
                            "raise the limit on processes, with ulimit -u", NULL_INTEGER);
    }
    return poller;
}

void poller_await_first_readings(struct poller *poller)
{
    int64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + START_PATIENCE_NS;
    pthread_mutex_lock(&poller->lock);
    for (struct worker *worker = poller->workers; worker < poller->workers + LENGTH(sources);)
        if (!worker->is_started || worker->has_read ||
            !wait_until(poller, &poller->work_done, deadline_ns))
            worker++;
    pthread_mutex_unlock(&poller->lock);
}

void poller_set_paused(struct poller *poller, bool is_paused)
{
    pthread_mutex_lock(&poller->lock);
    poller->settings.is_paused = is_paused;
    pthread_cond_broadcast(&poller->orders_changed);
    pthread_mutex_unlock(&poller->lock);
}

const struct column poller_columns[] = {
    {"sensor", COLUMN_TEXT, "Component, and what is measured"},
    {"value", COLUMN_REAL, "The latest reading"},
    {"unit", COLUMN_TEXT, "Of the value"},
};

void poller_show(struct poller *poller, struct table *table)
{
    pthread_mutex_lock(&poller->lock);
    for (size_t index = 0; index < LENGTH(sources); index++) {
        const struct sensor *above = NULL;
        FOR_EACH (polled, &poller->workers[index].sensors) {
            const struct sensor *sensor = polled->log.sensor;
            bool draws = sensor_draws(sensor);
            // An energy counter shows as power, and a power sensor after it would only repeat that.
            if (draws && above && strcmp(above->component, sensor->component) == 0)
                continue;
            above = draws && polled->log.is_alive ? sensor : NULL;
            AUTO_FREE char *name =
                memory_format("%s.%s", sensor->component, draws ? "power" : sensor->label);
            TABLE_ADD(table, cell_text(name), cell_real(polled->log.shown),
                      cell_text(draws ? UNIT_WATTS : sensor->unit));
        }
    }
    pthread_mutex_unlock(&poller->lock);
}

// Returns whether it has anything to say on power: a sensor, or why there is none.
static bool finish_worker(struct worker *worker, int64_t deadline_ns)
{
    struct poller *poller = worker->poller;
    while (!worker->is_done && wait_until(poller, &poller->work_done, deadline_ns))
        continue;
    bool speaks = !worker->is_done || worker->set.refusals.count;
    if (!worker->is_done) {
        AUTO_FREE char *reason =
            memory_format("the %s sensors did not answer in time at the end", worker->source->name);
        capture_add_gap(poller->writer, "power", reason,
                        "measure for longer, or check their driver", NULL_INTEGER);
    }
    FOR_EACH (polled, &worker->sensors) {
        sensor_log_finish(&polled->log);
        speaks |= sensor_draws(polled->log.sensor);
    }
    return speaks;
}

static void free_worker(struct worker *worker)
{
    pthread_join(worker->thread, NULL);
    if (worker->source->close)
        worker->source->close(&worker->set);
    array_free(&worker->sensors);
    array_free(&worker->set.sensors);
    array_free(&worker->set.refusals);
    arena_free(&worker->set.arena);
}

void poller_finish(struct poller *poller)
{
    int64_t deadline_ns = clock_read_ns(CLOCK_MONOTONIC) + FINISH_PATIENCE_NS;
    bool speaks = poller->settings.reads_gpu_activity;
    bool is_stuck = false;
    pthread_mutex_lock(&poller->lock);
    poller->is_finishing = true;
    pthread_cond_broadcast(&poller->orders_changed);
    for (size_t index = 0; index < LENGTH(sources); index++) {
        if (poller->workers[index].is_started) {
            speaks |= finish_worker(&poller->workers[index], deadline_ns);
            is_stuck |= !poller->workers[index].is_done;
        }
    }
    if (!speaks)
        capture_add_gap(poller->writer, "power", "this machine shows no power sensor",
                        "measure outside a virtual machine, or on a GPU whose driver reports power",
                        NULL_INTEGER);
    poller->writer = NULL;
    pthread_mutex_unlock(&poller->lock);
    if (is_stuck)
        return; // the poller now belongs to the stuck thread
    for (size_t index = 0; index < LENGTH(sources); index++)
        if (poller->workers[index].is_started)
            free_worker(&poller->workers[index]);
    free(poller);
}
