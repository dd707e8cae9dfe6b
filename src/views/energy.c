// Shares each component's energy out among kernels and processes, and sums it over markers.
// Sensors are far slower than kernels, so all of it is estimated; docs/power.md gives the method.
#include "capture/marker_tables.h"
#include "model/commands.h"
#include "model/gpus.h"
#include "model/merge.h"
#include "model/readings.h"
#include "model/samples.h"
#include "model/spans.h"
#include "views/view.h"

#include <math.h>

#define QUIET_SHARE 0.05 // of a step's time, up to which it counts as idle

static const struct column energy_columns[] = {
    {"component", COLUMN_TEXT, "The part of the machine that used it"},
    {"kind", COLUMN_TEXT, "idle, kernel and other add up; process and marker cut the same energy"},
    {"name", COLUMN_TEXT, "Of the kernel, process or marker; --name matches this"},
    {"energy_joules", COLUMN_REAL, "Joules above idle; in an idle row, the idle part"},
    {"mean_watts", COLUMN_REAL, "That energy over the time"},
    {"busy_ns", COLUMN_DURATION, "On the device, on a processor, or inside the marker"},
    {"source", COLUMN_TEXT, "estimated or unavailable"},
};

// Something that was at work for a while.
struct use {
    struct span span;
    uint32_t user; // in `meter.users`
};

typedef ARRAY(struct use) use_list;

struct meter {
    struct model *model;
    const struct filter *filter;
    struct table *table;
    const struct component *component;
    struct span range;
    struct intern_set users;
    double idle_watts; // NaN where it was never seen idle
    double peak_watts;
};

struct portion {
    double joules;
    double busy_ns;
};

static void add_row(const struct meter *meter, const char *kind, const char *name,
                    struct portion portion)
{
    if (name && !filter_has_name(meter->filter, name))
        return;
    TABLE_ADD(meter->table, cell_text(meter->component->energy_source->component), cell_text(kind),
              cell_text(name), cell_real(portion.joules),
              cell_real(portion.joules * 1e9 / portion.busy_ns), cell_real(round(portion.busy_ns)),
              cell_text(isfinite(portion.joules) ? "estimated" : "unavailable"));
}

static bool is_kind(const struct component *component, const char *kind)
{
    return strcmp(component->energy_source->kind, kind) == 0;
}

static size_t count_kind(struct model *model, const char *kind)
{
    size_t count = 0;
    FOR_EACH (component, &model_readings(model)->components)
        count += is_kind(component, kind) && component_is_additive(component);
    return count;
}

static uint32_t process_user(struct meter *meter, int64_t pid)
{
    const char *name = run_thread_name(model_run(meter->model), pid, pid);
    AUTO_FREE char *label = memory_format("%s (%ld)", name ?: "process", pid);
    return (uint32_t)intern_text(&meter->users, label);
}

static use_list kernel_uses(struct meter *meter, bool is_by_process)
{
    const struct commands *commands = model_commands(meter->model);
    bool is_only_gpu = count_kind(meter->model, "gpu") == 1;
    AUTO_FREE int64_t *users = memory_allocate(commands->operations.count, sizeof *users);
    FOR_EACH (entry, &commands->operations) {
        const struct operation *operation = *entry;
        bool runs_here = is_kind(meter->component, "cpu")
                             ? device_is_processor(operation->device)
                             : is_kind(meter->component, "gpu") &&
                                   gpu_is_device(meter->component->energy_source->address,
                                                 is_only_gpu, operation->device);
        users[operation->index] = !runs_here ? -1
                                  : is_by_process
                                      ? (int64_t)process_user(meter, operation->process->pid)
                                      : (int64_t)intern_text(&meter->users, operation->name);
    }
    use_list uses = {0};
    FOR_EACH (command, &commands->all)
        if (users[command->operation->index] >= 0 && command_is_kernel(command) &&
            command_is_timed_work(command))
            array_push(&uses, (struct use){{command->start_ns, command->end_ns},
                                           (uint32_t)users[command->operation->index]});
    return uses;
}

static use_list sample_uses(struct meter *meter)
{
    use_list uses = {0};
    uint32_t event;
    if (!samples_choose_event(meter->model, &FILTER_ALL, &event, &(struct error){0}) ||
        !model_sampled_events(meter->model)->all.items[event].is_time)
        return uses;
    AUTO(map_free) struct map users = {0};
    const struct filter everything = FILTER_ALL;
    AUTO(sample_scan_close)
    struct sample_scan samples = sample_scan_open(meter->model, &everything, event);
    while (sample_scan_next(&samples)) {
        int64_t pid = sample_value(&samples, SAMPLE_PID);
        int64_t end_ns = GREATER(time_bounded(sample_value(&samples, SAMPLE_TIME)), 0);
        uint64_t *user = map_insert(&users, pid);
        *user = *user ?: process_user(meter, pid) + 1;
        array_push(&uses,
                   (struct use){{end_ns - samples.share.weight, end_ns}, (uint32_t)*user - 1});
    }
    return uses;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `step` is a name being declared
#define EACH_STEP(step, component, within)                                                         \
    for (const struct energy_step *step = component_step_at(component, (within).start_ns);         \
         step < (component)->steps.items + (component)->steps.count &&                             \
         step->span.start_ns < (within).end_ns;                                                    \
         step++)
// NOLINTEND(bugprone-macro-parentheses)

// For each step. The caller frees it.
static double *busy_times(const struct component *component, const use_list *uses)
{
    double *busy_ns = memory_allocate(component->steps.count, sizeof *busy_ns);
    FOR_EACH (use, uses)
        EACH_STEP(step, component, use->span)
    busy_ns[step - component->steps.items] += (double)span_overlap_ns(step->span, use->span);
    return busy_ns;
}

static int compare_watts(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

// The lower quartile, since power stays up for a while after the work has ended.
static void find_idle_power(struct meter *meter, const use_list *uses)
{
    const struct component *component = meter->component;
    AUTO_FREE double *busy_ns = busy_times(component, uses);
    AUTO(array_free) ARRAY(double) quiet = {0};
    FOR_EACH (step, &component->steps) {
        double duration_ns = (double)(step->span.end_ns - step->span.start_ns);
        meter->peak_watts = fmax(meter->peak_watts, energy_step_watts(step));
        if (busy_ns[step - component->steps.items] <= QUIET_SHARE * duration_ns)
            array_push(&quiet, energy_step_watts(step));
    }
    array_sort(&quiet, compare_watts);
    meter->idle_watts = quiet.count ? quiet.items[(quiet.count - 1) / 4] : NAN;
    if (!quiet.count)
        table_note(meter->table,
                   "%s was never seen idle, so its figures include idle power; let the program "
                   "rest for a second",
                   component->energy_source->component);
}

static double idle_joules(const struct meter *meter, double duration_ns)
{
    return fmax(meter->idle_watts, 0) * duration_ns / 1e9;
}

// A step's energy above idle goes to those at work in it, by their time, but at no more than the
// highest power ever seen: a short kernel does not take all that something else used beside it.
static double add_portions(struct meter *meter, const char *kind, const use_list *uses)
{
    const struct component *component = meter->component;
    AUTO_FREE double *busy_ns = busy_times(component, uses);
    AUTO_FREE struct portion *portions =
        memory_allocate(meter->users.entries.count, sizeof *portions);
    AUTO_FREE bool *is_used = memory_allocate(meter->users.entries.count, sizeof *is_used);
    double most_per_ns = meter->peak_watts / 1e9 - idle_joules(meter, 1);
    FOR_EACH (use, uses) {
        struct span span = span_within(use->span, meter->range);
        is_used[use->user] |= span.end_ns > span.start_ns;
        EACH_STEP(step, component, span)
        {
            double step_ns = (double)(step->span.end_ns - step->span.start_ns);
            double active = fmax(step->joules - idle_joules(meter, step_ns), 0);
            double per_ns = fmin(active / busy_ns[step - component->steps.items], most_per_ns);
            portions[use->user].joules += per_ns * (double)span_overlap_ns(step->span, span);
            portions[use->user].busy_ns += (double)span_overlap_ns(step->span, span);
        }
    }
    double total = 0;
    for (size_t user = 0; user < meter->users.entries.count; user++) {
        total += portions[user].joules;
        if (is_used[user])
            add_row(meter, kind, interned_text(&meter->users, user),
                    portions[user].busy_ns ? portions[user] : (struct portion){NAN, NAN});
    }
    return total;
}

static void add_markers(const struct meter *meter)
{
    AUTO(intern_free) struct intern_set names = {0};
    AUTO(array_free) ARRAY(span_list) ranges = {0};
    AUTO(scan_close) struct scan scan = scan_open(meter->model->capture, &markers_table);
    SCAN_EACH_ROW (row, &scan) {
        size_t name = intern_text(&names, scan_text(&scan, MARKER_NAME, row));
        if (name == ranges.count)
            array_push(&ranges, (span_list){0});
        spans_add(&ranges.items[name],
                  span_from(scan_integer(&scan, MARKER_START, row),
                            scan_integer(&scan, MARKER_DURATION, row)),
                  meter->range);
    }
    FOR_EACH (spans, &ranges) {
        spans_merge(spans); // threads inside one marker at once share its energy
        struct portion portion = {0};
        FOR_EACH (span, spans) {
            struct energy energy = component_energy(meter->component, *span);
            portion.joules += energy.covered_ns ? energy.joules : 0;
            portion.busy_ns += (double)energy.covered_ns;
        }
        portion.joules = fmax(portion.joules - idle_joules(meter, portion.busy_ns), 0);
        if (spans->count)
            add_row(meter, "marker", interned_text(&names, (size_t)(spans - ranges.items)),
                    portion.busy_ns ? portion : (struct portion){NAN, NAN});
        array_free(spans);
    }
}

static void add_component(struct meter meter)
{
    struct energy whole = component_energy(meter.component, meter.range);
    if (!whole.covered_ns) {
        add_row(&meter, "idle", NULL, (struct portion){NAN, NAN});
        return;
    }
    AUTO(array_free) use_list kernels = kernel_uses(&meter, false);
    AUTO(array_free)
    use_list processes =
        is_kind(meter.component, "gpu") ? kernel_uses(&meter, true) : sample_uses(&meter);
    find_idle_power(&meter, processes.count ? &processes : &kernels);
    double idle = fmin(idle_joules(&meter, (double)whole.covered_ns), whole.joules);
    add_row(&meter, "idle", NULL,
            (struct portion){isnan(meter.idle_watts) ? NAN : idle, (double)whole.covered_ns});
    double in_kernels = add_portions(&meter, "kernel", &kernels);
    add_row(&meter, "other", NULL,
            (struct portion){fmax(whole.joules - idle - in_kernels, 0), NAN});
    add_portions(&meter, "process", &processes);
    add_markers(&meter);
    intern_free(&meter.users);
}

static bool fill_energy(struct model *model, const struct filter *filter, struct table *table,
                        UNUSED struct error *error)
{
    if (model->merge && model->merge->host_count > 1) {
        table_note(table, "energy is split one host at a time: name the captures of one, or see "
                          "the power view");
        return true;
    }
    struct span range = run_range(model_run(model), filter);
    FOR_EACH (component, &model_readings(model)->components)
        if (component_is_additive(component))
            add_component((struct meter){model, filter, table, component, range});
    return true;
}

const struct view energy_view = {
    .name = "energy",
    .summary = "Estimated energy by kernel, process and marker, with idle power apart",
    .columns = energy_columns,
    .column_count = LENGTH(energy_columns),
    .gap_subject = "power",
    .fill = fill_energy,
};
