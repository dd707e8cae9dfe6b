// Builds a program in pieces, one that fails, one with a callback, and one that is compiled and
// linked. The last string of the first is far larger than a ring.
#include "support.h"

#include <semaphore.h>

static void on_built(cl_program program, void *semaphore)
{
    CHECK(clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, 0, NULL, &(size_t){0}));
    sem_post(semaphore);
}

static cl_program from_source(const struct setup *setup, const char *source)
{
    return MADE(clCreateProgramWithSource(setup->context, 1, &source, NULL, &status));
}

int main(void)
{
    struct setup setup = set_up(0);
    static char padding[6 << 20];
    memset(padding, ' ', sizeof padding - 1);
    const char *pieces[] = {"kernel void one() {}IGNORED", "kernel void two() {}", padding};
    cl_program program =
        MADE(clCreateProgramWithSource(setup.context, 3, pieces, (size_t[]){20, 0, 0}, &status));
    CHECK(clBuildProgram(program, 1, &setup.device, "-DWIDTH=4", NULL, NULL));
    cl_kernel kernels[2];
    CHECK(clCreateKernelsInProgram(program, 2, kernels, NULL));
    CHECK(clEnqueueTask(setup.queue, kernels[1], 0, NULL, NULL));
    CHECK(clFinish(setup.queue));

    clBuildProgram(from_source(&setup, "kernel void bad() { undeclared_name; }"), 0, NULL, NULL,
                   NULL, NULL);

    sem_t built;
    sem_init(&built, 0, 0);
    CHECK(clBuildProgram(from_source(&setup, STEP_SOURCE), 0, NULL, "-DLATER", on_built, &built));
    sem_wait(&built);

    program = from_source(&setup, STEP_SOURCE);
    CHECK(clCompileProgram(program, 0, NULL, "-DPART", 0, NULL, NULL, NULL, NULL));
    MADE(clLinkProgram(setup.context, 0, NULL, NULL, 1, &program, NULL, NULL, &status));
    return 0;
}
