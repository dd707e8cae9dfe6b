"""Images against the formulas of the OpenCL specification, and against the real device."""

import itertools

import numpy
import pytest

from support.kernels import Image, Sampler

R, A, RG, RA, RGB, RGBA, BGRA, ARGB, INTENSITY, LUMINANCE, RX = range(0x10B0, 0x10BB)
DEPTH, SRGBA, ABGR = 0x10BD, 0x10C1, 0x10C3
(SNORM8, SNORM16, UNORM8, UNORM16, UNORM565, UNORM555, UNORM101010, INT8, INT16, INT32, UINT8,
 UINT16, UINT32, HALF, FLOAT) = range(0x10D0, 0x10DF)
NONE, EDGE, CLAMP, REPEAT, MIRRORED = range(0x1130, 0x1135)
NEAREST, LINEAR = 0x1140, 0x1141

ROUND_TRIP = """
    kernel void k(read_only image1d_t in, write_only image1d_t out, global TYPE *colours) {
        const sampler_t clamps = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
        WRITE(out, 0, colours[0]);
        colours[1] = READ(in, 0);
        colours[2] = READ(in, clamps, -1);
    }"""
SUFFIXES = {"f4": ("float4", "f"), "i4": ("int4", "i"), "u4": ("uint4", "ui")}

# Order, type, the stored channels, the colour that they stand for, and the border's alpha.
FORMATS = [
    (RGBA, UNORM8, "u1", [0, 51, 102, 255], "f4", [0, .2, .4, 1], 0),
    (BGRA, UNORM8, "u1", [0, 51, 102, 255], "f4", [.4, .2, 0, 1], 0),
    (ARGB, SNORM8, "i1", [127, -127, 0, 64], "f4", [-1, 0, 64 / 127, 1], 0),
    (ABGR, UINT8, "u1", [1, 2, 3, 200], "u4", [200, 3, 2, 1], 0),
    (SRGBA, UNORM8, "u1", [10, 188, 255, 51], "f4", [.00303527, .50288646, 1, .2], 0),
    (R, UNORM16, "u2", [13107], "f4", [.2, 0, 0, 1], 1),
    (RX, FLOAT, "f4", [3, 0], "f4", [3, 0, 0, 1], 0),
    (A, SNORM16, "i2", [-32767], "f4", [0, 0, 0, -1], 0),
    (RG, INT16, "i2", [-5, 7], "i4", [-5, 7, 0, 1], 1),
    (RA, INT8, "i1", [-128, 127], "i4", [-128, 0, 0, 127], 0),
    (RGBA, UINT16, "u2", [1, 2, 3, 65535], "u4", [1, 2, 3, 65535], 0),
    (RGBA, INT32, "i4", [-2**31, 2, 3, 4], "i4", [-2**31, 2, 3, 4], 0),
    (RG, UINT32, "u4", [2**32 - 1, 2], "u4", [2**32 - 1, 2, 0, 1], 1),
    (RGBA, HALF, "f2", [.5, -2, 1000, 0], "f4", [.5, -2, 1000, 0], 0),
    (INTENSITY, FLOAT, "f4", [2.5], "f4", [2.5] * 4, 0),
    (LUMINANCE, HALF, "f2", [2.5], "f4", [2.5, 2.5, 2.5, 1], 1),
    (RGB, UNORM565, "u2", [31 << 11 | 21 << 5 | 1], "f4", [1, 1 / 3, 1 / 31, 1], 1),
    (RGB, UNORM555, "u2", [31 << 10 | 2 << 5 | 1], "f4", [1, 2 / 31, 1 / 31, 1], 1),
    (RGB, UNORM101010, "u4", [1023 << 20 | 341 << 10], "f4", [1, 1 / 3, 0, 1], 1),
]


def round_trip(engine, order, channel_type, stored, colour):
    written = numpy.zeros_like(stored)
    colours = numpy.array([colour] * 3, colour.dtype)
    name, suffix = SUFFIXES[colour.dtype.str[1:]]
    options = f"-DTYPE={name} -DREAD=read_image{suffix} -DWRITE=write_image{suffix}"
    assert engine.run(ROUND_TRIP, Image("1d", order, channel_type, stored),
                      Image("1d", order, channel_type, written), colours, options=options) == ""
    return written[0].tolist(), colours[1].tolist(), colours[2].tolist()


@pytest.mark.parametrize("order, channel_type, channel, stored, word, colour, alpha", FORMATS)
def test_formats(engine, order, channel_type, channel, stored, word, colour, alpha):
    found = round_trip(engine, order, channel_type, numpy.array([stored], channel),
                       numpy.array(colour, word))
    assert found == (stored, pytest.approx(colour), [0, 0, 0, alpha])


@pytest.mark.parametrize("channel_type, channel, word, colour, stored", [
    (UNORM8, "u1", "f4", [-1, 2, numpy.nan, .5], [0, 255, 0, 128]),
    (SNORM8, "i1", "f4", [-9, 9, numpy.nan, -.5], [-127, 127, 0, -64]),
    (INT8, "i1", "i4", [-999, 999, -1, 0], [-128, 127, -1, 0]),
    (UINT16, "u2", "u4", [2**31, 65536, 1, 0], [65535, 65535, 1, 0]),
])
def test_writes_saturate(engine, channel_type, channel, word, colour, stored):
    assert round_trip(engine, RGBA, channel_type, numpy.zeros((1, 4), channel),
                      numpy.array(colour, word))[0] == stored


SHAPES = {"1d": ((5,), "x"), "1d_array": ((3, 5), "xy"), "2d": ((4, 5), "xy"),
          "2d_array": ((3, 4, 5), "xyzw"), "3d": ((3, 4, 5), "xyzw")}
SAMPLING = "".join(f"""
    kernel void sample_{kind}(read_only image{kind}_t image, sampler_t sampler,
                              global float4 *points) {{
        points[get_global_id(0)] = read_imagef(image, sampler, points[get_global_id(0)].{axes});
    }}""" for kind, (_, axes) in SHAPES.items())
SAMPLERS = [Sampler(*fields)
            for fields in itertools.product((0, 1), range(EDGE, MIRRORED + 1), (NEAREST, LINEAR))
            if fields[0] or fields[1] < REPEAT]


def weighted_places(point, size, sampler):
    if sampler.addressing == REPEAT:
        point %= 1
    if sampler.addressing == MIRRORED:
        point = 1 - abs(point % 2 - 1)
    point *= size if sampler.is_normalized else 1
    low, share = divmod(point - .5, 1) if sampler.filter == LINEAR else (point // 1, 0)
    for place, weight in (int(low), 1 - share), (int(low) + 1, share):
        place = place % size if sampler.addressing == REPEAT else place
        if 0 <= place < size or sampler.addressing != CLAMP:
            yield min(max(place, 0), size - 1), weight


def sampled(image, sampler, point):
    pixels = image.pixels
    if "array" in image.kind:
        pixels = pixels[min(max(round(point[pixels.ndim - 2]), 0), len(pixels) - 1)]
    axes = [weighted_places(float(point[axis]), size, sampler)
            for axis, size in enumerate(reversed(pixels.shape[:-1]))]
    return sum((pixels[tuple(place for place, _ in reversed(corner))]
                * numpy.prod([weight for _, weight in corner])
                for corner in itertools.product(*axes)), numpy.zeros(4))


def sampling_case(kind, sampler):
    chance = numpy.random.default_rng(8)
    image = Image(kind, RGBA, FLOAT, chance.random((*SHAPES[kind][0], 4), "f4"))
    reach = (-.7, 1.9) if sampler.is_normalized else (-2, 6)
    return image, chance.uniform(*reach, (40, 4)).astype("f4")


@pytest.mark.parametrize("kind", SHAPES)
def test_addressing_and_filtering(engine, kind):
    for sampler in SAMPLERS:
        image, points = sampling_case(kind, sampler)
        expected = numpy.array([sampled(image, sampler, point) for point in points])
        assert engine.run(SAMPLING, image, sampler, points, size=(40,), name=f"sample_{kind}") == ""
        assert points == pytest.approx(expected, abs=1e-5), sampler


@pytest.mark.plain_only
def test_sampling_agrees_with_the_device(engine, device):
    for sampler in SAMPLERS:
        image, ours = sampling_case("2d", sampler)
        theirs = ours.copy()
        engine.run(SAMPLING, image, sampler, ours, size=(40,), name="sample_2d")
        device.run(SAMPLING, image, sampler, theirs, size=(40,), name="sample_2d")
        assert ours == pytest.approx(theirs, abs=.01), sampler


def test_only_undefined_coordinates_are_faults(engine):
    image = Image("1d", R, FLOAT, numpy.array([[2], [4]], "f4"))
    for point, is_fault in (.1, False), (1.9, False), (2.1, True), (-.1, True):
        report = engine.run(SAMPLING, image, Sampler(0, NONE, LINEAR), numpy.full(4, point, "f4"),
                            name="sample_1d")
        assert ("out-of-bounds" in report) == is_fault


def test_queries_layers_and_depth(engine):
    source = """
        kernel void k(read_write image2d_array_depth_t layers, write_only image3d_t volume,
                      global int *out) {
            vstore4((int4)(get_image_dim(layers), get_image_array_size(layers),
                           get_image_channel_order(layers)), 0, out);
            vstore4(get_image_dim(volume), 1, out);
            write_imagef(layers, (int4)(4, 1, 2, 9), 1 + read_imagef(layers, (int4)(0, 3, 1, 9)));
            write_imagei(volume, (int4)(1, 2, 0, 9), (int4)get_image_channel_data_type(volume));
        }"""
    layers, volume = numpy.zeros((3, 4, 5, 1), "f4"), numpy.zeros((2, 3, 4, 1), "i4")
    layers[1, 3, 0] = 6
    out = numpy.zeros(8, "i4")
    assert engine.run(source, Image("2d_array", DEPTH, FLOAT, layers),
                      Image("3d", R, INT32, volume), out, options="-cl-std=CL2.0") == ""
    assert out.tolist() == [5, 4, 3, DEPTH, 4, 3, 2, 0]
    assert (layers[2, 1, 4], layers.sum(), volume[0, 2, 1], volume.sum()) == (7, 13, INT32, INT32)
