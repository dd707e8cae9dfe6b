"""The call table against the Khronos headers."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.harness import ROOT

pytestmark = pytest.mark.plain_only

NARROW_TYPES = {"uint", "int", "bool", "enum"}


@pytest.fixture(scope="module")
def rows():
    source = subprocess.check_output(
        ["cc", "-E", "-P", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{ROOT}/src",
         ROOT / "src/api/opencl_calls.c"], text=True)
    table = source[source.index("opencl_calls[] = {"):]
    found = re.findall(r'\{\s*"(cl\w+)"[^"]*((?:"[^"]*"\s*)+)', table)
    return {name: "".join(map(json.loads, re.findall(r'"[^"]*"', text))).split()
            for name, text in found}


def prototypes(*headers):
    text = "".join(Path("/usr/include/CL", header).read_text() for header in headers)
    text = re.sub(r"/\*.*?\*/", "", text, flags=re.S)
    text = re.sub(r"\(\s*CL_CALLBACK\s*\*\s*(\w+)\)\s*\([^)]*\)", r"* \1", text)
    return {name: [] if listed.strip() == "void" else [part.strip() for part in listed.split(",")]
            for name, listed in re.findall(r"CL_API_CALL\s+(cl\w+)\s*\(([^)]*)\)", text)}


def test_every_core_function_has_a_row(rows):
    core = prototypes("cl.h", "cl_gl.h", "cl_egl.h")
    assert len(core) > 120
    assert {name for name in core if not name.endswith(("INTEL", "_t"))} - set(rows) == set()


def test_rows_have_the_parameters_of_the_headers(rows):
    declared = prototypes("cl.h", "cl_gl.h", "cl_egl.h", "cl_ext.h")
    assert len(set(rows) & set(declared)) > 150
    for name in set(rows) & set(declared):
        items = [item for item in rows[name] if not item.startswith("result:")]
        assert len(items) == len(declared[name]), name
        for item, parameter in zip(items, declared[name]):
            kind = item.split(":")[-1]
            is_pointer = "*" in parameter or "[" in parameter
            assert is_pointer or not ("[" in kind or kind in {"text", "given", "status"}), name
            assert kind not in NARROW_TYPES or not (is_pointer or "size_t" in parameter), name
            assert (kind == "status") == ("errcode_ret" in parameter), name
            assert (kind == "new.event") == bool(re.fullmatch(r"cl_event\s*\*\s*event", parameter))
