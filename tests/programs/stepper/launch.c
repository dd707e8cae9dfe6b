// Runs the kernel `k` of a file once. Usage: launch SOURCE GLOBAL LOCAL [+OFFSET] ARGUMENT...
// Sizes are as in 8,4. An argument is int:VALUE, local:BYTES, or a buffer of so many words:
// zeros:N, or floats:N, whose element i is i. The first buffer is then saved as first.bin.
#include "../opencl/support.h"

static cl_uint read_sizes(const char *text, size_t sizes[3])
{
    cl_uint count = 0;
    for (char *end = (char *)text - 1; count < 3 && (!count || *end == ','); count++)
        sizes[count] = strtoul(end + 1, &end, 10);
    return count;
}

// Gives the buffer, if it is one.
static cl_mem set_argument(const struct setup *setup, cl_kernel kernel, cl_uint index,
                           const char *text)
{
    long number = strtol(text + strcspn(text, ":") + 1, NULL, 10);
    if (*text == 'i' || *text == 'l') {
        CHECK(*text == 'i'
                  ? clSetKernelArg(kernel, index, sizeof(cl_int), &(cl_int){(cl_int)number})
                  : clSetKernelArg(kernel, index, (size_t)number, NULL));
        return NULL;
    }
    float *values = calloc((size_t)number, sizeof *values);
    for (long at = 0; values && *text == 'f' && at < number; at++)
        values[at] = (float)at;
    cl_mem buffer = MADE(clCreateBuffer(setup->context, CL_MEM_COPY_HOST_PTR,
                                        (size_t)number * sizeof *values, values, &status));
    free(values);
    CHECK(clSetKernelArg(kernel, index, sizeof buffer, &buffer));
    return buffer;
}

static void save(const struct setup *setup, cl_mem buffer)
{
    static char bytes[1 << 16];
    size_t size;
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL));
    size = size < sizeof bytes ? size : sizeof bytes;
    CHECK(clEnqueueReadBuffer(setup->queue, buffer, CL_TRUE, 0, size, bytes, 0, NULL, NULL));
    FILE *file = fopen("first.bin", "we");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        exit(2);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 2;
    struct setup setup = set_up(0);
    cl_kernel kernel = MADE(clCreateKernel(build_file(&setup, argv[1], "-I."), "k", &status));
    size_t global[3], local[3], offset[3] = {0};
    cl_uint dimensions = read_sizes(argv[2], global);
    read_sizes(argv[3], local);
    argv += 4;
    if (**argv == '+')
        read_sizes(*argv++, offset);
    cl_mem first = NULL;
    for (cl_uint index = 0; argv[index]; index++) {
        cl_mem buffer = set_argument(&setup, kernel, index, argv[index]);
        first = first ?: buffer;
    }
    CHECK(clEnqueueNDRangeKernel(setup.queue, kernel, dimensions, offset, global, local, 0, NULL,
                                 NULL));
    save(&setup, first);
    return 0;
}
