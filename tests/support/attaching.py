"""Attaching the recorder to a running program."""

import contextlib
import os
import signal
from pathlib import Path

from support.harness import TIMEOUT_SECONDS


def may_attach():
    scope = Path("/proc/sys/kernel/yama/ptrace_scope")
    return not scope.exists() or int(scope.read_text()) <= (2 if os.geteuid() == 0 else 0)


def attach_arguments(pid, *flags):
    return ["record", "-o", "run.hets", "--force", "--no-power", "--pid", pid, *flags]


@contextlib.contextmanager
def attached(hetscope, pid, *flags):
    with hetscope.start(*attach_arguments(pid, *flags)) as recorder:
        try:
            line = recorder.stderr.readline()
            assert "recording" in line, line
            yield recorder
            recorder.send_signal(signal.SIGINT)
            errors = recorder.communicate(timeout=TIMEOUT_SECONDS)[1]
            assert recorder.returncode == 0 and "Sanitizer" not in errors, errors
        finally:
            recorder.kill()
