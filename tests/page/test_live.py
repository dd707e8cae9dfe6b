"""`record --view`, and the description of this machine."""

import contextlib
import signal

import pytest

from support.harness import TIMEOUT_SECONDS, wait_until
from support.server import Server, serving

NO_DESKTOP = {"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}


@contextlib.contextmanager
def recording(hetscope):
    """The program runs until it is given a line."""
    with hetscope.start("record", "--view", "--no-cpu", "--", "sh", "-c",
                        "read line; echo $line; exit 3", env=NO_DESKTOP) as process:
        try:
            yield Server(process, next(line for line in process.stderr if "#token=" in line))
        finally:
            process.kill()


def test_the_page_follows_the_run_and_outlasts_it(hetscope):
    with recording(hetscope) as page:
        [first] = page.rows("run")
        assert not first["is_whole"]
        wait_until(lambda: page.rows("run")[0]["end_ns"] > first["end_ns"])
        print("hello", file=page.process.stdin, flush=True)
        assert any("Ctrl-C" in line for line in page.process.stderr)
        wait_until(lambda: page.rows("run")[0]["is_whole"])
        page.process.send_signal(signal.SIGINT)
        assert page.process.communicate(timeout=TIMEOUT_SECONDS)[0] == "hello\n"
        assert page.process.returncode == 3


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_the_page_ends_with_the_recorder(hetscope, ending):
    with recording(hetscope) as page:
        page.process.send_signal(ending)
        if ending == signal.SIGTERM:
            page.process.wait(TIMEOUT_SECONDS)
        # The pipes close only once the server, which shares them, has gone.
        page.process.communicate(timeout=TIMEOUT_SECONDS)
        assert page.process.returncode in (128 + ending, -ending)


def test_this_machine_is_described_as_info_does(hetscope):
    def names(rows):
        return [(row["section"], row["name"]) for row in rows]

    with serving(hetscope) as server:
        assert names(server.rows("machine", "")) == names(hetscope.rows("info"))
