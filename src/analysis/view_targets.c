#include "analysis/views.h"
#include "base/cleanup.h"

static const struct column columns[] = {
    {"target", COLUMN_TEXT, "Its name for --target"},
    {"vendor", COLUMN_TEXT, "Serves as a name for all of the vendor's"},
    {"default", COLUMN_INTEGER, "1 where it is used without --target"},
    {"available", COLUMN_INTEGER, "1 where OpenCL C compiles for it here"},
    {"shaders", COLUMN_INTEGER, "1 where shaders do"},
    {"products", COLUMN_TEXT, "Where it is found"},
    {"needs", COLUMN_TEXT, "What to install for it, or for more of it"},
};

static char *find_need(const struct target *target)
{
    struct error error;
    if (!target_check(target, false, &error))
        return memory_format("%s: %s", error.message, error.remedy);
    if (target->vendor == VENDOR_NVIDIA && !tool_require(TOOL_PTXAS, &error))
        return memory_format("for registers, ptxas: %s", error.remedy);
    if (target->vendor == VENDOR_NVIDIA && !tool_require(TOOL_NVDISASM, &error))
        return memory_format("for SASS, nvdisasm: %s", error.remedy);
    if (target->shader_family && !target_check(target, true, &error))
        return memory_format("for shaders, RADV: %s", error.remedy);
    return NULL;
}

static void fill(UNUSED struct analysis *analysis, UNUSED const struct analysis_query *query,
                 struct table *table)
{
    struct error error;
    for (const struct target *target = targets; target < targets + target_count; target++) {
        AUTO_FREE char *need = find_need(target);
        TABLE_ADD(table, cell_text(target->name), cell_text(vendor_name(target->vendor)),
                  cell_integer(!!(target->traits & TARGET_IS_DEFAULT)),
                  cell_integer(target_check(target, false, &error)),
                  cell_integer(target_check(target, true, &error)), cell_text(target->products),
                  cell_text(need));
    }
}

const struct analysis_view analysis_targets_view = {
    "targets", "The targets, and what each needs", columns, LENGTH(columns), false, fill};
