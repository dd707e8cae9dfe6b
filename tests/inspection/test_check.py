"""`hetscope check` on planted faults, and on what only looks like one."""

import contextlib
import json
import re
import signal
from pathlib import Path

import pytest

from support.harness import (BUILD, ROOT, TIMEOUT_SECONDS, Hetscope, children_of, is_running,
                             wait_until)
from support.inspection import (COUNTED, FILL, NAIVE, PLANTED, STRIDED, launching, line_of,
                                write_small_source)
from support.opencl import ONLY_OPENCL, is_cpu_device, require_cpu_device, require_pocl

# The launch, then the rule, the variable and the first work-item. Its line bears the kernel's name.
FAULTS = [
    ("global_overrun 64 64 f:64 z:64", "out-of-bounds", "in", "63"),
    ("local_overrun 64 64 z:64", "out-of-bounds", "tile", "63"),
    ("private_overrun 64 64 z:64 i:4", "out-of-bounds", "weights", "5"),
    ("constant_overrun 64 64 z:64 i:4", "out-of-bounds", "table", "6"),
    ("image_overrun 9 1 m:8 z:9", "out-of-bounds", "picture", "8"),
    ("unwritten_local 64 64 z:64", "uninitialized", "tile", "9"),
    ("unwritten_buffer 64 64 u:64 z:64", "uninitialized", "in", "0"),
    ("misaligned 64 64 f:64 z:64", "misaligned", "in", "0"),
    ("breaks_read_only 64 64 r:64", "read-only", "data", "0"),
    ("breaks_write_only 64 64 w:64", "write-only", "data", "0"),
]
RACES = ["local_race 64 64 z:64", "global_race 256 64 z:1"]
CORRECT = ["own_local 64 64 z:64", "components 64 64 z:128", "padding 64 64 z:128"]
OVERRUN = FAULTS[0][0]


def check(hetscope, *launches, flags=(), source=PLANTED, **options):
    return hetscope.run("check", *flags, "--", *launching(source, *launches), **options)


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    require_cpu_device("on a GPU a misaligned access ends the context, and so the program")
    hetscope = Hetscope(tmp_path_factory.mktemp("checked"))
    hetscope.result = check(hetscope, *[fault[0] for fault in FAULTS], *RACES, status=1,
                            flags=["-o", "run.hets", "--snapshot"])
    return hetscope


def test_each_fault_is_found_on_its_line(checked):
    rows = checked.report("faults")
    assert len(rows) == len(FAULTS) + len(RACES)
    for row, (launch, rule, variable, item) in zip(rows, FAULTS):
        kernel = launch.split()[0]
        line = line_of(PLANTED, kernel)
        assert [row[name] for name in ("kernel", "rule", "line", "variable", "work_item")] == [
            kernel, rule, line, variable, item]
        assert f":{line}: {rule} in kernel {kernel}" in checked.result.stderr
        assert PLANTED.read_text().splitlines()[line - 1].strip() in checked.result.stderr
    assert "Checked 12 of 12 dispatches, in 12 of 12 kernels: 12 findings" in checked.result.stderr
    assert checked.result.stdout == "done\n"


def test_a_short_transfer_is_a_fault_and_padding_is_none(hetscope):
    short = check(hetscope, "unwritten_buffer 64 64 q:64 z:64", status=1)
    assert "work-item 16 reads element 16 of in, which neither the host" in short.stderr
    assert "48 times" in short.stderr
    assert "no findings" in check(hetscope, "unwritten_buffer 64 64 p:64 z:64").stderr
    head = check(hetscope, "unwritten_buffer 64 64 h:64 z:64", status=1)
    assert "reads element 0 of in" in head.stderr and "16 times" in head.stderr


STAGES = """kernel void fill(global float *a, int start, int end) { int i = get_global_id(0);
    if (i >= start && i < end) a[i] = i; }
kernel void copy(global float *a, global float *b, int start) { int i = get_global_id(0);
    float value = a[i];
    b[i] = i >= start ? value : 0; }
kernel void sum(global float *a, global float *b) { for (int i = 0; i < 256; i++) *b += a[i]; }"""


@pytest.mark.parametrize("fills, reader, found", [
    ([(1, 256)], "copy 256 64 k:256 z:256 i:0", [(4, "element 0 of a", 1)]),
    ([(1, 256)], "copy 256 64 k:256 z:256 i:1", []),  # the value is dropped
    ([(0, 250)], "copy 256 64 k:256 z:256 i:0", []),  # padding stays padding
    ([(0, 255)], "sum 1 1 k:256 z:1", [(6, "element 255 of a", 1)]),
    ([(0, 100), (110, 256)], "sum 1 1 k:256 z:1", [(6, "element 100 of a", 10)]),
    ([(0, 100), (100, 256)], "sum 1 1 k:256 z:1", []),
])
def test_what_earlier_kernels_left_unwritten(hetscope, fills, reader, found):
    source = hetscope.folder / "k.cl"
    source.write_text(STAGES)
    launches = [f"fill 256 64 k:256 i:{start} i:{end}" for start, end in fills]
    check(hetscope, *launches, reader, source=source, flags=["--all", "-o", "run.hets"],
          status=len(found))
    assert [(row["line"], re.search(r"element \d+ of a", row["message"])[0], row["count"])
            for row in hetscope.report("faults")] == found


def test_a_dispatch_that_was_not_checked_may_have_filled_anything(hetscope):
    source = hetscope.folder / "k.cl"
    source.write_text(STAGES)
    result = check(hetscope, "fill 256 64 k:256 i:0 i:9", "fill 256 64 k:256 i:9 i:256",
                   "sum 1 1 k:256 z:1", source=source)
    assert "Checked 2 of 3" in result.stderr


def test_an_unwritten_buffer_in_constant_memory(hetscope):
    source = hetscope.folder / "k.cl"
    source.write_text("kernel void k(constant float *in, global float *out) { *out = *in; }")
    assert "uninitialized" in check(hetscope, "k 1 1 u:4 z:4", source=source, status=1).stderr


@pytest.mark.plain_only
def test_calls_without_a_loop_meet_the_time_limit(hetscope):
    require_pocl("Intel's compiler never ends on this source")
    source = hetscope.folder / "k.cl"
    calls = [f"int f{depth + 1}(int x) {{ return f{depth}(f{depth}(x)); }}" for depth in range(50)]
    source.write_text("\n".join(["int f0(int x) { return x * x + 1; }", *calls,
                                 "kernel void k(global int *a) { *a = f50(*a); }"]))
    result = check(hetscope, "k 1 1 z:1", source=source, flags=["--time-limit", 1], status=1)
    assert "endless-loop" in result.stderr


def test_a_race_has_both_sides(checked):
    within, across = checked.report("faults", "--name", "data-race")
    assert {within["line"], within["other_line"]} == {line_of(PLANTED, "local_race"),
                                                      line_of(PLANTED, "local_race write")}
    assert int(within["work_item"]) + int(within["other_work_item"]) == 63
    assert f"<- work-item {within['other_work_item']}" in checked.result.stderr
    assert across["line"] == across["other_line"] == line_of(PLANTED, "global_race")
    items = {int(across["work_item"]), int(across["other_work_item"])}
    assert len(items) == 2 and items < {0, 64, 128, 192}
    assert (within["variable"], across["variable"]) == ("tile", "total")


def test_faults_are_findings_with_their_call(checked):
    rows = checked.query("""SELECT rule, line, name FROM findings JOIN calls ON id = call_id
                            WHERE severity = 'error'""")
    assert sorted((row["rule"], row["line"]) for row in rows) == sorted(
        (row["rule"], row["line"]) for row in checked.report("faults"))
    assert {row["name"] for row in rows} == {"clEnqueueNDRangeKernel"}


def test_a_capture_is_checked_without_its_program(checked):
    rows = json.loads(checked.run("check", "--format", "json", "run.hets", status=1).stdout)
    assert [(row["rule"], row["text"]) for row in rows] == [
        (row["rule"], row["text"]) for row in checked.report("faults")]


def test_no_false_alarms(hetscope):
    result = check(hetscope, *CORRECT)
    assert result.stderr == "Checked 3 of 3 dispatches, in 3 of 3 kernels: no findings.\n"
    assert not list(hetscope.folder.iterdir())


def test_a_kernel_that_crashes_the_driver_is_diagnosed(hetscope):
    result = check(hetscope, "wild_write 64 64 z:64 i:1000000", status=1)
    assert f":{line_of(PLANTED, 'wild_write')}: out-of-bounds" in result.stderr
    assert f"The program {'crashed' if is_cpu_device() else 'failed'}" in result.stderr
    assert "Checked 1 of 1" in result.stderr


def test_a_divergent_barrier_is_told_before_the_driver_hangs_on_it(hetscope):
    with hetscope.start("check", "--", *launching(PLANTED, "lone_barrier 64 64 z:64")) as process:
        heading = process.stderr.readline()
        process.send_signal(signal.SIGTERM)
        assert process.wait(TIMEOUT_SECONDS) == 1
    assert f":{line_of(PLANTED, 'lone_barrier')}: barrier-divergence" in heading


@pytest.mark.plain_only
def test_an_endless_loop_meets_the_limit_and_never_reaches_the_device(hetscope):
    result = check(hetscope, "endless 1 1 z:1", flags=["--time-limit", "1"], status=1)
    assert f":{line_of(PLANTED, 'endless')}: endless-loop" in result.stderr
    assert "--time-limit" in result.stderr and "The program was ended" in result.stderr


def test_a_replay_ends_with_a_killed_hetscope(hetscope):
    source = hetscope.folder / "k.cl"
    source.write_text("""kernel void k(global int *a) { int own = 0;
        while (get_local_size(0) == 256 && !a[0]) own++; a[1] = own; }""")
    # Endless only in the groups that a replay assumes, so the recording ends.
    hetscope.record(*launching(source, "k 256 0 z:2"), flags=["--snapshot", "--no-cpu"],
                    env={"POCL_MAX_WORK_GROUP_SIZE": "64"})
    process = hetscope.start("check", "--time-limit", "600", "run.hets")
    replays = []

    def is_replaying():
        with contextlib.suppress(OSError):
            replays[:] = [child for worker in children_of(process.pid)
                          for child in children_of(worker)
                          if "Seccomp:\t2" in Path(f"/proc/{child}/status").read_text()
                          and Path(f"/proc/{child}/comm").read_text() == "hetscope-kernel\n"
                          and not Path(f"/proc/{child}/fd/0").exists()]
        return replays

    wait_until(is_replaying)
    process.kill()
    process.communicate()
    wait_until(lambda: not is_running(replays[0]))


def test_all_finds_what_only_a_later_dispatch_does(hetscope):
    launches = ["global_overrun 64 64 f:65 z:64", OVERRUN, OVERRUN]
    result = check(hetscope, *launches)
    assert "Checked 1 of 3 dispatches" in result.stderr and "--all" in result.stderr
    result = check(hetscope, *launches, flags=["--all"], status=1)
    assert "dispatch 2" in result.stderr and "3 of 3 dispatches" in result.stderr
    assert "1 finding." in result.stderr


def test_a_kernel_that_went_unchecked_fails_unless_it_was_left_out(hetscope):
    result = check(hetscope, FILL, source=write_small_source(hetscope.folder), status=1,
                   env={"FROM_BINARY": "1"})
    assert "fill was not checked" in result.stderr and "--source" in result.stderr
    assert "Checked 0 of 1 dispatch" in result.stderr
    result = check(hetscope, STRIDED, NAIVE, source=COUNTED, flags=["--kernel", "naive"])
    assert "in 1 of 2 kernels" in result.stderr
    check(hetscope, STRIDED, source=COUNTED, flags=["--kernel", "misspelt"], status=1)


def test_a_program_that_fails_and_wrong_usage(hetscope):
    assert "exit status 3" in hetscope.run("check", "--", "sh", "-c", "exit 3", status=1).stderr
    assert "No OpenCL kernel" in hetscope.run("check", "--", "true").stderr
    hetscope.record("true", flags=ONLY_OPENCL)
    assert "--snapshot" in hetscope.run("check", "run.hets", status=1).stderr
    assert "--force" in hetscope.run("check", "-o", "run.hets", "--", "true", status=1).stderr
    hetscope.run("check", "--all", "run.hets", status=2)
    hetscope.run("check", status=2)


def test_a_source_goes_by_the_name_of_its_file(hetscope):
    (hetscope.folder / "mine.cl").write_text(PLANTED.read_text())
    result = check(hetscope, OVERRUN, source="mine.cl", status=1, flags=["-o", "run.hets"])
    assert result.stderr.startswith(f"mine.cl:{line_of(PLANTED, 'global_overrun')}: out-of-bounds")
    assert [row["file"] for row in hetscope.report("faults")] == ["mine.cl"]


def test_a_source_is_found_beside_the_host_code(hetscope):
    hetscope.record(BUILD / "blur", flags=["--no-cpu", "--counters=modelled"], status=1)
    files = {row["file"] for row in hetscope.report("kernel-lines")}
    assert files == {str(ROOT / "samples" / "blur.cl")}


def test_caches_of_binaries_are_off_unless_a_run_is_timed_or_the_user_chose(hetscope):
    say = ["--", "sh", "-c", "echo cache=$OPENCV_OPENCL_CACHE_ENABLE."]
    assert "cache=0." in hetscope.run("check", *say).stdout
    assert "cache=0." in hetscope.run("debug", "--batch", "-ex", "run", *say).stdout
    assert "cache=1." in hetscope.run("check", *say, env={"OPENCV_OPENCL_CACHE_ENABLE": "1"}).stdout
    assert "cache=." in hetscope.run("record", "--no-cpu", "--snapshot", *say).stdout


def test_a_program_scope_variable_is_followed_or_said_to_be_unknown(hetscope):
    source = hetscope.folder / "k.cl"
    source.write_text("""global int n; kernel void more(global float *a) { n++; }
        kernel void use(global float *a) { *a = a[n - 1]; }""")
    options = {"source": source, "env": {"BUILD_OPTIONS": "-cl-std=CL2.0"}}
    # Newer drivers have such variables as a feature of 3.0, and refuse 2.0.
    if check(hetscope, **options, status=None).stdout != "done\n":
        options["env"] = {"BUILD_OPTIONS": "-cl-std=CL3.0"}
    launches = ["more 1 1 z:1", "use 1 1 z:1", "more 1 1 z:1", "use 2 1 z:1"]
    some = check(hetscope, *launches, **options).stderr
    assert "use was not checked: it reads the program-scope variable n" in some
    assert "Checked 2 of 4 dispatches, in 2 of 2 kernels: no findings" in some
    launches[-1] = "use 1 1 z:1"
    every = check(hetscope, *launches, flags=["--all"], status=1, **options).stderr
    assert "dispatch 2" in every and "reads 4 bytes at offset 4 of a" in every
