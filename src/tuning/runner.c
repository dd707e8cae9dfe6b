#include "tuning/runner.h"

#include "base/child.h"
#include "base/cursor.h"
#include "base/file.h"
#include "protocol/channel.h"
#include "tuning/rig.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#define ORDER_LIMIT_BYTES ((size_t)1 << 30)

enum {
    ORDER_FD = CHILD_FIRST_FD,
    SNAPSHOT_FD,
    OUTCOMES_FD,
    REPORT_FD,
};

// Both ends are one executable, so it passes as its bytes, followed by what its pointers lead to.
struct order {
    pid_t parent;
    size_t first;
    struct experiment experiment;
    struct tuning_settings settings;
};

// Writes to `out`, or where that is NULL reads from `in`.
struct passage {
    struct buffer *out;
    struct cursor in;
};

static void pass_text(struct passage *passage, const char **text)
{
    if (*text && passage->out)
        buffer_append(passage->out, *text, strlen(*text) + 1);
    else if (*text)
        *text = cursor_text(&passage->in);
}

static void *pass_items(struct passage *passage, void *items, size_t count, size_t item_bytes)
{
    if (passage->out) {
        buffer_append(passage->out, items, count * item_bytes);
        return items;
    }
    items = memory_allocate(count, item_bytes);
    cursor_read(&passage->in, items, count * item_bytes);
    return items;
}

static void pass_words(struct passage *passage, word_list *words)
{
    words->items = pass_items(passage, words->items, words->count, sizeof *words->items);
    FOR_EACH (word, words)
        pass_text(passage, word);
}

static void pass_order(struct passage *passage, struct order *order)
{
    struct experiment *experiment = &order->experiment;
    struct tuning_settings *settings = &order->settings;
    const char **texts[] = {&experiment->folder, &settings->device, &settings->source_name,
                            &settings->source, &settings->source_folder};
    for (size_t index = 0; index < LENGTH(texts); index++)
        pass_text(passage, texts[index]);
    pass_words(passage, &settings->defines);
    pass_words(passage, &settings->left_out);
    experiment->trials.items = pass_items(passage, experiment->trials.items,
                                          experiment->trials.count, sizeof(struct trial));
    FOR_EACH (trial, &experiment->trials)
        pass_text(passage, &trial->options);
}

bool runner_start(const struct experiment *experiment, size_t first, int outcomes_fd, int report_fd,
                  pid_t *pid, struct error *error)
{
    const struct tuning_settings *given = experiment->settings;
    struct order order = {
        getpid(),
        first,
        *experiment,
        {.device = given->device,
         .source_name = given->source_name,
         .source = given->source,
         .source_folder = given->source_folder,
         .defines = given->defines,
         .left_out = given->left_out,
         .run_count = given->run_count,
         .time_limit_ns = given->time_limit_ns},
    };
    AUTO(buffer_free) struct buffer bytes = {0};
    buffer_append(&bytes, &order, sizeof order);
    pass_order(&(struct passage){&bytes}, &order);
    AUTO_CLOSE int order_fd = memfd_create("order", MFD_CLOEXEC);
    if (order_fd < 0 || !file_write_all(order_fd, bytes.data, bytes.size))
        return fail(error, "cannot prepare the replay: %m");
    AUTO_CLOSE int snapshot_fd = -1;
    if (!snapshot_share(experiment->snapshot, &snapshot_fd, error))
        return false;
    const int fds[] = {order_fd, snapshot_fd, outcomes_fd, report_fd};
    return child_start_self(RUNNER_ARGUMENT, fds, LENGTH(fds), pid, error);
}

static bool lacks_result(const struct snapshot *snapshot)
{
    return snapshot->memories.count && !snapshot->memories.items[0].after;
}

// A trial that fails on the device may leave the context broken, so the rest are left to another
// process.
static void __attribute__((noreturn)) run_trials(struct experiment *experiment, size_t first)
{
    struct snapshot snapshot;
    struct rig rig = {experiment, experiment->snapshot = &snapshot};
    struct outcome setup = {OUTCOME_FAILED};
    bool is_ready = snapshot_map(SNAPSHOT_FD, &snapshot, &setup.error) &&
                    rig_open(&rig, setup.device, sizeof setup.device, &setup.error) &&
                    rig_allocate(&rig, &setup.error);
    if (is_ready && first && lacks_result(&snapshot) && experiment->outcomes->kind == OUTCOME_RAN)
        rig_measure(&rig, experiment->trials.items, &(struct outcome){0});
    for (size_t index = first; index < experiment->trials.count; index++) {
        struct outcome outcome = setup;
        memcpy(experiment->outcomes[index].device, setup.device, sizeof setup.device);
        if (is_ready)
            rig_measure(&rig, &experiment->trials.items[index], &outcome);
        experiment->outcomes[index] = outcome;
        if (write(REPORT_FD, "", 1) != 1 || (outcome.kind == OUTCOME_FAILED && rig.kernel))
            break;
    }
    _exit(0);
}

void runner_main(void)
{
    struct buffer bytes = {0};
    struct outcome *outcomes = shared_memory_map(OUTCOMES_FD, NULL, &(size_t){0});
    if (!outcomes || !file_read_back(ORDER_FD, ORDER_LIMIT_BYTES, &bytes, &(struct error){0}))
        _exit(1);
    struct passage passage = {.in = cursor_over(bytes.data, bytes.size)};
    struct order order = CURSOR_READ(&passage.in, struct order);
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != order.parent)
        _exit(1);
    prctl(PR_SET_NAME, program_invocation_short_name);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    // A crash is to be seen as one, whatever handler a sanitizer has set.
    signal(SIGSEGV, SIG_DFL);
    pass_order(&passage, &order);
    order.experiment.settings = &order.settings;
    order.experiment.outcomes = outcomes;
    run_trials(&order.experiment, order.first);
}
