// Kernels against which the performance estimate is checked. Each follows a line with its set,
// name, global size, local size and arguments. Only the set `fit` may guide the model's constants.
// Buffers hold floats in [0, 1), or integers under 2^20.

// fit copy 67108864 256
kernel void copy(global const float *in, global float *out)
{
    out[get_global_id(0)] = in[get_global_id(0)];
}

// check triad 33554432 128 scale=3
kernel void triad(global const float *a, global const float *b, global float *out, float scale)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + scale * b[i];
}

// fit small_add 65536 256
kernel void small_add(global const float *a, global const float *b, global float *out)
{
    size_t i = get_global_id(0);
    out[i] = a[i] + b[i];
}

// check strided_read 4194304 256 stride=16
kernel void strided_read(global const float *in, global float *out, int stride)
{
    size_t i = get_global_id(0);
    out[i] = in[i * stride];
}

// fit transpose 8192,8192 16,16 n=8192
kernel void transpose(global const float *in, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    out[x * n + y] = in[y * n + x];
}

// check transpose_tiled 8192,8192 16,16 n=8192
kernel void transpose_tiled(global const float *in, global float *out, int n)
{
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    int left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}

// fit matmul 2048,2048 16,16 n=2048
kernel void matmul(global const float *a, global const float *b, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sum;
}

// check matmul_tiled 2048,2048 16,16 n=2048
kernel void matmul_tiled(global const float *a, global const float *b, global float *out, int n)
{
    local float a_tile[16][16], b_tile[16][16];
    int x = get_global_id(0), y = get_global_id(1), i = get_local_id(0), j = get_local_id(1);
    float sum = 0;
    for (int start = 0; start < n; start += 16) {
        a_tile[j][i] = a[y * n + start + i];
        b_tile[j][i] = b[(start + j) * n + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++)
            sum += a_tile[j][k] * b_tile[k][i];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[y * n + x] = sum;
}

// fit float_chain 4194304 256 steps=1024
kernel void float_chain(global float *out, int steps)
{
    float x = get_global_id(0), y = 0.5f;
    for (int i = 0; i < steps; i++) {
        x = x * 0.999f + y;
        y = y * 0.998f + x;
    }
    out[get_global_id(0)] = x + y;
}

// check double_horner 4194304 256 steps=512
kernel void double_horner(global const float *in, global float *out, int steps)
{
    double x = in[get_global_id(0)], sum = 1, other = 2;
    for (int i = 0; i < steps; i++) {
        sum = sum * x + 0.25;
        other = other * x + sum;
    }
    out[get_global_id(0)] = other;
}

// fit xorshift 4194304 256 steps=256
kernel void xorshift(global uint *out, int steps)
{
    uint x = get_global_id(0) + 1;
    for (int i = 0; i < steps; i++) {
        x ^= x << 13;
        x ^= x >> 17;
        x ^= x << 5;
    }
    out[get_global_id(0)] = x;
}

// check tea 2097152 128 rounds=128
kernel void tea(global const uint *in, global uint *out, int rounds)
{
    uint a = in[get_global_id(0)], b = get_global_id(0), sum = 0;
    for (int i = 0; i < rounds; i++) {
        sum += 0x9e3779b9;
        a += ((b << 4) + 0xa341316c) ^ (b + sum) ^ ((b >> 5) + 0xc8013ea4);
        b += ((a << 4) + 0xad90777d) ^ (a + sum) ^ ((a >> 5) + 0x7e95761e);
    }
    out[get_global_id(0)] = a ^ b;
}

// fit nbody 65536 256 n=4096
kernel void nbody(global const float4 *bodies, global float4 *out, int n)
{
    float4 own = bodies[get_global_id(0)], pull = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
        float inverse = native_rsqrt(x * x + y * y + z * z + 0.01f);
        float strength = other.w * inverse * inverse * inverse;
        pull.x += x * strength;
        pull.y += y * strength;
        pull.z += z * strength;
    }
    out[get_global_id(0)] = pull;
}

// check option_price 16777216 256
kernel void option_price(global const float *spots, global const float *years, global float *out)
{
    size_t i = get_global_id(0);
    float spot = spots[i] + 0.5f, time = years[i] + 0.1f, spread = 0.3f * sqrt(time);
    float d = (log(spot) + 0.065f * time) / spread;
    out[i] = spot / (1 + exp(-1.7f * d)) - exp(-0.02f * time) / (1 + exp(-1.7f * (d - spread)));
}

// fit stencil 8192,4096 32,8 n=8194
kernel void stencil(global const float *in, global float *out, int n)
{
    int i = (get_global_id(1) + 1) * n + get_global_id(0) + 1;
    out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

// check convolve 4096,4096 16,16 n=4104,width=7
kernel void convolve(global const float *in, global const float *taps, global float *out, int n,
                     int width)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < width; j++)
        for (int i = 0; i < width; i++)
            sum += in[(y + j) * n + x + i] * taps[j * width + i];
    out[y * n + x] = sum;
}

// fit reduce 33554432 256
kernel void reduce(global const float *in, global float *out)
{
    local float sums[256];
    int i = get_local_id(0);
    sums[i] = in[get_global_id(0)];
    for (int half_size = 128; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < half_size)
            sums[i] += sums[i + half_size];
    }
    if (!i)
        out[get_group_id(0)] = sums[0];
}

// check scan 16777216 256
kernel void scan(global const int *in, global int *out)
{
    local int sums[256];
    int i = get_local_id(0);
    sums[i] = in[get_global_id(0)];
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = i >= step ? sums[i - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[i] += earlier;
    }
    out[get_global_id(0)] = sums[i];
}

// fit row_sums 8192 64 n=8192
kernel void row_sums(global const float *in, global float *out, int n)
{
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += in[get_global_id(0) * n + k];
    out[get_global_id(0)] = sum;
}

// check column_dots 16384 128 rows=4096,n=16384
kernel void column_dots(global const float *matrix, global const float *vector, global float *out,
                        int rows, int n)
{
    float sum = 0;
    for (int k = 0; k < rows; k++)
        sum += matrix[k * n + get_global_id(0)] * vector[k];
    out[get_global_id(0)] = sum;
}

// fit gather 16777216 256
kernel void gather(global const int *indexes, global const float *table, global float *out)
{
    out[get_global_id(0)] = table[indexes[get_global_id(0)]];
}

// check sparse_rows 1048576 128 n=1048576,width=16
kernel void sparse_rows(global const int *columns, global const float *values,
                        global const float *vector, global float *out, int n, int width)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < width; k++)
        sum += values[k * n + row] * vector[columns[k * n + row]];
    out[row] = sum;
}

// fit histogram 4194304 256
kernel void histogram(global const int *in, global int *bins)
{
    atomic_inc(&bins[in[get_global_id(0)] & 1023]);
}

// check local_histogram 1048576 256 count=32
kernel void local_histogram(global const int *in, global int *out, int count)
{
    local int bins[256];
    bins[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < count; k++)
        atomic_inc(&bins[in[k * get_global_size(0) + get_global_id(0)] & 255]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = bins[get_local_id(0)];
}

// fit bank_conflicts 1048576 256 steps=256,stride=8
kernel void bank_conflicts(global float *out, int steps, int stride)
{
    local float table[4096];
    int i = get_local_id(0);
    for (int k = i; k < 4096; k += 256)
        table[k] = k;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0;
    for (int k = 0; k < steps; k++)
        sum += table[(i * stride + k) & 4095];
    out[get_global_id(0)] = sum;
}

// check mandelbrot 4096,4096 16,16 n=4096,limit=256
kernel void mandelbrot(global int *out, int n, int limit)
{
    float real = get_global_id(0) * 3.0f / n - 2, imaginary = get_global_id(1) * 3.0f / n - 1.5f;
    float x = 0, y = 0;
    int count = 0;
    for (; count < limit && x * x + y * y < 4; count++) {
        float next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    out[get_global_id(1) * n + get_global_id(0)] = count;
}

// fit chase 4096 32 steps=2048
kernel void chase(global const int *next, global int *out, int steps)
{
    int at = get_global_id(0);
    for (int i = 0; i < steps; i++)
        at = next[at];
    out[get_global_id(0)] = at;
}

// check recurrence 2048 64 steps=20000
kernel void recurrence(global const float *in, global float *out, int steps)
{
    float x = in[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        x = 3.7f * x * (1 - x);
    out[get_global_id(0)] = x;
}
