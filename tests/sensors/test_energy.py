"""Energy by kernel, process and marker, worked out by hand."""

import itertools

import pytest

from support.made_capture import PID, MadeCapture

MS = 10**6


def add_counter(made, component, watts, **columns):
    """A reading every 100 ms."""
    joules = itertools.accumulate((level / 10 for level in watts), initial=0)
    made.sensor(component, "energy", "J", zip(itertools.count(0, 100 * MS), joules), **columns)


def energy(hetscope, made, *flags):
    made.save(hetscope.folder / "run.hets")
    return {(row["kind"], row["name"]): row["energy_joules"] and round(row["energy_joules"], 6)
            for row in hetscope.report("energy", *flags)}


def test_kernels_share_what_is_above_idle(hetscope):
    made = MadeCapture()
    add_counter(made, "gpu0", [50, 50, 250, 150, 90, 50], kind="gpu")
    made.command("hot", 100 * MS, 200 * MS)
    made.command("hot", 20 * MS, 300 * MS)
    made.command("cool", 60 * MS, 330 * MS)
    made.add("markers", pid=PID, tid=PID, start_ns=250 * MS, duration_ns=250 * MS, name="frame")
    assert energy(hetscope, made) == {
        ("idle", None): 30, ("kernel", "hot"): 20 + 2.5, ("kernel", "cool"): 7.5,
        ("other", None): 4, ("process", f"process ({PID})"): 30, ("marker", "frame"): 10 + 10 + 4}
    assert {row["source"] for row in hetscope.report("energy")} == {"estimated"}
    assert hetscope.report("power")[-1]["energy_joules"] == pytest.approx(30 + 22.5 + 7.5 + 4)
    assert energy(hetscope, made, "--to", "0.25")[("kernel", "hot")] == 10


def test_a_short_kernel_does_not_take_a_whole_step(hetscope):
    made = MadeCapture()
    add_counter(made, "gpu0", [50, 250, 50], kind="gpu")
    made.command("blip", 1 * MS, 150 * MS)
    assert energy(hetscope, made)[("kernel", "blip")] == 0.2


def test_a_gpu_gets_only_its_own_kernels(hetscope):
    made = MadeCapture(CL_DEVICE_PCI_BUS_INFO_KHR="0000:3b:00.0")
    add_counter(made, "gpu0", [50, 90], kind="gpu", address="0000:01:00.0")
    add_counter(made, "gpu1", [50, 70], kind="gpu", address="0000:3B:00.0")
    made.command("blur", 100 * MS, 100 * MS)
    assert energy(hetscope, made)[("kernel", "blur")] == 2
    assert [row["component"] for row in hetscope.report("energy") if row["kind"] == "kernel"] \
        == ["gpu1"]


def test_a_processor_that_never_rests_has_no_idle_figure(hetscope):
    made = MadeCapture()
    add_counter(made, "package-0", [30, 30], kind="cpu")
    for number in range(1, 21):
        made.sample(["main"], number * 10 * MS, weight_ns=10 * MS)
    assert energy(hetscope, made) == {
        ("idle", None): None, ("other", None): 6, ("process", f"process ({PID})"): 6}
    assert "never seen idle" in hetscope.run("report", "energy", "run.hets").stdout


def test_a_break_in_the_readings_is_not_bridged(hetscope):
    made = MadeCapture()
    made.sensor("gpu0", "power", "W", [(0, 100), (100 * MS, 100), (150 * MS, None),
                                       (900 * MS, 300), (1000 * MS, 100)])
    made.save(hetscope.folder / "run.hets")
    gpu = hetscope.report("power")[0]
    assert (gpu["energy_joules"], gpu["measured_ns"], gpu["peak_watts"]) == (30, 200 * MS, 300)
