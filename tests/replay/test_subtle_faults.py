"""Faults that hide behind a correct idiom, and the idioms themselves."""

import re

import numpy
import pytest

HEAD = """void wait_here(void) { barrier(CLK_LOCAL_MEM_FENCE); }
int some(int x) { if (x > 5) return 1; }
typedef struct { char tag; int set, unset; } pair;
pair make(int x) { pair p; p.set = x; return p; }
int set_of(pair p) { return p.set; }
int unset_of(pair p) { return p.unset; }
kernel void k(global int *a, global int *b) { int i = get_global_id(0), l = get_local_id(0);
local int t[64], s, rows[8][8]; global atomic_int *flags = (global atomic_int *)a;
"""

FAULTS = {
    "a copy that is not waited for": (
        "async_work_group_copy(t, a, 64, 0); b[i] = t[l];", "data-race"),
    "no barrier before a copy": (
        "t[l] = i; event_t e = async_work_group_copy(b + i - l, t, 64, 0);"
        "wait_group_events(1, &e);",
        "data-race"),
    "a local race after an unrelated atomic": (
        "atomic_fetch_add(flags, 1); t[l] = i; b[i] = t[l / 2];", "data-race"),
    "a global race after an unrelated atomic": (
        "atomic_fetch_add(flags, 1); b[l] += i;", "data-race"),
    "the first reader writes after the wrong fence": (
        "b[i] = a[i - l]; barrier(CLK_LOCAL_MEM_FENCE); if (!l) a[i] = 7;", "data-race"),
    "the first reader writes after a reduction": (
        "if (!l) s = 1; wait_here(); b[i] = work_group_reduce_add(s); if (!l) s = 2;", "data-race"),
    "no barrier after clearing a counter": ("if (!l) s = 0; atomic_inc(&s);", "data-race"),
    "one group clears the sum of all": (
        "if (!i) *b = 0; barrier(CLK_GLOBAL_MEM_FENCE); atomic_add(b, i);", "data-race"),
    "a plain read for an atomic's result": ("b[i] = *a; atomic_inc(a);", "data-race"),
    "a plain read after a maximum": ("atomic_max(a, i); b[i] = *a;", "data-race"),
    "a plain read before another element's maximum": (
        "b[i] = a[1]; atomic_max(a, i); atomic_inc(a + 1);", "data-race"),
    "one barrier, called from two branches": (
        "if (l < 32) wait_here(); else wait_here();", "barrier-divergence"),
    "an index past a row": (
        "rows[l / 8][l % 8] = 1; wait_here(); if (l < 56) b[i] = rows[l / 8][l % 8 + 1];",
        "out-of-bounds"),
    "an index past a member": (
        "struct { int v[4], n; } p; for (int j = 0; j <= 4; j++) p.v[j] = j; b[i] = p.n;",
        "out-of-bounds"),
    "an index past a vector": ("int4 v = 1; b[i] = v[l];", "out-of-bounds"),
    "a function that returns nothing": ("b[i] = some(i);", "uninitialized"),
    "one barrier in two turns of a loop": (
        "for (int j = 0; j < 2; j++) if (j == l % 2) barrier(0);", "barrier-divergence"),
    "a call in two turns of an outer loop": (
        "for (int j = 0; j < 2; j++) for (int m = 0; m < 3; m++) if (j == l / 32) wait_here();",
        "barrier-divergence"),
    "a turn that one work-item skips": (
        "int j = 0; while (j++ < 4) { if (j == (l ? 1 : 2)) continue; barrier(0); }",
        "barrier-divergence"),
    "a field of a copy": ("pair p, q; p.set = i; q = p; b[i] = q.unset;", "uninitialized"),
    "a field of a result": ("b[i] = make(i).unset;", "uninitialized"),
    "a field of a parameter": ("pair p = make(i); b[i] = unset_of(p);", "uninitialized"),
    "a field that a copy has made unset": (
        "pair p = {1, 2, 3}; p = make(i); b[i] = p.unset;", "uninitialized"),
    "a field that went through an array": (
        "pair all[4]; all[l % 4] = make(i); pair q = all[l % 4]; b[i] = q.unset;", "uninitialized"),
    "a field that went through local memory": (
        "local pair all[64]; all[l] = make(i); wait_here(); b[i] = all[63 - l].unset;",
        "uninitialized"),
    "a field that came from local memory": (
        "local pair all[64]; all[l].set = i; pair q = all[l]; b[i] = q.unset;", "uninitialized"),
    "a field that went through a buffer": (
        "global pair *g = (global pair *)a; if (!i) { *g = make(i); pair q = *g; *b = q.unset; }",
        "uninitialized"),
    "a field that is read in that buffer": (
        "global pair *g = (global pair *)a; if (!i) { *g = make(i); *b = g->unset; }",
        "uninitialized"),
    "reading .y of a misaligned vector": ("b[i] = ((global int4 *)(a + 1))->y;", "misaligned"),
    "writing .zw of one": ("if (!i) ((global int4 *)(a + 2))->zw = 1;", "misaligned"),
    "indexing one": ("b[i] = (*(global int4 *)(a + 3))[l % 4];", "misaligned"),
    "one in local memory": ("if (!l) ((local int2 *)(t + 1))->y = 1;", "misaligned"),
}

IDIOMS = {
    "adding floats by compare-and-swap": """union { uint u; float f; } old, sum;
        do { old.f = *(volatile global float *)(b + l); sum.f = old.f + 1; }
        while (atomic_cmpxchg((volatile global uint *)(b + l), old.u, sum.u) != old.u);""",
    "a guess that is read again in the loop": """int old = 0;
        while (atomic_cmpxchg(b, old, old + 1) != old) old = *b;""",
    "sparing a maximum": "if (i > b[0]) atomic_max(b, i);",
    "a lock with fences": """for (bool done = false; !done;) if (!atomic_cmpxchg(a, 0, 1)) {
        mem_fence(CLK_GLOBAL_MEM_FENCE); ++*b; mem_fence(CLK_GLOBAL_MEM_FENCE);
        atomic_xchg(a, 0); done = true; }""",
    "a chain of groups": """int g = get_group_id(0); if (!l) {
        while (g && !atomic_load(flags + g - 1));
        b[g] = g ? b[g - 1] + 1 : 1; atomic_store(flags + g, 1); }""",
    "each group clears its own sum": """if (!l) b[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_add(b + i - l, i);""",
    "a component by its index": "((global int4 *)b)[i / 4][l % 4] += i;",
    "a pointer through all rows": """local int *all = rows[0], *end = &rows[l / 8][8];
        all[l] = 1; wait_here(); b[i] = end[-1];""",
    "a dropped read beside an append": """int x; if (l < 5) x = 1; int y = x;
        b[atomic_inc(a)] = l < 5 ? y + i : i;""",
    "a copy with its barrier and wait": """t[l] = i; wait_here();
        event_t e = async_work_group_copy(b + i - l, t, 64, 0); wait_group_events(1, &e);""",
    "a barrier in the same turn": "for (int j = 0; j < 4; j++) if (j == i / 64 % 4) wait_here();",
    "a barrier after loops of any length": """for (int j = 0; j < 2; j++) {
        for (int m = 0; m < l; m++) if (*a) wait_here();
        wait_here(); }""",
    "the set field of a copy": """pair p = make(i), q = p; local pair all[64]; all[l] = q;
        wait_here(); b[i] = set_of(all[63 - l]) + all[l].set;""",
    "a field that is set after the copy": """pair p = make(i), q = p; q.unset = 1;
        b[i] = unset_of(q);""",
    "unset fields copied out, beside a dropped read": """pair p = make(i); int x = p.unset;
        if (i < 64) ((global pair *)a)[i] = p; b[i] = i < 0 ? x : 1;""",
    "an unset field that is read in a buffer and dropped": """global pair *g = (global pair *)a;
        if (i < 64) { g[i] = make(i); int x = g[i].unset; b[i] = i < 0 ? x : 1; }""",
    "a field that an atomic sets after the copy": """global pair *g = (global pair *)a;
        if (!i) { *g = make(i); atomic_xchg(&g->unset, 3); *b = atomic_inc(&g->unset); }""",
    "components of an aligned vector": """global int4 *v = (global int4 *)(a + 4);
        b[i] = v->y + v->zw.x + (*v)[l % 4] + vload4(0, a + 1).y;""",
}


def run(engine, body, items=8192):
    buffers = [numpy.zeros(items, numpy.int32) for _ in range(2)]
    return engine.run(HEAD + body + "}", *buffers, size=(items,), group=(64,),
                      options="-cl-std=CL2.0")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_is_found(engine, name):
    body, rule = FAULTS[name]
    rules = re.findall("data-race|barrier-divergence|out-of-bounds|uninitialized|misaligned",
                       run(engine, body, 128))
    assert set(rules) == {rule}


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_is_clean(engine, name):
    assert run(engine, IDIOMS[name]) == ""


def test_assembly_in_another_kernel_does_no_harm(engine):
    source = """kernel void other(global int *a) { asm("mov.u32 %0, %%laneid;" : "=r"(*a)); }
        kernel void k(global int *a) { *a = 3; }"""
    result = numpy.zeros(1, numpy.int32)
    assert (engine.run(source, result), result[0]) == ("", 3)


def test_a_divergence_says_that_the_turns_differ(engine):
    assert "work-item 1 reaches in another turn of a loop" in run(
        engine, FAULTS["one barrier in two turns of a loop"][0], 64)


# More granules than keep their records at once.
@pytest.mark.parametrize("last, words", [
    ("a[0] = 2;", "element 0 of a, which work-item 0 of another group writes"),
    ("b[0] = a[0];", "element 0 of a, which work-item 0 of another group writes"),
    ("a[0] = 1;", ""),
])
def test_groups_that_are_far_apart(engine, last, words):
    items = 160 << 10
    source = f"""kernel void k(global char *a, global char *b) {{ size_t i = get_global_id(0);
        a[64 * i] = 1; if (i == {items - 1}) {last} }}"""
    report = engine.run(source, numpy.zeros(64 * items, numpy.int8), numpy.zeros(1, numpy.int8),
                        size=(items,), group=(64,))
    assert words in report and bool(report) == bool(words)
