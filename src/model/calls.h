// API calls, read as a stream: a run may have billions.
//
//     AUTO(call_reader_close) struct call_reader reader = call_reader_open(model, filter);
//     for (struct call call; call_reader_next(&reader, &call);) ...
//
// They come as they were stored: in runs by thread, each thread's in the order that they returned.
#pragma once

#include "capture/opencl_tables.h"
#include "capture/scan.h"
#include "model/objects.h"

struct api_function {
    const char *api;
    const char *name;
    struct signature *signature;
    uint32_t index; // in `functions.all`
};

#define FUNCTION_ID_LIMIT 65536

struct functions {
    ARRAY(struct api_function) all; // the first stands for any that the capture does not name
    ARRAY(uint32_t) index_by_id;
    struct arena texts;
};

const struct functions *model_functions(struct model *model) NEVER_NULL;

// These go by the `function` column of a stored table.
static inline uint32_t functions_index(const struct functions *functions, int64_t id)
{
    return (uint64_t)id < functions->index_by_id.count ? functions->index_by_id.items[id] : 0;
}

static inline const struct api_function *functions_find(const struct functions *functions,
                                                        int64_t id)
{
    return &functions->all.items[functions_index(functions, id)];
}

// By function index, whether the filter's name chooses it. The caller frees it.
bool *functions_named(const struct functions *functions, const struct filter *filter) NEVER_NULL;

struct call {
    int64_t id;
    const struct process *process;
    int64_t tid;
    const struct api_function *function;
    int64_t start_ns;
    int64_t end_ns;   // NULL where it never returned
    int64_t status;   // NULL where it never returned or the function has none
    int64_t stack_id; // NULL where unknown
};

struct call_reader {
    struct scan scan;
    size_t row;            // in the scan's chunk: the call last given
    uint16_t *wanted_rows; // of that chunk
    size_t wanted_count;
    size_t wanted_place;
    struct model *model;
    struct objects *objects;
    const struct functions *functions;
    const struct filter *filter;
    bool *is_wanted; // by function index; set from the filter's name, and yours to narrow
    struct buffer arguments;
};

// The filter must outlast the reader. Its name is matched with the function's.
struct call_reader call_reader_open(struct model *model, const struct filter *filter);
void call_reader_close(struct call_reader *reader);

bool call_reader_next(struct call_reader *reader, struct call *call);

// The call that the reader is at, whole or in part.
struct call call_reader_call(struct call_reader *reader);

static inline const struct api_function *call_reader_function(struct call_reader *reader)
{
    return functions_find(reader->functions,
                          scan_integer(&reader->scan, CALL_FUNCTION, reader->row));
}

static inline int64_t call_reader_duration_ns(struct call_reader *reader)
{
    return amount_bounded(scan_integer(&reader->scan, CALL_DURATION, reader->row));
}

static inline struct span call_reader_span(struct call_reader *reader)
{
    return span_from(scan_integer(&reader->scan, CALL_START, reader->row),
                     call_reader_duration_ns(reader));
}

// Whether it passes a filter's times, processes and threads.
bool call_reader_is_in(struct call_reader *reader, const struct filter *filter);

// For call_reader_advance: finds the wanted rows of the next chunk that has any.
bool call_reader_load_chunk(struct call_reader *reader);

// Like call_reader_next, but unpacks only what the filter needs: read the rest from `scan`.
static inline bool call_reader_advance(struct call_reader *reader)
{
    if (UNLIKELY(reader->wanted_place == reader->wanted_count) && !call_reader_load_chunk(reader))
        return false;
    reader->row = reader->wanted_rows[reader->wanted_place++];
    return true;
}

// Moves to the call with this id, whatever the filter. Quick for ids that come in order. The reader
// cannot advance after it.
bool call_reader_find(struct call_reader *reader, int64_t id, struct call *call);

// Of the call that the reader is at, as api/arguments.h gives them. The text holds until the next.
const char *call_reader_arguments(struct call_reader *reader);
bool call_reader_argument(struct call_reader *reader, const char *name, uint64_t *value);

// The name of a status, or else its number; NULL for NULL.
const char *call_status_text(int64_t status, char spare[static 24]);
