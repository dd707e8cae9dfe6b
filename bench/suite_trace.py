"""What tracing adds to a program, beside the floor and Intel's opencl-intercept-layer."""

import json
import os
import statistics
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Dict, Mapping, Optional

from measure import BUILD, Command, peer, run_once, show, show_target

OVERHEAD = BUILD / "bench" / "programs" / "overhead"
RECORDER = BUILD / "hetscope-recorder"
ROUNDS = 5


@dataclass
class Cost:
    time_ns: float
    file_bytes: float = 0


@dataclass
class Load:
    operation: str
    threads: int
    count: int
    env: Mapping[str, str]

    def command(self, divisor: int = 1) -> Command:
        return [OVERHEAD, self.operation, self.threads, self.count // divisor]


def real_loader() -> str:
    listing = subprocess.check_output(["ldd", OVERHEAD], text=True)
    return next(line.split()[2] for line in listing.splitlines() if "libOpenCL" in line)


def intercept_environment(layer: str, folder: str, *settings: str) -> Dict[str, str]:
    return {"LD_PRELOAD": layer, "CLI_OpenCLFileName": real_loader(), "CLI_DumpDir": folder,
            "CLI_LogToFile": "1", **{f"CLI_{setting}": "1" for setting in settings}}


def check_nothing_lost(capture: Path, load: Load) -> None:
    counted = ("commands WHERE end_ns IS NOT NULL" if load.operation == "enqueue" else "calls")
    rows = json.loads(run_once([BUILD / "hetscope", "query", "--format", "json", capture,
                                f"SELECT count(*) AS kept FROM {counted}"]).stdout)
    if rows[0]["kept"] < load.threads * load.count:
        raise SystemExit(f"only {rows[0]['kept']} records of {load} were kept")


def recorded(load: Load, verifies: bool) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "run.hets")
        output = run_once([RECORDER, "record", "-o", capture, "--quiet", "--no-cpu", "--no-power",
                           "--", *load.command()], load.env).stdout
        if verifies:
            check_nothing_lost(capture, load)
        return Cost(float(output), capture.stat().st_size / (load.threads * load.count))


def intercepted(load: Load, layer: str, *settings: str) -> Cost:
    divisor = 1 if load.operation == "enqueue" else 20
    with tempfile.TemporaryDirectory() as folder:
        output = run_once(load.command(divisor),
                          {**load.env, **intercept_environment(layer, folder, *settings)}).stdout
        size = sum(path.stat().st_size for path in Path(folder).rglob("*"))
        return Cost(float(output), size * divisor / (load.threads * load.count))


def added_costs(load: Load, layer: Optional[str]) -> Dict[str, Cost]:
    """Medians of rounds that take turns, less the program's time alone."""
    ways: Dict[str, Callable[[int], Cost]] = {
        "alone": lambda _: Cost(float(run_once(load.command(), load.env).stdout)),
        "floor": lambda _: Cost(float(run_once([*load.command(), "floor"], load.env).stdout)),
        "hetscope": lambda round_index: recorded(load, verifies=round_index == 0)}
    if layer:
        settings = (["ChromeCallLogging", "DevicePerformanceTiming", "ChromePerformanceTiming"]
                    if load.operation == "enqueue" else ["CallLogging"])
        ways["layer"] = lambda _: intercepted(load, str(layer), *settings)
    rounds = [{name: way(index) for name, way in ways.items()} for index in range(ROUNDS)]
    medians = {name: statistics.median(costs[name].time_ns for costs in rounds) for name in ways}
    return {name: Cost(medians[name] - (name != "alone") * medians["alone"],
                       rounds[0][name].file_bytes) for name in ways}


def compare(title: str, load: Load, layer: Optional[str], times_less: float) -> None:
    print(title)
    costs = added_costs(load, layer)
    ours = costs["hetscope"]
    for name, label in [("alone", "alone"), ("floor", "added by the floor"),
                        ("hetscope", "added by hetscope"), ("layer", "added by the layer")]:
        if name in costs:
            show(label, costs[name].time_ns, "ns")
    show("hetscope's time over the floor's",
         (ours.time_ns + costs["alone"].time_ns) / (costs["floor"].time_ns + costs["alone"].time_ns)
         if load.operation == "enqueue" else ours.time_ns / costs["floor"].time_ns, "x")
    show("capture", ours.file_bytes, "bytes each")
    if layer:
        show_target("the layer's added time over hetscope's", costs["layer"].time_ns / ours.time_ns,
                    "x", at_least=times_less)
        show_target("the layer's log over the capture", costs["layer"].file_bytes / ours.file_bytes,
                    "x", at_least=10)


def recorder_peak_bytes(call_count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        script = f'"$0" call 1 {call_count} >/dev/null; grep VmHWM /proc/$PPID/status'
        output = run_once([RECORDER, "record", "-o", Path(folder, "run.hets"), "--quiet",
                           "--no-cpu", "--", "sh", "-c", script, OVERHEAD]).stdout
        return int(output.split()[1]) * 1024


def run() -> None:
    layer = peer("HETSCOPE_INTERCEPT_LAYER", "opencl-intercept-layer's libOpenCL.so")
    cores = len(os.sched_getaffinity(0))
    for threads in [count for count in (1, 2, 4, 8) if count <= cores]:
        load = Load("call", threads, 4_000_000 // threads, {})
        compare(f"clGetDeviceInfo on {threads} thread(s)", load, layer, 10)
    compare("clSetKernelArg", Load("argument", 1, 4_000_000, {}), layer, 10)
    compare("an enqueue with device times", Load("enqueue", 1, 40_000, {}), layer, 3)
    # PoCL's usual device shares the cores with its own workers, which makes that figure noisy.
    compare("the same, where PoCL runs commands in the caller",
            Load("enqueue", 1, 40_000, {"POCL_DEVICES": "basic"}), layer, 3)
    print("the recorder's peak memory")
    for call_count in (5_000_000, 50_000_000):
        show(f"after {call_count:,} calls", recorder_peak_bytes(call_count) / 1e6, "MB")
