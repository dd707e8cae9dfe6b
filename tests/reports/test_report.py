"""report and query on a real recording, as users run them."""

import csv
import io
import json
import os
import pty
import re
import sqlite3
import statistics
import subprocess

import pytest

from support.harness import Hetscope, program
from support.made_capture import MadeCapture

SCRIPT = """
import numpy, pyopencl as cl, sys
context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context, properties=cl.command_queue_properties.PROFILING_ENABLE)
source = '// \\x1b[2J <b>\\nkernel void twice(global int *data) { data[get_global_id(0)] *= 2; }\\n'
kernel = cl._cl._Program(context, source)
kernel._build(options=b"-DLABEL==1+1", devices=None)
kernel = cl.Kernel(kernel, "twice")
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
event = cl.enqueue_copy(queue, buffer, numpy.ones(1024, numpy.int32))
events = []
for _ in range(10):
    event = kernel(queue, (1024,), (64,), buffer, wait_for=[event])
    events.append(event)
queue.finish()
print([[e.profile.start, e.profile.end] for e in events])
try:
    cl._cl._Program(context, "kernel void broken() { missing; }")._build(options=b"", devices=None)
except cl.Error:
    pass
"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("report"))
    (hetscope.folder / "script.py").write_text(SCRIPT)
    hetscope.result = hetscope.record("/usr/bin/python3", "script.py", flags=["--no-power"],
                                      env={"PYOPENCL_NO_CACHE": "1"})
    return hetscope


def test_kernel_times_are_those_that_the_program_read_itself(recorded):
    stamps = json.loads(recorded.result.stdout)
    durations = [end - start for start, end in stamps]
    [kernel] = recorded.report("kernels")
    assert (kernel["name"], kernel["global_size"], kernel["local_size"]) == ("twice", "1024", "64")
    assert (kernel["dispatches"], kernel["total_ns"]) == (10, sum(durations))
    assert kernel["median_ns"] == int(statistics.median(durations))
    assert kernel["p99_ns"] == kernel["max_ns"] == max(durations)
    assert recorded.value("""
        SELECT count(*) FROM commands c JOIN calls ON calls.id = c.call_id
        WHERE source = 'measured' AND queued_ns BETWEEN calls.start_ns AND calls.end_ns
          AND submit_ns BETWEEN queued_ns AND c.start_ns""") == 11
    assert [(row["command_id"], row["awaited_command_id"]) for row in recorded.report("wait-lists")
            ] == [(command, command - 1) for command in range(2, 12)]


def test_api_agrees_with_sqlite_on_the_same_rows(recorded):
    database = sqlite3.connect(":memory:")
    database.execute("CREATE TABLE calls(name, duration_ns, status)")
    database.executemany("INSERT INTO calls VALUES (:name, :duration_ns, :status)",
                         recorded.report("calls"))
    expected = database.execute("""SELECT name, count(*), total(status != 0), sum(duration_ns),
                                   max(duration_ns) FROM calls GROUP BY 1 ORDER BY 4 DESC, 1""")
    assert [(row["name"], row["calls"], row["errors"], row["total_ns"], row["max_ns"])
            for row in recorded.report("api")] == expected.fetchall()


def test_filters(recorded):
    launches = recorded.report("calls", "--name", "ndrange")
    assert len(launches) == 10
    span = "--from", f"{launches[2]['start_ns']}ns", "--to", f"{launches[4]['start_ns']}ns"
    assert recorded.report("calls", "--name", "*Kernel", *span) == launches[2:5]
    assert [row["calls"] for row in recorded.report("api", "--name", "ndrange", *span)] == [3]
    pid = launches[0]["pid"]
    assert len(recorded.report("commands", "--pid", f"1,{pid}", "--name", "kernel")) == 10
    assert recorded.report("kernels", "--pid", 1) == recorded.report("api", "--tid", 1) == []
    assert [row["object"] for row in recorded.report("objects", "--name", "Event#1")] == ["Event#1"]


def test_source_and_build_log_stay_text(recorded):
    source = recorded.run("report", "program-source", "--name", "twice", "run.hets").stdout
    assert source.count("\n") == 2 and "kernel void twice" in source and "\x1b" not in source
    assert recorded.report("program-source")[0]["source"].startswith("// \x1b[2J <b>\n")
    assert [(row["status"], row["options"]) for row in recorded.report("programs")] == [
        ("success", "-DLABEL==1+1"), ("error", "")]
    log = recorded.run("report", "build-log", "run.hets").stdout
    assert "undeclared identifier 'missing'" in log


def test_overview_is_printed_by_record_and_fits_a_terminal(recorded):
    overview = recorded.run("report", "run.hets").stdout
    assert overview in recorded.result.stderr and "\x1b" not in overview
    assert re.search(r"^Kernels +twice .* 10x", overview, re.MULTILINE)
    leader, follower = pty.openpty()
    os.system(f"stty -F {os.ttyname(follower)} cols 80")
    recorded.run("report", "run.hets", stdout=follower, env={"TERM": "xterm", "NO_COLOR": ""})
    shown = os.read(leader, 65536).decode()
    os.close(leader)
    os.close(follower)
    assert "\x1b[1m" in shown
    lines = re.sub(r"\x1b\[\d+m", "", shown).splitlines()
    assert max(map(len, lines)) <= 80 and len(lines) <= 30


def test_every_view_is_a_table_with_the_same_rows(recorded):
    tables = [row["name"] for row in recorded.query("SELECT name FROM sqlite_master")]
    assert {"calls", "commands", "samples", "stacks", "readings", "findings", "gaps"} <= set(tables)
    for table in "api", "kernels", "commands", "calls", "findings", "memory", "overview":
        rows = recorded.report(table)
        assert rows and recorded.query(f"SELECT * FROM {table}") == rows


def test_several_captures_make_one_table(recorded):
    text = recorded.run("report", "kernels", "--format=csv", "run.hets", "./run.hets").stdout
    assert [(row["capture"], row["name"]) for row in csv.DictReader(io.StringIO(text))] == [
        ("run.hets", "twice"), ("./run.hets", "twice")]


def test_a_truncated_capture_says_so_everywhere(recorded):
    (recorded.folder / "cut.hets").write_bytes((recorded.folder / "run.hets").read_bytes()[:-50])
    assert "truncated" in recorded.run("report", "kernels", "cut.hets").stdout
    assert "truncated" in recorded.run("query", "--format=json", "cut.hets",
                                       "SELECT 1 FROM api").stderr
    assert recorded.value("SELECT count(*) FROM gaps WHERE subject = 'capture'", "cut.hets") == 1
    assert recorded.report("advice", "--name", "leak", capture="cut.hets") == []


@pytest.mark.parametrize("sql, message", [
    ("DELETE FROM calls", "read-only"),
    ("DROP TABLE calls", "read-only"),
    ("CREATE TEMP TABLE copy AS SELECT 1", "read-only"),
    ("ATTACH 'other.db' AS other", "read-only"),
    ("VACUUM INTO 'other.db'", "read-only"),
    ("PRAGMA writable_schema = 1", "read-only"),
    ("SELECT load_extension('other.db')", "not authorized"),
    ("SELECT 1; SELECT 2", "one SQL statement"),
    ("SELECT nothing_such FROM calls", "no such column"),
    (" ", "empty"),
])
def test_query_refuses(recorded, sql, message):
    result = recorded.run("query", "run.hets", sql, status=1)
    assert message in result.stderr and not result.stdout
    assert not (recorded.folder / "other.db").exists()


@pytest.mark.parametrize("arguments, status, message", [
    (["report"], 2, "name a capture"),
    (["report", "kernels"], 2, "name a capture"),
    (["report", "kernals", "run.hets"], 2, "there is no view 'kernals'"),
    (["report", "--pid", "1,x", "run.hets"], 2, "--pid takes numbers"),
    (["report", "--from", "2", "--to", "1", "run.hets"], 2, "later than"),
    (["report", "script.py"], 1, "not a hetscope capture"),
    (["report", "api", "missing.hets"], 1, "cannot open"),
    (["query", "run.hets"], 2, "one quoted statement"),
])
def test_wrong_input_names_its_cause(recorded, arguments, status, message):
    assert message in recorded.run(*arguments, status=status).stderr


def test_without_device_times_nothing_reads_as_zero(hetscope):
    hetscope.record(program("advice/well_written"), flags=["--no-device-times", "--no-cpu"])
    [kernel] = hetscope.report("kernels")
    assert (kernel["dispatches"], kernel["total_ns"], kernel["median_ns"]) == (20, None, None)
    assert hetscope.query("SELECT DISTINCT source, start_ns FROM commands") == [
        {"source": "unavailable", "start_ns": None}]
    assert hetscope.value("SELECT busy_ns FROM queues") is None
    assert "--no-device-times" in hetscope.run("report", "kernels", "run.hets").stdout


def test_views_are_listed_with_dashes_and_found_either_way(recorded):
    listing = recorded.run("report", "--help").stdout.split("Views:\n")[1].split("\n\n")[0]
    names = [line.split()[0] for line in listing.splitlines()]
    assert "instruction-mix" in names and not any("_" in name for name in names)
    assert recorded.report("program_source") == recorded.report("program-source")
    assert recorded.report("critical_path") == recorded.report("critical-path")


def test_source_keeps_its_final_newline(recorded):
    assert recorded.report("program-source")[0]["source"].endswith("*= 2; }\n")


def test_calls_of_several_threads_come_in_time_order(hetscope):
    hetscope.record(program("opencl/many_calls"), 4, 20000, flags=["--no-cpu"])
    rows = hetscope.report("calls")
    starts = [row["start_ns"] for row in rows]
    assert starts == sorted(starts)
    assert len({row["id"] for row in rows}) == hetscope.value("SELECT count(*) FROM calls") > 80000


def test_keep_last_counts_its_window_alone_and_is_not_called_a_pause(hetscope):
    made = MadeCapture()
    made.add("facts", name="keep_last_ns", value="10000000")
    made.add("pauses", time_ns=0, is_paused=1)
    made.add("pauses", time_ns=90_000_000, is_paused=0)
    made.command("before", 1000, 80_000_000)
    made.command("before", None, 85_000_000)
    made.command("within", 1000, 95_000_000)
    made.call("clFinish", 99_000_000, 1_000_000)
    made.end_ns = 100_000_000
    made.save(hetscope.folder / "run.hets")
    text = hetscope.run("report", "critical-path", "run.hets").stdout
    assert "--keep-last kept 10.0 ms of the run's 100 ms" in text and "paused" not in text
    assert "seen to finish" not in text
    assert [row["name"] for row in hetscope.report("kernels")] == ["within"]
    assert hetscope.value("SELECT sum(time_ns) FROM critical_path") == 10_000_000


def test_a_filter_that_leaves_nothing_says_so(recorded):
    assert "nothing passes" in recorded.run("report", "api", "--name", "zzz", "run.hets").stdout
    assert "nothing passes" not in recorded.run("report", "api", "--name", "cl", "run.hets").stdout


def test_a_call_site_without_symbols_names_its_module_once(hetscope):
    subprocess.run(["strip", "-o", hetscope.folder / "bare", program("advice/deprecated")],
                   check=True)
    hetscope.record("./bare", "trip", flags=["--no-cpu"])
    [finding, *_] = hetscope.report("advice", "--name", "deprecated")
    assert re.fullmatch(r"bare\+0x[0-9a-f]+", finding["site"])
