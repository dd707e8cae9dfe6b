"""Importing and reading CPU profiles, beside perf and samply; and what a marker costs.

HETSCOPE_BENCH_PROGRAMS narrows the programs, as in "compiler,x264".
"""

import collections
import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Dict, Optional

from measure import BUILD, HETSCOPE, Command, peer, run_median, run_once, show, show_target
from suite_cpu import FREQUENCY, WORKLOADS, perf_record

COMPARED_FUNCTIONS = 10


def perf_report(folder: Path, *options: str) -> Command:
    return ["perf", "--buildid-dir", folder / ".debug", "report", "--no-inline", "--stdio",
            "-i", folder / "perf.data", *options]


def compare_import(folder: Path, samply: Optional[str]) -> None:
    recording, capture = folder / "perf.data", folder / "imported.hets"
    show("recording", recording.stat().st_size / 1e6, "MB")
    home = {"HOME": str(folder)}  # where perf has left its copies, as it does by default
    imported = run_median([HETSCOPE, "import", recording, "-o", capture, "--force"], 5, home)
    reported = run_median([HETSCOPE, "report", "functions", capture], 3)
    theirs = run_once(perf_report(folder))
    show("import, with symbols, lines, code and source", imported.wall_seconds * 1e3, "ms")
    show("report functions", reported.wall_seconds * 1e3, "ms")
    show("perf report --no-inline", theirs.wall_seconds * 1e3, "ms")
    if samply:
        theirs = run_median([samply, "import", "--save-only", "--unstable-presymbolicate", "-o",
                             folder / "profile.json", recording], 5, home)
        show("samply import", theirs.wall_seconds * 1e3, "ms")
        show_target("import and report: times faster than samply's",
                    theirs.wall_seconds / (imported.wall_seconds + reported.wall_seconds), "x",
                    at_least=2)


def largest_difference(capture: Path, theirs: Dict[str, float]) -> float:
    ours: Dict[str, float] = collections.defaultdict(float)
    report = run_once([HETSCOPE, "query", "--format", "json", capture,
                       "select function, symbol_percent from functions where symbol_percent "
                       "union all select module, self_percent from modules"])
    for row in json.loads(report.stdout):
        ours[row["function"]] += row["symbol_percent"]
    return max(abs(ours[name] - percent) for name, percent in theirs.items())


def compare_shares(folder: Path, program: Command) -> None:
    """Of perf's hottest module and named functions: in its recording, and in a run of ours."""
    flat = ["--no-children", "-g", "none", "-F"]
    report = run_once(perf_report(folder, *flat, "overhead,dso"))
    [(percent, module), *_] = re.findall(r"^ +([\d.]+)% +(\S+)", report.stdout, re.MULTILINE)
    theirs = collections.defaultdict(float, {module.replace(".kallsyms", ""): float(percent)})
    report = run_once(perf_report(folder, *flat, "overhead,symbol"))
    # x264's assembly has symbols without sizes, which perf stretches over the code after them.
    for percent, name in re.findall(r"^ +([\d.]+)% +\[\.\] (?!0x|x264)([\w:]+)(?:\.\S+)? *$",
                                    report.stdout, re.MULTILINE):
        if name in theirs or len(theirs) <= COMPARED_FUNCTIONS:
            # Of glibc's several names for the same code, perf prefers others than we do.
            name = name.replace("__memmove_", "__memcpy_").removeprefix("__libc_")
            theirs[name] += float(percent)
    run_once([HETSCOPE, "record", "--quiet", "-o", folder / "run.hets", "--frequency", FREQUENCY,
              "--", *program])
    for what, name in [("its recording, imported", "imported.hets"), ("our own run", "run.hets")]:
        show(f"largest difference from perf's shares: {what}",
             largest_difference(folder / name, theirs), "points")


def measure_markers(folder: Path) -> None:
    program = BUILD / "bench" / "programs" / "marker_cost"
    show("a marker, with no recorder", float(run_median([program]).stdout), "ns")
    recorded = run_median([HETSCOPE, "record", "--quiet", "--no-cpu", "--force", "-o",
                           folder / "markers.hets", "--", program])
    show("a marker, recorded", float(recorded.stdout), "ns")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure_markers(Path(folder))
    if not shutil.which("perf"):
        print("not compared with perf: it is not installed")
        return
    samply = peer("HETSCOPE_SAMPLY", "samply")
    chosen = os.environ.get("HETSCOPE_BENCH_PROGRAMS", ",".join(WORKLOADS)).split(",")
    for name in filter(chosen.__contains__, WORKLOADS):
        print(name, flush=True)
        program = WORKLOADS[name][0]
        with tempfile.TemporaryDirectory() as folder:
            # Not compressed: samply finds no samples in that.
            options = ["-e", "cpu-clock", "-F", str(FREQUENCY), "--call-graph", "dwarf", "-m32M"]
            run_once([*perf_record(Path(folder), "perf.data", *options), "--", *program])
            compare_import(Path(folder), samply)
            compare_shares(Path(folder), program)
