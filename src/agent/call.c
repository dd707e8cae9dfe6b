#include "agent/call.h"

// Makes the call with a place for a number that the program need not ask for, and gives that
// number.
static uint32_t call_for_output(struct call *call, size_t index, bool may_add)
{
    uint64_t *place = call_word(call, index);
    uint64_t given = *place;
    uint32_t own = 0;
    if (!given && may_add)
        *place = (uint64_t)&own;
    call->result = binding_call_real(call->binding, call->frame, call->plan->word_count);
    *place = given;
    bool has_failed = call->plan->signature.result.type == TYPE_STATUS && (cl_int)call->result;
    return given && !has_failed ? *(const uint32_t *)given : own;
}

void call_real(struct call *call)
{
    const struct plan *plan = call->plan;
    if (plan->known[KNOWN_STATUS] != NOT_A_PARAMETER) {
        call->status = (cl_int)call_for_output(call, (size_t)plan->known[KNOWN_STATUS], true);
        return;
    }
    // With neither a list nor a place for its length, the call must fail.
    if (plan->known[KNOWN_NEW_OBJECTS] != NOT_A_PARAMETER)
        call->listed_count = call_for_output(call, (size_t)plan->known[KNOWN_NEW_OBJECTS] + 1,
                                             call_known(call, KNOWN_NEW_OBJECTS, 0));
    else
        call->result = binding_call_real(call->binding, call->frame, plan->word_count);
    call->status = plan->signature.result.type == TYPE_STATUS ? (cl_int)call->result : NO_STATUS;
}

void call_set_status(struct call *call, cl_int status)
{
    call->status = status;
    if (call->plan->signature.result.type == TYPE_STATUS)
        call->result = (uint64_t)status;
    else if (call_known(call, KNOWN_STATUS, 0))
        *(cl_int *)call_known(call, KNOWN_STATUS, 0) = status;
}

void call_real_with_callback(struct call *call, void *wrapper)
{
    size_t index = (size_t)call->plan->known[KNOWN_CALLBACK];
    struct callback *kept = *call_word(call, index) && link_is_live() ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept =
            (struct callback){(void *)*call_word(call, index), (void *)*call_word(call, index + 1),
                              (cl_int)*call_word(call, index - 1)};
        *call_word(call, index) = (uint64_t)wrapper;
        *call_word(call, index + 1) = (uint64_t)kept;
    }
    call_real(call);
    if (call->status != CL_SUCCESS)
        free(kept);
}

struct callback call_take_callback(void *user_data)
{
    struct callback callback = *(struct callback *)user_data;
    free(user_data);
    return callback;
}
