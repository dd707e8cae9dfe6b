"""The ceilings of `info --benchmark` on the first device, beside clpeak's."""

import json
import re
import shutil
import tempfile
from typing import Dict

from measure import HETSCOPE, run_once, show, show_target

# Our name, the heading of clpeak's figures, and the lines under it of which the best counts.
FIGURES = [
    ("float_flops_per_second", "Single-precision compute", r"float\d*"),
    ("double_flops_per_second", "Double-precision compute", r"double\d*"),
    ("global_memory_bytes_per_second", "Global memory bandwidth", r"float\d*"),
    ("to_device_bytes_per_second", "Transfer bandwidth", "enqueueWriteBuffer"),
    ("from_device_bytes_per_second", "Transfer bandwidth", "enqueueReadBuffer"),
]


def our_ceilings() -> Dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        result = run_once([HETSCOPE, "info", "--benchmark", "--format", "json"],
                          {"XDG_CACHE_HOME": folder})
    show("info --benchmark", result.wall_seconds, "s")
    return {row["name"]: float(row["value"]) for row in json.loads(result.stdout)
            if row["section"] == "Device 0.0" and row["value"].isdigit()}


def run() -> None:
    print("Ceilings, in billions a second")
    ours = our_ceilings()
    show("local_memory_bytes_per_second", ours["local_memory_bytes_per_second"] / 1e9, "")
    show("launch latency", ours["launch_latency_ns"] / 1000, "us")
    if not shutil.which("clpeak"):
        print("not compared with clpeak: install it")
        return
    result = run_once(["clpeak", "-p", 0, "-d", 0, "--global-bandwidth", "--compute-sp",
                       "--compute-dp", "--transfer-bandwidth", "--kernel-latency"])
    show("clpeak", result.wall_seconds, "s")
    for name, heading, line in FIGURES:
        section = result.stdout.partition(heading)[2].partition("\n\n")[0]
        theirs = [float(value) for value in re.findall(rf"(?m)^ +{line} +: ([\d.]+)", section)]
        if theirs and name in ours:
            show(name, ours[name] / 1e9, f" clpeak: {max(theirs):,.2f}")
            show_target("  over clpeak's", ours[name] / 1e9 / max(theirs), "x", at_least=0.9)
    for latency in re.findall(r"launch latency : ([\d.]+) us", result.stdout):
        show("clpeak's launch latency", float(latency), "us")
