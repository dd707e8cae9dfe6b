"""The reference, the man pages and completion, all made from hetscope's own tables."""

import contextlib
import os
import pty
import re
import shutil
import subprocess

import pytest

from support.harness import BUILD, ROOT

pytestmark = pytest.mark.plain_only


def complete(hetscope, line):
    script = (f"source {ROOT}/completion/hetscope.bash; COMP_LINE=$1 COMP_POINT=${{#1}}; "
              '_hetscope hetscope; echo "${COMPREPLY[@]}"')
    return subprocess.run(["bash", "-c", script, "bash", line], capture_output=True, text=True,
                          env={"PATH": f"{BUILD}:{os.environ['PATH']}"}, check=True).stdout.split()


@pytest.mark.parametrize("line, expected", [
    ("hetscope rec", ["record"]),
    ("hetscope help imp", ["import"]),
    ("hetscope record --no-c", ["--no-cpu"]),
    ("hetscope record --counters=m", ["modelled"]),
    ("hetscope report --format ", ["text", "csv", "json"]),
    ("hetscope report --format csv transf", ["transfers"]),
    ("hetscope demo t", ["teapot"]),
    ("hetscope report kernels ", []),
    ("hetscope record -o ", []),
    ("hetscope record ./program --no-c", []),
    ("hetscope nonsense -", []),
])
def test_bash_completes(hetscope, line, expected):
    assert complete(hetscope, line) == expected


ZSH_SETUP = f"""fpath=({ROOT}/completion $fpath); autoload compinit; compinit -u -D
tell() {{ print -r -- $BUFFER >>told; BUFFER= }}; zle -N tell; bindkey -e; bindkey ^T tell
"""


@pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")
def test_zsh_completes_at_a_terminal(hetscope):
    (hetscope.folder / ".zshrc").write_text(ZSH_SETUP)
    (hetscope.folder / "my run.hets").touch()
    (hetscope.folder / "bin").symlink_to(BUILD)
    cases = {
        "hetscope rec": "hetscope record",
        "hetscope record --no-c": "hetscope record --no-cpu",
        "hetscope record --counters=m": "hetscope record --counters=modelled",
        "hetscope report --format 'c": "hetscope report --format 'csv'",
        "hetscope report --format csv transf": "hetscope report --format csv transfers",
        "hetscope report kernels my": "hetscope report kernels my\\ run.hets",
        "hetscope report my": "hetscope report my\\ run.hets",
        "hetscope record --output=my": "hetscope record --output=my\\ run.hets",
        "hetscope record -- hetscope dem": "hetscope record -- hetscope demo",
        "~/bin/hetscope rec": "~/bin/hetscope record",
    }
    terminal, theirs = pty.openpty()
    with subprocess.Popen(["zsh", "-d", "-i"], stdin=theirs, stdout=theirs, stderr=theirs,
                          cwd=hetscope.folder, start_new_session=True,
                          env={"HOME": str(hetscope.folder), "TERM": "xterm",
                               "PATH": f"{BUILD}:{os.environ['PATH']}"}):
        os.close(theirs)
        with open(terminal, "r+b", buffering=0) as screen, contextlib.suppress(OSError):
            seen = b""
            while b"\x1b[?2004h" not in seen:  # the line editor is reading
                seen += screen.read(4096)
            screen.write("".join(f"{line}\t\x14" for line in cases).encode() + b"exit\n")
            while screen.read(4096):
                pass
    told = (hetscope.folder / "told").read_text().splitlines()
    assert dict(zip(cases, map(str.strip, told))) == cases


def test_reference_finds_a_word_in_any_case(hetscope):
    [row] = hetscope.rows("reference", "metrics", "Multiply-Add")
    assert row["metric"] == "flops"
    assert "name a topic" in hetscope.run("reference", "colours", status=2).stderr


@pytest.mark.parametrize("topic", ["views", "columns", "metrics", "rules"])
def test_everything_is_explained(hetscope, topic):
    rows = hetscope.rows("reference", topic)
    assert rows and [row for row in rows if not all(row.values())] == []


def test_each_option_has_an_entry_in_its_man_page(hetscope):
    commands = re.findall(r"(?m)^  (\w+) ", hetscope.run("--help").stdout)
    assert "record" in commands
    for command in commands:
        page = (BUILD / "generated" / "man" / f"hetscope-{command}.1").read_text()
        terms = " ".join(re.findall(r"(?m)^\.TP\n(.*)", page)).replace("\\-", "-")
        options = re.findall(r"(?m)^  (?:-\w, )?(--[\w-]+)", hetscope.run(command, "--help").stdout)
        assert set(options) <= set(re.findall(r"--[\w-]+", terms)), command


def test_the_reference_is_current():
    assert (ROOT / "docs" / "reference.md").read_text() == (
        BUILD / "generated" / "reference.md").read_text(), "run ./dev format"


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page, name)
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-")
                              for text in headings], (page, name, anchor)
