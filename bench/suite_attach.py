"""Attaching: harm, the pause, kernel times against a launched recording, and cost afterwards."""

import json
import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, List, Tuple

from measure import BUILD, HETSCOPE, run_once, show, show_target

RECORDER = BUILD / "hetscope-recorder"
SERVICE = BUILD / "tests" / "programs" / "opencl" / "service"
DRAWING = BUILD / "tests" / "programs" / "opengl" / "runs_on"
STEADY = BUILD / "bench" / "programs" / "steady"
CYCLES = int(os.environ.get("HETSCOPE_ATTACH_CYCLES", 1000))


def start(*command: Any) -> "subprocess.Popen[str]":
    return subprocess.Popen([str(word) for word in command], text=True, stdin=subprocess.PIPE,
                            stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def next_line(process: "subprocess.Popen[str]", prompt: str = "\n") -> str:
    assert process.stdin and process.stdout
    process.stdin.write(prompt)
    process.stdin.flush()
    line = process.stdout.readline()
    if not line:
        raise SystemExit(f"{process.args!r} ended: {process.communicate()[1]}")
    return line


def attach(pid: int, capture: Path, *flags: str) -> "subprocess.Popen[str]":
    recorder = start(RECORDER, "record", "-o", capture, "--force", "--no-cpu", "--no-power",
                     "--pid", pid, *flags)
    assert recorder.stderr
    line = recorder.stderr.readline()
    if "recording;" not in line:
        raise SystemExit(f"attaching failed: {line}")
    return recorder


def detach(recorder: "subprocess.Popen[str]") -> None:
    recorder.send_signal(signal.SIGINT)
    errors = recorder.communicate(timeout=60)[1]
    if recorder.returncode:
        raise SystemExit(f"detaching failed: {errors}")


def column(capture: Path, sql: str) -> List[Any]:
    rows = json.loads(run_once([HETSCOPE, "query", "--format", "json", capture, sql]).stdout)
    return [next(iter(row.values())) for row in rows]


def resident_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def cycle(mode: str, count: int, capture: Path) -> None:
    """The program checks its own results, and ends at the first wrong one."""
    pauses_ms = []
    with start(SERVICE, mode) as service:
        next_line(service, "")
        for index in range(count):
            recorder = attach(service.pid, capture)
            next_line(service)
            detach(recorder)
            if index == count // 10:
                early_bytes = resident_bytes(service.pid)
            if index % max(count // 50, 1) == 0:
                [pause] = column(capture, "SELECT value FROM facts WHERE name = 'attach_pause_ns'")
                pauses_ms.append(int(pause) / 1e6)
        next_line(service)
        growth_bytes = resident_bytes(service.pid) - early_bytes
    print(f"{count} cycles against the {mode} program: exit status {service.returncode}")
    show("one thread paused, median", statistics.median(pauses_ms), "ms")
    show("one thread paused, longest", max(pauses_ms), "ms")
    show("the program grew by", growth_bytes / 1e6, "MB")


def cycle_opengl(count: int, capture: Path) -> None:
    """Its last line has its pointers, error and pixel, and must be as it was before any attach."""
    with start(DRAWING, "busy") as program:
        next_line(program, "")
        before = next_line(program)
        for _ in range(count):
            recorder = attach(program.pid, capture, "--opengl")
            during = next_line(program)
            detach(recorder)
            if during[5:] != before[5:] or next_line(program) != before:
                raise SystemExit("an attach changed the OpenGL program")
    print(f"{count} cycles against a program that draws: exit status {program.returncode}")


def kernel_times(capture: Path) -> List[int]:
    return column(capture, "SELECT end_ns - start_ns FROM commands WHERE kind = 'kernel'")[-40:]


def launched_and_attached(rounds: int, capture: Path) -> Tuple[float, float, float, float]:
    with start(RECORDER, "record", "-o", capture, "--force", "--no-cpu", "--no-power", "--", STEADY,
               rounds) as launched:
        results = [next_line(launched, "").split(), next_line(launched).split()]
        launched.communicate()
    launched_ns = statistics.median(kernel_times(capture))
    with start(STEADY, rounds) as steady:
        before = next_line(steady, "").split()
        recorder = attach(steady.pid, capture)
        if next_line(steady).split()[0] != results[1][0]:
            raise SystemExit("the result changed under an attach")
        detach(recorder)
        time.sleep(0.1)
        after = next_line(steady).split()
    return launched_ns, statistics.median(kernel_times(capture)), float(before[1]), float(after[1])


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "run.hets")
        for rounds in (1000, 20000):
            runs = [launched_and_attached(rounds, capture) for _ in range(5)]
            launched, attached, before, after = (
                statistics.median(figures[index] for figures in runs) for index in range(4))
            print(f"a kernel of {rounds} steps")
            show("launched", launched / 1e3, "us")
            show("attached", attached / 1e3, "us")
            show_target("difference", abs(attached / launched - 1) * 100, "%", at_most=5)
            show("a cheap call before the attach", before, "ns")
            show("a cheap call after the detach", after, "ns")
        cycle("idle", min(CYCLES, 50), capture)
        for mode in ("allocator", "loader"):
            cycle(mode, CYCLES, capture)
        cycle_opengl(CYCLES, capture)
