// What passes between the agent, inside a program, and the recorder.
//
// The agent makes all shared memory and hands it over through a socket that it closes at once, so
// it holds no descriptor that the program could close, and what it wrote outlives the program.
//   hello   brings the control page; the answer brings the doorbells
//   ring    brings one thread's ring; there is no answer
// The recorder trusts nothing that it reads there: a program may scribble on any of it.
#pragma once

#include "base/processor.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>

// An agent is never unloaded, so a newer recorder may meet it. The first two fields of a message
// stay as they are in every version.
#define PROTOCOL_VERSION 1

// Holds "SOCKET:TOKEN:OPTIONS": a name in the abstract namespace; a secret, since anyone can list
// those names; and options in hexadecimal, which so hold even if the recorder is slow to answer.
#define ADDRESS_VARIABLE "HETSCOPE_AGENT"
#define SOCKET_NAME_BYTES 32
#define TOKEN_BYTES 32

struct recorder_address {
    char socket_name[SOCKET_NAME_BYTES + 1];
    char token[TOKEN_BYTES + 1];
    uint32_t options; // enum link_option
};

enum message_kind {
    MESSAGE_HELLO = 1,
    MESSAGE_WELCOME,
    MESSAGE_RING,
    MESSAGE_KERNEL = 8, // these three are in parcels.h
    MESSAGE_SNAPSHOT,
    MESSAGE_RESULT,
    MESSAGE_STOP = 16 // protocol/stop.h
};

struct message {
    uint32_t version;
    uint32_t kind;
    char token[TOKEN_BYTES];
    int32_t pid; // as the program sees it, which may be in a namespace
    int32_t parent_pid;
    uint64_t link_id; // the same in a hello and its rings
    char program[256];
};

enum link_mode {
    MODE_UNLINKED,
    MODE_RECORDING,
    MODE_PAUSED, // objects are described; calls and commands are not recorded
    MODE_ENDED,
};

enum link_option {
    LINK_SKIPS_DEVICE_TIMES = 1 << 0,
    LINK_KEEPS_VALUES = 1 << 1,
    LINK_HASHES_TRANSFERS = 1 << 2,
    LINK_SKIPS_OPENCL = 1 << 3, // markers only
    LINK_COUNTS_TICKS = 1 << 4, // times are the processor's ticks, not CAPTURE_CLOCK's nanoseconds
    LINK_KEEPS_STACKS = 1 << 5,
    LINK_DEBUGGED = 1 << 16,
    LINK_TRACKS_OBJECTS = 1 << 8, // kernels' arguments, and all else that a snapshot needs
    LINK_TAKES_SNAPSHOTS = 1 << 9,
    LINK_TRACES_OPENGL = 1 << 12,
};

enum request_kind {
    REQUEST_NONE,
    REQUEST_FINISH, // collect the times of finished commands, end, and undo an attach
};

struct control_page {
    // Written by the recorder.
    alignas(PAGE_BYTES) atomic_uint mode;

    // To ask, the recorder sets `request_kind` and raises `request_number`; the agent's service
    // thread does the work and sets `reply_number` to match. Both numbers are futexes.
    alignas(CACHE_LINE_BYTES) atomic_uint request_kind;
    atomic_uint request_number;
    atomic_uint heartbeat; // rises at each flush

    // Written by the agent.
    alignas(CACHE_LINE_BYTES) atomic_uint reply_number;
    atomic_uint is_serving;
    atomic_uint pauses_itself;
    atomic_ullong dropped_calls;
    atomic_ullong dropped_details; // commands, times, objects and markers
};

// Each of the recorder's drain threads sleeps on one.
#define DOORBELL_COUNT (PAGE_BYTES / CACHE_LINE_BYTES)
enum {
    DOORBELL_AWAKE,
    DOORBELL_ASLEEP,
    DOORBELL_RUNG
};

struct doorbell {
    alignas(CACHE_LINE_BYTES) atomic_uint state;
    atomic_uint progress; // rises while the thread drains, whichever ring
};

// A ring's memory is this page, then a power of two of bytes, then RECORD_BYTES_LIMIT more: a
// record never wraps, but runs on past the end. Positions count bytes and never wrap.
struct ring_header {
    alignas(PAGE_BYTES) atomic_ullong head;           // the agent has written up to here
    alignas(2 * CACHE_LINE_BYTES) atomic_ullong tail; // the recorder has read up to here
    atomic_uint doorbell;
};

#define RECORD_BYTES_LIMIT 16384
#define RING_BYTES ((uint64_t)4 << 20)
#define RING_BYTES_MINIMUM ((uint64_t)64 << 10)
#define RING_OVERHEAD_BYTES (sizeof(struct ring_header) + RECORD_BYTES_LIMIT)
