// Mesa's Vulkan driver for AMD, told to act as a GPU that is not there.
#pragma once

#include "analysis/spirv.h"

struct radv {
    PFN_vkGetInstanceProcAddr find_function;
    VkInstance instance;
    VkDevice device;
};

#define RADV_CALL(radv, function, ...)                                                             \
    ((PFN_##function)(radv)->find_function((radv)->instance, #function))(__VA_ARGS__)

// Nothing is ever closed: the process serves one shader.
bool radv_open(const char *family, struct radv *radv, struct error *error);

// A pipeline of this one shader, which keeps its statistics and its code as text.
bool radv_compile(const struct radv *radv, const uint32_t *words, size_t word_count,
                  const struct shader_interface *interface, VkPipeline *pipeline,
                  struct error *error);
