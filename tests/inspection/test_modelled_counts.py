"""Modelled counters against counts by hand, for waves of 32, 32-byte sectors and 32 banks."""

import pytest

from support.harness import Hetscope
from support.inspection import (COUNTED, NAIVE, STRIDED, TRANSPOSE, count, line_of, metrics, values)

SIZE = 64
ITEMS = 4096


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    hetscope = Hetscope(tmp_path_factory.mktemp("counted"))
    count(hetscope, NAIVE, NAIVE.replace("naive", "tiled"), STRIDED, TRANSPOSE,
          "reduce 4096 256 f:4096 z:16 l:256", "divergent 4096 64 f:4096",
          "scale_by_double 4096 64 f:4096", "scale_by_float 4096 0 f:4096 f:1",
          "meant_double 4096 64 f:4096", "histogram 4096 64 f:4096 z:8",
          "local_histogram 4096 64 f:4096 z:8", "compiler_version 64 16 z:64",
          "unrolled 512 64 f:4096 z:512")
    return hetscope


def on_line(hetscope, name):
    rows = hetscope.query(f"SELECT * FROM line_metrics WHERE line = {line_of(COUNTED, name)}")
    return {row["name"]: row["value"] for row in rows}


def check(actual, **expected):
    assert {name: actual.get(name, 0) for name in expected} == pytest.approx(expected, rel=1e-12)


def test_naive_matmul(counted):
    check(values(counted, "naive"), work_items=SIZE**2, waves=SIZE**2 / 32, work_groups=16,
          flops=2 * SIZE**3, global_read_bytes=8 * SIZE**3, global_write_bytes=4 * SIZE**2,
          local_read_bytes=0, divergent_branches=0, lane_utilization_percent=100,
          arithmetic_intensity=2 * SIZE / (8 * SIZE + 4))
    # A wave is two rows of 16. In each step it reads two words of a, which are in two sectors, and
    # 16 of b, which fill two.
    check(on_line(counted, "naive product"), flops=2 * SIZE**3, global_read_bytes=8 * SIZE**3,
          global_read_requests=2 * SIZE**3 / 32, coalescing_percent=100 * 18 * 4 / (4 * 32))
    check(on_line(counted, "naive store"), flops=0, global_write_bytes=4 * SIZE**2,
          coalescing_percent=100)
    assert metrics(counted, "naive")["flops"]["source"] == "modelled"


def test_tiled_matmul(counted):
    tiles = SIZE // 16
    check(values(counted, "tiled"), flops=2 * SIZE**3, global_read_bytes=8 * SIZE**2 * tiles,
          global_write_bytes=4 * SIZE**2, local_write_bytes=8 * SIZE**2 * tiles,
          local_read_bytes=8 * SIZE**3, barriers=2 * SIZE**2 * tiles, bank_conflicts=0,
          coalescing_percent=100)
    check(on_line(counted, "tiled load"), global_read_bytes=4 * SIZE**2 * tiles)
    check(on_line(counted, "tiled product"), flops=2 * SIZE**3, global_read_bytes=0)


def test_strided_copy(counted):
    check(values(counted, "strided"), flops=0, global_read_bytes=4 * ITEMS,
          global_write_bytes=4 * ITEMS, global_read_sector_bytes=32 * ITEMS,
          coalescing_percent=100 * 8 / 36)
    check(on_line(counted, "strided read"), coalescing_percent=12.5)
    check(on_line(counted, "strided write"), coalescing_percent=100)


def test_reduction(counted):
    groups = ITEMS // 256
    check(values(counted, "reduce"), flops=255 * groups, global_read_bytes=4 * ITEMS,
          global_write_bytes=4 * groups, barriers=9 * ITEMS, bank_conflicts=0,
          local_read_bytes=4 * (2 * 255 + 1) * groups, local_write_bytes=4 * (256 + 255) * groups)
    # The halves 128, 64 and 32 take 7 whole waves; 16, 8, 4, 2 and 1 each split one.
    check(on_line(counted, "reduce branch"), branches=8 * 8 * groups, divergent_branches=5 * groups)
    check(on_line(counted, "reduce add"), lane_utilization_percent=100 * 255 / (12 * 32))


def test_divergent_loop(counted):
    # Lane n goes round n times, so a wave goes round 31 times and loses a lane before each.
    waves = ITEMS // 32
    check(values(counted, "divergent"), flops=2 * sum(range(32)) * waves)
    check(on_line(counted, "divergent loop"), branches=32 * waves, divergent_branches=31 * waves)
    check(on_line(counted, "divergent body"), lane_utilization_percent=50)


def test_bank_conflicts(counted):
    # A column of a 32 by 32 tile lies in one bank.
    check(on_line(counted, "transpose column"), bank_conflicts=31 * ITEMS / 32,
          bank_conflict_percent=100 * 31 / 32)
    check(values(counted, "transpose"), bank_conflicts=31 * ITEMS / 32)


def test_lines_add_up_and_the_views_agree(counted):
    assert not counted.query("""
        SELECT * FROM metrics m WHERE unit NOT IN ('%', 'flops/byte') AND name NOT LIKE 'w%'
        AND value != (SELECT total(value) FROM line_metrics l
                      WHERE l.command_id = m.command_id AND l.name = m.name)""")
    [kernel] = counted.report("counters", "--name", "naive")
    [line] = [row for row in counted.report("kernel-lines", "--name", "naive") if row["flops"]]
    assert kernel["flops"] == line["flops"] == 2 * SIZE**3 and kernel["source"] == "modelled"
    assert line["text"].endswith("// naive product")
    listing = counted.run("report", "kernel-lines", "run.hets", "--name", "naive").stdout
    assert "kernel void naive" in listing and "524,288" in listing and "tiled" not in listing


def test_advice_names_the_line_and_spares_good_kernels(counted):
    rows = counted.query("SELECT kernel, rule, line FROM findings WHERE kernel IS NOT NULL")
    narrow = [row for row in rows if row["kernel"] == "compiler_version"]
    assert [row["rule"] for row in narrow] == ["lane-utilization"]
    assert sorted(tuple(row.values()) for row in rows if row not in narrow) == [
        (kernel, rule, line_of(COUNTED, name)) for kernel, rule, name in [
            ("divergent", "divergence", "divergent loop"),
            ("histogram", "atomics", "global atomic"),
            ("naive", "reread", "naive product"),
            ("scale_by_double", "accidental-double", "double constant"),
            ("strided", "uncoalesced", "strided read"),
            ("transpose", "bank-conflicts", "transpose column"),
            ("unrolled", "uncoalesced", "unrolled read")]]
    assert "7 other lines" in counted.value(
        "SELECT message FROM findings WHERE kernel = 'unrolled'")


def test_a_mismatch_is_shown_with_the_results(counted):
    outputs = {row["kernel"]: row["output"] for row in counted.report("replays")}
    assert outputs.pop("compiler_version") == "different"
    assert set(outputs.values()) <= {"exact", "rounded"}
    # It quotes no value: without --snapshot, a capture holds nothing of a buffer.
    reason = metrics(counted, "compiler_version")["global_write_bytes"]["reason"]
    assert reason.endswith("64 of 64 values of data differ")
    for view in "counters", "kernel-lines", "roofline":
        text = counted.run("report", view, "run.hets").stdout
        assert "replay of compiler_version gave another output" in text


def test_a_redacted_export_has_counts_and_no_source(counted):
    counted.run("export", "run.hets", "--to", "sqlite", "--redact", "-o", "out.db", "--force")
    exported = (counted.folder / "out.db").read_bytes()
    assert b"global_read_bytes" in exported and b"sum +=" not in exported
