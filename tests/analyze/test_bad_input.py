import os
import stat

import pytest

from analyze_sources import COPY, LOOPS


def test_errors_keep_their_place(analyze, hetscope):
    (hetscope.folder / "my header.h").write_text("\nint f(void) { return nope; }\n")
    [row] = analyze('#include "my header.h"\n' + COPY, "--show", "messages",
                    target="gfx900,gfx1100,sm_90", status=1)
    assert (row["file"], row["line"], row["column"]) == ("my header.h", 2, 22)
    assert row["targets"] == "gfx900,gfx1100,sm_90"
    result = hetscope.run("analyze", "k.cl", status=1)
    assert "my header.h:2:22: error: use of undeclared identifier 'nope'" in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize("encode", [
    lambda text: b"\xef\xbb\xbf" + text.encode(),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("{\n", "{ // caf\xe9\n").encode("latin-1"),
])
def test_sources_as_editors_save_them(analyze, hetscope, encode):
    (hetscope.folder / "zero.h").write_text("#define ZERO 0\n")
    source = '#include "../zero.h"\n' + LOOPS.replace("sum = 0", "sum = ZERO")
    rows = analyze(encode(source), "--show", "lines", name="my k\u00e9rnels/a b.CL")
    [row] = [row for row in rows if row["line"] == 11]
    assert row["file"] == "my k\u00e9rnels/a b.CL"
    assert row["source"] == "tile[get_local_id(0)] = sum;"


@pytest.mark.parametrize("target", ["gfx900", "sm_90", "host"])
def test_a_name_survives_the_assemblers_quoting(analyze, target):
    name = 'a "b"\t\\c\\".cl'
    for view in "il", "isa":
        rows = analyze(COPY, "--show", view, name=name, target=target)
        assert {row["file"] for row in rows if row["line"]} == {name}


@pytest.mark.parametrize("name", ["a//k.cl", ".//a/./k.cl"])
def test_a_path_as_scripts_join_it_keeps_its_source(analyze, name):
    [row] = [row for row in analyze(LOOPS, "--show", "lines", name=name) if row["line"] == 10]
    assert (row["file"], row["source"]) == ("a/k.cl", "tile[get_local_id(0)] = sum;")


def test_standard_input(hetscope):
    assert hetscope.rows("analyze", "-", "-t", "gfx900", input=COPY)[0]["kernel"] == "copy"


def test_standard_input_with_a_relative_folder_of_headers(hetscope):
    def stores(*flags):
        source = '#include "store.h"\nkernel void k(global int *a) { store(a); }'
        rows = hetscope.rows("analyze", "-", "-t", "gfx900", "--show", "lines", *flags,
                             input=source)
        return [row["source"] for row in rows if (row["file"] or "").endswith("store.h")]

    def write(folder, value):
        (hetscope.folder / folder).mkdir(exist_ok=True)
        (hetscope.folder / folder / "store.h").write_text(
            f"void store(global int *a) {{\n*a = {value};\n}}")
    (hetscope.folder / "first").mkdir()
    for folder, value in ("my headers", 1), ("my headers", 2), ("first", 3):
        write(folder, value)
        assert stores("-I", "first/", "-I", "./my headers", "--no-cache") == [f"*a = {value};"]
        assert stores("-I", "first/", "-I", "my headers") == [f"*a = {value};"]


def test_a_target_without_images_says_so_and_the_rest_succeed(analyze, hetscope):
    source = COPY + """kernel void look(read_only image2d_t image, global float4 *out)
                       { *out = read_imagef(image, (int2)(0)); }"""
    rows = analyze(source, target="gfx942,gfx1100,sm_90")
    assert [(row["kernel"], row["target"]) for row in rows if row["error"]] == [
        ("look", "gfx942"), ("look", "sm_90")]
    assert all((row["instructions"] is None) == bool(row["error"]) for row in rows)
    assert "look cannot be compiled for gfx942: it uses images" in hetscope.run(
        "analyze", "k.cl", "-t", "gfx942", status=1).stdout


def test_an_undefined_function_fails_only_its_kernel(analyze):
    good, bad = analyze(COPY + "int f(int); kernel void k(global int *a) { *a = f(*a); }", status=1)
    assert good["vgprs"] > 0 and bad["vgprs"] is None and "it calls f," in bad["error"]


def test_a_back_end_error_fails_only_its_target(analyze, hetscope):
    source = "kernel void k(global int *a) { volatile local int t[20000]; *a = t[*a]; }"
    assert [row["target"] for row in analyze(source, target="gfx900,host", status=1)] == ["host"]
    assert "local memory (80000) exceeds limit" in hetscope.run(
        "analyze", "k.cl", "-t", "gfx900", status=1).stderr


BOMB = "#define A0 x +\n" + "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))


@pytest.mark.parametrize("source, options, message", [
    ("#pragma clang __debug crash\n", [], "crashed"),
    ("#pragma clang __debug llvm_fatal_error\n", [], "did not compile"),
    (BOMB + "#if A40 1\n#endif\n", ["--time-limit", "1"], "ran past the limit of 1 s"),
    (BOMB + "#define F(x) x\nF(A40)\n", ["--memory-limit", "100"], "limit of 100 MiB"),
    ("int f(void) { return 1; }", [], "has no kernels"),
    ("", [], "has no kernels"),
    ("\x7fELF\0\0", [], "is not source text"),
    (COPY, ["--kernel", "other"], "has no kernel 'other'"),
], ids=["crash", "fatal", "time", "memory", "no kernel", "empty", "binary", "wrong kernel"])
def test_failures_end_in_a_message_and_leave_nothing(hetscope, source, options, message):
    (hetscope.folder / "k.cl").write_text(source)
    temporary = hetscope.folder / "temporary"
    temporary.mkdir()
    result = hetscope.run("analyze", "k.cl", "-t", "gfx900", *options, status=1,
                          env={"TMPDIR": str(temporary)})
    assert message in result.stderr
    assert not list(temporary.iterdir())


def test_a_compiler_that_crashes_in_its_signal_handlers_still_ran_past_the_limit(hetscope):
    compiler = hetscope.folder / "clang"
    compiler.write_text("#!/bin/sh\ntrap 'kill -SEGV $$' XCPU TERM\nwhile :; do :; done\n")
    compiler.chmod(0o700)
    result = hetscope.run("analyze", "-", "-t", "gfx900", "--time-limit", 1, input=COPY, status=1,
                          env={"HETSCOPE_CLANG": str(compiler)})
    assert "ran past the limit of 1 s" in result.stderr


@pytest.mark.parametrize("options, message", [
    (["--target", "gfx9000"], "no target 'gfx9000'"),
    (["--options", "-Xclang -load"], "'-Xclang' is not a build option"),
    (["-D@file"], "is not a build option"),
    (["--local", "16,,4"], "a size is"),
    (["--global", "0"], "a size is"),
    (["--arg", "n"], "a name and a number"),
    (["--arg", "m=1"], "no kernel has an argument 'm'"),
    (["--card", "h1000"], "h100"),
    (["--show", "nothing"], "no view 'nothing'"),
    (["--fail-on", "occupancy<200"], "--fail-on takes"),
])
def test_wrong_usage(hetscope, options, message):
    (hetscope.folder / "k.cl").write_text(COPY)
    assert message in hetscope.run("analyze", "k.cl", "-t", "gfx900", *options, status=2).stderr


def test_a_missing_tool_is_named(hetscope):
    absent = {"HETSCOPE_DEVICE_LIBS": "/nowhere"}
    rows = {row["target"]: row for row in hetscope.rows("analyze", "--list-targets", env=absent)}
    assert rows["gfx900"]["available"] == 0 and "rocm-device-libs" in rows["gfx900"]["needs"]
    assert rows["host"]["available"] == 1
    result = hetscope.run("analyze", "-", input=COPY, env=absent)
    assert "sm_90" in result.stdout and "gfx1100 was left out" in result.stdout


SIZED = """#include "size.h"
kernel void k(global int *a) { volatile local int t[SIZE * SCALE]; *a = t[*a]; }"""


def test_the_cache_serves_only_what_is_unchanged(analyze, hetscope):
    def result(scale=1, source=SIZED):
        [row] = analyze(source, "-Iinclude", f"-DSCALE={scale}")
        return row["lds_bytes"] // 4, row["cached"]

    header = hetscope.folder / "include" / "size.h"
    header.parent.mkdir()
    header.write_text("#define SIZE 10\n")
    assert [result(), result(), result(scale=2)] == [(10, 0), (10, 1), (20, 0)]
    times = header.stat()
    header.write_text("#define SIZE 11\n")
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert result() == (11, 0)
    (hetscope.folder / "size.h").write_text("#define SIZE 12\n")
    assert [result(), result()] == [(12, 0), (12, 1)]
    assert result(source=SIZED.replace("SIZE *", "1 + SIZE *")) == (13, 0)
    for entry in (hetscope.folder / "cache" / "hetscope" / "kernels").iterdir():
        assert stat.S_IMODE(entry.stat().st_mode) == 0o600
        entry.write_bytes(entry.read_bytes().replace(b"lds_bytes\tk\t48", b"lds_bytes\tk\t44"))
    assert result() == (12, 0)


def test_the_cache_is_bounded(analyze, hetscope):
    folder = hetscope.folder / "cache" / "hetscope" / "kernels"
    folder.mkdir(parents=True)
    for age in range(1, 4):
        with open(folder / f"old-{age}", "wb") as entry:
            entry.truncate(100 << 20)
        os.utime(entry.name, (0, 1000 - age))
    analyze(COPY)
    assert sorted(path.name for path in folder.glob("old-*")) == ["old-1", "old-2"]
    assert analyze(COPY)[0]["cached"] == 1
