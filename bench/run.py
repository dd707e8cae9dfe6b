"""Runs the benchmarks: every bench/suite_NAME.py, or those named. Each has a `run()`."""

import importlib
import sys
from pathlib import Path


def main() -> None:
    known = sorted(path.stem[len("suite_"):] for path in Path(__file__).parent.glob("suite_*.py"))
    for name in sys.argv[1:] or known:
        if name not in known:
            sys.exit(f"there is no benchmark '{name}'; there are: {', '.join(known)}")
        print(f"\n== {name}", flush=True)
        importlib.import_module(f"suite_{name}").run()


if __name__ == "__main__":
    main()
