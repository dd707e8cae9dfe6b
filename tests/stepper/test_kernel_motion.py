"""Breakpoints and steps, forwards and backwards. Every expected value is worked out by hand."""

from support.harness import program

CALLS = """#include "scale.h"
int unused(int a) {
    return a + 1; // @unused
}
int twice(int a) {
    int doubled = 2 * a; // @twice
    return doubled; // @twice_return
}
kernel void k(global int *out) {
    int id = get_global_id(0); // @first
    // @comment
    int sum = twice(id) + twice(10); // @calls
    for (int i = 0; i < 4; i++) { // @loop
        if ((i + id) % 2) // @test
            continue; // @skip
        sum += scale(i, // @add
                     id);
    }
    for (int j = 0; j < 3; j++) sum += j; // @short_loop
    out[id] = sum; // @store
} // @end
"""
HEADER = "int scale(int i, int id) {\n    return 100 * i + id;\n}\n"


def start_calls(hetscope, debug):
    (hetscope.folder / "scale.h").write_text(HEADER)
    return debug(CALLS, "16 4 zeros:16")


def test_steps_go_through_calls_and_loops_and_back(hetscope, debug):
    console = start_calls(hetscope, debug)
    assert "matches the device's exactly" in console.stop_at("calls", "id == 6")
    assert console.go("step") == ("twice", 6)
    assert [(row["function"], row["arguments"]) for row in console.rows("backtrace")[:2]] == [
        ("twice", "a=6"), ("k", "out=&out[0]")]
    assert "no variable `id`" in console("print id")
    assert console("up", "print id", "down").count("id = 6") == 1
    assert "twice returned 12" in console("finish")
    assert console.place() == ("calls", 6)
    assert console.go("next") == ("loop", 6) and console.value("sum") == "32"
    path = ["test", "add", console.lines["add"] + 1, "add", "loop", "test", "skip", "loop"]
    assert [console.go("next")[0] for _ in path] == path
    assert console.values("i", "sum") == ["1", "38"]
    assert [console.go("reverse-next")[0] for _ in path] == [*reversed(path[:-1]), "loop"]
    assert console.value("sum") == "32"
    assert console.go("reverse-step") == ("twice_return", 6) and console.value("doubled") == "20"
    assert console.go("reverse-finish") == ("calls", 6)

    console("delete", "next", "watch sum")
    assert "from 32 to 38" in console("continue")
    assert "from 38 to 244" in console("continue")
    assert "changes sum from 38 to 244" in console("reverse-continue")
    assert console.place() == ("add", 6) and console.values("i", "sum") == ["2", "38"]
    assert console.go("delete", "finish") == ("end", 6)
    assert console.values("out[6]", "out[5]", "out[7]") == ["247", "443", "0"]
    assert console.go("reverse-step") == ("store", 6) and console.value("out[6]") == "0"


def test_breakpoints_are_met_in_the_order_of_items(hetscope, debug):
    console = start_calls(hetscope, debug)
    console.stop_at("add", "id % 7 == 0")
    visits = [(0, "0"), (0, "2"), (7, "1"), (7, "3"), (14, "0"), (14, "2")]
    for number, (item, i) in enumerate(visits):
        place = console.go("continue") if number else console.place()
        assert place == ("add", item) and console.value("i") == i
    for item, i in reversed(visits[:-1]):
        assert console.go("reverse-continue") == ("add", item) and console.value("i") == i

    short_loop = console.lines["short_loop"]
    assert console.go("delete", f"break k:{short_loop} if j == 2", "continue") == ("short_loop", 0)
    assert console.value("sum") == "221"
    assert console.go("delete", "break scale.h:2 if i == 3 && id > 8", "continue") == (2, 9)
    assert console.go("delete", f"break k:{console.lines['comment']}", "continue") == ("calls", 10)
    console("delete", f"break k:{console.lines['store']} if out[id + 5] == 1")
    assert "out[16] is out of bounds" in console("continue")
    assert console.place() == ("store", 11)


def test_a_breakpoint_that_cannot_work_says_why(hetscope, debug):
    console = start_calls(hetscope, debug)
    console.stop_at("first")
    answer = console(f"break k:{console.lines['unused']}")
    assert "outside the kernel and the functions that it calls" in answer
    assert "twice at 5 to 7" in answer
    assert "no line 99: it has 21" in console("break k:99")
    assert "no variable `idd`" in console(f"break k:{console.lines['store']} if idd == 1")
    assert "the range is from 0,0,0 to 15,0,0" in console("item 16")
    assert console.place() == ("first", 0)


def test_what_a_line_does_after_a_call_is_that_line_s(debug):
    console = debug("""int twice(int a) {
    return 2 * a;
}
kernel void k(global int *out, int far) {
    out[1] = twice(twice(2)); // @store
    out[far] = twice(3); // @overrun
}""", "1 1 zeros:4 int:4")
    console.stop_at("store")
    assert console.go("continue") == ("overrun", 0)
    assert console.go("who out[1]") == ("store", 0)


def test_another_item_is_shown_in_the_same_pass(hetscope, debug):
    console = start_calls(hetscope, debug)
    console.stop_at("add", "i == 2")
    assert console.go("item 12") == ("add", 12) and console.values("i", "sum") == ["2", "56"]
    assert "does not reach line 16 in that pass" in console("item 13")
    assert console.value("i") == "3"


def test_atomics_and_printf_follow_from_the_groups_before(debug):
    console = debug("""kernel void k(global int *out, global int *counter) {
    int ticket = atomic_add(counter, 2);
    printf("%d has %d\\n", (int)get_global_id(0), ticket); // @print
    out[ticket / 2] = 1; // @store
}""", "32 4 zeros:32 zeros:1")
    console.stop_at("store", "ticket == 42")
    assert console.place() == ("store", 21)
    assert console.values("*counter", "out[19]@4") == ["44", "{1, 1, 0, 0}"]
    assert console("output").splitlines() == ["20 has 40", "21 has 42"]
    assert console("reverse-step", "output").endswith("\n20 has 40")
    for item in 3, 31, 8:
        console(f"item {item}")
        assert console.values("ticket", "*counter") == [str(2 * item), str(2 * item + 2)]
    assert [row["value"] for row in console.rows("grid all ticket")] == list(range(0, 64, 2))


def test_a_long_run_is_recorded_in_pieces(debug):
    """The items write 80 MiB between them, which is more than one piece holds."""
    console = debug("""kernel void k(global float16 *out, int rounds) {
    long sum = 0; // @first
    for (int i = 0; i < rounds; i++) {
        sum += i; // @add
        out[get_global_id(0)] = i;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
} // @end""", "256 256 zeros:4096 int:5120")
    console.stop_at("add", "i == 5030 && get_global_id(0) == 200")
    assert console.values("sum", "out[199].s0", "out[200].s0") == ["12647935", "5030", "5029"]
    console("delete", f"break k:{console.lines['add']} if i == 3", "reverse-continue")
    assert console.values("sum", "out[199].s0", "out[200].s0") == ["3", "3", "2"]
    assert console.go("delete", "finish") == ("end", 200) and console.value("sum") == "13104640"


def test_steps_cross_the_ends_of_pieces(debug):
    console = debug("""kernel void k(global int *out) {
    int count = 0;
    while (count < 20000)
        count++; // @add
    out[0] = count;
}""", "1 1 zeros:1")
    console.stop_at("add", "count == 10000")
    assert console.go("delete", "reverse-step 2100") == ("add", 0)
    assert console.value("count") == "8950"
    assert console.go("step 2200") == ("add", 0) and console.value("count") == "10050"


def test_a_search_on_all_cores_finds_the_nearest_hit(debug):
    """Later groups come to the breakpoint sooner."""
    console = debug("""kernel void k(global int *out) {
    int left = 4096 - get_global_id(0);
    while (left > 0)
        left--; // @count
    out[get_global_id(0)] = left;
}""", "4096 16 zeros:4096")
    console.stop_at("count", "left * 1000 + (get_global_id(0) >= 1000 && get_global_id(0) % 9 == 0)"
                             " == 1001")
    assert console.place() == ("count", 1008)
    assert console.go("continue") == ("count", 1017)
    console("delete", "item 2500", f"break k:{console.lines['count']} if left == 2600")
    assert console.go("reverse-continue") == ("count", 1496)


def test_an_access_out_of_bounds_is_shown_and_harms_nothing(debug):
    console = debug("""kernel void k(global int *out, global float *in, int far) {
    int table[2] = {5, 6}, after = 7; // @first
    out[0] = 1;
    out[far] = in[far - 1] + 9; // @overrun
    out[1] = table[1] + after; // @last
}""", "1 1 zeros:4 floats:4 int:5")
    console.stop_at("first")
    assert "reads element 4 of in, which has 4" in console("continue")
    assert console.place() == ("overrun", 0)
    console("finish")
    assert console.value("out[0]@4") == "{1, 13, 0, 0}"


def test_a_search_can_be_interrupted_where_it_is(debug):
    console = debug("""kernel void k(global uint *out) {
    uint value = 1; // @first
    for (int i = 0; i < 1000000; i++)
        value = value * 3 + 1; // @add
    out[get_global_id(0)] = value;
}""", "64 64 zeros:64")
    console.stop_at("first")
    slow = " + ".join(["sin(value + 1.0)"] * 60)
    console("delete", f"break k:{console.lines['add']} if {slow} > 99")
    console.interrupt("continue")
    console("wait", "delete", f"break k:{console.lines['add']}", "continue")
    i, value = map(int, console.values("i", "value"))
    assert value == (pow(3, i + 1, 2 ** 33) - 1) // 2


def test_a_script_does_the_same(hetscope):
    (hetscope.folder / "scale.h").write_text(HEADER)
    (hetscope.folder / "k.cl").write_text(CALLS)
    commands = ["break k:20 if get_global_id(0) == 15", "run", "print sum", "continue"]
    output = hetscope.run("debug", "--batch", *(f"--ex={command}" for command in commands), "--",
                          program("stepper/launch"), "k.cl", 16, 4, "zeros:16").stdout
    assert "sum = 483\n" in output
    assert (hetscope.folder / "first.bin").read_bytes()[60:] == (483).to_bytes(4, "little")


def test_temporary_breakpoints_and_changed_conditions(debug):
    console = debug("""kernel void k(global int *out) {
    int id = get_global_id(0); // @first
    out[id] = id; // @store
}""", "8 4 zeros:8")
    lines = console.lines
    assert "Temporary breakpoint 1, k" in console(
        f"tbreak k:{lines['first']}", f"break k:{lines['store']}", "condition 2 id == 2", "run")
    assert [row["id"] for row in console.rows("info breakpoints")] == [2]
    assert console.go("continue") == ("store", 2)
    assert "nonsense" in console("condition 2 id == 5", "condition 2 nonsense")
    assert console.go("continue") == ("store", 5)
    assert console.go("condition 2", "continue") == ("store", 6)
    assert "only a line" in console("break clFinish", "condition 3 id")
