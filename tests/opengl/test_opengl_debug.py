"""`hetscope debug --opengl`, on programs whose objects and state are known."""

import struct
import zlib

import numpy
import pytest

from support.debugging import assert_in_order, batch, line_of, tables
from support.harness import BUILD, ROOT, program
from support.opengl import SOFTWARE, run_alone


def debug(hetscope, command, *commands, env=None, **options):
    return batch(hetscope, ["--", *map(str, command)], *commands, options=["--opengl"],
                 env={**SOFTWARE, **(env or {})}, **options)


def rgba_of_first_pixel(path):
    """Whatever its filter, a PNG's first pixel is stored as it is."""
    data, packed = path.read_bytes()[8:], b""
    while data:
        size, kind = struct.unpack(">I4s", data[:8])
        packed += data[8:8 + size] * (kind == b"IDAT")
        data = data[size + 12:]
    return tuple(zlib.decompress(packed)[1:5])


@pytest.mark.parametrize("mode", ["desktop", "es"])
def test_contents_are_read_and_the_program_notices_nothing(hetscope, mode):
    command = [program("opengl/objects"), mode]
    saved = {"picture": "Texture#1", "level": "picture/2", "volume": "Texture#2",
             "cube": "Texture#3", "buffer": "GLBuffer#1", "before": "framebuffer"}
    output = debug(hetscope, command, "break error", "break message", "run", "next-draw",
                   *[f"save {subject} {name}.npy" for name, subject in saved.items()],
                   "next-frame", "save framebuffer after.npy", "save framebuffer after.png",
                   "continue", "continue").stdout
    assert_in_order(output, "after glLineWidth(width=-1) raised GL_INVALID_VALUE", "objects.c",
                    "before glDrawArrays(", "before eglSwapBuffers(", "OpenGL says: mind the step",
                    run_alone(*command).stdout, "exited with status 0")
    got = {name: numpy.load(hetscope.folder / f"{name}.npy") for name in [*saved, "after"]}
    assert got["picture"].reshape(4, 8, 4)[3, 5].tolist() == [160, 192, 0, 255]
    assert got["level"].size == 2 * 4
    assert got["volume"].reshape(24, -1)[:, 0].tolist() == list(range(24))
    assert got["cube"].reshape(6, -1)[:, 0].tolist() == list(range(100, 106))
    assert got["buffer"].ravel().tolist() == [1.5, 2.5, 3.5]
    assert (got["before"].reshape(-1, 4) == [0, 0, 255, 255]).all()
    after = got["after"].reshape(16, 16, 4)
    assert (after[:2] == [255, 51, 0, 255]).all() and (after[2:] == [0, 0, 255, 255]).all()
    assert rgba_of_first_pixel(hetscope.folder / "after.png") == (0, 0, 255, 255)


def test_state_uniforms_sources_and_leaks(hetscope):
    output = debug(hetscope, [program("opengl/objects")], "break glClearColor", "break leak", "run",
                   "next-draw", "list GLProgram#1", "set format json", "info changes",
                   "info state binding", "info uniforms", "info objects", "continue").stdout
    changes, bindings, uniforms, objects = tables(output)
    assert {row["name"]: (row["previous"], row["value"]) for row in changes} == {
        "GL_SCISSOR_TEST": ("GL_FALSE", "GL_TRUE"),
        "GL_SCISSOR_BOX": ("0, 0, 16, 16", "0, 0, 16, 2"),
        "GL_COLOR_CLEAR_VALUE": ("0, 0, 0, 0", "0, 0, 1, 1")}
    bound = {row["name"]: row["object"] for row in bindings}
    assert bound["GL_TEXTURE_BINDING_3D[0]"] == "Texture#2"
    assert [(row["name"], row["type"], row["value"]) for row in uniforms] == [
        ("tint", "GL_FLOAT_VEC4", "1, 0.2, 0, 1")]
    details = {row["object"]: row["details"] for row in objects}
    assert details["Texture#2"] == "96 B, GL_TEXTURE_3D, GL_R32F, 4x3x2"
    assert details["GLProgram#1"] == "linked from Shader#2, Shader#3"
    assert_in_order(output, "gl_Position", "colour = tint", "10 objects were never released")


def test_samples_are_resolved_and_blocks_are_read_from_their_buffers(hetscope):
    saved = {"colour": "framebuffer", "depth": "framebuffer/depth", "own": "Renderbuffer#1",
             "stencil": "Framebuffer#1/stencil"}
    output = debug(hetscope, [program("opengl/targets")], "next-draw", "list GLProgram#2",
                   "set format json", "info uniforms",
                   *[f"save {what} {name}.npy" for name, what in saved.items()],
                   "next-frame", "info changes", "info statistics glFlush", "continue").stdout
    got = {name: numpy.load(hetscope.folder / f"{name}.npy") for name in saved}
    assert got["colour"].reshape(15, 4).tolist() == [[2.5, -1, 0, 1]] * 15
    assert (got["own"] == got["colour"]).all() and (got["stencil"] == 42).all()
    assert got["depth"] == pytest.approx(0.75)
    uniforms, changes, [flushes] = tables(output)
    assert {row["name"]: row["value"] for row in uniforms} == {
        "counts[0]": "-7", "counts[1]": "9", "turn": "1, 3, 2, 4", "tint": "0.25, 0.5, 1"}
    assert changes == [] and "error 0" in output and "uniform Look" in output
    assert flushes["calls"] == 8


def test_redundant_and_deprecated_calls_and_what_cannot_be_read(hetscope):
    source = ROOT / "tests/programs/opengl/state.c"
    output = debug(hetscope, [program("opengl/state")], "break redundant", "break deprecated",
                   "run", "continue").stdout
    assert_in_order(output, f"state.c:{line_of(source, 'glEnable(GL_BLEND); // redundant')})",
                    "has set this already", "before glPushAttrib(", "core profile lacks it")
    command = [program("opengl/introspects")]
    result = debug(hetscope, command, "break glVertx2f", "break eglInitialize", "break glVertex2f",
                   "break error", "run", "info state", "continue", "info state", "delete 2",
                   "continue", "x Texture#9", "x framebuffer/alpha", "continue", "continue",
                   status=None)
    assert_in_order(result.stderr, "did you mean glVertex2f", "no current OpenGL context",
                    "between glBegin and glEnd", "no texture 9", "parts are color0")
    assert_in_order(result.stdout, "glEnable(cap=0x1234) raised GL_INVALID_ENUM",
                    "level=-1", "raised GL_INVALID_VALUE", run_alone(*command).stdout)


def test_what_is_shared_with_opencl(hetscope):
    output = debug(hetscope, [program("opengl/shares")], "break frame", "run", "info objects",
                   "save Buffer#1 shared.npy").stdout
    assert_in_order(output, "shared with OpenGL as GLBuffer#2", "GLBuffer#1\n",
                    "GLBuffer#2: 12 B, shared with OpenCL as Buffer#1")
    assert numpy.load(hetscope.folder / "shared.npy").ravel().tolist() == [4, 5, 6]


def test_a_window_through_glx(hetscope, display):
    debug(hetscope, [program("opengl/through_glfw")], "break glReadPixels", "run", "next-frame",
          "delete", "next-frame", "save framebuffer window.npy", env=display)
    window = numpy.load(hetscope.folder / "window.npy").reshape(32, 32, 4)
    assert (window[..., :3] == [102, 102, 255]).all()


@pytest.mark.plain_only
def test_from_a_draw_to_the_smoke_to_the_kernel_that_fills_it(hetscope):
    line = line_of(next(path for path in (ROOT / "samples/teapot").glob("*.cl")), "texels[index] =")
    output = debug(hetscope, [BUILD / "teapot", "--output", "teapot.png", "--grid", 16, "--size",
                              "120x80", "--warm-up", 20, "--frames", 3],
                   "next-frame", "save framebuffer frame.npy", "next-draw", "save smoke smoke.npy",
                   "save smoke smoke.png slice=8", f"break light_smoke:{line} if density > 0.01f",
                   "continue", "set format json", "print index", "print density", "delete",
                   "next-draw", "save smoke later.npy").stdout
    assert_in_order(output, "before glDraw", "light_smoke at ", f":{line}, work-item",
                    "before glDraw")
    assert numpy.load(hetscope.folder / "frame.npy").std() > 10
    assert numpy.load(hetscope.folder / "smoke.npy").reshape(-1, 4)[:, 3].max() > 0.01
    # What the replay's work-item was about to write is in the texture at the next draw.
    [index], [density] = tables(output)
    later = numpy.load(hetscope.folder / "later.npy").reshape(-1, 4)
    assert later[int(index["value"]), 3] == pytest.approx(float(density["value"]), rel=2e-3)
