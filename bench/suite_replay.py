"""Modelled counters and the checker beside Oclgrind, which HETSCOPE_OCLGRIND names.

Each side is timed from the start of the dispatch to its end, so neither's compiler counts.
"""

import json
import re
import tempfile
from pathlib import Path
from statistics import geometric_mean, median
from typing import Dict, List, Tuple

from measure import BUILD, HETSCOPE, ROOT, peer, run_once, show, show_target


def launches(scale: int) -> Dict[str, Tuple[int, ...]]:
    """Each kernel's n, and its global and local sizes. Twice the scale is 4 to 8 times the work."""
    area = scale * scale
    return {
        "matmul": (*[128 * scale] * 3, 16, 16),
        "tiled": (*[128 * scale] * 3, 16, 16),
        "reduce": (0, area << 18, 1, 256, 1),
        "stencil": (*[512 * scale] * 3, 16, 16),
        "histogram": (area << 18, 16384, 1, 256, 1),
        "mandelbrot": (*[256 * scale] * 3, 16, 16),
        "bodies": (*[1024 * scale] * 2, 1, 64, 1),
        "median": (*[area << 16] * 2, 1, 64, 1),
    }


COUNT = ["record", "--quiet", "--no-cpu", "--no-power", "--counters=modelled", "--target", "sm_90"]


def command_for(kernel: str, launch: Tuple[int, ...]) -> List[str]:
    return [str(BUILD / "bench/programs/dispatch_once"), str(ROOT / "bench/replay/kernels.cl"),
            kernel, *map(str, launch)]


def replay(verb: List[str], command: List[str], capture: Path) -> Dict[str, float]:
    rows = []
    for _ in range(5):
        run_once([HETSCOPE, *verb, "-o", capture, "--force", "--", *command])
        report = run_once([HETSCOPE, "report", "replays", capture, "--format", "json"])
        rows += json.loads(report.stdout)
    return {name: median(row[name] for row in rows)
            for name in ("compile_ns", "run_ns", "groups", "replayed_groups")}


def compare(verb: List[str], flag: str, target: float, scale: int, capture: Path) -> None:
    print(f"hetscope {verb[0]}, at scale {scale}")
    oclgrind = peer("HETSCOPE_OCLGRIND", "Oclgrind")
    ratios, compile_times = [], []
    for kernel, launch in launches(scale).items():
        command = command_for(kernel, launch)
        ours = replay(verb, command, capture)
        assert ours["replayed_groups"] == ours["groups"]
        compile_times.append(ours["compile_ns"] / 1e6)
        show(f"{kernel}: hetscope", ours["run_ns"] / 1e6, "ms")
        if oclgrind:
            [theirs] = re.findall(r"dispatch_ms (\S+)", run_once([oclgrind, flag, *command]).stdout)
            ratios.append(float(theirs) * 1e6 / ours["run_ns"])
            show(f"{kernel}: oclgrind {flag}", float(theirs), f"ms, {ratios[-1]:.0f} times as long")
    show("compiling for the host, median", median(compile_times), "ms")
    if ratios:
        show_target("geometric mean", geometric_mean(ratios), "times faster", at_least=target)


def check_large_buffers() -> None:
    print("Checking a kernel that writes 1 GiB")
    for kernel, items in (("floats", 1 << 24), ("bytes", 1 << 26)):
        checked = run_once([HETSCOPE, "check", "--", BUILD / "tests/programs/inspection/launch",
                            ROOT / "bench/replay/large.cl", f"{kernel} {items} 256 u:{1 << 28}"])
        show(f"{kernel}: peak memory", checked.peak_bytes / (1 << 30),
             f"GiB, in {checked.wall_seconds:.1f} s")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "run.hets"
        for scale in (1, 2):
            compare(COUNT, "--inst-counts", 100, scale, capture)
            compare(["check"], "--data-races", 50, scale, capture)
        print("Counters of a large dispatch")
        for size in (512, 1024):
            ours = replay(COUNT, command_for("matmul", (size, size, size, 16, 16)), capture)
            show(f"matmul {size} x {size}", ours["run_ns"] / 1e6,
                 f"ms, for {ours['replayed_groups']:.0f} of {ours['groups']:.0f} groups")
    check_large_buffers()
