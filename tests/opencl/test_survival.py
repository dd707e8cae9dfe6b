"""Either side may die or misbehave, and the other carries on."""

import os
import resource
import signal
import subprocess
import time

import pytest

from support.harness import TIMEOUT_SECONDS, children_of, wait_until
from support.opencl import (call_counts, gap_reasons, go_on, reach_checkpoint, record, run_alone,
                            start_recording)

TIMED_KERNELS = "SELECT count(*) FROM commands WHERE kind = 'kernel' AND end_ns IS NOT NULL"
UNRETURNED = "SELECT name FROM calls WHERE end_ns IS NULL"


@pytest.mark.parametrize("flags", [[], ["--no-device-times"], ["--paused"]])
def test_program_cannot_tell(hetscope, flags):
    alone = run_alone("introspects")
    assert alone.returncode == 7
    assert record(hetscope, "introspects", flags=flags, status=7).stdout == alone.stdout


@pytest.mark.parametrize("wait, end, status", [
    ("finish", "_exit", 3), ("event", "abort", 134), ("read", "kill", 137), ("poll", "kill", 137),
    ("callback", "kill", 137), ("other-queue", "kill", 137)])
def test_awaited_commands_survive(hetscope, wait, end, status):
    record(hetscope, "ends_badly", wait, end, status=status)
    assert call_counts(hetscope)["clEnqueueNDRangeKernel"] == 100
    assert hetscope.value(TIMED_KERNELS) == 100


def test_the_call_that_crashed_is_kept(hetscope):
    record(hetscope, "ends_badly", "finish", "crash", status=139)
    assert hetscope.value(UNRETURNED) == "clGetDeviceInfo"


def is_asleep(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rsplit(")", 1)[1].split()[0] == "S"


def test_ctrl_c_ends_a_hung_program_and_keeps_its_call(hetscope):
    def as_in_a_terminal():
        os.setsid()
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with start_recording(hetscope, "ends_badly", "finish", "hang",
                         preexec_fn=as_in_a_terminal) as recorder:
        pid = int(recorder.stdout.readline())
        wait_until(lambda: is_asleep(pid))
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(TIMEOUT_SECONDS) == 130
    assert hetscope.value(UNRETURNED) == "clWaitForEvents"
    assert hetscope.value(TIMED_KERNELS) == 100
    assert "cut short" not in hetscope.run("report", "run.hets").stdout


def test_our_events_keep_nothing_alive(hetscope):
    record(hetscope, "destructors")
    assert call_counts(hetscope)["clGetDeviceInfo"] == 1
    assert hetscope.value(TIMED_KERNELS) == 1


def test_stopped_recorder_costs_counted_calls_only(hetscope):
    with start_recording(hetscope, "many_calls", 1, 200000, "wait") as recorder:
        reach_checkpoint(recorder)
        recorder.send_signal(signal.SIGSTOP)
        go_on(recorder)
        reach_checkpoint(recorder)
        recorder.send_signal(signal.SIGCONT)
        assert recorder.communicate("\n\n", TIMEOUT_SECONDS)[0].endswith("done\n")
    dropped = hetscope.value("SELECT count FROM gaps WHERE reason LIKE 'calls were dropped%'")
    assert dropped > 0 and dropped + call_counts(hetscope)["clGetDeviceInfo"] == 600000
    assert "dropped" in hetscope.run("report", "api", "run.hets").stdout


def test_a_stop_of_both_sides_costs_nothing(hetscope):
    """As after Ctrl-Z, while the program waits for room in its ring."""
    with start_recording(hetscope, "many_calls", 1, 200000, "wait") as recorder:
        reach_checkpoint(recorder)
        [pid] = children_of(recorder.pid)
        recorder.send_signal(signal.SIGSTOP)
        go_on(recorder)
        wait_until(lambda: is_asleep(pid))
        os.kill(pid, signal.SIGSTOP)
        time.sleep(1.1)
        os.kill(pid, signal.SIGCONT)
        wait_until(lambda: is_asleep(pid))
        recorder.send_signal(signal.SIGCONT)
        recorder.communicate("\n\n", TIMEOUT_SECONDS)
    assert call_counts(hetscope)["clGetDeviceInfo"] == 600000


def has_calls(hetscope, count):
    result = hetscope.run("query", "run.hets", "SELECT count(*) FROM calls", "--format", "csv")
    return int(result.stdout.split()[-1]) >= count


def test_killed_recorder_leaves_the_program_running_and_the_capture_readable(hetscope):
    with start_recording(hetscope, "many_calls", 2, 200000, "wait") as recorder:
        reach_checkpoint(recorder)
        wait_until(lambda: has_calls(hetscope, 2))
        recorder.kill()
        assert recorder.communicate("\n\n\n", TIMEOUT_SECONDS)[0].endswith("done\n")
    assert call_counts(hetscope) == {"clGetPlatformIDs": 1, "clGetDeviceIDs": 1}
    assert "cut short" in hetscope.run("report", "api", "run.hets").stdout


def test_full_disk_leaves_the_program_running_and_the_capture_readable(hetscope):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000))
    result = record(hetscope, "many_calls", 1, 2000000, preexec_fn=limit_files, status=1)
    assert result.stdout == "done\n" and "cannot write run.hets" in result.stderr
    assert 1000 < call_counts(hetscope)["clGetDeviceInfo"] < 2000000


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_scribbled_rings_harm_nobody(hetscope, seed):
    assert record(hetscope, "scribbles", seed).stdout == "unharmed\n"
    assert "overwrote" in gap_reasons(hetscope)
    hetscope.run("report", "run.hets")


def test_paused_recording_resumes_on_a_signal(hetscope):
    with start_recording(hetscope, "many_calls", 1, 5, "wait", flags=["--paused"]) as recorder:
        reach_checkpoint(recorder)
        go_on(recorder)
        reach_checkpoint(recorder)
        recorder.send_signal(signal.SIGUSR1)
        assert "resumed" in recorder.stderr.readline()
        recorder.communicate("\n\n", TIMEOUT_SECONDS)
    assert call_counts(hetscope) == {"clGetDeviceInfo": 10}
    assert hetscope.value("SELECT DISTINCT substr(args, 1, 15) FROM calls") == "device=Device#1"


def test_delay_leaves_out_the_start(hetscope):
    record(hetscope, "many_calls", flags=["--delay", "1000"])
    assert call_counts(hetscope) == {}


def test_duration_ends_the_recording_and_not_the_program(hetscope):
    with hetscope.start("record", "-o", "run.hets", "--delay", "0.05", "--duration", "0.1", "--",
                        "sh", "-c", "read line; echo $line; exit 5") as recorder:
        while "recording has ended" not in recorder.stderr.readline():
            assert recorder.poll() is None
        assert "cut short" not in hetscope.run("report", "run.hets").stdout
        assert recorder.communicate("still here\n", TIMEOUT_SECONDS)[0] == "still here\n"
        assert recorder.returncode == 5


def test_termination_reaches_the_program(hetscope):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.01; done"
    with hetscope.start("record", "--", "sh", "-c", script, stdin=subprocess.DEVNULL) as recorder:
        reach_checkpoint(recorder)
        recorder.terminate()
        assert recorder.wait(TIMEOUT_SECONDS) == 9
