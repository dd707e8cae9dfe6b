"""Occupancy against LLVM and CUDA's calculator; advice, conditions and comparison."""

import glob
import subprocess
from pathlib import Path

import pytest

from analyze_sources import COPY, HUNGRY


def shaped_kernel(size, vgprs, sgprs, lds_bytes):
    return f"""__attribute__((reqd_work_group_size({size}, 1, 1)))
        kernel void k_{size}_{vgprs}_{sgprs}_{lds_bytes}(global char *a) {{
            volatile local char t[{lds_bytes}];
            __asm volatile("" ::: "v{vgprs - 1}", "s{sgprs - 1}");
            *a = t[*a]; }}\n"""


@pytest.mark.plain_only
def test_amd_agrees_with_llvm(analyze):
    shapes = [(256, vgprs, 16, 4) for vgprs in (24, 25, 49, 64, 65, 85, 97, 121, 129, 193, 256)]
    shapes += [(64, 8, sgprs, 4) for sgprs in (76, 84, 90, 100)]
    shapes += [(size, 8, 16, lds) for size in (32, 64, 96, 192, 320, 1024)
               for lds in (4, 5000, 22000, 65536)]
    rows = analyze("".join(shaped_kernel(*shape) for shape in shapes), target="amd")
    assert len(rows) == 8 * len(shapes)
    assert [r["waves_per_simd"] for r in rows] == [r["compiler_waves_per_simd"] for r in rows]
    assert {row["limited_by"] for row in rows} == {"none", "vgprs", "sgprs", "lds", "group_size"}


@pytest.mark.plain_only
def test_nvidia_agrees_with_cudas_calculator(analyze, require_target, tmp_path):
    require_target("sm_90", but="nvdisasm")
    headers = glob.glob("/usr/local/cuda*/include/cuda_occupancy.h")
    if not headers:
        pytest.skip("needs the CUDA toolkit's cuda_occupancy.h")
    subprocess.run(["c++", "-I", Path(headers[-1]).parent, "-o", tmp_path / "calculator",
                    Path(__file__).with_name("cuda_calculator.cpp")], check=True)
    source = HUNGRY.replace("float kept", "volatile local float t[1500]; *a = t[7]; float kept")
    options = ["-DCOUNT=40", "--local", "96"]
    rows = analyze(source, "--show", "occupancy", *options, target="nvidia",
                   env={"HETSCOPE_NVDISASM": "/nowhere"})
    current = {(row["target"], row["varying"]): row["value"] for row in rows if row["current"]}
    lines = []
    for row in rows:
        values = [row["value"] if name == row["varying"] else current[row["target"], name]
                  for name in ("group_size", "vgprs", "lds_bytes")]
        lines.append(" ".join(map(str, [*divmod(int(row["target"][3:]), 10), *values])))
    warps = subprocess.check_output([tmp_path / "calculator"], input="\n".join(lines), text=True)
    assert len(rows) > 300
    assert dict(zip(lines, map(int, warps.split()))) == {
        line: 4 * row["waves_per_simd"] for line, row in zip(lines, rows)}


def test_local_arguments_count_once_their_size_is_given(analyze, hetscope):
    source = "kernel void k(global int *a, local int *t) { t[*a] = 1; barrier(1); *a = t[0]; }"
    [row] = analyze(source, "--arg", "t=16384", "--local", "8x8", target="gfx900")
    assert (row["occupancy_percent"], row["limited_by"]) == (10, "lds")
    assert "give --arg t=BYTES" in hetscope.run("analyze", "k.cl", "-t", "gfx900").stdout


def advice(analyze, source, *options, **more):
    rows = analyze(source, "--show", "advice", *options, **more)
    return [(row["rule"], row["line"]) for row in rows]


def test_advice_has_its_line(analyze):
    source = """kernel void k(global float *a, global double *d, int n) {
        float table[500];
        for (int i = 0; i < n; i++) table[i] = a[i] * 0.1f;
        a[0] = table[n / 2] * 0.1;
        d[0] *= 0.1;
    }"""
    assert advice(analyze, source, target="gfx900,gfx1100") == [
        ("private-array", 2), ("double-precision", 4)]
    assert advice(analyze, source, "-cl-single-precision-constant") == [("private-array", 2)]
    assert advice(analyze, COPY) == []
    assert advice(analyze, COPY, "--local", "512") == [("group-size", 1)]
    assert advice(analyze, HUNGRY, "-DCOUNT=300") == [("spills", 6)]
    [row] = analyze(HUNGRY, "--show", "advice", "-DCOUNT=64", target="gfx900")
    assert row["line"] == 6 and "from 30% to 40%" in row["message"]


def test_fail_on(analyze, hetscope):
    analyze(HUNGRY, "-DCOUNT=8", "--fail-on", "spills,scratch,occupancy<100")
    command = ["analyze", "k.cl", "-t", "gfx900", "--fail-on"]
    assert "hungry on gfx900: occupancy_percent is 30, under 50" in hetscope.run(
        *command, "occupancy<50", "-DCOUNT=64", status=1).stderr
    assert "spills is" in hetscope.run(*command, "spills", "-DCOUNT=300", status=1).stderr
    assert "cannot be checked" in hetscope.run(
        "analyze", "k.cl", "-t", "host", "-DCOUNT=8", "--fail-on", "spills", status=1).stderr


def test_two_versions(analyze, hetscope):
    (hetscope.folder / "old.cl").write_text("#define COUNT 8\n" + HUNGRY + COPY)
    options = ["--against", "old.cl", "--fail-on", "regression"]
    rows = analyze("#define COUNT 64\n" + HUNGRY, *options, target="gfx900", status=1)
    found = {(row["kernel"], row["metric"]): row for row in rows}
    assert found["hungry", "vgprs"]["change"] == 56
    occupancy = found["hungry", "occupancy_percent"]
    assert (occupancy["before"], occupancy["after"], occupancy["verdict"]) == (100, 30, "worse")
    assert found["copy", "vgprs"]["verdict"] == "removed"
    analyze("#define COUNT 9\n" + HUNGRY, *options, target="gfx900")


def test_intel_by_the_rules_of_its_calculator(analyze, require_target):
    require_target("tgllp")
    source = """__attribute__((intel_reqd_sub_group_size(16))) kernel void
        waits(global int *a, local int *t) { t[*a] = 1; barrier(1); *a = t[0]; }
        __attribute__((intel_reqd_sub_group_size(16))) kernel void alone(global int *a) { *a = 1; }
        __attribute__((intel_reqd_sub_group_size(16), reqd_work_group_size(32, 32, 1)))
        kernel void large(global int *a) { *a = 1; }"""

    def threads(*options):
        engines = {"tgllp": 16, "acm-g10": 16, "pvc": 8}
        found = {}
        for row in analyze(source, *options, target="intel"):
            found.setdefault(row["kernel"], []).append(
                (row["waves_per_simd"] * engines[row["target"]], row["limited_by"]))
        return found

    found = threads("--local", "16", "--arg", "t=0")
    assert found["alone"] == [(112, "none"), (128, "none"), (64, "none")]
    assert found["waits"] == [(64, "group_size"), (128, "none"), (64, "none")]
    assert found["large"] == [(0, "group_size"), (128, "none"), (64, "none")]
    # 17 KiB take 32 of 64, 32 of 128 and 24 of 128, for groups of 4 threads.
    assert threads("--local", "64", "--arg", "t=17408")["waits"] == [
        (8, "lds"), (16, "lds"), (20, "lds")]
