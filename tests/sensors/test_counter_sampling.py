"""Recording hardware counters, from stand-ins for CUDA and CUPTI."""

import json

import pytest

from support.harness import program
from support.sensors import NVIDIA, record_until


@pytest.fixture
def nvidia(machine):
    return {**machine.env, **NVIDIA}


def levels(hetscope):
    """The values on each track of counters."""
    trace = hetscope.run("export", "run.hets", "--to", "chrome", status=None).stdout
    tracks = {}
    for event in json.loads(trace or '{"traceEvents": []}')["traceEvents"]:
        if event["ph"] == "C":
            tracks.setdefault(event["name"], set()).add(event["args"]["value"])
    return tracks


def counter_gaps(hetscope):
    return hetscope.query("select * from gaps where subject = 'counters'")


def test_samples_become_tracks_and_a_true_zero_stays(hetscope, nvidia):
    record_until(hetscope, nvidia, lambda: "gpu0.dram_read (GB/s)" in levels(hetscope),
                 ["--counters"])
    tracks = levels(hetscope)
    assert tracks["gpu0.dram_read (GB/s)"] == {32} and tracks["gpu0.dram_write (GB/s)"] == {0}
    assert tracks["gpu0.sm_activity (%)"] == {10}
    assert counter_gaps(hetscope) == []


def test_metrics_that_need_two_passes_take_turns(hetscope, nvidia):
    wanted = {"gpu0.dram_read (GB/s)", "gpu0.pcie_read (GB/s)"}
    record_until(hetscope, {**nvidia, "CUPTI_PASS_SIZE": "4"},
                 lambda: wanted <= levels(hetscope).keys(),
                 ["--metric", "DRAM_READ_BYTES, pcie_read_bytes"])
    assert "gpu0.dram_write (GB/s)" not in levels(hetscope)
    assert "2 passes" in hetscope.run("report", "counters", "run.hets").stdout


def test_an_overflow_is_a_gap_and_sampling_goes_on(hetscope, nvidia):
    record_until(hetscope, {**nvidia, "CUPTI_OVERFLOWS": "1"},
                 lambda: "gpu0.dram_read (GB/s)" in levels(hetscope), ["--counters"])
    [gap] = counter_gaps(hetscope)
    assert gap["count"] == 1 and "--counter-interval" in gap["remedy"]


@pytest.mark.parametrize("setting, value, reason, remedy", [
    ("CUPTI_ENABLE_STATUS", "35", "no permission", "NVreg_RestrictProfilingToAdminUsers"),
    ("CUPTI_ENABLE_STATUS", "26", "another tool", "Nsight"),
    ("CUPTI_ENABLE_STATUS", "27", "cannot sample", "Turing"),
    ("HETSCOPE_CUPTI", "/absent.so", "is not here", "install CUPTI"),
    ("HETSCOPE_CUPTI", program("sensors/libcuda.so.1"), "too old", "install CUPTI"),
    ("CUDA_START_STATUS", "100", "no GPU", "nvidia-smi"),
])
def test_each_refusal_has_its_reason_and_remedy(hetscope, nvidia, setting, value, reason, remedy):
    env = {**nvidia, setting: value}
    result = hetscope.record("sh", "-c", "exit 3", flags=["--counters=hardware"], env=env, status=3)
    [gap] = counter_gaps(hetscope)
    assert reason in gap["reason"] and remedy in gap["remedy"] and reason in result.stderr
    listing = hetscope.run("info", "--counters", env=env, status=1)
    assert reason in listing.stderr and remedy in listing.stderr


def test_nvml_stands_in_where_cupti_is_refused(hetscope, nvidia):
    record_until(hetscope, {**nvidia, "CUPTI_ENABLE_STATUS": "35"},
                 "select 1 from readings where sensor = 'gpu0.fp64_activity'", ["--counters"])
    assert hetscope.value("select max(value) from readings where sensor = 'gpu0.occupancy'") == 3
    [gap] = counter_gaps(hetscope)
    assert "no permission" in gap["reason"]


def test_info_lists_what_can_be_sampled(hetscope, nvidia):
    rows = {row["name"]: row for row in hetscope.rows("info", "--counters", "--wide", env=nvidia)}
    assert rows["dram_read_bytes"]["hardware_name"] == "dram__bytes_read.sum"
    assert rows["unit__events.sum"]["meaning"] == "What the unit did"


def test_what_cannot_be_done_is_refused_before_the_program_runs(hetscope, nvidia):
    for flags, status, words in [(["--metric", "unknown__thing"], 2, "info --counters"),
                                 (["--counters", "--counter-interval", "1us"], 2, "50us"),
                                 (["--target", "sm_1"], 2, "--list-targets")]:
        result = hetscope.record("touch", "ran", flags=flags, env=nvidia, status=status)
        assert words in result.stderr
    assert [path.name for path in hetscope.folder.iterdir()] == ["sys"]
