import os
import re
from pathlib import Path

import pytest

from support.harness import BUILD
from support.tutorial import read_steps, run_steps

YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")
# Lines that are the same on every machine: counts, findings and values.
FIXED = r"sum \+= |sectors of global|global_load|writes element|^cell = |^index = |^20\d "


@pytest.mark.plain_only
@pytest.mark.skipif(os.geteuid() != 0 and YAMA.exists() and YAMA.read_text() != "0\n",
                    reason="only root may attach here")
def test_the_tutorial_runs_and_shows_what_it_says(tmp_path):
    steps = read_steps()
    compared = 0
    for (command, shown), output in zip(steps, run_steps(steps, BUILD, tmp_path)):
        for line in shown.splitlines():
            if re.search(FIXED, line):
                assert " ".join(line.split()) in " ".join(output.split()), command
                compared += 1
    assert compared >= 8
