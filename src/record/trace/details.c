// The records that are not calls: what calls made, moved and built, and what the agent has to say.
#include "record/trace/stream.h"

#include "api/opengl_calls.h"
#include "base/cursor.h"
#include "base/memory.h"
#include "base/process.h"
#include "capture/marker_tables.h"
#include "capture/opencl_tables.h"
#include "capture/opengl_tables.h"
#include "capture/run_tables.h"

#define FUNCTION_LIMIT 65536
#define MARKER_DEPTH_LIMIT 256

struct detail {
    struct stream *stream;
    struct rows *rows;
    struct capture_writer *writer;
    int64_t process;
    int64_t call_id;
    uint32_t value;
    struct cursor words;
    struct cursor text; // with its closing NUL
};

static int64_t time_of(const struct detail *detail, uint64_t ticks)
{
    return tick_clock_convert(&detail->rows->clock, ticks);
}

static struct bytes next_text(struct detail *detail)
{
    const char *text = cursor_text(&detail->text);
    return (struct bytes){text, strlen(text)};
}

static bool take_thread(struct detail *detail)
{
    struct stream *stream = detail->stream;
    const struct traced_process *process = stream->process;
    stream_end_thread(stream, detail->rows);
    stream->tid = process->pid == process->own_pid
                      ? (pid_t)detail->value
                      : process_outer_tid(process->pid, process->own_pid, (pid_t)detail->value);
    int64_t time_ns = time_of(detail, CURSOR_READ(&detail->words, uint64_t));
    capture_add_thread_name(detail->writer, time_ns, process->pid, (int)stream->tid,
                            cursor_text(&detail->text));
    return true;
}

// 0 when there are too many.
static uint32_t function_id(struct detail *detail, struct bytes name, struct bytes parameters)
{
    struct trace *trace = detail->rows->trace;
    AUTO_FREE char *key =
        memory_format("%.200s %.2000s", (const char *)name.data, (const char *)parameters.data);
    pthread_mutex_lock(&trace->lock);
    size_t known_count = trace->functions.entries.count;
    size_t id = known_count < FUNCTION_LIMIT ? intern_text(&trace->functions, key) + 1 : 0;
    const char *api = opengl_owns_name(name.data) ? "opengl" : "opencl";
    trace->has_opengl |= opengl_owns_name(name.data);
    if (id > known_count)
        CAPTURE_APPEND(detail->writer, &functions_table, {(int64_t)id}, {STORED_TEXT(api)},
                       {.bytes = name}, {.bytes = parameters});
    pthread_mutex_unlock(&trace->lock);
    return (uint32_t)id;
}

static bool take_site(struct detail *detail)
{
    uint64_t address = CURSOR_READ(&detail->words, uint64_t);
    struct bytes name = next_text(detail);
    struct bytes parameters = next_text(detail);
    const char *module = cursor_text(&detail->text);
    if (detail->value >= SITE_LIMIT || detail->text.overran)
        return false;
    AUTO_FREE char *path = process_outer_path(detail->stream->process->pid, module);
    detail->stream->sites[detail->value] = (struct call_site){
        function_id(detail, name, parameters),
        stack_store_caller(detail->rows->trace->recording->stacks, path, address)};
    return true;
}

static bool take_code(struct detail *detail)
{
    struct code_record code = CURSOR_READ(&detail->words, struct code_record);
    const char *name = cursor_text(&detail->text);
    AUTO_FREE char *path = process_outer_path(detail->stream->process->pid, name);
    if (name[0] == '/')
        call_stacks_add_code(&detail->rows->call_stacks, detail->rows->trace->recording->stacks,
                             (int)detail->stream->tid, &code, path, detail->value == 0);
    return true;
}

static bool take_stack(struct detail *detail)
{
    struct stack_record record = CURSOR_READ(&detail->words, struct stack_record);
    detail->stream->next_stack_site = detail->value;
    detail->stream->next_stack =
        call_stacks_unwind(&detail->rows->call_stacks, (int)detail->stream->tid, &record,
                           (struct bytes){detail->text.next, detail->text.remaining});
    return true;
}

static bool take_command(struct detail *detail)
{
    const struct traced_call *call = &detail->stream->last_call;
    struct command_record command = CURSOR_READ(&detail->words, struct command_record);
    struct bytes shape = {.size = (size_t)detail->value * 3 * sizeof(uint64_t)};
    shape.data = cursor_take(&detail->words, shape.size);
    if (detail->words.overran || !call->id)
        return false;
    ROWS_ADD(detail->rows, ROWS_COMMANDS, [COMMAND_PROCESS] = {detail->process},
             [COMMAND_SERIAL] = {command.serial}, [COMMAND_CALL_ID] = {call->id},
             [COMMAND_TID] = {detail->stream->tid}, [COMMAND_FUNCTION] = {call->site.function},
             [COMMAND_CALL_START] = {call->start_ns}, [COMMAND_CALL_DURATION] = {call->duration_ns},
             [COMMAND_KIND] = {command.kind}, [COMMAND_QUEUE] = {command.queue},
             [COMMAND_KERNEL] = {command.kernel}, [COMMAND_SOURCE_MEMORY] = {command.source_memory},
             [COMMAND_TARGET_MEMORY] = {command.target_memory}, [COMMAND_BYTES] = {command.bytes},
             [COMMAND_IS_BLOCKING] = {command.is_blocking}, [COMMAND_EVENT] = {command.event},
             [COMMAND_SHAPE] = {.bytes = shape}, [COMMAND_CONTENT_HASH] = {command.content_hash},
             [COMMAND_WAITS] = {.bytes = {detail->words.next, detail->words.remaining}});
    return true;
}

static bool take_timing(struct detail *detail)
{
    struct timing_record timing = CURSOR_READ(&detail->words, struct timing_record);
    const uint64_t *stamps = timing.stamps;
    ROWS_ADD(detail->rows,
             ROWS_TIMINGS, [TIMING_PROCESS] = {detail->process}, [TIMING_SERIAL] = {timing.serial},
             [TIMING_METHOD] = {timing.method}, [TIMING_STATUS] = {(int32_t)detail->value},
             [TIMING_QUEUED] = {stamps[0]}, [TIMING_SUBMIT_DELAY] = {stamps[1] - stamps[0]},
             [TIMING_START_DELAY] = {stamps[2] - stamps[1]},
             [TIMING_DURATION] = {stamps[3] - stamps[2]});
    return true;
}

static bool take_work(struct detail *detail)
{
    const struct traced_call *call = &detail->stream->last_call;
    struct work_record work = CURSOR_READ(&detail->words, struct work_record);
    int64_t start_ns = work.start_ticks ? LESSER(time_of(detail, work.start_ticks), call->start_ns)
                                        : call->start_ns;
    ROWS_ADD(detail->rows,
             ROWS_WORK, [WORK_PROCESS] = {detail->process}, [WORK_CONTEXT] = {work.context},
             [WORK_SERIAL] = {work.serial}, [WORK_KIND] = {detail->value},
             [WORK_CALL_ID] = {call->id}, [WORK_TID] = {detail->stream->tid},
             [WORK_FUNCTION] = {call->site.function}, [WORK_START] = {start_ns},
             [WORK_DURATION] = {call->start_ns + call->duration_ns - start_ns},
             [WORK_MODE] = {work.mode}, [WORK_VERTICES] = {work.vertices},
             [WORK_INSTANCES] = {work.instances}, [WORK_CALLS] = {work.calls},
             [WORK_REDUNDANT_CALLS] = {work.redundant_calls},
             [WORK_NAME] = {.bytes = next_text(detail)});
    return true;
}

static bool take_work_times(struct detail *detail)
{
    struct work_clock clock = CURSOR_READ(&detail->words, struct work_clock);
    uint64_t offset_ns = (uint64_t)time_of(detail, clock.ticks) - clock.stamp;
    while (detail->words.remaining >= sizeof(struct work_time)) {
        struct work_time time = CURSOR_READ(&detail->words, struct work_time);
        ROWS_ADD(detail->rows, ROWS_WORK_TIMES, [WORK_TIME_PROCESS] = {detail->process},
                 [WORK_TIME_CONTEXT] = {clock.context}, [WORK_TIME_SERIAL] = {time.serial},
                 [WORK_TIME_START] = {time.stamps[0] + offset_ns},
                 [WORK_TIME_DURATION] = {time.stamps[1] - time.stamps[0]});
    }
    return true;
}

// Events come by the million, like calls. Other objects go ahead of whatever any thread writes
// next, which may refer to them.
static void add_object_row(struct detail *detail, size_t table, const union stored_value *row)
{
    if (detail->value == OBJECT_EVENT)
        rows_add(detail->rows, table, row);
    else
        capture_append(detail->writer, detail->rows->batches[table].table, row);
}

static bool take_object(struct detail *detail)
{
    struct object_record object = CURSOR_READ(&detail->words, struct object_record);
    const union stored_value row[] = {
        [OBJECT_PROCESS] = {detail->process}, [OBJECT_KIND] = {detail->value},
        [OBJECT_NUMBER] = {object.number},    [OBJECT_TIME] = {time_of(detail, object.ticks)},
        [OBJECT_CALL_ID] = {detail->call_id}, [OBJECT_PARENT] = {object.parent},
        [OBJECT_RELATED] = {object.related},  [OBJECT_SIZE] = {object.size_bytes},
        [OBJECT_FLAGS] = {object.flags},      [OBJECT_NAME] = {.bytes = next_text(detail)},
    };
    add_object_row(detail, ROWS_OBJECTS, row);
    return true;
}

static bool take_release(struct detail *detail)
{
    struct release_record release = CURSOR_READ(&detail->words, struct release_record);
    const union stored_value row[] = {
        [RELEASE_PROCESS] = {detail->process}, [RELEASE_KIND] = {detail->value},
        [RELEASE_NUMBER] = {release.number},   [RELEASE_TIME] = {time_of(detail, release.ticks)},
        [RELEASE_CALL_ID] = {detail->call_id},
    };
    add_object_row(detail, ROWS_RELEASES, row);
    return true;
}

static bool take_property(struct detail *detail)
{
    struct property_record property = CURSOR_READ(&detail->words, struct property_record);
    struct bytes name = next_text(detail);
    struct bytes value = next_text(detail);
    const union stored_value row[] = {
        [PROPERTY_PROCESS] = {detail->process}, [PROPERTY_KIND] = {detail->value},
        [PROPERTY_NUMBER] = {property.number},  [PROPERTY_DEVICE] = {property.device},
        [PROPERTY_NAME] = {.bytes = name},      [PROPERTY_VALUE] = {.bytes = value},
    };
    capture_append(detail->writer, &properties_table, row);
    return true;
}

static bool take_build(struct detail *detail)
{
    struct build_record build = CURSOR_READ(&detail->words, struct build_record);
    struct bytes step = next_text(detail);
    struct bytes options = next_text(detail);
    struct bytes log = next_text(detail);
    int64_t start_ns = time_of(detail, build.start_ticks);
    int64_t duration_ns = GREATER(time_of(detail, build.end_ticks) - start_ns, 0);
    const union stored_value row[] = {
        [BUILD_PROCESS] = {detail->process},
        [BUILD_PROGRAM] = {build.program},
        [BUILD_DEVICE] = {build.device},
        [BUILD_CALL_ID] = {detail->call_id},
        [BUILD_STEP] = {.bytes = step},
        [BUILD_START] = {start_ns},
        [BUILD_DURATION] = {build.end_ticks ? duration_ns : NULL_INTEGER},
        [BUILD_STATUS] = {(int32_t)detail->value},
        [BUILD_OPTIONS] = {.bytes = options},
        [BUILD_LOG] = {.bytes = log},
    };
    capture_append(detail->writer, &builds_table, row);
    return true;
}

static bool take_stall(struct detail *detail)
{
    int64_t start_ns = time_of(detail, CURSOR_READ(&detail->words, uint64_t));
    int64_t end_ns = time_of(detail, CURSOR_READ(&detail->words, uint64_t));
    ROWS_ADD(detail->rows,
             ROWS_STALLS, [STALL_PROCESS] = {detail->process}, [STALL_TID] = {detail->stream->tid},
             [STALL_START] = {start_ns}, [STALL_DURATION] = {GREATER(end_ns - start_ns, 0)},
             [STALL_IS_RING_FULL] = {detail->value == STALL_FOR_RING},
             [STALL_IS_WAIT] = {detail->value == STALL_FOR_PROGRAM});
    return true;
}

static bool take_gap(struct detail *detail)
{
    struct trace *trace = detail->rows->trace;
    const char *reason = cursor_text(&detail->text);
    const char *remedy = cursor_text(&detail->text);
    const char *subject = detail->value ? "opengl" : "opencl";
    if (atomic_exchange(&trace->has_gap, true))
        capture_add_gap(detail->writer, subject, reason, remedy, NULL_INTEGER);
    else
        recording_warn(trace->recording, subject, reason, remedy);
    return true;
}

static bool take_marker_begin(struct detail *detail)
{
    struct stream *stream = detail->stream;
    int64_t start_ns = stream_advance(stream, detail->rows, CURSOR_READ(&detail->words, uint64_t));
    if (stream->markers.count < MARKER_DEPTH_LIMIT)
        array_push(
            &stream->markers,
            (struct open_marker){start_ns, memory_format("%.1024s", cursor_text(&detail->text))});
    else if (!stream->ignored_markers++)
        capture_add_gap(detail->writer, "markers", "markers nested over 256 deep were left out",
                        "end each marker that you begin", NULL_INTEGER);
    return true;
}

static void end_marker(struct stream *stream, struct rows *rows, int64_t end_ns)
{
    struct open_marker marker = stream->markers.items[--stream->markers.count];
    ROWS_ADD(rows, ROWS_MARKERS, [MARKER_PID] = {stream->process->pid},
             [MARKER_TID] = {stream->tid}, [MARKER_START] = {marker.start_ns},
             [MARKER_DURATION] = {end_ns == NULL_INTEGER ? end_ns : end_ns - marker.start_ns},
             [MARKER_DEPTH] = {(int64_t)stream->markers.count},
             [MARKER_NAME] = {STORED_TEXT(marker.name)});
    free(marker.name);
}

static bool take_marker_end(struct detail *detail)
{
    struct stream *stream = detail->stream;
    int64_t end_ns = stream_advance(stream, detail->rows, CURSOR_READ(&detail->words, uint64_t));
    if (stream->ignored_markers)
        stream->ignored_markers--;
    else if (stream->markers.count)
        end_marker(stream, detail->rows, end_ns);
    return true;
}

void stream_end_markers(struct stream *stream, struct rows *rows)
{
    stream->ignored_markers = 0;
    while (stream->markers.count)
        end_marker(stream, rows, NULL_INTEGER);
}

static bool take_pause(struct detail *detail)
{
    recording_request_pause(detail->rows->trace->recording, detail->value);
    return true;
}

static bool take_text(struct stream *stream, struct record_header header, struct cursor words)
{
    if (header.flags & FLAG_FIRST_PIECE)
        buffer_truncate(&stream->text, 0);
    const void *piece = cursor_take(&words, header.value);
    if (!piece || stream->text.size + header.value > TEXT_BYTES_LIMIT)
        return false;
    buffer_append(&stream->text, piece, header.value);
    return true;
}

bool stream_take_detail(struct stream *stream, struct rows *rows, struct record_header header,
                        const void *words)
{
    static const struct {
        bool (*take)(struct detail *detail);
        size_t least_bytes;
    } takers[UINT8_MAX + 1] = {
        [RECORD_THREAD] = {take_thread, sizeof(uint64_t)},
        [RECORD_SITE] = {take_site, sizeof(uint64_t)},
        [RECORD_COMMAND] = {take_command, sizeof(struct command_record)},
        [RECORD_TIMING] = {take_timing, sizeof(struct timing_record)},
        [RECORD_OBJECT] = {take_object, sizeof(struct object_record)},
        [RECORD_RELEASE] = {take_release, sizeof(struct release_record)},
        [RECORD_PROPERTY] = {take_property, sizeof(struct property_record)},
        [RECORD_BUILD] = {take_build, sizeof(struct build_record)},
        [RECORD_STALL] = {take_stall, 2 * sizeof(uint64_t)},
        [RECORD_GAP] = {take_gap},
        [RECORD_MARKER_BEGIN] = {take_marker_begin, sizeof(uint64_t)},
        [RECORD_MARKER_END] = {take_marker_end, sizeof(uint64_t)},
        [RECORD_PAUSE] = {take_pause},
        [RECORD_CODE] = {take_code, sizeof(struct code_record)},
        [RECORD_WORK] = {take_work, sizeof(struct work_record)},
        [RECORD_WORK_TIMES] = {take_work_times, sizeof(struct work_clock)},
        [RECORD_STACK] = {take_stack, sizeof(struct stack_record)},
    };
    struct cursor body = cursor_over(words, (header.word_count - 1) * sizeof(uint64_t));
    if (header.type == RECORD_TEXT)
        return take_text(stream, header, body);
    struct detail detail = {stream,
                            rows,
                            rows->trace->recording->writer,
                            stream->process->id,
                            header.flags & FLAG_OF_LAST_CALL ? stream->last_call.id : 0,
                            header.value,
                            body,
                            cursor_over(buffer_text(&stream->text),
                                        header.flags & FLAG_HAS_TEXT ? stream->text.size + 1 : 0)};
    return takers[header.type].take && body.remaining >= takers[header.type].least_bytes &&
           takers[header.type].take(&detail);
}
