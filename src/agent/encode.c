#include "agent/encode.h"

#include "agent/objects.h"

// No function has more than four parameters that can be long, and a record holds 2,048 words.
#define ITEM_LIMIT 256
#define TEXT_LIMIT_BYTES (ITEM_LIMIT * sizeof(uint64_t))
#define IMAGE_WORDS 7

uint64_t encode_object(uint64_t handle, enum object_kind kind)
{
    const struct object *object = object_find(handle, kind);
    if (LIKELY(object))
        return object->word;
    return handle ? handle | WORD_UNKNOWN_HANDLE : 0;
}

// Writes the list word, and gives how many items may be read.
static size_t begin_list(struct thread *thread, uint64_t address, size_t count, size_t item_bytes,
                         size_t limit, uint64_t **out)
{
    size_t kept = LESSER(count, limit);
    bool is_readable = address && thread_can_read(thread, address, kept * item_bytes);
    *(*out)++ = !address       ? LIST_NULL
                : !is_readable ? LIST_UNREADABLE
                               : kept | (kept < count ? LIST_CUT : 0);
    return is_readable ? kept : 0;
}

static uint64_t read_word(uint64_t address, size_t index, size_t item_bytes)
{
    uint64_t word = 0;
    memcpy(&word, (const char *)address + index * item_bytes, item_bytes);
    return word;
}

static uint64_t *encode_list(struct thread *thread, const struct parameter *parameter,
                             const uint64_t *frame, uint64_t address, uint64_t *out)
{
    size_t count = parameter->fixed_count ? parameter->fixed_count
                                          : (cl_uint)frame[frame_slot(parameter->count_index)];
    if (parameter->type == TYPE_ENUMS)
        return encode_numbers(thread, address, count, sizeof(cl_uint), ITEM_LIMIT, out);
    count = begin_list(thread, address, count, sizeof(uint64_t), ITEM_LIMIT, &out);
    for (size_t index = 0; index < count; index++) {
        uint64_t word = read_word(address, index, sizeof word);
        *out++ = parameter->object_kind ? encode_object(word, parameter->object_kind) : word;
    }
    return out;
}

uint64_t *encode_numbers(struct thread *thread, uint64_t address, size_t count, size_t item_bytes,
                         size_t limit, uint64_t *out)
{
    count = begin_list(thread, address, count, item_bytes, limit, &out);
    for (size_t index = 0; index < count; index++)
        *out++ = read_word(address, index, item_bytes);
    return out;
}

uint64_t *encode_bytes(struct thread *thread, uint64_t address, size_t size, uint64_t *out)
{
    size = begin_list(thread, address, size, 1, TEXT_LIMIT_BYTES, &out);
    if (!size)
        return out;
    out[(size - 1) / sizeof *out] = 0;
    memcpy(out, (const void *)address, size);
    return out + (size + sizeof *out - 1) / sizeof *out;
}

uint64_t *encode_text(struct thread *thread, uint64_t address, uint64_t *out)
{
    size_t length = 0;
    while (address && length <= TEXT_LIMIT_BYTES && thread_can_read(thread, address + length, 1) &&
           ((const char *)address)[length])
        length++;
    return encode_bytes(thread, address, length, out);
}

static uint64_t *encode_properties(struct thread *thread, uint64_t address, uint64_t *out)
{
    size_t count = 0;
    while (address && count <= ITEM_LIMIT / 4 &&
           thread_can_read(thread, address + count * sizeof *out, sizeof *out) &&
           read_word(address, count, sizeof *out))
        count += 2;
    count = begin_list(thread, address, count, sizeof *out, ITEM_LIMIT / 4, &out);
    for (size_t index = 0; index < count; index++, out++) {
        *out = read_word(address, index, sizeof *out);
        if (index % 2 && out[-1] == CL_CONTEXT_PLATFORM)
            *out = encode_object(*out, OBJECT_PLATFORM);
    }
    return out;
}

static uint64_t *encode_image(struct thread *thread, uint64_t address, uint64_t *out)
{
    size_t count = begin_list(thread, address, IMAGE_WORDS, sizeof *out, IMAGE_WORDS, &out);
    for (size_t index = 0; index < count; index++)
        *out++ =
            index ? read_word(address, index, sizeof *out) : read_word(address, 0, sizeof(cl_uint));
    return out;
}

// A value is kept only when it is a handle or the user asked: it may be a key.
static uint64_t *encode_value(struct thread *thread, uint64_t address, size_t size, uint64_t *out)
{
    static const uint8_t tags[OBJECT_KIND_COUNT] = {[OBJECT_MEMORY] = VALUE_MEMORY,
                                                    [OBJECT_SAMPLER] = VALUE_SAMPLER,
                                                    [OBJECT_QUEUE] = VALUE_QUEUE};
    if (address && size == sizeof(cl_mem) && thread_can_read(thread, address, size)) {
        uint64_t handle = read_word(address, 0, sizeof handle);
        const struct object *object = object_entry(handle);
        if (object && tags[object->kind] && object->epoch == object_epoch) {
            *out++ = tags[object->kind];
            *out++ = object->word;
            return out;
        }
    }
    bool is_kept = address && link_has_option(LINK_KEEPS_VALUES);
    *out++ = is_kept ? VALUE_BYTES : address ? VALUE_HIDDEN : VALUE_NULL;
    return is_kept ? encode_bytes(thread, address, size, out) : out;
}

__attribute__((noinline)) static uint64_t *encode_pointee(struct thread *thread,
                                                          const struct parameter *parameter,
                                                          const uint64_t *frame, uint64_t address,
                                                          uint64_t *out)
{
    switch (parameter->type) {
    case TYPE_VALUE:
        return encode_value(thread, address, frame[frame_slot(parameter->count_index)], out);
    case TYPE_TEXT:
        return encode_text(thread, address, out);
    case TYPE_PROPERTIES:
        return encode_properties(thread, address, out);
    case TYPE_IMAGE:
        return encode_image(thread, address, out);
    default:
        return encode_list(thread, parameter, frame, address, out);
    }
}

uint64_t *encode_inputs(struct thread *thread, const struct plan *plan, const uint64_t *frame,
                        uint64_t *out)
{
    // The upper half of a 32-bit argument's register holds whatever was there before.
    const unsigned narrow_types = 1 << TYPE_UINT | 1 << TYPE_INT | 1 << TYPE_BOOL | 1 << TYPE_ENUM;
    for (size_t index = 0, count = plan->input_count; index < count; index++) {
        struct input input = plan->inputs[index];
        uint64_t word = frame[input.slot];
        if (input.type < TYPE_GIVEN)
            *out++ = narrow_types >> input.type & 1 ? (uint32_t)word : word;
        else if (input.type == TYPE_OBJECT)
            *out++ = encode_object(word, input.object_kind);
        else if (input.type == TYPE_GIVEN)
            *out++ = word != 0;
        else
            out =
                encode_pointee(thread, &plan->signature.parameters[input.index], frame, word, out);
    }
    return out;
}
