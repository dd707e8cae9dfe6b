// What passes between the debugger and a thread of the program that has stopped for it.
//
// The thread connects to the recorder and sends MESSAGE_STOP, and the recorder hands the connection
// to the debugger. The thread sends a report and then serves requests until it is told to go on. A
// closed connection means the same, so a debugger that dies leaves no thread standing.
#pragma once

#include "protocol/protocol.h"
#include "protocol/records.h"

enum stop_flag {
    STOPS_AT_EVERY_CALL = 1 << 0,
    STOPS_AT_ERRORS = 1 << 1,
    // These are marks too: the agent knows which of OpenGL's calls have them.
    STOPS_AT_DRAWS = 1 << 8,
    STOPS_AT_FRAMES = 1 << 9, // before the call that ends one
    STOPS_AT_DEPRECATED = 1 << 10,
    STOPS_AT_REDUNDANT = 1 << 11,
    STOPS_AT_MESSAGES = 1 << 12, // after a call that made debug output
};

// Which calls are worth a stop; the debugger has the last word on each. One serves all processes.
struct stop_page {
    alignas(PAGE_BYTES) atomic_uint flags;
    atomic_uint generation; // odd while the lists change
    // Patterns for fnmatch, each with its NUL, up to an empty one.
    char functions[4000];
    char kernels[4000];

    // One more pattern, whose next hits are to pass without a stop. The low half of `passes` counts
    // them down, and the high half is the generation that they belong to.
    atomic_ullong passes;
    uint32_t is_passed_kernel;
    char passed[128];
};

enum stop_moment {
    STOP_FIRST_CALL = 1, // of the process, which lacks the page: that comes with the resume
    STOP_BEFORE_CALL,
    STOP_AFTER_CALL,
};

struct stop_report {
    uint32_t moment;
    int32_t tid;       // as the program sees it
    uint32_t is_named; // the page asks for it, other than by STOPS_AT_EVERY_CALL
    uint32_t is_failed;
    int64_t status;         // after the call; NO_STATUS where it has none
    uint64_t kernel_number; // 0 unless the call is a dispatch
    uint64_t postponed;     // see ASK_SNAPSHOT; else 0
    struct stack_record caller;
    uint64_t marks;    // enum stop_flag
    char message[512]; // with STOPS_AT_MESSAGES
    char api[16];
    char function[128];
    char kernel[256];
    char parameters[1024]; // with the words, for api/arguments.h
    uint64_t word_count;
    uint64_t words[RECORD_BYTES_LIMIT / sizeof(uint64_t)];
};

enum stop_request_kind {
    ASK_RESUME = 1,  // the only one without a reply
    ASK_FINISH_CALL, // resumes; the report from after the call follows on this connection
    // Of the dispatch that the thread stands before. Words: may it lack source; the patience where
    // it may be behind a user event. One that cannot start yet is refused, with a number in the
    // reply's first word. Once it can, a thread reports it again, before the device gets it, as
    // `postponed`.
    ASK_SNAPSHOT,
    ASK_DEVICE_RESULT, // after that call: waits for the kernel, and completes the snapshot
    ASK_MEMORY,        // words: an object's kind and number, and how long to wait for the commands
    // under way; the reply's first word counts those that did not finish
    ASK_ARGUMENTS,   // words: a kernel's number
    ASK_GL_CONTENTS, // these three are in protocol/stop_opengl.h
    ASK_GL_STATE,
    ASK_GL_UNIFORMS,
    STOP_REQUEST_KIND_COUNT,
};

struct stop_request {
    uint64_t kind;
    int64_t patience_ns; // with the device
    uint64_t words[6];
};

// The answer to ASK_ARGUMENTS is as many of these as the reply's first word says.
struct stop_argument {
    uint32_t is_set;
    uint32_t kind; // enum snapshot_argument_kind
    uint64_t size_bytes;
    uint64_t object_kind;
    uint64_t number;
    uint8_t value[128]; // its first bytes
};

// Bulk data comes with it, as shared memory.
struct stop_reply {
    char reason[512]; // empty for success
    char remedy[256];
    uint64_t words[32];
};
