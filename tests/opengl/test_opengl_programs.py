"""Real programs draw the same pixels traced as alone, and make the calls that apitrace sees."""

import re
from collections import Counter

import pytest

from support.harness import BUILD, program
from support.opengl import record, run_alone

pytestmark = pytest.mark.plain_only


def counts_of_hetscope(hetscope):
    """Less the calls that point into the program's memory, which apitrace drops and fakes."""
    return {row["name"]: row["calls"] for row in hetscope.query(
        "SELECT name, count(*) AS calls FROM calls WHERE api = 'opengl' AND NOT "
        "(name = 'glVertexAttribPointer' AND args GLOB '*pointer=0x?????????*') GROUP BY name")}


def counts_of_apitrace(hetscope, api, *command, env=None):
    run_alone("apitrace", "trace", "--api", api, "--output", "peer.trace", *command, env=env,
              cwd=hetscope.folder)
    dump = run_alone("apitrace", "dump", "--verbose", "--multiline=no", "--color=never",
                     "peer.trace", cwd=hetscope.folder).stdout
    # It adds calls of its own, for its replayer, and marks them.
    return dict(Counter(re.findall(r"^\d+ (\w+)\((?!.*// fake$)", dump, re.M)))


SCENES = [word for scene in ("build", "texture", "shading:shading=phong", "bump", "buffer",
                             "desktop")
          for word in ("-b", f"{scene}:duration=0.25")]


@pytest.mark.parametrize("command, frames, distinct", [
    (["glxgears"], 3, 3), (["glmark2", "--size", "300x300", *SCENES], 100, 12)])
def test_programs_in_a_window(hetscope, display, command, frames, distinct):
    def hashes(result):
        return re.findall(r"pixels (\w+)", result.stdout)

    # Only the program gets the clock that stands still.
    steady = ["sh", "-c", 'LD_PRELOAD="$LD_PRELOAD:$0" exec "$@"',
              program("opengl/steady_frames.so"), *command]
    env = {**display, "FRAMES": str(frames)}
    alone = hashes(run_alone(*steady, env=env))
    assert len(set(alone)) >= distinct
    assert hashes(record(hetscope, *steady, env=env)) == alone
    assert counts_of_hetscope(hetscope) == counts_of_apitrace(hetscope, "gl", *steady, env=env)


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


def test_shaders_old_and_new_open_in_the_analyzer(hetscope):
    record(hetscope, program("opengl/frames"))
    rows = hetscope.rows("analyze", "run.hets", "--target", "gfx1030")
    assert [row["kernel"] for row in rows] == ["shader_2", "shader_3"]
    (hetscope.folder / "old.frag").write_text(
        "uniform sampler2D texture;\nvarying vec2 place;\n"
        "void main() { gl_FragColor = texture2D(texture, place); }\n")
    assert "image_sample" in hetscope.run("analyze", "old.frag", "-t", "gfx1030", "--show",
                                          "isa").stdout
