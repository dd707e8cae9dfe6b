"""Keeps all threads of agent and recorder busy at once. Only `./dev races` runs these."""

import time

import pytest

from support.harness import TIMEOUT_SECONDS, program
from support.opencl import call_counts, go_on, reach_checkpoint


@pytest.mark.parametrize("mode, flags", [
    ("shared", "--call-stacks --duration=3"), ("shared", "--snapshot --keep-last=3"),
    ("unordered", "--snapshot --duration=3"), ("loader", "--call-stacks")])
def test_busy_service(hetscope, mode, flags):
    with hetscope.start("record", "-o", "run.hets", "--quiet", *flags.split(), "--",
                        program("opencl/service"), mode) as recorder:
        reach_checkpoint(recorder)
        time.sleep(4)  # so that a recording of 3 s ends in the midst of the work
        go_on(recorder)
        reach_checkpoint(recorder)
        recorder.communicate("", TIMEOUT_SECONDS)
    assert recorder.returncode == 0 and call_counts(hetscope)
