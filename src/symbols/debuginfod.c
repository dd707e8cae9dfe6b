#include "symbols/debuginfod.h"

#include "base/clock.h"
#include "base/memory.h"
#include "capture/run_tables.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>

// The client's own is 90 s for each file, which a machine without a network would pay every time.
#define PATIENCE_NS (10 * NS_PER_SECOND)
#define ANNOUNCE_AFTER_NS (2 * NS_PER_SECOND)

struct debuginfod {
    struct capture_writer *writer;
    void *client; // NULL until the first fetch
    int (*find)(void *client, const char *build_id, int length, char **path);
    void (*end)(void *client);
    bool has_given_up;
    bool has_announced;
    int64_t asked_ns;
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
    return debuginfod;
}

void debuginfod_close(struct debuginfod *debuginfod)
{
    if (debuginfod && debuginfod->client)
        debuginfod->end(debuginfod->client);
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
    int64_t waited_ns = clock_now_ns() - asking->asked_ns;
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGINT) || sigismember(&pending, SIGTERM))
        give_up(asking, "that was interrupted", "let it finish once; the files are then kept");
    else if (size_bytes <= 0 && waited_ns > PATIENCE_NS)
        give_up(asking, "no server answered in 10 s", "check DEBUGINFOD_URLS, or unset it");
    else if (waited_ns > ANNOUNCE_AFTER_NS && !asking->has_announced)
        asking->has_announced = fputs("hetscope: downloading debug files from DEBUGINFOD_URLS; "
                                      "once recording has ended, Ctrl-C skips the rest\n",
                                      stderr) >= 0;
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

char *debuginfod_fetch(struct debuginfod *debuginfod, const struct module *module)
{
    if (!debuginfod->client && !debuginfod->has_given_up)
        start_client(debuginfod);
    if (debuginfod->has_given_up)
        return NULL;
    asking = debuginfod;
    debuginfod->asked_ns = clock_now_ns();
    char *path = NULL;
    // A length of 0 says that the build id is in hexadecimal.
    int fd = debuginfod->find(debuginfod->client, module->build_id, 0, &path);
    if (fd >= 0)
        close(fd);
    else if (fd != -ENOENT)
        give_up(debuginfod, strerror(-fd), "check DEBUGINFOD_URLS, or unset it");
    return fd >= 0 ? path : NULL;
}
