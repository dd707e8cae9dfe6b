// Decodes a recorded call's arguments: 64-bit words, laid out as its function's `parameters` say.
// Both come from a capture, so neither is trusted.
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

struct signature;

struct signature *signature_parse(const char *parameters);
void signature_free(struct signature *signature);

// Appends text such as `command_queue=Queue#1, blocking_read=CL_TRUE, size=4096`, and what the
// call made, as in ` -> Buffer#3`.
void arguments_format(const struct signature *signature, const void *data, size_t size,
                      struct buffer *out);

// The word of the parameter with this name, as in the Khronos headers: a number, flags, an
// address, or an object's number. "result" is the object or address that the call returned.
// Of a list, the first item. A kernel argument is found only where it is a memory object.
bool arguments_find(const struct signature *signature, const void *data, size_t size,
                    const char *name, uint64_t *value);
