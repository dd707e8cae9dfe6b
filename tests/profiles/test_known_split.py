"""A program that spends its time in known eighths, through every view of samples."""

import re
import shutil
import subprocess

import pytest

from support.harness import BUILD, ROOT, Hetscope, program
from support.profiles import by, line_of, within_sampling_error

SPLIT = program("profiles/split")


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("split"))
    hetscope.record(SPLIT, flags=["--event", "cpu-clock:u@200000", "--quiet"])
    hetscope.samples = hetscope.value("SELECT count(*) FROM samples")
    assert hetscope.samples > 1000
    hetscope.eighths = lambda count: within_sampling_error(12.5 * count, hetscope.samples)
    return hetscope


def test_self_and_total_by_function(split):
    rows = split.report("functions")
    functions = by(rows, "function")
    for name, own, total in [("light", 1, 1), ("heavy", 3, 3), ("shared", 3, 3), ("inlined", 1, 1),
                             ("host", 0, 2), ("recurse", 0, 2), ("main", 0, 8)]:
        assert functions[name]["self_percent"] == split.eighths(own), name
        assert functions[name]["total_percent"] == split.eighths(total), name
    assert functions["host"]["symbol_percent"] == split.eighths(1)
    assert functions["inlined"]["symbol_percent"] == 0
    assert sum(row["self_samples"] for row in rows) == split.samples


def test_totals_equal_a_count_over_the_folded_stacks(split):
    for row in split.report("functions", "--name", "[hrs]*e*"):
        if row["module"] == "split":
            assert row["total_samples"] == split.value(
                "SELECT count(*) FROM samples JOIN stacks ON id = stack_id "
                f"WHERE instr(';' || folded || ';', ';{row['function']};')")
    folded = [row["folded"] for row in split.query("SELECT folded FROM stacks WHERE complete")]
    assert any(text.endswith(";main;" + "recurse;" * 5 + "shared") for text in folded)
    assert any(text.endswith(";main;host;inlined") for text in folded)


def test_callers_and_callees(split):
    callers = by(split.report("callers", "--name", "shared"), "caller")
    assert callers.keys() == {"host", "recurse"}
    assert callers["host"]["total_percent"] == split.eighths(1)
    assert callers["recurse"]["total_percent"] == split.eighths(2)
    assert sum(row["of_function_percent"] for row in callers.values()) == pytest.approx(100)
    callees = by(split.report("callees", "--name", "recurse"), "callee")
    assert callees["recurse"]["total_percent"] == split.eighths(2)
    assert callees["shared"]["total_percent"] == split.eighths(2)


def paths(rows):
    found = {}
    for row in rows:
        found[row["id"]] = found.get(row["parent_id"], ()) + (row["function"],)
    return {found[row["id"]]: row for row in rows}


def test_tree_and_its_inverse(split):
    tree = paths(split.report("tree", "--name", "main"))
    assert tree["main", "host", "inlined"]["self_percent"] == split.eighths(1)
    assert tree[("main",) + ("recurse",) * 5 + ("shared",)]["total_percent"] == split.eighths(2)
    assert list(tree)[:2] == [("main",), ("main", "heavy")]
    inverted = paths(split.report("inverted"))
    assert inverted["shared", ]["total_percent"] == split.eighths(3)
    assert inverted["shared", "host", "main"]["total_percent"] == split.eighths(1)


def test_samples_by_line(split):
    lines = by([row for row in split.report("source") if row["module"] == "split"], "line")
    for comment, own, total in [("light", 1, 1), ("heavy, lesser", 1, 1), ("heavy, greater", 2, 2),
                                ("inlined", 1, 1), ("shared", 3, 3), ("call of inlined", 0, 1),
                                ("call of shared", 0, 1)]:
        row = lines[line_of("split.c", comment)]
        assert row["self_percent"] == split.eighths(own), comment
        assert row["total_percent"] == split.eighths(total), comment
        assert row["text"].endswith(comment)


def test_a_function_is_listed_in_order(split):
    rows = split.report("source", "--name", "heavy")
    source = (ROOT / "tests/programs/profiles/split.c").read_text().splitlines()
    texts = [row["text"] for row in rows]
    assert texts == source[rows[0]["line"] - 1:rows[-1]["line"]]
    assert "void heavy(" in texts[0] and texts[-1] == "}"


def test_disassembly_agrees_with_objdump_and_with_the_lines(split):
    rows = split.report("disassembly", "--name", "heavy")
    instructions = [row for row in rows if row["bytes"]]
    dump = subprocess.check_output(["objdump", "--disassemble=heavy", "-w", SPLIT], text=True)
    assert [(row["address"], row["bytes"]) for row in instructions] == [
        (int(address, 16), code.replace(" ", ""))
        for address, code in re.findall(r"^ +(\w+):\t([^\t]+)\t", dump, re.MULTILINE)]
    assert any(row["kind"] == "source" and row["text"].endswith("heavy, greater") for row in rows)
    for line in split.report("source", "--name", "heavy"):
        assert line["self_samples"] == sum(
            row["samples"] for row in instructions if row["line"] == line["line"])


def test_instruction_mix(split):
    mix = split.report("instruction_mix", "--name", "heavy")
    assert sum(row["percent"] for row in mix if row["kind"] in ("integer", "branch")) > 95
    [heavy] = split.report("functions", "--name", "heavy")
    assert sum(row["samples"] for row in mix) == heavy["self_samples"]


def test_processes_modules_and_time(split):
    [process] = split.report("processes")
    assert (process["name"], process["samples"]) == ("split", split.samples)
    assert process["cpu_ns"] == pytest.approx(400e6, rel=0.4)
    assert by(split.report("modules"), "module")["split"]["self_percent"] == split.eighths(8)


def test_filters(split):
    middle_ns = split.value("SELECT CAST(avg(time_ns) AS INTEGER) FROM samples")
    early = split.report("functions", "--to", f"{middle_ns}ns")
    assert sum(row["self_samples"] for row in early) == split.value(
        f"SELECT count(*) FROM samples WHERE time_ns <= {middle_ns}")
    assert split.report("functions", "--tid", 1) == []
    assert "no function" in split.run("report", "source", "run.hets", "--name", "absent").stdout
    assert "cpu-clock" in split.run("report", "tree", "run.hets", "--event", "x", status=1).stderr


def test_the_overview_names_the_hottest_functions(split):
    text = split.run("report", "run.hets").stdout
    assert "heavy" in text and "shared" in text


def test_source_and_disassembly_outlive_the_binary(hetscope):
    folder = hetscope.folder / "my project"
    folder.mkdir()
    source = (ROOT / "tests/programs/profiles/split.c").read_text()
    (folder / "split.c").write_bytes(("\ufeff" + source.replace("\n", "\r\n")).encode())
    subprocess.run(["cc", "-O2", "-g", "split.c", "-o", "split"], cwd=folder, check=True)
    hetscope.record(folder / "split", 100)
    views = ("source", "disassembly")
    before = [hetscope.report(view, "--name", "heavy") for view in views]
    shutil.rmtree(folder)
    assert before == [hetscope.report(view, "--name", "heavy") for view in views]
    assert "    SPIN(2) // heavy, greater" in [row["text"] for row in before[0]]
    assert any("imul" in row["text"] for row in before[1])


def test_the_samples_two_loops_are_told_apart_by_line(hetscope):
    hetscope.record(BUILD / "matmul", "--cpu", 512, flags=["--frequency", 5000])
    source = (ROOT / "samples/matmul.c").read_text().splitlines()
    loops = {}
    for name in ("multiply_classic", "multiply_improved"):
        [heading] = [n for n, line in enumerate(source, 1) if f"void {name}(" in line]
        end = source.index("}", heading) + 1
        rows = hetscope.report("source", "--name", name)
        assert all(heading <= row["line"] <= end for row in rows if row["self_samples"])
        # The innermost loop's head and body.
        loops[name] = sum(row["self_samples"] for row in rows if row["line"] >= end - 2)
        assert loops[name] > 0.7 * sum(row["self_samples"] for row in rows)
    assert loops["multiply_classic"] > loops["multiply_improved"] > 0
