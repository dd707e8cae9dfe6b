// What a Vulkan pipeline has to be told about a SPIR-V shader.
#pragma once

#include "base/array.h"
#include "base/error.h"

#include <stdint.h>
#include <vulkan/vulkan_core.h>

#define SET_LIMIT 32
#define LOCATION_LIMIT 32

struct shader_interface {
    const char *entry;
    VkShaderStageFlagBits stage;
    int64_t group_size; // of a compute shader
    ARRAY(VkDescriptorSetLayoutBinding) sets[SET_LIMIT];
    uint32_t input_locations; // a bit for each
    uint32_t output_locations;
};

// Of the first entry point, whose name lies in the words.
bool spirv_reflect(const uint32_t *words, size_t word_count, struct shader_interface *interface,
                   struct error *error);
void spirv_interface_free(struct shader_interface *interface);
