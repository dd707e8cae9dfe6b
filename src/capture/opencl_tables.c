#include "capture/opencl_tables.h"

// clang-format off
DEFINE_STORED_TABLE(processes_table, "processes",
    [PROCESS_ID] = {"id", STORED_SEQUENCE},
    [PROCESS_PID] = {"pid", STORED_INTEGER},
    [PROCESS_PARENT_PID] = {"parent_pid", STORED_INTEGER},
    [PROCESS_TIME] = {"time_ns", STORED_SEQUENCE},
    [PROCESS_NAME] = {"name", STORED_BYTES});

DEFINE_STORED_TABLE(functions_table, "api_functions",
    [FUNCTION_ID] = {"id", STORED_INTEGER},
    [FUNCTION_API] = {"api", STORED_BYTES},
    [FUNCTION_NAME] = {"name", STORED_BYTES},
    [FUNCTION_PARAMETERS] = {"parameters", STORED_BYTES});

DEFINE_STORED_TABLE(calls_table, "calls",
    [CALL_ID] = {"id", STORED_SEQUENCE},
    [CALL_PROCESS] = {"process", STORED_INTEGER},
    [CALL_TID] = {"tid", STORED_INTEGER},
    [CALL_FUNCTION] = {"function", STORED_INTEGER},
    [CALL_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [CALL_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION},
    [CALL_STATUS] = {"status", STORED_INTEGER},
    [CALL_STACK] = {"stack_id", STORED_INTEGER, ROLE_STACK},
    [CALL_ARGUMENTS] = {"arguments", STORED_BYTES});

DEFINE_STORED_TABLE(commands_table, "commands",
    [COMMAND_PROCESS] = {"process", STORED_INTEGER},
    [COMMAND_SERIAL] = {"serial", STORED_SEQUENCE},
    [COMMAND_CALL_ID] = {"call_id", STORED_SEQUENCE},
    [COMMAND_TID] = {"tid", STORED_INTEGER},
    [COMMAND_FUNCTION] = {"function", STORED_INTEGER},
    [COMMAND_CALL_START] = {"call_start_ns", STORED_SEQUENCE},
    [COMMAND_CALL_DURATION] = {"call_duration_ns", STORED_INTEGER},
    [COMMAND_KIND] = {"kind", STORED_INTEGER},
    [COMMAND_QUEUE] = {"queue", STORED_INTEGER},
    [COMMAND_KERNEL] = {"kernel", STORED_INTEGER},
    [COMMAND_SOURCE_MEMORY] = {"source_memory", STORED_INTEGER},
    [COMMAND_TARGET_MEMORY] = {"target_memory", STORED_INTEGER},
    [COMMAND_BYTES] = {"bytes", STORED_INTEGER},
    [COMMAND_IS_BLOCKING] = {"is_blocking", STORED_INTEGER},
    [COMMAND_EVENT] = {"event", STORED_SEQUENCE},
    [COMMAND_SHAPE] = {"shape", STORED_BYTES},
    [COMMAND_CONTENT_HASH] = {"content_hash", STORED_INTEGER},
    [COMMAND_WAITS] = {"waits", STORED_BYTES});

DEFINE_STORED_TABLE(timings_table, "timings",
    [TIMING_PROCESS] = {"process", STORED_INTEGER},
    [TIMING_SERIAL] = {"serial", STORED_SEQUENCE},
    [TIMING_METHOD] = {"method", STORED_INTEGER},
    [TIMING_STATUS] = {"status", STORED_INTEGER},
    [TIMING_QUEUED] = {"queued_ns", STORED_SEQUENCE},
    [TIMING_SUBMIT_DELAY] = {"submit_delay_ns", STORED_SEQUENCE},
    [TIMING_START_DELAY] = {"start_delay_ns", STORED_SEQUENCE},
    [TIMING_DURATION] = {"duration_ns", STORED_INTEGER});

DEFINE_STORED_TABLE(objects_table, "objects",
    [OBJECT_PROCESS] = {"process", STORED_INTEGER},
    [OBJECT_KIND] = {"kind", STORED_INTEGER},
    [OBJECT_NUMBER] = {"number", STORED_SEQUENCE},
    [OBJECT_TIME] = {"time_ns", STORED_SEQUENCE},
    [OBJECT_CALL_ID] = {"call_id", STORED_SEQUENCE},
    [OBJECT_PARENT] = {"parent", STORED_INTEGER},
    [OBJECT_RELATED] = {"related", STORED_INTEGER},
    [OBJECT_SIZE] = {"size_bytes", STORED_INTEGER},
    [OBJECT_FLAGS] = {"flags", STORED_INTEGER},
    [OBJECT_NAME] = {"name", STORED_BYTES});

DEFINE_STORED_TABLE(releases_table, "releases",
    [RELEASE_PROCESS] = {"process", STORED_INTEGER},
    [RELEASE_KIND] = {"kind", STORED_INTEGER},
    [RELEASE_NUMBER] = {"number", STORED_SEQUENCE},
    [RELEASE_TIME] = {"time_ns", STORED_SEQUENCE},
    [RELEASE_CALL_ID] = {"call_id", STORED_SEQUENCE});

DEFINE_STORED_TABLE(properties_table, "properties",
    [PROPERTY_PROCESS] = {"process", STORED_INTEGER},
    [PROPERTY_KIND] = {"kind", STORED_INTEGER},
    [PROPERTY_NUMBER] = {"number", STORED_SEQUENCE},
    [PROPERTY_DEVICE] = {"device", STORED_INTEGER},
    [PROPERTY_NAME] = {"name", STORED_BYTES},
    [PROPERTY_VALUE] = {"value", STORED_BYTES});

DEFINE_STORED_TABLE(builds_table, "builds",
    [BUILD_PROCESS] = {"process", STORED_INTEGER},
    [BUILD_PROGRAM] = {"program", STORED_SEQUENCE},
    [BUILD_DEVICE] = {"device", STORED_INTEGER},
    [BUILD_CALL_ID] = {"call_id", STORED_SEQUENCE},
    [BUILD_STEP] = {"step", STORED_BYTES},
    [BUILD_START] = {"start_ns", STORED_SEQUENCE},
    [BUILD_DURATION] = {"duration_ns", STORED_INTEGER},
    [BUILD_STATUS] = {"status", STORED_INTEGER},
    [BUILD_OPTIONS] = {"options", STORED_BYTES},
    [BUILD_LOG] = {"log", STORED_BYTES});

DEFINE_STORED_TABLE(stalls_table, "stalls",
    [STALL_PROCESS] = {"process", STORED_INTEGER},
    [STALL_TID] = {"tid", STORED_INTEGER},
    [STALL_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [STALL_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION},
    [STALL_IS_RING_FULL] = {"is_ring_full", STORED_INTEGER},
    [STALL_IS_WAIT] = {"is_wait", STORED_INTEGER});
// clang-format on
