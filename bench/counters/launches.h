// X(kernel, work-items), in groups of 256, on two buffers of 1 GiB that start as zeros.
#pragma once

#define BUFFER_BYTES ((size_t)1 << 30)
#define GROUP_SIZE 256

#define EACH_LAUNCH(X)                                                                             \
    X(copy, 1 << 26)                                                                               \
    X(add, 1 << 25)                                                                                \
    X(floats, 1 << 23)                                                                             \
    X(doubles, 1 << 23)                                                                            \
    X(banks, 1 << 21)                                                                              \
    X(chase, 1 << 16)                                                                              \
    X(tiny, 256)
