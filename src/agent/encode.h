// Writes a call's inputs as api/signature.h lays them out.
#pragma once

#include "agent/binding.h"
#include "agent/thread.h"

// Gives the end of the words, which always fit in a record.
uint64_t *encode_inputs(struct thread *thread, const struct plan *plan, const uint64_t *frame,
                        uint64_t *out);

uint64_t encode_object(uint64_t handle, enum object_kind kind);

// These write a list, as api/signature.h lays it out, and give its end. Any address will do.
uint64_t *encode_numbers(struct thread *thread, uint64_t address, size_t count, size_t item_bytes,
                         size_t limit, uint64_t *out);
uint64_t *encode_bytes(struct thread *thread, uint64_t address, size_t size, uint64_t *out);
uint64_t *encode_text(struct thread *thread, uint64_t address, uint64_t *out);
