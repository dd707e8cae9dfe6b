"""Running `hetscope debug`."""

import json
import re

from support.harness import BUILD, ROOT, program

BLUR = str(BUILD / "blur")
BLUR_SOURCE = ROOT / "samples" / "blur.cl"
SCENES = program("debug/scenes")


def flags(commands):
    return [word for command in commands for word in ("-ex", command)]


def batch(hetscope, target, *commands, options=(), **more):
    """`target` is a scene's name, or else the words that follow the options."""
    words = ["--", SCENES, target] if isinstance(target, str) else target
    return hetscope.run("debug", "--batch", *options, *flags(commands), *words, **more)


def tables(text):
    """The JSON tables among the output's other lines."""
    return [json.loads(found) for found in re.findall(r"^\[\]$|^\[$.*?^\]$", text, re.M | re.S)]


def assert_in_order(text, *pieces):
    position = 0
    for piece in pieces:
        found = text.find(piece, position)
        assert found >= 0, f"{piece!r} is missing after {position} characters of:\n{text}"
        position = found + len(piece)


def line_of(path, piece):
    [number] = [n for n, line in enumerate(path.read_text().split("\n"), 1) if piece in line]
    return number
