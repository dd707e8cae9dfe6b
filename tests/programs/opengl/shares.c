// Makes an OpenCL buffer from an OpenGL one. The CPU's driver cannot, so its function for that is
// replaced with one that copies.
#include "stage.h"

#include <CL/cl_icd.h>
#include <stdint.h>
#include <sys/mman.h>

static float values[] = {4, 5, 6};

static cl_mem copy_buffer(cl_context context, cl_mem_flags flags, cl_GLuint buffer, cl_int *status)
{
    (void)buffer;
    return (*(cl_icd_dispatch **)context)
        ->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, sizeof values, values, status);
}

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    GLuint buffers[2];
    glGenBuffers(2, buffers);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, sizeof values, values, GL_STATIC_DRAW);

    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    __auto_type slot = &(*(cl_icd_dispatch **)context)->clCreateFromGLBuffer;
    mprotect((void *)((uintptr_t)slot & ~(uintptr_t)4095), 4096, PROT_READ | PROT_WRITE);
    *slot = copy_buffer;
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffers[1], NULL);

    stage_swap(&stage);
    clReleaseMemObject(shared);
    stage_close(&stage);
    return 0;
}
