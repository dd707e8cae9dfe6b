#include "analysis/spirv.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <string.h>

// The numbers are those of the SPIR-V specification.
enum {
    HEADER_WORDS = 5,
    ID_LIMIT = 1 << 22,

    OP_ENTRY_POINT = 15,
    OP_EXECUTION_MODE = 16,
    OP_TYPE_MATRIX = 24,
    OP_TYPE_IMAGE = 25,
    OP_TYPE_SAMPLER = 26,
    OP_TYPE_SAMPLED_IMAGE = 27,
    OP_TYPE_ARRAY = 28,
    OP_TYPE_RUNTIME_ARRAY = 29,
    OP_TYPE_POINTER = 32,
    OP_CONSTANT = 43,
    OP_SPEC_CONSTANT = 50,
    OP_VARIABLE = 59,
    OP_DECORATE = 71,

    MODE_LOCAL_SIZE = 17,
    DECORATION_BUFFER_BLOCK = 3,
    DECORATION_LOCATION = 30,
    DECORATION_BINDING = 33,
    DECORATION_SET = 34,
    STORAGE_INPUT = 1,
    STORAGE_OUTPUT = 3,
    STORAGE_BUFFER = 12,
    DIMENSION_BUFFER = 5,
    DIMENSION_SUBPASS = 6,
};

// What an id stands for.
struct definition {
    uint32_t words[8]; // the start of its instruction, with only the opcode in the first
    uint32_t set;
    uint32_t binding; // plus 1, as is the location; 0 for none
    uint32_t location;
    bool is_buffer_block;
};

struct definitions {
    struct definition *items;
    uint32_t count;
};

// Id 0 is never defined, and stands in for those that are out of range.
static struct definition *find(const struct definitions *all, uint32_t id)
{
    return &all->items[id < all->count ? id : 0];
}

static VkDescriptorType find_descriptor_type(const struct definitions *all,
                                             const struct definition *type, uint32_t storage)
{
    bool is_combined = type->words[0] == OP_TYPE_SAMPLED_IMAGE;
    const uint32_t *image = is_combined ? find(all, type->words[2])->words : type->words;
    if (type->words[0] == OP_TYPE_SAMPLER)
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    if (image[0] != OP_TYPE_IMAGE)
        return storage == STORAGE_BUFFER || type->is_buffer_block
                   ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                   : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    bool is_storage = image[7] == 2;
    if (image[3] == DIMENSION_BUFFER)
        return is_storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                          : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return image[3] == DIMENSION_SUBPASS ? VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT
           : is_combined                 ? VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER
           : is_storage                  ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE
                                         : VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE;
}

static void add_variable(const struct definitions *all, const struct definition *variable,
                         struct shader_interface *interface)
{
    uint32_t storage = variable->words[3];
    const struct definition *type = find(all, find(all, variable->words[1])->words[3]);
    uint32_t count = 1;
    if (type->words[0] == OP_TYPE_ARRAY || type->words[0] == OP_TYPE_RUNTIME_ARRAY) {
        count = type->words[0] == OP_TYPE_ARRAY ? find(all, type->words[3])->words[3] : 1024;
        type = find(all, type->words[2]);
    }
    if (variable->location && (storage == STORAGE_INPUT || storage == STORAGE_OUTPUT)) {
        count *= type->words[0] == OP_TYPE_MATRIX ? type->words[3] : 1;
        for (uint32_t at = variable->location - 1; at < LOCATION_LIMIT && count--; at++)
            *(storage == STORAGE_INPUT ? &interface->input_locations
                                       : &interface->output_locations) |= 1u << at;
    }
    if (!variable->binding || variable->set >= SET_LIMIT)
        return;
    FOR_EACH (alias, &interface->sets[variable->set])
        if (alias->binding == variable->binding - 1)
            return;
    array_push(&interface->sets[variable->set],
               (VkDescriptorSetLayoutBinding){variable->binding - 1,
                                              find_descriptor_type(all, type, storage), count,
                                              VK_SHADER_STAGE_ALL});
}

static void read_instruction(const struct definitions *all, const uint32_t words[8],
                             struct shader_interface *interface)
{
    struct definition *subject = find(all, words[1]);
    if (words[0] >= OP_TYPE_MATRIX && words[0] <= OP_TYPE_POINTER) {
        memcpy(subject->words, words, sizeof subject->words);
    } else if (words[0] == OP_CONSTANT || words[0] == OP_SPEC_CONSTANT || words[0] == OP_VARIABLE) {
        memcpy(find(all, words[2])->words, words, sizeof subject->words);
        if (words[0] == OP_VARIABLE)
            add_variable(all, find(all, words[2]), interface);
    } else if (words[0] == OP_DECORATE) {
        subject->is_buffer_block |= words[2] == DECORATION_BUFFER_BLOCK;
        subject->location = words[2] == DECORATION_LOCATION ? words[3] + 1 : subject->location;
        subject->binding = words[2] == DECORATION_BINDING ? words[3] + 1 : subject->binding;
        subject->set = words[2] == DECORATION_SET ? words[3] : subject->set;
    } else if (words[0] == OP_EXECUTION_MODE && words[2] == MODE_LOCAL_SIZE) {
        interface->group_size = interface->group_size ?: (uint32_t)(words[3] * words[4] * words[5]);
    }
}

bool spirv_reflect(const uint32_t *words, size_t word_count, struct shader_interface *interface,
                   struct error *error)
{
    static const VkShaderStageFlagBits stages[] = {[0] = VK_SHADER_STAGE_VERTEX_BIT,
                                                   [4] = VK_SHADER_STAGE_FRAGMENT_BIT,
                                                   [5] = VK_SHADER_STAGE_COMPUTE_BIT};
    *interface = (struct shader_interface){0};
    if (word_count < HEADER_WORDS || words[3] > ID_LIMIT)
        return fail(error, "the SPIR-V's header is damaged");
    AUTO_FREE struct definition *items = memory_allocate(words[3] + 1, sizeof *items);
    const struct definitions all = {items, words[3]};
    for (size_t at = HEADER_WORDS, length; at < word_count; at += length) {
        length = words[at] >> 16;
        if (!length || length > word_count - at)
            return fail(error, "the SPIR-V is damaged or cut short at word %zu", at);
        uint32_t start[8] = {0};
        memcpy(start, words + at, LESSER(length, LENGTH(start)) * sizeof *start);
        start[0] &= 0xffff;
        read_instruction(&all, start, interface);
        if (start[0] == OP_ENTRY_POINT && !interface->entry && length > 3 &&
            memchr(words + at + 3, 0, (length - 3) * sizeof *words)) {
            interface->entry = (const char *)(words + at + 3);
            interface->stage = start[1] < LENGTH(stages) ? stages[start[1]] : 0;
        }
    }
    return interface->stage ||
           fail(error, "the SPIR-V's first entry point is no compute, vertex or fragment shader");
}

void spirv_interface_free(struct shader_interface *interface)
{
    for (size_t set = 0; set < SET_LIMIT; set++)
        array_free(&interface->sets[set]);
}
