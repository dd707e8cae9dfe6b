"""Mathematics, conversions and bit functions, against numpy and hand calculation."""

import math

import numpy
import pytest

TYPES = {"f2": "half", "f4": "float", "f8": "double", "i1": "char", "u1": "uchar", "i2": "short",
         "u2": "ushort", "i4": "int", "u4": "uint", "i8": "long", "u8": "ulong"}
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def evaluate(engine, expressions, result, x, y=None, width=""):
    """Each expression of x and y, for each of their elements, in vectors of this width."""
    out = numpy.zeros((len(expressions), len(x)), result)
    given, made = (TYPES[array.dtype.str[1:]] + width for array in (x, out))
    count = len(x) // int(width or 1)
    body = "".join(f"out[{row * count} + id] = {text};\n" for row, text in enumerate(expressions))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global {made} *out, global {given} *xs, global {given} *ys) {{
            int id = get_global_id(0);
            {given} x = xs[id], y = ys[id], other;
            {body} }}"""
    assert engine.run(source, out, x, x.copy() if y is None else y, size=(count,),
                      options="-cl-std=CL3.0") == ""
    return out


def reals(kind):
    limits, chance = numpy.finfo(kind), numpy.random.default_rng(8)
    edges = [0, 1, .5, 1.5, 2.5, 3, numpy.inf, numpy.nan, limits.max, limits.tiny,
             limits.tiny / 8, 10]
    values = numpy.array([*edges, *(-edge for edge in edges), -0.0, *chance.normal(0, 3, 23)], kind)
    return numpy.repeat(values, len(values)), numpy.tile(values, len(values))


def power(x, y):
    return numpy.where(numpy.isnan(numpy.exp(y * numpy.log(x))), numpy.nan, abs(x) ** y)


# Each with the units in the last place that OpenCL allows it.
FUNCTIONS = {
    **{f"{name}(x)": (lambda x, y, name=name: getattr(numpy, name)(x), allowed)
       for name, allowed in dict(sqrt=3, floor=0, ceil=0, trunc=0, rint=0, fabs=0, sin=4, cos=4,
                                 tan=5, exp=3, exp2=3, log=3, log2=3, log10=3, cbrt=2, sinh=4,
                                 cosh=4, tanh=5, expm1=3, log1p=2).items()},
    **{f"a{name}(x)": (lambda x, y, name=name: getattr(numpy, f"arc{name}")(x), 5)
       for name in "sin cos tan sinh cosh tanh".split()},
    "round(x)": (lambda x, y: numpy.copysign(numpy.floor(abs(x) + .5), x), 0),
    "rsqrt(x)": (lambda x, y: 1 / numpy.sqrt(x), 2),
    "exp10(x)": (lambda x, y: 10 ** x, 3),
    "erf(x)": (lambda x, y: numpy.vectorize(math.erf)(x), 16),
    "erfc(x)": (lambda x, y: numpy.vectorize(math.erfc)(x), 16),
    "logb(x)": (lambda x, y: numpy.floor(numpy.log2(abs(x)) - 1e-14 * (abs(x) > 1e300)), 0),
    "ldexp(x, -3)": (lambda x, y: x / 8, .5),
    "pown(x, 3)": (lambda x, y: x ** 3, 16),
    "rootn(x, 3)": (lambda x, y: numpy.cbrt(x), 16),
    "modf(x, &other)": (lambda x, y: numpy.modf(x)[0], 0),
    "pow(x, y)": (numpy.power, 16), "powr(x, y)": (power, 16), "hypot(x, y)": (numpy.hypot, 4),
    "atan2(x, y)": (numpy.arctan2, 6), "fmod(x, y)": (numpy.fmod, 0), "fmin(x, y)": (numpy.fmin, 0),
    "fmax(x, y)": (numpy.fmax, 0), "copysign(x, y)": (numpy.copysign, 0),
    "fma(x, y, x)": (lambda x, y: x * y + x, 1),
}


@pytest.mark.parametrize("kind, width", [("f2", "4"), ("f4", ""), ("f8", "2")])
def test_mathematics_is_as_exact_as_opencl_asks(engine, kind, width):
    x, y = reals(kind)
    faults = {}
    for (text, (function, allowed)), found in zip(FUNCTIONS.items(),
                                                  evaluate(engine, FUNCTIONS, kind, x, y, width)):
        wide = "f8" if text.startswith("erf") else numpy.longdouble
        exact = function(x.astype(wide), y.astype(wide))
        rounded = exact.astype(kind)
        is_right = ((found == rounded) | (numpy.isnan(found) & numpy.isnan(exact))
                    | (abs(found - exact) <= allowed * numpy.spacing(abs(rounded)).astype(wide)))
        if not is_right.all():
            faults[text] = [array[~is_right][0] for array in (x, y, found, rounded)]
    assert faults == {}


ROUNDINGS = {"": numpy.trunc, "_rtz": numpy.trunc, "_rte": numpy.rint, "_rtp": numpy.ceil,
             "_rtn": numpy.floor}


@pytest.mark.parametrize("kind, result, width", [("f4", "u1", "4"), ("f4", "i4", ""),
                                                 ("f8", "u8", "2"), ("f2", "i2", "16")])
def test_conversions_to_integers_round_and_saturate(engine, kind, result, width):
    x, limits = reals(kind)[1][:48], numpy.iinfo(result)
    calls = [f"convert_{TYPES[result]}{width}_sat{suffix}(x)" for suffix in ROUNDINGS]
    assert evaluate(engine, calls, result, x, width=width).tolist() == [
        [0 if math.isnan(value) else int(min(max(value, limits.min), limits.max))
         for value in rounding(x).tolist()] for rounding in ROUNDINGS.values()]


@pytest.mark.parametrize("kind, result", [("f4", "f2"), ("i4", "f2"), ("f8", "f4"), ("i8", "f4"),
                                          ("u4", "f4"), ("u8", "f8")])
def test_conversions_to_reals_round_each_way(engine, kind, result):
    x = reals(kind)[1][:48] if kind[0] == "f" else numpy.array(
        [0, 2049, 70000, 2**24 + 1, numpy.iinfo(kind).max, numpy.iinfo(kind).min + 1], kind)
    nearest, exact = x.astype(result), x.astype(numpy.longdouble)
    infinity = numpy.array(numpy.inf, result)
    down = numpy.where(nearest > exact, numpy.nextafter(nearest, -infinity), nearest)
    up = numpy.where(nearest < exact, numpy.nextafter(nearest, infinity), nearest)
    found = evaluate(engine, [f"convert_{TYPES[result]}_rt{way}(x)" for way in "enpz"], result, x)
    numpy.testing.assert_array_equal(found, [nearest, down, up, numpy.where(x < 0, up, down)])


def test_where_libclc_errs(engine):
    tiny = float(numpy.float32(1e-39))
    expected = {
        "tgamma(20.0) / 121645100408832000.0": 1, "tgamma((float2)-0.0f).y": -math.inf,
        "lgamma(-INFINITY)": math.inf, "remquo(9 * x, 4 * x, (int *)&other)": tiny,
        "(vstore_half_rtp(x, 0, (half *)&other), *(half *)&other)": 2.0**-24,
        "(vstorea_half2_rtn((double2)-x, 0, (half *)&other), ((half *)&other)[1])": -2.0**-24,
    }
    found = evaluate(engine, expected, "f8", numpy.array([tiny], "f4"))
    assert dict(zip(expected, found[:, 0].tolist())) == pytest.approx(expected, rel=4e-16, abs=0)


def test_half_has_its_own_limits(engine):
    x, y = reals("f2")
    found = evaluate(engine, ["nextafter(x, y)", "select(x, y, isnormal(x))",
                              "select(x, y, signbit(y))", "shuffle(x, (ushort2)(1, 0))"],
                     "f2", x, y, "2")
    is_normal = numpy.isfinite(x) & (abs(x) >= 2.0**-14)
    numpy.testing.assert_array_equal(found, [
        numpy.nextafter(x, y), numpy.where(is_normal, y, x), numpy.where(numpy.signbit(y), y, x),
        x.reshape(-1, 2)[:, ::-1].ravel()])


def test_bit_functions(engine):
    expected = {  # x is 0x12345678
        "ctz(x) * 100 + ctz((char)0)": 308, "ctz((long3)(1, 1L << 40, 0)).y": 40,
        "mad_hi(x, 256U, 1U)": 0x13, "bit_reverse(x)": 0x1E6A2C48, "bit_reverse((char)1)": -128,
        "bitfield_insert(x, 0xfffU, 8, 8)": 0x1234FF78, "bitfield_extract_signed(x, 3, 4)": -1,
        "bitfield_extract_unsigned((int2)x, 0, 32).y": 0x12345678,
        "dot_4x8packed_us_int(x, 0x01ff0000)": 0x12 - 0x34,
        "dot_acc_sat((uchar4)2, (uchar4)3, UINT_MAX - 1)": 2**32 - 1,
        "amd_bitalign(x, 0xabcdef01, 36U)": 0x8ABCDEF0,
        "amd_bytealign(x, 0xabcdef01, 1U)": 0x78ABCDEF,
        "amd_bfe(x, 4U, 8U)": 0x67, "amd_bfe((int)x, 3U, 4U)": -1, "amd_bfm(3U, 4U)": 0x70,
        "amd_sad(x, 0x13335878U, 10U)": 14, "amd_msad(x, 0x00005878U, 0U)": 2,
        "amd_lerp(0x01010101U, 0x02020202U, 0x00010001U)": 0x01020102,
        "amd_median3(3, -1, 2)": 2, "amd_unpack2(x)": 0x34,
    }
    found = evaluate(engine, expected, "i8", numpy.array([0x12345678], "u4"))
    assert dict(zip(expected, found[:, 0].tolist())) == expected
