"""Each rule against a real program that trips it, and one that narrowly misses."""

import os
import re
from pathlib import Path

import pytest

from support.harness import BUILD, ROOT, program

RULES = {
    "allocation-in-loop": r"8.00 KiB was allocated 19 times",
    "api-error": r"clSetKernelArg returned CL_INVALID_ARG_INDEX 2 times.*arg_index=7",
    "blocking-write": r"clEnqueueWriteBuffer blocked \d+ times",
    "deprecated": r"clEnqueueMarker, called once, .* OpenCL 1.2",
    "device-idle": r"the device had nothing to do .* in 2 gaps",
    "host-memory": r"copied .* though Buffer#2 lies in host memory",
    "leak": r"3 memory objects never released, holding 3.00 KiB: Buffer#2 was made by call (\d+), "
            r"retained by call \d+, released by call \d+$",
    "overlap": r"took turns on Queue#1 \d+ times",
    "polling": r"again \d+ times without a pause",
    "rebuild": r"Program#2 was rebuilt once",
    "redundant-sync": r"clFinish was called 30 times when an earlier wait had left nothing",
    "resend": r"Buffer#2 was sent what it already held 3 times, 192 KiB",
    "tiny-kernels": r"advance ran 2,000 times",
    "tiny-transfers": r"ran 5,000 times on 4 B",
    "work-group-size": r"16384 work-items in groups of 1,",
}


def record(hetscope, name, mode, *flags):
    return hetscope.record(program("advice/" + name.replace("-", "_")), mode,
                           flags=["--no-power", *flags])


def findings(hetscope, rule, mode):
    flags = {"resend": ["--hash-transfers", "--no-cpu"], "device-idle": []}.get(rule, ["--no-cpu"])
    record(hetscope, rule, mode, "--quiet", *flags)
    return hetscope.report("advice", "--name", rule)


def test_every_rule_is_described():
    names = re.findall(r'RULE\("([a-z-]+)"', (ROOT / "src/advice/advice.c").read_text())
    assert set(RULES) <= set(names)
    manual = (ROOT / "docs/advice.md").read_text() + (ROOT / "docs/check.md").read_text()
    assert [name for name in names if f"| `{name}` |" not in manual] == []


@pytest.mark.parametrize("rule", RULES)
def test_rule_is_tripped(hetscope, rule):
    if rule == "overlap" and os.cpu_count() < 2:
        pytest.skip("one core overlaps nothing")
    if rule == "overlap":
        findings(hetscope, rule, "trip")  # a first launch compiles, which dwarfs all else
    found = findings(hetscope, rule, "trip")
    [finding] = [row for row in found if re.search(RULES[rule], row["message"])]
    assert finding["remedy"]
    # The site is the line of the OpenCL call that the finding points to.
    name = hetscope.value(f"SELECT name FROM calls WHERE id = {finding['call_id']}")
    lines = Path(BUILD, finding["file"]).read_text().splitlines()
    assert name in "".join(lines[finding["line"] - 2:finding["line"] + 1])


@pytest.mark.plain_only
@pytest.mark.parametrize("rule", RULES)
def test_near_miss_is_not(hetscope, rule):
    found = findings(hetscope, rule, "miss")
    if rule == "device-idle":  # on a busy machine, the host may be kept off its core
        found = [row for row in found if "prepare_next_frame" in row["message"]]
    assert found == []


def test_idle_device_names_the_host_function_in_the_overview(hetscope):
    overview = " ".join(record(hetscope, "device-idle", "trip").stderr.split())
    if not hetscope.value("SELECT count(*) FROM samples"):
        pytest.skip("the CPU cannot be sampled here")
    assert re.search(r"Advice device-idle, .* computed in prepare_next_frame", overview)


def test_a_well_written_program_gets_no_warning(hetscope):
    assert "Advice" not in record(hetscope, "well-written", "miss").stderr
    assert hetscope.query("SELECT * FROM findings WHERE severity != 'info'") == []


def test_findings_are_ranked_by_time_and_the_path_adds_up(hetscope):
    record(hetscope, "overlap", "trip", "--quiet", "--hash-transfers")
    times = [row["time_ns"] for row in hetscope.report("advice")]
    assert times and times == sorted(times, reverse=True)
    parts = hetscope.report("critical-path")
    assert sum(part["share_percent"] for part in parts) == pytest.approx(100)
    # Hashing half a gigabyte is our cost, and is booked as such or hidden behind the device.
    assert {part["part"]: part["time_ns"] for part in parts}["overhead"] > 0
