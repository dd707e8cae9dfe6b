// Extension functions bypass both the loader's exports and the dispatch table, so each is hooked
// when the program looks it up.
#include "agent/drivers.h"
#include "agent/duties.h"

static void perform_look_up(struct call *call)
{
    call_real(call);
    const char *name = (const char *)*call_word(call, call->plan->signature.count - 1);
    void *real = (void *)call->result;
    if (!real || binding_is_hook(real) || strncmp(name, "cl", 2) != 0)
        return;
    void *hook = drivers_intercept(name, real);
    if (hook == real && strncmp(name, "clIcd", strlen("clIcd")) != 0)
        hook = binding_for_name(&(struct binding){.real = real,
                                                  .route = call->binding->route,
                                                  .row = opencl_call_named(name),
                                                  .name = name});
    if (hook)
        call->result = (uint64_t)hook;
}

static void follow_look_up(struct call *call)
{
    const char *name = (const char *)*call_word(call, call->plan->signature.count - 1);
    if (call->result && !binding_is_hook((void *)call->result) && !strncmp(name, "cl", 2) &&
        strncmp(name, "clIcd", strlen("clIcd")) != 0)
        thread_write_gap(call->thread, "an extension function was not traced: all hooks are in use",
                         "report this to hetscope's maintainers");
}

const struct duty look_up_duty = {perform_look_up, follow_look_up};
