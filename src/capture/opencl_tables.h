// The stored tables of an OpenCL trace, as raw as the agent saw them.
//
// `process` is a row of `processes`: one program image, since a pid outlives exec. An object is
// known by its process, its kind (api/kinds.h) and its number, which counts from 1 for each kind.
// Number 0 is no object. A call_id of 0 is a call that was not recorded: recording was paused, or
// the object was there before it began.
#pragma once

#include "api/kinds.h"
#include "capture/schema.h"

enum {
    PROCESS_ID,
    PROCESS_PID,
    PROCESS_PARENT_PID,
    PROCESS_TIME,
    PROCESS_NAME
};
extern const struct stored_table processes_table;

// Each function that the capture has a call of. `parameters` is what api/arguments.h needs to
// decode the calls' arguments, so captures do not depend on the call table of any one release.
enum {
    FUNCTION_ID,
    FUNCTION_API,
    FUNCTION_NAME,
    FUNCTION_PARAMETERS
};
extern const struct stored_table functions_table;

// Written on return, so a call made inside another comes first, and threads come in runs.
enum {
    CALL_ID, // from 1; rises with the start time within a thread
    CALL_PROCESS,
    CALL_TID,
    CALL_FUNCTION,
    CALL_START,
    CALL_DURATION, // NULL where it never returned
    CALL_STATUS,   // NULL where it never returned or the function has none
    CALL_STACK,    // 0 where unknown
    CALL_ARGUMENTS,
};
extern const struct stored_table calls_table;

// A row for each command that the driver accepted.
enum {
    COMMAND_PROCESS,
    COMMAND_SERIAL, // from 1 in each process
    COMMAND_CALL_ID,
    COMMAND_TID,
    COMMAND_FUNCTION,
    COMMAND_CALL_START, // repeated from the call, so that fitting the clocks reads no calls
    COMMAND_CALL_DURATION,
    COMMAND_KIND, // enum command_kind
    COMMAND_QUEUE,
    COMMAND_KERNEL,
    COMMAND_SOURCE_MEMORY, // the OBJECT_MEMORY that it reads, maps or migrates
    COMMAND_TARGET_MEMORY, // the one that it writes
    COMMAND_BYTES,         // NULL where it moves none, or the amount is unknown
    COMMAND_IS_BLOCKING,
    COMMAND_EVENT, // the event that the program asked for
    COMMAND_SHAPE, // of a kernel, in 64-bit words: global sizes, then local sizes (0 where the
                   // driver chooses), then offsets; each has a word for each dimension
    COMMAND_CONTENT_HASH, // of the bytes written, with --hash-transfers; else NULL
    COMMAND_WAITS,        // event numbers, in 64-bit words
};
extern const struct stored_table commands_table;

// A row once a command has finished, in any order and maybe in an earlier chunk than the command.
// A command without one was unfinished when the capture ended, or device times were off.
enum {
    TIMING_PROCESS,
    TIMING_SERIAL,
    TIMING_METHOD, // enum timing_method
    TIMING_STATUS,
    TIMING_QUEUED,       // on the device's clock
    TIMING_SUBMIT_DELAY, // each stamp less the one before; a driver may make these negative
    TIMING_START_DELAY,
    TIMING_DURATION,
};
extern const struct stored_table timings_table;

// kind      parent        related                  size   flags                  name
// platform                                                                       its name
// device    platform      parent device                   cl_device_type         its name
// context   first device
// queue     context       device                          the program's properties
// memory    context       the memory it is part of bytes  cl_mem_flags           Buffer, Image,
// Pipe svm       context                                bytes  cl_svm_mem_flags program   context
// source, binary, il,
//                                                                                built-in, linked
// kernel    program                                                              its name
// event, sampler and the others: nothing
enum {
    OBJECT_PROCESS,
    OBJECT_KIND,
    OBJECT_NUMBER,
    OBJECT_TIME,
    OBJECT_CALL_ID,
    OBJECT_PARENT,
    OBJECT_RELATED,
    OBJECT_SIZE,
    OBJECT_FLAGS,
    OBJECT_NAME,
};
extern const struct stored_table objects_table;

// The program gave up its last reference.
enum {
    RELEASE_PROCESS,
    RELEASE_KIND,
    RELEASE_NUMBER,
    RELEASE_TIME,
    RELEASE_CALL_ID
};
extern const struct stored_table releases_table;

// Text about an object. A program has `source`, and a HEADER_PROPERTY for each header.
// Platforms, devices and kernels have query results
// under the query's name, such as CL_DEVICE_MAX_COMPUTE_UNITS, numbers in decimal; an image has
// `shape`. For a kernel, `device` is the device that the value holds for; otherwise 0.
enum {
    PROPERTY_PROCESS,
    PROPERTY_KIND,
    PROPERTY_NUMBER,
    PROPERTY_DEVICE,
    PROPERTY_NAME,
    PROPERTY_VALUE,
};
extern const struct stored_table properties_table;

// A row for each device of each clBuildProgram, clCompileProgram and clLinkProgram.
enum {
    BUILD_PROCESS,
    BUILD_PROGRAM,
    BUILD_DEVICE,
    BUILD_CALL_ID,
    BUILD_STEP,     // build, compile or link
    BUILD_START,    // shared by the rows of one call
    BUILD_DURATION, // NULL for a program that was built before recording began
    BUILD_STATUS,   // cl_build_status
    BUILD_OPTIONS,
    BUILD_LOG,
};
extern const struct stored_table builds_table;

// Time that the agent held a thread: our cost, not the program's. It waited for room in a full
// ring, or else it was collecting device times or describing objects.
enum {
    STALL_PROCESS,
    STALL_TID,
    STALL_START,
    STALL_DURATION,
    STALL_IS_RING_FULL,
    STALL_IS_WAIT, // 1 where it is no cost of ours: a snapshot waited for the program's commands
};
extern const struct stored_table stalls_table;
