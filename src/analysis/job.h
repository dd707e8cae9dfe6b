// What hetscope asks of the kernel worker, and what comes back.
//
// The worker reads a job from its standard input. For each target it writes a bundle, named after
// the target, with those of the parts below that it has.
#pragma once

#include "analysis/bundle.h"
#include "analysis/target.h"

#define PART_FAILURE "failure" // why the whole target failed
#define PART_LOG "log"         // the compilers' messages
#define PART_HEADERS "headers" // the path of each file that was included, one a line
#define PART_FACTS "facts"     // lines of KEY, KERNEL, NUMBER and TEXT, with tabs between
#define PART_IL "il"
#define PART_ISA "isa"
#define PART_RANGES "ranges" // NVIDIA: the ISA again, with live registers in place of source lines
#define PART_BINARY "binary"

#define SOURCE_LIMIT_BYTES ((size_t)64 << 20)
#define ANSWER_LIMIT_BYTES ((size_t)2 << 30)

enum language {
    LANGUAGE_OPENCL,
    LANGUAGE_GLSL,
    LANGUAGE_SPIRV,
};

typedef ARRAY(const char *) word_list;

#define SIZE_LIMIT (UINT64_C(1) << 40)

// Zeros where a size is not known.
struct work_size {
    int64_t global[3];
    int64_t local[3];
};

struct kernel_launch {
    const char *kernel; // "" for every kernel
    struct work_size size;
    const char
        *arguments; // NAME=VALUE or INDEX=VALUE, with commas between; #HEX gives a value's bits
};

struct job_settings {
    int64_t language;
    // The source is not a file of the user's: it may include only from the folders that -I names.
    int64_t is_isolated;
    int64_t wants_il;
    int64_t wants_binary;
    int64_t wants_trace;        // of each kernel whose launch has a global size, for the estimate
    int64_t assumed_trips;      // of a loop whose count is not known
    int64_t time_limit_seconds; // of processor time, for each step of each target
    int64_t memory_limit_bytes;
};

struct job_header {
    const char *name;
    const char *text;
};

// Owns its arrays and nothing that they point to.
struct job {
    const char *name; // the source's path, or a plain file name if it is isolated
    const char *source;
    size_t source_size;
    struct job_settings settings;
    word_list options; // as build_options_add leaves them
    ARRAY(struct kernel_launch) launches;
    target_list targets;

    // An isolated source's headers from a capture, and the -I options that lead to them alone.
    ARRAY(struct job_header) headers;
    word_list header_options;
};

void job_encode(const struct job *job, struct buffer *bundle);

// The job points into the bundle.
bool job_decode(const struct buffer *bundle, struct job *job, struct error *error);
void job_free(struct job *job);

// comp, vert or frag, where a file's name says so, as blur.comp and blur.comp.glsl do; else NULL.
const char *job_shader_stage(const char *name);

bool job_has_option(const struct job *job, const char *option);

// A launch of every kernel, from sizes such as 16,16 or 16x16, which may be NULL.
bool job_parse_launch(const char *global, const char *local, const char *arguments,
                      struct kernel_launch *launch, struct error *error);

// The kernel's own launch, else the one for every kernel, else NULL.
const struct kernel_launch *job_find_launch(const struct job *job, const char *kernel);

// Where the value that a launch, which may be NULL, gives this argument starts; or NULL.
const char *job_find_argument(const struct kernel_launch *launch, const char *name, int64_t index);

// The work-items in such a range; 0 where it is unknown, and INT64_MAX at most.
int64_t work_size_items(const int64_t sizes[3]);
