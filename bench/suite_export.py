"""Exporting and comparing a million calls, beside what the intercept layer adds to log them."""

import statistics
import tempfile
from pathlib import Path
from typing import Optional

from measure import BUILD, HETSCOPE, Command, peer, run_median, run_once, show, show_target
from suite_trace import OVERHEAD, RECORDER, intercept_environment

CALL_COUNT = 1_000_000
ROUNDS = 3


def record(capture: Path, command: Command) -> None:
    run_once([RECORDER, "record", "-o", capture, "--force", "--quiet", "--", *command])


def logging_seconds(command: Command, layer: str, *settings: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        logged = run_once(command, intercept_environment(layer, folder, *settings))
    return logged.wall_seconds - run_once(command).wall_seconds


def export_seconds(capture: Path, to: str) -> float:
    output = capture.with_suffix(".out")
    output.unlink(missing_ok=True)
    return run_once([HETSCOPE, "export", capture, "--to", to, "-o", output]).wall_seconds


def compare(title: str, command: Command, layer: Optional[str], *settings: str) -> None:
    print(title)
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "run.hets")
        record(capture, command)
        rounds = [(export_seconds(capture, "chrome"),
                   logging_seconds(command, layer, *settings) if layer else 0)
                  for _ in range(ROUNDS)]
        ours, theirs = (statistics.median(pair[side] for pair in rounds) for side in (0, 1))
        show("export --to chrome", ours * 1000, "ms")
        show("its size", capture.with_suffix(".out").stat().st_size / 1e6, "MB")
        if layer:
            show("what the layer adds to log them", theirs * 1000, "ms")
            show_target("the export over that", ours / theirs, "x", at_most=0.5)
        for to in "sqlite", "pprof", "folded":
            show(f"export --to {to}", export_seconds(capture, to) * 1000, "ms")
        show("diff", run_median([HETSCOPE, "diff", capture, capture], 3).wall_seconds * 1000, "ms")


def run() -> None:
    layer = peer("HETSCOPE_INTERCEPT_LAYER", "the intercept layer")
    compare("a million calls of one kind", [OVERHEAD, "call", 1, CALL_COUNT], layer,
            "ChromeCallLogging")
    compare("a million calls of a launch loop, with 100,000 kernels",
            [BUILD / "bench" / "programs" / "call_mix", CALL_COUNT // 10], layer,
            "ChromeCallLogging", "DevicePerformanceTiming", "ChromePerformanceTiming")
