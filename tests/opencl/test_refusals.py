"""Each thing that can go wrong has its own message."""

import os
import shutil
import stat

import pytest

from support.harness import program
from support.opencl import call_counts, gap_reasons, record


def test_missing_program_leaves_an_old_capture_alone(hetscope, tmp_path):
    (tmp_path / "run.hets").write_text("precious")
    (tmp_path / "script").write_text("#!/no/such/interpreter\n")
    assert "not found" in hetscope.record("no-such-program", status=127).stderr
    assert "not an executable" in hetscope.record("./script", status=126).stderr
    (tmp_path / "script").chmod(0o755)
    assert "interpreter" in hetscope.record("./script", status=1).stderr
    assert sorted(os.listdir(tmp_path)) == ["run.hets", "script"]
    assert (tmp_path / "run.hets").read_text() == "precious"


def test_output_is_checked_before_the_program_runs(hetscope, tmp_path):
    for path, message in [("absent/run.hets", "cannot write absent/run.hets"),
                          ("/dev/full", "No space left"), (".", "Is a directory")]:
        assert message in hetscope.record("touch", "ran", output=path, status=1).stderr
    (tmp_path / "old.hets").touch()
    assert "--force" in hetscope.run("record", "-o", "old.hets", "touch", "ran", status=1).stderr
    assert os.listdir(tmp_path) == ["old.hets"]


def test_closed_stderr_stays_closed_and_out_of_the_capture(hetscope):
    hetscope.record("sh", "-c", "! test -e /proc/$$/fd/2", preexec_fn=lambda: os.close(2))
    assert "exit status 0" in hetscope.run("report", "run.hets").stdout


def test_captures_are_numbered_and_private(hetscope, tmp_path):
    for _ in range(2):
        hetscope.run("record", "true")
    assert sorted(os.listdir(tmp_path)) == ["true-1.hets", "true-2.hets"]
    assert stat.S_IMODE((tmp_path / "true-2.hets").stat().st_mode) == 0o600


def test_environment_stays_out_of_the_capture(hetscope):
    record(hetscope, "many_calls", env={"SECRET": "hunter2", "POCL_DEVICES": "pthread"})
    facts = str(hetscope.query("SELECT * FROM facts"))
    assert "pthread" in facts and "hunter2" not in facts


def test_no_driver(hetscope, tmp_path):
    result = record(hetscope, "many_calls", env={"OCL_ICD_VENDORS": str(tmp_path)}, status=99)
    assert "found no OpenCL driver" in result.stderr
    assert hetscope.query("SELECT name, status FROM calls") == [
        {"name": "clGetPlatformIDs", "status": -1001}]


def test_no_opencl_call(hetscope):
    assert "made no OpenCL call" in hetscope.record("true").stderr
    assert "OpenCL" not in record(hetscope, "many_calls", flags=["--no-opencl"]).stderr
    assert call_counts(hetscope) == {}


def test_static_program(hetscope):
    result = record(hetscope, "static")
    assert result.stdout == "hello\n" and "statically linked" in result.stderr


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_setuid_program(hetscope, tmp_path):
    path = shutil.copy("/bin/true", tmp_path)
    os.chown(path, 65534, 65534)
    os.chmod(path, 0o4755)
    if os.statvfs(path).f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores setuid")
    assert "is setuid" in hetscope.record(path).stderr


def test_driver_that_cannot_be_hooked(hetscope):
    result = record(hetscope, "own_loader", program("opencl/libopencl_mock_driver.so"),
                    env={"MOCK_TABLE": "none"})
    assert result.stdout == "no table\n"
    assert "mock_driver.so was loaded but could not be hooked" in result.stderr


def test_loader_that_came_unannounced(hetscope):
    record(hetscope, "gprof")
    assert call_counts(hetscope) or "could not be hooked" in gap_reasons(hetscope)
