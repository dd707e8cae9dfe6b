// A step over the call takes longer than the server waits before it answers "running".
uint churn(uint value)
{
    for (int round = 0; round < 20000000; round++)
        value = value * value + round;
    return value;
}

kernel void slow_step(global uint *out)
{
    uint value = churn(out[0]);
    value += 1;
    value *= 2;
    out[0] = value;
}
