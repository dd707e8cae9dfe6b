"""Talks to a `hetscope view` that the test itself has started."""

import contextlib
import http.client
import json
import signal
import subprocess
from urllib.parse import urlencode, urlsplit

from support.harness import TIMEOUT_SECONDS, program

NO_DESKTOP = {"BROWSER": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}


def make_scene(path, *figures):
    subprocess.run([program("page/scene"), path, *map(str, figures)], check=True)


class Server:
    def __init__(self, process, url):
        self.process = process
        self.url = url.strip()
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("#token=")[2].partition("&")[0]

    def connect(self):
        return contextlib.closing(
            http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT_SECONDS))

    def send(self, path, body=None, method=None, **headers):
        """A header given as None is left out. The response's `text` is its body."""
        headers = {"Authorization": f"Bearer {self.token}", **headers}
        with self.connect() as connection:
            connection.request(method or ("GET" if body is None else "POST"), path, body,
                               {name: value for name, value in headers.items() if value})
            response = connection.getresponse()
            response.text = response.read().decode()
        return response

    def table(self, route, body=None, **parameters):
        response = self.send(f"/api/{route}?{urlencode(parameters)}", body)
        assert response.status == 200, response.text
        return json.loads(response.text)

    def rows(self, route, body=None, **parameters):
        table = self.table(route, body, **parameters)
        names = [column["name"] for column in table["columns"]]
        return [dict(zip(names, cells)) for cells in table["cells"]]


@contextlib.contextmanager
def serving(hetscope, *arguments, command="view", opens_browser=False, env=None):
    """Ends the server as Ctrl-C does, and checks that it goes cleanly."""
    flags = [] if opens_browser else ["--no-browser"]
    with hetscope.start(command, *flags, *arguments, env=env) as process:
        try:
            url = process.stdout.readline()
            assert url, process.stderr.read()
            yield Server(process, url)
            process.send_signal(signal.SIGINT)
            _, stderr = process.communicate(timeout=TIMEOUT_SECONDS)
            assert process.returncode == 0, stderr
        finally:
            process.kill()


@contextlib.contextmanager
def recording(hetscope):
    """`record --view` of a program that runs until it is given a line."""
    with hetscope.start("record", "--view", "--no-cpu", "--", "sh", "-c",
                        "read line; echo $line; exit 3", env=NO_DESKTOP) as process:
        try:
            yield Server(process, next(line for line in process.stderr if "#token=" in line))
        finally:
            process.kill()
