"""Recurses through C, so that the machine's stack is often far deeper than 64 KB."""

import json
import random
import sys
from typing import Any


def work() -> int:
    record: Any = {"values": list(range(40)), "name": "leaf"}
    return sum(len(json.loads(json.dumps(record))) for _ in range(3))


def descend(depth: int) -> int:
    return work() + (sum(map(descend, [depth - 1])) if depth else 0)


if __name__ == "__main__":
    random.seed(1)
    for _ in range(int(sys.argv[1])):
        descend(random.randrange(50, 450))
