// What each process has mapped where. Told of changes in the order of time, it turns addresses
// into frames. It belongs to one thread.
#pragma once

#include "symbols/stack_store.h"

#define KERNEL_PID (-1)

// An executable mapping, as the kernel reports it.
struct mapping_report {
    int pid; // KERNEL_PID for the kernel and its modules
    uint64_t start;
    uint64_t size_bytes;
    uint64_t file_offset;
    const char *path;
    // A file gives symbols only if it is the one that was mapped, by those of these that are known.
    uint64_t inode;
    struct bytes build_id;
};

struct mapping {
    uint64_t start;
    uint64_t end;
    uint64_t bias; // an address in memory, less this, is one in the module
    struct module *module;
};

struct address_space {
    int pid;
    uint64_t version; // no other space has it; it changes when an address changes its meaning
    ARRAY(struct mapping) mappings; // sorted, without overlaps
    struct module *generated_code;  // made when first needed
};

struct address_spaces;

// `is_live`: the processes run here and now, so /proc can be asked about them. Otherwise the vDSO
// and the kernel have symbols only where a report's build id is that of this machine's.
struct address_spaces *address_spaces_new(struct stack_store *store, bool is_live);
void address_spaces_free(struct address_spaces *spaces);
DEFINE_CLEANUP(struct address_spaces, address_spaces_free)

// Replaces whatever it overlaps.
void address_spaces_map(struct address_spaces *spaces, const struct mapping_report *report);
void address_spaces_fork(struct address_spaces *spaces, int parent_pid, int child_pid);
// At an exec, and when the last thread has gone.
void address_spaces_forget(struct address_spaces *spaces, int pid);
// Maps what /proc says that a running process has.
bool address_spaces_read_process(struct address_spaces *spaces, int pid);

// Made empty where the process is not known. It holds until the process is forgotten.
struct address_space *address_spaces_get(struct address_spaces *spaces, int pid);

// NULL where nothing executable is mapped.
const struct mapping *address_space_find(const struct address_space *space, uint64_t address);

// The frame for stack_store_add. Pass a return address less one, and KERNEL_PID for the kernel's.
struct stack_frame address_spaces_frame(struct address_spaces *spaces, int pid, uint64_t address);
