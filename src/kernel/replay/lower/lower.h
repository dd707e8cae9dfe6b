// The steps from the language's module to one that is safe to run, in their order.
#pragma once

#include "kernel/module.h"
#include "kernel/replay/build.h"

#define PRIVATE_LIMIT_BYTES ((uint64_t)16 << 20)
#define LOCAL_LIMIT_BYTES ((uint64_t)64 << 20)
#define PROGRAM_VARIABLE_LIMIT_BYTES ((uint64_t)1 << 30)

// Lists the functions and the kernel's parameters, refuses what cannot be confined, and drops every
// promise that would let the optimizer remove a check.
bool lower_prepare(struct build *build, struct error *error);

// clang writes v.x by reading and writing all of v. Afterwards only x is touched.
void lower_components(struct build *build);

// For a site that has so lost its vector's alignment: where that vector starts. Else NULL.
LLVMValueRef lower_build_vector_start(struct build *build, const struct site *site,
                                      unsigned *alignment);

// Makes a region of each variable that cannot become a register.
bool lower_variables(struct build *build, struct error *error);

// Lists the sites, and which of the kernel's pointers may be written through.
void lower_find_sites(struct build *build);

// Sends each site through its region's bounds.
void lower_check_sites(struct build *build);

// Loops spend fuel, division never traps, and built-in functions learn their caller's place.
void lower_guard(struct build *build);

// Tells the calls of __hetscope_meet apart.
void lower_meetings(struct build *build);

// Adds the entry, optimizes, and loads the code.
bool lower_to_machine(struct build *build, struct error *error);

// A step of that: the barriers that were inlined into the entry return a continuation.
bool lower_barriers(struct build *build, LLVMValueRef entry, struct error *error);

// The host's triple and layout.
void lower_retarget(struct build *build);
bool lower_run_passes(struct build *build, const char *passes, struct error *error);

// The name under which a program-scope variable's contents are compiled. The caller frees it.
char *lower_contents_name(size_t variable);
