"""What the benchmarks share: timing a command, and showing a ratio beside its target."""

import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Mapping, Optional, Sequence, Union

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
HETSCOPE = BUILD / "hetscope"

Command = Sequence[Union[str, int, Path]]


@dataclass
class Run:
    wall_seconds: float
    cpu_seconds: float  # with the children that it waited for
    peak_bytes: int  # of the largest such process, and never below this interpreter's own
    stdout: str


def run_once(command: Command, env: Optional[Mapping[str, str]] = None) -> Run:
    """`env` adds to the environment."""
    with tempfile.TemporaryFile("w+", errors="replace") as stdout, \
            tempfile.TemporaryFile("w+", errors="replace") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen([str(word) for word in command], stdout=stdout, stderr=stderr,
                                   env={**os.environ, **(env or {})})
        _, status, usage = os.wait4(process.pid, 0)
        wall_seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed with {process.returncode}:\n{stderr.read()}")
        return Run(wall_seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024,
                   stdout.read(1 << 20))


def run_median(command: Command, repeats: int = 5, env: Optional[Mapping[str, str]] = None) -> Run:
    runs = sorted((run_once(command, env) for _ in range(repeats)), key=lambda r: r.wall_seconds)
    return runs[len(runs) // 2]


def peer(variable: str, what: str) -> Optional[str]:
    """Peers are built or installed elsewhere, and found through the environment."""
    path = os.environ.get(variable)
    if not path:
        print(f"not compared with {what}: set {variable} to its path")
    return path


def show(name: str, value: float, unit: str) -> None:
    print(f"  {name:<58} {value:>12,.2f} {unit}", flush=True)


def show_target(name: str, value: float, unit: str, *, at_least: Optional[float] = None,
                at_most: Optional[float] = None) -> None:
    is_met = (at_least is None or value >= at_least) and (at_most is None or value <= at_most)
    target = f"at least {at_least:g}" if at_least is not None else f"at most {at_most:g}"
    show(name, value, f"{unit}  (target: {target}; {'met' if is_met else 'MISSED'})")
