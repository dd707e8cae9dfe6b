"""Thread states and waits, against what the threads measured of themselves."""

import json
import os
from pathlib import Path

import pytest

from support.harness import Hetscope, program
from support.profiles import by, line_of


def stolen_ns():
    """What a virtual machine's host has kept from its cores so far."""
    return int(Path("/proc/stat").read_text().split()[8]) * 10**9 // os.sysconf("SC_CLK_TCK")


@pytest.fixture(scope="module")
def states(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("states"))
    earlier_ns = stolen_ns()
    output = hetscope.record(program("profiles/states")).stdout
    hetscope.stolen_ns = stolen_ns() - earlier_ns
    hetscope.truth = by(map(json.loads, output.splitlines()), "name")
    hetscope.threads = by(hetscope.report("threads"), "name")
    return hetscope


@pytest.mark.parametrize("name", ["rival-1", "rival-2"])
def test_threads_on_one_core_run_or_are_ready(states, name):
    thread, truth = states.threads[name], states.truth[name]
    # A virtual machine's stolen time is in ours, and not in the kernel's account.
    assert 0.95 * truth["cpu_ns"] < thread["running_ns"] < 1.5 * truth["cpu_ns"] + states.stolen_ns
    assert thread["ready_ns"] > 0.4 * truth["cpu_ns"]
    assert thread["running_ns"] + thread["ready_ns"] + thread["blocked_ns"] >= truth["wall_ns"]
    assert thread["blocked_ns"] < thread["ready_ns"]
    # A neighbour that often takes the core also does so after the thread has read its count.
    assert thread["switches"] == pytest.approx(truth["switches"], abs=4, rel=0.1)
    assert thread["preemptions"] >= thread["switches"] - 4
    assert thread["core_changes"] == 0


def test_a_sleeper_is_blocked_where_it_sleeps(states):
    thread, truth = states.threads["sleeper"], states.truth["sleeper"]
    assert thread["blocked_ns"] > 250e6 and thread["running_ns"] < 30e6 + states.stolen_ns
    assert thread["switches"] - thread["preemptions"] >= 3
    waits = states.report("waits", "--tid", thread["tid"])
    assert sum(row["blocked_ns"] for row in waits) == thread["blocked_ns"]
    [nap] = [row for row in waits if row["function"] == "usleep"]
    assert nap["site"] == f"take_naps (states.c:{line_of('states.c', 'the nap')})"
    assert 90e6 < nap["blocked_ns"] <= truth["wall_ns"]


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
def test_core_changes(states):
    assert states.threads["hopper"]["core_changes"] == 10


def test_a_range_cuts_the_states(states):
    whole = states.threads["sleeper"]["blocked_ns"]
    parts = [by(states.report("threads", option, 0.15), "name").get("sleeper", {})
             for option in ("--to", "--from")]
    assert sum(part.get("blocked_ns", 0) for part in parts) == whole


def test_single_states_add_up_to_the_totals(states):
    rows = states.query("SELECT tid, sum(end_ns - start_ns) AS ns FROM thread_states "
                        "WHERE state = 'running' GROUP BY tid")
    assert {row["tid"]: row["ns"] for row in rows} == {
        row["tid"]: row["running_ns"] for row in states.threads.values()}
