"""Work-item functions, atomics, async copies and collective functions, against hand calculation."""

import numpy
import pytest

from support.kernels import Refused

NEVER = -99


def each_item(engine, expressions, size, group, prologue="", **options):
    """For each expression, its value in each work-item."""
    out = numpy.full((len(expressions), numpy.prod(size)), NEVER, "i8")
    body = "".join(f"out[{row * out.shape[1]} + id] = {text};\n"
                   for row, text in enumerate(expressions))
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global long *out) {{
            int id = get_global_linear_id(); {prologue} {{ {body} }} }}"""
    assert engine.run(source, out, size=size, group=group, options="-cl-std=CL2.0",
                      **options) == ""
    return dict(zip(expressions, out.tolist()))


def test_ids_and_sizes_with_a_smaller_last_group(engine):
    expected = {
        "get_global_id(0)": [10, 11, 12] * 2, "get_global_id(1)": [20] * 3 + [21] * 3,
        "get_local_size(0)": [2, 2, 1] * 2, "get_enqueued_local_size(0)": [2] * 6,
        "get_local_linear_id()": [0, 1, 0, 2, 3, 1], "get_group_id(0)": [0, 0, 1] * 2,
        "get_num_groups(0) * 10 + get_work_dim()": [22] * 6,
        "get_global_size(5) * 10 + get_global_id(5)": [10] * 6,
        "work_group_broadcast(id, 0, 1)": [3, 3, 5] * 2,
    }
    assert each_item(engine, list(expected), (3, 2), (2, 2), offset=(10, 20)) == expected


def test_collectives_with_a_smaller_last_sub_group(engine):
    ids = range(11)
    expected = {
        "work_group_reduce_add(id)": [55] * 11,
        "work_group_scan_inclusive_max((double)(id % 4))": [0, 1, 2] + [3] * 8,
        "work_group_scan_exclusive_add((ulong)id << 32)": [sum(range(n)) << 32 for n in ids],
        "work_group_scan_exclusive_min(-id)": [2**31 - 1, *range(0, -10, -1)],
        "work_group_any(id == 7) * 10 + work_group_all(id)": [10] * 11,
        "get_sub_group_size() * 10 + get_num_sub_groups()": [82] * 8 + [32] * 3,
        "get_sub_group_id() * 8 + get_sub_group_local_id()": list(ids),
        "sub_group_reduce_min((half)(5 - id))": [-2] * 8 + [-5] * 3,
        "sub_group_scan_inclusive_add(1.0f)": [*range(1, 9), 1, 2, 3],
        "sub_group_broadcast((char3)(0, -id, 0), 2).y": [-2] * 8 + [-10] * 3,
        "sub_group_all(id < 9)": [1] * 8 + [0] * 3,
    }
    assert each_item(engine, list(expected), (11,), (11,)) == expected


def test_shuffles(engine):
    expected = {
        "intel_sub_group_shuffle((float4)id, 7 - id).w": list(range(7, -1, -1)),
        "intel_sub_group_shuffle_down(id, id + 100, 6)": [6, 7, *range(100, 106)],
        "intel_sub_group_shuffle_up(id + 100, id, 2)": [106, 107, *range(6)],
        "intel_sub_group_shuffle_xor(id, 1)": [1, 0, 3, 2, 5, 4, 7, 6],
        "intel_sub_group_block_read2((global uint *)out).y": [3, 0, 2, 0, 1, 0, 0, 0],
        "sub_group_shuffle_xor(id, 4)": [4, 5, 6, 7, 0, 1, 2, 3],
        "sub_group_rotate(id, -1)": [7, *range(7)],
        "sub_group_clustered_rotate(id, 1, 4)": [1, 2, 3, 0, 5, 6, 7, 4],
        "sub_group_clustered_reduce_mul(id + 1, 2)": [2, 2, 12, 12, 30, 30, 56, 56],
    }
    block_read = "intel_sub_group_block_read2((global uint *)out).y"
    expected = {f"(barrier(CLK_GLOBAL_MEM_FENCE), {text})" if text == block_read else text: value
                for text, value in expected.items()}
    assert each_item(engine, list(expected), (8,), (8,)) == expected


def test_functions_of_the_active_lanes(engine):
    expected = {
        "sub_group_ballot(id > 1).x": [0b10101000] * 4,
        "sub_group_elect()": [1, 0, 0, 0],
        "sub_group_broadcast_first(id * 1.0f)": [1] * 4,
        "sub_group_non_uniform_reduce_add(id)": [16] * 4,
        "sub_group_non_uniform_scan_exclusive_or((uchar)id)": [0, 1, 3, 7],
        "sub_group_non_uniform_scan_inclusive_logical_and(id - 5)": [1, 1, 0, 0],
        "sub_group_non_uniform_all_equal(id & 1)": [1] * 4,
        "sub_group_non_uniform_all_equal(id)": [0] * 4,
        "sub_group_ballot_exclusive_scan(sub_group_ballot(1))": [0, 1, 2, 3],
        "sub_group_ballot_find_msb((uint4)0xf3f)": [5] * 4,
        "sub_group_ballot_find_lsb((uint4)12)": [2] * 4,
        "get_sub_group_gt_mask().x": [0xfc, 0xf0, 0xc0, 0],
    }
    found = each_item(engine, list(expected), (8,), (8,), prologue="if (id & 1)")
    assert {text: row[1::2] for text, row in found.items()} == expected


def test_lanes_meet_only_at_the_same_call_and_turn(engine):
    source = """
        int present(void) { return sub_group_non_uniform_reduce_add(1); }
        kernel void k(global int4 *out) {
            int id = get_global_id(0);
            int4 counts = (int4)(id < 3 ? present() : present(), 0, 0, 0);
            for (int turn = 0; turn < id; turn++)
                counts.y += present();
            for (int turn = 0; turn < 2; turn++) {
                counts.z += present();
                if (id == turn)
                    counts.w += present();
            }
            out[id] = counts;
        }"""
    out = numpy.zeros((4, 4), "i4")
    assert engine.run(source, out, size=(4,), group=(4,), options="-cl-std=CL2.0") == ""
    assert out.T.tolist() == [[3, 3, 3, 1], [0, 3, 5, 6], [8, 8, 8, 8], [1, 1, 0, 0]]


def test_generic_pointers_know_their_space(engine):
    prologue = """local int shared; int own;
        void *pointer = id == 0 ? (void *)out : id == 1 ? (void *)&shared : (void *)&own;"""
    expected = {"to_global(pointer) == out": [1, 0, 0], "to_local(pointer) != 0": [0, 1, 0],
                "to_private(pointer) != 0": [0, 0, 1], "get_fence(pointer) == 1": [0, 1, 0]}
    assert each_item(engine, list(expected), (3,), (3,), prologue) == expected


def test_first_atomics(engine):
    source = """
        #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
        #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
        kernel void k(global int *words, global ulong *longs) {
            int id = get_global_id(0);
            local uint arrived;
            if (!get_local_id(0)) arrived = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(words, atomic_inc(&arrived));
            atomic_min(words + 1, 5 - id), atomic_max((global uint *)words + 2, 5 - id);
            atomic_dec(words + 3), atomic_xor(words + 4, 1 << id % 3);
            for (int seen = 0, found; (found = atomic_cmpxchg(words + 5, seen, seen + 2)) != seen;)
                seen = found;
            atom_add(longs, 1UL << 32), atom_max(longs + 1, (ulong)-id);
            atom_or(longs + 2, 1UL << id);
        }"""
    words, longs = numpy.zeros(6, "i4"), numpy.zeros(3, "u8")
    assert engine.run(source, words, longs, size=(64,), group=(16,)) == ""
    assert words.tolist() == [4 * 120, -58, -1, -64, 0b110, 128]
    assert longs.tolist() == [64 << 32, 2**64 - 1, 2**64 - 1]


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_ordered_atomics_make_a_lock(engine, version):
    source = """
        kernel void k(global atomic_int *words, global int *guarded, global atomic_float *real) {
            global atomic_flag *lock = (global atomic_flag *)words;
            if (!get_local_id(0)) {
                while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire));
                ++*guarded;
                atomic_flag_clear_explicit(lock, memory_order_release);
            }
            atomic_fetch_sub_explicit(words + 1, 2, memory_order_relaxed, memory_scope_device);
            int seen = atomic_load_explicit(words + 2, memory_order_relaxed);
            while (!atomic_compare_exchange_weak_explicit(
                words + 2, &seen, seen + 3, memory_order_relaxed, memory_order_relaxed));
            atomic_fetch_add_explicit(real, 0.5f, memory_order_relaxed);
        }"""
    words, guarded, real = numpy.zeros(3, "i4"), numpy.zeros(1, "i4"), numpy.zeros(1, "f4")
    assert engine.run(source, words, guarded, real, size=(32,), group=(4,),
                      options=f"-cl-std=CL{version}") == ""
    assert (words.tolist(), guarded[0], real[0]) == ([0, -64, 96], 8, 16)


COPIES = """
    kernel void k(global float3 *in, global float3 *out) {
        local float3 tile[7];
        event_t event = async_work_group_strided_copy(tile, in, 7, 2, 0);
        WAIT;
        tile[get_local_id(0) + 1] *= 2;
        barrier(CLK_LOCAL_MEM_FENCE);
        event = async_work_group_copy(out, tile, 7, 0);
        wait_group_events(1, &event);
    }"""


def test_async_copies(engine):
    source, out = numpy.arange(56, dtype="f4").reshape(14, 4), numpy.zeros((7, 4), "f4")
    launch = {"size": (3,), "group": (3,)}
    assert engine.run(COPIES, source, out, options="-DWAIT=wait_group_events(1,&event)",
                      **launch) == ""
    assert (out == source[::2] * numpy.array([[1, 2, 2, 2, 1, 1, 1]]).T)[:, :3].all()
    assert "data-race" in engine.run(COPIES, source, out, options="-DWAIT=", **launch)


def test_device_side_enqueue_is_refused_by_name(engine):
    with pytest.raises(Refused, match="get_default_queue"):
        engine.run("kernel void k() { get_default_queue(); }", options="-cl-std=CL2.0")
