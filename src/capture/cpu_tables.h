// The stored tables of CPU sampling and of call stacks, whoever took them.
//
// Identifiers count from 1 in the order of their rows, and 0 means none. Names are looked up some
// time after a frame is seen, so in a capture that was cut short the last frames may have none.
#pragma once

#include "capture/schema.h"

enum {
    CPU_EVENT_ID,
    CPU_EVENT_NAME,
    CPU_EVENT_UNIT,           // of a sample's weight: "ns" or "events"
    CPU_EVENT_PERIOD,         // NULL where the kernel adjusts it to keep a frequency
    CPU_EVENT_INCLUDES_KERNEL // 0: what happened in the kernel has no samples
};
extern const struct stored_table cpu_events_table;

// What each event counted in all, written at the end. Where events took turns on the hardware,
// weights and counts are to be scaled by enabled over running.
enum {
    CPU_TOTAL_EVENT,
    CPU_TOTAL_COUNT,
    CPU_TOTAL_ENABLED,
    CPU_TOTAL_RUNNING
};
extern const struct stored_table cpu_totals_table;

// Nearly, but not strictly, in the order of time.
enum {
    SAMPLE_TIME,
    SAMPLE_PID,
    SAMPLE_TID,
    SAMPLE_CPU, // NULL where unknown
    SAMPLE_EVENT,
    SAMPLE_WEIGHT, // how much of the event it stands for
    SAMPLE_STACK,
    // These are NULL but for precise events that tell them.
    SAMPLE_DATA_ADDRESS,
    SAMPLE_LATENCY,     // cycles
    SAMPLE_DATA_SOURCE, // the kernel's union perf_mem_data_src
    SAMPLE_TRAITS       // enum sample_trait
};
extern const struct stored_table samples_table;

// What instruction-based sampling says of the one operation or fetch. These bits are in the file.
enum sample_trait {
    TRAIT_LOAD = 1 << 0,
    TRAIT_STORE = 1 << 1,
    TRAIT_BRANCH = 1 << 2,
    TRAIT_TAKEN = 1 << 3,
    TRAIT_MISPREDICTED = 1 << 4,
    TRAIT_FETCH = 1 << 5,
    TRAIT_CACHE_MISS = 1 << 6, // in the first level: data, or instructions for a fetch
    TRAIT_TLB_MISS = 1 << 7,   // likewise
};

// Stacks form a tree that grows from the outermost frame. A stack's identifier is that of the
// node of its innermost frame. A parent comes before its children.
enum {
    STACK_NODE_ID,
    STACK_NODE_PARENT,
    STACK_NODE_FRAME,
    STACK_NODE_MARKS // enum stack_mark, of the whole stack: a node has its parent's too
};
extern const struct stored_table stack_nodes_table;

// These bits are in the file.
enum stack_mark {
    STACK_COMPLETE = 1 << 0, // it reaches the thread's first frame
    STACK_GUESSED = 1 << 1,  // a caller was found without unwinding tables
    STACK_JOINED = 1 << 2,   // its outer part was read at another moment than its inner part
};

// An instruction, at the address that its module's ELF file gives it. A caller's address is its
// return address less one: inside the call instruction, not at its start.
enum {
    FRAME_ID,
    FRAME_MODULE,
    FRAME_ADDRESS
};
extern const struct stored_table frames_table;

// A frame's rows are adjacent: first the function that holds the instruction, then each one that
// was inlined there, inwards. The line is where that function is at: a call, but for the last.
// A frame with no symbol has no row.
enum {
    FRAME_SYMBOL_FRAME,
    FRAME_SYMBOL_FUNCTION,
    FRAME_SYMBOL_FILE,
    FRAME_SYMBOL_LINE // 0 where unknown
};
extern const struct stored_table frame_symbols_table;

// One row for a module, name and declaring file, be the function inlined, called or both.
enum {
    CODE_FUNCTION_ID,
    CODE_FUNCTION_MODULE,
    CODE_FUNCTION_NAME, // demangled
    CODE_FUNCTION_FILE
};
extern const struct stored_table code_functions_table;

// Files go by their path; the rest are [kernel], [vdso], [jit] and [unknown].
enum {
    MODULE_ID,
    MODULE_PATH,
    MODULE_BUILD_ID, // hexadecimal, or empty
    MODULE_MACHINE   // ELF's e_machine, or 0
};
extern const struct stored_table modules_table;

// The machine code of functions that samples fell in. A function may have several ranges, in any
// order; a large one with few samples has only those around them.
enum {
    CODE_FUNCTION,
    CODE_ADDRESS,
    CODE_BYTES
};
extern const struct stored_table code_table;

// The line table of that code: a row holds from its address to the function's next higher one.
// Inlined code has the line of the innermost function.
enum {
    CODE_LINE_FUNCTION,
    CODE_LINE_ADDRESS,
    CODE_LINE_FILE,
    CODE_LINE_NUMBER
};
extern const struct stored_table code_lines_table;

enum {
    SOURCE_FILE_ID,
    SOURCE_FILE_PATH
};
extern const struct stored_table source_files_table;

// Whole files that some frame has a line in, where they could be read.
enum {
    SOURCE_TEXT_FILE,
    SOURCE_TEXT_CONTENT,
    SOURCE_TEXT_IS_NEWER // than the binary, so its lines may have moved
};
extern const struct stored_table source_texts_table;

// A thread's state from this time on. A thread's own rows are in the order of time.
enum {
    SWITCH_TIME,
    SWITCH_PID,
    SWITCH_TID,
    SWITCH_CPU,
    SWITCH_STATE
};
extern const struct stored_table switches_table;

// These numbers are in the file.
enum thread_state {
    THREAD_UNKNOWN = 0, // recording was paused
    THREAD_RUNNING = 1,
    THREAD_READY = 2,   // new, or preempted
    THREAD_BLOCKED = 3, // until it runs again: the moment of its waking is not seen
    THREAD_EXITED = 4,
};

// Where a thread was seen blocked: the stack of the wait that spans this time. Threads are looked
// at every few milliseconds, so only some of the shorter waits have one.
enum {
    WAIT_TIME,
    WAIT_PID,
    WAIT_TID,
    WAIT_STACK
};
extern const struct stored_table waits_table;

// The lives of threads, and of processes where tid equals pid. Names are in thread_names.
enum {
    TASK_TIME,
    TASK_PID,
    TASK_TID,
    TASK_CHANGE,
    TASK_PARENT_PID // 0 where unknown
};
extern const struct stored_table tasks_table;

// These numbers are in the file.
enum task_change {
    TASK_FOUND = 1, // it was there when recording began
    TASK_STARTED = 2,
    TASK_EXECUTED = 3,
    TASK_EXITED = 4,
};
