"""What tracing adds to each OpenGL call, beside apitrace in the same run."""

import json
import statistics
import tempfile
from pathlib import Path
from typing import Callable, Dict, List

from measure import BUILD, HETSCOPE, Command, run_once, show, show_target

PROGRAM = BUILD / "bench" / "programs" / "opengl_calls"
RECORDER = BUILD / "hetscope-recorder"
ROUNDS = 5
CALLS = {"state": 2_000_000, "uniform": 2_000_000, "matrix": 1_000_000, "draw": 300_000}


def recording(*flags: str) -> Callable[[Path], Command]:
    return lambda output: [RECORDER, "record", "-o", output, "--quiet", "--no-cpu", "--no-power",
                           *flags, "--"]


WAYS: Dict[str, Callable[[Path], Command]] = {
    "alone": lambda output: [],
    "apitrace": lambda output: ["apitrace", "trace", "--api", "egl", "--output", output],
    "record, without --opengl": recording(),
    "record --opengl": recording("--opengl"),
    "record --opengl --arg-values": recording("--opengl", "--arg-values"),
    "record --opengl --no-device-times": recording("--opengl", "--no-device-times"),
}


def check_nothing_lost(capture: Path, count: int) -> None:
    rows = json.loads(run_once([HETSCOPE, "query", "--format", "json", capture,
                                "SELECT count(*) AS kept FROM calls"]).stdout)
    if rows[0]["kept"] < count:
        raise SystemExit(f"only {rows[0]['kept']} of {count} calls were kept")


def measure(kind: str, count: int) -> Dict[str, List[float]]:
    """Gives the wall and CPU times. The ways take turns, so that a busy moment costs all alike."""
    times: Dict[str, List[List[float]]] = {way: [] for way in WAYS}
    for number in range(ROUNDS):
        for way, prefix in WAYS.items():
            with tempfile.TemporaryDirectory() as folder:
                output = Path(folder, "output")
                printed = run_once([*prefix(output), PROGRAM, kind, count]).stdout
                times[way].append([float(word) for word in printed.split()])
                if not number and "record --opengl" in way:
                    check_nothing_lost(output, count)
    return {way: [statistics.median(column) for column in zip(*rows)]
            for way, rows in times.items()}


def run() -> None:
    for kind, count in CALLS.items():
        times = measure(kind, count)
        for clock, title in enumerate(["by the wall", "in the program's CPU time"]):
            added = {way: pair[clock] - times["alone"][clock] for way, pair in times.items()}
            print(f"{kind}, {title}: {times['alone'][clock]:.1f} ns a call alone")
            for way in list(WAYS)[1:]:
                show(f"added by {way}", added[way], "ns")
            show_target("record --opengl over apitrace",
                        added["record --opengl"] / added["apitrace"], "times", at_most=0.5)
