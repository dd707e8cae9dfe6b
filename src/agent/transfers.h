// What a command that is no kernel moves.
#pragma once

#include "agent/call.h"

// Fills in the command's memory objects, bytes and content hash. The call has succeeded.
void transfers_measure(const struct call *call, struct command_record *command);

// Remembers a mapping's size, which its unmap command does not state.
void transfers_note_mapping(const struct call *call);
