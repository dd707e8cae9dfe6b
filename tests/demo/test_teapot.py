"""The teapot, alone and under hetscope."""

import os
import subprocess

import numpy
import pytest
from PIL import Image

from support.harness import BUILD, TIMEOUT_SECONDS, program
from support.opengl import own_display
from support.server import NO_DESKTOP

pytestmark = pytest.mark.plain_only

SMALL = ["--grid", "16", "--size", "120x80", "--frames", "2"]
OFF_SCREEN = [*SMALL, "--output", "teapot.png"]


def teapot(folder, *arguments, status=0, **environment):
    ran = subprocess.run([BUILD / "teapot", *arguments], cwd=folder, text=True,
                         capture_output=True, env={**os.environ, **environment},
                         timeout=TIMEOUT_SECONDS)
    assert ran.returncode == status, ran.stderr
    return ran


def picture(folder, *arguments, steps=100, **environment):
    said = teapot(folder, *OFF_SCREEN, "--warm-up", str(steps), *arguments, **environment).stdout
    return numpy.asarray(Image.open(folder / "teapot.png"), int), said


def test_smoke_rises_above_a_teal_pot_the_same_way_each_time(tmp_path):
    (early, _), (late, _) = picture(tmp_path, steps=0), picture(tmp_path)
    assert late.shape == (80, 120, 3)
    red, green, blue = late[52, 60]
    assert green > red + 30 and blue > red + 30
    assert early[:30].max() < 80 and late[:30].min(axis=2).max() > 150
    assert (picture(tmp_path)[0] == late).all()


def test_a_shared_texture_gives_the_picture_that_a_copied_one_does(tmp_path):
    sharing = {"LD_PRELOAD": program("demo/libdemo_mock_sharing.so")}
    shared, said = picture(tmp_path, **sharing)
    assert "shares the smoke" in said
    copied, said = picture(tmp_path, "--copy", **sharing)
    assert "copies the smoke" in said
    assert (shared == copied).all()


def test_the_slow_kernel_computes_the_same(tmp_path):
    assert (picture(tmp_path, "--plant", "slow")[0] == picture(tmp_path)[0]).all()


def test_it_runs_in_a_window(tmp_path):
    with own_display() as display:
        assert "llvmpipe" in teapot(tmp_path, *SMALL, **display).stdout


@pytest.mark.parametrize("arguments, environment, status, message", [
    (SMALL, NO_DESKTOP, 1, "there is no display"),
    (OFF_SCREEN, {"__EGL_VENDOR_LIBRARY_DIRS": "."}, 1, "there is no OpenGL 4.5"),
    (OFF_SCREEN, {"MESA_GL_VERSION_OVERRIDE": "3.3"}, 1, "there is no OpenGL 4.5"),
    (OFF_SCREEN, {"OCL_ICD_VENDORS": "."}, 1, "there is no OpenCL device"),
    ([*SMALL, "--output", "missing/teapot.png"], {}, 1, "cannot save missing/teapot.png"),
    (["--grid", "20"], {}, 2, "multiple of 8"),
    (["--size", "100"], {}, 2, "a width and a height"),
    (["--plant", "tree"], {}, 2, "slow, leak or overrun"),
])
def test_what_is_missing_is_named(tmp_path, arguments, environment, status, message):
    assert message in teapot(tmp_path, *arguments, status=status, **environment).stderr


def demo(hetscope, *arguments):
    return hetscope.run("demo", "-o", "run.hets", "--force", "teapot", *SMALL, "--warm-up", 1,
                        *arguments, env=NO_DESKTOP)


def test_without_a_display_the_demo_saves_a_picture_and_replaces_none(hetscope):
    (hetscope.folder / "teapot-1.png").write_text("mine")
    assert "Saved frame 2 as teapot-2.png" in demo(hetscope).stdout
    dispatches = {row["name"]: row["dispatches"] for row in hetscope.report("kernels")}
    assert (dispatches["advect"], dispatches["relax_pressure"], dispatches["light_smoke"]) == (
        3, 3 * 12, 2)


def modelled_advice(hetscope, *arguments):
    """Advice that rests on times is left out: those of so small a run are the compiler's."""
    hetscope.record(BUILD / "teapot", *OFF_SCREEN, *arguments,
                    flags=["--no-cpu", "--opengl", "--counters=modelled", "--target", "sm_90"])
    assert hetscope.value("SELECT count(DISTINCT command_id) FROM line_metrics") >= 8
    return hetscope.query("SELECT rule, message FROM findings WHERE rule NOT IN "
                          "('device-idle', 'tiny-kernels', 'overlap')")


def test_the_plain_teapot_is_clean(hetscope):
    assert modelled_advice(hetscope) == []
    checked = hetscope.run("check", "--", BUILD / "teapot", *OFF_SCREEN)
    assert "8 of 8 kernels: no findings" in checked.stderr


def test_the_planted_slow_kernel_is_found(hetscope):
    advice = modelled_advice(hetscope, "--plant", "slow")
    assert {row["rule"] for row in advice} == {"uncoalesced"}
    assert all("relax_pressure" in row["message"] for row in advice)


def test_the_planted_overrun_is_found(hetscope):
    said = hetscope.run("check", "--", BUILD / "teapot", *OFF_SCREEN, "--plant", "overrun",
                        status=1).stderr
    cells = 24 * 16 * 16
    assert f"(23, 15, 15) writes element {cells} of texels, which has {cells}" in said
    assert ": 1 finding" in said


def test_the_planted_leak_is_found(hetscope):
    demo(hetscope, "--plant", "leak")
    message = hetscope.value("SELECT message FROM findings WHERE rule = 'leak'")
    assert "3 " in message and "192 KiB" in message


def test_the_demo_knows_its_samples(hetscope):
    assert "matmul_tiled" in hetscope.run("demo", "matmul", 64, env=NO_DESKTOP).stderr
    assert hetscope.run("demo", "--path", "teapot").stdout == f"{BUILD / 'teapot'}\n"
    assert "--plant" in hetscope.run("demo", "teapot", "--help").stdout
    assert "name a sample" in hetscope.run("demo", "/bin/true", status=2).stderr
