// A blur along the rows of a picture, with a bug in it for `hetscope debug` to find.
#define TILE 8

float mix_three(float left, float middle, float right)
{
    float sum = left + 2 * middle + right;
    return sum / 4;
}

__kernel void blur(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[TILE][TILE + 2];
    int x = get_global_id(0);
    int y = get_global_id(1);
    int column = get_local_id(0) + 1;
    int row = get_local_id(1);

    tile[row][column] = in[y * width + x];
    if (column == 1)
        tile[row][0] = in[y * width + max(x - 1, 0)];
    if (column == TILE)
        tile[row][TILE + 1] = in[y * height + min(x + 1, width - 1)];
    barrier(CLK_LOCAL_MEM_FENCE);

    float value = mix_three(tile[row][column - 1], tile[row][column], tile[row][column + 1]);
    out[y * width + x] = value;
}
