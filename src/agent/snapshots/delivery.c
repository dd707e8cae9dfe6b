#include "agent/snapshots/delivery.h"

#include "agent/manners.h"
#include "agent/service.h"
#include "base/clock.h"
#include "protocol/channel.h"

#define PULSE_NS NS_PER_MS
#define EXIT_PATIENCE_NS NS_PER_SECOND
#define WAITING_LIMIT 256

static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
static struct snapshot_job *incoming; // newest first
static bool is_running;
static atomic_size_t waiting_count;
static atomic_ullong waiting_bytes;

// Held while the driver is called, which an exiting process must wait for.
static pthread_mutex_t work_lock = PTHREAD_MUTEX_INITIALIZER;
static struct snapshot_job *waiting; // oldest first
static atomic_bool is_exiting;

size_t delivery_waiting_count(void)
{
    return waiting_count;
}

bool delivery_has_room(uint64_t limit_bytes, struct error *error)
{
    return (waiting_count < WAITING_LIMIT && waiting_bytes <= 2 * limit_bytes) ||
           fail_with_remedy(error, "choose fewer kernels or dispatches",
                            "too many snapshots were waiting behind the program's user events");
}

void delivery_reset_after_fork(void)
{
    list_lock = work_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    incoming = waiting = NULL;
    is_running = false;
    waiting_count = 0;
    waiting_bytes = 0;
}

static void hand_over(const struct parcel *parcel, enum message_kind kind)
{
    if (!parcel_hand_over(parcel, kind) && link_is_live())
        thread_write_gap(thread_current(), "a snapshot did not reach the recorder in time",
                         "keep hetscope running, and leave the program two free descriptors");
}

void delivery_send_refusal(const struct parcel_label *label)
{
    struct parcel parcel = {0};
    struct error error;
    if (parcel_create(&parcel, sizeof *label, &error))
        memcpy(parcel.data, label, sizeof *label);
    hand_over(&parcel, MESSAGE_RESULT);
    parcel_destroy(&parcel);
}

void delivery_send_before(struct snapshot_job *job)
{
    struct parcel_label *label = job_label(job);
    if (job_await(job, job->before_read, 0) == PROGRESS_DONE) {
        hand_over(&job->parcel, MESSAGE_SNAPSHOT);
    } else {
        strcpy(label->reason, "what the dispatch waited for ended in an error, or never ended");
        strcpy(label->remedy, "see the status in `hetscope report commands --wide`");
    }
    job_open_gate(job);
}

// True once it is over, and freed.
static bool advance(struct snapshot_job *job)
{
    if (job->gate) {
        enum progress before = job_await(job, job->before_read, 0);
        if (before == PROGRESS_PENDING)
            return false;
        if (job->must_report)
            delivery_send_before(job);
        else if (before == PROGRESS_DONE && job->on_ready)
            job->on_ready(job->context);
        job_open_gate(job);
    }
    enum progress progress = job_await(job, job->last_read, 0);
    if (progress == PROGRESS_PENDING)
        return false;
    if (progress == PROGRESS_DONE && job->reads_result)
        job_show_result(job);
    if (job->must_report)
        hand_over(&job->parcel, MESSAGE_RESULT);
    job_free(job);
    return true;
}

// Gives whether any is left.
static bool advance_all(void)
{
    struct snapshot_job **end = &waiting;
    while (*end)
        end = &(*end)->next;
    pthread_mutex_lock(&list_lock);
    while (incoming) {
        struct snapshot_job *job = incoming;
        incoming = job->next;
        job->next = *end;
        *end = job;
    }
    pthread_mutex_unlock(&list_lock);
    for (struct snapshot_job **place = &waiting; *place;) {
        struct snapshot_job *next = (*place)->next;
        size_t size_bytes = (*place)->parcel.size_bytes;
        if (advance(*place)) {
            *place = next;
            waiting_count--;
            waiting_bytes -= size_bytes;
        } else {
            place = &(*place)->next;
        }
    }
    return waiting;
}

static void *run_delivery(UNUSED void *argument)
{
    pthread_setname_np(pthread_self(), "hetscope");
    AS_AGENT(thread_current());
    for (bool goes_on = true; goes_on;) {
        futex_sleep(PULSE_NS);
        pthread_mutex_lock(&work_lock);
        bool is_any_left = !is_exiting && advance_all();
        pthread_mutex_unlock(&work_lock);
        pthread_mutex_lock(&list_lock);
        goes_on = is_running = !is_exiting && (is_any_left || incoming);
        pthread_mutex_unlock(&list_lock);
    }
    return NULL;
}

// Registered after the driver has set itself up, so it runs before the driver is torn down. A later
// handler may wait for a dispatch, so no gate stays shut.
static void deliver_at_exit(void)
{
    MIND_MANNERS;
    AS_AGENT(thread_current());
    is_exiting = true;
    struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + EXIT_PATIENCE_NS);
    // The debugger may be stopped in a dispatch, for as long as its user likes.
    if (link_has_option(LINK_DEBUGGED) ? pthread_mutex_lock(&work_lock)
                                       : pthread_mutex_timedlock(&work_lock, &deadline))
        return;
    advance_all();
    // The program may have seen a dispatch end, while its result is still being read.
    int64_t end_ns = clock_now_ns() + EXIT_PATIENCE_NS;
    for (struct snapshot_job *job = waiting; job; job = job->next) {
        if (!job->gate && job->sole_queue &&
            job_await(job, job->last_read, end_ns - clock_now_ns()) == PROGRESS_DONE)
            job_show_result(job);
        if (job->gate && job->must_report) {
            delivery_send_before(job);
            hand_over(&job->parcel, MESSAGE_RESULT);
        }
        job_open_gate(job);
    }
    pthread_mutex_unlock(&work_lock);
}

void delivery_finish(struct snapshot_job *job)
{
    static atomic_bool is_registered;
    // The debugger may wait for the device, which may be waiting for this thread.
    if (!job->on_ready && advance(job))
        return;
    if (!atomic_exchange(&is_registered, true))
        atexit(deliver_at_exit);
    pthread_mutex_lock(&list_lock);
    is_running = !is_exiting && (is_running || service_start_thread(run_delivery, NULL));
    bool is_taken = is_running;
    if (is_taken) {
        waiting_count++;
        waiting_bytes += job->parcel.size_bytes;
        job->next = incoming;
        incoming = job;
    }
    pthread_mutex_unlock(&list_lock);
    // The device may still write to the parcel, so that stays.
    if (!is_taken)
        job_open_gate(job);
}
