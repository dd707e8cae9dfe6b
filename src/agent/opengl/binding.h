// Ties a thunk to the OpenGL function that it stands in for, and says where the arguments lie.
#pragma once

#include "agent/opengl/thunks.h"
#include "api/opengl_calls.h"
#include "api/signature.h"
#include "base/macros.h"

#include <stdatomic.h>
#include <string.h>

#define OPENGL_FUNCTION_LIMIT 8192

struct opengl_plan {
    struct opengl_function function;
    const char *parameters;
    uint8_t stack_word_count;
    uint8_t input_count;
    bool is_plain; // recording it is all there is to do
    bool has_lists;
    uint64_t result_mask; // 0 where no result is recorded
    struct opengl_input {
        uint64_t mask; // the rest of its register holds whatever was there before
        int8_t slot;
        uint8_t index;
    } inputs[PARAMETER_LIMIT];
    int8_t slots[PARAMETER_LIMIT]; // in the thunk's frame, by parameter

    // The parameters of a draw, as indexes; -1 for one that it lacks.
    int8_t mode, count, instance_count, draw_count;
    struct signature signature;
};

struct opengl_binding {
    void *real;
    const struct opengl_plan *_Atomic plan; // made at the first call
    const struct opengl_function *function; // NULL where the registry lacks it
    const char *name;
    uint64_t library_key;
    uint32_t older; // 1 + the index of another binding of the function
};

extern struct opengl_binding opengl_bindings[OPENGL_THUNK_COUNT];

// Gives the hook, or NULL when there is none left. A library that is loaded again takes over its
// old hooks, so that they do not run out; `library_key` is 0 for what was looked up.
void *opengl_bind(const struct opengl_function *function, const char *name, void *real,
                  uint64_t library_key);

// NULL for what is no hook.
const struct opengl_binding *opengl_binding_of(const void *hook);

const struct opengl_plan *opengl_make_plan(struct opengl_binding *binding);
// Lets go of the plans that were made for an earlier recorder with other wishes.
void opengl_plans_follow_options(void);
void opengl_bindings_reset_after_fork(void);

// False for the functions of GLX and EGL.
static inline bool opengl_needs_context(const char *name)
{
    return name[0] == 'g' && name[2] != 'X';
}

// More than any function is known to take.
#define STACK_WORD_LIMIT 18

// A function ignores registers and words that it has no parameter for, and a float lies in the low
// half of a double's register, so three shapes of call serve all.
static inline struct opengl_result opengl_call_real(const void *real, const uint64_t *frame,
                                                    size_t stack_word_count)
{
    typedef uint64_t word;
    typedef double __attribute__((may_alias)) real_word;
    const real_word *reals = (const real_word *)(frame + FRAME_FIRST_REAL);
    const word *stack = frame + frame_slot(REGISTER_ARGUMENT_COUNT);
#define SIX_WORDS word, word, word, word, word, word
#define SIX_AT(at) (at)[0], (at)[1], (at)[2], (at)[3], (at)[4], (at)[5]
#define SHAPE(...)                                                                                 \
    ((struct opengl_result(*)(double, double, double, double, double, double, double, double,      \
                              __VA_ARGS__))real)
#define IN_REGISTERS SIX_AT(reals), reals[6], reals[7], SIX_AT(frame)
    if (LIKELY(!stack_word_count))
        return SHAPE(SIX_WORDS)(IN_REGISTERS);
    if (stack_word_count <= 6)
        return SHAPE(SIX_WORDS, SIX_WORDS)(IN_REGISTERS, SIX_AT(stack));
    return SHAPE(SIX_WORDS, SIX_WORDS, SIX_WORDS, SIX_WORDS)(IN_REGISTERS, SIX_AT(stack),
                                                             SIX_AT(stack + 6), SIX_AT(stack + 12));
}
