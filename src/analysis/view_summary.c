#include "analysis/liveness.h"
#include "analysis/views.h"
#include "base/cleanup.h"
#include "base/memory.h"

static const struct column columns[] = {
    KERNEL_COLUMNS,
    {"vgprs", COLUMN_COUNT, "Vector registers of each work-item"},
    {"sgprs", COLUMN_COUNT, "Scalar registers of each wave (AMD)"},
    {"spills", COLUMN_COUNT, "Vector registers moved to scratch memory for lack of room"},
    {"lds_bytes", COLUMN_BYTES, "Local memory of each group, without __local arguments"},
    {"scratch_bytes", COLUMN_BYTES, "Private memory of each work-item that is not in registers"},
    {"code_bytes", COLUMN_BYTES, "Machine code; on AMD, without the functions that it calls"},
    {"instructions", COLUMN_COUNT, "Instructions in that code"},
    {"occupancy_percent", COLUMN_PERCENT, "Waves that fit at once, of the most that could"},
    {"limited_by", COLUMN_TEXT, "What keeps more from fitting: vgprs, sgprs, lds or group_size"},
    {"waves_per_simd", COLUMN_REAL, "Waves that fit on each SIMD", true},
    {"compiler_waves_per_simd", COLUMN_COUNT, "The same by the compiler's own account", true},
    {"wave_size", COLUMN_COUNT, "Work-items in a wave", true},
    {"group_size", COLUMN_COUNT, "Work-items in a group, for the occupancy", true},
    {"sgpr_spills", COLUMN_COUNT, "Scalar registers moved to lanes of vector registers", true},
    {"peak_live_vgprs", COLUMN_COUNT, "The most vector registers that are live at once", true},
    {"peak_file", COLUMN_TEXT, "Where that is", true},
    {"peak_line", COLUMN_INTEGER, "Its line", true},
    {"vector_instructions", COLUMN_COUNT, "Arithmetic on each work-item", true},
    {"scalar_instructions", COLUMN_COUNT, "Arithmetic once for a wave", true},
    {"special_instructions", COLUMN_COUNT, "Reciprocals, roots and the like", true},
    {"double_instructions", COLUMN_COUNT, "64-bit floating point", true},
    {"global_instructions", COLUMN_COUNT, "Accesses to global memory and images", true},
    {"local_instructions", COLUMN_COUNT, "Accesses to local memory", true},
    {"constant_instructions", COLUMN_COUNT, "Loads through the scalar or constant cache", true},
    {"scratch_instructions", COLUMN_COUNT, "Accesses to scratch memory", true},
    {"branch_instructions", COLUMN_COUNT, "Branches, calls and returns", true},
    {"wait_instructions", COLUMN_COUNT, "Waits and barriers", true},
    {"other_instructions", COLUMN_COUNT, "Hints, cache control and exports", true},
    {"file", COLUMN_TEXT, "Where the kernel is", true},
    {"line", COLUMN_INTEGER, "Its first line", true},
    {"cached", COLUMN_INTEGER, "1 where this came from the cache", true},
    {"error", COLUMN_TEXT, "Why the target cannot run this kernel", true},
    {"source", COLUMN_TEXT, "Which of several with a kernel of this name; else NULL", false, true},
};

static struct cell cell_if(bool is_known, int64_t value)
{
    return is_known ? cell_integer(value) : cell_null();
}

// For each kernel, whether another source has one of its name. The caller frees it.
static bool *find_namesakes(const struct analysis *analysis)
{
    AUTO(intern_free) struct intern_set names = {0};
    AUTO_FREE const struct job **only_job =
        memory_allocate(analysis->kernels.count, sizeof(void *));
    FOR_EACH (kernel, &analysis->kernels) {
        size_t known_count = names.entries.count;
        size_t name = intern_text(&names, kernel->name);
        only_job[name] =
            name == known_count || only_job[name] == kernel->build->job ? kernel->build->job : NULL;
    }
    bool *has_namesake = memory_allocate(analysis->kernels.count, sizeof *has_namesake);
    FOR_EACH (kernel, &analysis->kernels)
        has_namesake[kernel - analysis->kernels.items] =
            !only_job[intern_text(&names, kernel->name)];
    return has_namesake;
}

static bool add_row(const struct kernel *kernel, bool has_namesake, struct table *table)
{
    const struct compilation *build = kernel->build;
    const struct routine *routine = kernel->routine;
    const int64_t *figures = kernel->figures;
    int64_t mix[UNIT_COUNT] = {0};
    if (routine)
        FOR_EACH (instruction, &routine->instructions)
            mix[instruction->unit]++;
    // The host's opcodes do not tell which of them reach memory.
    bool has_units = routine && build->target->vendor != VENDOR_HOST;
    const struct statement *peak = routine ? liveness_peak(routine) : NULL;
    return TABLE_ADD(
        table, cell_text(kernel->name), cell_text(build->target->name),
        cell_integer(figures[FIGURE_VGPRS]), cell_integer(figures[FIGURE_SGPRS]),
        cell_integer(figures[FIGURE_VGPR_SPILLS]), cell_integer(figures[FIGURE_LDS_BYTES]),
        cell_integer(figures[FIGURE_SCRATCH_BYTES]), cell_integer(figures[FIGURE_CODE_BYTES]),
        cell_positive(routine ? (int64_t)routine->instructions.count : 0),
        cell_real(kernel->occupancy.percent), cell_text(kernel->occupancy.limited_by),
        cell_real(kernel->occupancy.waves_per_simd), cell_integer(figures[FIGURE_COMPILER_WAVES]),
        cell_positive(GREATER(figures[FIGURE_WAVE_SIZE], build->target->unit.wave_size)),
        cell_if(kernel->occupancy.limited_by, kernel->use.group_size),
        cell_integer(figures[FIGURE_SGPR_SPILLS]), cell_if(peak, peak ? peak->live_vgprs : 0),
        cell_text(peak ? peak->file : NULL), cell_positive(peak ? peak->line : 0),
        cell_if(routine, mix[UNIT_VECTOR]), cell_if(routine, mix[UNIT_SCALAR]),
        cell_if(has_units, mix[UNIT_SPECIAL]), cell_if(has_units, mix[UNIT_DOUBLE]),
        cell_if(has_units, mix[UNIT_GLOBAL]), cell_if(has_units, mix[UNIT_LOCAL]),
        cell_if(has_units, mix[UNIT_CONSTANT]), cell_if(has_units, mix[UNIT_SCRATCH]),
        cell_if(routine, mix[UNIT_BRANCH]), cell_if(has_units, mix[UNIT_WAIT]),
        cell_if(has_units, mix[UNIT_OTHER]), cell_text(kernel->file), cell_positive(kernel->line),
        cell_integer(build->is_cached), cell_text(kernel->failure),
        cell_text(has_namesake ? build->job->name : NULL));
}

static void fill(struct analysis *analysis, const struct analysis_query *query, struct table *table)
{
    bool has_assumed_group = false;
    bool has_host = false;
    const char *noted = "";
    AUTO_FREE bool *namesakes = find_namesakes(analysis);
    FOR_EACH (kernel, &analysis->kernels) {
        if (!analysis_query_has(query, kernel->name))
            continue;
        analysis_count_live(kernel->build);
        if (!add_row(kernel, namesakes[kernel - analysis->kernels.items], table))
            break;
        has_assumed_group |= kernel->is_group_assumed && kernel->occupancy.limited_by;
        has_host |= kernel->build->target->vendor == VENDOR_HOST;
        if (kernel->unsized_argument && kernel->occupancy.limited_by &&
            strcmp(noted, kernel->name) != 0)
            table_note(table,
                       "the occupancy of %s leaves out its __local argument; give --arg %s=BYTES",
                       noted = kernel->name, kernel->unsized_argument);
    }
    if (has_assumed_group)
        table_note(table,
                   "occupancy is for groups of %d where no size is known; set one with --local",
                   ASSUMED_GROUP_SIZE);
    if (has_host)
        table_note(table, "the host's code has no fixed share of registers or local memory, and so "
                          "no occupancy");
}

const struct analysis_view analysis_summary_view = {
    "summary", "Registers, memory, occupancy and instruction mix", columns, LENGTH(columns), false,
    fill};
