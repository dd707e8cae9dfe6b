"""Sharing samples out among kernels: real ones from an H100, and made ones."""

import csv
from pathlib import Path

import pytest

from support.made_capture import MadeCapture

US, GIB = 1000, 1 << 30
INTERVAL_NS = 200 * US


def add_samples(made, names, samples, skew_ns=0):
    """A sample is its start, its duration and its values. The GPU is an H100."""
    made.add("counter_devices", name="GPU", interval_ns=INTERVAL_NS, compute_units=132,
             warps_per_unit=64, peak_bytes_per_second=3352 * 10**9)
    for slot, name in enumerate(names):
        made.add("counter_slots", slot=slot, name=name, is_additive=1)
    for start_ns, duration_ns, *values in samples:
        made.add("counter_samples", start_ns=start_ns + skew_ns, device_start_ns=start_ns,
                 duration_ns=duration_ns,
                 **{f"value_{slot}": value for slot, value in enumerate(values)})


def read_csv(name):
    with open(Path(__file__).parent / name) as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("skew_ns", [-150 * US, 0, 400 * US])
def test_an_h100_agrees_with_counts_by_hand(hetscope, skew_ns):
    """Two rounds of bench/counters/kernels.cl, with no pause between kernels."""
    made = MadeCapture()
    for name, start_ns, duration_ns in read_csv("h100_kernels.csv")[1:]:
        made.command(name, int(duration_ns), int(start_ns))
    header, *samples = read_csv("h100_samples.csv")
    add_samples(made, header[2:], [list(map(int, sample)) for sample in samples], skew_ns)
    made.save(hetscope.folder / "run.hets")
    kernels = {row["name"]: row for row in hetscope.report("counters")}
    assert {name: row["verdict"] for name, row in kernels.items()} == {
        "copy": "memory-bound", "add": "memory-bound", "floats": "compute-bound",
        "doubles": "compute-bound", "banks": "memory-bound", "chase": "latency-bound",
        "tiny": "too small"}
    assert kernels["copy"]["dram_read_bytes"] == pytest.approx(GIB, rel=0.03)
    assert kernels["floats"]["instructions"] == pytest.approx(2**18 * 8192, rel=0.03)
    assert kernels["banks"]["bank_conflicts"] == pytest.approx(2**16 * 256 * 31, rel=0.03)
    assert kernels["chase"]["bank_conflicts"] == 0
    assert kernels["copy"]["source"] == "estimated"
    assert (kernels["tiny"]["source"], kernels["tiny"]["ipc"]) == ("unavailable", None)
    advice = hetscope.query("select * from findings where rule = 'kernel-limit'")
    assert "bank conflicts" in advice[0]["message"]
    assert {row["message"].split()[2] for row in advice if row["severity"] == "warning"} \
        <= {"banks", "chase"}


def dispatches(hetscope, kernels, strangers=(), skew_ns=0, end_ns=30000 * US, file="run.hets",
               **device):
    """Kernels are (name, start, duration, bytes read a nanosecond); times are in microseconds.
    Strangers are the same of another process. The clock runs at 1 GHz."""
    made = MadeCapture(**device)
    for name, start, duration, _ in kernels:
        made.command(name, duration * US, start * US)
    samples = []
    for tick_ns in range(5000 * US, end_ns, INTERVAL_NS):
        def within(start, duration):
            return max(0, min((start + duration) * US, tick_ns + INTERVAL_NS)
                       - max(start * US, tick_ns))
        work = [(within(*times), rate) for _, *times, rate in (*kernels, *strangers)]
        switches = sum(within(start, 1) + within(start + duration, 1)
                       for _, start, duration, _ in strangers)
        samples.append([tick_ns, INTERVAL_NS, min(INTERVAL_NS, sum(ns for ns, _ in work)),
                        INTERVAL_NS, switches, sum(ns * rate for ns, rate in work)])
    add_samples(made, ["busy_cycles", "elapsed_cycles", "context_switch_cycles", "dram_read_bytes"],
                samples, skew_ns)
    made.save(hetscope.folder / file)
    return hetscope.query("select value, source, reason from metrics "
                          "where name = 'dram_read_bytes' order by command_id", file)


@pytest.mark.parametrize("skew_ns", [0, -70 * US, 2500 * US])
def test_a_kernel_alone_is_measured_exactly(hetscope, skew_ns):
    rows = dispatches(hetscope, [("a", 14130, 700, 3), ("b", 19010, 450, 0)], skew_ns=skew_ns)
    assert [(row["value"], row["source"], row["reason"]) for row in rows] \
        == [(pytest.approx(2_100_000), "measured", None), (0, "measured", None)]


def test_neighbours_do_not_leak_into_each_other(hetscope):
    rows = dispatches(hetscope, [("a", 14100, 1000, 100), ("b", 15100, 1000, 1)])
    assert [(row["value"], row["source"]) for row in rows] \
        == [(pytest.approx(10**8), "estimated"), (pytest.approx(10**6), "estimated")]


@pytest.mark.parametrize("kernels, options, source, words", [
    ([("a", 14050, 50, 2)], {}, "estimated", "shorter than a sample"),
    ([("a", 14000, 2000, 2), ("b", 15500, 2000, 2)], {}, "estimated", "overlaps"),
    ([("a", 14000, 3000, 2)], {"strangers": [("x", 15000, 900, 5)]}, "estimated", "another proc"),
    ([("a", 14000, 4000, 2)], {"end_ns": 16000 * US}, "estimated", "only a part"),
    ([("a", 40000, 1000, 2)], {}, "unavailable", "no sample"),
    ([("a", 20000, 1000, 2)], {"skew_ns": 9000 * US}, "unavailable", "show no work"),
    ([("a", 14000, 1000, 2)], {"device_type": 2}, "unavailable", "NVIDIA"),
])
def test_doubts_are_told(hetscope, kernels, options, source, words):
    row = dispatches(hetscope, kernels, **options)[0]
    assert row["source"] == source and words in row["reason"]
    assert (row["value"] is None) == (source == "unavailable")


def test_a_sample_that_lost_cycles_is_left_out(hetscope):
    made = MadeCapture()
    for start in range(10000, 20000, 2000):
        made.command("blur", 1000 * US, start * US)
    samples = [[start * US, INTERVAL_NS, *[INTERVAL_NS * (start % 2000 < 1000)] * 2, INTERVAL_NS]
               for start in range(10000, 20000, 200)]
    samples[2][2:] = [14000] * 3
    add_samples(made, ["busy_cycles", "instructions", "elapsed_cycles"], samples)
    made.save(hetscope.folder / "run.hets")
    assert [(row["instructions"], row["source"]) for row in hetscope.report("dispatch-counters")] \
        == [(10**6, "estimated")] + [(10**6, "measured")] * 4
    [kernel] = hetscope.report("counters")
    assert (kernel["counted"], kernel["source"]) == (4, "measured")


def test_counters_that_were_refused_are_null_with_the_reason(hetscope):
    made = MadeCapture()
    made.command("blur", 50 * US)
    made.save(hetscope.folder / "run.hets")
    assert hetscope.query("select * from metrics") == []
    assert "--counters" in hetscope.run("report", "counters", "run.hets").stdout
    made.add("gaps", subject="counters", reason="no permission", remedy="ask root", count=None)
    made.save(hetscope.folder / "run.hets")
    assert hetscope.query("select distinct value, source, reason from metrics") \
        == [{"value": None, "source": "unavailable", "reason": "no permission; ask root"}]


def test_each_of_many_captures_keeps_its_own_counters(hetscope):
    """All three run the same kernel at the same time, on GPUs that look the same."""
    for rate in (3, 5):
        dispatches(hetscope, [("a", 14130, 700, rate)], skew_ns=rate * 20 * US, file=f"{rate}.hets")
    unsampled = MadeCapture()
    unsampled.command("a", 700 * US, 14130 * US)
    files = ["3.hets", unsampled.save(hetscope.folder / "none.hets"), "5.hets"]
    rows = hetscope.rows("query", *files, "select value, m.source from metrics m join commands c "
                         "on c.id = command_id where m.name = 'dram_read_bytes' order by pid")
    assert [tuple(row.values()) for row in rows] == [(pytest.approx(2_100_000), "measured"),
                                                     (None, "unavailable"),
                                                     (pytest.approx(3_500_000), "measured")]
    rows = hetscope.rows("query", *files, "select dram_read_bytes from counters order by 1")
    assert [row["dram_read_bytes"] for row in rows] == [None, pytest.approx(2_800_000)]
