// Preloaded, this gives a driver cl_khr_gl_sharing, for one 3D texture in an EGL context. The
// texture gets what was written to its image only between an acquire and a release.
#define GL_GLEXT_PROTOTYPES
#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <GL/glcorearb.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static GLuint shared_texture;
static size_t region[3];
static const size_t origin[3];
static cl_context sharing_context;

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    static const char extensions[] = "cl_khr_icd cl_khr_gl_sharing";
    if (param_name != CL_DEVICE_EXTENSIONS)
        return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value,
                                     param_value_size_ret);
    if (param_value && param_value_size >= sizeof extensions)
        memcpy(param_value, extensions, sizeof extensions);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof extensions;
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void (*pfn_notify)(const char *, const void *, size_t, void *),
                           void *user_data, cl_int *errcode_ret)
{
    int matches = 0;
    for (const cl_context_properties *pair = properties; pair && *pair; pair += 2)
        matches += (*pair == CL_GL_CONTEXT_KHR && pair[1] == (intptr_t)eglGetCurrentContext()) ||
                   (*pair == CL_EGL_DISPLAY_KHR && pair[1] == (intptr_t)eglGetCurrentDisplay());
    cl_context context =
        REAL(clCreateContext)(NULL, num_devices, devices, pfn_notify, user_data, errcode_ret);
    sharing_context = matches == 2 ? context : NULL;
    return context;
}

cl_mem clCreateFromGLTexture(cl_context context, cl_mem_flags flags, cl_GLenum target,
                             cl_GLint miplevel, cl_GLuint texture, cl_int *errcode_ret)
{
    if (context != sharing_context || target != GL_TEXTURE_3D)
        return NULL;
    static const GLenum sides[] = {GL_TEXTURE_WIDTH, GL_TEXTURE_HEIGHT, GL_TEXTURE_DEPTH};
    for (int axis = 0; axis < 3; axis++) {
        GLint length;
        glGetTextureLevelParameteriv(texture, miplevel, sides[axis], &length);
        region[axis] = length;
    }
    shared_texture = texture;
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE3D, region[0], region[1], region[2]};
    return clCreateImage(context, flags, &(cl_image_format){CL_RGBA, CL_FLOAT}, &shape, NULL,
                         errcode_ret);
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    return clEnqueueFillImage(command_queue, mem_objects[num_objects - 1], (float[4]){0}, origin,
                              region, num_events_in_wait_list, event_wait_list, event);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event)
{
    void *texels = calloc(region[0] * region[1] * region[2], sizeof(cl_float4));
    cl_int status =
        clEnqueueReadImage(command_queue, mem_objects[num_objects - 1], CL_TRUE, origin, region, 0,
                           0, texels, num_events_in_wait_list, event_wait_list, event);
    glTextureSubImage3D(shared_texture, 0, 0, 0, 0, region[0], region[1], region[2], GL_RGBA,
                        GL_FLOAT, texels);
    free(texels);
    return status;
}
