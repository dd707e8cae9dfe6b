"""What a snapshot costs the program, beside reading the buffer twice; and a replay's delay."""

import statistics
import tempfile
from pathlib import Path

from measure import BUILD, HETSCOPE, Command, run_median, run_once, show

PROGRAM = BUILD / "bench" / "programs" / "snapshots"


def turn_ns(command: Command) -> float:
    return statistics.median(float(run_once(command).stdout) for _ in range(3))


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        capture = Path(folder, "run.hets")
        record: Command = [HETSCOPE, "record", "-o", capture, "--force", "--quiet", "--no-cpu",
                           "--no-power"]
        plain = turn_ns([*record, "--", PROGRAM, 4, 50000])
        unchosen = turn_ns([*record, "--snapshot", "--dispatch", "1", "--", PROGRAM, 4, 50000])
        show("a dispatch and its 3 arguments, traced", plain, "ns")
        show("the same with --snapshot, when it is not chosen", unchosen, "ns")
        for name, kib, turns in ("4 KiB", 4, 500), ("256 MiB", 256 << 10, 3):
            floor = turn_ns([PROGRAM, kib, turns, "read"])
            taken = turn_ns([*record, "--snapshot", "--dispatch", "2-", "--", PROGRAM, kib, turns])
            show(f"{name}: a dispatch between two plain reads", floor / 1e6, "ms")
            show(f"{name}: a dispatch with a snapshot, kept", taken / 1e6, "ms")
            show(f"{name}: the snapshot over the reads", taken / floor, "x")
            show(f"{name}: the capture of {turns}", capture.stat().st_size / 2**20, "MiB")
            show(f"{name}: replay --runs 5",
                 run_median([HETSCOPE, "replay", capture, "--runs", 5], 3).wall_seconds, "s")
