#include "kernel/analyze/radv.h"

#include "analysis/tools.h"

#include <dlfcn.h>

#define COLOUR_LIMIT 8
#define CAPTURE_FLAGS                                                                              \
    (VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |                                               \
     VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)

bool radv_open(const char *family, struct radv *radv, struct error *error)
{
    setenv("RADV_FORCE_FAMILY", family, 1);
    setenv("VK_ICD_FILENAMES", tool_path(TOOL_RADV), 1);
    setenv("VK_DRIVER_FILES", tool_path(TOOL_RADV), 1);
    setenv("NODEVICE_SELECT", "1", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    *radv = (struct radv){loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL};
    if (!radv->find_function)
        return fail(error, "cannot load Vulkan; install libvulkan1");
    const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
    VkPhysicalDevice physical;
    uint32_t count = 1;
    if (RADV_CALL(radv, vkCreateInstance, &instance, NULL, &radv->instance) != VK_SUCCESS ||
        RADV_CALL(radv, vkEnumeratePhysicalDevices, radv->instance, &count, &physical) < 0 ||
        !count)
        return fail(error, "this RADV cannot stand in for %s; that of Mesa 22.3 can", family);
    const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1, .pQueuePriorities = &(float){1}};
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                       .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                                       .enabledExtensionCount = 1,
                                       .ppEnabledExtensionNames = &extension};
    VkResult result = RADV_CALL(radv, vkCreateDevice, physical, &device, NULL, &radv->device);
    return result == VK_SUCCESS || fail(error, "RADV made no device: error %d", result);
}

static VkResult create_layout(const struct radv *radv, const struct shader_interface *interface,
                              VkPipelineLayout *layout)
{
    VkDescriptorSetLayout sets[SET_LIMIT];
    for (size_t set = 0; set < SET_LIMIT; set++) {
        const VkDescriptorSetLayoutCreateInfo info = {
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
            .bindingCount = interface->sets[set].count, .pBindings = interface->sets[set].items};
        VkResult result =
            RADV_CALL(radv, vkCreateDescriptorSetLayout, radv->device, &info, NULL, &sets[set]);
        if (result != VK_SUCCESS)
            return result;
    }
    const VkPushConstantRange constants = {VK_SHADER_STAGE_ALL, 0, 256};
    const VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = SET_LIMIT,
        .pSetLayouts = sets, .pushConstantRangeCount = 1, .pPushConstantRanges = &constants};
    return RADV_CALL(radv, vkCreatePipelineLayout, radv->device, &info, NULL, layout);
}

// A part of a pipeline, as a library: a whole one would drop the outputs that its other stage does
// not read. Every attribute and colour is taken to be four floats.
static VkResult create_graphics(const struct radv *radv, const struct shader_interface *interface,
                                const VkPipelineShaderStageCreateInfo *stage,
                                VkPipelineLayout layout, VkPipeline *pipeline)
{
    bool is_vertex = interface->stage == VK_SHADER_STAGE_VERTEX_BIT;
    VkVertexInputAttributeDescription attributes[LOCATION_LIMIT];
    uint32_t attribute_count = 0;
    for (uint32_t at = 0; is_vertex && at < LOCATION_LIMIT; at++)
        if (interface->input_locations >> at & 1)
            attributes[attribute_count++] =
                (VkVertexInputAttributeDescription){at, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 16 * at};
    VkFormat formats[COLOUR_LIMIT];
    VkPipelineColorBlendAttachmentState blends[COLOUR_LIMIT];
    for (int at = 0; at < COLOUR_LIMIT; at++) {
        formats[at] = interface->output_locations >> at & 1 ? VK_FORMAT_R32G32B32A32_SFLOAT : 0;
        blends[at] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = formats[at] ? 15 : 0};
    }
    // clang-format off
    const VkGraphicsPipelineLibraryCreateInfoEXT part = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT,
        &(VkPipelineRenderingCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
            .colorAttachmentCount = COLOUR_LIMIT, .pColorAttachmentFormats = formats},
        is_vertex ? VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
                  : VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    const VkGraphicsPipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, &part,
        CAPTURE_FLAGS | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, 1, stage, .layout = layout,
        .pVertexInputState = &(VkPipelineVertexInputStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, NULL, 0,
            1, &(VkVertexInputBindingDescription){0, 16 * LOCATION_LIMIT},
            attribute_count, attributes},
        .pInputAssemblyState = &(VkPipelineInputAssemblyStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
            .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, NULL, 0,
            1, &(VkViewport){0, 0, 1, 1, 0, 1}, 1, &(VkRect2D){{0, 0}, {1, 1}}},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, .rasterizationSamples = 1},
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .attachmentCount = COLOUR_LIMIT, .pAttachments = blends}};
    // clang-format on
    return RADV_CALL(radv, vkCreateGraphicsPipelines, radv->device, NULL, 1, &info, NULL, pipeline);
}

bool radv_compile(const struct radv *radv, const uint32_t *words, size_t word_count,
                  const struct shader_interface *interface, VkPipeline *pipeline,
                  struct error *error)
{
    const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = word_count * sizeof *words, .pCode = words};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .flags = CAPTURE_FLAGS,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = interface->stage,
                  .pName = interface->entry}};
    VkResult result =
        RADV_CALL(radv, vkCreateShaderModule, radv->device, &code, NULL, &info.stage.module)
            ?: create_layout(radv, interface, &info.layout);
    if (result == VK_SUCCESS && interface->stage == VK_SHADER_STAGE_COMPUTE_BIT)
        result =
            RADV_CALL(radv, vkCreateComputePipelines, radv->device, NULL, 1, &info, NULL, pipeline);
    else if (result == VK_SUCCESS)
        result = create_graphics(radv, interface, &info.stage, info.layout, pipeline);
    return result == VK_SUCCESS || fail(error, "RADV refused the shader: error %d", result);
}
