"""The memory of the recorder and of the program over 15 minutes of tracing and sampling."""

import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import List

from measure import BUILD, HETSCOPE, run_once, show, show_target

MINUTES = 15


def resident_mib(pid: int) -> float:
    """Less the rings, which have a fixed size but count only once they have been touched."""
    [kib] = re.findall(r"RssAnon:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(kib) / 1024


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder) / "long.hets"
        command = [HETSCOPE, "record", "--quiet", "--call-stacks", "-o", capture, "--",
                   BUILD / "tests/programs/opencl/service", "idle"]
        with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, bufsize=0,
                              stdout=subprocess.DEVNULL) as recorder:
            assert recorder.stdin
            sizes: List[List[float]] = []
            for _ in range(MINUTES):
                end = time.monotonic() + 60
                while time.monotonic() < end:
                    recorder.stdin.write(b"\n")
                    time.sleep(0.01)
                pid = int(run_once(["pgrep", "-P", recorder.pid, "service"]).stdout)
                sizes.append([resident_mib(recorder.pid), resident_mib(pid)])
        for who, (early, late) in zip(("recorder", "program"), zip(sizes[1], sizes[-1])):
            show(f"{who}, after 2 minutes", early, "MiB")
            show_target(f"{who}, growth until {MINUTES} minutes", late - early, "MiB", at_most=1)
        show("capture", capture.stat().st_size / 2**20, "MiB")
        print(run_once([HETSCOPE, "query", capture,
                        "select (select count(*) from calls) calls, (select count(*) from "
                        "commands) commands, (select count(*) from samples) samples"]).stdout)
