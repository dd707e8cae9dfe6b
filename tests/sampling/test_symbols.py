"""Names, for binaries as they are really built, stripped, moved and deleted."""

import os
import shutil
import subprocess

import pytest

from support.harness import program
from support.sampling import QUIET, SHAPES, count, from_main, sampled_stacks

SOURCE = """
#include <time.h>
static inline __attribute__((always_inline)) void inner(void)
{
    for (int turn = 0; turn < 500000; turn++) __asm__ volatile("");
}
static __attribute__((noinline)) void hidden(void) { inner(); }
int main(void) { while (clock() < CLOCKS_PER_SEC / 10) hidden(); }
"""


def shell(hetscope, script):
    subprocess.run(["sh", "-ec", script], cwd=hetscope.folder, check=True)


def build(hetscope, flags="", then=""):
    (hetscope.folder / "work.c").write_text(SOURCE)
    shell(hetscope, f"cc -O1 -g {flags} work.c -o work\n{then}")


def assert_named(hetscope, path):
    stacks = sampled_stacks(hetscope, path[-1])
    assert count(stacks) > 30
    assert all(row["complete"] and from_main(row) == path for row in stacks)


INLINED = ["main", "hidden", "inner"]


@pytest.mark.parametrize("flags", [
    "-no-pie", "-static", "-fuse-ld=lld", "-fuse-ld=mold", "-gz", "-gsplit-dwarf",
    "-gdwarf-4 -ffunction-sections", "-fno-asynchronous-unwind-tables"])
def test_layouts_and_formats(hetscope, flags):
    linker = flags.partition("-fuse-ld=")[2]
    if linker and not shutil.which(f"ld.{linker}"):
        pytest.skip(f"{linker} is not installed")
    build(hetscope, flags)
    hetscope.record("./work", flags=QUIET)
    assert_named(hetscope, INLINED)
    assert not any(row["guessed"] for row in sampled_stacks(hetscope, "inner"))


SPLIT = "objcopy --only-keep-debug work work.debug; strip work\n"
LINK = SPLIT + "objcopy --add-gnu-debuglink=work.debug work\n"
BY_BUILD_ID = SPLIT + """id=$(readelf -n work | sed -n 's/.*Build ID: \\(..\\)/\\1\\//p')
    mkdir -p "debug/.build-id/${id%/*}"; mv work.debug "debug/.build-id/$id.debug" """
MINI = SPLIT + "strip -g work.debug; xz work.debug; " \
    "objcopy --add-section .gnu_debugdata=work.debug.xz work"


@pytest.mark.parametrize("flags, steps, path", [
    ("", LINK, INLINED), ("-Wl,--build-id=none", LINK, INLINED), ("", BY_BUILD_ID, INLINED),
    ("", MINI, INLINED[:2])], ids=["link", "checksum", "build-id", "MiniDebugInfo"])
def test_separate_debug_files(hetscope, flags, steps, path):
    build(hetscope, flags, steps)
    hetscope.record("./work", flags=QUIET, env={"HETSCOPE_DEBUG_DIR": "debug"})
    assert_named(hetscope, path)


def test_another_builds_debug_file_is_not_used(hetscope):
    build(hetscope, then=LINK + "cc -O0 -g work.c -o work.debug")
    hetscope.record("./work", flags=QUIET)
    [hottest, *_] = hetscope.report("functions")
    assert hottest["function"].startswith("work+0x") and hottest["self_percent"] > 80


def test_stripped_assembly_is_told_apart_and_takes_no_neighbours_name(hetscope):
    listing = subprocess.check_output(["nm", SHAPES], text=True)
    addresses = {words[-1]: int(words[0], 16) for words in map(str.split, listing.splitlines())
                 if len(words) == 3}
    shell(hetscope, f"strip {SHAPES} -o work")
    hetscope.record("./work", "assembly", flags=QUIET)
    names = {row["function"] for row in hetscope.report("functions")[:2]}
    assert names == {"bare_pushes", f"work+{addresses['bare_aligned']:#x}"}


def test_a_binary_that_is_deleted_before_it_starts(hetscope):
    build(hetscope)
    hetscope.record("sh", "-c", "exec 3<work; rm work; exec /proc/self/fd/3", flags=QUIET)
    assert_named(hetscope, INLINED)


@pytest.mark.skipif(os.geteuid() != 0, reason="needs the right to mount")
def test_another_mount_namespace(hetscope):
    if subprocess.run(["unshare", "-m", "true"]).returncode:
        pytest.skip("mount namespaces are refused here")
    build(hetscope, then="mkdir inside; cp /bin/true inside/work")
    hetscope.record("unshare", "-m", "sh", "-c",
                    "mount -t tmpfs none inside; cp work inside; inside/work", flags=QUIET)
    assert_named(hetscope, INLINED)


def test_two_libraries_at_one_address(hetscope):
    (hetscope.folder / "plug.c").write_text("""
        static void NAME(void) { for (volatile int n = 0; n < 99999; n++); }
        void work(void) { NAME(); }""")
    shell(hetscope, "for name in alpha omega; do cc -shared -DNAME=$name plug.c -o $name.so; done")
    result = hetscope.record(program("sampling/loader"), "./alpha.so", "./omega.so", flags=QUIET)
    assert len(set(result.stdout.split())) == 1
    [alpha, omega] = [hetscope.query(
        "select min(time_ns) as first, max(time_ns) as last, count(*) as samples from samples join "
        f"stacks on stacks.id = stack_id where folded like '%;main;work;{name}'")[0]
        for name in ["alpha", "omega"]]
    assert alpha["last"] < omega["first"] and min(alpha["samples"], omega["samples"]) > 30


@pytest.mark.parametrize("symbol, name", [
    ("_ZN5shape6circleIdE4areaEv.cold", "shape::circle<double>::area"),
    ("_ZN4demo6matrix8multiply17h0123456789abcdefE", "demo::matrix::multiply"),
    ("_RNvNtCs1234_4demo6matrix8multiply", "demo::matrix::multiply")])
def test_mangled_names(hetscope, symbol, name):
    build(hetscope, then=f"objcopy --redefine-sym hidden={symbol} work")
    hetscope.record("./work", flags=QUIET)
    assert_named(hetscope, ["main", name, "inner"])


RUST = """
mod shapes {
    pub trait Area { fn area(&self) -> u64; }
    pub struct Grid(pub u64);
    #[inline(always)]
    fn cells(count: u64) -> u64 { (0..count).map(std::hint::black_box).sum() }
    impl Area for Grid {
        #[inline(never)]
        fn area(&self) -> u64 { cells(self.0) }
    }
}
fn main() { std::hint::black_box(shapes::Area::area(&shapes::Grid(500_000_000))); }
"""


@pytest.mark.plain_only
@pytest.mark.parametrize("flags", ["", "-C symbol-mangling-version=v0"], ids=["default", "v0"])
def test_rust(hetscope, flags):
    if subprocess.run("rustc --version", shell=True, capture_output=True).returncode:
        pytest.skip("rustc is not installed")
    (hetscope.folder / "work.rs").write_text(RUST)
    shell(hetscope, f"rustc -O -g {flags} work.rs")
    hetscope.record("./work", flags=QUIET)
    stacks = sampled_stacks(hetscope, "work::shapes::cells")
    assert count(stacks) > 20 and all(row["complete"] for row in stacks)
    assert {tuple(row["frames"][-3:-1]) for row in stacks} == {
        ("work::main", "<work::shapes::Grid as work::shapes::Area>::area")}


def test_the_kernel(hetscope):
    with open("/proc/kallsyms") as listing:
        symbols = [line.split() for line in listing]
    if os.geteuid() != 0 or not any(int(symbol[0], 16) for symbol in symbols):
        pytest.skip("needs the kernel's addresses")
    hetscope.record("dd", "if=/dev/urandom", "of=/dev/null", "bs=1M", "count=60", flags=QUIET)
    assert count(sampled_stacks(hetscope, "vfs_read")) > 0.5 * count(sampled_stacks(hetscope))
