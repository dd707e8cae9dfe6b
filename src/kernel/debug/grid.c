// Multi-watch. Its memory is bounded by the number of cells, however many items there are.
#include "kernel/debug/passes.h"

#include <math.h>

#define SAMPLE_LIMIT 65536
// Tukey's far fences: this many times the distance between the quartiles, beyond either.
#define FENCE_FACTOR 3

struct survey {
    struct visitor visitor;
    struct machine *machine;
    const struct pass *pass;
    const struct expression *expression;
    struct scope scope;
    uint64_t first_group, group_count;
    struct stepper_grid grid;
    struct stepper_cell *cells;
    bool *has_reached; // of each item of the group under way
    double low_fence, high_fence;
    uint64_t finite_count;
    ARRAY(double) sample; // an even one, of the finite values
};

static void add_item(struct survey *survey, unsigned item, enum stepper_state state, double value)
{
    struct stepper_grid *grid = &survey->grid;
    struct stepper_cell cell = {value, state};
    run_global_id(&survey->machine->run, survey->scope.group, item, cell.item);
    int64_t index = 0;
    for (int axis = 2; axis >= 0; axis--)
        index = index * grid->size[axis] +
                (cell.item[axis] - grid->origin[axis]) / grid->cell_items[axis];
    grid->counts[state]++;
    grid->counts[STEPPER_NOT_RUN]--;
    if (cell.state > survey->cells[index].state)
        survey->cells[index] = cell;
}

static void add_finite(struct survey *survey, double value)
{
    struct stepper_grid *grid = &survey->grid;
    double count = (double)++survey->finite_count;
    grid->minimum = fmin(grid->minimum, value);
    grid->maximum = fmax(grid->maximum, value);
    grid->mean = count == 1 ? value : grid->mean + (value / count - grid->mean / count);
    uint64_t slot = map_hash(map_hash(survey->finite_count)) % survey->finite_count;
    if (survey->sample.count < SAMPLE_LIMIT)
        array_push(&survey->sample, value);
    else if (slot < SAMPLE_LIMIT)
        survey->sample.items[slot] = value;
}

static const uint8_t *choose(struct visitor *visitor, UNUSED uint64_t group, unsigned item)
{
    struct survey *survey = (struct survey *)visitor;
    survey->has_reached[item] = false;
    return survey->pass->armed;
}

static void visit(struct visitor *visitor, struct item *item, struct progress *progress)
{
    struct survey *survey = (struct survey *)visitor;
    if (!pass_matches(survey->pass, progress))
        return;
    survey->has_reached[item->index] = true;
    // An ordered kernel's group must run to its end anyway.
    progress->armed = survey->machine->no_stops;
    if (!survey->machine->outline.is_ordered || survey->group_count == 1)
        machine_release(survey->machine, item->index);
    survey->scope.item = item->index;
    union scalar result;
    struct error error;
    if (!expression_evaluate(&survey->scope.world, survey->expression, &result, &error)) {
        add_item(survey, item->index, STEPPER_UNREADABLE, NAN);
        return;
    }
    double value =
        scalar_convert(expression_type(survey->expression), datatype_real(8), result).real;
    bool is_far = value < survey->low_fence || value > survey->high_fence;
    add_item(survey, item->index,
             isnan(value)   ? STEPPER_NAN
             : isinf(value) ? STEPPER_INFINITE
             : is_far       ? STEPPER_OUTLIER
                            : STEPPER_VALUE,
             value);
    if (isfinite(value))
        add_finite(survey, value);
}

static void clear(struct survey *survey)
{
    struct stepper_grid *grid = &survey->grid;
    memset(grid->counts, 0, sizeof grid->counts);
    grid->counts[STEPPER_NOT_RUN] = grid->items[0] * grid->items[1] * grid->items[2];
    grid->minimum = grid->maximum = grid->mean = NAN;
    survey->finite_count = survey->sample.count = 0;
    for (size_t index = 0; index < grid->cell_count; index++) {
        survey->cells[index] = (struct stepper_cell){NAN, STEPPER_NOT_RUN};
        for (int64_t axis = 0, rest = (int64_t)index; axis < 3; rest /= grid->size[axis++])
            survey->cells[index].item[axis] =
                grid->origin[axis] + rest % grid->size[axis] * grid->cell_items[axis];
    }
}

static bool run_survey(struct survey *survey)
{
    clear(survey);
    for (uint64_t turn = 0; turn < survey->group_count; turn++) {
        survey->scope.group = survey->first_group + turn;
        if (!machine_run(survey->machine, survey->scope.group, &survey->visitor))
            return false;
        for (unsigned item = 0; item < survey->machine->runner->item_count; item++)
            if (!survey->has_reached[item])
                add_item(survey, item, STEPPER_UNREACHED, NAN);
    }
    return true;
}

static int compare_reals(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}

// Gives whether any value lies beyond them.
static bool set_fences(struct survey *survey)
{
    size_t count = survey->sample.count;
    if (!count)
        return false;
    array_sort(&survey->sample, compare_reals);
    double low = survey->sample.items[count / 4],
           high = survey->sample.items[count - 1 - count / 4];
    // Rounding alone makes no outlier among reals that are otherwise equal.
    double spread = fmax(high - low, survey->grid.is_integer ? 0 : 1e-6 * fabs(high));
    survey->low_fence = low - FENCE_FACTOR * spread;
    survey->high_fence = high + FENCE_FACTOR * spread;
    return survey->grid.minimum < survey->low_fence || survey->grid.maximum > survey->high_fence;
}

// Halves the longest side until the cells are few enough.
static void lay_out(struct survey *survey, bool is_whole_range, int64_t cell_limit)
{
    const struct run *run = &survey->machine->run;
    struct stepper_grid *grid = &survey->grid;
    survey->first_group = is_whole_range ? 0 : survey->scope.group;
    survey->group_count = is_whole_range ? run->group_count : 1;
    uint64_t group_size[3];
    scope_group_size(survey->machine, survey->first_group, group_size);
    run_global_id(run, survey->first_group, 0, grid->origin);
    int64_t *size = grid->size;
    for (int axis = 0; axis < 3; axis++) {
        grid->items[axis] = size[axis] =
            (int64_t)(is_whole_range ? run->snapshot->global_size : group_size)[axis];
        grid->cell_items[axis] = 1;
    }
    while ((double)size[0] * (double)size[1] * (double)size[2] > (double)cell_limit) {
        int axis = size[1] > size[0];
        axis = size[2] > size[axis] ? 2 : axis;
        grid->cell_items[axis] *= 2;
        size[axis] = (size[axis] + 1) / 2;
    }
    grid->cell_count = (size_t)(size[0] * size[1] * size[2]);
}

bool grid_fill(struct kernel_session *session, const struct stepper_question *question,
               struct error *error)
{
    struct survey survey = {
        {choose, visit}, &session->machine, .low_fence = -INFINITY, .high_fence = INFINITY};
    if (!session_compile(session, question, &survey.scope, &survey.expression, error))
        return false;
    const struct datatype *type = expression_type(survey.expression);
    if (!datatype_is_number(type))
        return fail_with_remedy(error, "name one part of it, as in v.x, p[0] or length(v)",
                                "a grid shows numbers, and %s is a %s", question->expression,
                                type->name);
    AUTO(pass_free) struct pass pass = pass_make(session);
    survey.pass = &pass;
    survey.grid = (struct stepper_grid){type->name, type->kind == DATATYPE_INTEGER};
    int64_t limit = question->numbers[1];
    lay_out(&survey, question->numbers[0],
            limit > 0 ? LESSER(limit, STEPPER_CELL_LIMIT) : STEPPER_CELL_LIMIT);
    survey.cells = arena_allocate(&session->arena, survey.grid.cell_count * sizeof *survey.cells);
    survey.has_reached = arena_allocate(&session->arena, session->machine.run.group_items);
    // Only all the values together tell which are outliers, and they are not kept.
    if (run_survey(&survey) && set_fences(&survey))
        run_survey(&survey);
    array_free(&survey.sample);
    session_put_head(session, &survey.grid);
    for (size_t index = 0; index < survey.grid.cell_count; index++)
        session_put_record(session, &survey.cells[index]);
    return true;
}
