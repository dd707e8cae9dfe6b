// Asks the driver about objects. `get_info` is a clGet...Info function, or NULL where it lacks one.
#pragma once

#include "agent/binding.h"
#include "agent/objects.h"
#include "agent/thread.h"

// 0 where there is no answer.
uint64_t properties_ask_number(void *get_info, void *handle, cl_uint query, size_t size_bytes);

// The caller frees it. NULL where there is no answer.
char *properties_ask_text(void *get_info, void *handle, cl_uint query);

// The same for a query that takes a device too.
char *properties_ask_device_text(void *get_info, void *handle, cl_device_id device, cl_uint query);

// Whether the driver takes the handle for an object of this kind.
bool properties_is_valid(const cl_icd_dispatch *driver, void *handle, enum object_kind kind);

// The devices of a program, up to `limit`. Gives their number.
size_t properties_program_devices(const cl_icd_dispatch *driver, cl_program program,
                                  cl_device_id *devices, size_t limit);

void properties_write(struct thread *thread, const struct object *object, uint64_t device_number,
                      const char *name, struct text value);

// What analysis wants to know of a platform, a device, a kernel or an image.
void properties_write_all(struct thread *thread, const cl_icd_dispatch *driver,
                          const struct object *object);

#define DEVICE_LIMIT 64
