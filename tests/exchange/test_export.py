"""Exports, each read by somebody else's program."""

import gzip
import json
import re
import sqlite3
import stat
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.harness import BUILD
from support.made_capture import PID, PROGRAM, MadeCapture

FORMATS = ["chrome", "pprof", "folded", "sqlite"]
FLAME_GRAPH = "/usr/share/perl5/Devel/NYTProf/flamegraph.pl"
HOSTILE = '=1+1 "q" \\ <b>;\n\x1b[31m\xff\'); DROP TABLE calls;--'


def read_with(script, path):
    return json.loads(subprocess.check_output(["node", Path(__file__).parent / script, path]))


def export(hetscope, made, to, *flags):
    made.save(hetscope.folder / "run.hets")
    hetscope.run("export", "run.hets", "--to", to, "-o", to, "--force", *flags)
    return hetscope.folder / to


def scene(name="blur"):
    made = MadeCapture(device=f"{name} device")
    made.add("thread_names", pid=PID, tid=PID, name=f"{name} thread")
    made.add("markers", pid=PID, tid=PID, start_ns=500, duration_ns=9000, name=f"{name} marker")
    made.command(name, 5000, start_ns=1200)
    made.command("sharpen", 5000, start_ns=2200)
    made.command("clEnqueueReadBuffer", 1001, start_ns=8200, kind="read")
    for time_ns, names in (1000, []), (2000, [name]), (3000, [name]), (9000, ["load"]):
        made.sample(["main", *names], time_ns, folder="/home/ada/secret plan")
    made.sensor("gpu0", "power", "W", [(0, 50), (4000, 75.5), (9000, 60)])
    return made


def test_chrome_has_nested_slices_lanes_and_arrows(hetscope):
    path = export(hetscope, scene(), "chrome")
    trace = read_with("read_trace.js", path)
    assert trace["tracks"] == {
        "blur thread": [["blur marker", 500, 9000, ["clEnqueueNDRangeKernel", 1000, 100],
                         ["clEnqueueNDRangeKernel", 2000, 100],
                         ["clEnqueueReadBuffer", 8000, 100]]],
        "Queue#1": [["blur", 1200, 5000], ["clEnqueueReadBuffer", 8200, 1001]],
        "Queue#1, lane 2": [["sharpen", 2200, 5000]],
        f"CPU samples of blur thread {PID}": [["main", 0, 3000, ["blur", 1000, 2000]],
                                              ["main", 8000, 1000, ["load", 8000, 1000]]]}
    assert sorted(trace["arrows"]) == [["clEnqueueNDRangeKernel", "blur"],
                                       ["clEnqueueNDRangeKernel", "sharpen"],
                                       ["clEnqueueReadBuffer", "clEnqueueReadBuffer"]]
    assert [(event["name"], event["ts"], event["args"]["value"])
            for event in json.loads(path.read_text())["traceEvents"] if event["ph"] == "C"] \
        == [("gpu0.power (W)", 0, 50), ("gpu0.power (W)", 4, 75.5)]


def test_chrome_gives_any_number_of_overlapping_commands_a_lane_each(hetscope):
    made = MadeCapture()
    for number in range(1, 101):
        made.command("step", 10**6, start_ns=number * 1000)
    events = json.loads(export(hetscope, made, "chrome").read_text())["traceEvents"]
    assert len({event["tid"] for event in events if event["name"] == "step"}) == 100


def test_chrome_starts_no_two_commands_together_on_one_lane(hetscope):
    """Perfetto ties an arrow to the innermost slice at its time."""
    made = MadeCapture()
    made.command("instant", 0, start_ns=5000)
    made.command("next", 1000, start_ns=5000)
    events = json.loads(export(hetscope, made, "chrome").read_text())["traceEvents"]
    ends = [(event["tid"], event["ts"]) for event in events if event["ph"] == "f"]
    assert len(set(ends)) == 2 and len({time for _, time in ends}) == 1


def test_chrome_writes_the_outer_of_slices_that_begin_together_first(hetscope):
    """Perfetto 47 sorts by time alone, and nests the rest as it comes."""
    made = MadeCapture()
    for turn, names in enumerate(["abc", "ab", "abd", "aef", "ae", "a"], 1):
        made.sample(list(names), 1000 * turn)
    events = json.loads(export(hetscope, made, "chrome").read_text())["traceEvents"]
    slices = [(event["ts"], event["name"], event["dur"]) for event in events if event["ph"] == "X"]
    assert sorted(slices, key=lambda slice: slice[0]) \
        == [(0, "a", 6), (0, "b", 3), (0, "c", 1), (2, "d", 1), (3, "e", 2), (3, "f", 1)]


def test_chrome_keeps_the_outer_255_frames_of_a_deeper_stack(hetscope):
    made = MadeCapture()
    made.sample([f"f{depth}" for depth in range(300)], 1000)
    events = json.loads(export(hetscope, made, "chrome").read_text())["traceEvents"]
    assert [event["name"] for event in events if event["ph"] == "X"] \
        == [f"f{depth}" for depth in range(255)]


def test_chrome_tells_of_what_is_missing(hetscope):
    made = scene()
    made.command("unfinished", None)
    made.call("clFinish", 20000, None)
    made.end_ns = 30000
    made.add("gaps", subject="opencl", reason="calls were dropped", count=5)
    made.save(hetscope.folder / "run.hets")
    result = hetscope.run("export", "run.hets", "--to", "chrome")
    trace = json.loads(result.stdout)
    assert "calls were dropped" in result.stderr and len(trace["otherData"]["notes"]) == 2
    [stuck] = [event for event in trace["traceEvents"] if event["name"] == "clFinish"]
    assert (stuck["dur"], stuck["args"]["status"]) == (10, "never returned")


def test_a_part_of_a_capture_has_no_loose_arrows(hetscope):
    path = export(hetscope, scene(), "chrome", "--from", "1500ns", "--until", "7us")
    trace = read_with("read_trace.js", path)
    assert trace["tracks"]["Queue#1"] == [["blur", 1200, 5000]]
    assert trace["arrows"] == [["clEnqueueNDRangeKernel", "sharpen"]]


def test_pprof(hetscope):
    profile = read_with("read_pprof.js", export(hetscope, scene(), "pprof"))
    file = "/home/ada/secret plan/main.c"
    assert profile == {
        "types": [["samples", "count"], ["cpu", "nanoseconds"]],
        "modules": ["/home/ada/secret plan/program"],
        "samples": [{"stack": [["main", file, 10]], "values": [1, 1000]},
                    {"stack": [["blur", file, 20], ["main", file, 10]], "values": [2, 2000]},
                    {"stack": [["load", file, 30], ["main", file, 10]], "values": [1, 1000]}]}


def test_pprof_names_the_program_first(hetscope):
    made = MadeCapture()
    made.sample(["main"], 1000)
    made.add("modules", id=2, path="/lib/libc.so.6")
    made.add("frames", id=2, module=2, address=16)
    made.add("stack_nodes", id=2, parent=1, frame=2, marks=1)
    made.add("cpu_samples", time_ns=2000, pid=PID, tid=PID, event=1, weight=1000, stack=2)
    made.end_ns = 3000
    profile = read_with("read_pprof.js", export(hetscope, made, "pprof", "--from", "1500ns"))
    assert profile["modules"] == ["/home/ada/program", "/lib/libc.so.6"]


def flame_graph(path):
    picture = ElementTree.fromstring(subprocess.check_output(["perl", FLAME_GRAPH, path]))
    titles = (re.fullmatch(r"(.*) \(([\d,]+) samples.*", title.text)
              for title in picture.iter("{http://www.w3.org/2000/svg}title"))
    return {title[1]: int(title[2].replace(",", "")) for title in titles}


def test_folded(hetscope):
    assert flame_graph(export(hetscope, scene(), "folded")) \
        == {"all": 4, "main": 4, "blur": 2, "load": 1}


def test_sqlite_answers_as_query_does(hetscope):
    database = sqlite3.connect(export(hetscope, scene(), "sqlite"))
    database.row_factory = sqlite3.Row
    assert database.execute("pragma integrity_check").fetchone()[0] == "ok"
    for table in "calls", "commands", "samples", "stacks", "readings", "kernels":
        rows = [dict(row) for row in database.execute(f"select * from {table}")]
        assert rows and rows == hetscope.query(f"select * from {table}")
    for table in "metrics", "findings", "gaps", "notes":
        database.execute(f"select * from {table}")


def test_a_real_recording(hetscope):
    hetscope.record(BUILD / "matmul", flags=["--call-stacks"])
    for to in FORMATS:
        hetscope.run("export", "run.hets", "--to", to, "-o", to)
        hetscope.run("export", "run.hets", "--to", to, "-o", "redacted", "--redact", "--force")
        redacted = (hetscope.folder / "redacted").read_bytes()
        redacted = gzip.decompress(redacted) if to == "pprof" else redacted
        for private in str(BUILD.parent), "/usr/", "get_global_id":
            assert private.encode() not in redacted
    trace = read_with("read_trace.js", hetscope.folder / "chrome")
    commands = hetscope.query("select calls.name as call, commands.name from commands "
                              "join calls on calls.id = call_id")
    assert sorted(trace["arrows"]) == sorted(list(row.values()) for row in commands)
    samples = hetscope.query("select count(*) as count, sum(weight) as weight from samples")[0]
    assert flame_graph(hetscope.folder / "folded")["all"] == samples["count"]
    profile = read_with("read_pprof.js", hetscope.folder / "pprof")
    assert sum(sample["values"][1] for sample in profile["samples"]) == samples["weight"]


def test_hostile_names_stay_text(hetscope):
    made = scene(HOSTILE)
    paths = {to: export(hetscope, made, to) for to in FORMATS}
    as_unicode = HOSTILE.replace("\xff", "\ufffd")
    assert read_with("read_trace.js", paths["chrome"])["tracks"]["Queue#1"][0][0] == as_unicode
    spelled = as_unicode.replace("\n", "\\n").replace("\x1b", "\\u001b")
    assert read_with("read_pprof.js", paths["pprof"])["samples"][1]["stack"][0][0] == spelled
    assert paths["folded"].read_text().splitlines() \
        == ["main 1", f"main;{spelled.replace(';', ':')} 2", "main;load 1"]
    assert b"\x1b" not in paths["chrome"].read_bytes()
    database = sqlite3.connect(paths["sqlite"])
    database.text_factory = bytes
    assert database.execute("select name from commands where id = 1").fetchall() \
        == [(HOSTILE.encode("latin-1"),)]
    assert database.execute("select count(*) from calls").fetchall() == [(3,)]


@pytest.mark.parametrize("to", FORMATS)
def test_redacting_leaves_out_sources_and_paths(hetscope, to):
    made = scene()
    made.add("facts", name="command", value="program --key=secret")
    made.add("facts", name="host", value="secret")
    made.add("gaps", subject="cpu", reason="/home/ada/my secret plan/a.so has no symbols")
    made.add("source_texts", file=1, text="int secret;\n" * 50)
    made.add("objects", process=1, kind=PROGRAM, number=1, name="source")
    made.add("properties", process=1, kind=PROGRAM, number=1, name="source", value="// secret")
    made.add("builds", process=1, program=1, device=1, step="build", options="-DKEY=secret",
             log="secret.cl:1: warning")
    made.add("markers", pid=PID, tid=PID, start_ns=9600, duration_ns=1, name="load ~/secret.png")
    made.sample(["main", "each<(lambda at /home/ada/secret.cc:3:4)>", "operator/"], 10000)

    def content(*flags):
        data = export(hetscope, made, to, *flags).read_bytes()
        return gzip.decompress(data) if to == "pprof" else data

    assert b"secret" in content()
    redacted = content("--redact")
    assert b"secret" not in redacted and b"/home" not in redacted
    assert b"blur" in redacted and b"operator/" in redacted and b"lambda at [path])>" in redacted


@pytest.mark.parametrize("to", FORMATS)
def test_outputs_are_private_and_replaced_only_by_force(hetscope, to):
    path = export(hetscope, scene(), to)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    path.write_text("precious")
    assert "--force" in hetscope.run("export", "run.hets", "--to", to, "-o", to, status=1).stderr
    hetscope.run("export", "absent.hets", "--to", to, "-o", to, "--force", status=1)
    assert path.read_text() == "precious"
    assert "capture itself" in hetscope.run("export", "run.hets", "--to", to, "-o", "./run.hets",
                                            "--force", status=1).stderr
    assert sorted(file.name for file in hetscope.folder.iterdir()) == sorted(["run.hets", to])


def test_refusals(hetscope):
    MadeCapture().save(hetscope.folder / "run.hets")
    assert "--to" in hetscope.run("export", "run.hets", "-o", "out.txt", status=2).stderr
    assert "samples" in hetscope.run("export", "run.hets", "-o", "out.PPROF", status=1).stderr
    assert "streamed" in hetscope.run("export", "run.hets", "--to", "sqlite", status=2).stderr
    assert "No space" in hetscope.run("export", "run.hets", "--to", "chrome", "-o", "/dev/full",
                                      status=1).stderr
    assert [file.name for file in hetscope.folder.iterdir()] == ["run.hets"]
