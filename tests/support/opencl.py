"""Recording the programs in tests/programs/opencl."""

import functools
import subprocess

import pytest

from support.harness import TIMEOUT_SECONDS, program

ONLY_OPENCL = ["--no-cpu", "--no-power", "--quiet"]


def record(hetscope, name, *arguments, flags=(), **options):
    return hetscope.record(program(f"opencl/{name}"), *arguments, flags=[*ONLY_OPENCL, *flags],
                           **options)


def start_recording(hetscope, name, *arguments, flags=(), **options):
    return hetscope.start("record", "-o", "run.hets", *ONLY_OPENCL, *flags, "--",
                          program(f"opencl/{name}"), *arguments, **options)


def run_alone(name, *arguments):
    return subprocess.run([program(f"opencl/{name}"), *map(str, arguments)], text=True,
                          stdin=subprocess.PIPE, capture_output=True, timeout=TIMEOUT_SECONDS)


def call_counts(hetscope, capture="run.hets"):
    rows = hetscope.query("SELECT name, count(*) AS calls FROM calls GROUP BY name", capture)
    return {row["name"]: row["calls"] for row in rows}


def reach_checkpoint(process):
    assert process.stdout.readline() == "ready\n"


def go_on(process):
    process.stdin.write("\n")
    process.stdin.flush()


def gap_reasons(hetscope):
    return " | ".join(row["reason"] for row in
                      hetscope.query("SELECT reason FROM gaps WHERE subject = 'opencl'"))


@functools.cache
def first_device():
    """The type and the platform of the device that the tests' programs take."""
    return run_alone("first_device").stdout.rstrip().split(" ", 1)


def is_cpu_device():
    return first_device()[0] == "cpu"


def require_cpu_device(reason):
    if not is_cpu_device():
        pytest.skip(f"needs a CPU device: {reason}")


def require_pocl(reason):
    if first_device()[1] != "Portable Computing Language":
        pytest.skip(f"needs PoCL: {reason}")
