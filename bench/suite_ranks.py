"""256 real captures as one, beside reading each of them by itself."""

import tempfile
from pathlib import Path

from measure import BUILD, HETSCOPE, run_median, run_once, show

RANK_COUNT = 256
LAUNCHES_PER_RANK = 2000  # of ten calls each


def record_ranks(folder: str) -> list[Path]:
    for rank in range(RANK_COUNT):
        run_once([HETSCOPE, "record", "--quiet", "-o", f"{folder}/run.%r.hets", "--",
                  BUILD / "bench" / "programs" / "call_mix", LAUNCHES_PER_RANK],
                 {"PMI_RANK": str(rank), "PMI_SIZE": str(RANK_COUNT)})
    return sorted(Path(folder).iterdir())


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        files = record_ranks(folder)
        print(f"{RANK_COUNT} captures of {LAUNCHES_PER_RANK * 10:,} calls each; CPU time")
        show("their size", sum(file.stat().st_size for file in files) / 1e6, "MB")
        for view in "overview", "kernels", "functions", "ranks", "imbalance":
            merged = run_median([HETSCOPE, "report", view, *files], 3)
            show(f"report {view}", merged.cpu_seconds * 1000, "ms")
            show("  its peak memory", merged.peak_bytes / 1e6, "MB")
            if view not in ("ranks", "imbalance"):
                apart = run_median([HETSCOPE, "report", view, "--apart", *files], 3)
                show("  the same with --apart", apart.cpu_seconds * 1000, "ms")
        query = run_median([HETSCOPE, "query", *files, "SELECT max(end_ns) FROM calls"], 3)
        show("a query over all calls", query.cpu_seconds * 1000, "ms")
        show("  its peak memory", query.peak_bytes / 1e6, "MB")
