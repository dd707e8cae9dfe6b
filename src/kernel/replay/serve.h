#pragma once

#include "base/error.h"

// Answers a replayer's requests on the standard input, until that closes.
bool replay_serve(struct error *error);
