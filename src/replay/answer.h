// A replay's result or failure, as it passes from the worker to its client.
#pragma once

#include "base/cursor.h"
#include "replay/replay.h"

// Any contents of memory follow it.
void answer_encode(const struct replay_result *result, struct buffer *out);
void answer_encode_failure(const struct error *error, struct buffer *out);

// Reads the start of any answer, the stepper's too. False where that is a failure.
bool answer_decode_status(struct cursor *cursor, struct error *error);

// From the result's own `storage`.
bool answer_decode(struct replay_result *result, struct error *error);
