"""Square roots of 100 numbers, one of them negative, in a range of 128; then a small image."""

import numpy
import pyopencl as cl

SOURCE = """kernel void roots(global const float *in, global float *out, int count)
{
    int id = get_global_id(0);
    if (id >= count)
        return;
    float root = sqrt(in[id]);
    if (id == 70)
        printf("<b>%d</b>\\n", id);
    out[id] = root;
}
"""

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)
numbers = numpy.arange(100, dtype=numpy.float32) ** 2
numbers[70] = -1
copied = cl.mem_flags.COPY_HOST_PTR
given = cl.Buffer(context, copied, hostbuf=numbers)
results = cl.Buffer(context, copied, hostbuf=numpy.zeros_like(numbers))
pixels = numpy.array([[(60 * x, 100 * y, 7, 255) for x in range(4)] for y in range(3)], numpy.uint8)
image = cl.image_from_array(context, pixels, 4, norm_int=True)
cl.Program(context, SOURCE).build().roots(queue, (128,), (32,), given, results, numpy.int32(100))
queue.finish()
