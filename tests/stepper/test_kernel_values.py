"""Variables, expressions, grids and writers."""

import random
import re

import numpy

TYPES = """#define WIDTH 4
#define AT(row, column) ((row) * WIDTH + (column))
#define STEP 1
typedef enum { RED, GREEN = 5, BLUE = -2 } color;
typedef struct node { int key; float4 v; struct node *next; union { float f; uint u; }; } node;
constant int table[3] = {10, 20, 30};
node shifted(node base, int by) {
    base.key += by;
    return base; // @shifted
}
kernel void k(global float *out, global const float4 *in, local int *scratch) {
    local short tile[2][WIDTH];
    int x = get_local_id(0), y = get_local_id(1);
    bool is_odd = x % 2;
    color c = BLUE;
    node a = {table[x % 3], in[x], 0, {1.0f}};
    node b = shifted(a, STEP);
    b.next = &a;
    tile[y][x] = AT(y, x) - 2;
    scratch[AT(y, x)] = b.key; // @before
    barrier(CLK_LOCAL_MEM_FENCE);
#undef STEP
#define STEP 2
    {
        uchar3 x = (uchar3)(1, 2, 250);
        out[AT(y, get_local_id(0))] = tile[1 - y][0] + x.z + c + is_odd + STEP; // @inner
    }
}
"""


def test_every_kind_of_variable_can_be_read(debug):
    console = debug(TYPES, "4,2 4,2 +8,16 zeros:8 floats:16 local:32")
    console.stop_at("before", "x == 1")
    assert console.values("tile", "STEP") == ["{{-2, -1, 0, 0}, {0, 0, 0, 0}}", "1"]
    console(f"break k:{console.lines['inner']}", "continue")
    rows = console.rows("locals")
    assert [(row["name"], row["type"], row["value"]) for row in rows] == [
        ("out", "float *", "&out[0]"), ("in", "float4 *", "&in[0]"),
        ("scratch", "int *", "&scratch[0]"),
        ("tile", "short[2][4]", "{{-2, -1, 0, 1}, {2, 3, 4, 5}}"), ("y", "int", "0"),
        ("is_odd", "bool", "true"), ("c", "color", "BLUE"),
        ("a", "node", "{key = 20, v = (4, 5, 6, 7), next = NULL, f = 1, u = 1065353216}"),
        ("b", "node", "{key = 21, v = (4, 5, 6, 7), next = &a, f = 1, u = 1065353216}"),
        ("x", "uchar3", "(1, 2, 250)")]
    expected = {
        "b.next->v.wzyx * 2": "(14, 12, 10, 8)", "&b.next->v.y": "&a.v.y",
        "&tile[1][2]": "&tile[1][2]",
        "scratch[0]@8": "{11, 21, 31, 11, 11, 21, 31, 11}", "table": "{10, 20, 30}",
        "tile[1][AT(0, STEP)]": "4", "x + x": "(2, 4, 244)", "c == BLUE && GREEN == 5": "1",
        "((global float *)in)[5]": "5", "sizeof(node)": "48", "in + 5": "&in[5] (out of bounds)",
        "get_global_id(1) - get_global_offset(0)": "8", "get_global_id(0)": "9",
    }
    assert dict(zip(expected, console.values(*expected))) == expected
    assert console("print /x b.f").endswith("0x3f800000")
    assert "in[4] is out of bounds" in console("print in[4]")
    assert [(row["name"], row["value"]) for row in console.rows("info children b.v")] == [
        ("x", "4"), ("y", "5"), ("z", "6"), ("w", "7")]

    assert "tile[1][2] = 4 is written by work-item (10, 17)" in console("who tile[1][2]")
    assert console.values("x", "y", "tile[1][2]") == ["2", "1", "0"]


SCALARS = {"char": "-7", "uchar": "200", "short": "-300", "ushort": "60000", "int": "-11",
           "uint": "4000000000", "long": "-13", "ulong": "0x8000000000000123"}
DECLARATIONS = "".join(f"    {kind} a_{kind} = {value};\n" for kind, value in SCALARS.items()) + """
    float f = 0.3f; double d = -2.7; float4 v = (float4)(1.5f, -2, 0.1f, 8);
    uint4 u = (uint4)(1, 4000000000, 77, 0); uchar4 b = (uchar4)(255, 3, 128, 9);
    short row[4] = {3, -4, 5, -6};
"""


def make_integer(chance, depth):
    """Without C's undefined cases: what could overflow is unsigned, and no divisor is 0 or -1."""
    if not depth:
        return chance.choice([*(f"a_{kind}" for kind in SCALARS), "3", "0x80000000", "7u", "5L",
                              "'a'", "u.y", "b.s2", "row[1]", "*(row + 2)"])
    a, b, c = (make_integer(chance, chance.randrange(depth)) for _ in range(3))
    unsigned = chance.choice(["(uint)", "(ulong)"])
    return chance.choice([
        f"({a} {chance.choice(['&', '|', '^', '<', '>=', '==', '&&', '||', '>>'])} {b})",
        f"({unsigned}{a} {chance.choice('+-*')} ({unsigned}{b} << {c}))",
        f"({a} {chance.choice('/%')} (({b} & 63) + 2))",
        f"({a} < {b} | {c} ^ {a} & 12 != 4)", f"({a} ? {b} : {c})", f"{chance.choice('~!')}{a}",
        f"({chance.choice(list(SCALARS))}){a}", f"({make_real(chance, depth - 1)} < {a})",
        f"{make_vector(chance, depth - 1, 'u')}.{chance.choice('xyzw')}",
        f"{make_vector(chance, depth - 1, 'b')}.hi.{chance.choice('xy')}",
    ])


def make_real(chance, depth):
    if not depth:
        return chance.choice(["f", "d", "0.1f", "1e3", "v.z", "0x1.8p-3f"])
    a, b = make_real(chance, depth - 1), make_real(chance, chance.randrange(depth))
    integer = make_integer(chance, depth - 1)
    return chance.choice([f"({a} {chance.choice('+-*')} {b})", f"({integer} - {a} * {b})",
                          f"(float){integer}", f"(-{a})", f"({integer} ? {a} : {integer})",
                          f"{make_vector(chance, depth - 1, 'v')}.s{chance.randrange(4)}"])


def make_vector(chance, depth, name):
    if not depth:
        return f"{name}.{''.join(chance.choices('xyzw', k=4))}"
    a, b = (make_vector(chance, chance.randrange(depth), name) for _ in range(2))
    kind = {"u": "uint", "b": "uchar", "v": "float"}[name]
    other = make_vector(chance, depth - 1, chance.choice("ub"))
    return chance.choice([
        f"({a} {chance.choice('+-*' if name == 'v' else ['+', '*', '^', '>>', '<<'])} {b})",
        f"({a} < {b} ? {b} : {a} * ({kind})3)", f"(({kind}4)({a}.odd, {b}.w, 2))",
        f"convert_{kind}4({other})", f"(-{a})", f"max({a}, {b})"])


def test_expressions_agree_with_the_device_s_compiler(debug, tmp_path):
    """The kernel stores each expression's size and value; the debugger evaluates the same text."""
    chance = random.Random(17)
    cases = [("ulong", make_integer(chance, 3)) for _ in range(200)]
    cases += [("double", make_real(chance, 3)) for _ in range(100)]
    stored = [text for kind, case in cases
              for text in (f"sizeof({case})", f"as_ulong(({kind})({case}))")]
    body = "".join(f"    out[{index}] = {text};\n" for index, text in enumerate(stored))
    console = debug("#pragma OPENCL FP_CONTRACT OFF\nkernel void k(global ulong *out) {\n"
                    f"{DECLARATIONS}{body}}} // @end", f"1 1 zeros:{2 * len(stored)}")
    console.stop_at("end")
    printed = dict(zip(stored, map(int, console.values(*stored))))
    console("continue")
    assert printed == dict(zip(stored, numpy.fromfile(tmp_path / "first.bin", "u8").tolist()))


SPIKES = """kernel void k(global float *out, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x == width - 1)
        return;
    float value = x + y;
    if (x == 5 && y == 6)
        value = sqrt(-value); // @root
    if (x == 2 && y == 7)
        value = 1e6f;
    if (x == 1 && y == 0)
        value /= y;
    out[y * width + x] = value; // @store
}
"""


def test_a_grid_shows_nans_outliers_and_items_that_never_came(debug):
    console = debug(SPIKES, "8,8 4,4 zeros:64 int:8")
    console.stop_at("store")
    odd = {(5, 6): "nan", (2, 7): "outlier", (1, 0): "infinite",
           **{(7, y): "unreached" for y in range(8)}}
    cells = {(row["item_x"], row["item_y"]): row for row in console.rows("grid all value")}
    assert {item: row["state"] for item, row in cells.items() if row["state"] != "value"} == odd
    assert len(cells) == 64
    assert all(row["value"] == x + y for (x, y), row in cells.items() if (x, y) not in odd)
    assert "never reaches line 12" in console("item 7,5")
    assert console.place() == (4, 7)
    rows = console.rows("grid out[60 + y]")
    assert [row["state"] for row in rows] == 4 * [*3 * ["unreached"], "unreadable"]

    assert "out[53] = nan is written by work-item (5, 6)" in console("who nan")
    assert console.place() == ("store", 5)
    console("watch value")
    assert "changes value from 11 to nan" in console("reverse-continue")
    assert console.place() == ("root", 5)
    assert "no work-item of this dispatch writes out[7]" in console("who out[7]")


def test_a_grid_of_a_huge_range_is_bounded_and_loses_no_nan(debug):
    console = debug(SPIKES, "1024,512 16,16 zeros:524288 int:1024")
    console.stop_at("store")
    rows = console.rows("grid all value")
    assert len(rows) <= 65536
    assert {(row["state"], row["item_x"], row["item_y"]) for row in rows
            if row["state"] not in ("value", "unreached")} == {
        ("infinite", 1, 0), ("nan", 5, 6), ("outlier", 2, 7)}


def test_a_grid_matches_passes_and_not_visits(debug):
    console = debug("""kernel void k(global int *out) {
    int id = get_global_id(0);
    for (int i = 0; i < 4; i++)
        if (i >= id)
            out[id] += 10 * i + id; // @add
}""", "4 4 zeros:4")
    console.stop_at("add", "i == 2")
    assert [row["value"] for row in console.rows("grid out[id]")] == [10, 11, 0, None]


def test_samplers_are_shown_by_their_flags(debug):
    console = debug("""#define EDGES CLK_ADDRESS_MIRRORED_REPEAT
constant sampler_t smooth = CLK_NORMALIZED_COORDS_TRUE | /* ; */ EDGES | // wraps
    CLK_FILTER_LINEAR;
#if 0
const sampler_t either = CLK_FILTER_LINEAR;
#else
const sampler_t either = CLK_FILTER_NEAREST;
#endif
kernel void k(global int *out) {
    const sampler_t own = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    out[0] = 5;
} // @end""", "1 1 zeros:1")
    console.stop_at("end")
    assert console.values("smooth", "own") == [
        "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR",
        "CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST"]
    assert "CLK_" not in console("print either")
    assert console("print/t out[0]") == "out[0] = 0b101"


def test_a_replay_that_differs_from_the_device_says_so(debug):
    console = debug("""kernel void k(global int *out) {
#if defined __x86_64__ || defined __SPIR__ || defined __NV_CL_C_VERSION
    out[1] = 5;
#else
    out[1] = 6;
#endif
} // @end""", "1 1 zeros:2")
    assert "differs from the device's: 1 of 2 values of out" in console.stop_at("end")
    assert "The device left 5 there" in console("who out[1]")


def test_who_wrote_an_element_names_a_second_writer(debug):
    console = debug("""kernel void k(global float *out) {
    int id = get_global_id(0); // @first
    if (id != 9)
        out[id] = id; // @own
    else
        out[id / 3] = -1; // @stray
}""", "12 4 zeros:12")
    console.stop_at("first")
    answer = console("who out[3]")
    assert "out[3] = -1 is written by work-item 9" in answer
    assert re.search(r"last of 2 writes.*\nIt is also written by work-item 3, at line 4", answer)
    assert console.place() == ("stray", 9)
    assert console.go("who Buffer#2[10]") == ("own", 10)
