// Turns the kernel's perf records, given in the order of time, into the rows of a capture: samples
// with their stacks, thread switches, names and lifetimes. It belongs to one thread.
#pragma once

#include "cpu/events.h"
#include "cpu/records.h"
#include "cpu/tasks.h"
#include "cpu/unwinder.h"

struct sink;

// `origin_ns` is the records' time at the capture's 0. For `is_live`, see address_spaces_new.
struct sink *sink_new(struct capture_writer *writer, struct stack_store *stacks, int64_t origin_ns,
                      bool is_live);
// Writes the rest, and gaps for what was lost or throttled. Flush the stack store after it.
void sink_finish(struct sink *sink);

// Writes the event's row and gives its identifier. It copies the event, and takes `name`,
// `attributes`, `has_addresses` and `ibs` from it.
uint32_t sink_add_event(struct sink *sink, const struct event *event);

// Takes any record of that event; kinds that it has no use for are skipped. False where the record
// is too short for its kind.
bool sink_take(struct sink *sink, uint32_t event, struct bytes record);

// Files list build ids apart from mappings. Give them before the records.
void sink_set_build_id(struct sink *sink, const char *path, struct bytes build_id);

// Writes the rows held so far.
void sink_flush(struct sink *sink);

// These are for live recording. Thread states are kept only while switches are on.
void sink_set_switches(struct sink *sink, bool is_on);
void sink_discover(struct sink *sink, int pid);
// The kernel's own count of lost records, which may be more than its records told of. It takes in
// samples that the kernel dropped though there was room.
void sink_set_lost_count(struct sink *sink, uint64_t count, bool was_ever_full);

// For those who learn of threads in other ways than records.
struct tasks *sink_tasks(struct sink *sink);
struct unwinder *sink_unwinder(struct sink *sink);
void sink_add_sample(struct sink *sink, uint32_t event, const struct sample_record *sample,
                     uint32_t stack);
