"""Calls, by every way that a program can reach OpenCL. Counts come from its source."""

import glob
import shutil
import subprocess
import sys

import pytest

from support.harness import BUILD, program
from support.opencl import call_counts, record, run_alone

MANY_CALLS = {"clGetPlatformIDs": 1, "clGetDeviceIDs": 1, "clGetDeviceInfo": 10}
MOCK_DRIVER = program("opencl/libopencl_mock_driver.so")


@pytest.mark.parametrize("name", ["many_calls", "lazy", "no_plt", "fixed_address", "sanitized"])
def test_linked_program(hetscope, name):
    assert record(hetscope, name).stdout == "done\n"
    assert call_counts(hetscope) == MANY_CALLS


def test_program_that_opens_the_loader(hetscope):
    output = record(hetscope, "opens_loader").stdout
    assert output == run_alone("opens_loader").stdout and "visible before: 0" in output
    assert call_counts(hetscope) == {"clGetPlatformIDs": 1, "clGetPlatformInfo": 1}


@pytest.mark.parametrize("env", [{}, {"MOCK_TABLE": "managed"}, {"MOCK_TABLE": "two-way"},
                                 {"MOCK_TABLE": "two-way", "OLD_LOADER": "1"}])
def test_program_with_its_own_loader(hetscope, env):
    assert record(hetscope, "own_loader", MOCK_DRIVER, env=env).stdout == "Mock\n"
    assert call_counts(hetscope) == {"clGetPlatformInfo": 3}


@pytest.mark.plain_only
def test_python_program(hetscope):
    script = ("import numpy, pyopencl as cl, pyopencl.array as array\n"
              "queue = cl.CommandQueue(cl.create_some_context(False))\n"
              "print((array.to_device(queue, numpy.arange(8, dtype='f')) * 2).get().sum())")
    result = hetscope.record(sys.executable, "-c", script, env={"PYOPENCL_NO_CACHE": "1"})
    assert result.stdout == "56.0\n"
    assert hetscope.query("SELECT kind, bytes, source FROM commands") == [
        {"kind": "write", "bytes": 32, "source": "measured"},
        {"kind": "kernel", "bytes": None, "source": "measured"},
        {"kind": "read", "bytes": 32, "source": "measured"}]


def test_children_of_a_shell(hetscope):
    hetscope.record("sh", "-c", '"$0" & "$0"; wait', program("opencl/many_calls"))
    rows = hetscope.query("SELECT count(*) AS calls FROM calls GROUP BY pid")
    assert rows == [{"calls": 12}] * 2


def test_fork_closing_descriptors_and_exec_lose_and_repeat_nothing(hetscope):
    record(hetscope, "forks", program("opencl/many_calls"))
    rows = hetscope.query("SELECT count(*) AS calls, count(DISTINCT args) AS forms FROM calls "
                          "WHERE name = 'clGetPlatformInfo' GROUP BY pid, tid ORDER BY 1")
    assert [(row["calls"], row["forms"]) for row in rows] == [(20, 1), (40, 1), (40, 1)]
    assert call_counts(hetscope)["clGetDeviceInfo"] == 10


def test_many_threads_filling_their_rings(hetscope):
    record(hetscope, "many_calls", 6, 150000)
    rows = hetscope.query("SELECT count(*) AS calls, count(DISTINCT id) AS ids FROM calls "
                          "WHERE name = 'clGetDeviceInfo' GROUP BY tid")
    assert rows == [{"calls": 150000, "ids": 150000}] * 6
    assert hetscope.value("SELECT count(*) FROM gaps WHERE subject = 'opencl'") == 0


def test_extension_functions_on_one_of_two_platforms(hetscope, tmp_path):
    (tmp_path / "mock.icd").write_text(MOCK_DRIVER + "\n")
    shutil.copy(glob.glob("/etc/OpenCL/vendors/pocl*.icd")[0], tmp_path)
    result = record(hetscope, "extensions", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert result.stdout == f"{sum(number * number for number in range(13))} -34\n"
    assert hetscope.query("SELECT name, status, args FROM calls WHERE name NOT LIKE 'clGet%'"
                          "ORDER BY name") == [
        {"name": "clTerminateContextKHR", "status": -34, "args": "context=NULL"},
        {"name": "clWeighMOCK", "status": None, "args": ""}]
    assert hetscope.value("SELECT count(*) FROM objects WHERE kind = 'Platform'") == 2


def test_arguments_are_decoded_and_values_kept_only_when_asked(hetscope):
    record(hetscope, "commands")
    arguments = [row["args"] for row in hetscope.query("SELECT args FROM calls")]
    for wanted in [
        "context=Context#1, flags=CL_MEM_READ_ONLY, size=8192, host_ptr=NULL -> Buffer#2",
        "kernel=Kernel#1, arg_index=0, arg_size=8, arg_value=Buffer#1",
        "kernel=Kernel#1, arg_index=1, arg_size=4, arg_value=(not kept)",
        "context=Context#1, flags=0, image_format=[CL_RGBA, CL_FLOAT], image_desc=["
        "CL_MEM_OBJECT_IMAGE2D, width: 32, height: 16, depth: 0, array_size: 0, row_pitch: 0, "
        "slice_pitch: 0], host_ptr=NULL -> Image#3",
        "context=Context#1, svm_pointer=Svm#1",
    ]:
        assert wanted in arguments
    record(hetscope, "commands", flags=["--arg-values"])
    assert hetscope.value("SELECT count(*) FROM calls WHERE args LIKE '%=[e7 c2 5e 00]'") == 1


def test_each_call_has_its_caller(hetscope):
    record(hetscope, "commands")
    folded = hetscope.value("SELECT folded FROM calls JOIN stacks ON stacks.id = stack_id "
                            "WHERE name = 'clCreateImage'")
    assert folded.endswith("use_image")


def test_recorder_runs_from_any_folder_and_needs_only_libc(hetscope, tmp_path):
    folder = tmp_path / "a folder"
    folder.mkdir()
    for name in ["hetscope-recorder", "libhetscope-agent.so"]:
        shutil.copy(BUILD / name, folder)
    hetscope.path, reader = str(folder / "hetscope-recorder"), hetscope.path
    record(hetscope, "many_calls")
    hetscope.path = reader
    assert call_counts(hetscope) == MANY_CALLS
    listing = subprocess.check_output(["readelf", "-d", *folder.iterdir()], text=True)
    needed = {line.split("[")[1].split(".")[0] for line in listing.splitlines() if "NEEDED" in line}
    if glob.glob("/usr/lib/*/libdw-0.192.so"):  # Debian 13's, which cannot be linked statically
        needed -= {"libdw", "libelf"}
    assert needed <= {"libc", "libm", "ld-linux-x86-64", "libasan", "libubsan"}


def test_agent_exports_no_opencl_name():
    listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j",
                                       BUILD / "libhetscope-agent.so"], text=True)
    assert {name for name in listing.split() if not name.startswith("hetscope_agent_")} == {
        "__gmon_start__", "__asan_default_options"}
