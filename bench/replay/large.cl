// Each work-item writes 16 neighbouring elements, so a check has a record for every one.

kernel void floats(global float *a)
{
    for (size_t index = 16 * get_global_id(0), end = index + 16; index < end; index++)
        a[index] = index;
}

kernel void bytes(global uchar *a)
{
    for (size_t index = 16 * get_global_id(0), end = index + 16; index < end; index++)
        a[index] = index;
}
