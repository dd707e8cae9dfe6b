"""Random kernels, counted by the engine and by a plain interpreter of masks, as a GPU has."""

import random
from collections import Counter

import pytest

from support.harness import program

WAVE, ITEMS, GROUP = 32, 96, 48  # so every second wave is half empty
COUNTERS = ("global_reads", "global_read_requests", "global_read_sector_bytes",
            "global_read_distinct_bytes", "local_requests", "bank_conflicts", "branches",
            "divergent_branches")


class Kernel:
    """Statements are tuples of their kind, their line, an expression, and their bodies."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.lines = []
        self.helpers = []
        for number in range(3):
            self.add(f"float helper{number}(global float *a, local float *t, int i) {{")
            self.add("float s = 0;")
            body = self.block(["i"], 2, ["return"])
            self.add("return s; }")
            self.helpers.append(body)
        self.add("kernel void k(global float *a, global float *out, local float *t) {")
        self.add("int i = get_global_id(0); float s = 0;")
        self.body = [statement for _ in range(4) for statement in self.block(["i"], 3, [])]
        self.add("out[i] = s * 0; }")

    def add(self, text):
        self.lines.append(text)
        return len(self.lines)

    def value(self, names):
        terms = [f"{name} * {self.chance.choice([0, 1, 1, 2, 3, 8, 32])}" for name in names]
        return f"(({' + '.join(terms)}) >> {self.chance.choice([0, 0, 1, 3])})"

    def block(self, names, depth, exits):
        return [self.statement(names, depth, exits) for _ in range(self.chance.randint(1, 3))]

    def statement(self, names, depth, exits):
        kinds = ["global", "local"] + ["call"] * bool(self.helpers) + exits
        kind = self.chance.choice(kinds + ["if", "for", "while", "do"] * depth)
        value = self.value(names)
        if kind in ("global", "local"):
            value += " % 1024"
            return kind, self.add(f"s += {'a' if kind == 'global' else 't'}[{value}];"), value
        if kind == "call":
            number = self.chance.randrange(len(self.helpers))
            line = self.add(f"s += helper{number}(a, t, {value});")
            return kind, line, value, self.helpers[number]
        if kind in exits:
            value += " % 3 == 0"
            return kind, self.add(f"if ({value}) {kind}{' s' * (kind == 'return')};"), value
        if kind == "if":
            value += " % 3 == 1"
            line = self.add(f"if ({value}) {{")
            taken = self.block(names, depth - 1, exits)
            self.add("} else {")
            other = self.block(names, depth - 1, exits)
            self.add("}")
            return kind, line, value, taken, other
        name = f"k{len(self.lines)}"
        value = f"{name} < {value} % 4"
        line = self.add({"for": f"{{ for (int {name} = 0; {value}; {name}++) {{",
                         "while": f"{{ int {name} = 0; while ({value}) {{ {name}++;",
                         "do": f"{{ int {name} = 0; do {{ {name}++;"}[kind])
        body = self.block(names + [name], depth - 1, sorted({*exits, "break", "continue"}))
        end = self.add(f"}} while ({value}); }}" if kind == "do" else "} }")
        return kind, end if kind == "do" else line, value, name, body


class Wave:
    def __init__(self, counts):
        self.counts = counts

    def branch(self, line, value, lanes):
        taken = [lane for lane in lanes if eval(value, {}, lane)]
        self.counts[line, "branches"] += bool(lanes)
        self.counts[line, "divergent_branches"] += 0 < len(taken) < len(lanes)
        return taken, [lane for lane in lanes if not eval(value, {}, lane)]

    def access(self, kind, line, value, lanes):
        words = {eval(value, {}, lane) for lane in lanes}
        if kind == "local":
            self.counts[line, "local_requests"] += 1
            self.counts[line, "bank_conflicts"] += max(Counter(w % 32 for w in words).values()) - 1
            return
        self.counts[line, "global_reads"] += len(lanes)
        self.counts[line, "global_read_requests"] += 1
        self.counts[line, "global_read_sector_bytes"] += 32 * len({word // 8 for word in words})
        self.counts[line, "global_read_distinct_bytes"] += 4 * len(words)

    def loop(self, statement, lanes):
        kind, line, value, name, body = statement
        left = []
        for lane in lanes:
            lane[name] = 0
        is_first = True
        while lanes:
            if not (kind == "do" and is_first):
                lanes, done = self.branch(line, value, lanes)
                left += done
            is_first = False
            for lane in lanes:
                lane[name] += kind != "for"
            exits = {"break": left, "continue": [], "return": []}
            lanes = self.run(body, lanes, exits) + exits["continue"]
            for lane in lanes:
                lane[name] += kind == "for"
        return left

    def run(self, block, lanes, exits):
        """Gives the lanes that reach the block's end."""
        for statement in block:
            kind, line, value = statement[:3]
            if not lanes:
                break
            if kind in ("global", "local"):
                self.access(kind, line, value, lanes)
            elif kind == "call":
                inner = [{"i": eval(value, {}, lane)} for lane in lanes]
                self.run(statement[3], inner, {"return": []})
            elif kind == "if":
                taken, others = self.branch(line, value, lanes)
                lanes = self.run(statement[3], taken, exits) + self.run(statement[4], others, exits)
            elif kind in ("break", "continue", "return"):
                taken, lanes = self.branch(line, value, lanes)
                exits[kind] += taken
            else:
                lanes = self.loop(statement, lanes)
        return lanes


@pytest.mark.parametrize("seed", range(3))
def test_lanes_part_and_meet_as_under_masks(hetscope, seed):
    kernel = Kernel(seed)
    expected = Counter()
    for group in range(0, ITEMS, GROUP):
        for start in range(group, group + GROUP, WAVE):
            lanes = [{"i": item} for item in range(start, min(start + WAVE, group + GROUP))]
            Wave(expected).run(kernel.body, lanes, {})
    (hetscope.folder / "k.cl").write_text("\n".join(kernel.lines))
    hetscope.record(program("inspection/launch"), "k.cl",
                    f"k {ITEMS} {GROUP} f:1024 z:{ITEMS} l:1024",
                    flags=["--counters=modelled", "--target", "sm_90", "--no-cpu", "--no-power"])
    rows = hetscope.query(f"select line, name, value from line_metrics where name in {COUNTERS}")
    assert {(row["line"], row["name"]): row["value"] for row in rows if row["value"]} == +expected
    assert any(name == "divergent_branches" for _, name in +expected)
