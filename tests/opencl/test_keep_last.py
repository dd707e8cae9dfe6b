"""With --keep-last, what came and went between the saved stretches never reaches the file."""

import signal
import time

from support.harness import TIMEOUT_SECONDS, program
from support.opencl import go_on, reach_checkpoint
from support.sensors import Machine


def save(recorder):
    recorder.send_signal(signal.SIGUSR2)
    assert "saved" in recorder.stderr.readline()


def test_objects_and_readings_between_two_saves_are_forgotten(hetscope):
    machine = Machine(hetscope.folder)
    machine.add("class/hwmon/hwmon0", name="meter", power1_input=50_000_000)
    capture = hetscope.folder / "run.hets"
    with hetscope.start("record", "-o", capture, "--quiet", "--keep-last", 0.5, "--",
                        program("opencl/churns"), env=machine.env) as recorder:
        reach_checkpoint(recorder)
        save(recorder)
        go_on(recorder)
        reach_checkpoint(recorder)
        time.sleep(4)  # so that this falls out of the window, and out of its margin
        recorder.communicate("\n", TIMEOUT_SECONDS)
    buffers = hetscope.query("SELECT * FROM objects WHERE size_bytes IN (777, 12345)")
    assert [(row["size_bytes"], row["released_ns"] is None) for row in buffers] == [(12345, False)]
    assert len(hetscope.report("programs")) == 1
    assert hetscope.value("SELECT max(step_ns) FROM (SELECT time_ns - lag(time_ns) OVER "
                          "(ORDER BY time_ns) AS step_ns FROM readings)") > 2e9
    # Two stretches of 0.5 s at 50 W; a line drawn across the time between would add 175 J.
    assert 0 < hetscope.report("power")[0]["energy_joules"] < 150
    # The first thread was blocked at the first save, and no row says that it stayed so.
    states = [row["running_ns"] + row["ready_ns"] + row["blocked_ns"]
              for row in hetscope.report("threads") if row["blocked_ns"] is not None]
    assert 0 < max(states) <= 1e9


def test_threads_and_stacks_from_before_the_window_are_forgotten(hetscope):
    with hetscope.start("record", "-o", "run.hets", "--quiet", "--no-power", "--call-stacks",
                        "--frequency", 10000, "--keep-last", 0.5, "--",
                        program("opencl/restless")) as recorder:
        reach_checkpoint(recorder)
        go_on(recorder)
        time.sleep(4.6)  # so that the first generation of stacks is gone
        recorder.communicate("", TIMEOUT_SECONDS)
    assert hetscope.query("SELECT folded FROM stacks WHERE folded LIKE '%early_work%'") == []
    names = {row["name"] for row in hetscope.query("SELECT name FROM threads")}
    assert {"restless", "waiter", "late"} <= names and "early" not in names
    assert hetscope.value("SELECT count(*) FROM samples JOIN stacks s ON s.id = stack_id "
                          "WHERE complete AND folded LIKE '%serve;turn;%;late_work'") > 0
    callers = hetscope.query("SELECT DISTINCT name, folded FROM calls "
                             "LEFT JOIN stacks s ON s.id = stack_id")
    assert {(row["name"], row["folded"].split(";")[-1]) for row in callers} == {
        ("clCreateBuffer", "late_work"), ("clReleaseMemObject", "late_work"),
        ("clWaitForEvents", "await_event"), ("clSetUserEventStatus", "main")}
