"""The console on the blur sample. Its input is in[i] = i in rows of 32, so out[39] should be
(38 + 2 * 39 + 40) / 4 = 39. Line 22 reads in[1 * 16 + 8] = 24 for the 40, which gives 35."""

import os
import pty
import re
import select
import shutil
import signal
from pathlib import Path

import pytest

from support.debugging import BLUR, BLUR_SOURCE, SCENES, assert_in_order, batch, line_of, tables
from support.harness import BUILD, ROOT, TIMEOUT_SECONDS, wait_until

PROGRAM = ["--", BLUR]
HUNT = ["break blur", "run", "who out[39]", "print value", "reverse-step", "print right",
        "backtrace", "up", "grid tile[row][column + 1]", "who tile[1][9]", "print y * height",
        "print y * width"]


def check_hunt(output):
    assert_in_order(
        output, "before a dispatch of blur", ":26, work-item 7,1,0", "replay",
        "matches the device's", "value = 35", "right = 24",
        "mix_three (left=38, middle=39, right=24)", "clEnqueueNDRangeKernel",
        "0,1 |  33  34  35  36  37  38  39  24", ":22, work-item 7,1,0", "in[y * height + min(",
        "y * height = 16", "y * width = 32")


def test_the_planted_bug_is_found_in_a_program(hetscope):
    output = batch(hetscope, PROGRAM, *HUNT).stdout
    check_hunt(output)
    call_line = line_of(ROOT / "samples" / "blur.c", "clEnqueueNDRangeKernel")
    assert_in_order(output, "blur.cl:26", f"blur at blur.c:{call_line}", "main at blur.c")


def test_the_planted_bug_is_found_in_a_capture(hetscope):
    hetscope.record(BLUR, flags=["--snapshot", "--no-cpu", "--no-power", "--quiet"], status=1)
    check_hunt(batch(hetscope, ["run.hets"], *HUNT).stdout)
    result = batch(hetscope, ["run.hets"], "break blurr", "break clFinish", "info dispatches",
                   "dispatch 1", "examine Buffer#2 first=39 count=1", "examine in count=2",
                   "continue", status=1)
    assert_in_order(result.stderr, "did you mean blur?", "cannot stop at clFinish")
    assert_in_order(result.stdout, "32x16", "work-item 0,0,0", "39 | 35", "0 | 0 1", "no further")


def test_a_capture_without_snapshots_says_how_to_take_them(hetscope):
    path = ROOT / "tests" / "captures" / "version-1.hets"
    assert "--snapshot" in batch(hetscope, [path], "run", status=1).stderr


def test_lines_conditions_hit_counts_and_watches(hetscope):
    result = batch(hetscope, PROGRAM, "break blur:22", "ignore 1 2", "run", "display y * height",
                   "continue", "delete 1", "watch tile[3][9]", "continue", "item 15,3", "delete",
                   "break 26 if x == 31 && y == 15", "continue", "print value", "continue")
    # Each group's eighth column gets there, row by row. 31,15 has (510 + 2 * 511 + 271) / 4.
    assert_in_order(result.stdout, "Breakpoint 1, blur at blur.cl:22, work-item 7,2,0",
                    "y * height = 32", "work-item 7,3,0", "y * height = 48", "Watchpoint 3", "56",
                    "work-item 15,3,0", "Breakpoint 4, blur at blur.cl:26, work-item 31,15,0",
                    "value = 450.75", "60 of 512 pixels are wrong", "exited with status 1")


def test_a_file_is_matched_by_its_text_however_it_was_saved(hetscope):
    text = "\ufeff" + BLUR_SOURCE.read_text().replace("\n", "\r\n")
    (hetscope.folder / "my blur.cl").write_bytes(text.encode())
    script = "\ufeff# note\r\nBREAK my blur.cl:6\r\n run \r\n"
    (hetscope.folder / "script").write_bytes(script.encode())
    output = batch(hetscope, PROGRAM, "print middle", options=["-x", "script"]).stdout
    assert_in_order(output, "mix_three at my blur.cl:6, work-item 0,0,0", "middle = 0")


def test_headers_and_sources_that_the_program_joined(hetscope):
    (hetscope.folder / "twice.h").write_text("uint twice(uint x)\n{\n    return 2 * x;\n}\n")
    body = ("kernel void run(global uint *data)\n{\n"
            "    data[ID] = twice(data[ID]);\n}\n")
    (hetscope.folder / "body.cl").write_text(body)
    scene = ["--", SCENES, "source", '#define ID get_global_id(0)\n#include "twice.h"\n' + body]
    output = batch(hetscope, scene, "break body.cl:3", "break twice.h:3", "run", "continue",
                   "print x", "backtrace", "delete", "continue").stdout
    assert_in_order(output, "run at body.cl:3", "twice at twice.h:3", "x = 1", "body.cl:3",
                    "first 2")


@pytest.mark.parametrize("command, words", [
    ("break clFinsh", "did you mean clFinish?"),
    ("break blur:zero", "not the number of a line"),
    ("break clFinish if 1", "only a line"),
    ("brake blur", "did you mean `break`?"),
    ("print x", "not stopped inside a kernel"),
    ("reverse-step", "only a kernel can be run backwards"),
    ("info nothing", "there is no view"),
    ("delete 7", "there is no breakpoint 7"),
])
def test_mistakes_are_explained(hetscope, command, words):
    assert words in batch(hetscope, PROGRAM, command, status=1).stderr


def test_a_wrong_line_or_name_is_explained_when_it_turns_out(hetscope):
    result = batch(hetscope, PROGRAM, "break blur:200", "break blurr", "run", "delete 1",
                   "break blur:9", "break blur:24", "continue", "continue", "delete 4", "continue",
                   status=1)
    assert_in_order(result.stderr, "cannot place breakpoint 1 at blur:200",
                    "breakpoint 3 at blur:9")
    assert_in_order(result.stdout, "blur at blur.cl:25", "no kernel is named blurr", "made: blur")


def test_commands_come_through_a_pipe_and_run_starts_again(hetscope):
    lines = "set format json\nbreak clSetKernelArg\nrun\ncontinue 2\ninfo b\nrun\ninfo b\n"
    first, second = tables(hetscope.run("debug", *PROGRAM, input=lines).stdout)
    assert (first[0]["hits"], second[0]["hits"]) == (3, 1)


def test_a_program_that_cannot_run_or_makes_no_call(hetscope):
    (hetscope.folder / "script").write_text("#!/nowhere\n")
    (hetscope.folder / "script").chmod(0o755)
    assert "interpreter" in batch(hetscope, ["--", "./script"], "run", status=1).stderr
    assert "No call of it was seen" in batch(hetscope, ["--", "true"], "run").stdout


def test_names_stay_text(hetscope):
    shutil.copy(BLUR_SOURCE, hetscope.folder / "\033[31m.cl")
    output = batch(hetscope, PROGRAM, "break \033[31m.cl:13", "run", "backtrace", "sources").stdout
    assert "[31m.cl:13" in output and "\033" not in output


class Terminal:
    def __init__(self, hetscope):
        self.fd, theirs = pty.openpty()
        environment = {"XDG_CACHE_HOME": str(hetscope.folder), "TERM": "xterm"}
        # libedit passes a signal on to its whole process group.
        self.process = hetscope.start("debug", *PROGRAM, env=environment, stdin=theirs,
                                      stdout=theirs, start_new_session=True)
        os.close(theirs)

    def expect(self, text=b""):
        """Then the prompt, and then the wait for a key."""
        seen = b""
        while not re.search(re.escape(text) + rb".*\(hetscope\) ", seen, re.S):
            assert select.select([self.fd], [], [], TIMEOUT_SECONDS)[0], seen
            seen += os.read(self.fd, 4096)
        wait_until(lambda: ") S " in Path(f"/proc/{self.process.pid}/stat").read_text())

    def __enter__(self):
        self.expect()
        return self

    def __exit__(self, *_):
        with self.process:
            try:
                os.write(self.fd, b"\x04")
                assert self.process.wait(TIMEOUT_SECONDS) == 0
            finally:
                self.process.kill()
                os.close(self.fd)


def test_a_terminal_has_completion_history_and_ctrl_c(hetscope):
    with Terminal(hetscope) as terminal:
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect()
        os.write(terminal.fd, b"brea\tclBuildP\t\n")
        terminal.expect(b"before calls of clBuildProgram")
    with Terminal(hetscope) as terminal:
        os.write(terminal.fd, b"\x1b[A\n")
        terminal.expect(b"before calls of clBuildProgram")
    history = hetscope.folder / "hetscope" / "debug-history"
    assert history.stat().st_mode & 0o777 == 0o600


def test_each_dispatch_of_a_kernel_has_its_own_memory(hetscope):
    """The first leaves its result in c, where the second finds it."""
    commands = ["break matmul_naive:5 if row + column == 0", "run", "print size", "continue",
                "print c[0] * 256"]
    output = batch(hetscope, ["--", BUILD / "matmul", 16], *commands).stdout
    product = sum((k % 17 + 1) * ((256 + k * 16) % 17 + 1) for k in range(16))
    assert_in_order(output, "size = 16", f"c[0] * 256 = {product}\n")
