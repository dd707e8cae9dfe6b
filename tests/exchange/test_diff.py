"""Comparing runs whose every time is known."""

import math
import random
import statistics

import pytest

from support.made_capture import MadeCapture


def run_of(device="Device", **kernels):
    made = MadeCapture(device)
    for name, durations_ns in kernels.items():
        for duration_ns in durations_ns:
            made.command(name, duration_ns)
    return made


def save(hetscope, before, after):
    for side, runs in ("before", before), ("after", after):
        for number, made in enumerate(runs):
            made.save(hetscope.folder / side / f"{number}.hets")


def compare(hetscope, before, after, *flags):
    save(hetscope, before, after)
    return {row["name"]: row for row in hetscope.rows("diff", "before", "after", *flags)}


def gate(hetscope, limit, *flags, status):
    return hetscope.run("diff", "before", "after", "--fail-above", limit, *flags, status=status)


def test_warm_up_is_set_apart(hetscope):
    sides = [run_of(blur=[90000] + [1000] * 9)], [run_of(blur=[2000] + [1100] * 9)]
    blur = compare(hetscope, *sides)["blur"]
    assert (blur["before_ns"], blur["after_ns"], blur["verdict"]) == (1000, 1100, "likely slower")
    assert (blur["before_warm_up_ns"], blur["before_total_ns"]) == (90000, 99000)
    assert blur["change_percent"] == pytest.approx(10)
    assert compare(hetscope, *sides, "--warm-up", 2)["blur"]["before_warm_up_ns"] == 91000
    assert "blur is 10.0% slower" in gate(hetscope, "5%", status=1).stderr
    gate(hetscope, "10.5", status=0)


def test_one_stall_is_no_change(hetscope):
    rows = compare(hetscope, [run_of(blur=[1000] * 10)], [run_of(blur=[1000] * 9 + [90000])])
    assert rows["blur"]["verdict"] == "same"


def test_a_large_change_within_the_noise_is_not_called_the_same(hetscope):
    sides = [[run_of(blur=[level] * 2) for level in side] for side in ((100, 900), (200, 1800))]
    assert compare(hetscope, *sides)["blur"]["verdict"] == "too noisy"
    assert "within its noise" in gate(hetscope, "5%", status=0).stdout


def test_many_dispatches_do_not_pass_for_many_runs(hetscope):
    jitter = random.Random(1)

    def runs(levels_ns):
        return [run_of(blur=[level + jitter.randint(-5, 5) for _ in range(300)])
                for level in levels_ns]

    blur = compare(hetscope, runs([10000, 11000, 9000]), runs([10700, 11700, 9700]))["blur"]
    assert blur["change_percent"] == pytest.approx(7, abs=0.1) and blur["verdict"] == "same"
    assert "blur is over the limit but within its noise" in gate(hetscope, "5%", status=0).stdout


@pytest.mark.parametrize("before, after, t", [
    ([1000, 1010, 990], [1100, 1110, 1090], 2.776),  # 4 degrees of freedom
    (list(range(1000, 1011)), list(range(900, 911)), 2.086),  # 20
    ([1000, 1010, 990], [1100], 4.303),  # 2
])
def test_noise_is_the_margin_of_a_t_test(hetscope, before, after, t):
    blur = compare(hetscope, *([run_of(blur=[level] * 2) for level in side]
                               for side in (before, after)))["blur"]
    margin_ns = t * statistics.stdev(before) * math.sqrt(1 / len(before) + 1 / len(after))
    assert blur["noise_percent"] == pytest.approx(100 * margin_ns / statistics.mean(before), 0.001)
    assert blur["verdict"] == ("slower" if after[0] > before[0] else "faster")


def test_sizes_are_not_mistaken_for_noise(hetscope):
    def sweep(factor):
        made = MadeCapture()
        for size in 1000, 10000, 100000:
            for _ in range(5):
                made.command("blur", size * factor // 10, size=size)
        return [made]

    blur = compare(hetscope, sweep(10), sweep(12))["blur"]
    assert (blur["before_ns"], blur["after_ns"], blur["verdict"]) == (37000, 44400, "likely slower")


def test_more_dispatches_fail_through_the_total(hetscope):
    rows = compare(hetscope, [run_of(blur=[1000] * 5)], [run_of(blur=[1000] * 10)])
    assert rows["blur"]["verdict"] == "same" and rows["kernel time"]["after_ns"] == 10000
    result = gate(hetscope, "5%", status=1)
    assert "kernel time is 100.0% slower" in result.stderr
    assert "5 times before, and 10 after" in result.stdout


def test_missing_added_and_untimed_kernels(hetscope):
    rows = compare(hetscope, [run_of(old=[100], lost=[100], once=[100])],
                   [run_of(new=[100], lost=[None], once=[120])], "--by", "kernel")
    assert {name: (row["verdict"], row["after_ns"]) for name, row in rows.items()} == {
        "old": ("missing", None), "new": ("added", 100), "lost": ("unavailable", None),
        "once": ("unsure", 120)}
    failures = gate(hetscope, "50%", status=1).stderr
    assert "old no longer runs" in failures and "lost has no times" in failures
    gate(hetscope, "50%", "--name", "once", status=0)


def test_different_devices_are_flagged_and_never_pass(hetscope):
    save(hetscope, [run_of("Slow", blur=[1000])], [run_of("Fast\x1b[2J", blur=[10])])
    result = gate(hetscope, "5%", status=1)
    assert "different devices" in result.stdout and "different devices" in result.stderr
    assert "\x1b" not in result.stdout


def test_text_leaves_out_functions_with_a_sample_or_two(hetscope):
    def run(*names):
        made = MadeCapture()
        for number, name in enumerate(["parse"] * 20 + list(names)):
            made.sample(["main", name], (number + 1) * 1000)
        return [made]

    assert "stray" in compare(hetscope, run("stray"), run())
    text = hetscope.run("diff", "before", "after").stdout
    assert "parse" in text and "stray" not in text


def test_calls_and_functions(hetscope):
    def run(call_count, sample_count):
        made = MadeCapture()
        for number in range(call_count):
            made.call("clFinish", number * 1000, 500)
        for number, name in enumerate(["parse"] * sample_count + ["print"] * 100):
            made.sample(["main", name], (number + 1) * 1000)
        return [made]

    rows = compare(hetscope, run(40, 400), run(10, 100))
    assert {name: (row["before_ns"], row["after_ns"], row["verdict"])
            for name, row in rows.items() if row["kind"] != "total"} == {
        "clFinish": (20000, 5000, "likely faster"), "parse": (400000, 100000, "likely faster"),
        "print": (100000, 100000, "same")}
    assert rows["parse"]["noise_percent"] == pytest.approx(100 * 2 * math.sqrt(500) / 400)
    result = hetscope.run("diff", "after", "before", "--fail-above", "5%", status=1)
    assert "CPU time is 150.0% slower" in result.stderr


def test_what_one_side_did_not_record_is_unavailable(hetscope):
    sampled = run_of(blur=[1000])
    sampled.sample(["main"], 1000)
    rows = compare(hetscope, [sampled], [run_of(blur=[1000])])
    assert (rows["main"]["after_ns"], rows["main"]["verdict"]) == (None, "unavailable")
    gate(hetscope, "5%", status=0)


def test_ways_to_name_the_sides(hetscope):
    save(hetscope, [run_of(blur=[1000]), run_of(blur=[1002])], [run_of(blur=[500])])
    files = "before/0.hets", "before/1.hets", "after/0.hets"
    assert hetscope.rows("diff", *files[:2], "vs", files[2]) \
        == hetscope.rows("diff", "before", "after")
    hetscope.run("diff", files[0], files[0], "--fail-above", "0", status=0)
    assert "vs" in hetscope.run("diff", *files, status=2).stderr
    assert "same run" in hetscope.run("diff", "before", files[0], "vs", "after", status=1).stderr
    for limit in "-5%", "five", "5%%", "nan", "":
        gate(hetscope, limit, status=2)
    gate(hetscope, "5%", "--by", "function", status=1)
