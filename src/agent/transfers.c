#include "agent/transfers.h"

#include "agent/describe.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

// Mappings share the table of objects, under keys that no handle can have.
#define MAPPING_KEY(address) ((address) | UINT64_C(1) << 63)

struct operands {
    const struct object *memory[2];
    size_t count;
    uint64_t last_pointer; // to the host's or shared memory
    uint64_t listed_bytes;
};

static uint64_t sum_listed_sizes(const struct call *call, const struct input *input)
{
    const struct parameter *parameter = &call->plan->signature.parameters[input->index];
    const uint64_t *handles = (const uint64_t *)call->frame[input->slot];
    int sizes_index = signature_index(&call->plan->signature, "sizes");
    const size_t *sizes =
        sizes_index < 0 ? NULL : (const size_t *)*call_word(call, (size_t)sizes_index);
    uint64_t total_bytes = 0;
    for (cl_uint index = 0; handles && index < (cl_uint)*call_word(call, parameter->count_index);
         index++) {
        const struct object *object = object_find(handles[index], input->object_kind);
        total_bytes += sizes && sizes[index] ? sizes[index] : object ? object->size_bytes : 0;
    }
    return total_bytes;
}

static struct operands find_operands(const struct call *call)
{
    struct operands operands = {0};
    for (size_t index = 0; index < call->plan->input_count; index++) {
        const struct input *input = &call->plan->inputs[index];
        uint64_t word = call->frame[input->slot];
        if (input->type == TYPE_OBJECT && input->object_kind == OBJECT_MEMORY && operands.count < 2)
            operands.memory[operands.count++] = describe_adopt(call, word, OBJECT_MEMORY);
        else if (input->type == TYPE_ADDRESS ||
                 (input->type == TYPE_OBJECT && input->object_kind == OBJECT_SVM))
            operands.last_pointer = word;
        else if (input->type == TYPE_OBJECTS && input->object_kind != OBJECT_EVENT &&
                 call->binding->row->command == KIND_MIGRATE)
            operands.listed_bytes = sum_listed_sizes(call, input);
    }
    return operands;
}

static int64_t count_bytes(const struct call *call, const struct operands *operands)
{
    const size_t *region = (const size_t *)call_known(call, KNOWN_REGION, 0);
    if (call->plan->known[KNOWN_SIZE] != NOT_A_PARAMETER &&
        call->binding->row->command != KIND_OTHER)
        return (int64_t)call_known(call, KNOWN_SIZE, 0);
    if (region) {
        // A region of an image counts pixels; of a buffer, bytes.
        uint64_t element_bytes = 1;
        for (size_t index = 0; index < operands->count; index++)
            if (operands->memory[index] && operands->memory[index]->word & WORD_IMAGE)
                element_bytes = operands->memory[index]->element_bytes;
        return element_bytes ? (int64_t)(region[0] * region[1] * region[2] * element_bytes)
                             : INT64_MIN;
    }
    const struct object *mapping =
        call->binding->row->command == KIND_UNMAP
            ? object_find(MAPPING_KEY(operands->last_pointer), OBJECT_NONE)
            : NULL;
    uint64_t size_bytes = mapping ? mapping->size_bytes : operands->listed_bytes;
    return size_bytes ? (int64_t)size_bytes : INT64_MIN;
}

// Only a write of one run of bytes, and only when its data is final: a command that waits for
// events may be waiting for that data to be made.
static int64_t hash_content(const struct call *call, const struct operands *operands)
{
    size_t size_bytes = call_known(call, KNOWN_SIZE, 0);
    bool is_final =
        (cl_bool)call_known(call, KNOWN_BLOCKING, 0) || !call_known(call, KNOWN_EVENTS, 0);
    if (!size_bytes || !is_final)
        return INT64_MIN;
    uint64_t start_ticks = link_ticks();
    // The offset takes part, since the same bytes sent to another place are news to the device.
    uint64_t hash = XXH3_64bits_withSeed((const void *)operands->last_pointer, size_bytes,
                                         call_known(call, KNOWN_SIZE, -1));
    thread_write_overhead(call->thread, start_ticks);
    return (int64_t)(hash >> 1);
}

void transfers_measure(const struct call *call, struct command_record *command)
{
    struct operands operands = find_operands(call);
    bool only_writes =
        operands.count == 1 &&
        (command->kind == KIND_WRITE || command->kind == KIND_FILL || command->kind == KIND_UNMAP);
    command->source_memory = only_writes ? 0 : object_number(operands.memory[0]);
    command->target_memory = object_number(operands.memory[!only_writes]);
    command->bytes = count_bytes(call, &operands);
    if (command->kind == KIND_WRITE && link_has_option(LINK_HASHES_TRANSFERS))
        command->content_hash = hash_content(call, &operands);
}

void transfers_note_mapping(const struct call *call)
{
    struct operands operands = find_operands(call);
    uint64_t address = operands.count ? call->result : operands.last_pointer;
    int64_t size_bytes = count_bytes(call, &operands);
    struct object *mapping = object_add(MAPPING_KEY(address), OBJECT_NONE, 0);
    if (mapping)
        mapping->size_bytes = (uint64_t)GREATER(size_bytes, 0);
}
