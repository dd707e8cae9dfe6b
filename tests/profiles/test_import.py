"""Recordings by perf: from real hardware, fresh from the installed perf, and damaged."""

import collections
import os
import stat
import struct
import subprocess
from pathlib import Path

import pytest

from support.harness import ROOT, program
from support.profiles import (PerfStream, by, needs_perf, perf, perf_counts,
                              within_sampling_error)

RECORDINGS = Path(os.environ.get("HETSCOPE_PERF_DATA", ROOT.parent / "shared" / "perf-data"))
needs_recordings = pytest.mark.skipif(
    not RECORDINGS.is_dir(), reason="set HETSCOPE_PERF_DATA to perf_data_converter's test data")
SPLIT = program("profiles/split")

# As `perf script` counts them.
COUNTS = {
    "singleprocess-3.4": {"cycles": 14, "instructions": 14, "cache-references": 12,
                          "cache-misses": 11, "branches": 13, "branch-misses": 13},
    "hw_and_sw-3.4": {"cycles": 207, "cpu-clock": 4734},
    "callgraph-3.8": {"cycles": 1768},
    "hybrid_topology": {"cpu_core/cycles/": 7},
    "lost_samples-4.4": {"cycles": 97, "instructions": 80, "branch-instructions": 14},
    "weight_struct": {"MEM_TRANS_RETIRED.LOAD_LATENCY:ldlat=64:precise=2:mh:mg:pinned": 14},
}


def import_recording(hetscope, name):
    hetscope.run("import", RECORDINGS / f"perf.data.{name}", "-o", "run.hets")


def counts_by_event(hetscope):
    rows = hetscope.query("SELECT event, count(*) AS count FROM samples GROUP BY event")
    return {row["event"]: row["count"] for row in rows}


def assert_same_samples_as_perf(hetscope, path):
    script = perf(hetscope.folder, "script", "-f", "-i", path, "-F", "tid,time", "--ns", "-G")
    theirs = sorted((int(time.strip(":").replace(".", "")), int(tid))
                    for tid, time, *_ in map(str.split, script.splitlines()))
    ours = hetscope.query("SELECT time_ns, tid FROM samples ORDER BY 1, 2")
    origin_ns = theirs[0][0] - ours[0]["time_ns"]
    assert [(row["time_ns"] + origin_ns, row["tid"]) for row in ours] == theirs


@needs_recordings
@pytest.mark.parametrize("name", COUNTS)
def test_counts_from_real_hardware(hetscope, name):
    import_recording(hetscope, name)
    assert counts_by_event(hetscope) == COUNTS[name]
    assert stat.S_IMODE((hetscope.folder / "run.hets").stat().st_mode) == 0o600


@needs_recordings
@needs_perf
def test_modules_of_a_whole_system_equal_perfs(hetscope):
    import_recording(hetscope, "callgraph-3.8")
    path = RECORDINGS / "perf.data.callgraph-3.8"
    assert_same_samples_as_perf(hetscope, path)
    ours = collections.Counter()
    for row in hetscope.report("modules"):
        ours[row["module"]] += row["self_samples"]
    theirs = perf_counts(hetscope.folder, path, "dso")
    assert ours["[kernel]"] == theirs["[kernel.kallsyms]"]
    for name in ("chrome", "libpthread-2.15.so", "libc-2.15.so"):
        assert ours[name] == theirs[name]


@needs_recordings
def test_losses_are_gaps(hetscope):
    import_recording(hetscope, "lost_samples-4.4")
    assert hetscope.value("SELECT sum(count) FROM gaps WHERE subject = 'cpu'") == 2
    assert "note:" in hetscope.run("report", "functions", "run.hets").stdout


@needs_recordings
@needs_perf
def test_precise_loads_equal_perfs(hetscope):
    import_recording(hetscope, "weight_struct")
    script = perf(hetscope.folder, "script", "-f", "-i", RECORDINGS / "perf.data.weight_struct",
                  "-F", "addr,data_src,weight").splitlines()
    latencies = [int(line.split()[-1]) for line in script]
    lines = hetscope.report("cache_lines")
    assert {row["address"] % 2**64 for row in lines} == {
        int(line.split()[0], 16) & -64 for line in script}
    assert lines[0]["max_cycles"] <= max(latencies) == max(row["max_cycles"] for row in lines)
    levels = by(hetscope.report("cache_levels"), "level")
    assert sum(row["mean_cycles"] * row["samples"] for row in levels.values()) == pytest.approx(
        sum(latencies))
    for level, spelling in [("L1", "LVL L1 "), ("fill buffer", "LVL LFB"), ("L3", "LVL L3 ")]:
        assert levels[level]["samples"] == sum(spelling in line for line in script)


@needs_perf
@pytest.mark.parametrize("options", ["", "-g", "--call-graph dwarf", "--call-graph dwarf -z",
                                     "-g -o -", "-g -z -o -", "-e page-faults/period=1/"])
def test_fresh_recordings(hetscope, options):
    command = ["record", "-e", "cpu-clock/freq=4000/", *options.split(), SPLIT, 150]
    if "-o -" in options:
        copy = hetscope.folder / "perf.data"
        copy.write_bytes(perf(hetscope.folder, *command, text=False))
        with subprocess.Popen(["cat", copy], stdout=subprocess.PIPE) as cat:
            hetscope.run("import", "-", "-o", "run.hets", stdin=cat.stdout)
    else:
        perf(hetscope.folder, *command)
        hetscope.run("import", "perf.data", "-o", "run.hets")
    assert_same_samples_as_perf(hetscope, "perf.data")
    functions = by(hetscope.report("functions"), "function")
    count = sum(row["self_samples"] for row in functions.values())
    if "page-faults" not in options:
        theirs = perf_counts(hetscope.folder, "perf.data", "symbol")
        for name in ("light", "heavy", "shared"):
            assert functions[name]["self_samples"] == theirs[name]
    if "-g" in options:
        assert functions["recurse"]["total_percent"] == within_sampling_error(25, count)


@needs_perf
def test_switches_without_cores_leave_core_changes_unknown(hetscope):
    perf(hetscope.folder, "record", "-N", "-e", "cpu-clock", "--switch-events",
         program("profiles/states"))
    hetscope.run("import", "perf.data", "-o", "run.hets")
    threads = by(hetscope.report("threads"), "name")
    assert threads["sleeper"]["blocked_ns"] > 250e6
    assert threads["hopper"]["core_changes"] is None


def test_another_boot_s_kernel_is_named_from_perfs_copy_of_its_symbols(hetscope):
    listed, recorded = 0xffffffff81000000, 0xffffffff9a600000
    folder = hetscope.folder / ".debug/.build-id/ab" / ("ab" * 19)
    folder.mkdir(parents=True)
    (folder / "kallsyms").write_text("".join(
        f"{listed + offset:x} T {name}\n"
        for offset, name in [(0, "_text"), (0x100, "first"), (0x200, "second"), (0x300, "last")]))
    stream = PerfStream()
    event = stream.event(1, 0)
    in_kernel, with_build_id = 1, 1 << 14
    stream.add(10, struct.pack("<iIQQQB3x20sII", -1, 0, recorded, 0x1000, recorded, 20,
                               b"\xab" * 20, 5, 0) + b"[kernel.kallsyms]_text\0",
               flags=in_kernel | with_build_id)
    for offset in (0x1ff, 0x200, 0x210):
        stream.add(9, struct.pack("<QQIIQQ", event, recorded + offset, 7, 7, offset, 1000),
                   flags=in_kernel)
    (hetscope.folder / "made.data").write_bytes(stream.data)
    hetscope.run("import", "made.data", "-o", "run.hets", env={"HOME": str(hetscope.folder)})
    assert {row["function"]: row["self_samples"] for row in hetscope.report("functions")} \
        == {"first": 1, "second": 2}


@needs_perf
def test_a_rebuilt_binary_is_named_from_perfs_copy_or_not_at_all(hetscope):
    for level in ("-O2", "-O0"):
        subprocess.run(["cc", level, ROOT / "tests/programs/profiles/split.c", "-o", "split"],
                       cwd=hetscope.folder, check=True)
        if level == "-O2":
            perf(hetscope.folder, "record", "-e", "cpu-clock:u", "./split", 50)
    command = ("import", "perf.data", "-o", "run.hets", "--force")
    hetscope.run(*command, env={"HOME": hetscope.folder})
    assert hetscope.report("functions")[0]["function"] == "[split]"
    (hetscope.folder / "build-ids").rename(hetscope.folder / ".debug")
    hetscope.run(*command, env={"HOME": hetscope.folder})
    assert "heavy" in by(hetscope.report("functions"), "function")


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recording")
    perf(folder, "record", "-e", "cpu-clock", "-g", SPLIT, 50)
    return (folder / "perf.data").read_bytes()


def overwrite(data, offset, replacement):
    return data[:offset] + replacement + data[offset + len(replacement):]


def first_record(data):
    return struct.unpack_from("<Q", data, 40)[0]


DAMAGE = {
    "empty": (lambda data: b"", "not a perf recording"),
    "text": (lambda data: b"cycles 14\n" * 9, "not a perf recording"),
    "big-endian": (lambda data: data[7::-1] + data[8:], "big-endian"),
    "cut header": (lambda data: data[:40], "cut short"),
    "cut records": (lambda data: data[:first_record(data) + 999], "cut short"),
    "empty record": (lambda data: overwrite(data, first_record(data) + 6, bytes(2)), "size of 0"),
    "huge events": (lambda data: overwrite(data, 32, b"\xff" * 8), "damaged"),
    "sizeless events": (lambda data: overwrite(data, 16, bytes(8)), "damaged"),
}


@needs_perf
@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_refused_and_the_old_capture_stays(hetscope, recording, kind):
    damage, message = DAMAGE[kind]
    (hetscope.folder / "bad.data").write_bytes(damage(recording))
    (hetscope.folder / "run.hets").write_text("earlier")
    assert message in hetscope.run("import", "bad.data", "-o", "run.hets", "--force",
                                   status=1).stderr
    assert sorted(os.listdir(hetscope.folder)) == ["bad.data", "run.hets"]
    assert (hetscope.folder / "run.hets").read_text() == "earlier"


@needs_perf
def test_what_a_killed_perf_left_is_imported(hetscope, recording):
    start, size = struct.unpack_from("<QQ", recording, 40)
    unfinished = overwrite(recording, 48, bytes(8))[:start + size - 99]
    (hetscope.folder / "perf.data").write_bytes(unfinished)
    hetscope.run("import", "perf.data", "-o", "run.hets")
    assert counts_by_event(hetscope)["cpu-clock"] > 50
    assert "did not finish" in hetscope.run("report", "functions", "run.hets").stdout


def test_the_recording_itself_is_never_replaced(hetscope):
    (hetscope.folder / "perf.data").write_text("precious")
    hetscope.run("import", "perf.data", "-o", "./perf.data", "--force", status=2)


def test_losses_that_perf_tells_twice_count_once(hetscope):
    stream = PerfStream()
    stream.sample(stream.event(0, 0, read_format=1 << 4), 0x1000)
    stream.add(2, struct.pack("<QQ", 1, 500))
    stream.add(13, struct.pack("<Q", 580))
    stream.import_into(hetscope)
    assert hetscope.value("SELECT sum(count) FROM gaps WHERE subject = 'cpu'") == 580


def test_ratios_by_function(hetscope):
    stream = PerfStream()
    cycles, instructions = stream.event(0, 0), stream.event(0, 1, "instructions:pp")
    branches, misses = stream.event(0, 4, "branch-instructions"), stream.event(0, 5)
    stream.event(0, 2, "cache-references:u"), stream.event(0, 3, "cache-misses:k")
    stream.map(0x1000, "/absent/quick")
    stream.map(0x2000, "/absent/slow")
    for event, quick, slow in [(cycles, 10, 40), (instructions, 30, 10), (branches, 8, 4),
                               (misses, 0, 1), (5, 1, 1), (6, 1, 1)]:
        for ip in [0x1000] * quick + [0x2000] * slow:
            stream.sample(event, ip)
    stream.import_into(hetscope)
    assert {(row["function"], row["ratio"]): row["value"] for row in hetscope.report("ratios")} == {
        ("(all)", "ipc"): 0.8, ("[quick]", "ipc"): 3, ("[slow]", "ipc"): 0.25,
        ("(all)", "branch-miss-rate"): 100 / 12, ("[quick]", "branch-miss-rate"): 0,
        ("[slow]", "branch-miss-rate"): 25,
        ("(all)", "branch-mpki"): 25, ("[quick]", "branch-mpki"): 0, ("[slow]", "branch-mpki"): 100}
    top = hetscope.report("functions", "--event", "instructions")[0]
    assert (top["function"], top["self_percent"], top["self_ns"]) == ("[quick]", 75, None)


def test_latency_and_misses_by_cache_line(hetscope):
    stream = PerfStream()
    loads = stream.event(4, 0x1cd, "loads", stream.ADDRESS | stream.WEIGHT | stream.DATA_SOURCE)
    stream.map(0x1000, "/absent/walk")
    load_hit = 0x02 | 0x02 << 5
    from_l1, from_ram = load_hit | 0x08 << 5, load_hit | 0x80 << 5
    for tid, address, cycles, source in [(7, 0x8000, 4, from_l1), (8, 0x803f, 296, from_ram),
                                         (7, 0x8040, 100, from_ram)]:
        stream.sample(loads, 0x1000, tid=tid, address=address,
                      rest=struct.pack("<QQ", cycles, source))
    stream.import_into(hetscope)
    columns = ("address", "threads", "mean_cycles", "latency_percent", "miss_percent")
    assert [tuple(map(row.get, columns)) for row in hetscope.report("cache_lines")] == [
        (0x8000, 2, 150, 75, 50), (0x8040, 1, 100, 25, 100)]
    [place] = hetscope.report("accesses")
    assert (place["loads"], place["max_cycles"], place["tlb_miss_percent"]) == (3, 296, None)


def test_instruction_based_samples(hetscope):
    stream = PerfStream()
    operations = stream.event(11, 0, "ibs_op//", stream.RAW)
    stream.map(0x1000, "/absent/walk")
    # AMD's IbsOpData and IbsOpData3, and in the latter the valid bit of the linear address.
    branch, mispredicted, load, cache_miss, has_address = 1 << 37, 1 << 36, 1, 1 << 7, 1 << 17
    for data, data3 in [(branch, 0), (branch | mispredicted, 0), (0, load | has_address),
                        (0, load | has_address | cache_miss | 300 << 32)]:
        raw = struct.pack("<I7Q", 0, 0, 0x1000, data, 0, data3, 0x8008, 0)
        stream.sample(operations, 0x1000, rest=struct.pack("<I", len(raw)) + raw)
    stream.import_into(hetscope)
    [place] = hetscope.report("accesses")
    columns = ("samples", "loads", "miss_percent", "max_cycles", "branches", "mispredicted")
    assert tuple(map(place.get, columns)) == (4, 2, 50, 300, 2, 1)
    assert [row["address"] for row in hetscope.report("cache_lines")] == [0x8000]
