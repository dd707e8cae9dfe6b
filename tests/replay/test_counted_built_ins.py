"""What built-in functions add to the counts, and what a sample makes of the first group."""

from support.harness import program


def count(hetscope, lines, launch):
    source = ["kernel void k(global float *a, global float *b) { int i = get_global_id(0);", *lines]
    (hetscope.folder / "k.cl").write_text("\n".join(source) + "}")
    hetscope.record(program("inspection/launch"), "k.cl", f"k {launch}",
                    flags=["--counters=modelled", "--target", "sm_90", "--no-cpu", "--no-power"])
    rows = hetscope.query("select line, name, value from line_metrics")
    return [{row["name"]: row["value"] for row in rows if row["line"] == line}
            for line in range(2, len(source) + 1)]


def test_a_vector_moves_in_one_request(hetscope):
    copies = {"vstore3(vload3(i, a), i, b);": 12}
    for width in (2, 3, 4, 8, 16):
        load = f"vload_half{width}(i, (global half *)a)"
        copies[f"vstore_half{width}({load}, i, (global half *)b);"] = 2 * width
    copies["vstorea_half4_rtz(vloada_half4(i, (global half *)a), i, (global half *)b);"] = 8
    for counts, size in zip(count(hetscope, copies, "32 32 f:1024 z:1024"), copies.values()):
        for way in ("read", "write"):
            assert counts[f"global_{way}_requests"] == 1
            assert counts[f"global_{way}_bytes"] == 32 * size
            assert counts[f"global_{way}_sector_bytes"] == 32 * size


def test_a_cross_product_has_three_components(hetscope):
    line = "vstore4(cross(vload4(i, a), vload4(i + 1, a)), i, b);"
    assert count(hetscope, [line], "32 32 f:1024 z:1024")[0]["flops"] == 32 * 9


def test_the_first_groups_own_work_is_not_scaled(hetscope):
    lines = ["if (i == 0) b[0] = a[0] + 1;", "float x = i; for (int j = 0; j < 3000; j++) x += 1;"]
    first, rest = count(hetscope, lines, f"{1 << 22} 64 f:4 z:4")
    assert hetscope.query("select source from replays") == [{"source": "estimated"}]
    assert (first["flops"], rest["flops"]) == (1, 3000 << 22)
