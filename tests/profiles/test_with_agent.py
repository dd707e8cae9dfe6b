"""What a CPU profile gains from the agent: markers, pausing, and waits in OpenCL calls."""

import subprocess

from support.harness import program
from support.profiles import by, line_of

MARKERS = program("profiles/markers")


def test_markers_nest(hetscope):
    assert subprocess.check_output([MARKERS]) == b"done\n"
    hetscope.record(MARKERS)
    frame, step, unended = hetscope.report("markers")
    assert [(row["name"], row["depth"], row["count"], row["unended"])
            for row in (frame, step, unended)] == [
        ("frame", 0, 1, 0), ("step", 1, 3, 0), ("never ended", 0, 1, 1)]
    assert step["min_ns"] > 9.9e6 and frame["total_ns"] >= step["total_ns"]
    assert hetscope.value(
        "SELECT count(*) FROM marker_ranges AS part, marker_ranges AS whole "
        "WHERE part.start_ns > whole.start_ns AND part.end_ns < whole.end_ns") == 3


def test_a_program_resumes_and_pauses_its_recording(hetscope):
    hetscope.record(MARKERS, "pauses", flags=["--paused"])
    functions = by(hetscope.report("functions"), "function")
    assert "early" not in functions
    # Of 250 each. Sampling follows a request only once the recorder has had a turn on a core.
    assert functions["wanted"]["total_samples"] > 50
    assert functions.get("late", {"total_samples": 0})["total_samples"] < 200


def test_a_wait_names_its_opencl_call(hetscope):
    hetscope.record(program("profiles/finish"))
    [call] = hetscope.query("SELECT tid, end_ns - start_ns AS ns FROM calls "
                            "WHERE name = 'clFinish'")
    waits = [row for row in hetscope.report("waits") if row["call"] == "clFinish"]
    assert {row["tid"] for row in waits} == {call["tid"]}
    assert 0.5 * call["ns"] < sum(row["blocked_ns"] for row in waits) <= call["ns"]
    assert waits[0]["site"] == f"main (finish.c:{line_of('finish.c', 'the wait')})"
