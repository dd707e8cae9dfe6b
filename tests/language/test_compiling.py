"""A snapshot's program compiles as it did for its device, from the snapshot alone."""

import numpy
import pytest

from support.kernels import Refused


def values(engine, program, count=1, **options):
    out = numpy.zeros(count, "i4")
    assert engine.run(program, out, **options) == ""
    return out.tolist()


def test_macros_are_the_devices_and_the_options(engine):
    source = """
        #if defined __NVPTX__ || defined __PTX__ || defined cl_khr_mipmap_image || defined GONE
        #error not this device
        #endif
        kernel void k(global int *out) {
            out[0] = __OPENCL_VERSION__, out[1] = __OPENCL_C_VERSION__, out[2] = SUM;
            out[3] = __IMAGE_SUPPORT__ + cl_khr_fp64 + cl_khr_extended_bit_ops;
            out[4] = __FAST_RELAXED_MATH__, out[5] = sizeof 1.0;
        }"""
    options = ('-D "SUM=1 + 2" -DGONE -U GONE -cl-fast-relaxed-math -cl-nv-maxrregcount=32 -Werror '
               '-cl-intel-greater-than-4GB-buffer-required -O5 -cl-single-precision-constant')
    assert values(engine, source, 6, options=options) == [300, 120, 3, 3, 1, 4]
    assert values(engine, source, 6, options=f"{options} -cl-std=CL3.0")[1] == 300


@pytest.mark.parametrize("options, bits", [("", 1 << 22), ("-cl-denorms-are-zero", 0)])
def test_denormals_follow_the_option(engine, options, bits):
    source = "kernel void k(global int *out) { *out = as_int(FLT_MIN / (*out + 2)); }"
    assert values(engine, source, options=options) == [bits]


def test_a_driver_may_take_a_later_version_for_granted(engine):
    source = "kernel void k(global int *out) { *out = work_group_reduce_add(4); }"
    assert values(engine, source) == [4]


@pytest.mark.plain_only
def test_pocls_default_version_is_followed(engine, device, monkeypatch):
    monkeypatch.setenv("REPLAYED_VERSION", "OpenCL 3.0 PoCL HSTR: pthread")
    source = "kernel void k(global int *out) { *out = __OPENCL_C_VERSION__; }"
    assert values(engine, source) == values(device, source)


def test_blocks_and_variables_of_the_program(engine):
    source = """global int counted = 3;
        kernel void k(global int *out) { int (^add)(int) = ^(int x) { return x + counted++; };
                                         *out = add(1) * add(1); }"""
    assert values(engine, source, options="-cl-std=CL2.0") == [20]


def test_units_link_and_find_their_headers(engine):
    header = '\ufeff#pragma once\r\n#include "../n.h"\r\ninline int add(int x) { return x + N; }'
    program = engine.build("""#include <add.h>
        #include "inc/add.h"
        int other(int);
        static int own(void) { return 1; }
        kernel void k(global int *out) { *out = other(add(own())); }""", "-I inc")
    engine.add_header(program, "inc/add.h", header)
    engine.add_header(program, "inc/../n.h", "#define N 10")
    engine.add_unit(program, "other.cl", """#include "add.h"
        static int own(void) { return 2; }
        int other(int x) { return add(x) * own(); }""", "-I/absent/inc")
    engine.add_header(program, "/absent/inc/add.h", header)
    engine.add_header(program, "/absent/inc/../n.h", "#define N 10")
    assert values(engine, program) == [42]


def test_no_file_of_this_machine_is_read(engine, tmp_path):
    (tmp_path / "secret.h").write_text("#define SECRET 1")
    for name, options in [(tmp_path / "secret.h", ""), ("secret.h", f"-I{tmp_path}")]:
        with pytest.raises(Refused, match="program.cl:1:.*not found"):
            values(engine, f'#include "{name}"', options=options)


def test_lines_are_true_whatever_the_source_says(engine):
    source = '#line 70 "made.cl"\n# 9 "x" 1\nkernel void k(global int *out) {\nout[1] = 0; }'
    assert "out-of-bounds at program.cl:4:" in engine.run(source, numpy.zeros(1, "i4"))


def test_the_programs_names_are_its_own(engine):
    source = """
        float sinf(float x) { return 7; }
        void memset(global int *out) { out[1] = 5; }
        __attribute__((overloadable)) int max(int x, int y, int z) { return max(max(x, y), z); }
        kernel void helper(global int *out) { out[2] = max(1, 3, 2); }
        kernel void memcpy(global int *out) {
            int zeros[500] = {0};
            out[0] = sinf(0) + sin((float)out[0]) + zeros[out[3]];
            memset(out);
            helper(out);
        }"""
    assert values(engine, source, 4, name="memcpy") == [7, 5, 3, 0]


@pytest.mark.parametrize("body, options, message", [
    ("*out = missing;", "", "program.cl:2:.*undeclared identifier 'missing'"),
    ('__asm__("nop");', "", "program.cl:2: .*inline assembly"),
    ('asm volatile("membar.gl;");', "", "program.cl:2: .*inline assembly"),
    ("int system(int); system(0);", "", "program.cl:2: .*'system'"),
    ("extern constant int outside; *out = outside;", "", "'outside'"),
    ("ulong __hetscope_slot_read(uint); __hetscope_slot_read(0);", "", "no part of OpenCL C"),
    ("*out = __nvvm_read_ptx_sreg_tid_x();", "", "no part of OpenCL C"),
    ("__builtin_alloca(*out);", "", "program.cl:2: alloca"),
    ('int f(int) __asm__("_Z3sinf"); *out = f(1);', "", "another type"),
    ("", "-Xclang -load", "'-Xclang'"),
    ("", "-include /dev/null", "'-include'"),
])
def test_refusals_name_their_cause(engine, body, options, message):
    with pytest.raises(Refused, match=message):
        values(engine, f"kernel void k(global int *out) {{\n{body} }}", options=options)


def test_only_the_kernel_that_needs_assembly_is_refused(engine):
    source = 'kernel void other() { __asm__("nop"); } kernel void k(global int *out) { *out = 1; }'
    assert values(engine, source) == [1]
    with pytest.raises(Refused, match="no kernel named 'absent'"):
        values(engine, source, name="absent")
