"""What a snapshot holds, against values worked out by hand, and that the program is unharmed."""

import contextlib
import shutil
import signal
import subprocess

import pytest

from support.harness import TIMEOUT_SECONDS, wait_until
from support.opencl import ONLY_OPENCL, go_on, is_cpu_device, reach_checkpoint, require_cpu_device
from support.snapshots import (ADD_SOURCE, BUFFER, IMAGE, SAMPLER, SCENES, VALUE, outputs,
                               record_scene, saved)

ALL = ["--dispatch", "1-"]


def first_words(snapshot):
    return [(memory["before"][:2], memory["after"][:2]) for memory in snapshot["memories"]]


def chosen(hetscope):
    return [(row["kernel"], row["dispatch"]) for row in hetscope.report("snapshots")]


@contextlib.contextmanager
def attached_to(hetscope, name):
    """Gives the scene, at its first checkpoint, and the recorder."""
    with subprocess.Popen([SCENES, name], text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as scene:
        try:
            assert "ready\n" in iter(scene.stdout.readline, "")
            with hetscope.start("record", "-o", "run.hets", "--no-cpu", "--no-power", "--snapshot",
                                *ALL, "--pid", scene.pid) as recorder:
                try:
                    assert "recording" in recorder.stderr.readline()
                    yield scene, recorder
                    recorder.communicate(timeout=TIMEOUT_SECONDS)
                finally:
                    recorder.kill()
        finally:
            scene.kill()


def test_a_few_of_each_shape_are_taken_and_a_refused_dispatch_is_not_counted(hetscope):
    assert record_scene(hetscope, "loop").stdout.split()[1:] == ["64"] * 4
    assert chosen(hetscope) == [("add", 1), ("add", 4), ("add", 16), ("add", 21), ("advance", 1)]
    snapshots = saved(hetscope)
    assert first_words(snapshots[2]) == [([15, 15], [16, 16])]
    assert snapshots[0]["arguments"] == [[BUFFER, 4096, 0, 0, 0]] * 2 + [[VALUE, 4, 0, 0, 0]]
    slowed = hetscope.query("SELECT id FROM commands WHERE is_slowed")
    assert [row["id"] for row in slowed] == [snapshot["command_id"] for snapshot in snapshots]
    [row] = hetscope.query("SELECT * FROM kernels WHERE dispatches = 20")
    [others] = hetscope.query("SELECT avg(duration_ns) AS mean, max(duration_ns) AS most FROM "
                              "commands WHERE name = 'add' AND NOT is_slowed")
    assert (row["slowed"], row["max_ns"]) == (3, others["most"])
    assert row["mean_ns"] == pytest.approx(others["mean"], abs=1)


def test_waiting_for_a_kernel_is_that_kernels_time(hetscope):
    require_cpu_device("on a GPU the kernel is shorter than the error of the fitted clock")
    # The program's own wait comes when all is over, so only the snapshots' waits can explain it.
    record_scene(hetscope, "large", 1, flags=ALL)
    assert hetscope.value("SELECT time_ns FROM critical_path WHERE part = 'kernel'") > 0


def test_kernel_and_dispatch_choose(hetscope):
    result = record_scene(hetscope, "loop", flags=["--kernel", "ad?,nil", "--dispatch", "2-3"])
    assert chosen(hetscope) == [("add", 2), ("add", 3)]
    assert "no kernel named nil" in result.stderr


@pytest.mark.parametrize("flags, words", [
    (["--snapshot", "--dispatch", "3-2"], "--dispatch takes"),
    (["--snapshot", "--dispatch", "0"], "--dispatch takes"),
    (["--snapshot", "--source", "add"], "PROGRAM=FILE"),
    (["--snapshot", "--no-opencl"], "--no-opencl"),
    (["--kernel", "add"], "add --snapshot"),
])
def test_wrong_choices_are_refused_before_the_program_runs(hetscope, flags, words):
    result = hetscope.record("echo", "ran", flags=flags, status=2)
    assert words in result.stderr and not result.stdout


def test_sub_buffers_share_a_memory_only_where_they_overlap(hetscope):
    assert record_scene(hetscope, "views", flags=ALL).stdout == "3073 3074 3075 3076\n"
    apart, overlapping = saved(hetscope)
    assert first_words(apart) == [([0, 1], [3073, 3074]), ([3072, 3073], [3072, 3073])]
    assert [memory["size"] for memory in overlapping["memories"]] == [2560 * 4]
    assert overlapping["arguments"][:2] == [[BUFFER, 6144, 0, 4096, 0], [BUFFER, 6144, 0, 0, 0]]
    assert outputs(hetscope, "--dispatch", 2) == ["matches"]


def test_buffers_that_the_host_may_not_read_and_those_never_written(hetscope):
    assert record_scene(hetscope, "hidden", flags=ALL).stdout == "10 11 12 13\n"
    snapshots = saved(hetscope)
    assert [memory["after"][:2] for memory in snapshots[0]["memories"]] == [[5, 6], [0, 1]]
    assert [[memory["unwritten_bytes"] / memory["size"] for memory in snapshot["memories"]]
            for snapshot in snapshots] == [[1, 0], [0, 0], [0, 0]]


def test_images_and_samplers(hetscope):
    assert record_scene(hetscope, "images").stdout == "1 1 5 9\n"
    [snapshot] = saved(hetscope)
    assert [argument[0] for argument in snapshot["arguments"]] == [IMAGE, IMAGE, SAMPLER, BUFFER]
    assert snapshot["memories"][0]["after"] == [0, 1, 2, 3, 0, 1, 2, 3]
    assert snapshot["memories"][1]["before"] == list(range(8))
    assert outputs(hetscope) == ["matches"]


def test_svm_with_an_interior_pointer_and_a_pointer_in_memory(hetscope):
    assert record_scene(hetscope, "shared").stdout == "0 1 100 101\n"
    [snapshot] = saved(hetscope)
    assert snapshot["arguments"][0] == [BUFFER, 16384, 0, 0, 8]
    assert [memory["size"] for memory in snapshot["memories"]] == [16384, 8, 16384]
    assert snapshot["memories"][0]["after"][:4] == [0, 1, 100, 101]
    assert outputs(hetscope) == ["matches"]


def test_a_linked_program_keeps_each_unit(hetscope):
    assert record_scene(hetscope, "linked").stdout == "7 7 7 7\n"
    assert saved(hetscope)[0]["units"] == [{"options": "-DSTEP=6", "headers": []},
                                           {"options": "", "headers": ["bump.h"]}]
    assert outputs(hetscope, "-DSTEP=1", status=1) == ["matches", "differs"]


def test_a_dispatch_behind_a_user_event_is_read_when_it_can_run(hetscope):
    assert record_scene(hetscope, "gated", flags=ALL).stdout == "2 3 4 5\n"
    # The second has an event, on which the other queue might change the result before it is read.
    assert [first_words(snapshot) for snapshot in saved(hetscope)] == [
        [([0, 1], [1, 2])], [([1, 2], [])]]
    assert outputs(hetscope, "--dispatch", 2, "--local", 32) == [None, "matches"]


def test_with_one_queue_nothing_can_overtake_the_result(hetscope):
    assert record_scene(hetscope, "held_up", input="\n\n").stdout.endswith("0 1 2 3\n")
    assert first_words(saved(hetscope)[0]) == [([0, 0], [1, 1])]


@pytest.mark.parametrize("is_patient", [True, False])
def test_the_end_of_a_recording_waits_for_a_snapshot_under_way(hetscope, is_patient):
    with attached_to(hetscope, "held_up") as (scene, recorder):
        go_on(scene)
        reach_checkpoint(scene)
        recorder.terminate()
        assert "for snapshots that are under way" in recorder.stderr.readline()
        if not is_patient:
            recorder.terminate()
            recorder.wait(TIMEOUT_SECONDS)
        assert scene.communicate("\n", TIMEOUT_SECONDS)[0] == "0 1 2 3\n"
    assert [row["state"] for row in hetscope.report("snapshots")] == ["kept"] * is_patient
    assert [gap["count"] for gap in hetscope.report("gaps")
            if "ended before they could start" in gap["reason"]] == [1] * (not is_patient)


def test_a_user_event_that_is_never_set(hetscope):
    record_scene(hetscope, "never_opened")
    [row] = hetscope.report("snapshots")
    assert row["state"] == "unavailable" and "never ended" in row["reason"]


def test_an_out_of_order_queue_gains_no_order(hetscope):
    require_cpu_device("a driver may run such a queue in order, and then the scene hangs")
    assert record_scene(hetscope, "unordered", flags=ALL).stdout == "11 11 11 11\n"
    assert [snapshot["memories"][0]["before"][0] for snapshot in saved(hetscope)] == [10, 0]


def test_a_dispatch_from_a_callback(hetscope):
    assert record_scene(hetscope, "from_callback", flags=ALL).stdout == "2 2 2 2\n"
    assert [snapshot["memories"][0]["before"][0] for snapshot in saved(hetscope)] == [0, 1]


def test_a_callback_that_waits_for_the_enqueuing_thread_is_not_waited_for(hetscope):
    # Full patience with each of these would outlast the test.
    assert record_scene(hetscope, "behind_callback", flags=ALL).stdout == "5 6 7 8\n"
    assert [snapshot["memories"][0]["before"][0] for snapshot in saved(hetscope)] == [0, 1, 2, 3, 4]


def test_a_kernel_that_crashes_leaves_its_snapshot(hetscope):
    source = "kernel void given(global uint *data) { data[(1L << 44) + data[0]] = 1; }"
    record_scene(hetscope, "given", source, status=128 + signal.SIGSEGV if is_cpu_device() else 99)
    assert first_words(saved(hetscope)[0]) == [([0, 0], [])]


def test_a_binary_needs_its_source(hetscope):
    record_scene(hetscope, "binary")
    [row] = hetscope.report("snapshots")
    assert "Program#2 has no source" in row["reason"] and "--source 'add=FILE" in row["remedy"]
    [gap] = [gap for gap in hetscope.report("gaps") if gap["subject"] == "snapshots"]
    assert "add" not in gap["reason"], "one gap serves all such kernels"
    assert "OPENCV_OPENCL_CACHE_ENABLE=0" in gap["remedy"]
    assert "has no source" in hetscope.run("replay", "run.hets", status=1).stderr
    source = "\ufeff" + ADD_SOURCE.replace("+", "PLUS").replace("\n", "\r\n")
    (hetscope.folder / "my - kernel.cl").write_text(source, encoding="utf-8")
    for program in ["add", "2", "sibling"]:
        record_scene(hetscope, "binary", flags=["--source", f"{program}=my - kernel.cl -DPLUS=+"])
        assert saved(hetscope)[0]["units"][0]["options"] == "-DPLUS=+"
    assert outputs(hetscope) == ["matches"]


def test_the_size_limit_and_equal_contents(hetscope):
    record_scene(hetscope, "large", 1, flags=["--snapshot-limit", "1"])
    assert "2 MiB, is over the limit of 1 MiB" in hetscope.report("snapshots")[0]["reason"]
    assert hetscope.value("SELECT count(*) FROM commands WHERE is_slowed") == 0
    assert hetscope.value("SELECT sum(count) FROM gaps WHERE subject = 'snapshots'") == 2
    record_scene(hetscope, "large", 1, flags=["--dispatch", "2-4"])
    assert len(saved(hetscope)) == 3  # twelve copies of one MiB
    assert (hetscope.folder / "run.hets").stat().st_size < 1.1 * 2**20


def test_after_an_attach_arguments_must_be_set_again(hetscope):
    with attached_to(hetscope, "attached") as (scene, _):
        assert scene.communicate("\n", TIMEOUT_SECONDS)[0] == "7 7 7 7\n"
    unknown, known = hetscope.report("snapshots")
    assert "argument 0 was not set" in unknown["reason"] and known["state"] == "kept"
    assert outputs(hetscope) == ["matches"]


def test_the_program_goes_on_when_the_recorder_dies(hetscope):
    with hetscope.start("record", "-o", "run.hets", *ONLY_OPENCL, "--snapshot", *ALL, "--", SCENES,
                        "attached") as recorder:
        recorder.stdout.readline()
        reach_checkpoint(recorder)
        recorder.kill()
        wait_until(lambda: recorder.poll() is not None)
        go_on(recorder)
        assert recorder.stdout.readline() == "7 7 7 7\n"


def write_headers(folder):
    (folder / "inc/deep").mkdir(parents=True)
    (folder / "inc/first.h").write_text('#include "deep/second.h"\n')
    (folder / "inc/deep/second.h").write_text("#define SECOND 40\n")
    (folder / "inc/by_macro.h").write_text("#define BY_MACRO 2\n")
    (folder / "inc/unnamed.h").write_text("secret\n")
    source = ('#include <first.h>\n// #include "unnamed.h"\n#include M2S(PLACE/by_macro.h)\n'
              "kernel void given(global uint *out) { out[get_global_id(0)] = SECOND + BY_MACRO; }")
    return source, f"-I inc -D PLACE={folder}/inc -D XM2S(x)=#x -D M2S(x)=XM2S(x)"


def test_headers_serve_replay_and_analyze_once_the_files_are_gone(hetscope):
    result = record_scene(hetscope, "given", *write_headers(hetscope.folder))
    assert result.stdout == "42 42 42 42\n"
    assert saved(hetscope)[0]["units"][0]["headers"] == [
        "inc/first.h", "inc/deep/second.h", f"{hetscope.folder}/inc/by_macro.h"]
    shutil.rmtree(hetscope.folder / "inc")
    assert outputs(hetscope) == ["matches"]
    [row] = hetscope.rows("analyze", "run.hets", "--target", "gfx1030", "--no-cache")
    assert row["kernel"] == "given" and row["vgprs"]


def test_a_plain_recording_has_headers_and_a_redacted_export_has_none(hetscope):
    hetscope.record(SCENES, "given", *write_headers(hetscope.folder), flags=ONLY_OPENCL)
    assert hetscope.report("snapshots") == []
    headers = {row["header"]: row["text"] for row in hetscope.report("headers")}
    assert headers["inc/deep/second.h"] == "#define SECOND 40\n" and len(headers) == 3
    hetscope.run("export", "run.hets", "--to", "sqlite", "--redact", "-o", "out.db")
    exported = (hetscope.folder / "out.db").read_bytes()
    assert b"SECOND" not in exported and b"second.h" not in exported
