"""Real programs draw the same pixels traced as alone, and make the calls that apitrace sees."""

import re
from collections import Counter

import pytest

from support.harness import BUILD, program
from support.opengl import record, run_alone

pytestmark = pytest.mark.plain_only


def counts_of_hetscope(hetscope):
    return {row["name"]: row["calls"] for row in hetscope.report("api") if row["api"] == "opengl"}


def counts_of_apitrace(hetscope, api, *command, env=None):
    run_alone("apitrace", "trace", "--api", api, "--output", "peer.trace", *command, env=env,
              cwd=hetscope.folder)
    dump = run_alone("apitrace", "dump", "--verbose", "--multiline=no", "--color=never",
                     "peer.trace", cwd=hetscope.folder).stdout
    # It adds calls of its own, for its replayer, and marks them.
    return dict(Counter(re.findall(r"^\d+ (\w+)\((?!.*// fake$)", dump, re.M)))


def test_glxgears(hetscope, display):
    command = ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD:{program("opengl/steady_frames.so")}" '
               "exec glxgears"]
    hashes = run_alone(*command, env=display).stdout
    assert len(set(hashes.split())) == 3
    assert record(hetscope, *command, env=display).stdout == hashes
    assert [frame["draws"] for frame in hetscope.report("frames")] == [3, 3, 3]
    steady = {**display, "LD_PRELOAD": program("opengl/steady_frames.so")}
    assert counts_of_hetscope(hetscope) == counts_of_apitrace(hetscope, "gl", "glxgears", env=steady)


def test_glmark2(hetscope, display):
    # It compares pixels with values of its own; with --debug, it prints those that differ.
    command = ["glmark2", "--validate", "--size", "800x600", "-b", "build", "-b", "texture", "-b",
               "shading", "-b", "bump", "-b", "buffer"]
    alone = run_alone(*command, env=display).stdout
    assert alone.count("Validation: Success") == 5
    assert record(hetscope, *command, env=display).stdout == alone
    assert counts_of_hetscope(hetscope) == counts_of_apitrace(hetscope, "gl", *command, env=display)


def test_the_teapot(hetscope):
    def command(picture):
        return [BUILD / "teapot", "--output", picture, "--grid", 16, "--size", "120x80",
                "--frames", 3]

    run_alone(*command("alone.png"), cwd=hetscope.folder)
    record(hetscope, *command("traced.png"))
    assert (hetscope.folder / "traced.png").read_bytes() == (
        hetscope.folder / "alone.png").read_bytes()
    assert counts_of_hetscope(hetscope) == counts_of_apitrace(hetscope, "egl", *command("peer.png"))
    assert hetscope.report("frame-times")[0]["frames"] == 3
    assert {"pot", "smoke"} <= {group["name"] for group in hetscope.report("debug-groups")}
    assert hetscope.report("kernels")
