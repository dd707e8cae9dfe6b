"""`cmake --install`, moved elsewhere afterwards. ./prove tries the packages themselves."""

import os
import subprocess

import pytest

from support.harness import BUILD, Hetscope

pytestmark = pytest.mark.plain_only

MARKED = """#include <hetscope.h>
int main(void) { hetscope_marker_begin("installed"); hetscope_marker_end(); }
"""


def run(*command, **options):
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, **options).stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture
def installed(prefix, tmp_path):
    hetscope = Hetscope(tmp_path)
    hetscope.path = str(prefix / "bin/hetscope")
    return hetscope


def test_it_finds_its_companions(installed, prefix):
    for sample in "matmul", "teapot", "blur":
        assert installed.run("demo", "--path", sample).stdout == f"{prefix}/lib/hetscope/{sample}\n"
    [row] = installed.rows("analyze", "-", "-t", "gfx90a", "--no-cache",
                           input="kernel void k(global int *a) { *a = 1; }")
    assert row["kernel"] == "k"
    assert "missing" not in installed.run("info", "--bug-report").stdout.partition("Settings")[0]


def test_programs_link_the_library_through_pkg_config_and_cmake(installed, prefix, tmp_path):
    (tmp_path / "marked.c").write_text(MARKED)
    flags = run("pkg-config", "--cflags", "--libs", "hetscope",
                env={**os.environ, "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"})
    run("cc", "marked.c", *flags.split(), f"-Wl,-rpath,{prefix}/lib", cwd=tmp_path)
    (tmp_path / "CMakeLists.txt").write_text("""cmake_minimum_required(VERSION 3.20)
        project(marked C)
        find_package(hetscope 0.1 REQUIRED)
        add_executable(marked marked.c)
        target_link_libraries(marked hetscope::hetscope)""")
    run("cmake", "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=tmp_path)
    run("ninja", "-C", "out", cwd=tmp_path)
    for program in "./a.out", "out/marked":
        installed.record(program, flags=["--no-cpu"])
        assert installed.value("SELECT name FROM markers") == "installed"
