"""Includes point one way, down the list of parts in docs/architecture.md."""

import re

import pytest

from support.harness import ROOT


@pytest.mark.plain_only
def test_includes_point_down():
    parts = re.findall(r"(?m)^\| `src/(\w+)`", (ROOT / "docs" / "architecture.md").read_text())
    assert sorted(parts) == sorted(path.name for path in (ROOT / "src").iterdir())
    for rank, part in enumerate(parts):
        for path in (ROOT / "src" / part).rglob("*.[chS]"):
            included = set(re.findall(r'(?m)^#include "(\w+)/', path.read_text())) & set(parts)
            assert included <= set(parts[rank:]), path
