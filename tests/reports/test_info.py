import os
import re
import subprocess

from support.harness import program


def measurement(rows, name):
    [row] = [row for row in rows if (row["section"], row["name"]) == ("Measurements", name)]
    return row


def test_info_agrees_with_clinfo_and_the_system(hetscope):
    rows = hetscope.rows("info")
    values = {(row["section"], row["name"]): row["value"] for row in rows}
    raw = subprocess.run(["clinfo", "--raw"], capture_output=True, text=True, check=True).stdout
    for name, query in ("name", "NAME"), ("compute_units", "MAX_COMPUTE_UNITS"):
        assert values["Device 0.0", name] == re.search(rf"CL_DEVICE_{query} +(.*)", raw)[1]
    assert values["System", "processor_count"] == str(os.cpu_count())
    assert measurement(rows, "OpenCL tracing")["value"] == "available"
    assert all(row["reason"] and row["remedy"] for row in rows if row["value"] == "unavailable")


def test_info_without_a_driver_gives_the_remedy(hetscope, tmp_path):
    text = hetscope.run("info", env={"OCL_ICD_VENDORS": str(tmp_path)}).stdout
    assert re.search(r"OpenCL tracing +unavailable\n +why +the loader finds no OpenCL driver", text)


def test_info_outlives_a_driver_that_crashes(hetscope, tmp_path):
    (tmp_path / "crashing.icd").write_text(program("info/libcrashing_driver.so"))
    rows = hetscope.rows("info", env={"OCL_ICD_VENDORS": str(tmp_path)})
    assert "crashed" in measurement(rows, "OpenCL tracing")["reason"]
    assert measurement(rows, "CPU sampling")
