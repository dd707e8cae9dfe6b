#include "inspection/checking.h"

#include "base/process.h"
#include "base/progress.h"
#include "record/source.h"
#include "table/escape.h"
#include "table/units.h"

#include <signal.h>

static struct checked_kernel *kernel_named(struct checking *checking, const char *name)
{
    size_t number = intern_text(&checking->names, name);
    if (number == checking->kernels.count)
        array_push(&checking->kernels,
                   (struct checked_kernel){interned_text(&checking->names, number)});
    return &checking->kernels.items[number];
}

static void note_failures(struct checking *checking, const char *name, int64_t count,
                          const char *reason, const char *remedy)
{
    struct checked_kernel *kernel = kernel_named(checking, name);
    kernel->failed_count += count;
    if (!kernel->reason) {
        kernel->reason = arena_copy_text(&checking->arena, reason);
        kernel->remedy = arena_copy_text(&checking->arena, remedy ?: "");
    }
}

static void note_result(struct checking *checking, const struct snapshot *snapshot,
                        const struct replay_result *result)
{
    kernel_named(checking, snapshot->kernel)->checked_count++;
    FOR_EACH (finding, &result->findings) {
        const struct kernel_fault *fault = faults_add_finding(&checking->faults, snapshot, finding,
                                                              &checking->inspector.local_files);
        if (!fault || !checking->stream)
            continue;
        AUTO(buffer_free) struct buffer text = {0};
        fault_append_text(&text, fault, checking->stream);
        progress_clear();
        fprintf(checking->stream, "%s\n", text.data);
        fflush(checking->stream);
    }
}

// A program that has crashed or ended still gets the dispatch checked; a user's Ctrl-C does not.
static bool is_still_wanted(void *context)
{
    const struct checking *checking = context;
    progress_say("checking %s", checking->under_way.data);
    return checking->recording->stop_signal_count == checking->stop_signal_count &&
           !stop_signal_is_pending();
}

static bool has_endless_loop(const struct replay_result *result)
{
    FOR_EACH (finding, &result->findings)
        if (strcmp(finding->rule, "endless-loop") == 0)
            return true;
    return false;
}

// A device cannot be asked to drop a dispatch, and one that never ends may take the display with
// it.
static void end_program(struct checking *checking, pid_t pid)
{
    AUTO(array_free) struct pid_list descendants = process_descendants(pid);
    checking->has_ended_program = true;
    FOR_EACH (descendant, &descendants)
        kill(*descendant, SIGKILL);
    kill(pid, SIGKILL);
}

static void check_held(void *context, struct recording *recording, struct dispatch_key key,
                       const struct snapshot *snapshot)
{
    struct checking *checking = context;
    checking->recording = recording;
    checking->stop_signal_count = recording->stop_signal_count;
    inspector_join(&checking->inspector, recording);
    buffer_truncate(&checking->under_way, 0);
    escape_terminal(&checking->under_way, snapshot->kernel);
    buffer_format(&checking->under_way, ", dispatch %lld", (long long)snapshot->dispatch);
    progress_enable();
    AUTO(replay_result_free) struct replay_result result = {0};
    struct error error;
    bool is_checked = inspector_replay(&checking->inspector, key, snapshot, &result, &error);
    progress_clear();
    if (is_checked)
        note_result(checking, snapshot, &result);
    else
        note_failures(checking, snapshot->kernel, 1, error.message, error.remedy);
    if (is_checked && has_endless_loop(&result) && !recording->has_exited)
        end_program(checking, recording->pid);
}

static void take_census(void *context, struct recording *recording,
                        const struct snapshot_spool *spool)
{
    struct checking *checking = context;
    inspector_join(&checking->inspector, recording);
    FOR_EACH (entry, &spool->snapshots)
        if (entry->reason)
            inspector_store_refusal(&checking->inspector, entry->key, entry->kernel,
                                    entry->dispatch, entry->reason, entry->remedy ?: "");
    FOR_EACH (census, &spool->kernels) {
        struct checked_kernel *kernel = kernel_named(checking, census->kernel);
        kernel->dispatch_count = census->seen;
        kernel->is_left_out = !census->is_chosen;
        if (census->reason)
            note_failures(checking, census->kernel, census->unavailable, census->reason,
                          census->remedy);
    }
    replayer_close(&checking->inspector.replayer);
}

void checking_prepare(struct checking *checking, struct record_settings *settings)
{
    checking->inspector.purpose = REPLAY_CHECK;
    checking->inspector.replayer.goes_on = is_still_wanted;
    checking->inspector.replayer.context = checking;
    settings->snapshots.on_held = check_held;
    settings->snapshots.on_end = take_census;
    settings->snapshots.context = checking;
}

static void take_result(void *context, const struct waiting_dispatch *dispatch,
                        const struct snapshot *snapshot, const struct replay_result *result,
                        const struct error *failure)
{
    if (failure)
        note_failures(context, dispatch->kernel, 1, failure->message, failure->remedy);
    else
        note_result(context, snapshot, result);
}

bool checking_run_on_capture(struct checking *checking, struct model *model, struct error *error)
{
    AUTO(dispatches_free) struct waiting_dispatches dispatches = {0};
    if (!dispatches_of_capture(model, &dispatches, error))
        return false;
    checking->inspector.purpose = REPLAY_CHECK;
    if (dispatches_replay(&dispatches, &checking->inspector, take_result, checking))
        FOR_EACH (dispatch, &dispatches.all)
            if (!kernel_named(checking, dispatch->kernel)->checked_count)
                note_failures(checking, dispatch->kernel, 1, REPLAY_INTERRUPTED,
                              REPLAY_INTERRUPTED_REMEDY);
    FOR_EACH (command, &model_commands(model)->all)
        if (command_is_kernel(command))
            kernel_named(checking, command->operation->name)->dispatch_count++;
    FOR_EACH (kernel, &checking->kernels)
        if (!kernel->checked_count && !kernel->reason)
            note_failures(checking, kernel->name, 0, "the capture holds no snapshot of it",
                          "record with --snapshot, and without --kernel and --dispatch");
    return true;
}

static void append_unchecked(struct buffer *out, const struct checked_kernel *kernel)
{
    if (kernel->checked_count)
        buffer_format(out, "%s of the dispatches of ", units_count(kernel->failed_count).text);
    else
        buffer_append_text(out, "The kernel ");
    escape_terminal(out, kernel->name);
    buffer_format(out, " %s not checked: ",
                  kernel->checked_count && kernel->failed_count > 1 ? "were" : "was");
    escape_terminal_lines(out, kernel->reason ?: "none of its dispatches was chosen");
    const char *remedy = kernel->reason ? kernel->remedy : "widen --dispatch";
    buffer_append_text(out, *remedy ? "\n  remedy: " : "");
    escape_terminal(out, remedy);
    buffer_append_byte(out, '\n');
}

bool checking_summarize(const struct checking *checking, bool may_check_more, struct buffer *out)
{
    struct checked_kernel all = {0};
    int64_t covered_count = 0;
    bool is_any_unchecked = false;
    FOR_EACH (kernel, &checking->kernels) {
        all.dispatch_count += GREATER(kernel->dispatch_count, kernel->checked_count);
        all.checked_count += kernel->checked_count;
        all.failed_count += kernel->failed_count;
        covered_count += kernel->checked_count > 0;
        bool is_unchecked = !kernel->checked_count && !kernel->is_left_out;
        is_any_unchecked |= is_unchecked;
        if (is_unchecked || kernel->failed_count)
            append_unchecked(out, kernel);
    }
    int64_t kernel_count = (int64_t)checking->kernels.count;
    int64_t fault_count = (int64_t)checking->faults.all.count;
    buffer_format(out, "Checked %s of %s dispatch%s, in %s of %s kernel%s: %s finding%s.",
                  units_count(all.checked_count).text, units_count(all.dispatch_count).text,
                  all.dispatch_count == 1 ? "" : "es", units_count(covered_count).text,
                  units_count(kernel_count).text, kernel_count == 1 ? "" : "s",
                  fault_count ? units_count(fault_count).text : "no", fault_count == 1 ? "" : "s");
    if (!kernel_count)
        buffer_append_text(out, " No OpenCL kernel was seen to run.");
    else if (may_check_more && all.checked_count &&
             all.checked_count + all.failed_count < all.dispatch_count)
        buffer_append_text(out, " --all checks every dispatch.");
    buffer_append_byte(out, '\n');
    return !fault_count && !is_any_unchecked && (covered_count || !kernel_count);
}

void checking_free(struct checking *checking)
{
    inspector_close(&checking->inspector);
    faults_free(&checking->faults);
    array_free(&checking->kernels);
    intern_free(&checking->names);
    arena_free(&checking->arena);
    buffer_free(&checking->under_way);
}
