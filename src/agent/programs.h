#pragma once

#include "agent/call.h"

// The source and the last build of a program that was made before we came.
void programs_describe_earlier(const struct call *call, const struct object *program);
