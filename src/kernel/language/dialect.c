#include "kernel/language/dialect.h"

#include "analysis/build_options.h"
#include "analysis/text.h"
#include "kernel/confine.h"

#include <ctype.h>
#include <fnmatch.h>

#define ADD_FORMATTED(command, arena, ...)                                                         \
    ({                                                                                             \
        AUTO_FREE char *formatted = memory_format(__VA_ARGS__);                                    \
        ADD_WORDS(command, arena_copy_text(arena, formatted));                                     \
    })

// 120 for "OpenCL C 1.2 ..." and the like.
static int version_in(const char *text, int otherwise)
{
    const char *digit = strpbrk(text ?: "", "123");
    return digit && digit[1] == '.' && isdigit((unsigned char)digit[2])
               ? (digit[0] - '0') * 100 + (digit[2] - '0') * 10
               : otherwise;
}

// The specification says the highest 1.x, but PoCL takes the device's own.
static int default_version(const struct snapshot_device *device)
{
    if (strcasestr(device->version ?: "", "pocl"))
        return LESSER(version_in(device->version, 120), 300);
    return LESSER(version_in(device->c_version, 120), 120);
}

// Options that tune the code or allow it to be less exact, which exact code also satisfies. The
// engine itself flushes denormals.
static bool keeps_meaning(const char *word)
{
    // clang-format off
    static const char *const patterns[] = {
        "-cl-nv-*", "-nv-*", "-cl-intel-*", "-cl-arm-*", "-qcom-*", "-ze-*", "-O*", "-g*", "-w",
        "-W[a-z]*", "-cl-opt-disable", "-cl-mad-enable", "-cl-no-signed-zeros", "-cl-denorms-*",
        "-cl-unsafe-math-*", "-cl-finite-math-only", "-cl-fast-relaxed-math", "-cl-fp32-*",
        "-cl-strict-aliasing", "-cl-uniform-*", "-f*bin-*", "-save-temps*", "-f*unroll*",
        "-f*inline*", "-f*strict-aliasing", "-f*signed-zeros", "-ffast-math", "-m*cumode",
        "-m*wavefrontsize64", "-legacy", "-fno-builtin", "-create-library", "-enable-link-options"};
    // clang-format on
    for (size_t index = 0; index < LENGTH(patterns); index++)
        if (fnmatch(patterns[index], word, 0) == 0)
            return true;
    return false;
}

// Leaves `version` alone unless an option names one.
static bool add_program_options(word_list *command, const char *options, int *version,
                                struct arena *arena, struct error *error)
{
    AUTO(array_free) word_list words = {0};
    build_options_split(options ?: "", arena, &words);
    FOR_EACH (word, &words) {
        if (strcmp(*word, "-cl-fast-relaxed-math") == 0)
            ADD_WORDS(command, "-D__FAST_RELAXED_MATH__=1");
        if (fnmatch("-cl-std=[Cc][Ll][123].[012]", *word, 0) == 0)
            *version = version_in(*word, *version);
        else if (!keeps_meaning(*word) && !build_options_add(command, *word, error))
            return fail(error, "the program was built with '%s', which a replay cannot follow",
                        *word);
    }
    return true;
}

static bool is_identifier(const char *word)
{
    while (isalnum((unsigned char)*word) || *word == '_')
        word++;
    return !*word;
}

static void add_capability(word_list *command, const char *name, int version, struct arena *arena)
{
    // Before 3.0 the version says which features there are, but for those of extensions.
    bool is_feature = text_after(name, "__opencl_c_") && !text_after(name, "__opencl_c_ext_") &&
                      !text_after(name, "__opencl_c_integer_dot_product");
    if (!is_identifier(name) || isdigit((unsigned char)*name) || (is_feature && version < 300))
        return;
    // clang defines the macros of only those that it knows.
    ADD_FORMATTED(command, arena, "-cl-ext=+%s", name);
    ADD_FORMATTED(command, arena, "-D%s=1", name);
}

static void add_capabilities(word_list *command, const struct snapshot_device *device, int version,
                             struct arena *arena)
{
    // clang refuses one of a pair without the other.
    static const char *const pairs[][2] = {
        {"cl_khr_fp64", "__opencl_c_fp64"},
        {"cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"},
    };
    AUTO_FREE char *names =
        memory_format("%s %s %s", device->extensions ?: "", device->features ?: "",
                      device->has_images ? "__opencl_c_images" : "");
    ADD_WORDS(command, "-cl-ext=-all");
    for (char *rest = names, *name; (name = strtok_r(rest, " \t\n", &rest));) {
        add_capability(command, name, version, arena);
        for (size_t pair = 0; pair < LENGTH(pairs); pair++)
            for (int side = 0; side < 2; side++)
                if (strcmp(name, pairs[pair][side]) == 0)
                    add_capability(command, pairs[pair][!side], version, arena);
    }
    if (device->has_images)
        ADD_WORDS(command, "-D__IMAGE_SUPPORT__=1");
}

bool dialect_add_options(word_list *command, const struct snapshot_device *device,
                         const char *options, enum dialect dialect, struct arena *arena,
                         struct error *error)
{
    ADD_WORDS(command, "-U__NVPTX__", "-U__PTX__", "-finclude-default-header");
    ADD_FORMATTED(command, arena, "-D__OPENCL_VERSION__=%d", version_in(device->version, 120));
    // Under C99's rules an inline function may have no body to call.
    ADD_WORDS(command, "-fgnu89-inline", "-Dinline=");

    int version = dialect == DIALECT_NEWEST ? 300 : default_version(device);
    if (!add_program_options(command, options, &version, arena, error))
        return false;
    ADD_FORMATTED(command, arena, "-cl-std=CL%d.%d", version / 100, version / 10 % 10);
    add_capabilities(command, device, version, arena);
    if (dialect != DIALECT_STATED)
        ADD_WORDS(command, "-cl-ext=+cl_khr_fp16,+cl_clang_storage_class_specifiers",
                  "-Dasm=__asm__");
    else
        ADD_WORDS(command, "-fdeclare-opencl-builtins");
    return true;
}

bool dialect_has_option(const char *options, const char *option)
{
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    build_options_split(options ?: "", &arena, &words);
    FOR_EACH (word, &words)
        if (strcmp(*word, option) == 0)
            return true;
    return false;
}
