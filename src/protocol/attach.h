// What the injector passes to hetscope_agent_attach, in a process that it has stopped.
#pragma once

#include "protocol/protocol.h"

#define ATTACH_FUNCTION "hetscope_agent_attach"

struct attach_request {
    uint32_t version;
    struct recorder_address address;
};

// These numbers stay as they are in every version.
enum attach_answer {
    ATTACH_STARTED = 1, // a hello follows
    ATTACH_OTHER_VERSION = 2,
    ATTACH_BUSY = 3,            // another recorder has the process
    ATTACH_STILL_DETACHING = 4, // ask again in a moment
    ATTACH_NO_RESOURCES = 5,
};
