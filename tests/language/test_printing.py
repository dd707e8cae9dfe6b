import random

import numpy

CASES = [
    (r'"plain %% \n"', "plain % \n"),
    ('"%d %u %x %#X %o", -1, -1, 255, 255, 8', "-1 4294967295 ff 0XFF 10"),
    ('"%hhd %hu %ld %lx", 200, -1, LONG_MIN, ULONG_MAX', f"-56 65535 {-2**63} {'f' * 16}"),
    ('"[%5d][%-5d][%05d][%+.3d]", 1, 2, 3, 4', "[    1][2    ][00003][+004]"),
    ('"%f %.2e %g %a", 1.5f, 12345.678, 0.0001f, 0.5', "1.500000 1.23e+04 0.0001 0x1p-1"),
    ('"%c|%3c|%s|%-4s|%.2s", 65, 66, "text", "ab", "long"', "A|  B|text|ab  |lo"),
    ('"%2.2v4hlf", (float4)(1, 2, 3, 4)', "1.00,2.00,3.00,4.00"),
    ('"%#v4hhx", (uchar4)(0xfa, 0xfb, 0xfc, 0xfd)', "0xfa,0xfb,0xfc,0xfd"),
    ('"%v3hd %v2ld", (short3)(-1, 2, -3), (long2)(-4, 5)', "-1,2,-3 -4,5"),
    ('"%v2hg %v2lg %f", (half2)(0.5h, -2), (double2)(1e100, 0), -INFINITY', "0.5,-2 1e+100,0 -inf"),
]


def printed(engine, calls):
    results = numpy.ones(len(calls), "i4")
    body = "".join(f'out[{index}] = printf({call}); printf("@");\n'
                   for index, call in enumerate(calls))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global int *out) {{{body}}}"""
    return engine.run(source, results).split("@")[:-1], results.tolist()


def test_conversions(engine):
    assert printed(engine, [call for call, _ in CASES]) == ([text for _, text in CASES],
                                                            [0] * len(CASES))


def test_formats_that_do_not_fit_fail(engine):
    calls = ['"%d"', '"%n", out', '"%s", 5', '"%f", 1', '"%v4d", 1', '"%99999999999d", 1', '"%"',
             '"%s", (constant char *)8', '"%*d", 1, 2']
    assert printed(engine, calls)[1] == [-1] * len(calls)


def test_seeded_formats_agree_with_pythons(engine):
    chance = random.Random(8)
    formats = ["%" + "".join(chance.sample("-+ 0", chance.randrange(3)))
               + str(chance.randrange(1, 20)) + chance.choice(["d", ".3f", ".0e", "g", "E"])
               for _ in range(40)]
    numbers = [chance.randrange(-9999, 9999) if text[-1] == "d" else chance.uniform(-1e4, 1e4)
               for text in formats]
    texts, _ = printed(engine, [f'"{text}", {number!r}' for text, number in zip(formats, numbers)])
    assert texts == [text % number for text, number in zip(formats, numbers)]
