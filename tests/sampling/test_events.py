"""What is sampled, where, by whom, and what is said of the rest."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from support.harness import BUILD, TIMEOUT_SECONDS, program, wait_until
from support.profiles import by
from support.sampling import QUIET, SHAPES, count, cpu_gaps, from_main, sampled_stacks

TOUCH_PAGES = """import mmap
memory = mmap.mmap(-1, 20000 * 4096)
memory.madvise(mmap.MADV_NOHUGEPAGE)
for page in range(20000): memory[page * 4096] = 1"""


@pytest.mark.parametrize("frequency", [250, 20000])
def test_frequency(hetscope, frequency):
    hetscope.record(SHAPES, "leaf", flags=[*QUIET, "--frequency", frequency, "--stack-bytes", 2048])
    [event] = hetscope.report("events")
    assert event["period"] == 10**9 // frequency
    assert event["samples"] > 0.15 * frequency * 0.6
    assert event["weight"] == event["samples"] * event["period"] <= event["count"]


def test_several_events_each_with_its_period(hetscope):
    hetscope.record(sys.executable, "-c", TOUCH_PAGES,
                    flags=[*QUIET, "--event", "Page-Faults@100", "--event", "task-clock"])
    events = by(hetscope.report("events"), "event")
    faults = events["Page-Faults"]
    assert 20000 < faults["count"] < 25000 and events["task-clock"]["samples"] > 0
    assert faults["samples"] == pytest.approx(faults["count"] / 100, abs=os.cpu_count())


@pytest.fixture
def sysfs(hetscope):
    """Sources of the kind that hardware has, which lead to the kernel's software events."""
    def add(source, files):
        for name, text in {"type": "1", **files}.items():
            path = hetscope.folder / "sys/bus/event_source/devices" / source / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
        return {"HETSCOPE_SYSFS": str(hetscope.folder / "sys")}
    return add


@pytest.mark.parametrize("name", ["loads", "cpu/mem-loads/", "cpu/mem-loads,ldlat=30/pp"])
def test_precise_loads_have_addresses(hetscope, sysfs, name):
    env = sysfs("cpu", {"format/event": "config:1,0,32-35", "format/ldlat": "config1:0-15",
                        "events/mem-loads": "event=0x1,ldlat=3"})  # bit 1: page faults
    hetscope.record(sys.executable, "-c", TOUCH_PAGES, flags=[*QUIET, "-e", f"{name}@100"], env=env)
    assert hetscope.value("select count(*) from cache_lines") > 190


@pytest.mark.parametrize("source", ["ibs_op", "ibs_fetch"])
def test_instruction_based_sources_are_found(hetscope, sysfs, source):
    name = source.replace("_", "-")
    hetscope.record(SHAPES, "leaf", flags=[*QUIET, "-e", f"{name}@1000001"], env=sysfs(source, {}))
    [event] = hetscope.report("events")
    assert (event["event"], event["period"]) == (name, 1000000) and event["samples"] > 30


@pytest.mark.parametrize("flags, status, message", [
    (["-e", "no-such-thing"], 1, "has no event 'no-such-thing'"),
    (["-e", "ibs-op"], 1, "has no event 'ibs-op'"),
    (["-e", "cpu/event=0x1ff/"], 2, "too large"),
    (["-e", "cpu/colour=1/"], 1, "no event or field 'colour'"),
    (["-e", "cpu-clock@100"], 2, "at least 10000"),
    (["-e", "cycles@5"], 2, "at least 10000"),
    (["-e", "faults@x"], 2, "whole number"),
    (["--frequency", 0], 2, "from 1 to 100000"),
    (["--cpus", "0-"], 2, "such as 0-3,8"),
    (["--cpus", "9999"], 2, "no processor 9999"),
    (["--no-cpu", "-e", "faults"], 2, "cannot go with")])
def test_refusals_come_before_the_program_runs(hetscope, sysfs, flags, status, message):
    result = hetscope.record("touch", "ran", flags=flags, status=status,
                             env=sysfs("cpu", {"format/event": "config:0-7"}))
    assert message in result.stderr
    assert sorted(os.listdir(hetscope.folder)) == ["sys"]


def test_a_preset_says_which_events_are_missing(hetscope):
    result = hetscope.record("true", flags=[*QUIET, "-e", "branches,cpu-clock"])
    present = by(hetscope.report("events"), "event")
    for name in ["instructions", "branches", "branch-misses"]:
        assert (name in present) != (f"no event '{name}'" in result.stderr)


def test_chosen_cores(hetscope):
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        pytest.skip("needs two cores")
    script = f"taskset -c {cores[0]} $0 realigned; taskset -c {cores[1]} $0 through_assembly"
    hetscope.record("sh", "-c", script, SHAPES, flags=[*QUIET, "--cpus", cores[1]])
    assert count(sampled_stacks(hetscope, "through_assembly")) > 30
    assert hetscope.query("select distinct cpu from samples") == [{"cpu": cores[1]}]


def take_a_turn(process):
    process.stdin.write("\n")
    process.stdin.flush()
    process.stdout.readline()


def test_nothing_is_sampled_while_paused(hetscope):
    with hetscope.start("record", *QUIET, "-o", "run.hets", "--paused", "--", SHAPES,
                        "until_told") as recorder:
        take_a_turn(recorder)
        recorder.send_signal(signal.SIGUSR1)
        wait_until(lambda: hetscope.value("select count(*) from waits"))
        take_a_turn(recorder)
        recorder.communicate(timeout=TIMEOUT_SECONDS)
    assert hetscope.value("select count(distinct tid) from samples") == 2
    assert 150 < count(sampled_stacks(hetscope, "leaf")) < 450


@pytest.mark.plain_only
def test_time_in_short_processes_is_owned_up_to(hetscope):
    hetscope.record("sh", "-c", "for n in $(seq 800); do /bin/true; done",
                    flags=[*QUIET, "--no-opencl", "--frequency", 500])
    [event] = hetscope.report("events")
    missed = sum(gap["count"] for gap in cpu_gaps(hetscope))
    assert missed > 50 and missed + event["samples"] == event["count"] // event["period"]


def test_losses_are_counted(hetscope):
    with hetscope.start("record", *QUIET, "-o", "run.hets", "--", SHAPES, "until_told") as recorder:
        take_a_turn(recorder)
        recorder.send_signal(signal.SIGSTOP)
        take_a_turn(recorder)
        take_a_turn(recorder)
        recorder.send_signal(signal.SIGCONT)
        recorder.communicate(timeout=TIMEOUT_SECONDS)
    [lost] = [gap["count"] for gap in cpu_gaps(hetscope) if "fell behind" in gap["reason"]]
    [event] = hetscope.report("events")
    assert lost > 100 and lost + event["samples"] > 0.9 * 900


@pytest.mark.plain_only
@pytest.mark.skipif(os.geteuid() != 0, reason="needs the right to change user")
@pytest.mark.parametrize("locked_bytes", [0, 8 << 20])
def test_an_ordinary_user_is_told_of_unsampled_kernel_time(hetscope, locked_bytes):
    if Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip() != "2":
        pytest.skip("needs perf_event_paranoid=2")
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)
        shutil.copy(BUILD / "hetscope-recorder", folder)
        shutil.copy(BUILD / "libhetscope-agent.so", folder)
        shutil.copy(SHAPES, folder)
        script = "./shapes deep; dd if=/dev/urandom of=/dev/null bs=1M count=100"
        subprocess.run(["prlimit", f"--memlock={locked_bytes}", "./hetscope-recorder", "record",
                        *QUIET, "--no-opencl", "-o", "run.hets", "--", "sh", "-c", script],
                       cwd=folder, check=True, user=61234 + bool(locked_bytes))
        shutil.copy(f"{folder}/run.hets", hetscope.folder)
    assert any(row["complete"] for row in sampled_stacks(hetscope, "leaf"))
    [gap] = [gap for gap in cpu_gaps(hetscope) if "time in the kernel" in gap["reason"]]
    assert gap["count"] > 10


@pytest.fixture
def cgroup():
    """One of our own, so that no other process is sampled."""
    for line in Path("/proc/mounts").read_text().splitlines():
        _, root, kind, *_ = line.split()
        if kind == "cgroup2" and os.geteuid() == 0 and os.access(root, os.W_OK):
            folder = Path(tempfile.mkdtemp(prefix="hetscope-test-", dir=root))
            yield folder
            wait_until(lambda: "populated 0" in (folder / "cgroup.events").read_text())
            folder.rmdir()
            return
    pytest.skip("needs the right to make a cgroup")


def wait_for_sampling(hetscope):
    wait_until(lambda: hetscope.run("report", "events", "run.hets", "--format", "csv",
                                    status=None).stdout.count("cpu-clock"))


def record_a_turn(hetscope, flags, *command):
    """Of a program that was running before."""
    with subprocess.Popen(["sh", "-c", *command], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as older:
        take_a_turn(older)
        with hetscope.start("record", *QUIET, "-o", "run.hets", *flags(older)) as recorder:
            wait_for_sampling(hetscope)
            take_a_turn(older)
            recorder.send_signal(signal.SIGINT)
            assert recorder.wait(TIMEOUT_SECONDS) == 0
    return {tuple(from_main(row) or row["frames"][-2:])
            for row in sampled_stacks(hetscope, "leaf")}


TURN = {("main", "until_told", "leaf"), ("thread_main", "leaf")}


@pytest.mark.parametrize("script, flags, paths", [
    ("exec $0 until_told", [], TURN), ("$0 until_told; true", ["--children"], TURN),
    ("$0 until_told; true", [], set())], ids=["itself", "children", "no-children"])
def test_a_running_process(hetscope, script, flags, paths):
    assert record_a_turn(hetscope, lambda older: ["--no-opencl", "--pid", older.pid, *flags],
                         script, SHAPES) == paths


def test_a_thread_that_starts_during_the_attach_is_sampled_once(hetscope):
    with subprocess.Popen([program("sampling/latecomer")], stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as older:
        assert older.stdout.readline() == "ready\n"
        with hetscope.start("record", *QUIET, "--no-opencl", "-o", "run.hets", "--pid",
                            older.pid) as recorder:
            print(recorder.pid, file=older.stdin, flush=True)
            assert older.stdout.readline() == "started\n"
            wait_for_sampling(hetscope)
            take_a_turn(older)
            assert recorder.wait(TIMEOUT_SECONDS) == 0
    assert 120 < count(sampled_stacks(hetscope, "late")) < 320  # of 200
    assert not [gap for gap in cpu_gaps(hetscope) if "attach" in gap["reason"]]


def test_a_cgroup_for_a_duration(hetscope, cgroup):
    script = f"echo $$ >{cgroup}/cgroup.procs; echo; while :; do :; done"
    with subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE) as busy:
        try:
            busy.stdout.readline()
            hetscope.run("record", *QUIET, "-o", "run.hets", "--cgroup", cgroup, "--duration", 0.5)
        finally:
            busy.kill()
    assert hetscope.query("select distinct pid from samples") == [{"pid": busy.pid}]


def test_a_cgroup_and_nothing_outside_it(hetscope, cgroup):
    script = f"""while read line; do
        $0 in_handler; echo | sh -c 'echo $$ >{cgroup}/cgroup.procs; exec $0 until_told' $0; done"""
    assert record_a_turn(hetscope, lambda _: ["--cgroup", cgroup], script, SHAPES) == TURN


def test_processes_that_were_in_a_cgroup_before(hetscope, cgroup):
    script = f"echo $$ >{cgroup}/cgroup.procs; exec $0 until_told"
    assert record_a_turn(hetscope, lambda _: ["--system", "--cgroup", cgroup], script,
                         SHAPES) == TURN


def record_without_perf(hetscope, *arguments):
    return subprocess.run([program("sampling/without_perf"), hetscope.path, "record", *QUIET, "-o",
                           "run.hets", *arguments], cwd=hetscope.folder, capture_output=True,
                          text=True, timeout=TIMEOUT_SECONDS)


def test_ptrace_serves_where_perf_events_are_refused(hetscope):
    result = record_without_perf(hetscope, "--", "sh", "-c", "$0 deep; $0 in_thread", SHAPES)
    assert result.returncode == 0 and "through ptrace" in result.stderr
    assert "through ptrace" in cpu_gaps(hetscope)[0]["reason"]
    stacks = sampled_stacks(hetscope, "leaf")
    assert count([row for row in stacks if row["complete"]]) > 0.9 * count(stacks)
    stacks = [row for row in stacks if row["complete"]]
    assert {row["frames"][-2] for row in stacks} == {"descend", "thread_main"}
    assert 0.15e9 < hetscope.value("select sum(weight) from samples") < 0.4e9


def test_ptrace_leaves_waits_signals_and_the_status_alone(hetscope):
    result = record_without_perf(hetscope, "--frequency", "20000", "--",
                                 program("sampling/fragile"))
    assert result.returncode == 7
    assert hetscope.value("select count(*) from samples") > 10


def test_a_chosen_event_is_not_replaced_by_ptrace(hetscope):
    result = record_without_perf(hetscope, "-e", "page-faults", "--", "true")
    assert result.returncode == 1 and "refuses access" in result.stderr
