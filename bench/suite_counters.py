"""Hardware counters and energy on an NVIDIA GPU, against hand counts, Nsight Compute and NVML."""

import csv
import ctypes
import json
import os
import shutil
import statistics
import tempfile
from pathlib import Path
from typing import Any, Dict, List

from measure import BUILD, HETSCOPE, Command, run_once, show, show_target

SOURCES = Path(__file__).parent / "counters"
GIB = 1 << 30
BY_HAND = [("copy", "dram_read_bytes", GIB), ("copy", "dram_write_bytes", GIB),
           ("add", "dram_read_bytes", GIB), ("add", "dram_write_bytes", GIB // 2),
           ("banks", "bank_conflicts", (1 << 21) // 32 * 256 * 31)]
# Loops and addresses add a few instructions to the multiply-adds.
MULTIPLY_ADDS = [("floats", (1 << 23) // 32 * 8192), ("doubles", (1 << 23) // 32 * 4096)]
# The two compilers give short kernels different prologues, so only long ones have like counts.
BY_NSIGHT = [
    ("dram_read_bytes", "dram__bytes_read.sum", 1, ["copy", "add", "chase"]),
    ("dram_write_bytes", "dram__bytes_write.sum", 1, ["copy", "add"]),
    ("l2_bytes", "lts__t_sectors.sum", 32, ["copy", "add"]),
    ("instructions", "sm__inst_executed.sum", 1, ["floats", "doubles", "banks", "chase"]),
    ("bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", 1, ["banks"]),
    ("ipc", "sm__inst_executed.avg.per_cycle_active", 1, ["floats", "doubles"]),
    ("occupancy_percent", "sm__warps_active.avg.pct_of_peak_sustained_active", 1,
     ["copy", "add", "floats", "doubles", "banks", "chase"]),
    ("dram_peak_percent", "dram__throughput.avg.pct_of_peak_sustained_elapsed", 1, ["copy", "add"]),
    ("fp64_peak_percent", "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed", 1,
     ["doubles"])]

Kernels = Dict[str, Dict[str, float]]


def workload(mode: str, rounds: int) -> Command:
    return [BUILD / "bench" / "counter_workload", SOURCES / "kernels.cl", mode, rounds]


def recorded(capture: Path, command: Command) -> Command:
    return [HETSCOPE, "record", "--quiet", "--force", "-o", capture, "--no-cpu",
            "--counters=hardware", "--", *command]


def rows(*arguments: Any) -> List[Dict[str, Any]]:
    return list(json.loads(run_once([HETSCOPE, arguments[0], "--format", "json",
                                     *arguments[1:]]).stdout))


def count(capture: Path, mode: str, rounds: int) -> Kernels:
    run_once(recorded(capture, workload(mode, rounds)))
    return {row["name"]: row for row in rows("report", "counters", capture)}


def error_percent(value: float, truth: float) -> float:
    return abs(100 * (value / truth - 1))


def compare_by_hand(apart: Kernels, together: Kernels) -> None:
    print("error against counts by hand")
    for kernel, metric, truth in BY_HAND:
        show_target(f"{kernel}: {metric}", error_percent(apart[kernel][metric], truth), "%",
                    at_most=1)
        show("  estimated, where kernels follow without a pause",
             error_percent(together[kernel][metric], truth), "%")
    for kernel, truth in MULTIPLY_ADDS:
        show_target(f"{kernel}: instructions beyond its multiply-adds",
                    error_percent(apart[kernel]["instructions"], truth), "%", at_most=2)


def compare_with_nsight(apart: Kernels, folder: Path) -> None:
    if not shutil.which("ncu") or not shutil.which("nvcc"):
        print("not compared with Nsight Compute: put ncu and nvcc on the PATH")
        return
    run_once(["nvcc", "-arch=native", SOURCES / "twins.cu", "-o", folder / "twins"])
    output = run_once(["ncu", "--clock-control", "none", "--csv", "--metrics",
                       ",".join(row[1] for row in BY_NSIGHT), folder / "twins"]).stdout
    theirs = {(row["Kernel Name"], row["Metric Name"]): float(row["Metric Value"].replace(",", ""))
              for row in csv.DictReader(line for line in output.splitlines() if line[:1] == '"')}
    print("largest difference from Nsight Compute on CUDA twins")
    for metric, name, scale, kernels in BY_NSIGHT:
        show_target(f"{metric}, over {len(kernels)} kernels",
                    max(error_percent(apart[kernel][metric], scale * theirs[kernel, name])
                        for kernel in kernels), "%", at_most=5)


def compare_energy(nvml: ctypes.CDLL) -> None:
    device, before, after = ctypes.c_void_p(), ctypes.c_uint64(), ctypes.c_uint64()
    nvml.nvmlInit_v2()
    nvml.nvmlDeviceGetHandleByIndex_v2(0, ctypes.byref(device))
    nvml.nvmlDeviceGetTotalEnergyConsumption(device, ctypes.byref(before))
    output = run_once([HETSCOPE, "power", "--format", "json", "--", *workload("together", 600)])
    nvml.nvmlDeviceGetTotalEnergyConsumption(device, ctypes.byref(after))
    components = json.loads(output.stdout.split("\n", 1)[1])
    [joules] = [row["energy_joules"] for row in components if row["component"] == "gpu0"]
    print("energy")
    show("by hetscope power", joules, "J")
    show_target("difference from NVML's total around it",
                error_percent(joules, (after.value - before.value) / 1000), "%", at_most=3)


def compare_speed(capture: Path) -> None:
    command = workload("together", 100)
    pairs = [(run_once(command), run_once(recorded(capture, command))) for _ in range(3)]
    alone, counted = (statistics.median(float(run.stdout) for run in side) for side in zip(*pairs))
    print("cost, with tracing, power and counters on")
    show_target("slowdown of a GPU-bound loop", 100 * (counted / alone - 1), "%", at_most=2)
    show("added to the start and the end",
         statistics.median(b.wall_seconds - a.wall_seconds for a, b in pairs), "s")


def compare_modelled(capture: Path) -> None:
    run_once([HETSCOPE, "record", "--quiet", "--force", "-o", capture, "--no-cpu", "--counters=all",
              "--kernel", "copy", "--kernel", "add", "--snapshot-limit", 2048, "--",
              *workload("apart", 6)])
    print("error of modelled traffic against measured")
    for row in rows("report", "counters", capture):
        for way in ("read", "write") if row["name"] in ("copy", "add") else ():
            show_target(f"{row['name']}: global_{way}_bytes",
                        error_percent(row[f"global_{way}_bytes"], row[f"dram_{way}_bytes"]), "%",
                        at_most=5)


def run() -> None:
    try:
        nvml = ctypes.CDLL("libnvidia-ml.so.1")
    except OSError:
        print("not measured: this needs an NVIDIA GPU")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(os.environ.get("HETSCOPE_KEEP_CAPTURES", name))
        apart = count(folder / "apart.hets", "apart", 10)
        compare_by_hand(apart, count(folder / "together.hets", "together", 100))
        compare_with_nsight(apart, Path(name))
        compare_modelled(folder / "modelled.hets")
        compare_energy(nvml)
        compare_speed(folder / "timed.hets")
