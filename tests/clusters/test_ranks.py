"""Many captures as one: real ranks under Open MPI, and made-up ones whose figures are known."""

import re
import subprocess

import pytest

from support.harness import BUILD, ROOT, TIMEOUT_SECONDS
from support.made_capture import PID, MadeCapture
from support.server import serving

MS = 1_000_000
REAL_NS = 1_700_000_000 * 10**9

# Rank r works for (r + 1) * 60 ms of CPU time and enqueues r + 1 kernels; then all meet.
UNEVEN = r"""
#include "support.h"
#include <hetscope.h>
#include <mpi.h>
#include <time.h>

__attribute__((noinline)) static void relax(int rank) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        for (volatile int step = 0; step < 200000; step++) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - start.tv_sec) * 1e3 + (now.tv_nsec - start.tv_nsec) / 1e6
             < 60 * (rank + 1));
}

int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct setup setup = set_up(0);
    add_kernel(&setup);
    for (int count = 0; count <= rank; count++)
        enqueue_step(setup.queue, setup.kernel, NULL, NULL);
    clFinish(setup.queue);
    relax(rank);
    hetscope_marker_begin("meet");
    MPI_Barrier(MPI_COMM_WORLD);
    hetscope_marker_end();
    printf("rank %d\n", rank);
    return MPI_Finalize();
}
"""


def made_rank(rank, count=None, host="a", start_ns=0, error_ns=None, lead_ns=0, job="7"):
    """Its host's real time is `lead_ns` ahead of the true one."""
    capture = MadeCapture()
    capture.rows[0] = ("anchors", {"real_time_ns": REAL_NS + start_ns + lead_ns})
    facts = {"rank": rank, "rank_count": count, "job": job, "host": host, "pid": PID,
             "clock_id": host, "clock_origin_ns": 10**9 + start_ns, "exit_status": 0,
             "real_time_error_ns": error_ns}
    for name, value in facts.items():
        if value is not None:
            capture.add("facts", name=name, value=str(value))
    return capture


def save(hetscope, *captures):
    return [capture.save(hetscope.folder / f"run.{index}.hets").name
            for index, capture in enumerate(captures)]


@pytest.mark.plain_only
def test_a_job_under_open_mpi(hetscope, tmp_path):
    (tmp_path / "uneven.c").write_text(UNEVEN)
    subprocess.run(["mpicc", "-O1", "-g", "-DCL_TARGET_OPENCL_VERSION=300", "uneven.c", "-o",
                    "uneven", f"-I{ROOT}/src", f"-I{ROOT}/include",
                    f"-I{ROOT}/tests/programs/opencl", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}",
                    "-lhetscope", "-lOpenCL"], cwd=tmp_path, check=True)
    # Open MPI 5 will not confine itself to loopback.
    is_older = "(Open MPI) 4." in subprocess.check_output(["mpirun", "--version"], text=True)
    loopback = ["--mca", "oob_tcp_if_include", "lo"] if is_older else []
    job = subprocess.run(["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1",
                          "--mca", "btl", "self,vader", *loopback,
                          # A rank that yields spends too little time in the barrier to be sampled.
                          "--mca", "mpi_yield_when_idle", "0",
                          "-n", "3", hetscope.path, "record", "-o", "run.%r.hets", "--",
                          "./uneven"],
                         cwd=tmp_path, capture_output=True, text=True, timeout=TIMEOUT_SECONDS)
    assert job.returncode == 0, job.stderr
    assert sorted(job.stdout.splitlines()) == ["rank 0", "rank 1", "rank 2"]
    files = ["run.2.hets", "run.0.hets", "run.1.hets"]
    ranks = hetscope.rows("report", "ranks", *files)
    assert [(row["rank"], row["capture"], row["clock_uncertainty_ns"]) for row in ranks] == \
        [(rank, f"run.{rank}.hets", 0) for rank in range(3)]
    [kernel] = hetscope.rows("report", "kernels", *files)
    assert kernel["dispatches"] == 1 + 2 + 3
    [relax] = hetscope.rows("report", "imbalance", "--name", "relax", *files)
    assert (relax["min_rank"], relax["max_rank"]) == (0, 2)
    assert hetscope.rows("report", "imbalance", "--name", "MPI_Barrier", *files)
    # No rank leaves a barrier before the last has entered it: a test of the common clock.
    [meeting] = hetscope.rows("query", *files, "SELECT count(*) AS count, max(start_ns) AS entered,"
                              " min(end_ns) AS left FROM marker_ranges")
    assert meeting["count"] == 3 and meeting["entered"] < meeting["left"]
    for table in "calls", "samples", "commands":
        sql = f"SELECT count(*) FROM {table}"
        assert hetscope.rows("query", *files, sql)[0]["count(*)"] == \
            sum(hetscope.value(sql, file) for file in files)
    by_stack = "SELECT folded, count(*) AS count FROM samples JOIN stacks ON id = stack_id " \
               "WHERE pid = {} GROUP BY 1 ORDER BY 1".format(ranks[2]["pid"])
    assert hetscope.rows("query", *files, by_stack) == hetscope.query(by_stack, "run.2.hets")


def test_modelled_counters_and_snapshots_stay_with_their_rank(hetscope):
    for rank, sample in enumerate([["blur"], ["matmul", "32"]]):
        hetscope.record(BUILD / sample[0], *sample[1:], output="run.%r.hets", status=None,
                        flags=["--no-cpu", "--counters=modelled"], env={"PMI_RANK": str(rank)})
    files = ["run.0.hets", "run.1.hets"]
    for sql in ["SELECT c.name, m.name AS metric, value FROM metrics m",
                "SELECT c.name, file, line, m.name AS metric, value FROM line_metrics m"]:
        sql += " JOIN commands c ON c.id = command_id"
        apart = [hetscope.query(sql, file) for file in files]
        assert all(apart)
        assert sorted(hetscope.rows("query", *files, sql), key=str) == \
            sorted(sum(apart, []), key=str)


def test_merging_knows_every_stored_table(hetscope):
    sources = "".join(path.read_text() for path in ROOT.glob("src/capture/*_tables.c"))
    tables = re.findall(r'DEFINE_STORED_TABLE\(\w+, "(\w+)"', sources)
    assert "counter_samples" in tables
    full = made_rank(0)
    for table in set(tables) - {"gaps"}:
        full.add(table)
    assert hetscope.rows("query", *save(hetscope, full, made_rank(1)), "SELECT * FROM gaps") == []


def test_imbalance_is_the_most_less_the_mean(hetscope):
    captures = [made_rank(rank, 3, start_ns=rank * MS) for rank in range(3)]
    for capture, kernel_ms in zip(captures, (1, 7, 4)):
        capture.command("solve", kernel_ms * MS)
    captures[2].command("reduce", 3 * MS)
    captures[0].sample(["main", "PMPI_Wait", "poll"], 5000, 6 * MS)
    captures[1].sample(["start", "pack"], 5000, 6 * MS)
    captures[1].sample(["main", "pack"], 6000, 6 * MS)
    files = save(hetscope, *captures)
    found = {(row["kind"], row["name"]): (row["min_ns"], row["mean_ns"], row["max_ns"],
                                          row["excess_ns"], row["max_rank"], row["ranks"])
             for row in hetscope.rows("report", "imbalance", *files)}
    assert found["kernel", "solve"] == (1 * MS, 4 * MS, 7 * MS, 3 * MS, 1, 3)
    assert found["kernel", "reduce"] == (0, 1 * MS, 3 * MS, 2 * MS, 2, 3)
    assert found["function", "pack"] == (0, 6 * MS, 12 * MS, 6 * MS, 1, 2)
    assert found["mpi", "MPI_Wait"] == (0, 3 * MS, 6 * MS, 3 * MS, 0, 2)
    assert [(row["start_ns"], row["cpu_ns"], row["mpi_ns"], row["pid"])
            for row in hetscope.rows("report", "ranks", *files)] == \
        [(0, 0, 6 * MS, PID), (MS, 12 * MS, 0, 10_000_000 + PID),
         (2 * MS, None, None, 20_000_000 + PID)]
    assert [tuple(row.values()) for row in hetscope.rows(
        "query", *files, "SELECT rank, commands.name, commands.start_ns FROM commands "
        "JOIN calls ON calls.id = call_id JOIN ranks USING (pid) ORDER BY 3")] == \
        [(0, "solve", 1000), (1, "solve", MS + 1000), (2, "solve", 2 * MS + 1000),
         (2, "reduce", 6 * MS + 2000)]
    path = hetscope.rows("report", "critical-path", *files)
    assert sum(row["time_ns"] for row in path) == 9 * MS + 2000
    late = hetscope.rows("report", "calls", "--from", "6ms", *files)
    assert [row["start_ns"] for row in late] == [6 * MS + 1800]


def test_hosts_are_aligned_by_real_time_with_its_uncertainty(hetscope):
    # Real time on host b is stepped by 4 us between its two captures.
    files = save(hetscope, made_rank(0, error_ns=500),
                 made_rank(1, host="b", start_ns=MS, error_ns=9000),
                 made_rank(2, host="b", start_ns=3 * MS, error_ns=9000, lead_ns=4000))
    assert [(row["start_ns"], row["clock_uncertainty_ns"])
            for row in hetscope.rows("report", "ranks", *files)] == \
        [(0, 500), (MS + 2000, 11000), (3 * MS + 2000, 11000)]
    assert "uncertainty of up to 11" in " ".join(hetscope.run("report", *files).stdout.split())
    files = save(hetscope, made_rank(0, error_ns=500), made_rank(1, host="b"))
    assert hetscope.rows("report", "ranks", *files)[1]["clock_uncertainty_ns"] is None
    assert "unknown uncertainty" in " ".join(hetscope.run("report", *files).stdout.split())


def test_a_host_s_energy_counts_once(hetscope):
    captures = [made_rank(0), made_rank(1), made_rank(2, host="b")]
    for capture in captures:
        capture.sensor("package0", "energy", "J", [(0, 0), (10**9, 50)], kind="cpu")
    rows = hetscope.rows("query", *save(hetscope, *captures),
                         "SELECT sensor, max(value) AS most, count(*) AS count FROM readings "
                         "WHERE unit = 'J' GROUP BY 1")
    assert [tuple(row.values()) for row in rows] == \
        [("a/package0.energy", 50, 2), ("b/package0.energy", 50, 2)]


def test_only_the_ranks_of_one_launch_are_merged_unasked(hetscope):
    captures = [made_rank(0, 4), made_rank(2, 4), made_rank(3, 4, job="stale")]
    for capture in captures:
        capture.command("solve", MS)
    files = save(hetscope, *captures)

    def dispatches(*arguments):
        return [row["dispatches"] for row in hetscope.rows("report", "kernels", *arguments)]

    assert dispatches(*files[:2]) == [2]
    assert dispatches("--apart", *files[:2]) == [1, 1]
    assert dispatches(*files) == [1, 1, 1]
    assert dispatches("--together", *files) == [3]
    assert "different launches" in hetscope.run("report", "kernels", *files).stderr
    [gap] = hetscope.rows("report", "gaps", *files[:2])
    assert gap["reason"].endswith("have no capture: 1, 3") and gap["count"] == 2
    assert "named twice" in hetscope.run("query", files[0], files[0], "SELECT 1", status=2).stderr


def test_256_captures_through_the_command_line_and_the_page(hetscope):
    captures = [made_rank(rank, 256, host=f"node{rank // 8}") for rank in range(256)]
    for rank, capture in enumerate(captures):
        capture.command("solve", 257 * 256 if rank == 200 else 256)
    files = sorted(save(hetscope, *captures))
    [solve] = hetscope.rows("report", "imbalance", "--name", "solve", *files)
    assert (solve["mean_ns"], solve["max_rank"], solve["ranks"]) == (512, 200, 256)
    with serving(hetscope, *files) as server:
        assert [row["path"] for row in server.rows("captures")] == \
            ["run.0.hets and 255 more", *files]
        assert len(server.rows("view", view="ranks", capture=0)) == 256
        assert "Rank 255: " in server.send("/api/tracks?capture=0").text
        assert server.rows("view", view="kernels", capture=1)[0]["dispatches"] == 1


@pytest.mark.parametrize("variable", ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"])
def test_the_launcher_s_rank_names_the_capture(hetscope, variable):
    hetscope.record("true", output="100%%.%r.hets", flags=["--no-cpu"],
                    env={variable: "12", "SLURM_STEP_NUM_TASKS": "16"})
    assert hetscope.value("SELECT value FROM facts WHERE name = 'rank'", "100%.12.hets") == "12"


def test_ranks_do_not_replace_each_other_s_captures(hetscope):
    assert "%r" in hetscope.record("true", env={"PMI_RANK": "1"}, status=2).stderr
    for env in {}, {"SLURM_PROCID": "0", "SLURM_JOB_ID": "6"}:  # the second as in sbatch's script
        assert "mpirun" in hetscope.record("true", output="run.%r.hets", env=env, status=2).stderr
    assert not list(hetscope.folder.iterdir())
