// The near miss builds the same source with other options.
#include "scene.h"

static void play(struct setup *setup, bool trips)
{
    cl_program program = MADE(
        clCreateProgramWithSource(setup->context, 1, &(const char *){STEP_SOURCE}, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, trips ? NULL : "-DOTHER", NULL, NULL));
    CHECK(clReleaseProgram(program));
}
