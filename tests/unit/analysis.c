#include "support/unit.h"

#include "analysis/build_options.h"
#include "analysis/flow.h"
#include "analysis/liveness.h"
#include "analysis/recorded.h"

// CodeXL's manual works this through for a GCN device with 32 KiB of local memory.
UNIT_TEST(analysis_occupancy_of_the_worked_example)
{
    struct target target = *target_find("gfx803");
    target.unit.lds_bytes = 32768;
    struct occupancy occupancy =
        occupancy_compute(&target, (struct resource_use){256, 11, 20, 4096});
    assert_float_equal(occupancy.percent, 80, 0);
    assert_string_equal(occupancy.limited_by, "lds");
}

static const char amd_loop[] = ".type k,@function\n"
                               "  v_mov_b32 v1, 0\n"
                               "  v_mov_b32 v9, 1\n"
                               "  s_cbranch_scc1 .LBB0_2\n"
                               ".LBB0_1:\n"
                               "  global_load_b64 v[2:3], v0, s[4:5]\n"
                               "  v_fmac_f32 v1, v2, v3\n"
                               "  s_cbranch_scc0 .LBB0_1\n"
                               ".LBB0_2:\n"
                               "  v_dual_mov_b32 v4, v1 :: v_dual_mov_b32 v5, 0\n"
                               "  global_store_b64 v0, v[4:5], s[6:7]\n"
                               "  s_endpgm\n";

UNIT_TEST(analysis_liveness_and_paths_by_hand)
{
    AUTO(listing_free) struct listing listing;
    listing_parse(&listing, amd_loop, DIALECT_AMD, target_find("gfx1100"));
    liveness_compute_amd(&listing);
    const struct routine *routine = listing_find(&listing, "k");
    static const int vgprs[] = {2, 3, 2, 4, 4, 2, 4, 3, 0};
    static const int sgprs[] = {4, 4, 4, 4, 4, 4, 2, 2, 0};
    assert_int_equal(routine->instructions.count, LENGTH(vgprs));
    for (size_t index = 0; index < LENGTH(vgprs); index++) {
        assert_int_equal(routine->instructions.items[index].live_vgprs, vgprs[index]);
        assert_int_equal(routine->instructions.items[index].live_sgprs, sgprs[index]);
    }
    struct path_cycles cycles = flow_path_cycles(routine, 10);
    assert_float_equal(cycles.all, 3 + 10 * 6 + 6, 0);
    assert_float_equal(cycles.typical, 3 + 5 * 6 + 6, 0);
    assert_float_equal(cycles.none, 3 + 6, 0);
}

// Whatever the graph, a block's loops nest, and the paths' costs keep their order.
UNIT_TEST(analysis_flow_of_random_graphs)
{
    static const char *const endings[] = {"s_cbranch_scc0", "s_cbranch_scc0", "s_branch", "s_nop"};
    for (uint64_t round = 0, seed = 1; round < 500; round++) {
        AUTO(buffer_free) struct buffer text = {0};
        buffer_append_text(&text, ".type k,@function\n");
        uint64_t count = 1 + unit_random(&seed) % 12;
        for (uint64_t block = 0; block < count; block++) {
            const char *ending = endings[unit_random(&seed) % LENGTH(endings)];
            buffer_format(&text, "L%lu:\n%s L%lu\n", block, ending,
                          unit_random(&seed) % (count + 1));
        }
        buffer_format(&text, "L%lu:\ns_endpgm\n", count);
        AUTO(listing_free) struct listing listing;
        listing_parse(&listing, text.data, DIALECT_AMD, target_find("gfx1100"));
        const struct routine *routine = listing_find(&listing, "k");
        FOR_EACH (block, &routine->blocks) {
            int depth = 0;
            for (size_t loop = block->loop; loop != NO_INDEX && depth <= block->loop_depth; depth++)
                loop = routine->blocks.items[loop].outer_loop;
            assert_int_equal(depth, block->loop_depth);
        }
        struct path_cycles cycles = flow_path_cycles(routine, 3);
        assert_true(cycles.typical <= cycles.all);
        assert_true(cycles.none <= cycles.all || __builtin_isinf(cycles.none));
    }
}

UNIT_TEST(analysis_options_split_as_drivers_split_them)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    build_options_split(" -D A=1\t-I \"my folder\" -DS=\\\"x\\\" -w -D", &arena, &words);
    static const char *const expected[] = {"-DA=1", "-Imy folder", "-DS=\"x\"", "-w", "-D"};
    assert_int_equal(words.count, LENGTH(expected));
    for (size_t index = 0; index < LENGTH(expected); index++)
        assert_string_equal(words.items[index], expected[index]);
}

UNIT_TEST(analysis_recorded_occupancy_says_how_far_it_holds)
{
    const struct property minor = {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", "0"};
    const struct property major = {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", "9", 0, &minor};
    struct property source = {"source", "kernel void k (global int *a) { local int t[4]; }"};
    struct object device = {.name = "NVIDIA H100", .properties = &major};
    const struct object program = {.properties = &source};
    const struct object kernel = {.parent = &program};
    struct build build = {.log = "ptxas info    : Compiling entry function 'kk' for 'sm_90'\n"
                                 "ptxas info    : Used 8 registers\n"
                                 "ptxas info    : Compiling entry function 'k' for 'sm_90'\n"
                                 "ptxas info    : Used 64 registers, used 0 barriers\n"};
    const struct operation operation = {.name = "k",
                                        .shape = {1, {4096}, {256}},
                                        .device = &device,
                                        .kernel = &kernel,
                                        .build = &build};
    struct recorded_occupancy result = recorded_occupancy_of(&operation);
    assert_float_equal(result.occupancy.percent, 50, 0);
    assert_string_equal(result.source, "measured");

    source.value = "kernel void k(__local int *t) {}";
    assert_string_equal(recorded_occupancy_of(&operation).source, "estimated");

    build.log = "";
    device = (struct object){.name = "gfx90a:sramecc+:xnack-"};
    result = recorded_occupancy_of(&operation);
    assert_float_equal(result.occupancy.percent, 100, 0);
    assert_string_equal(result.source, "estimated");
}
