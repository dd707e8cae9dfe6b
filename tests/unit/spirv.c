#include "support/unit.h"

#include "analysis/spirv.h"
#include "base/cleanup.h"

#include <string.h>

// A compute shader `main`, in groups of 8 x 4, with three storage buffers at set 1, binding 2.
// clang-format off
static const uint32_t shader[] = {
    0x07230203, 0x10300, 0, 10, 0,
    5 << 16 | 15, 5, 1, 0x6e69616d, 0,  // OpEntryPoint GLCompute %1 "main"
    6 << 16 | 16, 1, 17, 8, 4, 1,       // OpExecutionMode %1 LocalSize
    4 << 16 | 71, 7, 34, 1,             // OpDecorate %7 DescriptorSet
    4 << 16 | 71, 7, 33, 2,             // OpDecorate %7 Binding
    3 << 16 | 30, 3, 2,                 // %3 = OpTypeStruct
    4 << 16 | 43, 2, 4, 3,              // %4 = OpConstant 3
    4 << 16 | 28, 5, 3, 4,              // %5 = OpTypeArray %3 %4
    4 << 16 | 32, 6, 12, 5,             // %6 = OpTypePointer StorageBuffer %5
    4 << 16 | 59, 6, 7, 12,             // %7 = OpVariable %6
};
// clang-format on

UNIT_TEST(spirv_gives_stage_group_and_bindings)
{
    AUTO(spirv_interface_free) struct shader_interface interface;
    assert_true(spirv_reflect(shader, LENGTH(shader), &interface, &(struct error){0}));
    assert_string_equal(interface.entry, "main");
    assert_int_equal(interface.stage, VK_SHADER_STAGE_COMPUTE_BIT);
    assert_int_equal(interface.group_size, 32);
    assert_int_equal(interface.sets[1].count, 1);
    VkDescriptorSetLayoutBinding binding = interface.sets[1].items[0];
    assert_int_equal(binding.binding, 2);
    assert_int_equal(binding.descriptorCount, 3);
    assert_int_equal(binding.descriptorType, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER);
}

UNIT_TEST(spirv_that_is_damaged_is_read_within_its_words_or_refused)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        uint32_t words[LENGTH(shader)];
        memcpy(words, shader, sizeof words);
        for (int change = 0; change < 3; change++)
            words[unit_random(&seed) % LENGTH(words)] ^= 1U << unit_random(&seed) % 18;
        size_t count = LENGTH(words) - unit_random(&seed) % 4;
        struct error error = {0};
        AUTO(spirv_interface_free) struct shader_interface interface;
        if (spirv_reflect(words, count, &interface, &error))
            assert_true(strchr(interface.entry, 0) < (const char *)(words + count));
        else
            assert_non_null(strstr(error.message, "SPIR-V"));
    }
}
