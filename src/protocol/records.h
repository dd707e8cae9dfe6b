// What a ring holds. A record is a header and whole 64-bit words. Its text, if it has any, comes
// before it in RECORD_TEXT pieces; several strings are joined by NULs.
#pragma once

#include <stdint.h>

// Far from 0 and from each other's usual corruptions, so that scribbles are noticed.
enum record_type {
    RECORD_ENTER = 0xa1, // value: site. Ticks, then inputs. Published before the driver is called.
    RECORD_EXIT,         // value: status or NO_STATUS. Ticks, then outputs.
    RECORD_TEXT,         // value: bytes in this piece
    RECORD_THREAD,       // value: tid, for all that follows. Ticks. Text: its name.
    RECORD_SITE,     // value: site. The caller's ELF address. Text: function, parameters, module.
    RECORD_COMMAND,  // value: dimensions. struct command_record, the shape, then the waits.
    RECORD_TIMING,   // value: status. struct timing_record.
    RECORD_OBJECT,   // value: kind. struct object_record. Text: its name.
    RECORD_RELEASE,  // value: kind. struct release_record.
    RECORD_PROPERTY, // value: kind. struct property_record. Text: name, value.
    RECORD_BUILD,    // value: status. struct build_record. Text: step, options, log.
    RECORD_STALL,    // value: enum stall_cause. Ticks at its start and end.
    RECORD_GAP,      // value: whether it is OpenGL's. Text: reason, remedy.
    RECORD_MARKER_BEGIN, // Ticks. Text: its name.
    RECORD_MARKER_END,   // Ticks.
    RECORD_PAUSE,        // value: 1 to pause, 0 to resume
    RECORD_CODE,         // value: its place in the list of all. struct code_record. Text: the file.
    RECORD_STACK,      // value: the next call's site. struct stack_record. Text: the stack's bytes.
    RECORD_WORK,       // value: enum work_kind. struct work_record. Text: a debug group's name.
    RECORD_WORK_TIMES, // struct work_clock, then a struct work_time for each.
};

// Of records other than ENTER and EXIT, whose `flags` is how many calls the call is nested in.
enum record_flag {
    FLAG_HAS_TEXT = 1 << 0,
    FLAG_FIRST_PIECE = 1 << 1,
    FLAG_OF_LAST_CALL = 1 << 2, // it belongs to the call of the last EXIT
};

enum stall_cause {
    STALL_FOR_OWN_WORK,
    STALL_FOR_RING,
    STALL_FOR_PROGRAM, // a snapshot waited for the program's commands
};

struct record_header {
    uint8_t type;
    uint8_t flags;
    uint16_t word_count; // with this header
    uint32_t value;
};

#define NO_DRIVER_REMEDY                                                                           \
    "install your device's driver, or pocl-opencl-icd for the CPU; `hetscope info` lists those "   \
    "found"

#define NO_STATUS INT32_MAX
#define NESTING_LIMIT 32
#define SITE_LIMIT 2048
#define TEXT_BYTES_LIMIT ((size_t)64 << 20)

struct command_record {
    uint64_t serial;
    uint64_t kind;
    uint64_t queue;
    uint64_t kernel;
    uint64_t source_memory;
    uint64_t target_memory;
    int64_t bytes; // INT64_MIN for none
    uint64_t is_blocking;
    uint64_t event;
    int64_t content_hash; // INT64_MIN for none
};

struct timing_record {
    uint64_t serial;
    uint64_t method;
    uint64_t stamps[4]; // queued, submitted, started, ended
};

struct object_record {
    uint64_t number;
    uint64_t ticks;
    uint64_t parent;
    uint64_t related;
    int64_t size_bytes; // INT64_MIN for none
    uint64_t flags;
};

struct release_record {
    uint64_t number;
    uint64_t ticks;
};

struct property_record {
    uint64_t number;
    uint64_t device;
};

struct build_record {
    uint64_t program;
    uint64_t device;
    uint64_t start_ticks;
    uint64_t end_ticks; // 0 where the build was not seen
};

struct code_record {
    uint64_t start;
    uint64_t size_bytes;
    uint64_t file_offset;
};

struct stack_record {
    uint64_t return_address;
    uint64_t stack_pointer;
    uint64_t frame_pointer;
};

struct work_record {
    uint64_t serial; // within the context; 0 where it is not timed
    uint64_t context;
    uint64_t start_ticks; // of glBegin, where it took several calls; else 0
    int64_t mode;         // these three are INT64_MIN where unknown
    int64_t vertices;
    int64_t instances;
    uint64_t calls; // in the context since its last record; INT64_MIN after a lost one
    uint64_t redundant_calls;
};

// One moment on both clocks.
struct work_clock {
    uint64_t context;
    uint64_t ticks;
    uint64_t stamp;
};

struct work_time {
    uint64_t serial;
    uint64_t stamps[2];
};
