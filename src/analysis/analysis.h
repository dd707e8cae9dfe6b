// Sources compiled for some targets, and what became of each kernel. The command line and the page
// both make one of these and show its views (analysis/views.h).
#pragma once

#include "analysis/job.h"
#include "analysis/listing.h"
#include "analysis/occupancy.h"
#include "analysis/source_set.h"
#include "table/table.h"

#define DEFAULT_JOB_SETTINGS                                                                       \
    {                                                                                              \
        .assumed_trips = 8, .time_limit_seconds = 120, .memory_limit_bytes = INT64_C(4) << 30      \
    }

#define ASSUMED_GROUP_SIZE 256

// The numbers that the worker reports of a kernel.
enum figure {
    FIGURE_VGPRS,
    FIGURE_SGPRS,
    FIGURE_VGPR_SPILLS,
    FIGURE_SGPR_SPILLS,
    FIGURE_LDS_BYTES,
    FIGURE_SCRATCH_BYTES,
    FIGURE_CODE_BYTES,
    FIGURE_WAVE_SIZE,
    FIGURE_ALLOCATED_VGPRS,
    FIGURE_COMPILER_WAVES,
    FIGURE_REQUIRED_GROUP,
    FIGURE_LARGEST_GROUP,
    FIGURE_COUNT,
};

// Any other line of PART_FACTS.
struct remark {
    const char *key;
    int64_t number;
    const char *text;
};

struct program {
    struct buffer encoded;
    struct job job;
};

// A program for one target.
struct compilation {
    const struct job *job;
    const struct target *target;
    const char *failure; // NULL if it compiled
    bool is_cached;
    struct buffer answer;
    struct listing isa; // the PTX where there is no SASS
    struct listing il;
    bool has_liveness;
    size_t position;
};

struct kernel {
    const char *name;
    struct compilation *build;
    const char *failure; // why this target cannot run it; then there are no facts
    const char *file;
    int64_t line;
    int64_t figures[FIGURE_COUNT]; // NULL_INTEGER where the compiler does not tell
    ARRAY(struct remark) remarks;
    struct routine *routine; // in the build's `isa`, or NULL
    struct resource_use use; // with the local memory that arguments add
    bool is_group_assumed;
    const char *unsized_argument; // a __local one whose size nobody gave
    struct target model;          // the build's, as it is for this kernel's size of wave
    struct occupancy occupancy;
    size_t position; // of its name among all kernels'
};

// All zeros is an empty one.
struct analysis {
    bool skips_cache;
    ARRAY(struct program *) programs;
    ARRAY(struct compilation *) builds;
    ARRAY(struct kernel) kernels; // a kernel's targets are next to each other
    word_list notes;              // on what was left out of the input
    struct source_set sources;
    struct arena arena;
};

// Compiles a job, of which it keeps a copy. A source that does not compile is no error here: see
// each build's `failure`.
bool analysis_add(struct analysis *analysis, const struct job *job, struct error *error);
void analysis_free(struct analysis *analysis);

void analysis_note(struct analysis *analysis, const char *format, ...) PRINTF_LIKE(2);

// Fills in the live registers of a build's instructions, where that can be done.
void analysis_count_live(struct compilation *build);

// Fails where a launch's `arguments` name one that no kernel has.
bool analysis_check_arguments(const struct analysis *analysis, const char *arguments,
                              struct error *error);

// The number of the first remark with this key, or NULL_INTEGER.
int64_t analysis_remark(const struct kernel *kernel, const char *key);
