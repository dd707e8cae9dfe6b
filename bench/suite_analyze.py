"""Eight AMD targets in one `hetscope analyze`, beside eight runs of clang in turn."""

import json
import statistics
import tempfile
from pathlib import Path
from typing import List

from clang_reference import (AMD_TARGETS, clang_command, instructions, make_device_libraries)
from corpus_analyze import HASHCAT, hashcat_sources
from measure import HETSCOPE, ROOT, Command, run_median, run_once, show, show_target

SMALL = """
kernel void matmul(global const float *a, global const float *b, global float *out, int n)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[y * n + k] * b[k * n + x];
    out[y * n + x] = sqrt(sum);
}
"""


def compare(name: str, source: Path, options: List[str], libraries: Path, repeats: int) -> None:
    analyze: Command = [HETSCOPE, "analyze", source, "--target", "amd", "--options",
                        " ".join(options)]
    rounds = []
    for _ in range(repeats):
        runs = [run_once(clang_command(source, t, libraries, options)) for t in AMD_TARGETS]
        own = run_once([*analyze, "--no-cache"])
        rounds.append((sum(run.wall_seconds for run in runs), own.wall_seconds,
                       own.cpu_seconds / sum(run.cpu_seconds for run in runs)))
    clang_seconds, own_seconds, cpu_share = (
        statistics.median(each[column] for each in rounds) for column in range(3))
    show(f"{name}: eight runs of clang", clang_seconds * 1e3, "ms")
    show(f"{name}: hetscope", own_seconds * 1e3, "ms")
    show_target(f"{name}: share of clang's time", own_seconds / clang_seconds, "", at_most=0.5)
    show(f"{name}: share of clang's processor time", cpu_share, "")
    cache = {"XDG_CACHE_HOME": str(libraries.parent)}
    run_once(analyze, cache)
    show(f"{name}: from the cache", run_median(analyze, env=cache).wall_seconds * 1e3, "ms")
    if source.read_text() == SMALL:
        rows = json.loads(run_once([*analyze, "--show", "isa", "--format", "json"], cache).stdout)
        same = sum(instructions(run.stdout) == [r["text"] for r in rows if r["target"] == target]
                   for target, run in zip(AMD_TARGETS, runs))
        show_target(f"{name}: targets with clang's ISA", same, "", at_least=8)


def run() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        libraries = make_device_libraries(folder)
        (folder / "small.cl").write_text(SMALL)
        compare("one kernel", folder / "small.cl", [], libraries, 5)
        compare("28 kernels", ROOT / "bench" / "estimate_kernels.cl", [], libraries, 3)
        large = Path(HASHCAT) / "m00900_a3-pure.cl"
        if large.exists():
            compare("hashcat's MD4", large, hashcat_sources()[0].options, libraries, 1)
