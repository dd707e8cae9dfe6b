// A replay's result or failure, as it passes from the worker to its client.
#pragma once

#include "replay/replay.h"

// Any contents of memory follow it.
void answer_encode(const struct replay_result *result, struct buffer *out);
void answer_encode_failure(const struct error *error, struct buffer *out);

// From the result's own `storage`.
bool answer_decode(struct replay_result *result, struct error *error);
