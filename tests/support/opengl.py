"""Running OpenGL programs, alone and recorded, and a display of the tests' own."""

import os
import subprocess
from contextlib import contextmanager

from support.harness import TIMEOUT_SECONDS, program

ONLY_OPENGL = ["--opengl", "--no-cpu", "--no-power", "--quiet"]
SOFTWARE = {"LIBGL_ALWAYS_SOFTWARE": "1", "LP_NUM_THREADS": "2"}


def run_alone(*command, env=None, **options):
    return subprocess.run([*map(str, command)], text=True, capture_output=True, check=True,
                          env={**os.environ, **SOFTWARE, **(env or {})}, timeout=TIMEOUT_SECONDS,
                          **options)


def record(hetscope, *command, flags=(), env=None, **options):
    return hetscope.record(*command, flags=[*ONLY_OPENGL, *flags], env={**SOFTWARE, **(env or {})},
                           **options)


def record_as_alone(hetscope, name, *arguments, flags=(), env=None):
    """Records one of tests/programs/opengl, which must print what it does alone."""
    command = [program(f"opengl/{name}"), *arguments]
    output = record(hetscope, *command, flags=flags, env=env).stdout
    assert output == run_alone(*command, env=env).stdout
    return output


@contextmanager
def own_display():
    """Gives the environment that leads to it. Xvfb chooses a number that is free."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "320x320x24", "-nolisten",
                           "tcp", "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as server:
        try:
            yield {"DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}
        finally:
            server.terminate()
