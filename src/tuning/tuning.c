#include "tuning/tuning.h"

#include "analysis/text.h"
#include "base/clock.h"
#include "model/snapshots.h"
#include "tuning/trial.h"

#include <fnmatch.h>

#define RUN_LIMIT 1000000

// Times nearer than this count as the same, however steady they are.
#define LEAST_CHANGE 1.02

const struct column tuning_columns[] = {
    {"kernel", COLUMN_TEXT, "Kernel function"},
    {"variant", COLUMN_TEXT, "recorded, or what differs in its source and options"},
    {"local_size", COLUMN_TEXT, "Work-group size; NULL where the driver chose"},
    {"median_ns", COLUMN_DURATION, "Time on the device, after a run that warms up"},
    {"spread_ns", COLUMN_DURATION, "The middle half of the runs lie within this of each other"},
    {"speedup", COLUMN_REAL, "The recorded variant's median over this one's"},
    {"verdict", COLUMN_TEXT, "faster, slower, same (within the spread), wrong or failed"},
    {"output", COLUMN_TEXT, "matches, matches within rounding, differs, or NULL if not known"},
    {"min_ns", COLUMN_DURATION, "The shortest run", true},
    {"max_ns", COLUMN_DURATION, "The longest", true},
    {"runs", COLUMN_COUNT, "Timed runs, each from the same input", true},
    {"global_size", COLUMN_TEXT, "Work-items", true},
    {"build_ns", COLUMN_DURATION, "To build the program", true},
    {"command_id", COLUMN_INTEGER, "The dispatch, in `commands`", true},
    {"device", COLUMN_TEXT, "The device that it ran on", true},
    {"source", COLUMN_TEXT, "Of the times: measured or unavailable", true},
    {"reason", COLUMN_TEXT, "Why it failed, or where the output differs", true},
};
const size_t tuning_column_count = LENGTH(tuning_columns);

typedef ARRAY(const struct recorded_snapshot *) snapshot_list;

static int64_t recorded_duration_ns(const struct recorded_snapshot *snapshot)
{
    return snapshot->command ? command_duration_ns(snapshot->command) : NULL_INTEGER;
}

static bool is_wanted(const struct tuning_settings *settings,
                      const struct recorded_snapshot *snapshot)
{
    return snapshot->is_kept &&
           (!settings->kernel || fnmatch(settings->kernel, snapshot->kernel, 0) == 0) &&
           (!settings->dispatch || settings->dispatch == snapshot->dispatch) &&
           (!settings->command_id ||
            (snapshot->command && snapshot->command->id == settings->command_id));
}

// Of each kernel, the first snapshot of the shape that took longest.
static bool choose_snapshots(struct model *model, const struct tuning_settings *settings,
                             snapshot_list *chosen, struct error *error)
{
    AUTO(intern_free) struct intern_set kernels = {0};
    FOR_EACH (snapshot, &model_snapshots(model)->all) {
        if (!is_wanted(settings, snapshot))
            continue;
        size_t index = intern_text(&kernels, snapshot->kernel);
        const struct recorded_snapshot **best =
            index < chosen->count ? &chosen->items[index] : array_push(chosen, snapshot);
        if (recorded_duration_ns(snapshot) > recorded_duration_ns(*best) &&
            (!(*best)->command ||
             memcmp(&snapshot->command->operation->shape, &(*best)->command->operation->shape,
                    offsetof(struct launch_shape, global_text)) != 0))
            *best = snapshot;
    }
    if (chosen->count)
        return true;
    const struct recorded_snapshot *found;
    if (!model_find_snapshot(model, settings->command_id, settings->kernel, settings->dispatch,
                             &found, error))
        return false;
    array_push(chosen, found);
    return true;
}

// A macro may make a kernel's name, so where the source names none, all are tried.
static void keep_those_in_source(const char *source, snapshot_list *chosen)
{
    size_t count = 0;
    FOR_EACH (snapshot, chosen)
        if (source_defines_kernel(source, (*snapshot)->kernel))
            chosen->items[count++] = *snapshot;
    chosen->count = count ?: chosen->count;
}

static const char *size_text(const uint64_t *size, int64_t dimensions, struct buffer *text)
{
    for (int64_t axis = 0; axis < dimensions && size[0]; axis++)
        buffer_format(text, "%s%lu", axis ? "x" : "", size[axis]);
    return text->data;
}

static const char *variant_text(const struct tuning_settings *settings, const struct trial *trial,
                                struct buffer *text)
{
    if (!trial->is_changed)
        return "recorded";
    if (settings->source_name)
        buffer_format(text, " %s", settings->source_name);
    FOR_EACH (pattern, &settings->left_out)
        buffer_format(text, " without %s", *pattern);
    FOR_EACH (define, &settings->defines)
        buffer_format(text, " -D%s", *define);
    if (*trial->options)
        buffer_format(text, " %s", trial->options);
    return text->size ? text->data + 1 : "resized";
}

static const char *verdict_of(const struct outcome *outcome, const struct outcome *recorded)
{
    if (outcome->kind != OUTCOME_RAN)
        return "failed";
    if (outcome->comparison.agreement == AGREEMENT_NONE &&
        recorded->comparison.agreement != AGREEMENT_NONE)
        return "wrong";
    if (outcome == recorded || recorded->kind != OUTCOME_RAN)
        return NULL;
    const int64_t *own = outcome->quartiles_ns;
    const int64_t *other = recorded->quartiles_ns;
    if (own[3] < other[1] && (double)own[2] * LEAST_CHANGE < (double)other[2])
        return "faster";
    return own[1] > other[3] && (double)own[2] > (double)other[2] * LEAST_CHANGE ? "slower"
                                                                                 : "same";
}

static const char *output_of(const struct outcome *outcome)
{
    static const char *const names[] = {NULL, "matches", "matches within rounding", "differs"};
    uint64_t agreement = (uint64_t)outcome->comparison.agreement;
    return agreement < LENGTH(names) ? names[agreement] : NULL;
}

static bool is_fault(const struct outcome *outcome)
{
    return outcome->kind != OUTCOME_RAN || outcome->comparison.agreement == AGREEMENT_NONE;
}

static void add_trial(const struct experiment *experiment, size_t index, struct table *table)
{
    const struct snapshot *snapshot = experiment->snapshot;
    const struct trial *trial = &experiment->trials.items[index];
    const struct outcome *outcome = &experiment->outcomes[index];
    const struct outcome *recorded = experiment->outcomes;
    bool has_run = outcome->kind == OUTCOME_RAN;
    const int64_t *times = outcome->quartiles_ns;
    AUTO(buffer_free) struct buffer variant_buffer = {0};
    AUTO(buffer_free) struct buffer local = {0};
    AUTO(buffer_free) struct buffer global = {0};
    const char *variant = variant_text(experiment->settings, trial, &variant_buffer);
    const char *reason = !has_run ? outcome->error.message : outcome->comparison.text;
    TABLE_ADD(table, cell_text(snapshot->kernel), cell_text(variant),
              cell_text(size_text(trial->local_size, snapshot->dimensions, &local)),
              cell_integer(has_run ? times[2] : NULL_INTEGER),
              cell_integer(has_run && outcome->run_count > 1 ? times[3] - times[1] : NULL_INTEGER),
              has_run && recorded->kind == OUTCOME_RAN
                  ? cell_real((double)recorded->quartiles_ns[2] / (double)times[2])
                  : cell_null(),
              cell_text(verdict_of(outcome, recorded)), cell_text(output_of(outcome)),
              cell_integer(has_run ? times[0] : NULL_INTEGER),
              cell_integer(has_run ? times[4] : NULL_INTEGER),
              cell_integer(has_run ? outcome->run_count : 0),
              cell_text(size_text(trial->global_size, snapshot->dimensions, &global)),
              cell_integer(has_run ? outcome->build_ns : NULL_INTEGER),
              cell_integer(snapshot->command_id ?: NULL_INTEGER),
              cell_text(*outcome->device ? outcome->device : NULL),
              cell_text(has_run ? "measured" : "unavailable"), cell_text(*reason ? reason : NULL));
    const char *remedy = has_run ? "" : outcome->error.remedy;
    if (*reason && !trial->is_swept)
        table_note(table, "%s, %s, in groups of %s: %s%s%s", snapshot->kernel, variant,
                   local.data ?: "the driver's choice", reason, *remedy ? "; " : "", remedy);
    else if (*reason)
        table_note(table, "%s is not right at every group size; --wide tells how",
                   snapshot->kernel);
}

// Only a compiler can tell, so this asks for a brief replay on the host, which refuses for that.
static bool reads_unknown_variable(const struct snapshot *snapshot, struct error *refusal)
{
    const struct replay_settings brief = {REPLAY_COUNT, {1, 1, 1, 1}, .time_limit_seconds = 1};
    AUTO(replayer_close) struct replayer replayer = {0};
    AUTO(replay_result_free) struct replay_result result = {0};
    return !replayer_run(&replayer, snapshot, &brief, &result, refusal) &&
           refusal->code == ERROR_UNKNOWN_VARIABLE;
}

static void add_notes(const struct experiment *experiment, struct table *table)
{
    const struct snapshot *snapshot = experiment->snapshot;
    const struct outcome *recorded = experiment->outcomes;
    bool is_same_device = strcmp(recorded->device, snapshot->device.name) == 0;
    if (!is_same_device)
        table_note(table, "it ran on %s, and was recorded on %s", recorded->device,
                   snapshot->device.name);
    struct error refusal;
    if (is_fault(recorded) && reads_unknown_variable(snapshot, &refusal))
        table_note(table, "%s ran with its variables at their first values, but %s",
                   snapshot->kernel, refusal.message);
    else if (recorded->comparison.agreement == AGREEMENT_NONE && is_same_device)
        table_note(table,
                   "the output of %s differs with no change, so it varies from run to run; "
                   "`hetscope check` finds races",
                   snapshot->kernel);
    if (snapshot->memories.count && !snapshot->memories.items[0].after)
        table_note(table,
                   "the device's output for %s was not recorded, so changes are compared with the "
                   "recorded variant's output here",
                   snapshot->kernel);
}

static void add_trials(const struct experiment *experiment, struct table *table,
                       int64_t *fault_count)
{
    size_t refused_count = 0;
    for (size_t index = 0; index < experiment->trials.count; index++) {
        bool is_swept = experiment->trials.items[index].is_swept;
        if (is_swept && experiment->outcomes[index].kind == OUTCOME_REFUSED) {
            refused_count++;
            continue;
        }
        add_trial(experiment, index, table);
        *fault_count += !is_swept && is_fault(&experiment->outcomes[index]);
    }
    if (refused_count)
        table_note(table, "group sizes that the driver refuses for %s were left out: %zu",
                   experiment->snapshot->kernel, refused_count);
    add_notes(experiment, table);
}

static bool tune_snapshot(struct model *model, const struct recorded_snapshot *recorded,
                          const struct tuning_settings *settings, struct table *table,
                          int64_t *fault_count, struct error *error)
{
    AUTO(snapshot_free) struct snapshot snapshot = {0};
    AUTO(experiment_free) struct experiment experiment = {&snapshot, settings};
    if (!model_load_snapshot(model, recorded, &snapshot, error) ||
        !experiment_plan(&experiment, table, error) || !experiment_run(&experiment, error))
        return false;
    if (!*experiment.outcomes->device)
        return FAIL_AS(error, false, experiment.outcomes->error.remedy, "%s",
                       experiment.outcomes->error.message);
    add_trials(&experiment, table, fault_count);
    return true;
}

bool tuning_run(struct model *model, const struct tuning_settings *settings, struct table *table,
                int64_t *fault_count, struct error *error)
{
    if (settings->run_count > RUN_LIMIT || settings->time_limit_ns < NS_PER_MS)
        return fail_usage(error, "--runs is at most 1000000, and --time-limit at least 1ms");
    AUTO(array_free) snapshot_list chosen = {0};
    if (!choose_snapshots(model, settings, &chosen, error))
        return false;
    if (settings->source_name)
        keep_those_in_source(settings->source, &chosen);
    FOR_EACH (recorded, &chosen)
        if (!tune_snapshot(model, *recorded, settings, table, fault_count, error))
            return false;
    return true;
}

bool tuning_recorded_source(struct model *model, const struct tuning_settings *settings,
                            struct buffer *source, struct error *error)
{
    AUTO(array_free) snapshot_list chosen = {0};
    AUTO(snapshot_free) struct snapshot snapshot = {0};
    if (!choose_snapshots(model, settings, &chosen, error) ||
        !model_load_snapshot(model, chosen.items[0], &snapshot, error))
        return false;
    if (snapshot.units.count)
        buffer_append_text(source,
                           snapshot.units.items[snapshot_unit_of_kernel(&snapshot)].source.text);
    return true;
}
