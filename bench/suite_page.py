"""The page: what a picture costs as the capture grows, and how soon the first one comes."""

import contextlib
import http.client
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Iterator
from urllib.parse import urlsplit

from measure import BUILD, HETSCOPE, ROOT, peer, run_once, show, show_target

WIDTH = 1680
STACKS = 100_000
FRAME_MS = 1000 / 60


class Client:
    def __init__(self, url: str) -> None:
        self.connection = http.client.HTTPConnection(urlsplit(url).netloc)
        self.headers = {"Authorization": f"Bearer {url.strip().partition('#token=')[2]}"}

    def time_ms(self, question: str) -> float:
        start = time.perf_counter()
        self.connection.request("GET", f"/api/{question}", headers=self.headers)
        response = self.connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise SystemExit(f"{question}: {body.decode()}")
        return (time.perf_counter() - start) * 1000


@contextlib.contextmanager
def serving(capture: Path) -> Iterator[Client]:
    command = [str(HETSCOPE), "view", "--no-browser", str(capture)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield Client(server.stdout.readline().decode())
        finally:
            server.terminate()


def make_scene(folder: Path, calls: int) -> Path:
    path = folder / f"{calls}.hets"
    run_once([BUILD / "tests/programs/page/scene", path, calls, STACKS])
    return path


def time_timelines(captures: dict[int, Path]) -> None:
    """Every track, over 100 ranges from a tenth of the capture to all of it. The sizes take turns,
    so that other work on the machine slows them alike."""
    clients = {}
    times: dict[int, list[float]] = {calls: [] for calls in captures}
    with contextlib.ExitStack() as stack:
        for calls, capture in captures.items():
            clients[calls] = stack.enter_context(serving(capture))
            show(f"{calls:,} calls: index every track", clients[calls].time_ms("tracks"), "ms")
        for step in range(100):
            for calls, client in clients.items():
                times[calls].append(client.time_ms(
                    f"spans?tracks=0,1,2,3&width={WIDTH}&from={calls * step * 2}"
                    f"&to={calls * (1000 - step * 7)}"))
    medians = {calls: statistics.median(taken) for calls, taken in times.items()}
    for calls, taken in times.items():
        show(f"{calls:,} calls: a timeline request, median", medians[calls], "ms")
        show_target(f"{calls:,} calls: the slowest", max(taken), "ms", at_most=round(FRAME_MS, 1))
    show_target("a request at 10,000,000 calls over one at 100,000",
                medians[10**7] / medians[10**5], "x", at_most=2)


def time_flames(capture: Path) -> None:
    with serving(capture) as client:
        question = f"tree?width={WIDTH // 2}"
        show(f"{STACKS:,} stacks: the first flame graph", client.time_ms(question), "ms")
        show(f"{STACKS:,} stacks: for another range", client.time_ms(f"{question}&from=9"), "ms")
        times = [client.time_ms(f"{question}&from=9&root=11,{digit}") for digit in range(1, 11)]
        show_target(f"{STACKS:,} stacks: a zoom", statistics.median(times), "ms",
                    at_most=round(FRAME_MS, 1))


def time_in_browser(captures: dict[int, Path]) -> None:
    output = run_once(["node", ROOT / "web/bench/picture.mjs", HETSCOPE, *captures.values()])
    results = dict(zip(captures, json.loads(output.stdout)))
    for calls, result in results.items():
        show(f"{calls:,} calls: from the command to a picture", result["first_picture_ms"], "ms")
        show(f"{calls:,} calls: a zoom step, asked for and drawn", result["zoom_ms"], "ms")
        show(f"{calls:,} calls: a flame zoom, asked for and drawn", result["flame_ms"], "ms")
        show(f"{calls:,} calls: the browser's heap", result["heap_bytes"] / 2**20, "MiB")
    engine = peer("HETSCOPE_TRACE_ENGINE", "the @paulirish/trace_engine package")
    if engine:
        trace = captures[1_000_000].with_suffix(".json")
        run_once([HETSCOPE, "export", captures[1_000_000], "--to", "chrome", "-o", trace])
        parse_ms = float(run_once(["node", "--max-old-space-size=8192",
                                   ROOT / "web/bench/trace_engine.mjs", engine, trace]).stdout)
        show("1,000,000 calls: Chrome's trace engine parses the export", parse_ms, "ms")
        show_target("the first picture is sooner by",
                    parse_ms / results[1_000_000]["first_picture_ms"], "x", at_least=10)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        captures = {calls: make_scene(Path(folder), calls) for calls in (10**5, 10**6, 10**7)}
        time_timelines(captures)
        time_flames(captures[10**5])
        time_in_browser(captures)
