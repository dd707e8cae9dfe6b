// Unlike kernels: plain and tiled loops, barriers, a stencil, atomics, divergence, mathematical
// functions, and private arrays.

kernel void matmul(global const float *a, global const float *b, global float *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    c[y * n + x] = sum;
}

kernel void tiled(global const float *a, global const float *b, global float *c, int n)
{
    local float left[16][16], right[16][16];
    int x = get_global_id(0), y = get_global_id(1), u = get_local_id(0), v = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        left[v][u] = a[y * n + start + u];
        right[v][u] = b[(start + v) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += left[v][k] * right[k][u];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * n + x] = sum;
}

kernel void reduce(global const float *a, global const float *b, global float *c, int n)
{
    local float sums[256];
    int own = get_local_id(0);
    sums[own] = a[get_global_id(0)];
    for (int step = 128; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step)
            sums[own] += sums[own + step];
    }
    if (own == 0)
        c[get_group_id(0)] = sums[0];
}

kernel void stencil(global const float *a, global const float *b, global float *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int down = -1; down <= 1; down++)
        for (int across = -1; across <= 1; across++)
            sum += a[clamp(y + down, 0, n - 1) * n + clamp(x + across, 0, n - 1)];
    c[y * n + x] = sum / 9;
}

kernel void histogram(global const float *a, global const float *b, global int *c, int n)
{
    local int bins[256];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int index = get_global_id(0); index < n; index += get_global_size(0))
        atomic_inc(&bins[(int)(a[index] * 255)]);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&c[get_local_id(0)], bins[get_local_id(0)]);
}

kernel void mandelbrot(global const float *a, global const float *b, global int *c, int n)
{
    int x = get_global_id(0), y = get_global_id(1), steps = 0;
    float2 point = (float2)(3.0f * x / n - 2, 3.0f * y / n - 1.5f), z = 0;
    for (; steps < 100 && dot(z, z) < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + point;
    c[y * n + x] = steps;
}

kernel void bodies(global const float4 *a, global const float4 *b, global float4 *c, int n)
{
    float4 own = a[get_global_id(0)];
    float3 pull = 0;
    for (int other = 0; other < n; other++) {
        float4 body = a[other];
        float3 apart = body.xyz - own.xyz;
        float nearness = rsqrt(dot(apart, apart) + 0.01f);
        pull += apart * (body.w * nearness * nearness * nearness);
    }
    c[get_global_id(0)] = (float4)(pull, 0);
}

kernel void median(global const float *a, global const float *b, global float *c, int n)
{
    float window[9];
    for (int count = 0; count < 9; count++) {
        float value = a[(get_global_id(0) + count) % n];
        int slot = count;
        for (; slot > 0 && window[slot - 1] > value; slot--)
            window[slot] = window[slot - 1];
        window[slot] = value;
    }
    c[get_global_id(0)] = window[4];
}
