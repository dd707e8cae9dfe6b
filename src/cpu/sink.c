#include "cpu/sink.h"

#include "base/clock.h"
#include "base/cursor.h"
#include "base/intern.h"
#include "capture/run_tables.h"
#include "cpu/procfs.h"
#include "cpu/sample_stack.h"

struct sink {
    struct capture_writer *writer;
    bool is_live;
    struct event_list events;
    struct sample_stacks stacks;
    struct intern_set build_id_paths;
    ARRAY(struct bytes) build_ids; // by the path's number
    bool has_switches;
    uint64_t lost_count, dropped_count, throttle_count; // since the last flush
    uint64_t written_loss_count;
    struct batch samples;
    struct tasks tasks;
};

struct sink *sink_new(struct capture_writer *writer, struct stack_store *stacks, int64_t origin_ns,
                      bool is_live)
{
    struct sink *sink = NEW(struct sink);
    sink->writer = sink->tasks.writer = writer;
    sink->is_live = is_live;
    sink->stacks.store = stacks;
    sink->stacks.spaces = sink->tasks.spaces = address_spaces_new(stacks, is_live);
    sink->stacks.unwinder = sink->tasks.unwinder =
        unwinder_new(stacks, sink->stacks.spaces, is_live);
    sink->tasks.origin_ns = origin_ns;
    sink->samples = batch_make(&samples_table);
    return sink;
}

static void write_loss(struct sink *sink, uint64_t *count, const char *reason, const char *remedy)
{
    if (*count)
        capture_add_gap(sink->writer, "cpu", reason, remedy, (int64_t)(*count & INT64_MAX));
    *count = 0;
}

void sink_set_lost_count(struct sink *sink, uint64_t count, bool was_ever_full)
{
    uint64_t told = sink->written_loss_count + sink->lost_count + sink->dropped_count;
    if (count > told)
        *(was_ever_full ? &sink->lost_count : &sink->dropped_count) += count - told;
}

void sink_set_switches(struct sink *sink, bool is_on)
{
    sink->has_switches = is_on;
    if (is_on)
        procfs_rediscover(&sink->tasks, clock_now_ns(), true);
    else
        tasks_forget_states(&sink->tasks, clock_now_ns());
}

void sink_discover(struct sink *sink, int pid)
{
    procfs_discover(&sink->tasks, clock_now_ns(), pid, sink->has_switches);
}

void sink_flush(struct sink *sink)
{
    // Mappings may be among what was lost.
    if (sink->lost_count && sink->is_live)
        procfs_rediscover(&sink->tasks, clock_now_ns(), false);
    sink->written_loss_count += sink->lost_count + sink->dropped_count;
    write_loss(sink, &sink->lost_count,
               "samples and other records were lost: the recorder fell behind the kernel",
               "lower --frequency or --stack-bytes, or raise `ulimit -l` for larger buffers");
    write_loss(sink, &sink->dropped_count, "the kernel dropped samples before they were recorded",
               "sample less often");
    write_loss(sink, &sink->throttle_count,
               "the kernel throttled sampling, so that some stretches of time have no samples",
               "sample less often, or raise kernel.perf_event_max_sample_rate");
    capture_write_batch(sink->writer, &sink->samples, &sink->tasks.codec);
    tasks_flush(&sink->tasks);
}

void sink_finish(struct sink *sink)
{
    sink_flush(sink);
    tasks_free(&sink->tasks);
    unwinder_free(sink->stacks.unwinder);
    address_spaces_free(sink->stacks.spaces);
    array_free(&sink->stacks.kernel_frames);
    array_free(&sink->stacks.user_frames);
    array_free(&sink->events);
    intern_free(&sink->build_id_paths);
    array_free(&sink->build_ids);
    batch_free(&sink->samples);
    free(sink);
}

struct tasks *sink_tasks(struct sink *sink)
{
    return &sink->tasks;
}

struct unwinder *sink_unwinder(struct sink *sink)
{
    return sink->stacks.unwinder;
}

uint32_t sink_add_event(struct sink *sink, const struct event *event)
{
    const struct perf_event_attr *attributes = &event->attributes;
    array_push(&sink->events, *event);
    sink->has_switches |= attributes->context_switch;
    const char *unit = event_is_clock(attributes) ? "ns" : "events";
    CAPTURE_APPEND(sink->writer, &cpu_events_table, {(int64_t)sink->events.count},
                   {STORED_TEXT(event->name)}, {STORED_TEXT(unit)},
                   {attributes->freq ? NULL_INTEGER : (int64_t)attributes->sample_period},
                   {!attributes->exclude_kernel});
    return (uint32_t)sink->events.count;
}

void sink_set_build_id(struct sink *sink, const char *path, struct bytes build_id)
{
    build_id.data = arena_copy(&sink->build_id_paths.arena, build_id.data, build_id.size);
    if (intern_text(&sink->build_id_paths, path) == sink->build_ids.count)
        array_push(&sink->build_ids, build_id);
}

static struct bytes find_build_id(struct sink *sink, const char *path)
{
    // The kernel's mapping has the name of a symbol behind its own.
    static const char kernel[] = "[kernel.kallsyms]";
    size_t number = intern_text(&sink->build_id_paths,
                                strncmp(path, kernel, strlen(kernel)) == 0 ? kernel : path);
    if (number == sink->build_ids.count)
        array_push(&sink->build_ids, (struct bytes){0});
    return sink->build_ids.items[number];
}

void sink_add_sample(struct sink *sink, uint32_t event, const struct sample_record *sample,
                     uint32_t stack)
{
    const struct sample_details *details = &sample->details;
    batch_add(&sink->samples,
              (const union stored_value[]){
                  [SAMPLE_TIME] = {tasks_capture_time(&sink->tasks, (int64_t)sample->time_ns)},
                  [SAMPLE_PID] = {sample->pid},
                  [SAMPLE_TID] = {sample->tid},
                  [SAMPLE_CPU] = {sample->cpu},
                  [SAMPLE_EVENT] = {event},
                  [SAMPLE_WEIGHT] = {(int64_t)(sample->period & INT64_MAX)},
                  [SAMPLE_STACK] = {stack},
                  [SAMPLE_DATA_ADDRESS] = {details->data_address},
                  [SAMPLE_LATENCY] = {details->latency_cycles},
                  [SAMPLE_DATA_SOURCE] = {details->data_source},
                  [SAMPLE_TRAITS] = {details->traits},
              });
    if (batch_is_full(&sink->samples))
        capture_write_batch(sink->writer, &sink->samples, &sink->tasks.codec);
}

static void take_sample(struct sink *sink, uint32_t id, uint16_t misc, struct sample_record *sample)
{
    const struct event *event = &sink->events.items[id - 1];
    if (!(event->attributes.sample_type & PERF_SAMPLE_PERIOD))
        sample->period = event->attributes.freq ? 1 : event->attributes.sample_period;
    if (event->ibs)
        ibs_decode(sample->raw, event->ibs == IBS_FETCH, &sample->details);
    int mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
    bool is_in_kernel = mode != PERF_RECORD_MISC_USER && mode != PERF_RECORD_MISC_GUEST_USER &&
                        mode != PERF_RECORD_MISC_CPUMODE_UNKNOWN;
    // Its start, or its return from a pause, may not have been seen.
    if (sink->has_switches)
        tasks_set_state(&sink->tasks, (int64_t)sample->time_ns, sample->pid, sample->tid,
                        sample->cpu, THREAD_RUNNING);
    sink_add_sample(sink, id, sample,
                    sample_stack_add(&sink->stacks, &event->attributes, sample, is_in_kernel));
}

static void take_mapping(struct sink *sink, struct perf_event_header header, struct cursor *in)
{
    struct mapping_report report = {.pid = (int32_t)CURSOR_READ(in, uint64_t)};
    report.start = CURSOR_READ(in, uint64_t);
    report.size_bytes = CURSOR_READ(in, uint64_t);
    report.file_offset = CURSOR_READ(in, uint64_t);
    union {
        struct {
            uint64_t device, inode, generation;
        };
        struct {
            uint8_t size, reserved[3], bytes[20];
        } build_id;
    } file = {0};
    if (header.type == PERF_RECORD_MMAP2) {
        cursor_read(in, &file, sizeof file);
        cursor_take(in, 2 * sizeof(uint32_t));
    }
    report.path = cursor_text(in);
    if (in->overran || (header.misc & PERF_RECORD_MISC_MMAP_DATA))
        return;
    if (header.type == PERF_RECORD_MMAP2 && (header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
        report.build_id = (struct bytes){
            file.build_id.bytes, LESSER((size_t)file.build_id.size, sizeof file.build_id.bytes)};
    } else {
        report.inode = file.inode;
        report.build_id = sink->is_live ? (struct bytes){0} : find_build_id(sink, report.path);
    }
    if ((header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
        report.pid = KERNEL_PID;
    // Without either, a file of the same name may be any other.
    if (!sink->is_live && !report.build_id.size && !report.inode)
        report.inode = UINT64_MAX;
    address_spaces_map(sink->stacks.spaces, &report);
}

static void take_name(struct sink *sink, uint16_t misc, int64_t time_ns, struct cursor *in)
{
    int pid = CURSOR_READ(in, int32_t);
    int tid = CURSOR_READ(in, int32_t);
    const char *name = cursor_text(in);
    if (misc & PERF_RECORD_MISC_COMM_EXEC)
        tasks_execute(&sink->tasks, time_ns, pid);
    tasks_rename(&sink->tasks, time_ns, pid, tid, name);
    if (sink->has_switches && (misc & PERF_RECORD_MISC_COMM_EXEC))
        tasks_set_state(&sink->tasks, time_ns, pid, tid, NULL_INTEGER, THREAD_RUNNING);
}

static void take_life(struct sink *sink, struct perf_event_header header, struct cursor *in)
{
    struct {
        int32_t pid, parent_pid, tid, parent_tid;
        int64_t time_ns;
    } task;
    if (!cursor_read(in, &task, sizeof task))
        return;
    if (header.type == PERF_RECORD_EXIT) {
        tasks_end(&sink->tasks, task.time_ns, task.pid, task.tid);
        return;
    }
    tasks_start(&sink->tasks, task.time_ns, task.pid, task.tid, task.parent_pid, task.parent_tid);
    if (sink->has_switches)
        tasks_set_state(&sink->tasks, task.time_ns, task.pid, task.tid, NULL_INTEGER, THREAD_READY);
}

static void meet_thread(struct sink *sink, int64_t time_ns, int pid, int tid)
{
    struct thread_status status;
    if (!tasks_has_ended(&sink->tasks, tid) && procfs_read_status(pid, tid, &status))
        procfs_discover(&sink->tasks, time_ns, pid, sink->has_switches);
}

static enum thread_state switch_state(uint16_t misc)
{
    return !(misc & PERF_RECORD_MISC_SWITCH_OUT)        ? THREAD_RUNNING
           : misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? THREAD_READY
                                                        : THREAD_BLOCKED;
}

bool sink_take(struct sink *sink, uint32_t event, struct bytes record)
{
    struct cursor in = cursor_over(record.data, record.size);
    struct perf_event_header header = CURSOR_READ(&in, struct perf_event_header);
    struct sample_record sample;
    if (header.type > PERF_RECORD_SWITCH_CPU_WIDE)
        return true;
    if (!record_decode(&sink->events.items[event - 1].attributes, record, &sample))
        return false;
    int64_t time_ns = (int64_t)sample.time_ns;
    // In the whole system, a process is first heard of when it runs.
    if (sink->is_live && sample.tid > 0 && !tasks_find(&sink->tasks, sample.tid))
        meet_thread(sink, time_ns, sample.pid, sample.tid);
    switch (header.type) {
    case PERF_RECORD_SAMPLE:
        take_sample(sink, event, header.misc, &sample);
        break;
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        take_mapping(sink, header, &in);
        break;
    case PERF_RECORD_COMM:
        take_name(sink, header.misc, time_ns, &in);
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        take_life(sink, header, &in);
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        if (sink->has_switches || !sink->is_live)
            tasks_set_state(&sink->tasks, time_ns, sample.pid, sample.tid, sample.cpu,
                            switch_state(header.misc));
        break;
    case PERF_RECORD_LOST:
        cursor_take(&in, sizeof(uint64_t));
        sink->lost_count += CURSOR_READ(&in, uint64_t);
        break;
    case PERF_RECORD_LOST_SAMPLES:
        sink->dropped_count += CURSOR_READ(&in, uint64_t);
        break;
    case PERF_RECORD_THROTTLE:
        sink->throttle_count++;
        break;
    default:
        break;
    }
    return !in.overran;
}
