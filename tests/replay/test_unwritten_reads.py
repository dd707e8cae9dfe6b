"""A read of an unwritten variable counts where its value does."""

import numpy
import pytest

VARIABLES = {"x": "int x; if (i > 9) x = 1;", "p[i]": "int p[4]; p[a[3]] = 0;",
             "t[i]": "local int t[4];"}


@pytest.mark.parametrize("read", VARIABLES)
@pytest.mark.parametrize("use, matters", [
    ("a[i] = v;", True),
    ("if (v > 100) a[i] = 0;", True),
    ("if (v < 0) a[i] = 7;", True),
    ("a[i + 4] = a[v] * 0;", True),
    ('printf("%d", v);', True),
    ("if (v) __builtin_unreachable();", True),
    ("a[i] = i < 9 ? 5 : v;", False),
])
def test_an_unwritten_variable(engine, read, use, matters):
    source = f"""kernel void k(global int *a) {{ int i = get_global_id(0);
        {VARIABLES[read]} int v = {read}; {use} }}"""
    report = engine.run(source, numpy.arange(8, dtype=numpy.int32), size=(2,), group=(2,))
    assert ("uninitialized" in report) == matters
    assert "out-of-bounds" not in report
