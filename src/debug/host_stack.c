#include "debug/host_stack.h"

#include "base/file.h"
#include "model/stacks.h"

#include <sys/mman.h>

#define STACK_LIMIT_BYTES ((size_t)8 << 20)

// A runaway recursion is told by its first frames.
#define SHOWN_FRAME_LIMIT 2000

static const char *keep(struct frames *frames, const char *text)
{
    return text ? arena_copy_text(&frames->texts, text) : NULL;
}

void frames_add(struct frames *frames, struct frame frame)
{
    array_push(&frames->all, (struct frame){keep(frames, frame.function),
                                            keep(frames, frame.arguments), keep(frames, frame.file),
                                            frame.line, keep(frames, frame.module), frame.is_site});
}

void frames_add_stack(struct frames *frames, struct model *model, int64_t stack_id)
{
    const struct stacks *stacks = model_stacks(model);
    uint32_t stack = stacks_checked_id(stacks, stack_id);
    AUTO(buffer_free) struct buffer label = {0};
    frames->site = keep(frames, stacks_call_site_label(stacks, stack, &label));
    const struct location *site = stacks_call_site(stacks, stack);
    for (struct stack_walk walk = {stacks, stack}; stack_walk_next(&walk);) {
        const struct location *location = walk.location;
        if (frames->all.count == SHOWN_FRAME_LIMIT) {
            frames_add(frames, (struct frame){"[further frames are not shown]"});
            return;
        }
        frames_add(frames,
                   (struct frame){
                       stacks_function_name(stacks, location->function), NULL,
                       location->line ? stacks->files.items[location->file] : NULL, location->line,
                       stacks_module_of(stacks, location->function)->name, location == site});
    }
}

void frames_free(struct frames *frames)
{
    array_free(&frames->all);
    arena_free(&frames->texts);
    *frames = (struct frames){0};
}

static bool start_unwinder(struct host_unwinder *host, struct error *error)
{
    if ((host->fd = memfd_create("hetscope-stacks", MFD_CLOEXEC)) < 0)
        return fail(error, "cannot make room for stacks: %m");
    host->writer = capture_writer_new(host->fd, "the debugger's stacks");
    host->store = stack_store_new(host->writer);
    host->spaces = address_spaces_new(host->store, true);
    host->unwinder = unwinder_new(host->store, host->spaces, false);
    return true;
}

bool host_unwind(struct host_unwinder *host, struct thread_snapshot thread, struct frames *frames,
                 struct error *error)
{
    if (!host->writer && !start_unwinder(host, error))
        return false;
    address_spaces_forget(host->spaces, thread.pid);
    if (!address_spaces_read_process(host->spaces, thread.pid))
        return fail(error, "cannot read the mappings of process %d", thread.pid);
    unwinder_read_stack(host->unwinder, &thread, STACK_LIMIT_BYTES);
    uint32_t stack = unwinder_unwind(host->unwinder, &thread);
    // A call through a bad pointer has left its return address on top of the stack.
    if (!stack && thread.stack.size >= sizeof(uint64_t)) {
        frames_add(frames, (struct frame){"[no code is at this address]"});
        memcpy(&thread.registers.values[REGISTER_PC], thread.stack.data, sizeof(uint64_t));
        thread.registers.values[REGISTER_STACK] += sizeof(uint64_t);
        thread.is_at_return = true;
        unwinder_read_stack(host->unwinder, &thread, STACK_LIMIT_BYTES);
        stack = unwinder_unwind(host->unwinder, &thread);
    }
    stack_store_flush(host->store, false);
    capture_writer_flush(host->writer);
    AUTO_FREE char *path = file_descriptor_path(host->fd);
    if (!(host->model ? model_follow(host->model, error) : model_open(path, &host->model, error)))
        return false;
    frames_add_stack(frames, host->model, stack);
    return true;
}

void host_unwinder_free(struct host_unwinder *host)
{
    if (!host->writer)
        return;
    if (host->model)
        model_close(host->model);
    unwinder_free(host->unwinder);
    address_spaces_free(host->spaces);
    stack_store_free(host->store);
    capture_writer_free(host->writer);
    close(host->fd);
    *host = (struct host_unwinder){0};
}
