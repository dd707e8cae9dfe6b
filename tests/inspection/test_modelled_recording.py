"""How modelled counters are asked for, and what is told where they cannot be had."""

import json
import shutil
import signal

import pytest

from support.harness import BUILD, TIMEOUT_SECONDS
from support.inspection import (COUNTED, FILL, NAIVE, STRIDED, TRANSPOSE, count, launching,
                                line_of, metrics, values, write_small_source)
from support.opencl import ONLY_OPENCL, require_cpu_device

HUGE = f"needless {2**22} 64 f:{2**22} i:20000"


def test_bare_counters_model_the_cpu_and_give_no_gpu_advice(hetscope):
    require_cpu_device("a GPU may have counters of its own")
    result = count(hetscope, STRIDED, TRANSPOSE, NAIVE, flags=["--counters"])
    assert result.stdout == "done\n"
    assert values(hetscope, "strided")["global_read_sector_bytes"] == 32 * 4096
    conflicts = metrics(hetscope, "transpose")["bank_conflicts"]
    assert (conflicts["value"], conflicts["source"]) == (None, "unavailable")
    assert "--target" in conflicts["reason"]
    assert not hetscope.query("SELECT * FROM findings WHERE kernel IS NOT NULL")
    assert not hetscope.query("SELECT * FROM metrics WHERE method = 'hardware'")
    assert hetscope.value("SELECT DISTINCT state FROM snapshots") == "discarded"


def test_all_shows_modelled_counters_beside_the_hardware_that_is_missing(hetscope):
    count(hetscope, STRIDED, flags=["--counters=all"], env={"HETSCOPE_CUPTI": "/absent"})
    [row] = hetscope.report("counters")
    assert (row["global_read_bytes"], row["dram_read_bytes"]) == (4 * 4096, None)
    assert row["source"] == "modelled" and "no hardware counters" in row["reason"]


def test_a_kernel_is_the_mean_of_its_shapes_by_their_dispatches(hetscope):
    count(hetscope, *["spin 64 64 f:64 i:10"] * 5, "spin 640 64 f:640 i:10")
    [row] = hetscope.report("counters")
    assert (row["dispatches"], row["replayed"]) == (6, 3)
    assert row["flops"] == 20 * (5 * 64 + 640) / 6


@pytest.mark.plain_only
def test_a_large_dispatch_is_estimated_in_bounded_time(hetscope):
    count(hetscope, HUGE)
    flops = metrics(hetscope, "needless")["flops"]
    assert flops["source"] == "estimated" and "--all-groups" in flops["reason"]
    assert flops["value"] == pytest.approx(2 * 20000 * 2**22, rel=1e-3)
    assert metrics(hetscope, "needless")["work_items"]["source"] == "modelled"
    assert hetscope.value("SELECT DISTINCT source FROM line_metrics") == "estimated"


@pytest.mark.plain_only
def test_counts_that_the_time_limit_cut_short_are_unavailable(hetscope):
    count(hetscope, "needless 64 64 f:64 i:2000000000",
          flags=["--counters=modelled", "--time-limit", "1"])
    flops = metrics(hetscope, "needless")["flops"]
    assert flops["value"] is None and "--time-limit" in flops["reason"]


def test_a_program_without_source_is_unavailable_with_the_remedy(hetscope):
    count(hetscope, FILL, source=write_small_source(hetscope.folder), env={"FROM_BINARY": "1"})
    flops = metrics(hetscope, "fill")["flops"]
    assert (flops["value"], flops["source"]) == (None, "unavailable")
    assert "--source" in flops["reason"]
    assert "--source" in hetscope.run("report", "counters", "run.hets").stdout


def test_source_as_editors_save_it_has_the_same_lines(hetscope):
    saved = hetscope.folder / "saved.cl"
    saved.write_bytes(COUNTED.read_bytes().replace(b"\n", b"\r\n").replace(b"    ", b"\t"))
    count(hetscope, STRIDED, source=saved)
    [row] = [row for row in hetscope.report("kernel-lines") if row["global_read_bytes"]]
    line = line_of(COUNTED, "strided read")
    assert (row["line"], row["text"]) == (line, COUNTED.read_text().splitlines()[line - 1])


def test_ctrl_c_keeps_what_is_done(hetscope):
    command = launching(COUNTED, "compiler_version 64 16 z:64", HUGE, STRIDED)
    with hetscope.start("record", "-o", "run.hets", *ONLY_OPENCL, "--all-groups", "--",
                        *command) as process:
        assert "compiler_version" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=TIMEOUT_SECONDS)[1]
    assert process.returncode == 0
    replays = hetscope.report("replays")
    assert [row["source"] for row in replays] == ["modelled", "unavailable", "unavailable"]
    assert all("interrupted" in row["reason"] for row in replays[1:])


def test_the_recorder_alone_says_what_to_do_and_that_works(hetscope):
    alone = hetscope.folder / "alone"
    alone.mkdir()
    for name in "hetscope-recorder", "libhetscope-agent.so":
        shutil.copy(BUILD / name, alone)
    full, hetscope.path = hetscope.path, str(alone / "hetscope-recorder")
    refusal = count(hetscope, TRANSPOSE, status=1)
    assert not refusal.stdout and "--snapshot" in refusal.stderr
    assert "hetscope count" in refusal.stderr
    count(hetscope, TRANSPOSE, TRANSPOSE.replace("l:1024 i:32", "l:1056 i:33"),
          flags=["--snapshot", "--dispatch", "1-2"])
    hetscope.path = full
    hetscope.run("count", "run.hets", "--target", "sm_90")
    conflicts = "SELECT value FROM metrics WHERE name = 'bank_conflicts'"
    assert hetscope.query(conflicts, "counted-1.hets") == [{"value": 31 * 128}, {"value": 0}]
    assert hetscope.report("calls", capture="counted-1.hets") == hetscope.report("calls")
    shown = hetscope.run("count", "counted-1.hets", "--target", "gfx900", "--format", "json")
    assert json.loads(shown.stdout)[0]["waves"] == 4096 / 64
    assert len(hetscope.report("replays", capture="counted-2.hets")) == 2


@pytest.mark.plain_only
def test_benchmarked_ceilings_reach_the_roofline_and_stay_in_the_capture(hetscope):
    home = {"XDG_CACHE_HOME": str(hetscope.folder / "cache")}
    count(hetscope, NAIVE, env=home)
    assert hetscope.report("roofline")[0]["peak_gflops"] is None
    assert "info --benchmark" in hetscope.run("report", "roofline", "run.hets").stdout

    rows = hetscope.rows("info", "--benchmark", env=home)
    ceilings = {row["name"]: row["value"] for row in rows if row["section"] == "Device 0.0"}
    assert all(row["remedy"] for row in rows if row["value"] == "unavailable")
    for name in "double_flops", "local_memory_bytes", "to_device_bytes", "from_device_bytes":
        assert float(ceilings[f"{name}_per_second"]) > 0
    kept = {row["name"]: row["value"] for row in hetscope.rows("info", env=home)}
    assert kept["launch_latency_ns"] == ceilings["launch_latency_ns"]

    count(hetscope, NAIVE, env=home)
    shutil.rmtree(home["XDG_CACHE_HOME"])
    [row] = hetscope.report("roofline")
    assert row["peak_gflops"] == pytest.approx(float(ceilings["float_flops_per_second"]) / 1e9)
    assert row["peak_bytes_per_second"] == float(ceilings["global_memory_bytes_per_second"])
    assert row["time_ns"] == hetscope.value("SELECT end_ns - start_ns FROM commands")
    assert row["gflops"] == pytest.approx(2 * 64**3 / row["time_ns"])
    assert row["arithmetic_intensity"] == pytest.approx(128 / 516)


def test_a_benchmark_without_a_driver_fails_with_the_remedy(hetscope, tmp_path):
    result = hetscope.run("info", "--benchmark", env={"OCL_ICD_VENDORS": str(tmp_path)}, status=1)
    assert "no OpenCL driver" in result.stderr and "remedy" in result.stderr


@pytest.mark.parametrize("flags, words", [
    (["--counters=modelled", "--no-opencl"], "--no-opencl"),
    (["--counters=hardware", "--target", "sm_90"], "for modelled counters"),
    (["--counters=modelled", "--metric", "ipc"], "--counters=all"),
])
def test_contradictions_are_refused(hetscope, flags, words):
    assert words in hetscope.record("true", flags=flags, status=2).stderr


def test_one_wrong_value_is_found_at_the_end_of_a_large_output(hetscope):
    require_cpu_device("a GPU may choose the groups that a replay assumes")
    source = hetscope.folder / "k.cl"
    source.write_text("""kernel void k(global int *a) { int i = get_global_id(0);
        a[i] = i == get_global_size(0) - 1 ? get_local_size(0) : i; }""")
    # The replay assumes larger groups than the driver may use.
    result = count(hetscope, "k 262400 0 z:262400", source=source,
                   env={"POCL_MAX_WORK_GROUP_SIZE": "64"})
    assert "1 of 262400 values of a differ; a[262399]" in result.stderr
