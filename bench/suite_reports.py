"""Reading ten million calls, a million of them commands, beside sqlite3 on the same rows."""

import json
import subprocess
import tempfile
from pathlib import Path

from measure import BUILD, HETSCOPE, Command, run_median, run_once, show, show_target

GROUP_BY = """SELECT name, count(*) AS calls, sum(status != 0) AS errors,
    sum(duration_ns) AS total_ns, min(duration_ns) AS min_ns, max(duration_ns) AS max_ns
    FROM calls GROUP BY name"""
JOIN = """SELECT count(*), sum(c.start_ns - calls.start_ns)
    FROM commands c JOIN calls ON calls.id = c.call_id"""


def record(capture: Path, rounds: int) -> None:
    run_once([HETSCOPE, "record", "--quiet", "--no-cpu", "--no-power", "-o", capture, "--",
              BUILD / "bench" / "programs" / "call_mix", rounds])


def copy_calls(capture: Path, database: Path) -> None:
    """Only the columns that the query needs, which favours sqlite3."""
    rows = subprocess.Popen([str(HETSCOPE), "query", "--format=csv", str(capture),
                             "SELECT name, duration_ns, status FROM calls"], stdout=subprocess.PIPE)
    subprocess.run(["sqlite3", str(database),
                    "CREATE TABLE calls(name TEXT, duration_ns INTEGER, status INTEGER)",
                    ".import --csv --skip 1 /dev/stdin calls"], stdin=rows.stdout, check=True)
    rows.wait()


def compare_with_sqlite(capture: Path, database: Path) -> None:
    copy_calls(capture, database)
    ours = run_median([HETSCOPE, "report", "api", "--format=json", capture])
    theirs = run_median(["sqlite3", "-json", database, GROUP_BY], repeats=3)
    totals = {row["name"]: row for row in json.loads(ours.stdout)}
    if not all(row.items() <= totals[row["name"]].items() for row in json.loads(theirs.stdout)):
        raise SystemExit("report api and sqlite3 disagree")
    show("report api", ours.wall_seconds * 1e3, "ms")
    show("sqlite3, GROUP BY", theirs.wall_seconds * 1e3, "ms")
    show_target("report api, times faster", theirs.wall_seconds / ours.wall_seconds, "x",
                at_least=10)
    show_target("report api, peak memory", ours.peak_bytes / 1e6, "MB", at_most=256)


def show_cost(name: str, arguments: Command) -> None:
    cost = run_median([HETSCOPE, *arguments], repeats=3)
    show(name, cost.wall_seconds * 1e3, f"ms, {cost.peak_bytes / 1e6:.0f} MB")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.hets"), Path(folder, "large.hets")
        record(small, 100)
        record(large, 1_000_000)
        compare_with_sqlite(large, Path(folder, "calls.db"))
        show_cost("overview of 1,000 calls", ["report", small])
        for view in "overview", "kernels", "advice", "critical-path":
            show_cost(f"report {view}", ["report", view, large])
        show_cost("query, one call by id",
                  ["query", large, "SELECT * FROM calls WHERE id = 5000000"])
        show_cost("query, commands joined to calls", ["query", large, JOIN])
