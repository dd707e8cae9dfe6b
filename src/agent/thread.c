#include "agent/thread.h"

#include "agent/manners.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

// About ten microseconds, in ticks or in nanoseconds.
#define NOTABLE_OVERHEAD_TICKS 20000

__thread struct thread *current_thread;

// Only ever grows at the front, so it is walked without a lock.
static struct thread *_Atomic all_threads;
static pthread_key_t exit_key;

static void give_back(void *state)
{
    struct thread *thread = state;
    current_thread = NULL;
    thread->is_taken = false;
}

static void create_exit_key(void)
{
    pthread_key_create(&exit_key, give_back);
}

RARELY_CALLED struct thread *thread_take(void)
{
    MIND_MANNERS;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_exit_key);
    struct thread *thread = all_threads;
    while (thread && (thread->is_taken || atomic_exchange(&thread->is_taken, true)))
        thread = thread->next;
    if (!thread) {
        if (!(thread = calloc(1, sizeof *thread)))
            return NULL;
        thread->is_taken = true;
        thread->next = all_threads;
        while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
            continue;
    }
    thread_set_depth(thread, 0);
    thread->open_calls = thread->callback_depth = 0;
    thread->callback_start_ns = 0;
    thread->is_introduced = false;
    pthread_setspecific(exit_key, thread);
    return current_thread = thread;
}

RARELY_CALLED bool thread_prepare_ring(struct thread *thread)
{
    MIND_MANNERS;
    unsigned link_number = recorder_link.number;
    if (thread->link_number != link_number) {
        ring_destroy(&thread->ring);
        thread->link_number = link_number;
        thread->is_introduced = false;
        thread->open_calls = thread->site_generation = 0;
        ring_create(&thread->ring);
    }
    if (!thread->ring.shared)
        return false;
    char name[17] = "";
    prctl(PR_GET_NAME, name);
    uint64_t ticks = link_ticks();
    thread->is_introduced =
        ring_write(&thread->ring, &(struct record){RECORD_THREAD,
                                                   .value = (uint32_t)syscall(SYS_gettid),
                                                   RECORD_WORDS(ticks),
                                                   {text_of(name)}});
    return thread->is_introduced;
}

bool threads_any_inside_hook(const struct thread *except)
{
    for (struct thread *thread = all_threads; thread; thread = thread->next)
        if (thread != except && thread->is_taken &&
            __atomic_load_n(&thread->depth, __ATOMIC_ACQUIRE))
            return true;
    return false;
}

bool threads_any_in_callback_since(int64_t clock_ns)
{
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        int64_t start_ns = thread->callback_start_ns;
        if (thread->is_taken && start_ns && start_ns <= clock_ns)
            return true;
    }
    return false;
}

void threads_forget_after_fork(void)
{
    for (struct thread *thread = all_threads; thread; thread = thread->next) {
        ring_destroy(&thread->ring);
        thread->is_taken = thread == current_thread;
    }
}

void thread_write(struct thread *thread, const struct record *record)
{
    if (link_is_live() && !(thread_can_write(thread) && ring_write(&thread->ring, record)))
        control.dropped_details++;
}

void thread_write_gap(struct thread *thread, const char *reason, const char *remedy)
{
    thread_write(thread, &(struct record){RECORD_GAP, .texts = {text_of(reason), text_of(remedy)}});
}

void thread_write_overhead(struct thread *thread, uint64_t start_ticks)
{
    uint64_t span[] = {start_ticks, link_ticks()};
    if (span[1] - span[0] >= NOTABLE_OVERHEAD_TICKS && link_mode() == MODE_RECORDING)
        thread_write(thread, &(struct record){RECORD_STALL, RECORD_WORDS(span)});
}

// The kernel reads the new signal mask before it looks at the impossible `how`, so this changes
// nothing, and no sandbox forbids it.
static bool is_page_readable(uint64_t page)
{
    return page && syscall(SYS_rt_sigprocmask, -1, page * PAGE_BYTES, NULL, _NSIG / 8) != 0 &&
           errno == EINVAL;
}

__attribute__((noinline)) bool thread_probe_pages(struct thread *thread, uint64_t address,
                                                  size_t size_bytes)
{
    uint64_t end;
    if (__builtin_add_overflow(address, size_bytes, &end))
        return false;
    int saved_errno = errno;
    bool is_readable = true;
    for (uint64_t page = address / PAGE_BYTES; is_readable && page * PAGE_BYTES < end; page++) {
        uint64_t *known = &thread->readable_pages[page % READABLE_PAGE_COUNT];
        if (*known != ~page && (is_readable = is_page_readable(page)))
            *known = ~page;
    }
    errno = saved_errno;
    return is_readable;
}
