"""hetscope.ini on the command line and through the page's server."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from support.harness import is_running, wait_until
from support.server import serving

FIXTURE = Path(__file__).with_name("version-1.ini").read_text()
SHOWN = "<plain><two words><a ; b><a#b><><it's you><$WHO ; as it is>"


def write(hetscope, text, name="hetscope.ini"):
    path = hetscope.folder / name
    (path.parent / "work").mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def period(hetscope, capture):
    return hetscope.value("SELECT max(weight) FROM samples", capture)


def test_the_first_format_runs_from_another_folder(hetscope):
    folder = write(hetscope, FIXTURE, "my project/hetscope.ini").parent
    result = hetscope.run("record", "--project=my project/hetscope.ini", env={"WHO": "you"})
    assert result.stdout == f"{folder}/work\n{SHOWN}"
    assert [path.name for path in (folder / "captures").iterdir()] == ["sh-1.hets"]


def test_the_command_line_overrides_the_project(hetscope):
    write(hetscope, FIXTURE + "no-cpu = yes\n")
    spin = ["sh", "-c", "echo $GREETING $LITERAL; i=0; while [ $i -lt 40000 ]; do i=$((i+1)); done"]
    result = hetscope.run("record", "--project", "--no-cpu=no", "-o", "mine.hets",
                          "--env", "LITERAL=mine", "--", *spin, env={"WHO": "you"})
    assert result.stdout == "it's you mine\n"
    hetscope.run("record", "--project", "--no-cpu=no", "--frequency", 2000, "-o", "fast.hets",
                 "--", *spin)
    assert (period(hetscope, "mine.hets"), period(hetscope, "fast.hets")) == (2_000_000, 500_000)


def test_debug_runs_the_project_s_program(hetscope):
    write(hetscope, FIXTURE)
    result = hetscope.run("debug", "--project", "--batch", "-ex", "run", env={"WHO": "you"})
    assert f"{hetscope.folder}/work\n{SHOWN}" in result.stdout


def test_a_project_that_merely_lies_there_does_nothing(hetscope):
    write(hetscope, "[program]\ncommand = touch ran\n[environment]\nSEEN = yes\n"
                    "[record]\ncaptures = elsewhere\n")
    assert hetscope.run("record", "--no-cpu", "--", "sh", "-c", "echo ${SEEN-no}").stdout == "no\n"
    assert "--project" in hetscope.run("record", status=2).stderr
    assert "--project=a.ini" in hetscope.run("record", "--project", "a.ini", status=2).stderr
    hetscope.run("project")
    with serving(hetscope) as server:
        for route in "start", "debug_project", "setting?section=program&key=command":
            assert "no project is open" in server.send(f"/api/{route}", "").text
    with serving(hetscope, "--project") as server:
        server.rows("project")
        assert server.send("/api/start").status == 405
        assert server.send("/api/start", "", Authorization=None).status == 401
        assert server.send("/api/start", "", Origin="null").status == 403
        assert not server.rows("recording")[0]["is_running"]
    assert sorted(path.name for path in hetscope.folder.iterdir()) == \
        ["hetscope.ini", "sh-1.hets", "work"]


@pytest.mark.parametrize("change", [
    lambda text: "\ufeff" + text.partition("\n\n")[2].replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r").rstrip(),
    lambda text: text.replace("\n", " \t\n\t  ").replace(" = ", "\t=  "),
    lambda text: text.replace("[record]", "[ Record ] ; how").replace("call-stacks", "Call_Stacks"),
])
def test_a_file_as_people_save_it_reads_the_same(hetscope, change):
    write(hetscope, FIXTURE)
    clean = hetscope.rows("project")
    write(hetscope, change(FIXTURE))
    assert hetscope.rows("project") == clean


def test_a_long_line_is_read_whole(hetscope):
    write(hetscope, f"[program]\ncommand = echo\narguments = {'word ' * 10000}\n")
    assert hetscope.run("record", "--project", "--no-cpu").stdout.split() == ["word"] * 10000


@pytest.mark.parametrize("text, message", [
    ("[record]\n\nfrequncy = 5", r"line 3: \[record\] has no key 'frequncy'(.|\n)*`frequency`"),
    ("[record]\ncommand = x", r"line 2: (.|\n)*`command` under \[program\]"),
    ("command = x", "line 1: the key 'command' comes before any"),
    ("# a\r\n[recrod]\r\n", r"line 2: there is no section \[recrod\]"),
    ("[record]\nfrequency = 1,000", "line 2: frequency takes a whole number"),
    ("[record]\nno-cpu = perhaps", "line 2: no-cpu takes yes or no"),
    ("[record]\ndelay = 1\ndelay = 2", "line 3: 'delay' is set on line 2 too"),
    ("[program]\ncommand = 'x", "line 2: a quote is left open"),
    ("[program]\n./program", "line 2: this is neither"),
    ("[program\ncommand = x", "line 1: this is neither"),
    ("[program]\ncommand = " + "x" * 70000, "line 2: the line is longer than the limit"),
    ("[\0p\0", "save it as UTF-8"),
    ("[program]\narguments = -n\u00a03", "line 2: the value has a no-break space"),
    ("[program]\narguments = \u201ca b\u201d", "line 2: the value has a curly quote"),
    ("[record]", "names no program"),
], ids=range(15))
def test_a_mistake_is_named_with_its_line(hetscope, text, message):
    write(hetscope, text)
    assert re.search(message, hetscope.run("record", "--project", status=1).stderr)


def test_every_option_of_record_is_a_key(hetscope):
    options = set(re.findall(r"^  (?:-., )?--([a-z-]+)", hetscope.run("record", "-h").stdout, re.M))
    keys = {row["key"] for row in hetscope.rows("project", "--all")}
    assert len(options) > 30 and options - keys == {"debugger", "env", "project"}


def test_analyze_takes_the_project_s_options_and_folders(hetscope):
    folder = write(hetscope, FIXTURE, "there/hetscope.ini").parent / "shared headers"
    folder.mkdir()
    (folder / "tile.h").write_text("#define BYTES (TILE * 8)\n")
    source = """#include "tile.h"
        kernel void k(global char *out) {
            volatile local char tile[BYTES];
            tile[get_local_id(0)] = *out;
            *out = tile[*out];
        }"""
    (hetscope.folder / "k.cl").write_text(source)
    [row] = hetscope.rows("analyze", "k.cl", "-t", "gfx90a", "--no-cache",
                          "--project=there/hetscope.ini")
    assert row["lds_bytes"] == 128
    with serving(hetscope, "--project=there/hetscope.ini") as server:
        [row] = server.rows("analysis", source, targets="gfx90a", view="summary")
        assert row["lds_bytes"] == 128


def test_the_page_edits_a_project_and_keeps_the_rest_of_its_file(hetscope):
    path = write(hetscope, FIXTURE.replace("\n", "\r\n"))
    path.chmod(0o664)
    with serving(hetscope, "--project") as server:
        def refusal(section, key, value):
            response = server.send(f"/api/setting?section={section}&key={key}", value)
            return response.status != 200 and json.loads(response.text)["message"]

        for change in [("program", "command", "./run"), ("program", "sources", "src"),
                       ("environment", "variables", "LITERAL=1\nNEW=a=b"),
                       ("record", "delay", ""), ("record", "duration", "2")]:
            assert not refusal(*change)
        assert "whole number" in refusal("record", "frequency", "fast")
        assert "is set on line" in refusal("program", "folder", "a\n[record]")
        assert "would not read" in refusal("program", "arguments", "a #b")
        assert "no such key" in refusal("record", "nothing", "1")
    expected = FIXTURE
    for old, new in [(r"sh -c .* show", "./run"), (r"kernels\n.*headers", "src"),
                     (r"GREETING.*   ", ""), (r"'\$WHO.*", "1\nNEW = a=b"), (r"delay.*\n", "")]:
        expected = re.sub(old, new, expected)
    assert path.read_bytes().decode() == (expected + "duration = 2\n").replace("\n", "\r\n")
    assert path.stat().st_mode & 0o777 == 0o664


@pytest.mark.parametrize("trap, stop_count", [("", 1), ('trap "" TERM;', 2)])
def test_the_page_makes_a_project_and_starts_and_stops_its_recording(hetscope, trap, stop_count):
    with serving(hetscope, "--project") as server:
        def state():
            return server.rows("recording")[0]

        server.rows("setting", f"sh -c '{trap} echo $$; exec sleep 1000'", section="program",
                    key="command")
        server.rows("setting", "runs", section="record", key="captures")
        assert server.rows("start", "")[0]["is_running"]
        assert "under way" in server.send("/api/start", "").text
        pid = int(wait_until(lambda: re.search(r"^\d+$", state()["output"], re.M))[0])
        assert [row["path"] for row in server.rows("captures")] == ["runs/sh-1.hets"]
        server.rows("stop", "")
        wait_until(lambda: not (state() if stop_count == 1
                                else server.rows("stop", "")[0])["is_running"])
        assert state()["exit_status"] == 143 and server.rows("run", capture=0)[0]["is_whole"]
        wait_until(lambda: not is_running(pid))
    assert (hetscope.folder / "hetscope.ini").stat().st_mode & 0o777 == 0o600


def test_sources_that_have_moved_are_found(hetscope):
    (hetscope.folder / "old").mkdir()
    (hetscope.folder / "old/spin.c").write_text(
        "int main(void) { for (volatile int step = 0; step < 50000000; step++) {} }\n")
    subprocess.run(["cc", "-g", "old/spin.c", "-o", "spin"], cwd=hetscope.folder, check=True)
    (hetscope.folder / "old").rename(hetscope.folder / "new")
    write(hetscope, "[program]\ncommand = ./spin\nsources = new\n")
    hetscope.run("record", "--project")
    assert "volatile" in hetscope.run("report", "source", "--name", "main", "spin-1.hets").stdout
