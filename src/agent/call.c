#include "agent/call.h"

void call_real(struct call *call)
{
    const struct plan *plan = call->plan;
    int status_index = plan->known[KNOWN_STATUS];
    if (status_index == NOT_A_PARAMETER) {
        call->result = binding_call_real(call->binding, call->frame, plan->word_count);
        call->status =
            plan->signature.result.type == TYPE_STATUS ? (cl_int)call->result : NO_STATUS;
        return;
    }
    // The program need not ask for the status, but we do.
    uint64_t *place = call_word(call, (size_t)status_index);
    uint64_t given = *place;
    cl_int own_status = CL_SUCCESS;
    if (!given)
        *place = (uint64_t)&own_status;
    call->result = binding_call_real(call->binding, call->frame, plan->word_count);
    call->status = given ? *(const cl_int *)given : own_status;
    *place = given;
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
