// Runs a snapshot on the host, in the kernel worker, and tells what the kernel did.
#pragma once

#include "base/buffer.h"
#include "snapshot/snapshot.h"

enum replay_purpose {
    REPLAY_COUNT,
    REPLAY_CHECK,
};

// The device whose waves and memory the counters model.
struct replay_machine {
    int64_t wave_size;    // 1 to 64
    int64_t sector_bytes; // the least that global memory moves; a power of two
    int64_t bank_count;   // of local memory; a power of two, at most 64
    int64_t bank_bytes;   // a power of two
};

struct replay_settings {
    int64_t purpose;
    struct replay_machine machine;
    int64_t counts_every_group; // else a large dispatch is sampled
    int64_t time_limit_seconds; // of processor time, for one work-group; 0 for the default
    int64_t returns_contents;
};

// Operations are those of the source, for each work-item and each element of a vector.
enum replay_counter {
    COUNTER_FLOPS, // of every precision; a multiply-add is two, a special function one
    COUNTER_HALF_OPERATIONS,
    COUNTER_FLOAT_OPERATIONS,
    COUNTER_DOUBLE_OPERATIONS,
    COUNTER_SPECIAL_OPERATIONS, // floating-point division, roots and transcendental functions
    COUNTER_INTEGER_OPERATIONS,
    COUNTER_COMPARISONS, // and selections
    COUNTER_CONVERSIONS,
    COUNTER_ATOMICS,
    COUNTER_LOCAL_ATOMICS, // of those
    COUNTER_BARRIERS,
    // For each kind of access: by work-items; their bytes; by waves; what those moved, in whole
    // sectors; and the least that they could have moved, which is their distinct bytes.
    COUNTER_GLOBAL_READS,
    COUNTER_GLOBAL_READ_BYTES,
    COUNTER_GLOBAL_READ_REQUESTS,
    COUNTER_GLOBAL_READ_SECTOR_BYTES,
    COUNTER_GLOBAL_READ_DISTINCT_BYTES,
    COUNTER_GLOBAL_WRITES,
    COUNTER_GLOBAL_WRITE_BYTES,
    COUNTER_GLOBAL_WRITE_REQUESTS,
    COUNTER_GLOBAL_WRITE_SECTOR_BYTES,
    COUNTER_GLOBAL_WRITE_DISTINCT_BYTES,
    COUNTER_CONSTANT_READ_BYTES,
    COUNTER_LOCAL_READ_BYTES,
    COUNTER_LOCAL_WRITE_BYTES,
    COUNTER_LOCAL_REQUESTS, // by waves
    COUNTER_BANK_CONFLICTS, // passes beyond those that the distinct words need
    COUNTER_BRANCHES,       // by waves
    COUNTER_DIVERGENT_BRANCHES,
    // Lane utilization is the first over the second: instructions by work-items, and by waves
    // times the wave's size.
    COUNTER_ACTIVE_LANES,
    COUNTER_ISSUED_LANES,
    REPLAY_COUNTER_COUNT,
};

// A file is a name that the snapshot gives a source or a header. Line 0 is unknown.
struct replay_place {
    const char *file;
    int64_t line;
};

struct replay_line {
    struct replay_place place;
    uint64_t counters[REPLAY_COUNTER_COUNT];
};

// One side of a finding.
struct replay_actor {
    struct replay_place place;
    int64_t item[3]; // its global id
};

// The first of its rule, place and variable, and how often that came again.
struct replay_finding {
    // out-of-bounds, data-race, barrier-divergence, uninitialized, misaligned, read-only,
    // write-only or endless-loop
    const char *rule;
    const char *message;  // one sentence, which names the variable and the work-items
    const char *variable; // or ""
    struct replay_actor actor;
    struct replay_actor other; // of a race or a divergence; else its file is ""
    uint64_t count;
};

enum replay_agreement {
    AGREEMENT_UNKNOWN,
    AGREEMENT_EXACT,
    AGREEMENT_ROUNDED,
    AGREEMENT_NONE,
};

struct replay_totals {
    uint64_t work_items;
    uint64_t waves;
    uint64_t groups;
    uint64_t replayed_groups; // where it is fewer, the counters are scaled up from these
    uint64_t local_size[3];   // the snapshot's, or the one assumed where it has none
    int64_t agreement;        // with the device's output
    int64_t compile_ns;       // 0 where an earlier replay had compiled the kernel
    int64_t run_ns;
};

// All zeros is an empty one. Its text lives in `storage`.
struct replay_result {
    struct replay_totals totals;
    const char *comparison; // says where the output differs, or why it was not compared; or ""
    const char *printed;    // by printf
    ARRAY(struct replay_line) lines; // in the order of file and line
    ARRAY(struct replay_finding) findings;
    // Where asked for: the snapshot's memories as the kernel left them, one after another.
    const uint8_t *contents;
    struct buffer storage;
};

// A worker that stays, so that a program is compiled once for all its dispatches. All zeros is one
// that starts when first needed; it starts again after a crash. For one thread at a time.
struct replayer {
    int pid;
    int socket;
    // Where set, it is asked ten times a second during a replay; false abandons that.
    bool (*goes_on)(void *context);
    void *context;
};

#define REPLAY_INTERRUPTED "the replay was interrupted"
#define REPLAY_INTERRUPTED_REMEDY "let it finish, or choose less with --kernel and --dispatch"

// Fails, with the reason and the remedy, where the kernel cannot be replayed.
bool replayer_run(struct replayer *replayer, const struct snapshot *snapshot,
                  const struct replay_settings *settings, struct replay_result *result,
                  struct error *error);
void replayer_close(struct replayer *replayer);
void replay_result_free(struct replay_result *result);
