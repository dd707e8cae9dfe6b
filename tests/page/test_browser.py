"""The page in Chromium. The walks themselves are in web/tests/page.mjs."""

import os
import subprocess

import pytest

from support.harness import ROOT, TIMEOUT_SECONDS, Hetscope, program
from support.made_capture import MadeCapture
from support.server import make_scene, recording, serving


def make_folder(folder):
    """The server numbers the captures in the order of their names."""
    folder.mkdir()
    (folder / "broken.hets").write_text("no capture\n")
    for idle_count in 5, 6:
        crowd = MadeCapture()
        crowd.command("advance", 100)
        for pid in range(100, 100 + idle_count):
            crowd.sample(["main"], pid)
            crowd.rows[-1][1].update(pid=pid, tid=pid)
        crowd.save(folder / f"crowd-{idle_count}.hets")
    tiny = MadeCapture()
    for _ in range(2000):
        tiny.command("advance", 100)
    tiny.save(folder / "tiny.hets")


@pytest.mark.plain_only
def test_the_page_in_a_browser(hetscope, tmp_path):
    make_folder(tmp_path / "made")
    hetscope.record(program("page/leaky"))
    make_scene(tmp_path / "after.hets", 400, 1000)
    make_scene(tmp_path / "before.hets", 200, 500)
    (tmp_path / "empty").mkdir()
    (tmp_path / "project").mkdir()
    with serving(hetscope, "run.hets") as recorded, \
            serving(Hetscope(tmp_path / "made")) as made, \
            serving(hetscope, "after.hets", "before.hets") as scenes, \
            serving(Hetscope(tmp_path / "empty")) as empty, recording(hetscope) as live, \
            serving(Hetscope(tmp_path / "project"), "--project") as project, \
            serving(hetscope, "--together", "after.hets", "before.hets") as ranks:
        addresses = {"RECORDED": recorded.url, "SCENES": scenes.url, "EMPTY": empty.url,
                     "LIVE": live.url, "MADE": made.url, "PROJECT": project.url,
                     "RANKS": ranks.url}
        walks = subprocess.run(["node", ROOT / "web/tests/page.mjs"], text=True,
                               env={**os.environ, **addresses}, stdout=subprocess.PIPE,
                               timeout=8 * TIMEOUT_SECONDS)
    print(walks.stdout)
    assert walks.returncode == 0
