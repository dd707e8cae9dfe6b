"""--host, against an sshd of the test's own on loopback, with keys and a home of its own."""

import getpass
import os
import random
import shlex
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from support.harness import TIMEOUT_SECONDS, program, wait_until


class Box:
    def __init__(self, folder):
        self.folder = folder
        self.cache = folder / "my cache" / "hetscope"
        self.options = ["--host", "box", "--ssh", f"ssh -F {shlex.quote(str(folder))}/ssh_config"]

    def pretend(self, tool, answer):
        (self.folder / "bin" / tool).write_text(f"#!/bin/sh\necho {answer}\n")
        (self.folder / "bin" / tool).chmod(0o755)

    def spools(self):
        return list(self.cache.glob("capture-*.hets"))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module")
def sshd(tmp_path_factory):
    folder = tmp_path_factory.mktemp("box")
    (folder / "bin").mkdir()
    for key in "host_key", "user_key":
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key],
                       check=True)
    with socket.socket() as placeholder:
        placeholder.bind(("127.0.0.1", 0))
        port = placeholder.getsockname()[1]
    (folder / "known_hosts").write_text(f"[127.0.0.1]:{port} "
                                        + (folder / "host_key.pub").read_text())
    # Login scripts print things, and not always whole lines.
    (folder / "sshd_config").write_text(f"""
        ListenAddress 127.0.0.1:{port}
        HostKey {folder}/host_key
        AuthorizedKeysFile {folder}/user_key.pub
        PidFile none
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        PermitUserRC no
        ForceCommand printf Welcome; cd; eval "$SSH_ORIGINAL_COMMAND"
        SetEnv HOME={folder} "XDG_CACHE_HOME={folder}/my cache" PATH={folder}/bin:/usr/bin:/bin \
               POCL_CACHE_DIR={os.environ["POCL_CACHE_DIR"]}
    """)
    (folder / "ssh_config").write_text(f"""
        Host box
        HostName 127.0.0.1
        Port {port}
        User {getpass.getuser()}
        IdentityFile {folder}/user_key
        IdentitiesOnly yes
        IdentityAgent none
        UserKnownHostsFile {folder}/known_hosts
        KexAlgorithms curve25519-sha256
        BatchMode yes
    """)
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)  # sshd wants this empty folder when it is root
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", folder / "sshd_config", "-E",
                           folder / "log"]) as server:
        try:
            wait_until(lambda: server.poll() is not None or is_listening(port))
            assert server.poll() is None, (folder / "log").read_text()
            yield Box(folder)
        finally:
            server.terminate()


@pytest.fixture
def box(sshd):
    yield sshd
    for path in [*(sshd.folder / "bin").iterdir(), *sshd.spools()]:
        path.unlink()


def test_a_capture_comes_back_as_it_would_be_made_here(hetscope, box):
    command = [program("advice/tiny_kernels"), "trip"]
    assert "Saved" in hetscope.record(*command, flags=[*box.options, "--call-stacks"]).stderr
    hetscope.record(*command, output="here.hets")
    sql = "SELECT name, count(*) FROM calls GROUP BY 1 ORDER BY 1"
    assert hetscope.query(sql) == hetscope.query(sql, "here.hets") != []
    assert not hetscope.query("SELECT * FROM gaps WHERE subject = 'capture'")
    assert (hetscope.folder / "run.hets").stat().st_mode & 0o777 == 0o600
    assert not box.spools()
    [recorder] = box.cache.glob("recorder-*/hetscope-recorder")
    copied = recorder.stat().st_ino
    rows = hetscope.rows("info", *box.options)
    assert {"section": "Measurements", "name": "OpenCL tracing", "value": "available",
            "reason": None, "remedy": None} in rows
    assert recorder.stat().st_ino == copied


def test_arguments_streams_and_the_exit_status_arrive_intact(hetscope, box):
    words = ["", "a b", "it's", '"$HOME"', "`id`; *", "two\nlines", "\\", "--", "-o", "é"]
    script = 'printf "<%s>" "$PWD" "$NOTE" "$@" >&2; cat; exit 255'
    data = random.Random(1).randbytes(1_500_000).hex()
    result = hetscope.record("sh", "-c", script, "sh", *words, input=data, status=255, flags=[
        *box.options, "--quiet", "--no-cpu", "--folder", "my cache", "--env", "NOTE=$a 'b"])
    assert result.stdout == data
    assert "".join(f"<{word}>" for word in [box.cache.parent, "$a 'b", *words]) in result.stderr


@pytest.mark.parametrize("tool, answer, message", [
    ("uname", "Linux aarch64", "box is Linux on an aarch64 processor"),
    ("getconf", "glibc 2.9", "box has glibc 2.9, and this recorder needs glibc 2."),
    ("getconf", "", "box has no glibc"),
])
def test_an_unfit_machine_is_named_before_anything_runs(hetscope, box, tool, answer, message):
    box.pretend(tool, answer)
    assert message in hetscope.record("touch", "ran", flags=box.options, status=1).stderr
    assert not (box.folder / "ran").exists() and not list(hetscope.folder.iterdir())


def test_a_failure_to_start_leaves_the_old_capture(hetscope, box):
    (hetscope.folder / "run.hets").write_text("old")
    assert "not found" in hetscope.record("no-such-program", flags=box.options, status=127).stderr
    assert "cannot connect" in hetscope.record("true", flags=["--host", "box", "--ssh", "false"],
                                               status=1).stderr
    assert [path.read_text() for path in hetscope.folder.iterdir()] == ["old"]
    assert not box.spools()


def test_ctrl_c_reaches_the_program_and_the_capture_is_whole(hetscope, box):
    with hetscope.start("record", "-o", "run.hets", *box.options, "--", "sh", "-c",
                        "echo ready; exec sleep 1000", start_new_session=True) as recorder:
        assert recorder.stdout.readline() == "ready\n"
        os.killpg(recorder.pid, signal.SIGINT)
        assert recorder.wait(TIMEOUT_SECONDS) == 130
    assert hetscope.value("SELECT value FROM facts WHERE name = 'exit_signal'") == "Interrupt"


def test_a_running_process_is_recorded_until_ctrl_c(hetscope, box):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process, \
            hetscope.start("record", "--no-opencl", *box.options, "--pid", process.pid) as recorder:
        assert any("Ctrl-C ends it" in line for line in recorder.stderr)
        recorder.send_signal(signal.SIGINT)
        assert recorder.wait(TIMEOUT_SECONDS) == 0 and process.poll() is None
    assert not hetscope.query("SELECT * FROM gaps WHERE subject = 'capture'", "process-1.hets")


def test_the_program_learns_that_its_reader_has_gone(hetscope, box):
    with hetscope.start("record", "--no-cpu", *box.options, "--", "yes") as recorder:
        assert recorder.stdout.readline() == "y\n"
        recorder.stdout.close()
        assert recorder.wait(TIMEOUT_SECONDS) == 128 + signal.SIGPIPE


def test_a_dropped_connection_keeps_what_was_recorded_at_both_ends(hetscope, box):
    def call_count(capture):
        result = hetscope.run("query", "--format", "csv", capture, "SELECT count(*) FROM calls",
                              status=None)
        return int(result.stdout.split()[-1]) if result.stdout else 0

    run = shlex.join([program("advice/tiny_kernels"), "trip"])
    with hetscope.start("record", "-o", "run.hets", "--no-cpu", *box.options, "--", "sh", "-c",
                        f"{run}; read line; echo alone; {run}") as recorder:
        wait_until(lambda: call_count("run.hets"))
        [ssh] = Path(f"/proc/{recorder.pid}/task/{recorder.pid}/children").read_text().split()
        os.kill(int(ssh), signal.SIGKILL)
        assert recorder.wait(TIMEOUT_SECONDS) == 1
        message = recorder.stderr.read()
    [spool] = box.spools()
    assert "the connection was lost" in message and f"box:{spool}" in message
    wait_until(lambda: not hetscope.query("SELECT * FROM gaps WHERE subject = 'capture'", spool))
    assert 0 < call_count("run.hets") <= call_count(spool) / 2
    assert Path(f"{spool}.log").read_text() == "alone\n"


def test_a_bug_report_names_nothing_private(hetscope, tmp_path):
    vendors = tmp_path / "secret plans"
    vendors.mkdir()
    report = hetscope.run("info", "--bug-report",
                          env={"OCL_ICD_VENDORS": str(vendors), "POCL_DEVICES": "secret"}).stdout
    for private in "secret", "plans", str(Path.home()) + "/", f" {socket.gethostname()}\n":
        assert private not in report
    for needed in "glibc", "perf event paranoid", os.uname().release, "no OpenCL driver":
        assert needed in report
