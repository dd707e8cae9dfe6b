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
