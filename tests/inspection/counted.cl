// A comment at a line's end is the name by which tests find that line.

kernel void naive(global const float *a, global const float *b, global float *c, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column]; // naive product
    c[row * n + column] = sum; // naive store
}

kernel void tiled(global const float *a, global const float *b, global float *c, int n)
{
    local float rows[16][16], columns[16][16];
    int x = get_local_id(0), y = get_local_id(1);
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        rows[y][x] = a[row * n + start + x]; // tiled load
        columns[y][x] = b[(start + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += rows[y][k] * columns[k][x]; // tiled product
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void strided(global const float *in, global float *out, int stride)
{
    int index = get_global_id(0);
    float value = in[index * stride]; // strided read
    out[index] = value; // strided write
}

kernel void reduce(global const float *in, global float *out, local float *sums)
{
    int own = get_local_id(0);
    sums[own] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        if (own < half_size) // reduce branch
            sums[own] += sums[own + half_size]; // reduce add
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (own == 0)
        out[get_group_id(0)] = sums[0];
}

kernel void divergent(global float *data)
{
    int rounds = get_global_id(0) % 32;
    float value = data[get_global_id(0)];
    for (int round = 0; round < rounds; round++) // divergent loop
        value = value * 0.5f + 1; // divergent body
    data[get_global_id(0)] = value;
}

kernel void transpose(global const float *in, global float *out, local float *tile, int pitch)
{
    int x = get_local_id(0), y = get_local_id(1);
    int size = get_global_size(0);
    tile[y * pitch + x] = in[get_global_id(1) * size + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    float value = tile[x * pitch + y]; // transpose column
    out[(get_group_id(0) * 32 + y) * size + get_group_id(1) * 32 + x] = value;
}

kernel void scale_by_double(global float *data)
{
    data[get_global_id(0)] *= 0.1; // double constant
}

kernel void scale_by_float(global float *data, global const float *factor)
{
    data[get_global_id(0)] *= 1e-1f * factor[0];
}

kernel void meant_double(global float *data)
{
    double wide = data[get_global_id(0)] * 0.1;
    data[get_global_id(0)] = wide;
}

kernel void histogram(global const float *in, global int *bins)
{
    atomic_inc(&bins[(int)in[get_global_id(0)]]); // global atomic
}

kernel void local_histogram(global const float *in, global int *bins)
{
    local int own_bins[8];
    int own = get_local_id(0);
    if (own < 8)
        own_bins[own] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own_bins[(int)in[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < 8)
        atomic_add(&bins[own], own_bins[own]);
}

// Each compiler has its own version.
kernel void compiler_version(global int *data)
{
    data[get_global_id(0)] = sizeof __VERSION__ * 1000 + __clang_major__;
}

kernel void spin(global float *data, int rounds)
{
    float value = data[get_global_id(0)];
    for (int round = 0; round < rounds; round++)
        value = value * 0.5f + 1;
    data[get_global_id(0)] = value;
}

kernel void unrolled(global const float *in, global float *out)
{
    global const float *own = in + get_global_id(0) * 8;
    float sum = own[0]; // unrolled read
    sum += own[1];
    sum += own[2];
    sum += own[3];
    sum += own[4];
    sum += own[5];
    sum += own[6];
    sum += own[7];
    out[get_global_id(0)] = sum;
}

// A device's compiler drops the loop, and a replay counts it.
kernel void needless(global float *data, int rounds)
{
    float value = data[get_global_id(0)];
    for (int round = 0; round < rounds; round++)
        value = value * 0.5f + 1;
    data[get_global_id(0)] = 0;
}
