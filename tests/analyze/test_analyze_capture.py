"""A capture's programs, which may be someone else's."""

import sys

PROGRAM = """
import numpy, pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
data = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
def run(source, options, local, *more):
    program = cl._cl._Program(context, source)
    program._build(options.encode())
    cl.Kernel(program, "k")(queue, (512,), (local,), data, *more).wait()
body = "kernel void k(global int *a) { volatile local int t[SIZE]; a[get_global_id(0)] = t[1]; }"
"""


def record(hetscope, calls, *flags):
    hetscope.record(sys.executable, "-c", PROGRAM + calls, flags=["--no-cpu", "--no-power", *flags])


def test_programs_come_with_their_options_and_sizes(hetscope):
    record(hetscope, """
for options, local in ("-D SIZE=10", 32), ("-D SIZE=10", 32), ("-DSIZE=4096 -g", 128):
    run(body, options, local)""")
    rows = hetscope.rows("analyze", "run.hets", "-t", "gfx900")
    assert [(row["lds_bytes"], row["group_size"], row["occupancy_percent"]) for row in rows] == [
        (40, 32, 100), (16384, 128, 20)]
    estimates = hetscope.rows("analyze", "run.hets", "-t", "gfx900", "--show", "estimate")
    assert all(row["time_ns"] > 0 for row in estimates)
    for row in hetscope.report("kernels"):
        assert row["occupancy_percent"] is None and row["occupancy_source"] == "unavailable"


def test_arguments_come_from_the_capture(hetscope):
    source = """kernel void k(global float *a, local float *t, int n, float step) {
        for (float x = 0; x < n; x += step) t[get_local_id(0)] += a[(int)x % 64]; }"""
    record(hetscope, f"run({source!r}, '', 64, cl.LocalMemory(16384), numpy.int32(300), "
                     "numpy.float32(0.25))", "--arg-values")
    (hetscope.folder / "k.cl").write_text(source)
    view = ["-t", "gfx900", "--show", "estimate"]
    [recorded] = hetscope.rows("analyze", "run.hets", *view)
    assert "unknown" not in recorded["assumptions"]
    assert [recorded] == hetscope.rows("analyze", "k.cl", *view, "--global", 512, "--local", 64,
                                       "--arg", "t=16384,n=300,step=0.25")
    assert hetscope.rows("analyze", "run.hets", "-t", "gfx900")[0]["occupancy_percent"] == 10


def test_no_file_that_a_capture_names_is_read(hetscope):
    header = hetscope.folder / "headers" / "size.h"
    header.parent.mkdir()
    record(hetscope, f"""
import contextlib
with contextlib.suppress(cl.Error):
    run('#include "size.h"\\n' + body, "-I {header.parent}", 32)
with contextlib.suppress(cl.Error):
    run('#include "{header}"\\n' + body, "", 32)
run('#line 1 "{header}"\\n' + body, "-DSIZE=1 -I {header.parent}", 32)""")
    header.write_text("#define SIZE 7\n")  # only now, so that the capture lacks it
    result = hetscope.run("analyze", "run.hets", "-t", "gfx900,gfx906", "--show", "isa", status=1)
    assert result.stderr.count("file not found") == 2
    assert "size.h:1" in result.stdout and "#define" not in result.stdout
    assert result.stdout.count("give that with -I") == 1
    rows = hetscope.rows("analyze", "run.hets", "-t", "gfx900", "-I", header.parent)
    assert [row["lds_bytes"] for row in rows] == [28, 28, 4]


def test_stored_headers_serve_unless_a_folder_is_given(hetscope):
    header = hetscope.folder / "headers" / "size.h"
    header.parent.mkdir()
    record(hetscope, f"""
for size in 7, 8:
    with open("{header}", "w") as file:
        file.write(f"#define SIZE {{size}}\\n")
    run('#include "size.h"\\n' + body, "-I {header.parent}", 32)""")

    def sizes(*flags):
        rows = hetscope.rows("analyze", "run.hets", "-t", "gfx900", *flags)
        return [row["lds_bytes"] for row in rows]
    for size in 9, 10:
        header.write_text(f"#define SIZE {size}\n")
        assert sizes() == [28, 32]
        assert sizes("-I", header.parent) == [4 * size] * 2


def test_an_isolated_source_has_no_assembler_to_read_files_with(hetscope):
    (hetscope.folder / "secret").write_text("words")
    for place in "{}", "kernel void k() {{ {} }}":
        source = place.format(f'__asm(".incbin \\"{hetscope.folder}/secret\\"");')
        result = hetscope.run("analyze", "-", "-t", "host", input=source, status=1)
        assert "inline assembly is disabled" in result.stderr


def test_idle_kernels_are_left_out_and_namesakes_told_apart(hetscope):
    record(hetscope, """
idle = " kernel void idle(global int *a) { *a = 1; }"
cl._cl._Program(context, idle)._build(b"")
for size in 4, 8:
    run(body + idle, f"-DSIZE={size}", 32)""")
    view = ["analyze", "run.hets", "-t", "gfx900"]
    assert [(row["kernel"], row["source"]) for row in hetscope.rows(*view)] == [
        ("k", "program-2.cl"), ("k", "program-3.cl")]
    assert "never ran are left out" in hetscope.run(*view).stdout
    assert {row["kernel"] for row in hetscope.rows(*view, "--show", "isa")} == {"k"}
    assert [row["kernel"] for row in hetscope.rows(*view, "--kernel", "*")].count("idle") == 3
