"""The performance estimate beside times that were measured on a card.

To measure on another, run `build/bench/programs/time_kernels <bench/estimate_kernels.cl` there and
keep its output as bench/estimate_times/CARD.csv.
"""

import json
import re
import statistics
from pathlib import Path
from typing import Dict, List, Sequence

from measure import HETSCOPE, ROOT, run_once, show, show_target

KERNELS = ROOT / "bench" / "estimate_kernels.cl"


def check_card(times: Path, sets: Sequence[str]) -> None:
    measured_ns = dict(line.split(",") for line in times.read_text().splitlines()[1:])
    errors: Dict[str, List[float]] = {name: [] for name in sets}
    launches = re.findall(r"^// (fit|check) (\w+) (\S+) (\S+) ?(.*)", KERNELS.read_text(), re.M)
    for set_name, kernel, global_size, local_size, arguments in launches:
        if set_name not in sets:
            continue
        [row] = json.loads(run_once([
            HETSCOPE, "analyze", KERNELS, "--kernel", kernel, "--card", times.stem, "--global",
            global_size, "--local", local_size, "--arg", arguments, "--format", "json"]).stdout)
        actual_ns = int(measured_ns[kernel])
        error = 100 * (row["time_ns"] / actual_ns - 1)
        errors[set_name].append(abs(error))
        show(f"{set_name:<5} {kernel:<16} {actual_ns / 1e3:8.1f} us, {row['bound_by']}", error, "%")
    for set_name, values in errors.items():
        show_target(f"{times.stem}, {set_name}: median error of {len(values)} kernels",
                    statistics.median(values), "%", at_most=25)
        show(f"{times.stem}, {set_name}: worst error", max(values), "%")


def run() -> None:
    for times in sorted((ROOT / "bench" / "estimate_times").glob("*.csv")):
        check_card(times, ["fit", "check"])
