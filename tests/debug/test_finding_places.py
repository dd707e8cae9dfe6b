"""Finding the way in a program whose kernels are only strings, as those of libraries are."""

import subprocess
import sys

import pytest

from support.debugging import BLUR, assert_in_order, batch

SOURCE = """// scale(x) { is not this
#define CALL(x) scale(x) {
int scale(int x);
int
scale(int x) /* doubles */
{
    return 2 * x;
}
ENTRY void idle(global int *out) { *out = 0; }
""" + "\n" * 30 + """kernel void fill(global int *out)
{
    int id = get_global_id(0);
    out[id] = scale(id);
}
"""
PROGRAM = ["--", sys.executable, "-c", f"""
import pyopencl as cl
context = cl.create_some_context(False)
queue = cl.CommandQueue(context)
program = cl.Program(context, {SOURCE!r}).build("-DENTRY=kernel")
idle = program.idle
program.fill(queue, (8,), (8,), cl.Buffer(context, cl.mem_flags.READ_WRITE, 32)).wait()
"""]


def test_functions_are_listed_and_stopped_at_by_name(hetscope):
    result = batch(hetscope, PROGRAM, "until fill", "list", "list scale", "info objects",
                   "break idle", "break scale if x == 3", "continue", "print id", "whatis x", "up",
                   "print id", "delete 3", "until 43 if id == 5", "info breakpoints", status=1)
    assert_in_order(
        result.stdout, "before a dispatch of fill", "40   > kernel void fill",
        "5      scale(int x)", "idle: no argument has been set",
        "Breakpoint 2 before dispatches of idle", "scale at program-1.cl:7, work-item 3,0,0",
        "type = int", "id = 3", "fill at program-1.cl:43, work-item 5,0,0")
    assert result.stderr.count("hetscope:") == 1
    assert "fill has it: choose `frame 1`" in result.stderr
    assert [line.split()[2] for line in result.stdout.split("is_enabled")[1].splitlines()[1:]] == [
        "idle"]


def test_what_is_pending_or_refused_says_why(hetscope):
    result = batch(hetscope, ["--", BLUR], "until blur", "break blur:26", "x/4f out", status=1)
    assert "pending: the kernel has not run since it was set" in result.stdout
    assert "examine out float count=4" in result.stderr


def test_a_stop_quotes_the_line_that_it_names(hetscope):
    (hetscope.folder / "wrapped.c").write_text("""int clGetPlatformIDs(int, void *, int *);
#line 1 "/usr/include/stdio.h"
static int wrapper(int *count) { return clGetPlatformIDs(0, 0, count); }
#line 5 "wrapped.c"
int main(void) { int count; return wrapper(&count); }
""")
    subprocess.run(["cc", "-g", "wrapped.c", "-lOpenCL"], cwd=hetscope.folder, check=True)
    output = batch(hetscope, ["--", "./a.out"], "break clGetPlatformIDs", "run", "list").stdout
    assert_in_order(output, "in main (wrapped.c:5)\n5      int main(void)", "5    > int main(void)")


def test_a_helper_named_before_the_run_and_other_habits_from_gdb(hetscope):
    result = batch(hetscope, ["--", BLUR], "break mix_three", "break blur:26", "break blur:22",
                   "break blur:18", "break blur.c:52", "disable 3-4", "run", "echo one\\ntwo",
                   "backtrace full 1", "list 6,7", "clear 26", "delete 3-9", "info breakpoints")
    assert_in_order(result.stdout, "only kernels have line breakpoints",
                    "Breakpoint 1, mix_three at blur.cl:6", "one\ntwo\n#0  mix_three",
                    "        right = 1\n", "6    >", "return sum / 4;\nDeleted breakpoint 2\n")
    assert "#1" not in result.stdout
    assert [line.split()[0] for line in result.stdout.split("is_enabled")[1].splitlines()[1:]] == [
        "1"]


@pytest.mark.plain_only
def test_a_helper_in_a_header_and_a_nan_in_an_image(hetscope):
    (hetscope.folder / "root.h").write_text("float root(float x) {\n    return sqrt(x);\n}\n")
    source = """#include "root.h"
kernel void k(write_only image1d_t out) {
    write_imagef(out, (int)get_global_id(0), (float4)(0, root(2.0f - get_global_id(0)), 0, 0));
}"""
    script = f"""import pyopencl as cl
context = cl.create_some_context(False)
pixel = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
cl.Program(context, {source!r}).build("-I.").k(
    cl.CommandQueue(context), (4,), None, cl.Image(context, 0, pixel, (4,))).wait()"""
    output = batch(hetscope, ["--", sys.executable, "-c", script], "tbreak root", "run",
                   "break nan", "run", "who nan").stdout
    assert_in_order(output, "root at root.h:2", "is in out[3]: nan", ":3, work-item 3,0,0",
                    "byte 52 of out = nan")
