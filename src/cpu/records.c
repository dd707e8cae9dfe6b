#include "cpu/records.h"

#include "base/cursor.h"
#include "base/processor.h"

// Newer than some kernels' headers.
#define BRANCH_COUNTERS (1u << 19)

#define PREFETCH_BYTES ((size_t)1024)
#define WORD_BYTES sizeof(uint64_t)

static uint64_t read_if(struct cursor *in, uint64_t condition)
{
    return condition ? CURSOR_READ(in, uint64_t) : 0;
}

static struct bytes take_items(struct cursor *in, uint64_t count, size_t item_bytes)
{
    size_t size = count > UINT16_MAX ? SIZE_MAX : count * item_bytes;
    const void *data = cursor_take(in, size);
    return (struct bytes){data, data ? size : 0};
}

// Leaves the cursor at a sample's period.
static bool read_identity(const struct perf_event_attr *attributes, struct cursor *in,
                          struct sample_record *out)
{
    uint64_t type = attributes->sample_type;
    struct perf_event_header header = CURSOR_READ(in, struct perf_event_header);
    bool is_sample = header.type == PERF_RECORD_SAMPLE;
    *out = (struct sample_record){.cpu = NULL_INTEGER, .details = NO_SAMPLE_DETAILS};
    if (is_sample) {
        out->id = read_if(in, type & PERF_SAMPLE_IDENTIFIER);
        out->address = read_if(in, type & PERF_SAMPLE_IP);
    } else {
        type &= !attributes->sample_id_all
                    ? 0
                    : PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                          PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;
        cursor_take(in, in->remaining - WORD_BYTES * (size_t)__builtin_popcountll(type));
    }
    uint64_t task = read_if(in, type & PERF_SAMPLE_TID);
    out->pid = (int32_t)task;
    out->tid = (int32_t)(task >> 32);
    out->time_ns = read_if(in, type & PERF_SAMPLE_TIME);
    uint64_t data_address = read_if(in, type & PERF_SAMPLE_ADDR);
    if (data_address)
        out->details.data_address = (int64_t)data_address;
    if (type & PERF_SAMPLE_ID)
        out->id = CURSOR_READ(in, uint64_t);
    read_if(in, type & PERF_SAMPLE_STREAM_ID);
    if (type & PERF_SAMPLE_CPU)
        out->cpu = (uint32_t)CURSOR_READ(in, uint64_t);
    if (!is_sample && (type & PERF_SAMPLE_IDENTIFIER))
        out->id = CURSOR_READ(in, uint64_t);
    return is_sample;
}

bool record_decode_identity(const struct perf_event_attr *attributes, struct bytes record,
                            struct sample_record *out)
{
    struct cursor in = cursor_over(record.data, record.size);
    read_identity(attributes, &in, out);
    return !in.overran;
}

static void skip_counts(uint64_t format, struct cursor *in)
{
    uint64_t count = format & PERF_FORMAT_GROUP ? CURSOR_READ(in, uint64_t) : 1;
    take_items(in, (uint64_t)__builtin_popcountll(format & COUNTER_READ_FORMAT), WORD_BYTES);
    size_t words = 1 + (size_t)__builtin_popcountll(format & (PERF_FORMAT_ID | FORMAT_LOST));
    take_items(in, count, words * WORD_BYTES);
}

static void skip_branches(uint64_t type, struct cursor *in)
{
    uint64_t count = CURSOR_READ(in, uint64_t);
    read_if(in, type & PERF_SAMPLE_BRANCH_HW_INDEX);
    take_items(in, count, (type & BRANCH_COUNTERS ? 4 : 3) * WORD_BYTES);
}

static void read_user_state(const struct perf_event_attr *attributes, struct cursor *in,
                            struct sample_record *out)
{
    out->register_abi = read_if(in, attributes->sample_type & PERF_SAMPLE_REGS_USER);
    if (out->register_abi)
        out->registers = take_items(
            in, (uint64_t)__builtin_popcountll(attributes->sample_regs_user), WORD_BYTES);
    uint64_t room_bytes = read_if(in, attributes->sample_type & PERF_SAMPLE_STACK_USER);
    out->stack = take_items(in, room_bytes, 1);
    out->stack.size = LESSER(out->stack.size, read_if(in, room_bytes));
}

bool record_decode(const struct perf_event_attr *attributes, struct bytes record,
                   struct sample_record *out)
{
    struct cursor in = cursor_over(record.data, record.size);
    if (!read_identity(attributes, &in, out))
        return !in.overran;
    uint64_t type = attributes->sample_type;
    out->period = read_if(&in, type & PERF_SAMPLE_PERIOD);
    if (type & PERF_SAMPLE_READ)
        skip_counts(attributes->read_format, &in);
    out->call_chain = take_items(&in, read_if(&in, type & PERF_SAMPLE_CALLCHAIN), WORD_BYTES);
    if (type & PERF_SAMPLE_RAW)
        out->raw = take_items(&in, CURSOR_READ(&in, uint32_t), 1);
    if (type & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(attributes->branch_sample_type, &in);
    read_user_state(attributes, &in, out);
    uint64_t weight = read_if(&in, type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT));
    weight &= type & PERF_SAMPLE_WEIGHT_STRUCT ? UINT32_MAX : INT64_MAX;
    if (weight)
        out->details.latency_cycles = (int64_t)weight;
    if (type & PERF_SAMPLE_DATA_SRC)
        out->details.data_source = CURSOR_READ(&in, int64_t);
    return !in.overran;
}

// A sample has its registers and the top of its stack first, and the stack's length last.
void record_prefetch(struct bytes record)
{
    const char *start = record.data;
    for (size_t offset = 0; offset < LESSER(record.size, PREFETCH_BYTES);
         offset += CACHE_LINE_BYTES)
        __builtin_prefetch(start + offset);
    __builtin_prefetch(start + record.size - WORD_BYTES);
}
