// GLSL through glslang, and SPIR-V through RADV, to AMD's ISA and statistics.
#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/analyze/glsl.h"
#include "kernel/analyze/radv.h"
#include "kernel/analyze/step.h"

#include <libgen.h>

static bool compile_glsl(const struct step *step, struct buffer *spirv, struct error *error)
{
    const struct job *job = step->job;
    const char *stage = job_shader_stage(job->name);
    if (!stage)
        return fail(error, "GLSL has to be in a file whose name has .comp, .vert or .frag");
    // glslang gets the text as it was read, without a byte-order mark, under another name.
    AUTO_FREE char *name = memory_copy_text(job->name);
    AUTO_FREE char *folder = memory_format("-I%s", dirname(name));
    // A capture's shaders would otherwise all be called main.
    AUTO_FREE char *entry = job->settings.is_isolated
                                ? memory_format("%.*s", (int)strcspn(job->name, "."), job->name)
                                : memory_copy_text("main");
    AUTO(buffer_free) struct buffer source = {0};
    AUTO_FREE char *given = memory_format("%.*s", (int)job->source_size, job->source);
    glsl_prepare(given, stage, job->settings.is_isolated, &source);
    const char *start[] = {tool_path(TOOL_GLSLANG),
                           "--target-env",
                           "vulkan1.2",
                           "--quiet",
                           "-R", // allows OpenGL's uniforms outside blocks
                           "--source-entrypoint",
                           "main",
                           "-e",
                           entry,
                           "--auto-map-bindings",
                           "--auto-map-locations",
                           "-S",
                           stage,
                           folder,
                           "-o",
                           step_path(step, "spv"),
                           step_path(step, "source")};
    AUTO(array_free) word_list command = {0};
    for (size_t index = 0; index < LENGTH(start); index++)
        array_push(&command, start[index]);
    FOR_EACH (option, &job->options)
        if (strchr("DUI", (*option)[1]))
            array_push(&command, *option);
    array_push(&command, NULL);
    return step_write(step, "source", buffer_text(&source), source.size, error) &&
           step_run(step, command.items, NULL, error) &&
           file_read(step_path(step, "spv"), SOURCE_LIMIT_BYTES, spirv, error);
}

static void read_statistics(const struct step *step, const struct radv *radv,
                            const VkPipelineExecutableInfoKHR *executable, const char *name,
                            int64_t wave_size)
{
    static const char *const keys[][2] = {{"VGPRs", "vgprs"},
                                          {"SGPRs", "sgprs"},
                                          {"Spilled VGPRs", "vgpr_spills"},
                                          {"Spilled SGPRs", "sgpr_spills"},
                                          {"LDS size", "lds_bytes"},
                                          {"Code size", "code_bytes"},
                                          {"Scratch size", "scratch_bytes"}};
    VkPipelineExecutableStatisticKHR statistics[64];
    uint32_t count = LENGTH(statistics);
    for (uint32_t index = 0; index < count; index++)
        statistics[index] =
            (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    RADV_CALL(radv, vkGetPipelineExecutableStatisticsKHR, radv->device, executable, &count,
              statistics);
    for (uint32_t index = 0; index < count; index++) {
        // RADV counts scratch memory for a whole wave.
        int64_t divisor = text_after(statistics[index].name, "Scratch") ? wave_size : 1;
        for (size_t key = 0; key < LENGTH(keys); key++)
            if (strcmp(statistics[index].name, keys[key][0]) == 0)
                step_fact(step, keys[key][1], name, (int64_t)statistics[index].value.u64 / divisor,
                          "");
    }
}

static bool read_code(const struct step *step, const struct radv *radv,
                      const VkPipelineExecutableInfoKHR *executable, const char *name,
                      struct error *error)
{
    VkPipelineExecutableInternalRepresentationKHR texts[8];
    uint32_t count = LENGTH(texts);
    for (uint32_t index = 0; index < count; index++)
        texts[index] = (VkPipelineExecutableInternalRepresentationKHR){
            VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
    // The first call gives the sizes, and the second fills the room made for them.
    for (int pass = 0; pass < 2; pass++) {
        RADV_CALL(radv, vkGetPipelineExecutableInternalRepresentationsKHR, radv->device, executable,
                  &count, texts);
        for (uint32_t index = 0; index < count; index++)
            texts[index].pData =
                texts[index].pData ?: memory_allocate(texts[index].dataSize + 1, 1);
    }
    for (uint32_t index = 0; index < count; index++) {
        const char *part = text_after(texts[index].name, "NIR")        ? PART_IL
                           : text_after(texts[index].name, "Assembly") ? PART_ISA
                                                                       : NULL;
        AUTO_FREE char *text =
            memory_format(".type %s,@function\n%s", name, (const char *)texts[index].pData);
        if (part && !step_write(step, part, text, strlen(text), error))
            return false;
    }
    return true;
}

bool shader_run(const struct step *step, struct error *error)
{
    AUTO(buffer_free) struct buffer spirv = {0};
    if (step->job->settings.language == LANGUAGE_SPIRV)
        buffer_append(&spirv, step->job->source, step->job->source_size);
    else if (!compile_glsl(step, &spirv, error))
        return false;
    const uint32_t *words = (const uint32_t *)spirv.data;
    struct shader_interface interface;
    struct radv radv;
    VkPipeline pipeline;
    if (!spirv_reflect(words, spirv.size / sizeof *words, &interface, error) ||
        !radv_open(step->target->shader_family, &radv, error) ||
        !radv_compile(&radv, words, spirv.size / sizeof *words, &interface, &pipeline, error))
        return false;

    const VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, .pipeline = pipeline};
    VkPipelineExecutablePropertiesKHR properties = {
        VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    uint32_t count = 1;
    RADV_CALL(&radv, vkGetPipelineExecutablePropertiesKHR, radv.device, &info, &count, &properties);
    if (!count || !properties.subgroupSize)
        return fail(error, "RADV made no code for the shader");
    const VkPipelineExecutableInfoKHR executable = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                    .pipeline = pipeline};
    step_fact(step, "kernel", interface.entry, 0, step->job->name);
    step_fact(step, "wave_size", interface.entry, properties.subgroupSize, "");
    step_fact(step, "required_group", interface.entry,
              interface.group_size ?: properties.subgroupSize, "");
    read_statistics(step, &radv, &executable, interface.entry, properties.subgroupSize);
    return read_code(step, &radv, &executable, interface.entry, error);
}
