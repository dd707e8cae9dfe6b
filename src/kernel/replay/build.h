// A kernel, instrumented for one tool and compiled for the host. It serves any dispatch.
#pragma once

#include "base/intern.h"
#include "kernel/language/language.h"
#include "kernel/language/sharing.h"
#include "replay/compare.h"
#include "replay/replay.h"

#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

struct item;
struct tool;

// Runs a work-item on. Gives its next continuation, or NULL once it has ended.
typedef void *continuation(struct item *item);

struct parameter {
    const char *name;
    struct element_type element; // of what it points to
    uint64_t value_bytes;        // 0 for a pointer
    int space;
    bool is_copied; // a struct, which is passed as a pointer to a region
    bool may_be_written;
};

// One that lives in memory, and so is a region. The others have become registers.
struct variable {
    const char *name;
    int space;
    uint64_t size_bytes;
    uint64_t element_bytes;
    uintptr_t start;        // within private or local memory; for the other spaces, an address
    struct sharing sharing; // of one in global memory
};

enum site_kind {
    SITE_READ,
    SITE_WRITE,
    SITE_UPDATE, // atomic
};

// An access to memory. A memcpy has two, the read first.
struct site {
    uint32_t place; // 0 in a built-in function, where the work-item's `place` holds
    uint32_t alignment;
    uint64_t size_bytes; // 0 where it varies
    uint8_t kind;
    uint8_t space; // of the pointer's type; SPACE_PRIVATE may be generic
    bool is_atomic;
    bool is_acquiring;
    bool is_guess;    // a plain read that an atomic update then puts right
    bool is_exchange; // an update that works whatever was there
    bool is_copy;     // of a struct or an array, padding and all
    bool is_internal; // to a built-in function's own table or variable
    bool is_generic;
    // These last only until the build is compiled.
    LLVMValueRef instruction;
    unsigned operand;
};

struct build {
    const struct tool *tool;
    void *tool_data;
    ARRAY(struct replay_place) places; // the first is the unknown one
    ARRAY(struct parameter) parameters;
    ARRAY(struct variable) variables;
    ARRAY(struct site) sites;
    uint64_t private_bytes;
    uint64_t local_bytes;
    uint64_t largest_access_bytes;
    uint64_t required_size[3]; // zeros where the kernel asks for none
    bool flushes_denormals;
    void *(*entry)(struct item *item, const void *const *arguments); // gives a continuation
    struct arena arena;
    struct intern_set files;
    struct map place_numbers;
    LLVMOrcLLJITRef jit;

    // These last only until it is compiled.
    const struct snapshot *snapshot;
    LLVMContextRef context;
    LLVMModuleRef module;
    LLVMModuleRef program; // all of it, once that is needed
    LLVMTargetDataRef layout;
    LLVMBuilderRef builder;
    LLVMValueRef kernel;
    ARRAY(LLVMValueRef) functions; // each after all that it calls
};

// Compiles the snapshot's kernel, unless it is among those used last; `compile_ns` is then 0. The
// build holds until the next call.
bool build_find(const struct tool *tool, const struct snapshot *snapshot,
                const struct build **build, int64_t *compile_ns, struct error *error);

// Numbers the file and line of an instruction; 0 where it has none.
uint32_t build_place_of(struct build *build, LLVMValueRef instruction);

bool build_has_updates(const struct build *build);

// Whether the program's source defines it, rather than the language.
bool build_is_program_function(LLVMValueRef function);

// Calls a function of inlined.c, or one of the tool's symbols, which then must return void.
// Integers are widened, and pointers made integers, to fit; a symbol's parameters are all uint64_t.
LLVMValueRef build_call(struct build *build, LLVMValueRef before, const char *name,
                        const LLVMValueRef *arguments, unsigned count);
#define BUILD_CALL(build, before, name, ...)                                                       \
    build_call(build, before, name, (LLVMValueRef[]){__VA_ARGS__},                                 \
               sizeof((LLVMValueRef[]){__VA_ARGS__}) / sizeof(LLVMValueRef))

LLVMValueRef build_number(const struct build *build, uint64_t number);

static inline uint64_t build_variable_region(const struct build *build, size_t variable)
{
    return 1 + build->parameters.count + variable;
}
