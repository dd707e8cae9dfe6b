"""Runs piglit's OpenCL program tests on the replay engine, which piglit judges as a driver.

Needs Debian's piglit and PoCL. Usage: corpus_replay.py [--check] [--all-on-pocl] [PATTERN...]
PoCL compiles slowly, so by default it runs only the files in which the engine failed or skipped a
test. Exits 1 if the engine fails more than 2% of the tests that PoCL passes, or may pass.
"""

import argparse
import glob
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Dict, List

from measure import HETSCOPE

BUILD = Path(HETSCOPE).parent
PIGLIT = Path(glob.glob("/usr/lib/*/piglit")[0])
FOLDERS = ["tests/cl/program/execute", "generated_tests/cl"]
WHOLE = "(the whole file)"


@dataclass
class Outcome:
    results: Dict[str, str]  # pass, fail or skip for each test in a file
    complaints: List[str]

    def named(self, result: str) -> List[str]:
        return [name for name, found in self.results.items() if found == result]


def run_file(path: Path, environment: Dict[str, str]) -> Outcome:
    done = subprocess.run(["timeout", "900", PIGLIT / "bin/cl-program-tester", path], text=True,
                          errors="replace", capture_output=True, env={**os.environ, **environment})
    results: Dict[str, str] = {}
    whole = "fail"
    for line in done.stdout.splitlines():
        if line.startswith("PIGLIT: "):
            record = json.loads(line[len("PIGLIT: "):], strict=False)
            whole = record.get("result", whole)
            for name, result in record.get("subtest", {}).items():
                results[f"{len(results) + 1} {name}"] = result
    if not results or (whole == "fail" and "fail" not in results.values()):
        results[WHOLE] = whole
    return Outcome(results, done.stderr.splitlines())


def run_files(paths: List[Path], environment: Dict[str, str]) -> Dict[Path, Outcome]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return dict(zip(paths, pool.map(lambda path: run_file(path, environment), paths)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="run the checker; list its findings")
    parser.add_argument("--all-on-pocl", action="store_true")
    parser.add_argument("patterns", nargs="*", default=[""], help="parts of the files' paths")
    options = parser.parse_args()
    paths = [path for folder in FOLDERS for path in sorted((PIGLIT / folder).rglob("*"))
             if path.suffix in (".cl", ".program_test") and "[config]" in path.read_text("latin-1")
             and any(pattern in str(path) for pattern in options.patterns)]

    engine = run_files(paths, {
        "LD_PRELOAD": str(BUILD / "tests/programs/language/libreplayed_opencl.so"),
        "REPLAYED_WORKER": str(BUILD / "hetscope-kernel"),
        **({"REPLAYED_CHECKS": "1"} if options.check else {})})
    doubtful = [path for path in paths
                if options.all_on_pocl or set(engine[path].results.values()) != {"pass"}]
    pocl = run_files(doubtful, {"POCL_CACHE_DIR": str(BUILD / "kernel-cache")})

    missed = 0
    for path, outcome in engine.items():
        passes = set(pocl[path].named("pass")) if path in pocl else set()
        missing = sorted(passes - set(outcome.named("pass")))
        missed += len(missing)
        findings = sorted({line for line in outcome.complaints if line.startswith("finding: ")})
        if missing or findings or outcome.named("fail"):
            print(f"{path.name}: {len(outcome.named('fail'))} fail, "
                  f"of which PoCL passes {len(missing)} {missing[:3]}")
            for line in (findings or outcome.complaints)[:3]:
                print(f"    {line[:200]}")
    counts = Counter(result for outcome in engine.values() for result in outcome.results.values())
    print(f"{len(paths)} files: the engine passes {counts['pass']} tests, fails {counts['fail']} "
          f"and skips {counts['skip']}")
    pocl_passes = sum(len(outcome.named("pass")) for outcome in pocl.values())
    print(f"PoCL ran {len(pocl)} files and passes {pocl_passes} tests; the engine misses {missed}")
    return int(missed > 0.02 * (pocl_passes if options.all_on_pocl else counts["pass"] + missed))


if __name__ == "__main__":
    sys.exit(main())
