"""`record --view`, and the description of this machine."""

import signal

import pytest

from support.harness import TIMEOUT_SECONDS, wait_until
from support.server import recording, serving


def followed(page):
    page.rows("follow", "")
    return page.rows("run")[0]


def test_the_page_follows_the_run_and_outlasts_it(hetscope):
    with recording(hetscope) as page:
        [first] = page.rows("run")
        assert not first["is_whole"]
        wait_until(lambda: followed(page)["end_ns"] > first["end_ns"])
        print("hello", file=page.process.stdin, flush=True)
        assert any("Ctrl-C" in line for line in page.process.stderr)
        wait_until(lambda: followed(page)["is_whole"])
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


def test_a_paused_recording_shows_as_such_on_the_timeline(hetscope):
    hetscope.record("true", flags=["--paused"])
    with serving(hetscope, "run.hets") as server:
        end_ns = followed(server)["end_ns"]
        assert server.rows("tracks")[0]["kind"] == "pauses"
        [pause] = server.rows("spans", tracks=0, to=end_ns, width=10)
        assert (pause["start_ns"], pause["end_ns"]) == (0, end_ns)
