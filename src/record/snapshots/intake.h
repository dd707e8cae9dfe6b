// What becomes of each parcel. One thread at a time.
#pragma once

#include "protocol/parcels.h"
#include "record/snapshots/given_source.h"
#include "record/snapshots/keep.h"
#include "record/source.h"

struct counted_kernel {
    size_t census;
    struct kernel_tally *tally;
};

// Its state before has come, and its result has not.
struct open_parcel {
    struct dispatch_key key;
    int fd;
};

// A program that has been given a source, so that its headers are read once.
struct named_program {
    int64_t process;
    const char *label;
    struct snapshot_unit unit;
};

struct intake {
    struct recording *recording;
    const struct snapshot_options *options;
    int64_t first, last;
    ARRAY(const char *) patterns;
    ARRAY(struct given_source) sources;
    ARRAY(struct named_program) programs;
    ARRAY(struct counted_kernel) tallies;
    ARRAY(struct open_parcel) open;
    struct intern_set kernel_names; // numbered as the spool's kernels are
    struct snapshot_spool spool;
    struct keeper keeper;
};

// Checks the options. Free it even if that fails.
bool intake_begin(struct intake *intake, struct recording *recording, struct error *error);
void intake_take(struct intake *intake, int64_t process, enum message_kind kind, int memory_fd);

// Snapshots that the program has begun, and whose result has not come.
int64_t intake_count_unfinished(const struct intake *intake);

// Completes the spool, with the snapshots whose result never came.
void intake_end(struct intake *intake);
void intake_free(struct intake *intake);
