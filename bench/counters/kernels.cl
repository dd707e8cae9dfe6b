// Kernels whose traffic and instructions can be counted by hand. twins.cu compiles them as CUDA.
#ifndef __CUDACC__
#define GLOBAL global
#define LOCAL local
#define KERNEL kernel
#define ITEM ((unsigned)get_global_id(0))
#define LANE ((unsigned)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#endif

#define PARAMETERS GLOBAL const float4 *in, GLOBAL float4 *out
#define FOUR_TIMES(step) step step step step
#define TIMES_256(step) FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(FOUR_TIMES(step))))

KERNEL void copy(PARAMETERS)
{
    out[ITEM] = in[ITEM];
}

// Reads both halves of the input, and writes half as much.
KERNEL void add(PARAMETERS)
{
    float4 sum = in[ITEM];
    float4 other = in[ITEM + (1 << 25)];
    sum.x += other.x, sum.y += other.y, sum.z += other.z, sum.w += other.w;
    out[ITEM] = sum;
}

// 8,192 multiply-adds.
KERNEL void floats(PARAMETERS)
{
    float value = ITEM, factor = in[0].x;
    for (int round = 0; round < 32; round++) {
        TIMES_256(value = fma(value, factor, factor);)
    }
    out[ITEM].x = value;
}

// 4,096 of them.
KERNEL void doubles(PARAMETERS)
{
    double value = ITEM, factor = in[0].x;
    for (int round = 0; round < 16; round++) {
        TIMES_256(value = fma(value, factor, factor);)
    }
    out[ITEM].x = (float)value;
}

// In each of 256 loads, a warp's 32 lanes ask one bank for different words: 31 conflicts.
KERNEL void banks(PARAMETERS)
{
    LOCAL volatile float words[1024];
    for (unsigned index = LANE; index < 1024; index += 256)
        words[index] = index;
    BARRIER();
    float sum = 0;
    TIMES_256(sum += words[LANE % 32 * 32];)
    out[ITEM].x = sum;
}

// Each load's address waits for the load before.
KERNEL void chase(PARAMETERS)
{
    unsigned place = ITEM / 32 * 9973;
    for (int step = 0; step < 4096; step++)
        place = (place * 1664525 + 1013904223 + (unsigned)in[place].x) % (1 << 26);
    out[ITEM].x = place;
}

KERNEL void tiny(PARAMETERS)
{
    out[ITEM] = in[ITEM];
}
