"""Attaching to programs that check their own results."""

import contextlib
import ctypes
import os
import shutil
import signal
import subprocess
import time

import pytest

from support.attaching import attach_arguments, attached, may_attach
from support.harness import TIMEOUT_SECONDS, program, wait_until
from support.opencl import call_counts, gap_reasons, go_on, reach_checkpoint, start_recording

SERVICE = program("opencl/service")
KERNELS = ("SELECT name, source, count(*) AS runs FROM commands WHERE kind = 'kernel' "
           "AND end_ns > start_ns GROUP BY 1, 2")
PTRACE_SEIZE = 0x4206
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
pytestmark = pytest.mark.skipif(not may_attach(), reason="Yama forbids attaching here")


@contextlib.contextmanager
def running(*command, **options):
    """The program must still be well afterwards, and end well."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                          **options) as process:
        try:
            reach_checkpoint(process)
            yield process
            if command[-1] == "plain":
                assert process.poll() is None
            else:
                work(process)
                process.stdin.close()
                assert process.wait(TIMEOUT_SECONDS) == 0
        finally:
            process.kill()


def timed(runs):
    return [{"name": "advance", "source": "measured", "runs": runs}]


def work(process):
    go_on(process)
    reach_checkpoint(process)


@pytest.mark.parametrize("mode", ["idle", "late"])
def test_every_call_between_attach_and_detach_twice(hetscope, mode):
    with running(SERVICE, mode) as service:
        for _ in range(2):
            with attached(hetscope, service.pid):
                work(service)
                work(service)
            work(service)
            assert call_counts(hetscope)["clEnqueueNDRangeKernel"] == 20
            assert hetscope.query(KERNELS) == timed(20)
            assert "void advance" in hetscope.run("report", "program-source", "run.hets").stdout
            assert "fetched earlier" in gap_reasons(hetscope)


def test_opencl_that_starts_later_is_left_out_where_that_was_asked(hetscope):
    with running(SERVICE, "late") as service:
        with attached(hetscope, service.pid, "--no-cpu", "--no-opencl", "--opengl"):
            work(service)
    assert call_counts(hetscope) == {}


@pytest.mark.parametrize("mode", ["busy", "unordered", "allocator", "loader", "shared"])
def test_busy_programs_come_to_no_harm(hetscope, mode):
    with running(SERVICE, mode) as service:
        for _ in range(3):
            with attached(hetscope, service.pid, "--no-cpu"):
                work(service)
                work(service)
        [row] = hetscope.query(KERNELS)
        assert row["name"] == "advance" and row["runs"] >= 10


def test_a_thread_that_never_waits_keeps_its_registers(hetscope):
    with running(SERVICE, "plain") as service:
        for _ in range(10):
            hetscope.run(*attach_arguments(service.pid, "--no-cpu", "--duration", 0))


def test_a_sleep_keeps_its_length(hetscope):
    start = time.monotonic()
    with subprocess.Popen(["sleep", "1"]) as sleeper:
        hetscope.run(*attach_arguments(sleeper.pid), status=None)
    assert sleeper.returncode == 0 and time.monotonic() - start >= 1


def test_recorder_killed_at_any_point(hetscope):
    with running(SERVICE, "unordered") as service:
        for delay_ms in [0, 1, 2, 3, 4, 6, 8, 12, 20, 50]:
            with hetscope.start(*attach_arguments(service.pid, "--no-cpu")) as recorder:
                time.sleep(delay_ms / 1000)
                recorder.kill()
            work(service)
        arguments = attach_arguments(service.pid, "--no-cpu", "--duration", 0.1)
        wait_until(lambda: hetscope.run(*arguments, status=None).returncode == 0)


def test_second_recorder_is_turned_away(hetscope):
    with running(SERVICE, "idle") as service, attached(hetscope, service.pid):
        result = hetscope.run("record", "--pid", service.pid, "--no-cpu", status=1)
        assert "already being recorded" in result.stderr
        work(service)
    assert call_counts(hetscope)["clEnqueueNDRangeKernel"] == 10


def test_attach_after_a_launched_recording_has_ended(hetscope):
    with hetscope.start("record", "--duration", 0.2, "--", SERVICE, "idle") as launcher:
        reach_checkpoint(launcher)
        while "recording has ended" not in launcher.stderr.readline():
            assert launcher.poll() is None
        pid = hetscope.value("SELECT value FROM facts WHERE name = 'pid'", "service-1.hets")
        with attached(hetscope, pid):
            work(launcher)
        launcher.communicate(timeout=TIMEOUT_SECONDS)
    assert launcher.returncode == 0
    assert hetscope.query(KERNELS) == timed(10)


def test_process_that_calls_exec_after_the_attach(hetscope):
    with running("sh", "-c", 'echo ready; read line; exec "$0" idle', SERVICE) as shell:
        with attached(hetscope, shell.pid, "--no-cpu"):
            wait_until(lambda: work(shell) or hetscope.query(KERNELS))


def test_children(hetscope):
    with running("sh", "-c", '"$0" idle; exit', SERVICE) as shell:
        with attached(hetscope, shell.pid, "--children"):
            work(shell)
    assert call_counts(hetscope)["clEnqueueNDRangeKernel"] == 10


@needs_root
def test_process_in_other_namespaces(hetscope):
    if subprocess.run(["unshare", "-mn", "true"]).returncode:
        pytest.skip("namespaces cannot be made here")
    hide_agent = f"mount --bind /dev/null {os.path.dirname(hetscope.path)}/libhetscope-agent.so"
    script = f'{hide_agent} && exec "$0" idle'
    with running("unshare", "-mn", "sh", "-c", script, SERVICE) as service:
        with attached(hetscope, service.pid):
            work(service)
    assert hetscope.query(KERNELS) == timed(10)


def test_each_refusal_has_its_message(hetscope):
    def refusal(pid):
        return hetscope.run(*attach_arguments(pid, "--no-cpu"), status=1).stderr

    assert "no such process" in refusal(2 ** 22 + 1)
    with running(SERVICE, "idle") as service:
        assert "is a thread of" in refusal(max(map(int, os.listdir(f"/proc/{service.pid}/task")),
                                               key=lambda tid: tid != service.pid))
    with subprocess.Popen(["sleep", "1000"]) as sleeper:
        try:
            sleeper.send_signal(signal.SIGSTOP)
            os.waitpid(sleeper.pid, os.WUNTRACED)
            assert "is stopped" in refusal(sleeper.pid)
            sleeper.send_signal(signal.SIGCONT)
            assert ctypes.CDLL(None).ptrace(PTRACE_SEIZE, sleeper.pid, None, None) == 0
            assert f"already traced by process {os.getpid()}" in refusal(sleeper.pid)
        finally:
            sleeper.kill()


def test_sandbox_that_would_kill_is_left_alone(hetscope):
    with running(program("opencl/sandboxed"), "kill", SERVICE, "idle") as service:
        result = hetscope.run(*attach_arguments(service.pid, "--no-cpu"), status=1)
    assert "seccomp sandbox" in result.stderr
    if "cannot be read" not in result.stderr:
        assert "for the agent's socket" in result.stderr
        with running(program("opencl/sandboxed"), "refuse", SERVICE, "idle") as service:
            with attached(hetscope, service.pid):
                work(service)
        assert hetscope.query(KERNELS) == timed(10)


@pytest.mark.parametrize("flags, message", [
    (["-m32", "-static", "-nostdlib", "-emain"], "32-bit"),
    (["-Wl,--dynamic-linker=./ld-musl-x86_64.so.1"], "another C library")])
def test_foreign_programs(hetscope, tmp_path, flags, message):
    (tmp_path / "ld-musl-x86_64.so.1").symlink_to("/lib64/ld-linux-x86-64.so.2")
    subprocess.run(["cc", *flags, "-xc", "-", "-o", "spin"], input=b"int main() { for (;;); }",
                   cwd=tmp_path, check=True)
    try:
        spinner = subprocess.Popen(["./spin"], cwd=tmp_path)
    except OSError:
        pytest.skip("this kernel runs no such program")
    with spinner:
        result = hetscope.run(*attach_arguments(spinner.pid, "--no-cpu"), status=None)
        spinner.kill()
    assert result.returncode == 1 and message in result.stderr


def test_a_program_with_thread_sanitizer_is_left_alone(hetscope, tmp_path):
    source = b"""#include <dlfcn.h>\n#include <stdio.h>
        int main() { puts(""); fflush(0); getchar(); return !dlopen("libz.so.1", RTLD_NOW); }"""
    subprocess.run(["cc", "-fsanitize=thread", "-xc", "-", "-o", "waits"], input=source,
                   cwd=tmp_path, check=True)
    with subprocess.Popen(["./waits"], cwd=tmp_path, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE) as waiter:
        try:
            if not waiter.stdout.readline():
                pytest.skip("ThreadSanitizer does not start under this kernel")
            result = hetscope.run(*attach_arguments(waiter.pid, "--no-cpu"), status=1)
            waiter.communicate(b"\n", TIMEOUT_SECONDS)
        finally:
            waiter.kill()
    assert "-fsanitize=thread" in result.stderr and waiter.returncode == 0


@pytest.mark.parametrize("attaches", [False, True])
def test_the_agent_is_one_frame_of_a_sampled_stack(hetscope, attaches):
    command = [program("opencl/many_calls"), "1", "3000000"]
    if attaches:
        with subprocess.Popen([*command, "wait"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              text=True) as process:
            reach_checkpoint(process)
            with attached(hetscope, process.pid):
                work(process)
    else:
        hetscope.record(*command)
    assert [row["function"] for row in hetscope.report("functions")
            if "hetscope-agent" in row["module"]] == ["[hetscope]"]
    stacks = [row["folded"] for row in hetscope.query(
        "SELECT folded FROM samples JOIN stacks ON stacks.id = stack_id")]
    assert any(folded.endswith(";ask;[hetscope]") for folded in stacks)
    assert not any("[hetscope];[hetscope]" in folded for folded in stacks)


def test_cpu_sampling_goes_on_without_the_agent(hetscope):
    with subprocess.Popen([program("opencl/static"), "spin"], stdout=subprocess.PIPE) as spinner:
        try:
            spinner.stdout.readline()
            result = hetscope.run(*attach_arguments(spinner.pid, "--duration", 0.5))
        finally:
            spinner.kill()
    assert "statically linked" in result.stderr
    assert hetscope.value("SELECT count(*) FROM samples") > 0


@needs_root
def test_another_users_process(hetscope, tmp_path):
    recorder = shutil.copy(hetscope.path, tmp_path)
    with subprocess.Popen(["sleep", "1000"]) as sleeper, open(recorder) as executable:
        result = subprocess.run([f"/proc/self/fd/{executable.fileno()}", "record", "--pid",
                                 str(sleeper.pid)], user=65534, cwd="/", text=True,
                                capture_output=True, pass_fds=[executable.fileno()])
        sleeper.kill()
    assert result.returncode == 1 and "another user" in result.stderr


def test_keep_last_saves_on_a_signal_and_at_the_end(hetscope):
    with start_recording(hetscope, "service", "idle", flags=["--keep-last", "1.5"]) as recorder:
        reach_checkpoint(recorder)
        time.sleep(3)  # so that the start falls out of the window
        work(recorder)
        recorder.send_signal(signal.SIGUSR2)
        assert "saved" in recorder.stderr.readline()
        assert hetscope.query(KERNELS) == timed(10)
        recorder.communicate("\n", TIMEOUT_SECONDS)
    assert hetscope.query(KERNELS) == timed(20)
    assert "clBuildProgram" not in call_counts(hetscope)


def test_markers_between_attach_and_detach_twice(hetscope):
    with running(program("profiles/markers"), "lines") as service:
        for _ in range(2):
            with attached(hetscope, service.pid):
                work(service)
                work(service)
            assert {(row["name"], row["depth"], row["count"], row["unended"])
                    for row in hetscope.report("markers")} == {
                ("line", 0, 2, 0), ("part", 1, 2, 0), ("waiting", 0, 2, 1)}
            work(service)
