// Decodes the kernel's perf records, from a ring or a file, for any event's attributes.
// A record is untrusted, and is passed whole, with its header.
#pragma once

#include "cpu/counter.h"
#include "cpu/ibs.h"

// A `read_format` that is newer than some kernels' headers.
#define FORMAT_LOST (1u << 4)

// What the attributes leave out is 0 or empty, but the processor and details are NULL_INTEGER.
struct sample_record {
    int pid, tid;
    uint64_t time_ns;
    uint64_t id; // of the event's descriptor
    int64_t cpu;
    // The rest is of samples only.
    uint64_t address; // of the instruction
    uint64_t period;
    struct bytes call_chain; // 64-bit addresses and context marks, innermost first
    struct bytes raw;
    uint64_t register_abi;
    struct bytes registers; // 64 bits for each bit of sample_regs_user
    struct bytes stack;     // from the stack pointer up
    struct sample_details details;
};

// Reads a sample, or the fields that sample_id_all puts behind any other record.
// False where the record is too short.
bool record_decode(const struct perf_event_attr *attributes, struct bytes record,
                   struct sample_record *out);

// Reads only as far as the time and the identifier: enough to order records.
bool record_decode_identity(const struct perf_event_attr *attributes, struct bytes record,
                            struct sample_record *out);

// Brings into the cache what is wanted first of a record that is to be decoded soon.
void record_prefetch(struct bytes record);
