// An OpenCL trace written by hand, so that a test knows every number in it.
//
// Process 1 (pid 100) has device 1, context 1, queues 1 and 2, buffers 1 and 2, and kernel 1
// `scale` from program 1. Calls are made by thread 100.
#pragma once

#include "api/kinds.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"
#include "model/model.h"

struct made_trace {
    int fd;
    char path[64];
    struct capture_writer *writer;
    int64_t process; // that the next rows belong to; its pid and tid are 100 times this
    int64_t call_count;
    int64_t command_count;
    uint64_t device_ahead_ns; // what the device's clock shows at the capture's time 0
    struct model *model;
    struct buffer answer;
};

struct made_trace made_trace_start(void);
void made_trace_free(struct made_trace *trace);

// Adds a process with the objects above, and makes it the current one.
void made_process(struct made_trace *trace, int64_t id);

void made_object(struct made_trace *trace, enum object_kind kind, int64_t number, int64_t parent,
                 int64_t related, int64_t size_bytes, const char *name);
void made_property(struct made_trace *trace, enum object_kind kind, int64_t number,
                   const char *name, const char *value);

// Gives the call's id.
int64_t made_call(struct made_trace *trace, const char *function, int64_t start_ns,
                  int64_t duration_ns, int64_t status);

// Times are the true ones, on the capture's clock. What is left 0 gets a plain value.
struct made_command {
    enum command_kind kind;
    int64_t call_ns;
    int64_t start_ns;
    int64_t duration_ns;
    int64_t bytes;
    int64_t call_duration_ns; // 1,000
    int64_t queue;
    int64_t kernel;
    int64_t global_size; // 1,024
    int64_t local_size;
    int64_t event;
    int64_t awaited_event;
    bool is_blocking;
    bool is_untimed;
};

// Adds its call too. QUEUED and SUBMIT are stamped as the call begins.
void made_command(struct made_trace *trace, struct made_command command);

// Ends the capture at this time, and opens it as `model`.
void made_trace_finish(struct made_trace *trace, int64_t duration_ns);

// Rows as "a|b; c|d", where NULL is "-". The text holds until the next call.
const char *made_query(struct made_trace *trace, const char *sql);

#define assert_query(trace, sql, expected) assert_string_equal(made_query(trace, sql), expected)
