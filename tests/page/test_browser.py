"""The page in Chromium. The walks themselves are in web/tests/page.mjs."""

import os
import subprocess

import pytest

from support.harness import ROOT, TIMEOUT_SECONDS, Hetscope, program
from support.made_capture import MadeCapture
from support.server import make_scene, recording, serving


def make_tiny_kernels(path):
    capture = MadeCapture()
    for _ in range(2000):
        capture.command("advance", 100)
    capture.save(path)


@pytest.mark.plain_only
def test_the_page_in_a_browser(hetscope, tmp_path):
    make_tiny_kernels(tmp_path / "tiny.hets")
    hetscope.record(program("page/leaky"))
    make_scene(tmp_path / "after.hets", 400, 1000)
    make_scene(tmp_path / "before.hets", 200, 500)
    (tmp_path / "empty").mkdir()
    (tmp_path / "project").mkdir()
    with serving(hetscope, "run.hets") as recorded, serving(hetscope, "tiny.hets") as tiny, \
            serving(hetscope, "after.hets", "before.hets") as scenes, \
            serving(Hetscope(tmp_path / "empty")) as empty, recording(hetscope) as live, \
            serving(Hetscope(tmp_path / "project"), "--project") as project, \
            serving(hetscope, "--together", "after.hets", "before.hets") as ranks:
        addresses = {"RECORDED": recorded.url, "SCENES": scenes.url, "EMPTY": empty.url,
                     "LIVE": live.url, "TINY": tiny.url, "PROJECT": project.url,
                     "RANKS": ranks.url}
        walks = subprocess.run(["node", ROOT / "web/tests/page.mjs"], text=True,
                               env={**os.environ, **addresses}, stdout=subprocess.PIPE,
                               timeout=8 * TIMEOUT_SECONDS)
    print(walks.stdout)
    assert walks.returncode == 0
