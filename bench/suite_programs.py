"""Real programs give the same results recorded or attached to as alone, and their calls are counted
as Intel's opencl-intercept-layer counts them. Programs that are not installed are left out."""

import collections
import glob
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from os import environ
from pathlib import Path
from typing import Counter, Dict, List, Optional, Sequence, Tuple

from measure import HETSCOPE, peer, run_once
from suite_attach import attach, column, detach
from suite_trace import intercept_environment

# The layer answers these itself.
NOT_COMPARED = {"clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform"}

PYOPENCL = """
import numpy, pyopencl as cl, pyopencl.array as array, sys
queue = cl.CommandQueue(cl.create_some_context(False))
values = array.to_device(queue, numpy.arange(100000, dtype="u4"))
for step in range(int(sys.argv[1])):
    values = values * numpy.uint32(3) + numpy.uint32(step)
    queue.finish()
print(values.get().sum())
"""


@dataclass
class Program:
    name: str
    command: List[str]
    result: str = r"(?s).+"  # the parts of its output that do not vary from run to run
    is_long: bool = False  # long enough to attach to


def ffmpeg(seconds: int, *pace: str) -> List[str]:
    return ["ffmpeg", "-v", "error", "-init_hw_device", "opencl=o:0.0", "-filter_hw_device", "o",
            *pace, "-f", "lavfi", "-i", f"testsrc=s=320x240:d={seconds}", "-vf",
            "format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p", "-f", "md5", "-"]


def hashcat(mask: str, digest: str) -> List[str]:
    return ["hashcat", "-m", "900", "-a", "3", "-D", "1,2", "--force", "--quiet", "-O", "-n", "8",
            "-u", "64", "--potfile-disable", "--restore-disable", "--logfile-disable",
            "--backend-ignore-cuda", digest, mask]


PROGRAMS = [
    Program("clpeak", ["clpeak", "--kernel-latency"], r"(?m)^[^:]+:"),
    Program("ffmpeg", ffmpeg(1)),
    Program("PyOpenCL", [sys.executable, "-c", PYOPENCL, "20"]),
    Program("CLBlast tuner", ["clblast_tuner_xdot", "-n", "4096", "-runs", "2"],
            r"results match|L2 error|compilation error"),
    # The MD4 digests of "abc" and "message digest", from RFC 1320.
    Program("hashcat", hashcat("?l?l?l", "a448017aaf21d8525fc10ae87aa6729d")),
    *[Program("piglit", [path], r"PIGLIT: .*") for group in ("api", "custom")
      for path in sorted(glob.glob(f"/usr/lib/*/piglit/bin/cl-{group}-*"))],
    Program("ffmpeg", ffmpeg(5, "-re"), is_long=True),
    Program("PyOpenCL", [sys.executable, "-c", PYOPENCL, "30000"], is_long=True),
    Program("hashcat", hashcat("message ?l?l?l?l?l?l", "d9130a8164549fe818874806e1c7014b"),
            is_long=True),
]


def start(command: Sequence[object], folder: str,
          env: Optional[Dict[str, str]] = None) -> "subprocess.Popen[str]":
    return subprocess.Popen([str(word) for word in command], cwd=folder, text=True,
                            errors="replace", env={**environ, **(env or {})},
                            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.DEVNULL)


def outcome(program: Program, process: "subprocess.Popen[str]") -> Tuple[int, List[str]]:
    output = process.communicate()[0]
    status = process.returncode
    return 128 - status if status < 0 else status, re.findall(program.result, output)


def layer_counts(program: Program, layer: str, folder: str) -> Counter[str]:
    env = intercept_environment(layer, folder, "CallLogging")
    # hashcat opens the loader by name.
    env["LD_LIBRARY_PATH"] = f"{Path(layer).parent}:{environ.get('LD_LIBRARY_PATH', '')}"
    outcome(program, start(program.command, folder, env))
    log = Path(folder, "clintercept_log.txt").read_text(errors="replace")
    return collections.Counter(re.findall(r"(?m)^>>>> (cl\w+)", log))


def check_recorded(program: Program, layer: Optional[str], folder: str) -> str:
    alone = outcome(program, start(program.command, folder))
    command = [HETSCOPE, "record", "-o", "run.hets", "--", *program.command]
    recorded = outcome(program, start(command, folder))
    if recorded != alone:
        return f"DIFFERENT: {alone} alone, {recorded} recorded"
    rows = json.loads(run_once([HETSCOPE, "query", "--format", "json", Path(folder, "run.hets"),
                                "SELECT name, count(*) AS n FROM calls GROUP BY 1"]).stdout)
    ours = collections.Counter({row["name"]: row["n"] for row in rows})
    theirs = layer_counts(program, layer, folder) if layer else ours
    if not theirs:
        return f"same result (status {alone[0]}), {sum(ours.values())} calls, the layer logged none"
    differences = {name: (ours[name], theirs[name]) for name in {*ours, *theirs} - NOT_COMPARED
                   if ours[name] != theirs[name]}
    counts = f"counts differ (ours, the layer's): {differences}" if differences else "counts agree"
    return f"same result (status {alone[0]}), {sum(ours.values())} calls, {counts if layer else ''}"


def check_attached(program: Program, folder: str) -> str:
    alone = outcome(program, start(program.command, folder))
    process = start(program.command, folder)
    capture = Path(folder, "run.hets")
    kernels = 0
    while process.poll() is None:
        try:
            recorder = attach(process.pid, capture)
        except SystemExit as failure:
            if "has exited" not in str(failure) and "no such process" not in str(failure):
                raise
            break
        time.sleep(0.5)
        detach(recorder)
        kernels += column(capture, "SELECT count(end_ns) FROM commands WHERE kind = 'kernel'")[0]
    verdict = "same result" if outcome(program, process) == alone else "DIFFERENT result"
    return f"{verdict} (status {alone[0]}) under repeated attaching, {kernels} kernels timed"


def run() -> None:
    layer = peer("HETSCOPE_INTERCEPT_LAYER", "opencl-intercept-layer's libOpenCL.so")
    wanted = environ.get("HETSCOPE_PROGRAMS", "")
    for program in PROGRAMS:
        if shutil.which(program.command[0]) and re.search(wanted, program.name):
            with tempfile.TemporaryDirectory() as folder:
                verdict = (check_attached(program, folder) if program.is_long
                           else check_recorded(program, layer, folder))
            name = Path(program.command[0]).name if program.name == "piglit" else program.name
            print(f"  {name:<44} {verdict}", flush=True)
