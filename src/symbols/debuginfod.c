#include "symbols/debuginfod.h"

#include "base/clock.h"
#include "base/memory.h"
#include "capture/run_tables.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

// The client's own is 90 s for each file, which a machine without a network would pay every time.
#define PATIENCE_NS (10 * NS_PER_SECOND)
#define ANNOUNCE_AFTER_NS (2 * NS_PER_SECOND)
#define ROUND_NS (50 * NS_PER_MS)

// Each download has a thread, which can be left behind: the client of elfutils 0.192 offers no way
// to cancel until a server has answered.
struct debuginfod {
    struct capture_writer *writer;
    void *client; // NULL until the first fetch
    int (*find)(void *client, const char *build_id, int length, char **path);
    void (*end)(void *client);
    atomic_int user_count; // the owner, and a download's thread
    atomic_bool has_given_up;
    bool has_announced;

    // Of the latest download.
    char *build_id;
    atomic_bool is_answered;
    int result;
    char *path;
};

// The client calls back on the thread that asked.
static __thread struct debuginfod *asking;

struct debuginfod *debuginfod_open(struct capture_writer *writer)
{
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !urls[strspn(urls, " ")])
        return NULL;
    struct debuginfod *debuginfod = NEW(struct debuginfod);
    debuginfod->writer = writer;
    debuginfod->user_count = 1;
    return debuginfod;
}

void debuginfod_close(struct debuginfod *debuginfod)
{
    if (!debuginfod || --debuginfod->user_count)
        return;
    if (debuginfod->client)
        debuginfod->end(debuginfod->client);
    free(debuginfod->build_id);
    free(debuginfod->path);
    free(debuginfod);
}

static void give_up(struct debuginfod *debuginfod, const char *cause, const char *remedy)
{
    AUTO_FREE char *reason = memory_format("some debug files were not downloaded: %s", cause);
    if (!debuginfod->has_given_up)
        capture_add_gap(debuginfod->writer, "symbols", reason, remedy, NULL_INTEGER);
    debuginfod->has_given_up = true;
}

// The size is known once a server has begun to answer. True cancels the download.
static int watch_progress(UNUSED void *client, UNUSED long done_bytes, long size_bytes)
{
    if (size_bytes > 0)
        asking->is_answered = true;
    return asking->has_given_up;
}

static void start_client(struct debuginfod *debuginfod)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_NOW);
    if (library) {
        void *(*begin)(void) = dlsym(library, "debuginfod_begin");
        debuginfod->find = dlsym(library, "debuginfod_find_debuginfo");
        debuginfod->end = dlsym(library, "debuginfod_end");
        debuginfod->client = begin();
    }
    if (!debuginfod->client) {
        give_up(debuginfod, "libdebuginfod cannot be loaded", "install libdebuginfod1");
        return;
    }
    void (*set_watcher)(void *, int (*)(void *, long, long)) =
        dlsym(library, "debuginfod_set_progressfn");
    set_watcher(debuginfod->client, watch_progress);
}

static void *download(void *context)
{
    asking = context;
    // A length of 0 says that the build id is in hexadecimal.
    asking->result = asking->find(asking->client, asking->build_id, 0, &asking->path);
    if (asking->result >= 0)
        close(asking->result);
    debuginfod_close(asking);
    return NULL;
}

static void review_wait(struct debuginfod *debuginfod, int64_t waited_ns)
{
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM))
        give_up(debuginfod, "that was interrupted", "let it finish once; the files are then kept");
    else if (!debuginfod->is_answered && waited_ns > PATIENCE_NS)
        give_up(debuginfod, "no server answered in 10 s", "check DEBUGINFOD_URLS, or unset it");
    else if (waited_ns > ANNOUNCE_AFTER_NS && !debuginfod->has_announced)
        debuginfod->has_announced = fputs("hetscope: downloading debug files from DEBUGINFOD_URLS; "
                                          "once recording has ended, Ctrl-C skips the rest\n",
                                          stderr) >= 0;
}

// False where the thread is left behind.
static bool await_download(struct debuginfod *debuginfod, pthread_t thread)
{
    for (int64_t start_ns = clock_now_ns(); !debuginfod->has_given_up;) {
        struct timespec deadline = clock_timespec(clock_read_ns(CLOCK_REALTIME) + ROUND_NS);
        if (pthread_timedjoin_np(thread, NULL, &deadline) == 0)
            return true;
        review_wait(debuginfod, clock_now_ns() - start_ns);
    }
    pthread_detach(thread);
    return false;
}

char *debuginfod_fetch(struct debuginfod *debuginfod, const struct module *module)
{
    if (!debuginfod->client && !debuginfod->has_given_up)
        start_client(debuginfod);
    if (debuginfod->has_given_up)
        return NULL;
    free(debuginfod->build_id);
    debuginfod->build_id = memory_copy_text(module->build_id);
    debuginfod->is_answered = false;
    debuginfod->user_count++;
    pthread_t thread;
    int cause = pthread_create(&thread, NULL, download, debuginfod);
    if (cause)
        debuginfod->user_count--;
    else if (await_download(debuginfod, thread))
        cause = debuginfod->result < 0 ? -debuginfod->result : 0;
    else
        return NULL;
    if (cause && cause != ENOENT)
        give_up(debuginfod, strerror(cause), "check DEBUGINFOD_URLS, or unset it");
    return TAKE(debuginfod->path);
}
