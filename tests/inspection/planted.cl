// A comment at a line's end is the name by which tests find that line.

kernel void global_overrun(global const float *in, global float *out)
{
    out[get_global_id(0)] = in[get_global_id(0) + 1]; // global_overrun
}

kernel void local_overrun(global float *out)
{
    local float tile[64];
    tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_id(0) + 1]; // local_overrun
}

kernel void private_overrun(global float *out, int last)
{
    float weights[4] = {1, 2, 3, 4};
    out[get_global_id(0)] = weights[get_global_id(0) == 5 ? last : 0]; // private_overrun
}

constant float table[4] = {1, 2, 3, 4};

kernel void constant_overrun(global float *out, int last)
{
    out[get_global_id(0)] = table[get_global_id(0) == 6 ? last : 0]; // constant_overrun
}

kernel void image_overrun(read_only image2d_t picture, global float *out)
{
    out[get_global_id(0)] = read_imagef(picture, (int2)(get_global_id(0), 0)).x; // image_overrun
}

kernel void local_race(global float *out)
{
    local float tile[64];
    tile[get_local_id(0)] = 1; // local_race write
    out[get_global_id(0)] = tile[63 - get_local_id(0)]; // local_race
}

kernel void global_race(global float *total)
{
    if (get_local_id(0) == 0)
        total[0] += 1; // global_race
}

kernel void unwritten_local(global float *out)
{
    local float tile[64];
    if (get_local_id(0) != 9)
        tile[get_local_id(0)] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[get_local_id(0)] * 2; // unwritten_local
}

kernel void unwritten_buffer(global const float *in, global float *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] * 2; // unwritten_buffer
}

kernel void misaligned(global const float *in, global float *out)
{
    out[get_global_id(0)] = *(global const float *)((global const char *)in + 2); // misaligned
}

kernel void breaks_read_only(global float *data)
{
    data[get_global_id(0)] = 1; // breaks_read_only
}

kernel void breaks_write_only(global float *data)
{
    data[get_global_id(0)] += 1; // breaks_write_only
}

kernel void lone_barrier(global float *out)
{
    if (get_local_id(0) < 32)
        barrier(CLK_LOCAL_MEM_FENCE); // lone_barrier
    out[get_global_id(0)] = 1;
}

kernel void wild_write(global float *out, int step)
{
    out[get_global_id(0) * (long)step * 4096] = 1; // wild_write
}

kernel void endless(global volatile float *flag)
{
    while (flag[0] == 0); // endless
}

// These three are correct.

kernel void own_local(global float *out)
{
    local float scratch[64];
    scratch[get_local_id(0)] = 1;
    scratch[get_local_id(0)] += 2;
    out[get_global_id(0)] = scratch[get_local_id(0)];
}

kernel void components(global float4 *out)
{
    global float4 *shared = &out[get_global_id(0) / 2];
    if (get_global_id(0) % 2)
        (*shared).x = 1;
    else
        (*shared).y = 2;
}

struct padded {
    char tag;
    float value;
};

kernel void padding(global struct padded *out)
{
    local struct padded stage[64];
    struct padded own;
    own.tag = 1;
    own.value = 2;
    stage[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = stage[63 - get_local_id(0)];
}
