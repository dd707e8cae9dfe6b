"""Each guard of the server, against a server that the test starts on loopback."""

import contextlib
import json
import re
import stat
from pathlib import Path

import pytest

from support.harness import ROOT, Hetscope, wait_until
from support.server import serving

ROUTES = re.findall(r"^ +ROUTE\((\w+), (.*)\)", (ROOT / "src/server/routes.c").read_text(), re.M)
ASSETS = ["/", "/main.js", "/main.css", "/icon.svg"]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("guards"))
    hetscope.record("true", flags=["--no-cpu"])
    hetscope.record("true", flags=["--no-cpu"], output="unnamed.hets")
    with serving(hetscope, "run.hets") as running:
        running.hetscope = hetscope
        yield running


def test_it_listens_on_loopback_alone(server):
    sockets = set()
    for link in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):  # another test's connection, closed just now
            sockets.add(link.readlink().name)
    rows = [line.split() for name in ("tcp", "tcp6") for table in Path("/proc/net").glob(name)
            for line in table.read_text().splitlines()[1:]]
    listening = {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets}
    assert listening == {f"0100007F:{server.port:04X}"}


def test_every_route_needs_the_token(server):
    assert len(ROUTES) > 10
    wrong = [None, "Bearer", f"Bearer {server.token[:-1]}", f"Bearer {server.token}0",
             f"Bearer {'0' * len(server.token)}", server.token]
    for name, options in ROUTES:
        method = "POST" if "is_action" in options else "GET"
        for given in wrong:
            response = server.send(f"/api/{name}?token={server.token}", method=method,
                                   Authorization=given, Cookie=f"token={server.token}")
            assert response.status == 401, name
            assert server.token not in response.text + str(response.headers)


def test_each_server_has_its_own_token(server, hetscope):
    with serving(hetscope) as other:
        assert re.fullmatch("[0-9a-f]{32}", other.token)
        assert other.send("/api/views", Authorization=f"Bearer {server.token}").status == 401


def test_the_page_itself_holds_no_token_and_may_load_nothing_else(server):
    for path in ASSETS:
        response = server.send(path, Authorization=None)
        assert response.status == 200
        assert server.token not in response.text + str(response.headers)
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert not re.search(r"unsafe|\*|http", policy)
        assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_the_host_must_be_exact(server):
    port = server.port
    for host in ["example.test", f"example.test:{port}", f"127.0.0.1.example.test:{port}",
                 f"127.0.0.1:{port}.example.test", f"127.0.0.1:{port}0", "127.0.0.1"]:
        for path in ["/", "/api/views"]:
            assert server.send(path, Host=host).status == 403, host
    assert server.send("/api/views", Host=f"localhost:{port}").status == 200


def test_the_origin_must_be_exact_and_none_is_let_in_by_cors(server):
    ours = f"http://127.0.0.1:{server.port}"
    for origin in ["null", "http://example.test", ours + "0", ours.replace("http", "https")]:
        for method in ["POST", "OPTIONS"]:
            # No body: the server would hang up on it, and the reset could overtake the answer.
            response = server.send("/api/sql", "", method, Origin=origin)
            assert response.status == 403, origin
            assert "access-control" not in str(response.headers).lower()
    assert server.send("/api/sql", "SELECT 1", Origin=ours).status == 200


def test_actions_take_post_alone(server):
    assert [server.send(path).status for path in ["/api/sample", "/api/sql"]] == [405, 405]
    assert server.send("/api/views", method="DELETE").status == 405


def test_no_path_comes_from_a_request(server):
    for capture in ["1", "-1", "unnamed.hets", "../run.hets", "9" * 30]:
        assert server.send(f"/api/run?capture={capture}").status == 400
    for path in ["/run.hets", "/../run.hets", "/%2e%2e/run.hets", "/api/../unnamed.hets"]:
        assert server.send(path).status == 404
    assert server.send("/api/sql", "ATTACH 'other.db' AS other").status == 422


def test_requests_are_limited_in_size(server):
    assert server.send("/api/sql", "", **{"Content-Length": str(2 << 20)}).status == 413
    with pytest.raises(ConnectionError):
        server.send("/api/sql", (b" " * 65536 for _ in range(32)))
    assert server.rows("sql", "SELECT 1 AS one".ljust(1 << 20)) == [{"one": 1}]


@pytest.mark.parametrize("ending, parameters", [("count(*)", ""), ("n", "sort=n"), ("n", "csv=1")])
def test_queries_are_limited_in_time(server, ending, parameters):
    endless = f"WITH r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT {ending} FROM r"
    with serving(server.hetscope, "--time-limit", "0.2", "run.hets") as hurried:
        response = hurried.send(f"/api/sql?{parameters}", endless)
    assert "longer than the limit of 200 ms" in json.loads(response.text)["message"]


@pytest.mark.parametrize("question", [
    "spans?to=10", "spans?width=10", "spans?width=99999&to=10", "spans?width=9&from=5&to=5",
    "spans?width=9&to=5&tracks=1,x", "activity?width=0&to=1", "view", "view?view=nothing",
    "view?view=facts&offset=-1", "view?view=facts&tids=,", "search?at=1e3"])
def test_bad_parameters_get_a_reason(server, question):
    response = server.send(f"/api/{question}")
    assert response.status == 400 and json.loads(response.text)["message"]


def test_the_browser_gets_the_token_through_a_private_file(hetscope, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\necho "$@" > seen.new && mv seen.new seen\n')
    browser.chmod(0o755)
    env = {"BROWSER": str(browser), "XDG_RUNTIME_DIR": str(tmp_path)}
    with serving(hetscope, opens_browser=True, env=env) as running:
        wait_until((tmp_path / "seen").exists)
        launch = Path((tmp_path / "seen").read_text().strip())
        assert running.token not in str(launch)
        assert stat.S_IMODE(launch.stat().st_mode) == 0o600
        assert running.url in launch.read_text()
    assert not launch.exists()


def test_a_bad_start_is_explained(server, hetscope):
    assert "--port" in hetscope.run("view", "--port", server.port, status=1).stderr
    assert "missing.hets" in hetscope.run("view", "missing.hets", status=1).stderr
    assert "65535" in hetscope.run("view", "--port", 65536, status=2).stderr
