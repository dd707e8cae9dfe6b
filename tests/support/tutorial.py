"""Runs the commands of docs/tutorial.md in one shell. As a script, prints their output too."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STEP = r"(?m)^\$ ((?:.*<<'END'\n(?s:.*?)\nEND)|(?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)"


def read_steps():
    """Each is a command, and the output that the page shows for it."""
    return re.findall(STEP, (ROOT / "docs" / "tutorial.md").read_text())


def run_steps(steps, build, folder):
    script = "set -eo pipefail; trap 'kill $(jobs -p) 2>/dev/null || true' EXIT; exec 2>&1\n"
    script += "".join(f"{command}\nprintf '\\0'\n" for command, _ in steps)
    result = subprocess.run(["bash", "-c", script], cwd=folder, stdout=subprocess.PIPE, text=True,
                            env={**os.environ, "PATH": f"{build}:{os.environ['PATH']}"},
                            timeout=600)
    outputs = result.stdout.split("\0")
    assert result.returncode == 0, f"{steps[len(outputs) - 1][0]}\n{outputs[-1]}"
    return outputs[:-1]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        chosen = read_steps()[:int(sys.argv[1]) if sys.argv[1:] else None]
        for (text, _), output in zip(chosen, run_steps(chosen, ROOT / "build", name)):
            print(f"$ {text}\n{output}", end="")
