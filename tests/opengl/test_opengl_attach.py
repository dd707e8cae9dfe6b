"""Tracing OpenGL in a program that is already running."""

import contextlib
import os
import subprocess

import pytest

from support.attaching import attach_arguments, attached, may_attach
from support.harness import TIMEOUT_SECONDS, program, wait_until
from support.opencl import call_counts, go_on, reach_checkpoint
from support.opengl import SOFTWARE

pytestmark = pytest.mark.skipif(not may_attach(), reason="Yama forbids attaching here")

# GL_INVALID_ENUM, and the tint in 255ths. Each 1 before it is a pointer that is as it was.
RESULT = "error 0x500 pixel 51 102 153 255\n"
UNTOUCHED, HOOKED = "1 1 1 " + RESULT, "0 0 0 " + RESULT


@contextlib.contextmanager
def drawing(*arguments):
    with subprocess.Popen([program("opengl/runs_on"), *arguments], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True,
                          env={**os.environ, **SOFTWARE}) as process:
        try:
            reach_checkpoint(process)
            yield process
            process.stdin.close()
            assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.kill()


def draw(process):
    go_on(process)
    return process.stdout.readline()


def test_calls_and_frames_between_attach_and_detach(hetscope):
    with drawing() as process:
        for flags in (["--arg-values"], ["--no-opencl"]):
            with attached(hetscope, process.pid, "--opengl", "--no-cpu", *flags):
                assert [draw(process), draw(process)] == [HOOKED] * 2
            assert draw(process) == UNTOUCHED
            assert call_counts(hetscope) == {
                **dict.fromkeys(["glClear", "glUniform4f", "glDisable", "glDrawArrays",
                                 "eglSwapBuffers"], 6),
                **dict.fromkeys(["glEnable", "glGenQueries", "glDeleteQueries", "glGetError",
                                 "glReadPixels"], 2)}
            # Of the first frame, a part might have come before the attach.
            assert [(row["draws"], row["vertices"], row["gpu_ns"])
                    for row in hetscope.report("frames")] == [(1, 3, None)] * 5
            assert "no GPU times" in hetscope.run("report", "frames", "run.hets").stdout
            assert hetscope.value("SELECT DISTINCT args LIKE '%0.6%' FROM calls "
                                  "WHERE name = 'glUniform4f'") == ("--arg-values" in flags)
        with attached(hetscope, process.pid, "--no-cpu"):
            assert draw(process) == UNTOUCHED


def test_a_killed_recorder_leaves_a_busy_program_as_it_was(hetscope):
    with drawing("busy") as process:
        with hetscope.start(*attach_arguments(process.pid, "--opengl", "--no-cpu")) as recorder:
            assert "recording" in recorder.stderr.readline()
            assert draw(process) == HOOKED
            recorder.kill()
        wait_until(lambda: draw(process) == UNTOUCHED)
