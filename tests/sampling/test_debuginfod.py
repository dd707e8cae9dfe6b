"""Debug files from a server of the test's own, on loopback."""

import contextlib
import http.server
import signal
import subprocess
import threading

from support.harness import TIMEOUT_SECONDS
from support.sampling import QUIET

SOURCE = """
#include <stdio.h>
#include <time.h>
static __attribute__((noinline)) void hidden(void) { for (volatile int i = 0; i < 500000; i++); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 10) hidden(); getchar(); puts("done"); }
"""


@contextlib.contextmanager
def serving(hetscope, answer):
    """Builds a stripped ./work. `answer` gives the bytes for its build id. Yields the variables."""
    (hetscope.folder / "work.c").write_text(SOURCE)
    subprocess.run("cc -O1 -g -Wl,--build-id=0x0123456789abcdef work.c -o work.debug && "
                   "strip work.debug -o work", shell=True, cwd=hetscope.folder, check=True)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            is_ours = self.path == "/buildid/0123456789abcdef/debuginfo"
            body = answer() if is_ours else b""
            with contextlib.suppress(ConnectionError):
                self.send_response(200 if is_ours else 404)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}", "no_proxy": "127.0.0.1",
               "DEBUGINFOD_CACHE_PATH": str(hetscope.folder / "cache")}
        server.shutdown()


def hottest(hetscope):
    return hetscope.report("functions")[0]["function"]


def test_a_stripped_program_is_named(hetscope):
    with serving(hetscope, (hetscope.folder / "work.debug").read_bytes) as env:
        hetscope.record("./work", flags=QUIET, env=env)
    assert hottest(hetscope) == "hidden"


def test_another_builds_file_is_not_used(hetscope):
    with serving(hetscope, (hetscope.folder / "other").read_bytes) as env:
        subprocess.run("cc -O1 -g work.c -o other".split(), cwd=hetscope.folder, check=True)
        hetscope.record("./work", flags=QUIET, env=env)
    assert hottest(hetscope).startswith("work+0x")


def test_a_silent_server_does_not_hold_the_program(hetscope):
    asked, over = threading.Event(), threading.Event()

    def keep_silent():
        asked.set()
        over.wait(TIMEOUT_SECONDS)
        return b""

    with serving(hetscope, keep_silent) as env, \
            hetscope.start("record", "-o", "run.hets", *QUIET, "--", "./work", env=env) as recorder:
        assert asked.wait(TIMEOUT_SECONDS)
        print(file=recorder.stdin, flush=True)
        assert recorder.stdout.readline() == "done\n"
        # The first may still be passed on to the program.
        while recorder.poll() is None:
            recorder.send_signal(signal.SIGINT)
            with contextlib.suppress(subprocess.TimeoutExpired):
                recorder.wait(0.5)
        over.set()
    assert hottest(hetscope).startswith("work+0x")
    assert "interrupted" in hetscope.value("SELECT reason FROM gaps WHERE subject = 'symbols'")
