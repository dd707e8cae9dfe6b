// Many captures read as one: the ranks of a job, or programs that ran side by side.
//
// Tables that grow with the run stay in their files, and are translated as they are scanned. Those
// that name things are united, so that a function or a stack is one, whichever process had it.
#pragma once

#include "base/map.h"
#include "model/run.h"

// Process and thread ids that another capture has too get a multiple of this added.
#define MERGE_ID_STEP 10000000

// Each capture has this many ids for the GPUs whose counters it sampled.
#define COUNTED_DEVICE_LIMIT 64

// The kinds of identifier that are numbered anew.
enum merge_dictionary {
    DICTIONARY_API_FUNCTIONS,
    DICTIONARY_EVENTS,
    DICTIONARY_MODULES,
    DICTIONARY_FILES,
    DICTIONARY_FUNCTIONS,
    DICTIONARY_FRAMES,
    DICTIONARY_STACKS,
    DICTIONARY_SENSORS,
    DICTIONARY_KERNEL_FILES,
    DICTIONARY_COUNT,
};

struct member {
    struct model *model;
    int64_t rank; // its place among the files, where they have no ranks of their own
    const char *host;

    // Add these to its own values.
    int64_t offset_ns;
    int64_t task_offset;
    int64_t process_offset;
    int64_t call_offset;
    int64_t replay_offset;
    int64_t counter_device_offset;
    ARRAY(uint32_t) new_ids[DICTIONARY_COUNT]; // by its own

    int64_t uncertainty_ns; // of offset_ns; NULL where its host's clock was not synchronized
    bool speaks_for_host;   // all captures of a host have its sensors, and this one's count
};

typedef ARRAY(struct member) member_list;

struct merge {
    member_list members; // by rank
    bool has_ranks;
    const char *doubt; // as members_are_one_job gives it
    size_t host_count;
    struct map member_by_task; // by a merged pid or tid: an index in `members`
    struct arena arena;
};

// Opens each. Free the list with members_close either way.
bool members_open(char *const *paths, size_t path_count, member_list *members, struct error *error);
void members_close(member_list *members);

// Whether they are different ranks of one launch. Where they have ranks but are not, `doubt` says
// why; otherwise it is NULL.
bool members_are_one_job(const member_list *members, const char **doubt);

// Takes the members, and leaves the list empty. The model's `merge` is set.
bool model_merge(member_list *members, struct model **out, struct error *error);

// One path gives a plain model.
bool model_open_together(char *const *paths, size_t path_count, struct model **out,
                         struct error *error);

void merge_free(struct merge *merge);

// NULL where no capture knows the process.
const struct member *merge_member_of(const struct merge *merge, int64_t pid);

// "Rank 3: " where the model is merged; else "". The caller frees it.
char *merge_label(const struct model *model, int64_t pid);

// The filter in a member's own times and ids; false where it lets nothing of the member through.
// Free its two lists either way.
bool merge_narrow_filter(const struct merge *merge, const struct member *member,
                         const struct filter *filter, struct filter *own);

// How far the clocks of the captures may be apart, as a sentence. The caller frees it.
char *merge_describe_clock(const struct merge *merge);

// The steps of model_merge, in their order.
struct capture_writer;
void merge_set_clocks(struct merge *merge);
void merge_write_run(struct merge *merge, struct capture_writer *writer);
void merge_write_dictionaries(struct merge *merge, struct capture_writer *writer);
void merge_lend_tables(struct merge *merge, struct capture *merged);
