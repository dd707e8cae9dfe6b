#include "record/trace/stream.h"

#include "capture/opencl_tables.h"

// A call's entry and exit both start with a header and the ticks.
#define CALL_PREFIX_BYTES 16
#define PREFETCH_BYTES 1024

// Inlined, their structs stay in registers; through memory, each copy stalls on the stores before
// it.
#define ON_EVERY_CALL static inline __attribute__((always_inline))

struct call_record {
    struct record_header header;
    uint64_t ticks;
    struct bytes words;
};

ON_EVERY_CALL bool read_header(const char *record, uint64_t available_bytes,
                               struct record_header *header)
{
    uint64_t word = __atomic_load_n((const uint64_t *)record, __ATOMIC_RELAXED);
    memcpy(header, &word, sizeof *header);
    uint64_t size_bytes = header->word_count * sizeof word;
    return size_bytes && size_bytes <= available_bytes && size_bytes <= RECORD_BYTES_LIMIT;
}

ON_EVERY_CALL struct call_record read_call(const char *record, struct record_header header)
{
    return (struct call_record){
        header,
        ((const uint64_t *)record)[1],
        {record + CALL_PREFIX_BYTES, header.word_count * sizeof(uint64_t) - CALL_PREFIX_BYTES}};
}

// Arguments are a few words, for which a loop beats a call of memcpy.
ON_EVERY_CALL char *copy_words(char *out, struct bytes words)
{
    for (size_t offset = 0; offset < words.size; offset += sizeof(uint64_t)) {
        uint64_t word = __atomic_load_n((const uint64_t *)((const char *)words.data + offset),
                                        __ATOMIC_RELAXED);
        memcpy(out + offset, &word, sizeof word);
    }
    return out + words.size;
}

ON_EVERY_CALL void add_call(const struct stream *stream, struct rows *rows,
                            const struct traced_call *call, int64_t status, struct bytes inputs,
                            struct bytes outputs)
{
    struct batch *batch = &rows->batches[ROWS_CALLS];
    size_t row = batch->row_count++;
    size_t size = inputs.size + outputs.size;
    batch->values[CALL_ID][row] = call->id;
    batch->values[CALL_PROCESS][row] = stream->process->id;
    batch->values[CALL_TID][row] = stream->tid;
    batch->values[CALL_FUNCTION][row] = call->site.function;
    batch->values[CALL_START][row] = call->start_ns;
    batch->values[CALL_DURATION][row] = call->duration_ns;
    batch->values[CALL_STATUS][row] = status;
    batch->values[CALL_STACK][row] = call->site.stack;
    batch->values[CALL_ARGUMENTS][row] = (int64_t)size;
    copy_words(copy_words(buffer_extend(&batch->texts[CALL_ARGUMENTS], size), inputs), outputs);
    batch->text_bytes += size;
    if (UNLIKELY(batch_is_full(batch)))
        capture_write_batch(rows->trace->recording->writer, batch, &rows->codec);
}

static struct bytes kept_arguments(const struct open_call *open)
{
    return (struct bytes){open->arguments.data, open->arguments.size};
}

// The thread died in these calls, or jumped out of them.
static void abandon_calls(struct stream *stream, struct rows *rows, size_t kept_count)
{
    while (stream->open_count > kept_count) {
        const struct open_call *open = &stream->open_calls[--stream->open_count];
        add_call(stream, rows, &open->call, NULL_INTEGER, kept_arguments(open), (struct bytes){0});
    }
}

ON_EVERY_CALL void end_call(struct stream *stream, struct rows *rows, struct traced_call call,
                            struct bytes inputs, struct call_record exit)
{
    int32_t status = (int32_t)exit.header.value;
    call.duration_ns = stream_advance(stream, rows, exit.ticks) - call.start_ns;
    stream->last_call.id = call.id;
    stream->last_call.start_ns = call.start_ns;
    stream->last_call.duration_ns = call.duration_ns;
    stream->last_call.site = call.site;
    add_call(stream, rows, &call, status == NO_STATUS ? NULL_INTEGER : status, inputs, exit.words);
}

ON_EVERY_CALL bool begin_call(struct stream *stream, struct rows *rows, struct call_record entry,
                              struct traced_call *call)
{
    if (entry.header.value >= SITE_LIMIT || entry.header.flags >= NESTING_LIMIT)
        return false;
    if (UNLIKELY(stream->open_count > entry.header.flags))
        abandon_calls(stream, rows, entry.header.flags);
    if (UNLIKELY(rows->last_call_id == rows->claimed_call_id))
        rows_claim_call_ids(rows);
    *call = (struct traced_call){++rows->last_call_id, stream_advance(stream, rows, entry.ticks),
                                 NULL_INTEGER, stream->sites[entry.header.value]};
    if (UNLIKELY(stream->next_stack)) {
        if (stream->next_stack_site == entry.header.value)
            call->site.stack = stream->next_stack;
        stream->next_stack = 0;
    }
    return call->site.function;
}

static void keep_open(struct stream *stream, struct traced_call call, struct bytes inputs)
{
    struct open_call *open = &stream->open_calls[stream->open_count++];
    open->call = call;
    buffer_truncate(&open->arguments, 0);
    copy_words(buffer_extend(&open->arguments, inputs.size), inputs);
}

static bool take_exit(struct stream *stream, struct rows *rows, struct call_record exit)
{
    abandon_calls(stream, rows, (size_t)exit.header.flags + 1);
    if (!stream->open_count)
        return false;
    const struct open_call *open = &stream->open_calls[--stream->open_count];
    end_call(stream, rows, open->call, kept_arguments(open), exit);
    return true;
}

ON_EVERY_CALL bool is_call_record(struct record_header header, enum record_type type)
{
    return header.type == type && header.word_count * sizeof(uint64_t) >= CALL_PREFIX_BYTES;
}

bool stream_decode(struct stream *stream, struct rows *rows, const char *ring, uint64_t mask,
                   uint64_t *position, uint64_t end)
{
    mask &= ~(uint64_t)(sizeof(uint64_t) - 1);
    for (uint64_t next = *position; next != end; *position = next) {
        const char *record = ring + (next & mask);
        // The lines are in the program's core. Those past the end must stay there, for its writes.
        if (end - next > PREFETCH_BYTES)
            __builtin_prefetch(ring + ((next + PREFETCH_BYTES) & mask));
        struct record_header header;
        if (!read_header(record, end - next, &header))
            return false;
        next += header.word_count * sizeof(uint64_t);
        if (!is_call_record(header, RECORD_ENTER)) {
            if (is_call_record(header, RECORD_EXIT)
                    ? !take_exit(stream, rows, read_call(record, header))
                    : !stream_take_detail(stream, rows, header, record + sizeof header))
                return false;
            continue;
        }
        struct call_record entry = read_call(record, header);
        struct traced_call call;
        if (!begin_call(stream, rows, entry, &call))
            return false;
        // Nearly always its exit comes next, and nothing need be kept.
        record = ring + (next & mask);
        if (read_header(record, end - next, &header) && is_call_record(header, RECORD_EXIT) &&
            header.flags == entry.header.flags) {
            next += header.word_count * sizeof(uint64_t);
            end_call(stream, rows, call, entry.words, read_call(record, header));
        } else {
            keep_open(stream, call, entry.words);
        }
    }
    return true;
}

void stream_end_thread(struct stream *stream, struct rows *rows)
{
    abandon_calls(stream, rows, 0);
    stream_end_markers(stream, rows);
    call_stacks_forget(&rows->call_stacks, (int)stream->tid);
    stream->last_call = (struct traced_call){0};
}

void stream_renew_stacks(struct stream *stream, struct stack_store *store)
{
    for (struct call_site *site = stream->sites; site < stream->sites + SITE_LIMIT; site++)
        if (site->stack)
            site->stack = stack_store_renew(store, site->stack);
    for (size_t depth = 0; depth < stream->open_count; depth++) {
        struct call_site *site = &stream->open_calls[depth].call.site;
        site->stack = stack_store_renew(store, site->stack);
    }
}

void stream_free(struct stream *stream)
{
    for (size_t depth = 0; depth < NESTING_LIMIT; depth++)
        buffer_free(&stream->open_calls[depth].arguments);
    buffer_free(&stream->text);
    array_free(&stream->markers);
}
