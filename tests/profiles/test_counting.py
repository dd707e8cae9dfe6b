"""`hetscope stat` and libhetscope."""

import json
import os
import re
import signal
import subprocess
from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, program
from support.profiles import by, needs_perf, perf

COUNTING = program("profiles/counting")
PARANOID = Path("/proc/sys/kernel/perf_event_paranoid")


def stat(hetscope, *arguments, **options):
    hetscope.run("stat", "--format", "json", "-o", "stat.json", *arguments, **options)
    return by(json.loads((hetscope.folder / "stat.json").read_text()), "event")


def test_stat_counts_children_and_keeps_the_status(hetscope):
    rows = stat(hetscope, "--", "sh", "-c", f"{program('profiles/split')} 100; exit 7", status=7)
    # The program reads the scheduler's account, which books switches a little differently.
    assert 90e6 <= rows["task-clock"]["value"] <= rows["elapsed"]["value"] * 1.1
    assert rows["fault-rate"]["value"] == pytest.approx(
        rows["page-faults"]["value"] / rows["task-clock"]["value"] * 1e6)
    for row in rows.values():
        assert (row["value"] is None) == (row["source"] == "unavailable")
        assert row["value"] is not None or row["reason"]


@needs_perf
def test_stat_agrees_with_perf(hetscope):
    command = ["-e", "page-faults", "--", COUNTING, "task-clock"]
    theirs = perf(hetscope.folder, "stat", "-x,", "--log-fd", 1, *command).splitlines()[-1]
    ours = stat(hetscope, *command)["page-faults"]["value"]
    assert ours > 4300 and ours == pytest.approx(int(theirs.split(",")[0]), abs=20)


@pytest.mark.skipif(os.geteuid() != 0 or PARANOID.read_text() != "2\n",
                    reason="needs root, to drop its capabilities at perf_event_paranoid 2")
def test_stat_without_privilege_shows_no_false_zero(hetscope):
    output = subprocess.check_output(["setpriv", "--bounding-set=-all", hetscope.path, "stat",
                                      "--format", "json", "--", "sleep", "0.01"])
    rows = by(json.loads(output), "event")
    assert rows["cpu-migrations"]["source"] == "unavailable"
    assert rows["context-switches"]["value"] > 0
    assert "user space" in rows["page-faults"]["reason"]


def test_stat_leaves_the_output_to_the_program(hetscope):
    result = hetscope.run("stat", "--", "cat", input="mine\n")
    assert result.stdout == "mine\n" and "task-clock" in result.stderr


def test_stat_refuses_before_the_program_runs(hetscope):
    assert "no-such" in hetscope.run("stat", "-e", "no-such", "--", "touch", "ran", status=1).stderr
    assert not (hetscope.folder / "ran").exists()
    hetscope.run("stat", "--", "no-such-program", status=127)


def test_stat_passes_on_a_signal_and_still_reports(hetscope):
    with hetscope.start("stat", "--", "sh", "-c", "echo ready; exec sleep 200") as process:
        process.stdout.readline()
        process.terminate()
        assert "task-clock" in process.stderr.read()
    assert process.returncode == 128 + signal.SIGTERM


@pytest.mark.plain_only
def test_event_sets_count_only_while_started():
    output = subprocess.check_output([COUNTING, "page-faults, task-clock"], text=True)
    counts = {(step, name): int(value) for step, name, value in map(str.split, output.splitlines())}
    assert counts["opened", "page-faults"] == counts["opened", "task-clock"] == 0
    for step, pages in [("stopped", 1000), ("joined", 3000), ("reset", 300)]:
        assert pages <= counts[step, "page-faults"] < pages + 30
    assert counts["joined", "task-clock"] > counts["stopped", "task-clock"] > 0


@pytest.mark.plain_only
@pytest.mark.parametrize("names, message", [("page-faults,nonsense", "no event 'nonsense'"),
                                            ("", "no events"), ("cs," * 33, "at most 32"),
                                            ("x" * 999, "no event")])
def test_event_sets_explain_a_refusal(names, message):
    result = subprocess.run([COUNTING, names], capture_output=True, text=True)
    assert result.returncode == 1 and message in result.stdout


@pytest.mark.plain_only
def test_the_library_needs_only_libc_and_serves_cpp(tmp_path):
    dynamic = subprocess.check_output(["readelf", "-d", BUILD / "libhetscope.so"], text=True)
    assert re.findall(r"NEEDED.*\[(.*)\]", dynamic) == ["libc.so.6"]
    source = """#include <hetscope.h>
        int main() {
            hetscope::marker scope("all");
            hetscope_events *events;
            return !hetscope_events_open("task-clock", &events, nullptr);
        }"""
    subprocess.run(["c++", "-std=c++11", "-Wall", "-Wpedantic", "-Werror", "-xc++", "-", "-I",
                    ROOT / "include", "-L", BUILD, "-lhetscope", "-o", tmp_path / "user"],
                   input=source, text=True, check=True)
    subprocess.run([tmp_path / "user"], env={**os.environ, "LD_LIBRARY_PATH": BUILD}, check=True)
