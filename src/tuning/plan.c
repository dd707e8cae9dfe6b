#include "tuning/trial.h"

#include "tuning/options.h"

#include <ctype.h>

#define SWEPT_ITEM_LIMIT 1024
#define TRIAL_LIMIT 512

typedef ARRAY(struct trial) trial_list;

static bool is_in_name(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

// A declaration counts too: only a compiler could tell.
bool source_defines_kernel(const char *source, const char *kernel)
{
    size_t length = strlen(kernel);
    for (const char *at = source; length && (at = strstr(at, kernel)); at += length)
        if ((at == source || !is_in_name(at[-1])) && !is_in_name(at[length]))
            return true;
    return false;
}

size_t snapshot_unit_of_kernel(const struct snapshot *snapshot)
{
    size_t found = 0;
    for (size_t index = snapshot->units.count; index-- > 0;) {
        const char *source = snapshot->units.items[index].source.text;
        if (source_defines_kernel(source, snapshot->kernel) && strstr(source, "kernel"))
            found = index;
    }
    return found;
}

static bool parse_size(const struct snapshot *snapshot, const char *text, uint64_t size[3],
                       struct error *error)
{
    struct kernel_launch launch;
    if (!job_parse_launch(text, NULL, "", &launch, error))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        size[axis] = (uint64_t)launch.size.global[axis] ?: 1;
        if (axis >= snapshot->dimensions && size[axis] > 1)
            return fail_usage(error, "%s has more dimensions than %s, which has %ld", text,
                              snapshot->kernel, snapshot->dimensions);
    }
    return true;
}

static bool is_listed(const trial_list *sizes, const uint64_t local_size[3])
{
    FOR_EACH (size, sizes)
        if (memcmp(size->local_size, local_size, sizeof size->local_size) == 0)
            return true;
    return false;
}

// Powers of two that divide the range, wider than high, and the driver's own choice. Groups that
// fill no wave are tried only where the range allows no other.
static void add_swept_sizes(struct trial model, trial_list *sizes)
{
    const uint64_t *global = model.global_size;
    uint64_t most[3];
    for (int axis = 0; axis < 3; axis++)
        most[axis] = LESSER(global[axis] & -global[axis], (uint64_t)SWEPT_ITEM_LIMIT);
    uint64_t most_items = most[0] * most[1] * LESSER(most[2], 4U);
    uint64_t least_items = LESSER(most_items, 32U);
    model.is_swept = true;
    memset(model.local_size, 0, sizeof model.local_size);
    if (!is_listed(sizes, model.local_size))
        array_push(sizes, model);
    for (uint64_t z = 1; z <= LESSER(most[2], 4U); z *= 4) {
        for (uint64_t y = 1; y <= most[1]; y *= 2) {
            for (uint64_t x = LESSER(GREATER(y, 4U), most[0]); x <= most[0]; x *= 2) {
                memcpy(model.local_size, (uint64_t[]){x, y, z}, sizeof model.local_size);
                if (x * y * z >= least_items && x * y * z <= SWEPT_ITEM_LIMIT &&
                    !is_listed(sizes, model.local_size))
                    array_push(sizes, model);
            }
        }
    }
}

static bool list_sizes(const struct experiment *experiment, struct trial model, trial_list *sizes,
                       struct error *error)
{
    const struct tuning_settings *settings = experiment->settings;
    if (settings->global_size &&
        !parse_size(experiment->snapshot, settings->global_size, model.global_size, error))
        return false;
    if (!settings->local_sizes.count)
        array_push(sizes, model);
    FOR_EACH (text, &settings->local_sizes) {
        struct trial *size = array_push(sizes, model);
        memset(size->local_size, 0, sizeof size->local_size);
        if (strcasecmp(*text, "driver") != 0 &&
            !parse_size(experiment->snapshot, *text, size->local_size, error))
            return false;
    }
    if (settings->sweeps)
        add_swept_sizes(model, sizes);
    return true;
}

bool experiment_plan(struct experiment *experiment, struct table *notes, struct error *error)
{
    const struct snapshot *snapshot = experiment->snapshot;
    const struct tuning_settings *settings = experiment->settings;
    if (!snapshot->units.count)
        return fail(error, "the snapshot of %s has no source", snapshot->kernel);
    experiment->edited_unit = snapshot_unit_of_kernel(snapshot);
    options_note_refused(snapshot, notes);
    struct trial recorded = {.options = ""};
    memcpy(recorded.global_size, snapshot->global_size, sizeof recorded.global_size);
    memcpy(recorded.local_size, snapshot->local_size, sizeof recorded.local_size);
    array_push(&experiment->trials, recorded);
    AUTO(array_free) trial_list sizes = {0};
    if (!list_sizes(experiment, recorded, &sizes, error))
        return false;
    bool is_edited = settings->source_name || settings->defines.count || settings->left_out.count;
    for (size_t set = 0; set < GREATER(settings->option_sets.count, 1U); set++) {
        FOR_EACH (size, &sizes) {
            size->is_changed = true;
            size->options = settings->option_sets.count ? settings->option_sets.items[set] : "";
            if (is_edited || *size->options ||
                memcmp(size->global_size, recorded.global_size, sizeof size->global_size) != 0 ||
                memcmp(size->local_size, recorded.local_size, sizeof size->local_size) != 0)
                array_push(&experiment->trials, *size);
        }
    }
    return experiment->trials.count <= TRIAL_LIMIT ||
           fail_usage(error, "that makes %zu trials, and the limit is %d", experiment->trials.count,
                      TRIAL_LIMIT);
}
