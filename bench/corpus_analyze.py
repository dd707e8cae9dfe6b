"""Checks `hetscope analyze` against clang on a seeded sample of other projects' kernels.

Needs Debian's piglit, hashcat-data and libclblast1. Usage: corpus_analyze.py [CPU_SECONDS [SEED]]
Each source is compiled for two AMD targets drawn at random, so the shared front end is exercised.
"""

import glob
import json
import os
import random
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List

from clang_reference import (AMD_TARGETS, clang_command, instructions, make_device_libraries,
                             registers)
from measure import HETSCOPE

HASHCAT = "/usr/share/hashcat/OpenCL"
HASHCAT_MACROS = f"""KERNEL_STATIC INCLUDE_PATH={HASHCAT} XM2S(x)=#x M2S(x)=XM2S(x) VENDOR_ID=64
    LOCAL_MEM_TYPE=1 CUDA_ARCH=0 HAS_ADD=0 HAS_VPERM=0 VECT_SIZE=1 DEVICE_TYPE=4 DGST_R0=0
    DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 ATTACK_KERN=0
    ATTACK_MODE=0 FIXED_LOCAL_SIZE=64""".split()


@dataclass
class Source:
    path: Path
    options: List[str]


def piglit_sources() -> List[Source]:
    sources = []
    for name in sorted(glob.glob("/usr/lib/*/piglit/**/*.cl", recursive=True)):
        found = re.search(r"^build_options *: *(.*)", Path(name).read_text("latin-1"), re.MULTILINE)
        sources.append(Source(Path(name), shlex.split(found[1], comments=True) if found else []))
    return sources


def hashcat_sources() -> List[Source]:
    options = ["-cl-std=CL1.2", *(f"-D{macro}" for macro in HASHCAT_MACROS)]
    return [Source(path, options) for path in sorted(Path(HASHCAT).glob("m*.cl"))]


def clblast_sources(folder: Path) -> List[Source]:
    """The library holds each routine's kernels as a string, and what they share as another."""
    library = Path(glob.glob("/usr/lib/*/libclblast.so.1")[0]).read_bytes()
    texts = sorted({text for text in library.split(b"\0") if len(text) > 500 and b"#" in text})
    common = next(text for text in texts if b"#ifndef PRECISION" in text)
    sources = []
    for number, text in enumerate(text for text in texts if b"__kernel" in text):
        path = folder / f"clblast-{number}.cl"
        path.write_bytes(common + text)
        sources += [Source(path, [f"-DPRECISION={bits}"]) for bits in (16, 32, 64, 3232, 6464)]
    return sources


def analyze(source: Source, targets: List[str], view: str) -> List[Dict[str, object]]:
    result = subprocess.run(
        [str(HETSCOPE), "analyze", str(source.path), "--target", ",".join(targets), "--show", view,
         "--format", "json", "--options", " ".join(f'"{word}"' for word in source.options)],
        capture_output=True, text=True, errors="replace")
    rows: List[Dict[str, object]] = json.loads(result.stdout or "[]")
    return rows


def check(source: Source, targets: List[str], libraries: Path, counts: "Counter[str]") -> None:
    counts["sources drawn"] += 1
    references = {}
    for target in targets:
        result = subprocess.run(clang_command(source.path, target, libraries, source.options),
                                capture_output=True, text=True, errors="replace")
        if result.returncode == 0 and registers(result.stdout):
            references[target] = result.stdout
    if not references:
        return
    counts["sources with kernels that clang compiles"] += 1
    summary = analyze(source, targets, "summary")
    listing = analyze(source, targets, "isa") if source.path.parent != Path(HASHCAT) else None
    for target, assembly in references.items():
        ours = {row["kernel"]: row for row in summary if row["target"] == target}
        for kernel, expected in registers(assembly).items():
            row = ours.get(kernel, {})
            found = (row.get("vgprs"), row.get("sgprs"))
            counts["kernels for a target, by clang"] += 1
            counts["  analyzed"] += found[0] is not None
            counts["  with equal registers"] += found == expected
            counts["  with LLVM's occupancy"] += \
                found[0] is not None and row["waves_per_simd"] == row["compiler_waves_per_simd"]
            if found != expected:
                print(f"{source.path} {kernel} {target}: clang {expected}, hetscope {found} "
                      f"{row.get('error') or ''}", flush=True)
        if listing is not None:
            counts["listings compared"] += 1
            counts["  with the same instructions"] += \
                instructions(assembly) == [r["text"] for r in listing if r["target"] == target]


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def main() -> None:
    budget_seconds = float(sys.argv[1]) if len(sys.argv) > 1 else 360
    seed = int(sys.argv[2]) if len(sys.argv) > 2 else 1
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CACHE_HOME"] = name
        libraries = make_device_libraries(folder)
        corpora = [("piglit", piglit_sources(), 0.3), ("CLBlast", clblast_sources(folder), 0.2),
                   ("hashcat", hashcat_sources(), 0.5)]
        for corpus, sources, share in corpora:
            chance = random.Random(seed)
            counts: "Counter[str]" = Counter()
            deadline = cpu_seconds() + share * budget_seconds
            for source in chance.sample(sources, len(sources)):
                if cpu_seconds() > deadline:
                    break
                check(source, chance.sample(AMD_TARGETS, 2), libraries, counts)
            print(f"== {corpus}: {len(sources)} sources, seed {seed}")
            for label, count in counts.items():
                print(f"  {label:<45} {count:>6}", flush=True)


if __name__ == "__main__":
    main()
