"""Recording the scenes of tests/programs/snapshots, and reading their snapshots."""

import json
import subprocess

from support.harness import program
from support.opencl import ONLY_OPENCL

SCENES = program("snapshots/scenes")
VALUE, BUFFER, NULL, LOCAL, IMAGE, SAMPLER = range(6)
ADD_SOURCE = """kernel void add(global uint *out, global const uint *in, uint amount) {
    out[get_global_id(0)] = in[get_global_id(0)] + amount;
}
"""


def record_scene(hetscope, *words, flags=(), **options):
    return hetscope.record(SCENES, *words, flags=[*ONLY_OPENCL, "--snapshot", *flags], **options)


def saved(hetscope):
    dump = subprocess.run([program("snapshots/dump"), hetscope.folder / "run.hets"], text=True,
                          capture_output=True)
    assert dump.returncode == 0, dump.stderr
    return [json.loads(line) for line in dump.stdout.splitlines()]


def replayed(hetscope, *arguments, **options):
    return hetscope.rows("replay", "run.hets", "--runs", 2, *arguments, **options)


def outputs(hetscope, *arguments, **options):
    return [row["output"] for row in replayed(hetscope, *arguments, **options)]
