#include "analysis/target.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <string.h>

#define KIB 1024
#define GCN                                                                                        \
    {                                                                                              \
        64, 4, 10, 16, 256, 4, 256, 64 * KIB, 1, 0, true                                           \
    }
#define CDNA                                                                                       \
    {                                                                                              \
        64, 4, 8, 16, 512, 8, 512, 64 * KIB, 1, 0, true                                            \
    }
#define RDNA(vgprs, granule)                                                                       \
    {                                                                                              \
        32, 4, 16, 32, vgprs, granule, 256, 128 * KIB, 1, 0, false                                 \
    }
#define TURING                                                                                     \
    {                                                                                              \
        32, 4, 8, 16, 512, 8, 255, 64 * KIB, 256, 0, false                                         \
    }
#define SM(warps, groups, lds_kib)                                                                 \
    {                                                                                              \
        32, 4, (warps) / 4, groups, 512, 8, 255, (lds_kib)*KIB, 128, KIB, false                    \
    }

// A thread has 128 registers, or on pvc 256 if the kernel asks.
#define XE(engines, threads, barriers, most_vgprs, lds_kib, group_limit, shares)                   \
    {                                                                                              \
        0, engines, threads, (engines) * (threads), (threads)*128, 128, most_vgprs, (lds_kib)*KIB, \
            1, 0, false, barriers, group_limit, shares                                             \
    }

static const int doubling_kib[] = {1, 2, 4, 8, 16, 32, 64, 0};
static const int finer_kib[] = {1, 2, 4, 8, 16, 24, 32, 48, 64, 96, 128, 0};

// clang-format off
const struct target targets[] = {
    {"gfx803", VENDOR_AMD, "Radeon RX 480, RX 580, R9 Fury", 8003, TARGET_FLUSHES_DENORMALS,
     GCN, 4, 16, "polaris10"},
    {"gfx900", VENDOR_AMD, "Radeon RX Vega, Instinct MI25", 9000, 0, GCN, 4, 16, "vega10"},
    {"gfx906", VENDOR_AMD, "Radeon VII, Instinct MI50", 9006, 0, GCN, 4, 2, "vega20"},
    {"gfx90a", VENDOR_AMD, "Instinct MI210, MI250", 9010, 0, CDNA, 4, 1},
    {"gfx942", VENDOR_AMD, "Instinct MI300", 9402, TARGET_IS_DEFAULT | TARGET_LACKS_IMAGES,
     CDNA, 4, 1},
    {"gfx1030", VENDOR_AMD, "Radeon RX 6800, RX 6900", 10300, 0, RDNA(1024, 16), 1, 16, "navi21"},
    {"gfx1100", VENDOR_AMD, "Radeon RX 7900", 11000, TARGET_IS_DEFAULT,
     RDNA(1536, 24), 1, 32, "gfx1100"},
    {"gfx1200", VENDOR_AMD, "Radeon RX 9060", 12000, TARGET_IS_DEFAULT, RDNA(1536, 24), 1, 32},
    {"sm_75", VENDOR_NVIDIA, "GeForce RTX 20, T4", 75, TARGET_LACKS_IMAGES, TURING, 2, 32},
    {"sm_80", VENDOR_NVIDIA, "A100", 80, TARGET_LACKS_IMAGES, SM(64, 32, 164), 2, 2},
    {"sm_86", VENDOR_NVIDIA, "GeForce RTX 30, A10", 86, TARGET_LACKS_IMAGES,
     SM(48, 16, 100), 1, 64},
    {"sm_89", VENDOR_NVIDIA, "GeForce RTX 40, L4, L40", 89, TARGET_LACKS_IMAGES,
     SM(48, 24, 100), 1, 64},
    {"sm_90", VENDOR_NVIDIA, "H100, H200", 90, TARGET_IS_DEFAULT | TARGET_LACKS_IMAGES,
     SM(64, 32, 228), 1, 2},
    {"sm_100", VENDOR_NVIDIA, "B200", 100, TARGET_LACKS_IMAGES, SM(64, 32, 228), 1, 2},
    {"sm_120", VENDOR_NVIDIA, "GeForce RTX 50", 120, TARGET_LACKS_IMAGES, SM(48, 24, 100), 1, 64},
    {"tgllp", VENDOR_INTEL, "Iris Xe (Tiger Lake)", 0, 0,
     XE(16, 7, 64, 128, 64, 512, doubling_kib)},
    {"acm-g10", VENDOR_INTEL, "Arc A770, A750", 0, 0,
     XE(16, 8, 128, 128, 128, 1024, doubling_kib)},
    {"pvc", VENDOR_INTEL, "Data Center GPU Max", 0, 0, XE(8, 8, 64, 256, 128, 1024, finer_kib)},
    {"host", VENDOR_HOST, "This machine's CPU, one work-item at a time"},
};
// clang-format on

const size_t target_count = LENGTH(targets);

const char *vendor_name(enum vendor vendor)
{
    static const char *const names[] = {"amd", "nvidia", "intel", "host"};
    return names[vendor];
}

const struct target *target_find(const char *name)
{
    for (size_t index = 0; index < target_count; index++)
        if (strcasecmp(name, targets[index].name) == 0)
            return &targets[index];
    return NULL;
}

static bool is_named(const struct target *target, const char *name)
{
    return !strcasecmp(name, target->name) || !strcasecmp(name, vendor_name(target->vendor)) ||
           !strcasecmp(name, "all") ||
           (!strcasecmp(name, "default") && (target->traits & TARGET_IS_DEFAULT));
}

static void add_once(target_list *list, const struct target *target)
{
    FOR_EACH (listed, list)
        if (*listed == target)
            return;
    array_push(list, target);
}

bool target_select(const char *names, target_list *list, struct error *error)
{
    AUTO_FREE char *copy = memory_copy_text(names);
    for (char *rest = copy, *name; (name = strtok_r(rest, ", ", &rest));) {
        bool is_known = false;
        for (size_t index = 0; index < target_count; index++) {
            if (is_named(&targets[index], name)) {
                add_once(list, &targets[index]);
                is_known = true;
            }
        }
        if (!is_known)
            return FAIL_AS(error, true, "see `hetscope analyze --list-targets`",
                           "there is no target '%s'", name);
    }
    return true;
}

bool target_check(const struct target *target, bool is_shader, struct error *error)
{
    if (is_shader)
        return target->shader_family
                   ? tool_require(TOOL_RADV, error)
                   : fail_with_remedy(error, "see `hetscope analyze --list-targets`",
                                      "shaders cannot be compiled for this target");
    if (target->vendor == VENDOR_INTEL)
        return tool_require(TOOL_OCLOC, error);
    return tool_require(TOOL_CLANG, error) &&
           (target->vendor != VENDOR_AMD || tool_require(TOOL_DEVICE_LIBS, error)) &&
           (target->vendor != VENDOR_NVIDIA || tool_require(TOOL_LIBCLC, error));
}
