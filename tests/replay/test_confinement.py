"""Kernels that are as wrong as they can be get a finding or a message, and harm nothing."""

import numpy
import pytest

from support.kernels import Refused


def run(engine, body, before="", size=(1,), group=None, options=""):
    data = numpy.arange(64, dtype=numpy.int32)
    source = f"{before}\nkernel void k(global int *a) {{ int i = get_global_id(0);\n{body} }}"
    return engine.run(source, data, size=size, group=group, options=options), data


@pytest.mark.parametrize("body, words", [
    ("a[1L << 40] = 1;", "writes element 1099511627776 of a, which has 64"),
    ("a[-1] = 1;", "writes element -1 of a"),
    ("*(global int *)0x7f0000001000 = 1;", "in none of the kernel's memory"),
    ("*(global int *)(-4096L << a[31]) = 1;", "out-of-bounds"),
    ("global int *p = 0; a[0] = p[a[2]];", "through a null pointer"),
    ("int p[2]; p[a[63]] = 1;", "writes element 63 of p, which has 2"),
    ("local int4 t; t[a[9]] = 1;", "4 bytes at offset 36 of t, which has 16 bytes"),
    ("atomic_inc(a + 64);", "atomically updates element 64 of a"),
    ("vstore4((int4)7, 0, a + 62);", "writes 4 elements from element 62 of a"),
    ("__builtin_memset(a, 1, (size_t)a[63] << 30);", "out-of-bounds"),
    ("__builtin_memcpy(a, a + 32, a[63] * 4);", "reads 63 elements from element 32 of a"),
])
def test_a_wild_access_is_reported_and_changes_nothing(engine, body, words):
    report, data = run(engine, body)
    assert words in report
    assert list(data) == list(range(64))


def test_division_that_would_trap_the_host(engine):
    report, data = run(engine, "a[2] = 7 / a[0] * 0; a[3] = (int2)(INT_MIN).x % -a[1] * 0;"
                               "a[4] = ((long2)(LONG_MIN, 1) / (long2)(-a[1], a[0])).x * 0;")
    assert (report, list(data[:6])) == ("", [0, 1, 0, 0, 0, 5])


@pytest.mark.parametrize("before, body, words", [
    ("int f(int n) { return n ? f(n - 1) : 0; }", "a[0] = f(a[9]);", ":1: recursion"),
    ("", "if (a[1]) __builtin_unreachable();", "unreachable"),
    ("", "char huge[20 << 20]; huge[a[1]] = 1;", "bytes of private memory"),
    ("", "local char huge[80 << 20]; huge[a[1]] = 1;", "of local memory"),
])
def test_what_cannot_be_run_is_refused_and_the_next_kernel_runs(engine, before, body, words):
    with pytest.raises(Refused, match=words):
        run(engine, body, before)
    assert run(engine, "a[0] = 9;")[1][0] == 9


def test_functions_may_have_the_names_of_ours_and_the_c_librarys(engine):
    names = ["runtime_span", "inlined_known", "memset", "check_undefined"]
    before = "".join(f"int {name}(int x) {{ return x + 1; }}" for name in names)
    body = f"int p[900] = {{0}}; a[0] = p[a[5]] + {'('.join(names)}(1))));"
    report, data = run(engine, body, before)
    assert (report, data[0]) == ("", 5)


def test_a_lock_between_groups_is_no_race(engine):
    report, data = run(engine, "while (atomic_cmpxchg(a, 0, 1)); mem_fence(CLK_GLOBAL_MEM_FENCE);"
                               "a[1] += 2; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(a, 0);",
                       size=(64,), group=(4,))
    assert (report, data[1]) == ("", 129)


def test_a_work_item_that_waits_for_a_later_one_lets_it_run(engine):
    report, data = run(engine, "if (i == 3) atomic_xchg(a, 1); else while (!atomic_or(a, 0));",
                       size=(4,), group=(4,))
    assert (report, data[0]) == ("", 1)


def test_a_race_between_groups_reads_the_same_every_time(engine):
    body = "if (i % 5000 == 4999) a[0] = i;"
    [report] = {run(engine, body, size=(1 << 16,), group=(16,))[0] for _ in range(10)}
    assert "work-item 9999 writes element 0 of a, which work-item 4999 of another group" in report


def test_a_struct_parameter_is_defined_and_the_callees_own(engine):
    before = "typedef struct { char c; int n[3]; } S; int f(S s) { return ++s.n[1] + s.c; }"
    report, data = run(engine, "S s; s.c = 1; s.n[1] = 5; a[0] = f(s); a[1] = s.n[1];", before)
    assert (report, list(data[:2])) == ("", [7, 5])
