"""Recording real programs, beside perf and samply: stacks, size, cost, and time to a report.

HETSCOPE_BENCH_PROGRAMS narrows the programs, as in "compiler,x264".
"""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Dict, List, Optional, Tuple

from measure import HETSCOPE, Command, peer, run_median, run_once, show, show_target

PROGRAMS = Path(__file__).parent / "programs"
FREQUENCY = 10000
WINDOW_BYTES = 65528
TIMER = ["-e", "cpu-clock", "-F", str(FREQUENCY)]

SORTING = ("with recursive n(i) as (select 1 union all select i + 1 from n where i < 1500000) "
           "select count(distinct hex(i * 2654435761 % 1000003)) from n")

# The command, and the percentage of complete stacks to reach.
WORKLOADS: Dict[str, Tuple[Command, Optional[float]]] = {
    "compiler": (["g++", "-O2", "-c", PROGRAMS / "templates.cpp", "-o", os.devnull], 99),
    "python": (["/usr/bin/python3", PROGRAMS / "deep.py", 500], 99),
    "x264": (["ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=s=1280x720:d=4", "-c:v",
              "libx264", "-threads", 1, "-f", "null", "-"], 90),
    "sqlite": (["sqlite3", ":memory:", SORTING], None),
}


def recorder_cpu_seconds(recorder: Command, program: Command) -> float:
    """All that the run used, less what a shell says that the program did."""
    run = run_once([*recorder, "--", "bash", "-c", '"$@" >/dev/null; times', "bash", *program])
    times = re.findall(r"(\d+)m([\d.]+)s", run.stdout)
    return run.cpu_seconds - sum(60 * int(minutes) + float(rest) for minutes, rest in times)


def ask(capture: Path, sql: str) -> List[float]:
    [row] = json.loads(run_once([HETSCOPE, "query", "--format", "json", capture, sql]).stdout)
    return [value or 0 for value in row.values()]


def perf_record(folder: Path, name: str, *options: str) -> Command:
    return ["perf", "--buildid-dir", folder / ".debug", "record", "-o", folder / name, *options]


def perf_sample_count(recording: Path) -> int:
    totals = run_once(["perf", "report", "--stats", "-i", recording]).stdout
    return int(re.findall(r"SAMPLE events: +(\d+)", totals)[0])


def compare_recording(folder: Path, program: Command, complete_percent: Optional[float]) -> None:
    capture = folder / "run.hets"
    ours = recorder_cpu_seconds([HETSCOPE, "record", "--quiet", "--force", "-o", capture,
                                 "--frequency", FREQUENCY, "--stack-bytes", WINDOW_BYTES], program)
    count, complete = ask(capture, "select count(*), 100.0 * avg(complete) from samples "
                                   "join stacks on stacks.id = stack_id")
    [lost] = ask(capture, "select sum(count) from gaps where reason like '%were lost%'")
    if complete_percent:
        show_target("complete stacks", complete, "%", at_least=complete_percent)
    else:
        show("complete stacks", complete, "%")
    show_target("records lost at 10 kHz", lost, "", at_most=0)
    [dropped] = ask(capture, "select sum(count) from gaps where reason like '%kernel dropped%'")
    show("samples that the kernel dropped though there was room", 100 * dropped / count, "%")

    sampling = [*TIMER, "-z", "--call-graph"]
    theirs = recorder_cpu_seconds(
        perf_record(folder, "wide.data", *sampling, f"dwarf,{WINDOW_BYTES}", "-m", "32M"), program)
    theirs /= perf_sample_count(folder / "wide.data")
    show("recorder's CPU a sample, symbols included", ours / count * 1e6, "us")
    show("perf's, with the same 64 KB of stack", theirs * 1e6, "us")
    show_target("ours over perf's", ours / count / theirs, "x", at_most=0.5)

    run_once([*perf_record(folder, "perf.data", *sampling, "dwarf"), "--", *program])
    our_bytes = capture.stat().st_size / count
    their_bytes = (folder / "perf.data").stat().st_size / perf_sample_count(folder / "perf.data")
    show("capture's bytes a sample, with symbols, code and source", our_bytes, "B")
    show_target("over those of perf -z", our_bytes / their_bytes, "x", at_most=0.2)


def compare_reading(folder: Path, program: Command, samply: Optional[str]) -> None:
    ours = run_median([HETSCOPE, "report", "tree", folder / "run.hets"], 3)
    theirs = run_once(["perf", "--buildid-dir", folder / ".debug", "report", "--no-inline",
                       "--stdio", "-i", folder / "perf.data"])
    show("file to call tree", ours.wall_seconds * 1e3, "ms")
    show_target("times faster than perf report", theirs.wall_seconds / ours.wall_seconds, "x",
                at_least=10)
    show_target("memory over perf report's", ours.peak_bytes / theirs.peak_bytes, "x", at_most=0.2)
    if samply:
        # It finds no samples in a compressed recording.
        run_once([*perf_record(folder, "plain.data", *TIMER, "--call-graph", "dwarf"), *program])
        imported = run_once([samply, "import", "--save-only", "-o", folder / "profile.json",
                             folder / "plain.data"])
        show_target("times faster than samply import", imported.wall_seconds / ours.wall_seconds,
                    "x", at_least=2)


def compare_start(folder: Path) -> None:
    ours = run_median([HETSCOPE, "record", "--force", "-o", folder / "true.hets", "--", "true"], 9)
    theirs = run_median([*perf_record(folder, "true.data", "-z", "--call-graph", "dwarf"), "true"])
    show("record -- true", ours.wall_seconds * 1e3, "ms")
    show_target("times faster than perf's", theirs.wall_seconds / ours.wall_seconds, "x",
                at_least=10)


def run() -> None:
    if not shutil.which("perf"):
        print("not measured: perf is not installed")
        return
    samply = peer("HETSCOPE_SAMPLY", "samply")
    chosen = os.environ.get("HETSCOPE_BENCH_PROGRAMS", ",".join(["true", *WORKLOADS])).split(",")
    for name in chosen:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            if name == "true":
                compare_start(Path(folder))
            else:
                compare_recording(Path(folder), *WORKLOADS[name])
                compare_reading(Path(folder), WORKLOADS[name][0], samply)
