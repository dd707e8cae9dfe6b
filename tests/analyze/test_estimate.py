"""The estimate against what a card's data sheet allows."""

from analyze_sources import LOOPS

MOVE = """kernel void move(global const float *in, global float *out, int stride)
{ size_t i = get_global_id(0); out[i] = in[i * stride]; }"""

SPIN = """kernel void spin(global float *out, int steps) {
    float x = get_global_id(0);
    for (int i = 0; i < steps; i++) x = (((x * x + 1) * x + 2) * x + 3) * x + 4;
    out[get_global_id(0)] = x; }"""


def estimate(analyze, source, size, argument, *options):
    [row] = analyze(source, "--card", "rx7900xtx", "--global", size, "--local", 256, "--arg",
                    argument, *options)
    assert row["source"] == "estimated"
    return row


def test_a_copy_is_bound_by_the_memory_that_it_touches(analyze):
    items = 1 << 26
    for stride, bytes_per_item in (1, 4 + 4), (16, 64 + 4):
        row = estimate(analyze, MOVE, items, f"stride={stride}")
        assert row["bound_by"] == "memory"
        assert 1 < row["time_ns"] / (items * bytes_per_item / 960) < 1.3


def test_a_loop_follows_its_argument(analyze):
    lanes_per_ns = 48 * 4 * 32 * 2.5
    for steps in 1000, 8000:
        row = estimate(analyze, SPIN, 1 << 22, f"steps={steps}")
        assert row["bound_by"] == "arithmetic"
        assert 1 < row["time_ns"] / ((1 << 22) * 4 * steps / lanes_per_ns) < 1.5
    assert estimate(analyze, SPIN, 256, "1=8000")["bound_by"] == "latency"


def test_unknown_trip_counts_are_listed(analyze):
    [row] = analyze(SPIN, "--global", 4096)
    assert "steps is unknown" in row["assumptions"] and "on line 3" in row["assumptions"]
    assert "not been checked" in row["assumptions"] and row["time_ns"] > 0


def test_cycles_need_no_launch(analyze):
    few, many = (analyze(LOOPS, "--show", "estimate", "--trips", trips)[0] for trips in (1, 10))
    assert few["cycles_none"] < few["cycles_typical"] < few["cycles_all"] < many["cycles_all"]
    assert few["cycles_all"] == sum(row["cycles"] for row in analyze(LOOPS, "--show", "isa"))
    assert few["time_ns"] is None and "--global" in few["assumptions"]


def test_an_endless_kernel_has_no_time(analyze):
    row = estimate(analyze, SPIN, 256, "steps=2000000000")
    assert row["time_ns"] is None and "too long to follow" in row["assumptions"]
