// What the debugger knows of a kernel's source: where it can stop, and what names mean there.
// OpenCL C has no recursion, so each variable has one pointer, the same in every work-item.
#pragma once

#include "expression/expression.h"
#include "kernel/replay/build.h"

#define NO_VARIABLE UINT32_MAX

struct outline_function {
    const char *name;
    struct replay_place place;
    int64_t last_line;
    uint32_t result; // the variable that holds what it last returned, or NO_VARIABLE
};

// Where a work-item is about to run some code of a line. Stops are numbered in the order of the
// code.
struct outline_stop {
    struct replay_place place;
    uint32_t function;
    uint32_t scope;
    uint32_t loop;     // the innermost; 0 for none
    bool is_breakable; // not where a statement of several lines comes back to its first
    bool is_return;    // just after a call, for what the rest of the line does; steps pass it by
    bool is_end;       // of the kernel
};

struct outline_variable {
    const char *name; // "" for a function's result
    const struct datatype *type;
    uint64_t pointer; // 0 where it lies in code that cannot run
    int64_t line;
    uint32_t scope;        // 0 is the program's
    uint32_t first_stop;   // that can see it
    uint32_t settled_stop; // from this one on it never changes; UINT32_MAX where it may
    bool is_argument;
};

struct outline_macro {
    const char *name;
    struct expression_macro definition;
    int64_t line; // 0 unless the name is defined more than once
};

struct outline_name {
    const char *name;
    struct expression_name meaning; // a type or an enum's constant
};

struct outline {
    const struct snapshot *snapshot;
    ARRAY(struct outline_function) functions;
    ARRAY(struct outline_stop) stops;
    ARRAY(struct outline_variable) variables;
    ARRAY(uint32_t) outer_scopes; // of each scope
    ARRAY(uint32_t) outer_loops;
    ARRAY(struct outline_macro) macros;
    ARRAY(struct outline_name) names;
    uint32_t kernel;
    // It has atomic or volatile accesses beyond local memory, so a group may depend on earlier
    // ones.
    bool is_ordered;
    struct arena arena;

    // These last only until the build is compiled.
    LLVMContextRef context;
    struct map scope_numbers;
    struct map types;
};

// Reads the build's debug information, and adds the probes' calls.
void outline_read(struct outline *outline, struct build *build);

// A source or a header, or NULL.
const struct snapshot_file *outline_file(const struct outline *outline, const char *name);

// Void where debug information has none.
const struct datatype *outline_parameter_type(const struct outline *outline,
                                              const struct build *build, size_t number);

// These take metadata.
uint32_t outline_scope(struct outline *outline, LLVMValueRef scope);
const struct datatype *outline_type(struct outline *outline, LLVMValueRef type);

// Adds the stops and loops of the last of `functions`. `declarations` maps a call of
// llvm.dbg.declare to the number of its variable, and `settling` the one store to a variable.
void outline_add_stops(struct outline *outline, struct build *build, LLVMValueRef function,
                       const struct map *declarations, const struct map *settling);
