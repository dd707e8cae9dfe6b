"""Power sensors, on machines made of files."""

import os
import pty
import signal

import pytest

from support.harness import BUILD
from support.sensors import NVIDIA, record_until, setting


def power(hetscope, machine, *arguments, env=None):
    rows = hetscope.rows("power", *arguments, env={**machine.env, **(env or {})})
    return {row.get("component") or row["sensor"]: row for row in rows}


def test_nested_domains_are_not_added_twice(hetscope, machine):
    counters = {machine.add_zone("0", "package-0", 7): 7 + 40_000_000,
                machine.add_zone("0:0", "core"): 25_000_000,
                machine.add_zone("0:1", "dram"): 5_000_000,
                machine.add_zone("1", "package-1"): 10_000_000,
                machine.add_zone("2", "psys"): 90_000_000}
    machine.add("class/powercap/intel-rapl-mmio:0", name="package-0", energy_uj=0)
    rows = power(hetscope, machine, "--", *setting(counters))
    assert {name: row["energy_joules"] for name, row in rows.items()} == pytest.approx({
        "package-0": 40, "package-0/core": 25, "package-0/dram": 5, "package-1": 10, "psys": 90,
        "total": 55})
    assert rows["package-0/core"]["overlap"] == "part of package-0"
    package = rows["package-0"]
    assert package["source"] == "measured"
    assert package["mean_watts"] == pytest.approx(40e9 / package["measured_ns"])


def test_a_counter_that_wraps(hetscope, machine):
    counter = machine.add_zone("0", "package-0", 997_000_000)
    rows = power(hetscope, machine, "--", *setting({counter: 4_000_000}))
    assert rows["total"]["energy_joules"] == pytest.approx(7)


def test_a_counter_that_is_reset_is_no_wrap(hetscope, machine):
    counter = machine.add_zone("0", "package-0", 100_000_000)
    package = power(hetscope, machine, "--", *setting({counter: 1}))["package-0"]
    assert package["energy_joules"] is None and "reset" in package["reason"]


def test_a_sensor_that_never_moves_is_dead_but_a_true_zero_stays(hetscope, machine):
    machine.add_zone("0", "psys")
    machine.add("class/hwmon/hwmon1", name="amdgpu", power1_average=0, freq1_input=0)
    rows = power(hetscope, machine, "--list")
    for name in "psys.energy", "psys.power", "amdgpu-1.power":
        assert rows[name]["greatest"] is None and "dead" in rows[name]["reason"]
        assert "virtual machine" in rows[name]["remedy"]
    assert rows["amdgpu-1.frequency"]["greatest"] == 0


def test_each_interface_is_read_in_its_unit(hetscope, machine):
    machine.add("class/hwmon/hwmon3", name="amdgpu", power1_average=1, power1_input=35_500_000,
                freq1_input=2_100_000_000, freq1_label="sclk", freq2_input=10**9,
                freq2_label="mclk", temp1_input=61_000)
    machine.add("class/hwmon/hwmon4", name="drivetemp", temp1_input=30_000)
    machine.add("class/thermal/thermal_zone0", type="acpitz", temp=-5_500)
    machine.add("devices/system/cpu/cpufreq/policy4", affected_cpus=4, scaling_cur_freq=3_200_000)
    machine.add("devices/system/cpu/cpufreq/policy5", affected_cpus="")
    machine.add("devices/system/cpu/cpu0/cpuidle/state1", name="C6", time=5)
    machine.add("class/power_supply/BAT0", type="Battery", status="Discharging",
                current_now=-1_500_000, voltage_now=12_000_000)
    machine.add("class/power_supply/BAT1", type="Battery", status="Charging", power_now=9)
    machine.add("class/power_supply/mouse", type="Battery", scope="Device")
    rows = power(hetscope, machine, "--list")
    assert {name: (row["greatest"], row["unit"]) for name, row in rows.items()} == {
        "amdgpu-3.power": (35.5, "W"), "amdgpu-3.sclk_frequency": (2100, "MHz"),
        "amdgpu-3.mclk_frequency": (1000, "MHz"), "amdgpu-3.temperature": (61, "C"),
        "acpitz-zone0.temperature": (-5.5, "C"), "cpu4.frequency": (3200, "MHz"),
        "cpu.idle_C6": (0, "%"), "BAT0.power": (18, "W"), "BAT1.power": (None, "W")}
    assert "charger" in rows["BAT1.power"]["remedy"]


def test_energy_from_power_readings_is_an_estimate(hetscope, machine):
    machine.add("class/hwmon/hwmon0", name="amdgpu", power1_average=20_000_000)
    total = power(hetscope, machine, "--duration", "0.1")["total"]
    assert total["source"] == "estimated" and total["peak_watts"] == pytest.approx(20)
    assert total["energy_joules"] == pytest.approx(20 * total["measured_ns"] / 1e9)


def test_a_sensor_that_vanishes(hetscope, machine):
    chip = machine.add("class/hwmon/hwmon0", name="amdgpu", power1_average=20_000_000)
    gpu = power(hetscope, machine, "--", "rm", "-r", chip)["amdgpu-0"]
    assert "No such file" in gpu["reason"]


@pytest.mark.plain_only
def test_a_stuck_sensor_holds_up_nothing_else(hetscope, machine):
    os.mkfifo(machine.add("class/thermal/thermal_zone0", type="slow") / "temp")
    machine.add("class/hwmon/hwmon0", name="amdgpu", power1_average=20_000_000)
    record_until(hetscope, machine.env, "select 1 from readings limit 1 offset 2")
    [gap] = hetscope.query("select reason from gaps where subject = 'power'")
    assert "thermal sensors did not answer" in gap["reason"]


@pytest.mark.plain_only
def test_no_permission(hetscope, machine):
    machine.add_zone("0", "package-0").chmod(0)
    hetscope.path, executable = "env", hetscope.path
    without_privilege = ["setpriv", "--bounding-set=-all"] if os.geteuid() == 0 else []
    result = hetscope.run(*without_privilege, executable, "power", "--", "true", env=machine.env)
    assert "no permission to read" in result.stderr and "run as root" in result.stderr
    assert "no power sensor" not in result.stderr


def test_a_machine_without_sensors_has_one_gap_and_no_noise(hetscope, machine):
    result = hetscope.record("true", flags=["--quiet"], env=machine.env)
    assert "power" not in result.stderr
    [gap] = hetscope.query("select * from gaps where subject = 'power'")
    assert "no power sensor" in gap["reason"] and gap["remedy"]
    [total] = hetscope.report("power")
    assert total["energy_joules"] is None and total["source"] == "unavailable"


def test_no_power_reads_nothing(hetscope, machine):
    hetscope.record("true", flags=["--no-power"], env={**machine.env, **NVIDIA})
    assert hetscope.report("sensors") == []


def test_nvidia(hetscope, machine):
    record_until(hetscope, {**machine.env, **NVIDIA},
                 "select 1 from readings where sensor = 'gpu0.energy' and value >= 50")
    gpu, total = hetscope.report("power")
    assert gpu["energy_joules"] == total["energy_joules"] >= 50 and gpu["energy_joules"] % 25 < 1e-3
    assert hetscope.query("select distinct value, unit from readings where sensor = 'gpu0.power'") \
        == [{"value": 250, "unit": "W"}]
    [band] = hetscope.report("frequencies")
    assert (band["from_megahertz"], band["time_percent"]) == (1400, 100)
    assert band["energy_joules"] > 0
    assert [span["sensor"] for span in hetscope.report("throttling")] == ["gpu0.power_throttle"]
    assert "does not offer" in hetscope.value(
        "select reason from sensors where sensor = 'gpu0.memory_frequency'")
    assert "does not offer" in hetscope.run("report", "sensors", "run.hets").stdout
    assert hetscope.query("select * from gaps where subject = 'power'") == []


@pytest.mark.parametrize("status, words", [(4, "refuses"), (9, "not running"), (18, "versions")])
def test_nvml_that_does_not_start(hetscope, machine, status, words):
    result = hetscope.run("power", "--", "true",
                          env={**machine.env, **NVIDIA, "NVML_START_STATUS": str(status)})
    assert words in result.stderr


def test_nothing_is_read_while_paused(hetscope, machine):
    hetscope.record("true", flags=["--paused"], env={**machine.env, **NVIDIA})
    assert hetscope.report("readings") == []


@pytest.mark.parametrize("executable", ["hetscope", "hetscope-recorder"])
def test_the_program_keeps_its_output_and_status(hetscope, machine, executable):
    hetscope.path = str(BUILD / executable)
    result = hetscope.run("power", "--", "sh", "-c", "echo out; exit 3", status=3, env=machine.env)
    assert result.stdout == "out\n" and "total" in result.stderr
    hetscope.run("power", "--", "./absent", status=127)
    hetscope.run("power", "--interval", "1us", status=2)


def test_live_values_on_a_terminal_until_interrupted(hetscope, machine):
    machine.add("class/hwmon/hwmon0", name="amdgpu", power1_average=42_000_000)
    screen, terminal = pty.openpty()
    with hetscope.start("power", stdout=terminal, env=machine.env) as process:
        shown = b""
        while b"amdgpu-0.power" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        while b"total" not in shown:
            shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert process.returncode == 0 and b" 42 " in shown
