#include "capture/cpu_tables.h"

#include "base/macros.h"

// clang-format off
DEFINE_STORED_TABLE(cpu_events_table, "cpu_events",
    [CPU_EVENT_ID] = {"id", STORED_SEQUENCE},
    [CPU_EVENT_NAME] = {"name", STORED_BYTES},
    [CPU_EVENT_UNIT] = {"unit", STORED_BYTES},
    [CPU_EVENT_PERIOD] = {"period", STORED_INTEGER},
    [CPU_EVENT_INCLUDES_KERNEL] = {"includes_kernel", STORED_INTEGER});

DEFINE_STORED_TABLE(cpu_totals_table, "cpu_totals",
    [CPU_TOTAL_EVENT] = {"event", STORED_INTEGER},
    [CPU_TOTAL_COUNT] = {"count", STORED_INTEGER},
    [CPU_TOTAL_ENABLED] = {"enabled_ns", STORED_INTEGER},
    [CPU_TOTAL_RUNNING] = {"running_ns", STORED_INTEGER});

DEFINE_STORED_TABLE(samples_table, "cpu_samples",
    [SAMPLE_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [SAMPLE_PID] = {"pid", STORED_INTEGER},
    [SAMPLE_TID] = {"tid", STORED_INTEGER},
    [SAMPLE_CPU] = {"cpu", STORED_INTEGER},
    [SAMPLE_EVENT] = {"event", STORED_INTEGER},
    [SAMPLE_WEIGHT] = {"weight", STORED_INTEGER},
    [SAMPLE_STACK] = {"stack", STORED_INTEGER, ROLE_STACK},
    [SAMPLE_DATA_ADDRESS] = {"data_address", STORED_INTEGER},
    [SAMPLE_LATENCY] = {"latency_cycles", STORED_INTEGER},
    [SAMPLE_DATA_SOURCE] = {"data_source", STORED_INTEGER},
    [SAMPLE_TRAITS] = {"traits", STORED_INTEGER});

DEFINE_STORED_TABLE(stack_nodes_table, "stack_nodes",
    [STACK_NODE_ID] = {"id", STORED_SEQUENCE},
    [STACK_NODE_PARENT] = {"parent", STORED_SEQUENCE},
    [STACK_NODE_FRAME] = {"frame", STORED_INTEGER},
    [STACK_NODE_MARKS] = {"marks", STORED_INTEGER});

DEFINE_STORED_TABLE(frames_table, "frames",
    [FRAME_ID] = {"id", STORED_SEQUENCE},
    [FRAME_MODULE] = {"module", STORED_INTEGER},
    [FRAME_ADDRESS] = {"address", STORED_INTEGER});

DEFINE_STORED_TABLE(frame_symbols_table, "frame_symbols",
    [FRAME_SYMBOL_FRAME] = {"frame", STORED_SEQUENCE},
    [FRAME_SYMBOL_FUNCTION] = {"function", STORED_INTEGER},
    [FRAME_SYMBOL_FILE] = {"file", STORED_INTEGER},
    [FRAME_SYMBOL_LINE] = {"line", STORED_INTEGER});

DEFINE_STORED_TABLE(code_functions_table, "code_functions",
    [CODE_FUNCTION_ID] = {"id", STORED_SEQUENCE},
    [CODE_FUNCTION_MODULE] = {"module", STORED_INTEGER},
    [CODE_FUNCTION_NAME] = {"name", STORED_BYTES},
    [CODE_FUNCTION_FILE] = {"file", STORED_INTEGER});

DEFINE_STORED_TABLE(modules_table, "modules",
    [MODULE_ID] = {"id", STORED_SEQUENCE},
    [MODULE_PATH] = {"path", STORED_BYTES},
    [MODULE_BUILD_ID] = {"build_id", STORED_BYTES},
    [MODULE_MACHINE] = {"machine", STORED_INTEGER});

DEFINE_STORED_TABLE(code_table, "code",
    [CODE_FUNCTION] = {"function", STORED_INTEGER},
    [CODE_ADDRESS] = {"address", STORED_INTEGER},
    [CODE_BYTES] = {"bytes", STORED_BYTES});

DEFINE_STORED_TABLE(code_lines_table, "code_lines",
    [CODE_LINE_FUNCTION] = {"function", STORED_SEQUENCE},
    [CODE_LINE_ADDRESS] = {"address", STORED_SEQUENCE},
    [CODE_LINE_FILE] = {"file", STORED_INTEGER},
    [CODE_LINE_NUMBER] = {"line", STORED_SEQUENCE});

DEFINE_STORED_TABLE(source_files_table, "source_files",
    [SOURCE_FILE_ID] = {"id", STORED_SEQUENCE},
    [SOURCE_FILE_PATH] = {"path", STORED_BYTES});

DEFINE_STORED_TABLE(source_texts_table, "source_texts",
    [SOURCE_TEXT_FILE] = {"file", STORED_INTEGER},
    [SOURCE_TEXT_CONTENT] = {"text", STORED_BYTES},
    [SOURCE_TEXT_IS_NEWER] = {"is_newer", STORED_INTEGER});

DEFINE_STORED_TABLE(switches_table, "thread_switches",
    [SWITCH_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [SWITCH_PID] = {"pid", STORED_INTEGER},
    [SWITCH_TID] = {"tid", STORED_INTEGER},
    [SWITCH_CPU] = {"cpu", STORED_INTEGER},
    [SWITCH_STATE] = {"state", STORED_INTEGER});

DEFINE_STORED_TABLE(waits_table, "thread_waits",
    [WAIT_TIME] = {"time_ns", STORED_SEQUENCE, ROLE_TIME},
    [WAIT_PID] = {"pid", STORED_INTEGER},
    [WAIT_TID] = {"tid", STORED_INTEGER},
    [WAIT_STACK] = {"stack", STORED_INTEGER, ROLE_STACK});

DEFINE_STORED_TABLE(tasks_table, "tasks",
    [TASK_TIME] = {"time_ns", STORED_SEQUENCE},
    [TASK_PID] = {"pid", STORED_INTEGER},
    [TASK_TID] = {"tid", STORED_INTEGER},
    [TASK_CHANGE] = {"change", STORED_INTEGER},
    [TASK_PARENT_PID] = {"parent_pid", STORED_INTEGER});
// clang-format on
