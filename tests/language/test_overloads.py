"""Every built-in function that clang declares is defined, but for the families refused here."""

import os
import re
import subprocess

import pytest

from support.harness import BUILD

pytestmark = pytest.mark.plain_only
LIBCLC = os.environ.get("HETSCOPE_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc")
COMMON = """cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes cl_khr_depth_images cl_khr_subgroups
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_int64_base_atomics
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics cl_amd_media_ops
    cl_khr_int64_extended_atomics cl_amd_media_ops2 cl_intel_subgroups cl_intel_subgroups_short"""
LATER = """cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_ballot
    cl_khr_subgroup_non_uniform_arithmetic cl_khr_subgroup_shuffle cl_khr_subgroup_rotate
    cl_khr_subgroup_shuffle_relative cl_khr_subgroup_clustered_reduce cl_khr_extended_bit_ops
    cl_khr_integer_dot_product __opencl_c_integer_dot_product_input_4x8bit cl_ext_float_atomics
    __opencl_c_integer_dot_product_input_4x8bit_packed __opencl_c_images __opencl_c_fp64
    __opencl_c_3d_image_writes __opencl_c_read_write_images __opencl_c_subgroups
    __opencl_c_work_group_collective_functions __opencl_c_atomic_order_seq_cst
    __opencl_c_atomic_scope_device""" + "".join(
    f" __opencl_c_ext_fp{bits}_{space}_atomic_{kind}"
    for bits in (32, 64) for space in ("global", "local") for kind in ("add", "min_max"))
REFUSED = re.compile(r"ocl_clkevent|ocl_queue|ocl_reserveid|ndrange_|create_user_event|"
                     r"get_default_queue|amd_m?qsad|intel_sub_group_block.*ocl_image")


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.fixture(scope="module")
def ours():
    return [name for path in (BUILD / "generated/builtins").glob("*.names")
            for name in path.read_text().split()]


@pytest.mark.parametrize("version", ["1.2", "2.0", "3.0"])
def test_each_declared_overload_is_defined(ours, version):
    names = COMMON if version == "1.2" else f"{COMMON} {LATER}"
    options = [word for name in names.split() for word in (f"-cl-ext=+{name}", f"-D{name}=1")]
    tree = output("clang-19", "-cc1", "-triple", "nvptx64--", "-x", "cl", f"-cl-std=CL{version}",
                  "-cl-ext=-all", *options, "-finclude-default-header", "-ast-dump=json",
                  "/dev/null")
    declared = set(re.findall(r'"mangledName": "(_Z\w+)"', tree))
    assert len(declared) > 11000
    missing = declared - {*ours, *output("llvm-nm-19", "-j", "--defined-only", LIBCLC).split()}
    assert sorted(name for name in missing if not REFUSED.search(name)) == []


def test_no_function_is_defined_twice(ours):
    assert len(ours) == len(set(ours))
