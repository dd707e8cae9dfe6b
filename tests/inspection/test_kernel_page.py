"""Kernel source and the roofline in Chromium. The walks are in web/tests/kernels.mjs."""

import os
import subprocess

import pytest

from support.harness import ROOT, TIMEOUT_SECONDS
from support.inspection import NAIVE, PLANTED, STRIDED, count, launching
from support.server import serving


@pytest.mark.plain_only
def test_kernel_source_and_the_roofline_in_a_browser(hetscope):
    count(hetscope, NAIVE, STRIDED)
    hetscope.run("check", "-o", "race.hets", "--", *launching(PLANTED, "local_race 64 64 z:64"),
                 status=1)
    with serving(hetscope, "run.hets") as counted, serving(hetscope, "race.hets") as checked:
        walks = subprocess.run(["node", ROOT / "web/tests/kernels.mjs"], text=True,
                               env={**os.environ, "COUNTED": counted.url, "CHECKED": checked.url},
                               stdout=subprocess.PIPE, timeout=3 * TIMEOUT_SECONDS)
    print(walks.stdout)
    assert walks.returncode == 0
