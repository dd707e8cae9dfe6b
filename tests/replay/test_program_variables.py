"""Program-scope variables keep their values from one replay to the next, or the replay says why
it cannot know them."""

import numpy
import pytest

from support.kernels import Refused

SOURCE = """global int count = 1, table[2] = {5, 6};
global int *global cursor;
int first_of(global int *values) { return values[0]; }
void add_to(global int *value) { *value += 2; }
kernel void bump(global int *a) { add_to(&count); }
kernel void k(global int *a) { a[count - 1] = count * first_of(table); }
kernel void constants(global int *a) { *a = first_of(table + 1); }
kernel void refused(global int *a) { count = 9; asm(""); }
kernel void point(global int *a) { cursor = a; }
kernel void follow(global int *a) { *cursor = 1; }
kernel void calls(global int *a) { static global int n; *a = ++n; }"""


@pytest.fixture
def run(engine):
    program = engine.build(SOURCE, "-cl-std=CL2.0")

    def run(name):
        result = numpy.zeros(6, numpy.int32)
        assert engine.run(program, result, name=name) == ""
        return list(result)
    return run


def test_values_pass_from_kernel_to_kernel(run):
    assert run("k") == [5, 0, 0, 0, 0, 0]
    run("bump")
    run("bump")
    assert run("k") == run("k") == [0, 0, 0, 0, 25, 0]
    assert [run("calls")[0] for _ in range(3)] == [1, 2, 3]


def test_a_dispatch_that_was_not_replayed_spoils_only_what_it_could_write(run):
    with pytest.raises(Refused):
        run("refused")
    with pytest.raises(Refused, match="variable count, which an earlier dispatch may have"):
        run("k")
    assert run("constants")[0] == 6


def test_a_kept_pointer_is_no_false_finding(run):
    run("point")
    with pytest.raises(Refused, match="program-scope variable cursor"):
        run("follow")
