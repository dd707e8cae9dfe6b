"""The Debug mode in Chromium: from a key or a click until the result is on the screen."""

import json
import subprocess

from measure import BUILD, HETSCOPE, ROOT, run_once, show, show_target

INSTANT_MS = 100


def time_size(size: int) -> None:
    command = [str(HETSCOPE), "debug", "--view", "--no-browser", "-ex", "break matmul_naive:7",
               "-ex", "run", "-ex", "delete 1", "--", str(BUILD / "matmul"), str(size)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            times = json.loads(run_once(["node", ROOT / "web/bench/debug.mjs",
                                         server.stdout.readline().strip(),
                                         f"{size * size} work-items"]).stdout)
        finally:
            server.terminate()
    name = f"{size} x {size}"
    show_target(f"{name}: a step, median", times["step_ms"], "ms", at_most=INSTANT_MS)
    show_target(f"{name}: a step back, median", times["back_ms"], "ms", at_most=INSTANT_MS)
    show(f"{name}: the page's own CPU time for a step", times["cpu_ms"], "ms")
    show(f"{name}: multi-watch of the whole range", times["range_ms"], "ms")
    show(f"{name}: opening a buffer", times["buffer_ms"], "ms")


def run() -> None:
    for size in (128, 512):
        time_size(size)
