#include "advice/deprecated.h"

#include "advice/rule.h"

const struct deprecation deprecations[] = {
    {"clSetCommandQueueProperty", 11, "properties given when the queue is made"},
    {"clCreateImage2D", 12, "clCreateImage"},
    {"clCreateImage3D", 12, "clCreateImage"},
    {"clCreateFromGLTexture2D", 12, "clCreateFromGLTexture"},
    {"clCreateFromGLTexture3D", 12, "clCreateFromGLTexture"},
    {"clEnqueueMarker", 12, "clEnqueueMarkerWithWaitList"},
    {"clEnqueueBarrier", 12, "clEnqueueBarrierWithWaitList"},
    {"clEnqueueWaitForEvents", 12, "clEnqueueBarrierWithWaitList"},
    {"clUnloadCompiler", 12, "clUnloadPlatformCompiler"},
    {"clGetExtensionFunctionAddress", 12, "clGetExtensionFunctionAddressForPlatform"},
    {"clCreateCommandQueue", 20, "clCreateCommandQueueWithProperties"},
    {"clCreateSampler", 20, "clCreateSamplerWithProperties"},
    {"clEnqueueTask", 20, "clEnqueueNDRangeKernel"},
    {"clSetProgramReleaseCallback", 30, "the program's own bookkeeping"},
};

const size_t deprecation_count = LENGTH(deprecations);

int deprecation_oldest_version(const struct objects *objects)
{
    int oldest = 0;
    FOR_EACH (context, &objects->of_kind[OBJECT_CONTEXT]) {
        char major[2];
        char minor[2];
        const char *text = object_property((*context)->parent, "CL_DEVICE_VERSION", NULL) ?: "";
        if (sscanf(text, "OpenCL %1[0-9].%1[0-9]", major, minor) != 2)
            continue;
        int version = (*major - '0') * 10 + *minor - '0';
        oldest = oldest ? LESSER(oldest, version) : version;
    }
    return oldest;
}

const struct deprecation *deprecation_of(const char *name, int version)
{
    for (size_t index = 0; index < LENGTH(deprecations); index++)
        if (deprecations[index].version <= version && strcmp(deprecations[index].name, name) == 0)
            return &deprecations[index];
    return NULL;
}

void rule_deprecated(struct advisor *advisor)
{
    int version = deprecation_oldest_version(advisor->objects);
    AUTO(evidence_set_free) struct evidence_set uses = {0};
    AUTO(call_reader_close)
    struct call_reader reader = call_reader_open(advisor->model, advisor->filter);
    FOR_EACH (function, &reader.functions->all)
        reader.is_wanted[function->index] = deprecation_of(function->name, version);
    for (struct call call; call_reader_next(&reader, &call);)
        evidence_add(EVIDENCE(&uses, call.function->index), NULL_INTEGER, call.id,
                     call.function->name);
    FOR_EACH (use, &uses) {
        const struct deprecation *deprecation = deprecation_of(use->subject, version);
        if (!deprecation)
            continue;
        AUTO_FREE char *remedy = memory_format(
            "Use %s, unless the program must run on older drivers too.", deprecation->successor);
        advisor_tell(advisor, SEVERITY_INFO, use, remedy,
                     "%s, called %s, has been deprecated since OpenCL %d.%d", deprecation->name,
                     advice_counted(use->count, "time").text, deprecation->version / 10,
                     deprecation->version % 10);
    }
}
