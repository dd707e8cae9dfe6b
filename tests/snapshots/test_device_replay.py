"""`hetscope replay`, and the page's way to it."""

import json
import signal
import subprocess

import pytest

from support.harness import ROOT, TIMEOUT_SECONDS, Hetscope, wait_until
from support.inspection import launching
from support.opencl import ONLY_OPENCL, is_cpu_device
from support.server import serving
from support.snapshots import SCENES, outputs, record_scene, replayed


def kernel(body):
    return f"kernel void given(global float *data) {{\nsize_t id = get_global_id(0);\n{body}\n}}\n"


SOURCE = kernel("data[id] += (id + 1) / (float)DIVISOR;")


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("replay"))
    record_scene(hetscope, "given", SOURCE, "-DDIVISOR=3")
    return hetscope


def edited(hetscope, body, *arguments, **options):
    (hetscope.folder / "new.cl").write_text(kernel(body))
    return replayed(hetscope, "--source", "new.cl", *arguments, **options)


def test_every_run_starts_from_the_saved_input(recorded):
    rows = replayed(recorded, "--local", 16, "--local", "driver", "--runs", 5)
    assert [(row["variant"], row["local_size"], row["output"], row["runs"]) for row in rows] == [
        ("recorded", "64", "matches", 5), ("resized", "16", "matches", 5),
        ("resized", None, "matches", 5)]
    assert all(0 < row["min_ns"] <= row["median_ns"] <= row["max_ns"] for row in rows)
    assert rows[1]["speedup"] == pytest.approx(rows[0]["median_ns"] / rows[1]["median_ns"], 1e-3)


def test_edits_are_judged_by_their_output(recorded):
    assert edited(recorded, "data[id] = nextafter((id + 1) / 3.0f, 0);")[1]["output"] == \
        "matches within rounding"
    wrong = edited(recorded, "data[id] += (id + (id != 5)) / 3.0f;", status=1)[1]
    assert (wrong["output"], wrong["verdict"]) == ("differs", "wrong")
    assert "1 of 1024 values" in wrong["reason"] and "data[5] is 1.66" in wrong["reason"]


def test_options_are_added_changed_and_left_out(recorded):
    assert outputs(recorded, "--options", "-cl-mad-enable", "--options", "-DDIVISOR=4",
                   status=1) == ["matches", "matches", "differs"]
    assert "DIVISOR" in replayed(recorded, "--without", "-DDIV*", status=1)[1]["reason"]


def test_headers_beside_the_new_source_and_in_a_given_folder(recorded):
    for folder in "my kernels", "more":
        (recorded.folder / folder).mkdir()
    (recorded.folder / "my kernels/near.h").write_text("#define ONE 1\n")
    (recorded.folder / "more/far.h").write_text("#define THREE 3.0f\n")
    text = '#include "near.h"\n#include "far.h"\n' + kernel("data[id] += (id + ONE) / THREE;")
    (recorded.folder / "my kernels/new.cl").write_text(text, encoding="utf-16", newline="\r\n")
    assert outputs(recorded, "--source", "my kernels/new.cl", "--options", "-I more") == [
        "matches", "matches"]


def test_an_interrupted_replay_leaves_nothing_behind(recorded, tmp_path):
    with recorded.start("replay", "run.hets", "--runs", 1000000,
                        env={"TMPDIR": str(tmp_path)}) as process:
        wait_until(lambda: list(tmp_path.glob("hetscope-*/0")))
        process.terminate()
        assert process.wait(TIMEOUT_SECONDS) == -signal.SIGTERM
    assert not list(tmp_path.glob("hetscope-*"))


def test_a_sweep_tries_the_powers_of_two(recorded):
    assert [row["local_size"] for row in replayed(recorded, "--sweep")] == [
        "64", None, "32", "128", "256", "512", "1024"]


def test_a_crash_is_a_message_and_the_other_sizes_still_run(recorded):
    body = "data[id + (get_local_size(0) == 16 ? 1L << 44 : 0)] += (id + 1) / 3.0f;"
    rows = edited(recorded, body, "--local", 16, "--local", 32, status=1)
    assert [row["output"] for row in rows] == ["matches", None, "matches"]
    assert ("crashed the driver (Segmentation fault)" if is_cpu_device()
            else "the driver cannot") in rows[1]["reason"]
    assert rows[1]["median_ns"] is None and rows[1]["source"] == "unavailable"


def test_an_endless_loop_meets_the_limit(recorded):
    row = edited(recorded, "while (((volatile global float *)data)[id] == 0);", "--time-limit", 1.5,
                 status=1)[-1]
    assert "did not finish in 1.50 s" in row["reason"]


def test_mistakes_are_explained(recorded):
    assert "new.cl:3:" in edited(recorded, "nonsense;", status=1)[1]["reason"]
    # As a driver would say it that ignores hetscope's own #line, and counts that too.
    assert "new.cl:8:" in edited(recorded, '#line 9 "<kernel>"\nnonsense;', status=1)[1]["reason"]
    assert "CL_INVALID_WORK" in replayed(recorded, "--local", 1 << 20, status=1)[1]["reason"]
    for arguments, status, words in [(["--local", "4,4"], 2, "more dimensions"),
                                     (["--local", "x"], 2, "a size is"),
                                     (["--kernel", "other"], 1, "no snapshot of that kernel"),
                                     (["--device", "abacus"], 1, "no OpenCL device whose name"),
                                     (["--source", "absent.cl"], 1, "absent.cl")]:
        assert words in recorded.run("replay", "run.hets", *arguments, status=status).stderr


def test_a_program_scope_variable_is_named_as_the_cause_of_another_output(hetscope):
    source = hetscope.folder / "k.cl"
    source.write_text("""global int n;
        kernel void k(global int *a) { if (!get_global_id(0)) *a = ++n; }""")
    flags = [*ONLY_OPENCL, "--snapshot", "--dispatch", "1-2", "--force"]
    # Newer drivers have such variables as a feature of 3.0, and refuse 2.0.
    assert any(hetscope.record(*launching(source, *["k 64 64 z:1"] * 2), flags=flags, status=None,
                               env={"BUILD_OPTIONS": f"-cl-std=CL{version}"}).stdout == "done\n"
               for version in ("2.0", "3.0"))
    assert outputs(hetscope, "--dispatch", 1, "--local", 16, "--local", 32) == ["matches"] * 3
    later = hetscope.run("replay", "run.hets", "--dispatch", 2, "--runs", 1, status=1)
    said = later.stdout + later.stderr
    assert "program-scope variable n," in said and "finds races" not in said


def test_a_capture_without_snapshots(hetscope):
    hetscope.record(SCENES, "loop", flags=ONLY_OPENCL)
    assert "record with --snapshot" in hetscope.run("replay", "run.hets", status=1).stderr


def test_the_page_replays_only_on_a_guarded_post(recorded):
    command = recorded.report("snapshots")[0]["command_id"]
    path = f"/api/replay?capture=0&command={command}"
    with serving(recorded, "run.hets") as server:
        assert server.send(path).status == 405
        assert server.send(path, "", Authorization=None).status in (401, 403)
        for option in ["-I/etc", "-load", "-DA%3D%22x+-load+y%22"]:
            refusal = server.send(f"{path}&options={option}", "")
            assert refusal.status == 400 and json.loads(refusal.text)["message"]
        assert server.rows("snapshot_source", capture=0, command=command) == [{"source": SOURCE}]
        rows = server.rows("replay", SOURCE.replace("+ 1", "+ 2"), capture=0, command=command)
    assert [(row["variant"], row["output"]) for row in rows] == [("recorded", "matches"),
                                                                 ("edited", "differs")]


@pytest.mark.plain_only
def test_one_click_in_a_browser(recorded):
    with serving(recorded, "run.hets") as server:
        subprocess.run(["node", ROOT / "web/tests/replay.mjs", server.url], check=True,
                       timeout=TIMEOUT_SECONDS)
