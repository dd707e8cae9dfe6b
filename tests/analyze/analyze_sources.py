"""Kernels that several test files use. Tests name their lines."""

COPY = "kernel void copy(global float *a) { a[get_global_id(0)] = a[0]; }\n"

LOOPS = """kernel void loops(global float *a, int n)
{
    local float tile[256];
    float sum = 0;
    #pragma nounroll
    for (int i = 0; i < n; i++) {
        #pragma nounroll
        for (int j = 0; j < n; j++)
            sum += a[i * n + j + get_global_id(0)];
        tile[get_local_id(0)] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    a[get_global_id(0)] = native_sqrt(sum + tile[n]);
}
"""

# COUNT values are all live between the two loops.
HUNGRY = """kernel void hungry(volatile global float *a)
{
    float kept[COUNT];
    a += get_local_id(0);
    #pragma unroll
    for (int i = 0; i < COUNT; i++) kept[i] = a[0];
    #pragma unroll
    for (int i = 0; i < COUNT; i++) a[0] = kept[i];
}
"""
