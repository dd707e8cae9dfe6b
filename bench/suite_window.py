"""What --keep-last lets grow, on a service that keeps making new threads, stacks and buffers."""

import subprocess
import tempfile
import time
from pathlib import Path

from measure import BUILD, HETSCOPE, run_once, show
from suite_endurance import resident_mib

WINDOW_SECONDS = 2
SETTLING_SECONDS = 20
MEASURED_SECONDS = 60


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "window.hets"
        command = [HETSCOPE, "record", "--quiet", "--call-stacks", "--frequency", 10000,
                   "--keep-last", WINDOW_SECONDS, "-o", capture, "--",
                   BUILD / "tests/programs/opencl/restless"]
        sizes = []
        with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE,
                              stdout=subprocess.DEVNULL) as recorder:
            for seconds in (SETTLING_SECONDS, MEASURED_SECONDS):
                time.sleep(seconds)
                sizes.append([resident_mib(recorder.pid), capture.stat().st_size / 2**20])
        for what, (early, late) in zip(("recorder", "capture"), zip(*sizes)):
            show(f"{what}, after {SETTLING_SECONDS} s", early, "MiB")
            show(f"{what}, growth in {MEASURED_SECONDS} s more", late - early, "MiB")
        show("capture, with the last window", capture.stat().st_size / 2**20, "MiB")
        print(run_once([HETSCOPE, "query", capture, "select (select count(*) from threads) "
                        "threads, (select count(*) from stacks) stacks"]).stdout)
