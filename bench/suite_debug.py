"""Inside a kernel: the way to a far breakpoint, against `oclgrind -i`, and the cost of a step.

HETSCOPE_OCLGRIND names the peer."""

import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from measure import BUILD, HETSCOPE, peer, show, show_target

LAUNCH = str(BUILD / "tests" / "programs" / "stepper" / "launch")
# Oclgrind's breakpoints take no condition, so line 8 is one that only the last work-item runs.
MATMUL = """kernel void k(global float *c, global const float *a, global const float *b, int n) {
    int row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (int i = 0; i < n; i++) {
        sum += a[row * n + i] * b[i * n + column];
    }
    if (row == n - 1 && column == n - 1)
        sum += 1;
    c[row * n + column] = sum;
}
"""
RANGE = ["k.cl", "256,256", "16,16"]
INPUTS = ["floats:65536", "floats:65536", "int:256"]
PLACES = {
    "on a line that only it runs": "k:8",
    "in the loop, by its ids": "k:5 if get_global_id(0) == 255 && get_global_id(1) == 255",
    "in the loop, by variables set once": "k:5 if row == 255 && column == 255",
    "in the loop, by a test in every pass": "k:5 if row + column + i == 3 * 255",
}


@contextmanager
def console(folder: str, output_words: int) -> Iterator[Callable[..., float]]:
    """Gives a function that times commands, and checks that the answer has the last argument."""
    command = [str(HETSCOPE), "debug", "--", LAUNCH, *RANGE, f"zeros:{output_words}", *INPUTS]
    with subprocess.Popen(command, cwd=folder, text=True, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        def time_commands(*commands: str) -> float:
            assert process.stdin and process.stdout
            start = time.perf_counter()
            process.stdin.write("\n".join([*commands[:-1], "help quit", ""]))
            process.stdin.flush()
            answer = ""
            while "Also: q exit" not in (line := process.stdout.readline()) and line:
                answer += line
            if commands[-1] not in answer:
                raise SystemExit(f"{commands} gave:\n{answer}")
            return time.perf_counter() - start

        yield time_commands
        process.communicate("quit\n")


def time_to_reach(folder: str, place: str) -> float:
    start = time.perf_counter()
    with console(folder, 65536) as timed:
        timed(f"break {place}", "run", "print row + column", "= 510")
        return time.perf_counter() - start


def time_oclgrind(folder: str, oclgrind: str, commands: str) -> float:
    start = time.perf_counter()
    with subprocess.Popen([oclgrind, "-i", LAUNCH, *RANGE, "zeros:65536", *INPUTS], cwd=folder,
                          text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdin and process.stdout
        process.stdin.write(commands + "\nprint row\n")
        process.stdin.close()
        has_arrived = any("row = 255" in line for line in process.stdout)
        process.kill()
    if not has_arrived:
        raise SystemExit("Oclgrind did not get to the breakpoint")
    return time.perf_counter() - start


def time_steps(folder: str, output_words: int) -> float:
    with console(folder, output_words) as timed:
        timed("break k:5 if row == 100", "run", "delete", "sum +=")
        commands = 200 * ["step"] + 200 * ["reverse-step"]
        return statistics.median(timed(command, "") for command in commands)


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "k.cl").write_text(MATMUL)
        time_to_reach(folder, "k:8")
        oclgrind = peer("HETSCOPE_OCLGRIND", "Oclgrind")
        print("From the start of the program to the last item of a 256 x 256 matmul:")
        theirs = time_oclgrind(folder, oclgrind, "break 8\ncontinue") if oclgrind else None
        if oclgrind and theirs:
            show("oclgrind -i, to its breakpoint", theirs, "s")
            show("oclgrind -i, told the item with `workitem`",
                 time_oclgrind(folder, oclgrind, "workitem 255 255\nbreak 8\ncontinue"), "s")
        for name, place in PLACES.items():
            ours = statistics.median(time_to_reach(folder, place) for _ in range(3))
            show(name, ours, "s")
            if theirs:
                show_target("  faster than Oclgrind", theirs / ours, "times", at_least=50)
        print("A step, through the console:")
        small, large = time_steps(folder, 1 << 17), time_steps(folder, 1 << 28)
        show("with 1 MiB of buffers", small * 1000, "ms")
        show("with 1 GiB", large * 1000, "ms")
        show_target("the ratio", large / small, "times", at_most=1.5)
        with console(folder, 65536) as timed:
            timed("break k:9", "run", "c[row")
            show("a grid of the whole range", timed("grid all sum", "|"), "s")
            show("who wrote an element", timed("who c[60000]", "(96, 234)"), "s")
