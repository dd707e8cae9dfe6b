"""Runs the hetscope under test in a folder of its own."""

import json
import os
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("HETSCOPE_BUILD", ROOT / "build")).resolve()
TIMEOUT_SECONDS = 120


def program(name):
    """A program under study, as "opencl/transfers"."""
    return str(BUILD / "tests" / "programs" / name)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.01)
    return result


def children_of(pid):
    return [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
            for child in (task / "children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


class Hetscope:
    def __init__(self, folder):
        self.folder = folder
        self.path = str(BUILD / "hetscope")

    def start(self, *arguments, env=None, **options):
        """`env` adds to the environment."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.PIPE}
        return subprocess.Popen([self.path, *map(str, arguments)], cwd=self.folder, text=True,
                                errors="replace", env={**os.environ, **(env or {})},
                                **{**pipes, **options})

    def run(self, *arguments, status=0, input=None, **options):
        """Checks the exit status, unless `status` is None."""
        with self.start(*arguments, **options) as process:
            try:
                stdout, stderr = process.communicate(input, timeout=TIMEOUT_SECONDS)
            finally:
                process.kill()
        assert "Sanitizer" not in stderr and "runtime error:" not in stderr, stderr
        assert status is None or process.returncode == status, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def record(self, *command, flags=(), output="run.hets", **options):
        return self.run("record", "-o", output, "--force", *flags, "--", *command, **options)

    def rows(self, command, *arguments, **options):
        return json.loads(self.run(command, "--format", "json", *arguments, **options).stdout)

    def report(self, view, *arguments, capture="run.hets"):
        return self.rows("report", view, capture, *arguments)

    def query(self, sql, capture="run.hets"):
        return self.rows("query", capture, sql)

    def value(self, sql, capture="run.hets"):
        [row] = self.query(sql, capture)
        [value] = row.values()
        return value
