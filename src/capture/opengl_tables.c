#include "capture/opengl_tables.h"

// clang-format off
DEFINE_STORED_TABLE(work_table, "opengl_work",
    [WORK_PROCESS] = {"process", STORED_INTEGER},
    [WORK_CONTEXT] = {"context", STORED_INTEGER},
    [WORK_SERIAL] = {"serial", STORED_SEQUENCE},
    [WORK_KIND] = {"kind", STORED_INTEGER},
    [WORK_CALL_ID] = {"call_id", STORED_SEQUENCE},
    [WORK_TID] = {"tid", STORED_INTEGER},
    [WORK_FUNCTION] = {"function", STORED_INTEGER},
    [WORK_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [WORK_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION},
    [WORK_MODE] = {"mode", STORED_INTEGER},
    [WORK_VERTICES] = {"vertices", STORED_INTEGER},
    [WORK_INSTANCES] = {"instances", STORED_INTEGER},
    [WORK_CALLS] = {"calls", STORED_INTEGER},
    [WORK_REDUNDANT_CALLS] = {"redundant_calls", STORED_INTEGER},
    [WORK_NAME] = {"name", STORED_BYTES});

DEFINE_STORED_TABLE(work_times_table, "opengl_times",
    [WORK_TIME_PROCESS] = {"process", STORED_INTEGER},
    [WORK_TIME_CONTEXT] = {"context", STORED_INTEGER},
    [WORK_TIME_SERIAL] = {"serial", STORED_SEQUENCE},
    [WORK_TIME_START] = {"start_ns", STORED_SEQUENCE, ROLE_TIME},
    [WORK_TIME_DURATION] = {"duration_ns", STORED_INTEGER, ROLE_DURATION});
// clang-format on
