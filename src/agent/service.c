#include "agent/service.h"

#include "agent/describe.h"
#include "agent/drivers.h"
#include "agent/harvest.h"
#include "agent/manners.h"
#include "agent/markers.h"
#include "agent/opengl/attaching.h"
#include "agent/shadow.h"
#include "base/clock.h"
#include "protocol/attach.h"
#include "protocol/channel.h"

#include <signal.h>
#include <sys/stat.h>

#define PULSE_NS (250 * NS_PER_MS)
#define SETTLING_NS (20 * NS_PER_MS)
#define URGENT_PULSE_NS NS_PER_MS

static atomic_bool is_hurried;

// Set while the thread runs. An attach takes it too, so there is one recorder at a time.
static atomic_bool is_running;

// Whether hooks were set at launch. Those stay: they go on hiding the profiling flag.
static bool keeps_hooks;

// A program whose first thread called pthread_exit ends with its last thread, which must not be
// ours.
static bool is_last_thread(void)
{
    struct stat tasks;
    // A folder's links are two and one for each thread, the first being counted to the end.
    return access("/proc/self/exe", F_OK) != 0 && stat("/proc/self/task", &tasks) == 0 &&
           tasks.st_nlink == 4;
}

// Until the recorder asks to finish, dies, or is given up on. Meanwhile it collects the commands
// that the program never waits for, whose events would keep its objects alive.
static void await_end(struct thread *thread)
{
    unsigned heartbeat = control.heartbeat;
    int64_t pulse_ns = PULSE_NS;
    while (link_is_live() && control.request_number == control.reply_number) {
        futex_wait(&control.request_number, control.reply_number,
                   is_hurried ? URGENT_PULSE_NS : pulse_ns);
        if (atomic_exchange(&is_hurried, false))
            pulse_ns = URGENT_PULSE_NS;
        bool is_urgent = pulse_ns < PULSE_NS;
        if (!is_urgent &&
            (is_last_thread() || (heartbeat == control.heartbeat && !link_recorder_is_alive())))
            return;
        heartbeat = control.heartbeat;
        bool is_pending = thread && harvest_in_background(thread, is_urgent);
        pulse_ns = is_pending ? LESSER(pulse_ns * 3 / 2, PULSE_NS) : PULSE_NS;
    }
}

void service_hurry(void)
{
    if (!atomic_exchange(&is_hurried, true))
        futex_wake(&control.request_number);
}

// Calls that are inside a hook may still add events or shadows. One that blocks there for long has
// done its adding, and lets go of what it uses by itself.
static void await_calls_under_way(struct thread *self)
{
    int64_t deadline_ns = clock_now_ns() + 50 * NS_PER_MS;
    while (threads_any_inside_hook(self) && clock_now_ns() < deadline_ns)
        futex_sleep(200 * NS_PER_US);
}

static void finish(struct thread *thread)
{
    bool detaches = recorder_link.is_attached && !keeps_hooks;
    unsigned recording = MODE_RECORDING;
    atomic_compare_exchange_strong(&control.mode, &recording, MODE_PAUSED);
    if (thread) {
        await_calls_under_way(thread);
        harvest_abandon_all(thread, shadow_drop_all);
    }
    if (detaches)
        drivers_unhook();
    opengl_detach(thread);
    control.mode = MODE_ENDED;
}

static void serve(void)
{
    pthread_setname_np(pthread_self(), "hetscope");
    control.is_serving = true;
    struct thread *thread = thread_current();
    AS_AGENT(thread);
    await_end(thread);
    finish(thread);
    control.reply_number = control.request_number;
    futex_wake(&control.reply_number);
}

static void *run_service(UNUSED void *argument)
{
    serve();
    is_running = false;
    return NULL;
}

// Recording waits until the calls that entered a driver unhooked have had time to get through: one
// of them must not land between a shadowed command's fences.
static void set_hooks(void)
{
    unsigned mode = MODE_RECORDING;
    bool is_held = atomic_compare_exchange_strong(&control.mode, &mode, MODE_PAUSED);
    if (!keeps_hooks && !link_has_option(LINK_SKIPS_OPENCL))
        drivers_hook_loaded();
    opengl_attach(thread_current());
    markers_connect_library();
    futex_sleep(SETTLING_NS);
    mode = MODE_PAUSED;
    if (is_held)
        atomic_compare_exchange_strong(&control.mode, &mode, MODE_RECORDING);
}

static void *run_attached_service(void *argument)
{
    static bool was_attached;
    AUTO_FREE struct recorder_address *address = argument;
    keeps_hooks = keeps_hooks || (!was_attached && link_read_environment());
    was_attached = true;
    if (!keeps_hooks)
        objects_forget_all();
    describe_must_adopt = true;
    if (link_attach(address)) {
        set_hooks();
        serve();
    }
    is_running = false;
    return NULL;
}

bool service_start_thread(void *(*run)(void *), void *argument)
{
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    pthread_t thread;
    bool is_started = pthread_create(&thread, NULL, run, argument) == 0;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (is_started)
        pthread_detach(thread);
    return is_started;
}

static bool start_thread(void *(*run)(void *), void *argument)
{
    bool is_started = service_start_thread(run, argument);
    is_running = is_running && is_started;
    return is_started;
}

void service_start(void)
{
    if (!is_running && !atomic_exchange(&is_running, true))
        start_thread(run_service, NULL);
}

// Runs on a thread of the program that the injector has stopped, so it only starts ours.
EXPORTED enum attach_answer hetscope_agent_attach(const struct attach_request *request)
{
    MIND_MANNERS;
    if (request->version != PROTOCOL_VERSION)
        return ATTACH_OTHER_VERSION;
    if ((link_is_live() && link_recorder_is_alive()) ||
        (link_mode() == MODE_UNLINKED && link_read_environment() && link_recorder_is_alive()))
        return ATTACH_BUSY;
    if (atomic_exchange(&is_running, true))
        return ATTACH_STILL_DETACHING;
    struct recorder_address *address = malloc(sizeof *address);
    if (address)
        *address = request->address;
    if (address && start_thread(run_attached_service, address))
        return ATTACH_STARTED;
    free(address);
    is_running = false;
    return ATTACH_NO_RESOURCES;
}

void service_reset_after_fork(void)
{
    is_running = false;
}
