// Prints the nanoseconds that one turn takes: a dispatch on a buffer of this many KiB, and with
// `read`, the two reads into fresh memory that no snapshot can do without.
#include "../../tests/programs/opencl/support.h"

#include "base/clock.h"

#include <sys/mman.h>

static void read_afresh(const struct setup *setup, size_t size)
{
    void *into = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(clEnqueueReadBuffer(setup->queue, setup->buffer, CL_TRUE, 0, size, into, 0, NULL, NULL));
    munmap(into, size);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return fputs("usage: snapshots KIB TURNS [read]\n", stderr), 2;
    size_t size = (size_t)atol(argv[1]) << 10;
    long turn_count = atol(argv[2]);
    struct setup setup = set_up(0);
    cl_uint *contents = malloc(size);
    for (size_t index = 0; index < size / sizeof *contents; index++)
        contents[index] = (cl_uint)(index * index * 2654435761U);
    setup.buffer =
        MADE(clCreateBuffer(setup.context, CL_MEM_COPY_HOST_PTR, size, contents, &status));
    free(contents);
    add_kernel(&setup);
    enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    CHECK(clFinish(setup.queue));
    int64_t start_ns = clock_now_ns();
    for (long turn = 0; turn < turn_count; turn++) {
        if (argc > 3)
            read_afresh(&setup, size);
        set_step(setup.kernel, setup.buffer, 1, 1);
        enqueue_step(setup.queue, setup.kernel, NULL, NULL);
        if (argc > 3)
            read_afresh(&setup, size);
    }
    CHECK(clFinish(setup.queue));
    printf("%ld\n", (clock_now_ns() - start_ns) / turn_count);
    return 0;
}
