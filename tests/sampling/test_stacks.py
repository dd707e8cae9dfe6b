"""Stacks of programs whose true stacks are known. A short stack may pass; a wrong one never."""

import os
import shutil
import signal
import time

import pytest

from support.harness import BUILD, program
from support.sampling import QUIET, SHAPES, count, from_main, sampled_stacks

# Samples from before the recorder first reads a thread cannot be joined, and it may come late.
JOINING_MILLISECONDS = 1000


def record(hetscope, shape, *flags, milliseconds=150):
    hetscope.record(SHAPES, shape, milliseconds, flags=[*QUIET, "--no-opencl", *flags])


def assert_path(stacks, path, least_share=1):
    complete = [row for row in stacks if row["complete"]]
    assert count(stacks) > 30 and count(complete) >= least_share * count(stacks)
    for row in complete:
        assert row["frames"][0] == "_start" and from_main(row) == path


@pytest.mark.parametrize("shape", ["realigned", "in_child"])
def test_tables_need_no_frame_pointers(hetscope, shape):
    record(hetscope, shape)
    stacks = sampled_stacks(hetscope, "leaf")
    assert_path(stacks, ["main", shape, "leaf"])
    assert not any(row["guessed"] or row["joined"] for row in stacks)


def test_a_thread_is_complete_at_its_own_start(hetscope):
    record(hetscope, "in_thread")
    stacks = sampled_stacks(hetscope, "leaf")
    assert count(stacks) > 30
    assert all(row["complete"] and row["frames"][-2] == "thread_main" for row in stacks)


@pytest.mark.parametrize("shape, is_joined", [("in_handler", 0), ("on_other_stack", 1)])
def test_through_a_signal_handler(hetscope, shape, is_joined):
    record(hetscope, shape, milliseconds=JOINING_MILLISECONDS)
    stacks = sampled_stacks(hetscope, "leaf")
    complete = [row for row in stacks if row["complete"]]
    assert count(complete) > 0.8 * count(stacks) > 30
    for row in complete:
        assert from_main(row)[:3] == ["main", shape, "interrupted"]
        assert row["frames"][-2] == "handler" and row["joined"] == is_joined


def test_out_of_the_vdso(hetscope):
    record(hetscope, "read_clock")
    modules = {row["module"]: row for row in hetscope.report("modules")}
    assert modules["[vdso]"]["self_samples"] > 10
    stacks = sampled_stacks(hetscope, "read_clock")
    assert_path(stacks, ["main", "read_clock"])
    assert count(stacks) > 0.9 * count(sampled_stacks(hetscope))


def test_a_stack_of_300_kilobytes_is_joined(hetscope):
    record(hetscope, "deep", milliseconds=JOINING_MILLISECONDS)
    stacks = sampled_stacks(hetscope, "leaf")
    assert_path(stacks, ["main", "deep", *["descend"] * 300, "leaf"], 0.8)
    assert all(row["joined"] == row["complete"] for row in stacks)


def count_turns(hetscope):
    """Of the samples in either leaf: all, those joined to their own caller, and to the other."""
    total = right = wrong = 0
    for side in ["left", "right"]:
        for row in sampled_stacks(hetscope, f"{side}_leaf"):
            total += row["samples"]
            right += row["samples"] * (row["complete"] and side in row["frames"])
            wrong += row["samples"] * (row["complete"] and side not in row["frames"])
    return total, right, wrong


@pytest.mark.parametrize("shape, least_share", [("slow_turns", 0.5), ("quick_turns", 0)])
def test_a_changing_outer_part_is_not_joined_wrongly(hetscope, shape, least_share):
    record(hetscope, shape, "--frequency", 2000)
    total, right, wrong = count_turns(hetscope)
    assert total > 300 and right >= least_share * total and wrong <= 0.05 * total


@pytest.mark.plain_only
def test_a_late_recorder_does_not_join_wrongly(hetscope):
    """While it is stopped, the outer part changes and changes back."""
    with hetscope.start("record", "-o", "run.hets", *QUIET, "--no-opencl", "--frequency", 500,
                        "--", SHAPES, "slow_turns", 1000) as recorder:
        time.sleep(0.5)  # it must have seen one change
        while recorder.poll() is None:
            for number in signal.SIGSTOP, signal.SIGCONT:
                recorder.send_signal(number)
                time.sleep(0.06)
    total, right, wrong = count_turns(hetscope)
    assert recorder.returncode == 0 and total > 300 and right > 0 and wrong <= 0.03 * total


def test_a_frame_that_the_kernel_cannot_copy(hetscope):
    record(hetscope, "untouched")
    assert_path(sampled_stacks(hetscope, "hollow"), ["main", "untouched", "hollow"], 0.5)


@pytest.mark.parametrize("routine", ["bare_pushes", "bare_aligned"])
def test_assembly_is_not_fooled_by_old_return_addresses(hetscope, routine):
    record(hetscope, "assembly", "--frequency", 4000)
    stacks = sampled_stacks(hetscope, routine)
    assert_path(stacks, ["main", "assembly", routine], 0.95)
    assert all(row["guessed"] for row in stacks if row["complete"])


def test_through_assembly(hetscope):
    record(hetscope, "through_assembly")
    assert_path(sampled_stacks(hetscope, "leaf"),
                ["main", "through_assembly", "bare_caller", "leaf"])


def test_generated_code_is_named_by_a_perf_map_written_late(hetscope):
    result = hetscope.record(program("sampling/generated"), flags=QUIET)
    os.remove(result.stdout.strip())
    assert_path(sampled_stacks(hetscope, "int Example.count(int)"),
                ["main", "int Example.count(int)"])


def test_stacks_pass_through_precompiled_libraries_of_dotnet(hetscope):
    hetscope.record(program("sampling/precompiled"), flags=QUIET)
    assert_path(sampled_stacks(hetscope, "leaf"), ["main", "[library.dll]", "leaf"])


@pytest.mark.plain_only
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_javascript(hetscope):
    script = """function inner(n) { let s = 0; for (let i = 0; i < n; i++) s += i % 7; return s; }
                function outer() { while (process.cpuUsage().user < 3e5) inner(1e6); }
                outer(); console.log(process.pid);"""
    result = hetscope.record("node", "--perf-basic-prof", "--no-turbo-inlining", "-e", script,
                             flags=QUIET)
    os.remove(f"/tmp/perf-{result.stdout.strip()}.map")
    stacks = [row for row in sampled_stacks(hetscope) if "inner" in row["frames"][-1]]
    assert count([row for row in stacks if row["complete"]]) > 0.9 * count(stacks) > 50


def test_opencl_calls_and_kernels(hetscope):
    matmul = BUILD / "matmul"
    hetscope.record(matmul, 256, flags=[*QUIET, "--call-stacks", "--frequency", 4000])
    calls = hetscope.query("select name, complete, folded from calls "
                           "left join stacks on stacks.id = stack_id")
    assert len(calls) > 20
    assert all(row["complete"] and ";main" in row["folded"] for row in calls)
    assert {row["folded"].split(";")[-1] for row in calls
            if row["name"] == "clEnqueueNDRangeKernel"} == {"run_kernel"}
    stacks = sampled_stacks(hetscope, "matmul_naive")
    assert count([row for row in stacks if row["complete"]]) > 0.9 * count(stacks) > 10
