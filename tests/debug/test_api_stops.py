"""Stops at calls, and what can be seen there. A dispatch of `advance` makes x into 3x + 1."""

import os
import signal
import subprocess
from pathlib import Path

import numpy
import pytest
from PIL import Image

from support.debugging import SCENES, assert_in_order, batch, flags, line_of, tables
from support.harness import ROOT, TIMEOUT_SECONDS, program, wait_until
from support.opencl import require_cpu_device

JSON = ["--format", "json"]


def site(piece):
    return f"scenes.c:{line_of(ROOT / 'tests' / 'programs' / 'debug' / 'scenes.c', piece)}"


def test_a_kernel_that_is_not_made_yet_with_a_hit_count(hetscope):
    output = batch(hetscope, "steps", "break adv*", "ignore 1 3", "run", "examine Buffer#1 count=1",
                   "info arguments", "finish", "examine Buffer#1 count=1", "next-dispatch",
                   "next-call", "next-call", "info breakpoints", "info api", "break leak",
                   "continue", options=JSON).stdout
    before, arguments, after, breakpoints, statistics = tables(output)
    assert (before[0]["text"], after[0]["text"]) == ("13", "40")
    assert [(row["name"], row["value"]) for row in arguments] == [
        ("data", "Buffer#1"), ("amount", "1"), ("rounds", "1")]
    assert breakpoints[0]["hits"] == 5
    assert {row["name"]: row["calls"] for row in statistics}["clEnqueueNDRangeKernel"] == 5
    assert_in_order(output, "returned CL_SUCCESS", "before clEnqueueReadBuffer(",
                    "before clReleaseKernel(kernel=Kernel#1)", "first 121", "exited with status 0")


def test_the_call_has_not_been_made_at_its_stop(hetscope):
    output = batch(hetscope, "steps", "next-call", "info history", "break clCreateKernel",
                   "continue",
                   "info history", "info explorer", "next", "info explorer", options=JSON).stdout
    none, history, before, after = tables(output)
    assert none == [] and history[-1]["name"] == "clBuildProgram" and len(history) == 7
    assert "size=4096" in history[4]["args"] and "set_up" in history[4]["site"]
    assert [row["object"] for row in before] == ["Context#1", "Queue#1", "Buffer#1", "Program#1"]
    assert after[-1] == {**after[-1], "object": "Kernel#1", "parent": "Program#1",
                         "name": "advance"}


def test_errors_deprecated_calls_and_leaks(hetscope):
    output = batch(hetscope, "faults", "break error", "break deprecated", "break leak", "run",
                   "continue", "continue", "continue", "backtrace", "info leaks", "continue").stdout
    assert_in_order(
        output, "Breakpoint 2, before clCreateCommandQueue",
        "use clCreateCommandQueueWithProperties",
        "Breakpoint 1, after clSetKernelArg(kernel=Kernel#1, arg_index=9",
        "returned CL_INVALID_ARG_INDEX", site("setup.kernel, 9"), "build of Program#2 failed",
        "returned CL_BUILD_PROGRAM_FAILURE", "status -49", "1 object was never released",
        f"Buffer#2, 2.93 KiB, made in make_and_forget ({site(', 3000,')})", "faults at", "leaked",
        "exited with status 0")


def test_the_first_dispatch_that_writes_a_nan(hetscope):
    output = batch(hetscope, "nans", "break nan", "run", "info arguments", "examine out count=8",
                   "who nan", "print part", "continue").stdout
    assert_in_order(output, "after a dispatch of divide", "wrote 1 NaN", "out[5] = nan", "turn",
                    " 2\n", "1   1 nan   1", ":4, work-item 5,0,0", "part = 0", "exited")
    assert output.count("Breakpoint 1,") == 1


def test_a_finding_stops_before_the_device_can_crash(hetscope):
    source = ("kernel void run(global uint *data) {\n"
              "    size_t id = get_global_id(0);\n"
              "    data[id == 70 ? 1L << 36 : id] = 1;\n}\n")
    scene = ["--", SCENES, "source", source]
    output = batch(hetscope, scene, "break check", "run", "step", "print id").stdout
    assert_in_order(output, "before a dispatch of run", ":3: out-of-bounds", "work-item 70,0,0",
                    "the device has not run it yet", "id = 70")
    require_cpu_device("elsewhere a wild write ends the context, and not the program")
    # Without the checker the device goes first. The replay outlives what that does.
    output = batch(hetscope, scene, "break run:2 if get_global_id(0) == 70", "run",
                   "print data[70]",
                   "delete", "next-call").stdout
    assert_in_order(output, "work-item 70,0,0", "has crashed", "data[70] = 1", "SIGSEGV")


def test_memory_is_read_and_saved(hetscope):
    output = batch(hetscope, "memory", "break clEnqueueReadBuffer", "run",
                   "x Buffer#1 uint count=1",
                   "x Buffer#2 short offset=4 stride=6 count=3", "x Image#3 first=5 count=1",
                   "save Buffer#2 a.raw", "save Buffer#2 a.npy short2 width=3",
                   "save Buffer#2 a.csv short width=8", "save Buffer#2 a.png short width=6",
                   "save Image#3 b.png", "save Image#3 b.npy", "save Image#3 c.png channels=r",
                   "continue").stdout
    result = (pow(3, 100000, 2 << 32) - 1) // 2 % (1 << 32)
    assert_in_order(output, f"0 | {result}\n", "0 | 80 50 20", "(100 105 110 115)",
                    f"first {result}")
    folder = hetscope.folder
    numbers = numpy.arange(100, -140, -10, dtype="<i2")
    pixels = numpy.arange(0, 240, 5, dtype="u1").reshape(3, 4, 4)
    assert (folder / "a.raw").read_bytes() == numbers.tobytes()
    assert (folder / "a.raw").stat().st_mode & 0o777 == 0o600
    assert numpy.array_equal(numpy.load(folder / "a.npy"), numbers.reshape(4, 3, 2))
    assert numpy.array_equal(numpy.loadtxt(folder / "a.csv", delimiter=","), numbers.reshape(3, 8))
    assert numpy.array_equal(numpy.load(folder / "b.npy"), pixels)
    assert numpy.array_equal(Image.open(folder / "b.png"), pixels[..., [2, 1, 0, 3]])
    assert numpy.array_equal(numpy.asarray(Image.open(folder / "c.png"))[..., 1], pixels[..., 2])
    grey = numpy.asarray(Image.open(folder / "a.png"))[..., 0]
    assert numpy.array_equal(grey, numpy.round((numbers.reshape(4, 6) + 130) / 230 * 255))


def test_bad_requests_for_memory(hetscope):
    (hetscope.folder / "kept").write_text("mine")
    result = batch(hetscope, "memory", "break clEnqueueNDRangeKernel", "run", "x Buffer#9",
                   "x Queue#1", "x Buffer#2 type=float5", "x Buffer#2 offset=47",
                   "x Buffer#2 first=12", "save Buffer#2 kept", "save Buffer#9 new", status=1)
    assert_in_order(result.stderr, "no such memory", "no contents", "no element type",
                    "no float fits", "has 12 elements", "add `force`", "no such memory")
    assert [path.name for path in hetscope.folder.iterdir()] == ["kept"]
    assert (hetscope.folder / "kept").read_text() == "mine"


@pytest.mark.parametrize("scene, words", [
    ("crash", ["SIGSEGV", "at address 0x10", "poke at scenes.c", "crash at", "Segmentation fault"]),
    ("reported", ["at address 0x10", "#0  poke at scenes.c", "reported at", "main at"]),
    ("abort", ["SIGABRT", "abort", "main at scenes.c", "Aborted"]),
])
def test_a_crash_is_a_stop_with_a_stack(hetscope, scene, words):
    assert_in_order(batch(hetscope, scene, "run", "continue").stdout, "has crashed", *words)


def test_events(hetscope):
    result = batch(hetscope, ["--", "sh", "-c", f"{SCENES} signals; exit 3"],
                   "break clCreateKernel",
                   "run", "continue", "info events", "set format text", "info events library 2",
                   options=JSON)
    [events] = tables(result.stdout)
    libraries = [row["text"] for row in events if row["kind"] == "library"]
    page = result.stdout.split("\n]\n")[1]
    assert [line.split()[-1] for line in page.splitlines()[1:3]] == libraries[-2:]
    assert f"the last 2 of {len(libraries)}" in page
    text = "\n".join(f"{row['kind']}: {row['text']}" for row in events)
    assert f"handled {int(signal.SIGUSR1)}" in result.stdout
    assert_in_order(text, "start:", "thread: started", "libOpenCL", "build: build of Program#1",
                    "stop:", "signal: SIGUSR1", "exit: The program exited with status 3")


@pytest.mark.parametrize("commands", [
    ["break clGetEventInfo", "break clSetUserEventStatus", "run", "continue 30", "info explorer",
     "examine Buffer#2", "info threads", "next-call 5", "delete"],
    ["break nan", "break advance", "run", "step", "print amount", "next-dispatch", "delete 2"],
])
def test_threads_callbacks_and_user_events_do_not_deadlock(hetscope, commands):
    result = batch(hetscope, "threads", *commands, "continue", options=["--patience", "0.3"],
                   status=None)
    assert_in_order(result.stdout, f"sum {6 * (3 ** 10 - 1) // 2}", "exited with status 0")


def test_ignored_hits_are_counted_exactly_across_threads(hetscope):
    output = batch(hetscope, "threads", "break clSetUserEventStatus", "ignore 1 1000",
                   "break advance",
                   "ignore 2 59", "break clCreateUserEvent", "ignore 3 70", "run", "continue",
                   "info breakpoints", options=JSON).stdout
    counts = [(row["hits"], row["ignore"]) for row in tables(output)[0]]
    assert counts == [(60, 940), (60, 0), (60, 10)]
    assert output.count("Breakpoint 2, before") == 1


def test_a_dispatch_that_cannot_start_is_entered_once_it_can(hetscope):
    output = batch(hetscope, "gated", "break advance:5 if get_global_id(0) == 9", "run",
                   "print value", "continue", "print value", "backtrace", "info arguments",
                   "info history clEnqueueND*", "continue").stdout
    assert output.count("is looked into later") == 1 and "without its breakpoints" not in output
    assert_in_order(output, "matches the device's exactly", "value = 1\n",
                    "matches the device's exactly", "value = 10\n", "num_events_in_wait_list=0",
                    f"gated at {site('NULL, &(cl_event){0}')}", "amount", " 7\n", "first 10",
                    "exited with status 0")


def test_a_step_into_such_a_dispatch_goes_on_until_it_can_start(hetscope):
    result = batch(hetscope, "gated", "tbreak advance", "run", "item 3", "step", "print amount",
                   "continue", status=1)
    assert "`step` lets the program go on" in result.stderr
    assert_in_order(result.stdout, "advance at", "amount = 1", "first 10", "exited with status 0")


def test_a_dispatch_from_a_callback_is_entered_and_compared(hetscope):
    output = batch(hetscope, ["--", program("snapshots/scenes"), "from_callback"],
                   "break add:2 if get_global_id(0) == 1", "ignore 1 1", "run", "print in[1]",
                   "backtrace", "continue").stdout
    assert_in_order(output, "matches the device's exactly", "in[1] = 1", "out=&out[0], in=&out[0]",
                    "enqueue_in_callback", "2 2 2 2")


def test_a_binary_needs_its_source_given(hetscope):
    output = batch(hetscope, "binary", "break advance:2", "run").stdout
    assert output.count("--source 'advance=FILE") == 1 and "first 121" in output
    (hetscope.folder / "wrong.cl").write_text(
        "kernel void advance(global uint *data, uint amount, uint rounds) {\n"
        "    data[get_global_id(0)] += 2 * amount;\n}\n")
    output = batch(hetscope, "binary", "break advance:2", "run",
                   options=["--source", "advance=wrong.cl"]).stdout
    assert_in_order(output, "advance at wrong.cl:2", "differs")


def test_nans_are_found_in_structs_and_unions_are_not_passed_over_quietly(hetscope):
    source = """struct s { int id; float3 at; union { float f; int i; }; };
kernel void run(global struct s *p) {
    size_t n = get_global_id(0);
    if (n < 64) {
        p[n].id = p[n].i = ((global int *)&p[n].at)[3] = -1;
        p[n].at.y = n == 9 ? NAN : 1;
    }
}"""
    output = batch(hetscope, ["--", SCENES, "source", source], "break nan", "run", "who nan").stdout
    assert_in_order(output, "the elements of p hold a union", "wrote 1 NaN", "is in p[9]: nan",
                    ":6, work-item 9,0,0", "p[9].at.y = nan")


def read_until(process, piece):
    seen = ""
    while piece not in seen:
        line = process.stdout.readline()
        assert line, seen
        seen += line
    return seen


def test_ctrl_c_pauses_a_program_that_makes_no_calls(hetscope):
    with hetscope.start("debug", "--batch", *flags(["run", "backtrace", "continue"]), "--", SCENES,
                        "idle") as debugger:
        read_until(debugger, "ready")
        debugger.send_signal(signal.SIGINT)
        assert_in_order(read_until(debugger, "main at"), "Paused", "epoll_wait", "idle at")
        assert_in_order(debugger.communicate("\n", TIMEOUT_SECONDS)[0], "woke with 1", "status 0")


@pytest.fixture
def service(hetscope):
    with subprocess.Popen([SCENES, "loop"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as process:
        try:
            read_until(process, "ready")
            yield process
        finally:
            process.kill()


def test_attach_detach_and_attach_again(hetscope, service):
    for ending in (["detach"], []):
        output = batch(hetscope, ["--pid", service.pid], "next-dispatch", "break advance:5",
                       "continue", "backtrace", "print value - 3 * data[0]", *ending).stdout
        assert_in_order(output, "Paused", "before a dispatch of advance", "matches the device's",
                        "loop at scenes.c", "data[0] = 1")
    assert service.communicate("\n", TIMEOUT_SECONDS)[0] == "done\n" and service.returncode == 0


@pytest.mark.parametrize("scene, place, end", [
    ("loop", "clFinish", "done\n"), ("loop", "advance:2", "done\n"),
    ("gated", "advance:2", "first 10\n")])
def test_a_killed_debugger_leaves_the_program_running(hetscope, scene, place, end):
    # Saving into a pipe that nobody reads keeps the debugger at the stop.
    os.mkfifo(hetscope.folder / "pipe")
    commands = flags([f"break {place}", "run", "save Buffer#1 pipe"])
    with hetscope.start("debug", "--batch", *commands, "--", SCENES, scene,
                        env={"TMPDIR": str(hetscope.folder)}) as debugger:
        read_until(debugger, "Breakpoint 1,")
        debugger.kill()
        assert debugger.communicate("\n", TIMEOUT_SECONDS)[0].endswith(end)
    assert [path.name for path in hetscope.folder.iterdir()] == ["pipe"]


def test_the_end_of_a_batch_ends_a_program_that_it_started(hetscope):
    output = batch(hetscope, "loop", "next-call", "info threads", options=JSON).stdout
    [[thread]] = tables(output)
    assert thread["state"] == "stopped before clGetPlatformIDs"
    wait_until(lambda: not Path(f"/proc/{thread['pid']}").exists())
