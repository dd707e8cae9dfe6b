// launch FILE LAUNCH...: builds the file and runs each launch, which is words between blanks:
//
//     KERNEL GLOBAL LOCAL ARGUMENT...     sizes as in 64x64; a local size of 0 leaves it open
//
// Arguments: f:N is N floats, z:N zeros, u:N unwritten, r:N read-only, w:N write-only, m:N an image
// of N by N, q:N with its first quarter written, p:N all but its last and h:N all but its first,
// l:N that many floats of local memory, and i:N an int. k:N starts unwritten, and is the same
// buffer in every launch. BUILD_OPTIONS in the environment are the compiler's. With FROM_BINARY
// there, the program is made again from its binary.
#include "../opencl/support.h"

static cl_mem make_memory(const struct setup *setup, char kind, size_t count)
{
    static cl_mem kept;
    if (kind == 'k') {
        kept = kept ?: make_memory(setup, 'u', count);
        CHECK(clRetainMemObject(kept));
        return kept;
    }
    if (strchr("uqph", kind)) {
        size_t size_bytes = count * sizeof(float);
        cl_mem empty = MADE(clCreateBuffer(setup->context, 0, size_bytes, NULL, &status));
        if (kind != 'u')
            CHECK(clEnqueueFillBuffer(setup->queue, empty, "", 1, kind == 'h' ? count : 0,
                                      kind == 'q' ? count : size_bytes - count, 0, NULL, NULL));
        return empty;
    }
    size_t float_count = kind == 'm' ? count * count : count;
    float *data = calloc(float_count, sizeof *data);
    for (size_t index = 0; kind != 'z' && index < float_count; index++)
        data[index] = (float)(index % 7);
    cl_mem_flags flags = CL_MEM_COPY_HOST_PTR | (kind == 'r' ? CL_MEM_READ_ONLY : 0) |
                         (kind == 'w' ? CL_MEM_WRITE_ONLY : 0);
    cl_mem memory =
        kind == 'm'
            ? MADE(clCreateImage(setup->context, flags, &(cl_image_format){CL_R, CL_FLOAT},
                                 &(cl_image_desc){CL_MEM_OBJECT_IMAGE2D, count, count}, data,
                                 &status))
            : MADE(clCreateBuffer(setup->context, flags, count * sizeof *data, data, &status));
    free(data);
    return memory;
}

static cl_uint read_sizes(char *text, size_t sizes[static 3])
{
    cl_uint count = 0;
    for (char *size; count < 3 && (size = strtok_r(text, "x", &text));)
        sizes[count++] = strtoul(size, NULL, 10);
    return count;
}

static void launch(const struct setup *setup, char *words)
{
    cl_kernel kernel = MADE(clCreateKernel(setup->program, strtok_r(words, " ", &words), &status));
    size_t global[3];
    size_t local[3] = {0};
    cl_uint dimensions = read_sizes(strtok_r(words, " ", &words), global);
    read_sizes(strtok_r(words, " ", &words), local);
    cl_mem memories[16] = {0};
    cl_uint count = 0;
    for (char *word; count < 16 && (word = strtok_r(words, " ", &words)); count++) {
        cl_int number = (cl_int)strtol(word + 2, NULL, 10);
        if (*word == 'i') {
            CHECK(clSetKernelArg(kernel, count, sizeof number, &number));
        } else if (*word == 'l') {
            CHECK(clSetKernelArg(kernel, count, (size_t)number * sizeof(float), NULL));
        } else {
            memories[count] = make_memory(setup, *word, (size_t)number);
            CHECK(clSetKernelArg(kernel, count, sizeof(cl_mem), &memories[count]));
        }
    }
    CHECK(clEnqueueNDRangeKernel(setup->queue, kernel, dimensions, NULL, global,
                                 *local ? local : NULL, 0, NULL, NULL));
    CHECK(clFinish(setup->queue));
    while (count--)
        if (memories[count])
            CHECK(clReleaseMemObject(memories[count]));
    CHECK(clReleaseKernel(kernel));
}

static cl_program rebuild_from_binary(const struct setup *setup)
{
    size_t size;
    CHECK(clGetProgramInfo(setup->program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    CHECK(clGetProgramInfo(setup->program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    cl_program program = MADE(clCreateProgramWithBinary(
        setup->context, 1, &setup->device, &size, (const unsigned char **)&binary, NULL, &status));
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    CHECK(clReleaseProgram(setup->program));
    free(binary);
    return program;
}

int main(int argc, char **argv)
{
    struct setup setup = set_up(0);
    setup.program = build_file(&setup, argv[1], getenv("BUILD_OPTIONS") ?: "-w");
    if (getenv("FROM_BINARY"))
        setup.program = rebuild_from_binary(&setup);
    for (int index = 2; index < argc; index++)
        launch(&setup, argv[index]);
    CHECK(clReleaseProgram(setup.program));
    CHECK(clReleaseMemObject(setup.buffer));
    CHECK(clReleaseCommandQueue(setup.queue));
    CHECK(clReleaseContext(setup.context));
    puts("done");
    return 0;
}
