"""The Debug mode: its routes, and the walks of web/tests/debug.mjs in Chromium."""

import concurrent.futures
import os
import subprocess
import sys

import pytest

from support.harness import BUILD, ROOT, TIMEOUT_SECONDS, wait_until
from support.inspection import launching
from support.server import serving

BLUR = BUILD / "blur"


def debugging(hetscope, *arguments, **options):
    return serving(hetscope, "--view", *arguments, command="debug", **options)


def act(server, action, body="", **parameters):
    """Gives the status once the program is no longer running."""
    [status] = server.rows("debug_action", body, action=action, **parameters)
    while status["state"] == "running":
        [status] = await_change(server, status)
    return status


def await_change(server, status):
    seen = {name: status[name] for name in ["session", "version", "event_count"]}
    return server.rows("debug_status", **seen)


def view(server, name, **parameters):
    return server.rows("debug_view", "", view=name, **parameters)


@pytest.mark.plain_only
def test_the_debug_mode_in_a_browser(hetscope):
    hetscope.record(BLUR, flags=["--no-cpu", "--snapshot"], status=1)
    roots = [sys.executable, ROOT / "tests/programs/page/roots.py"]
    slow_step = launching(ROOT / "tests/page/slow_step.cl", "slow_step 1 1 z:1")
    with debugging(hetscope, BLUR) as blur, serving(hetscope, "run.hets") as saved, \
            debugging(hetscope, *roots, env={"PYOPENCL_NO_CACHE": "1"}) as python, \
            debugging(hetscope, "-ex", "break slow_step:11", "-ex", "run", *slow_step) as slow:
        addresses = {"BLUR": blur.url, "SAVED": saved.url, "ROOTS": python.url, "SLOW": slow.url}
        walks = subprocess.run(["node", ROOT / "web/tests/debug.mjs"], text=True,
                               env={**os.environ, **addresses}, stdout=subprocess.PIPE,
                               timeout=8 * TIMEOUT_SECONDS)
    print(walks.stdout)
    assert walks.returncode == 0


def test_commands_on_the_command_line_come_first(hetscope):
    with debugging(hetscope, "-ex", "break blur:26 if x == 7 && y == 1", "-ex", "run",
                   BLUR) as server:
        [status] = server.rows("debug_status")
        assert (status["state"], status["item"], status["agreement"]) == (
            "kernel", "7,1,0", "matches")
        window = view(server, "contents", subject="out", first=38, count=2, rows=2, pitch=32)
        assert [row["text"] for row in window] == ["38", "35", "70", "63"]
        csv = server.send("/api/debug_memory?subject=in&format=csv", "")
        assert csv.status == 200 and "510,511" in csv.text
        for wrong in ["action=shell", "action=item&item=1,2", "action=delete&id=-1", ""]:
            assert server.send(f"/api/debug_action?{wrong}", "").status == 400


def test_a_breakpoint_is_no_way_to_read_a_file(hetscope):
    (hetscope.folder / "private.txt").write_text("secret\n")
    with debugging(hetscope, BLUR) as server:
        act(server, "next-dispatch")
        for path in ["private.txt", hetscope.folder / "private.txt"]:
            server.send("/api/debug_action?action=break", f"{path}:1")
            assert "secret" not in server.send(f"/api/debug_view?view=source&subject={path}",
                                               "").text


def test_no_request_names_what_is_debugged(hetscope):
    hetscope.record("true", flags=["--no-cpu"])
    with serving(hetscope, "run.hets") as server:
        assert server.rows("debug_status") == []
        for route in ["open", "project", "action", "view", "memory"]:
            assert server.send(f"/api/debug_{route}").status == 405
            assert server.send(f"/api/debug_{route}", "", Authorization=None).status == 401
        assert "nothing is being debugged" in server.send("/api/debug_action?action=run", "").text
        assert "no project is open" in server.send("/api/debug_project", "true").text
        assert server.send("/api/debug_open?capture=run.hets", "").status == 400
        assert server.send("/api/debug_open?capture=1", "").status == 400
        assert "snapshot" in server.send("/api/debug_open?capture=0", "").text


def test_a_project_runs_in_its_folder_and_ends_with_the_server(hetscope):
    (hetscope.folder / "inner").mkdir()
    (hetscope.folder / "hetscope.ini").write_text(
        "[program]\ncommand = sh -c 'echo $WORD $$ > said.tmp; mv said.tmp said; exec sleep 600'\n"
        "folder = inner\n[environment]\nWORD = hello\n")
    said = hetscope.folder / "inner" / "said"
    with concurrent.futures.ThreadPoolExecutor() as pool, serving(hetscope, "--project") as server:
        [first] = server.rows("debug_project", "")
        waiting = pool.submit(await_change, server, first)
        [second] = server.rows("debug_project", "")
        assert waiting.result()[0]["session"] == second["session"] == first["session"] + 1
        server.rows("debug_action", "", action="run")
        wait_until(said.exists)
    word, pid = said.read_text().split()
    assert word == "hello"
    wait_until(lambda: not os.path.exists(f"/proc/{pid}/cwd"))
