"""Every view as a report, in SQL and from the server, and every export, at two sizes.

The larger capture has ten times as many of everything: calls, kernels, objects, threads, stacks and
counters. So whatever takes over ten times as long there has a step that grows faster than its
input. HETSCOPE_SWEEP, a regular expression, chooses among the jobs.
"""


import json
import os
import re
import resource
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Iterator

from measure import BUILD, HETSCOPE, Command, run_once, show, show_target
from suite_page import Client, serving

ROUNDS = (20_000, 200_000)
CPU_LIMIT_SECONDS = 20
NOISE_SECONDS = 0.01  # a shorter time counts as this long
GROWTH_LIMIT = 20  # sorting and the caches make it more than 10
PICTURE = "width=1680&from=0&to={end_ns}"
QUESTIONS = ["run", "tracks", f"spans?tracks=0,1,2,3,4,5,6,7&{PICTURE}", f"activity?{PICTURE}",
             "search?name=kernel_7&at={end_ns}&backward=1", "locate?subject=call&id=1000",
             "tree?width=840", "tree?width=840&inverted=1", "frames?stack=999", "diff?against=0"]
JOINS = ["SELECT count(*) FROM commands c JOIN calls ON calls.id = c.call_id",
         "SELECT count(*) FROM samples s JOIN stacks ON stacks.id = s.stack_id",
         "SELECT count(*) FROM metrics m JOIN commands c ON c.id = m.command_id"]


@dataclass
class Cost:
    cpu_seconds: float
    peak_bytes: int


Job = Callable[[Path, int], Cost]  # of a capture and its rounds


def start(arguments: Command, stdout: int) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen([str(word) for word in (HETSCOPE, *arguments)], stdout=stdout,
                               stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS, CPU_LIMIT_SECONDS))
    return process


def finish(process: "subprocess.Popen[bytes]") -> Cost:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, -signal.SIGKILL):  # which ends a server, and any at the limit
        raise SystemExit(f"{process.args!r} failed with {process.returncode}")
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def command(*words: str) -> Job:
    """{} stands for the capture."""
    return lambda capture, _: finish(
        start([word.format(capture) for word in words], subprocess.DEVNULL))


def request(question: str) -> Job:
    """The first of a new server, which so has nothing at hand."""
    def job(capture: Path, rounds: int) -> Cost:
        server = start(["view", "--no-browser", capture], subprocess.PIPE)
        assert server.stdout
        client = Client(server.stdout.readline().decode())
        try:
            client.time_ms(question.format(end_ns=rounds * 100_000))
        except ConnectionError:
            return finish(server)
        except BaseException:
            server.kill()
            raise
        os.kill(server.pid, signal.SIGKILL)
        return finish(server)
    return job


def list_jobs(capture: Path) -> Iterator[tuple[str, Job]]:
    with serving(capture) as client:
        client.connection.request("GET", "/api/views", headers=client.headers)
        views = json.load(client.connection.getresponse())
    for cells in views["cells"]:
        view = {column["name"]: cell for column, cell in zip(views["columns"], cells)}
        name, table = view["name"], view["table_name"]
        yield f"report {name}", command("report", name, "{}")
        yield f"query {table}", command("query", "--format=csv", "{}", f"SELECT * FROM {table}")
        yield f"page {name}", request(f"view?view={name}&limit=200")
    for question in QUESTIONS:
        yield f"page /{re.sub('&?(width|from|to|at)=[^&]*', '', question)}", request(question)
    for join in JOINS:
        yield f"query {join.split()[3]} JOIN {join.split()[6]}", command("query", "{}", join)
    for form in "chrome", "pprof", "folded", "sqlite":
        yield f"export {form}", command("export", "{}", "--to", form, "--force", "-o", "{}.out")
    yield "diff", command("diff", "{}", "{}")
    yield "analyze", command("analyze", "{}", "--target", "gfx1100", "--no-cache")


def run() -> None:
    pattern = os.environ.get("HETSCOPE_SWEEP")
    with tempfile.TemporaryDirectory() as folder:
        captures = [Path(folder, f"{rounds}.hets") for rounds in ROUNDS]
        for capture, rounds in zip(captures, ROUNDS):
            run_once([BUILD / "bench" / "crowded_capture", capture, rounds])
        print(f"  {'':<44} {'CPU ms':>8} {'larger':>8} {'growth':>7} {'peak MB':>8} {'larger':>7}")
        results = []
        for name, job in list_jobs(captures[0]):
            if pattern and not re.search(pattern, name):
                continue
            small, large = map(job, captures, ROUNDS)
            growth = large.cpu_seconds / max(small.cpu_seconds, NOISE_SECONDS)
            results.append((name, large, growth))
            print(f"  {name:<44} {small.cpu_seconds * 1e3:8.0f} {large.cpu_seconds * 1e3:8.0f}"
                  f" {growth:7.1f} {small.peak_bytes / 1e6:8.0f} {large.peak_bytes / 1e6:7.0f}",
                  flush=True)
    times = sorted(large.cpu_seconds for _, large, _ in results)
    show(f"the median of {len(times)} jobs on the larger", times[len(times) // 2] * 1e3, "ms")
    name, large, _ = max(results, key=lambda result: result[1].cpu_seconds)
    show(f"the slowest, {name}", large.cpu_seconds * 1e3, "ms")
    name, large, _ = max(results, key=lambda result: result[1].peak_bytes)
    show(f"the most memory, {name}", large.peak_bytes / 1e6, "MB")
    name, _, growth = max(results, key=lambda result: result[2])
    show_target(f"the steepest growth, {name}", growth, "x", at_most=GROWTH_LIMIT)
