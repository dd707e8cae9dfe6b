import json
import re
import select
import signal
import subprocess
import threading

import pytest

from support.harness import TIMEOUT_SECONDS, program

# The console has no prompt on a pipe, so this command's last line marks the end of each answer.
MARK_COMMAND, MARK = "help quit", "Also: q exit"


class Console:
    """`hetscope debug` on a dispatch of the kernel `k`. A comment like `// @here` names a line."""

    def __init__(self, hetscope, source, launch, flags):
        (hetscope.folder / "k.cl").write_text(source)
        self.lines = {name: number for number, line in enumerate(source.split("\n"), 1)
                      for name in re.findall(r"// @(\w+)", line)}
        self.process = hetscope.start("debug", *flags, "--", program("stepper/launch"), "k.cl",
                                      *launch.split(), stderr=subprocess.STDOUT)
        self.watchdog = threading.Timer(TIMEOUT_SECONDS, self.process.kill)
        self.watchdog.start()

    def send(self, *commands):
        self.process.stdin.write("\n".join([*commands, MARK_COMMAND, ""]))
        self.process.stdin.flush()

    def receive(self):
        lines = []
        while MARK not in (line := self.process.stdout.readline()):
            assert line, "".join(lines)
            lines.append(line)
        return "".join(lines[:-1]).strip()

    def __call__(self, *commands):
        self.send(*commands)
        return self.receive()

    def interrupt(self, command):
        """Presses Ctrl-C until the command has ended, since the first may come too early."""
        self.send(command)
        while not select.select([self.process.stdout], [], [], 0.3)[0]:
            self.process.send_signal(signal.SIGINT)
        return self.receive()

    def stop_at(self, name, condition=""):
        return self(f"break k:{self.lines[name]} {condition and 'if'} {condition}", "run")

    def value(self, expression):
        name, equals, value = self(f"print {expression}").partition(f"{expression} = ")
        assert equals, name
        return value

    def values(self, *expressions):
        return [self.value(expression) for expression in expressions]

    def rows(self, command):
        text = self("set format json", command, "set format text")
        return json.JSONDecoder().raw_decode(text[text.index("["):])[0]

    def place(self):
        """The name of the line, else its number; and the item's first id."""
        line = self.rows("backtrace")[0]["line"]
        names = {number: name for name, number in self.lines.items()}
        return names.get(line, line), int(self.value("get_global_id(0)"))

    def go(self, *commands):
        self(*commands)
        return self.place()

    def close(self):
        output = self.process.communicate("quit\n")[0]
        self.watchdog.cancel()
        assert self.process.returncode in (0, 1) and "Sanitizer" not in output, output


@pytest.fixture
def debug(hetscope):
    consoles = []

    def start(source, launch, *flags):
        consoles.append(Console(hetscope, source, launch, flags))
        return consoles[-1]

    yield start
    for console in consoles:
        console.close()
