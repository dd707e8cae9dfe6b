"""What the compilers make of a source, against clang itself and against hand calculation."""

import subprocess
import sys

import pytest

from analyze_sources import COPY, HUNGRY, LOOPS
from support.harness import ROOT

sys.path.append(str(ROOT / "bench"))
import clang_reference as reference  # noqa: E402


@pytest.mark.plain_only
@pytest.mark.parametrize("targets, options", [
    (reference.AMD_TARGETS, []),
    (["gfx900", "gfx1100"], ["-cl-fast-relaxed-math", "-cl-std=CL2.0"]),
    (["gfx906", "gfx1030"], ["-cl-denorms-are-zero", "-cl-fp32-correctly-rounded-divide-sqrt"]),
    (["gfx1030"], ["-cl-opt-disable", "-O0"]),
])
def test_isa_and_registers_equal_clangs(analyze, tmp_path, targets, options):
    source = LOOPS.replace("native_sqrt(", "1 / sqrt(exp(sum) + ")
    listing = analyze(source, "--show", "isa", *options, target=",".join(targets))
    rows = analyze(source, *options, target=",".join(targets))
    libraries = reference.make_device_libraries(tmp_path)
    assert [row["target"] for row in rows] == targets
    for row in rows:
        command = reference.clang_command("k.cl", row["target"], libraries, options)
        assembly = subprocess.check_output(command, cwd=tmp_path, text=True)
        assert reference.registers(assembly) == {"loops": (row["vgprs"], row["sgprs"])}
        assert reference.instructions(assembly) == [
            each["text"] for each in listing if each["target"] == row["target"]]
        assert row["lds_bytes"] == 1024


@pytest.mark.parametrize("size", [
    "__AMDGCN_WAVEFRONT_SIZE", "JOIN(__AMDGCN_WAVE, FRONT_SIZE)", "BY_NAME", "BY_BUILTIN"])
def test_a_source_that_tells_targets_apart_gets_each_ones_macros(analyze, size):
    rows = analyze(f"""#define JOIN(a, b) a##b
        #if NAME
        #ifdef __gfx900__
        #define BY_NAME 64
        #else
        #define BY_NAME 32
        #endif
        #elif BUILTIN
        #define BY_BUILTIN (__has_builtin(__builtin_amdgcn_permlane16) ? 32 : 64)
        #endif
        kernel void k(global int *a) {{ volatile local int t[{size}]; a[0] = t[a[1]]; }}""",
                   f"-D{size[3:]}=1" if size.startswith("BY_") else "-DX", target="gfx900,gfx1100")
    assert [row["lds_bytes"] for row in rows] == [4 * 64, 4 * 32]


def test_lines_units_and_loops(analyze):
    isa = analyze(LOOPS, "--show", "isa")

    def only(prefix):
        [row] = [row for row in isa if row["text"].startswith(prefix)]
        return row["line"], row["unit"], row["loop_depth"]

    assert only("global_load") == (9, "global", 2)
    assert only("ds_store") == (10, "local", 1)
    assert only("v_sqrt") == (13, "special", 0)
    assert {row["source"] for row in isa if row["line"] == 10} == {"tile[get_local_id(0)] = sum;"}
    assert {r["line"] for r in analyze(LOOPS, "--show", "il") if "fadd" in r["text"]} == {9, 13}
    assert sum(row["instructions"] for row in analyze(LOOPS, "--show", "lines")) == len(isa)
    blocks = analyze(LOOPS, "--show", "blocks")
    assert sorted(row["loop_depth"] for row in blocks if row["loop"] == row["block"]) == [1, 2]


def test_dot_has_the_edges_of_the_table(analyze, hetscope):
    blocks = analyze(LOOPS, "--show", "blocks")
    dot = hetscope.run("analyze", "k.cl", "-t", "gfx1100", "--dot").stdout
    edges = [f"b{row['block']} -> b{row[side]}" for row in blocks for side in ("next", "branch")
             if row[side] is not None]
    assert dot.count("->") == len(edges) and all(edge in dot for edge in edges)
    assert dot.count("color=red") == 2


def test_peak_pressure_is_where_all_values_are_live(analyze):
    for row in analyze(HUNGRY, "-DCOUNT=40", target="gfx803,gfx942,gfx1200"):
        assert 40 < row["peak_live_vgprs"] <= row["vgprs"] <= 44
        assert row["peak_line"] == 6


def test_saved_binary_is_a_code_object(analyze, hetscope, tmp_path):
    rows = analyze(COPY, "--save", "k.hsaco", target="gfx900,gfx1200")
    for row in rows:
        words = subprocess.check_output(["readelf", "-hsW", f"k-{row['target']}.hsaco"],
                                        cwd=tmp_path, text=True)
        assert "AMD GPU" in words and "DYN" in words and "copy.kd" in words
        assert f" {row['code_bytes']} FUNC" in words
    again = ["analyze", "k.cl", "-t", "gfx900", "--save", "k-gfx900.hsaco"]
    assert "--force" in hetscope.run(*again, status=1).stderr
    hetscope.run(*again, "--force")


def test_nvidia_without_its_tools_is_ptx_and_says_so(analyze, hetscope):
    absent = {"HETSCOPE_PTXAS": "/nowhere"}
    [row] = analyze(LOOPS, target="sm_90", env=absent)
    assert row["vgprs"] is None and row["occupancy_percent"] is None
    result = hetscope.run("analyze", "k.cl", "-t", "sm_90", "--show", "isa", env=absent)
    assert "sqrt" in result.stdout and "k.cl:13" in result.stdout
    assert "cannot find ptxas" in result.stdout


def test_nvidia_registers(analyze, require_target):
    require_target("sm_90", but="nvdisasm")
    for row in analyze(HUNGRY + LOOPS, "-DCOUNT=40", target="sm_75,sm_90"):
        if row["kernel"] == "hungry":
            assert 40 < row["vgprs"] <= 64 and row["lds_bytes"] == 0
        else:
            assert row["lds_bytes"] == 1024 and row["code_bytes"] % 16 == 0


def test_printf_on_amd_becomes_stores_and_no_call(analyze):
    [row] = analyze('kernel void k(global int *a) { printf("%d", *a); }', target="gfx900")
    # A call would take the 32 registers of the convention, and a frame in scratch memory.
    assert 0 < row["vgprs"] < 10 and row["scratch_bytes"] == 0


def test_calls_of_functions_kernels_and_printf(analyze):
    source = """__attribute__((noinline)) int twice(int x) { return mad_hi(x, x, x); }
        kernel void inner(global int *a) { printf("%d", *a = twice(*a)); }
        kernel void outer(global int *a) { inner(a); }"""
    assert [row["error"] for row in analyze(source, target="gfx900,sm_90")] == [None] * 4
    for view in "il", "isa":
        rows = analyze(source, "--show", view, target="gfx900,sm_90")
        assert {row["target"] for row in rows if "twice" in row["kernel"]} == {"gfx900", "sm_90"}


def test_sass(analyze, require_target):
    require_target("sm_90")
    isa = analyze(LOOPS, "--show", "isa", target="sm_90")
    assert {(r["line"], r["loop_depth"]) for r in isa if "STS" in r["text"]} == {(10, 1)}
    assert all(row["live_vgprs"] > 0 for row in isa if "LDG" in row["text"])


def test_intel(analyze, require_target):
    require_target("tgllp")
    [row] = analyze(LOOPS, target="tgllp")
    assert row["lds_bytes"] == 1024 and row["wave_size"] in (8, 16, 32)
    isa = analyze(LOOPS, "--show", "isa", target="tgllp")
    assert {row["line"] for row in isa if row["unit"] == "special"} == {13}
    assert max(row["loop_depth"] for row in isa) == 2


def test_host(analyze):
    [row] = analyze(LOOPS, target="host")
    assert row["code_bytes"] > row["instructions"] > 10 and row["vgprs"] is None
    assert any(row["line"] == 9 and row["loop_depth"] == 2
               for row in analyze(LOOPS, "--show", "isa", target="host"))


SHADERS = {
    "k.comp": ("""layout(local_size_x = 128) in;
        layout(set = 1, binding = 2) buffer Data { float v[]; };
        shared float s[1024];
        void main() { s[gl_LocalInvocationID.x] = v[0]; barrier(); v[1] = s[int(v[2])]; }""",
               "ds_write", 4096),
    "k.vert": ("""layout(location = 0) in vec4 p; layout(location = 0) out vec4 c;
        void main() { gl_Position = p; c = sin(p); }""", "v_sin", 0),
    "k.frag": ("""layout(location = 0) in vec2 c; layout(location = 0) out vec4 o;
        layout(binding = 0) uniform sampler2D t; void main() { o = texture(t, c); }""",
               "image_sample", 0),
}


@pytest.mark.parametrize("name", SHADERS)
def test_shaders(analyze, hetscope, require_target, name):
    require_target("gfx900")
    body, opcode, lds_bytes = SHADERS[name]
    source = "\ufeff#version 450\r\n" + body
    isa = analyze(source, "--show", "isa", name=name, target="gfx900")
    assert any(row["text"].startswith(opcode) for row in isa)
    (hetscope.folder / name).write_text(source[1:])
    subprocess.run(["glslangValidator", "-V", name, "-o", "k.spv"], cwd=hetscope.folder, check=True)
    [row] = hetscope.rows("analyze", "k.spv", "-t", "gfx900")
    assert row["lds_bytes"] == lds_bytes and row["instructions"] == len(isa)


def test_bad_shaders(analyze, hetscope, require_target):
    require_target("gfx900")
    [error, *_] = analyze("#version 450\nvoid main() {\n x = 1; }", "--show", "messages",
                          name="k.frag", target="gfx900", status=1)
    assert (error["file"], error["line"], error["severity"]) == ("k.frag", 3, "error")
    (hetscope.folder / "k.spv").write_bytes(b"\x03\x02\x23\x07" + bytes(16) + b"\xff" * 8)
    assert "damaged" in hetscope.run("analyze", "k.spv", status=1).stderr
