#include "analysis/tools.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <glob.h>
#include <pthread.h>
#include <string.h>

static const struct {
    const char *name; // also looked for on PATH
    const char *variable;
    const char *usual_places;
    const char *origin;
} tools[TOOL_COUNT] = {
    [TOOL_CLANG] = {"clang-19", "HETSCOPE_CLANG", "/usr/lib/llvm-19/bin/clang", "clang-19"},
    [TOOL_LINKER] = {"ld.lld-19", "HETSCOPE_LLD", "/usr/lib/llvm-19/bin/ld.lld", "lld-19"},
    [TOOL_DEVICE_LIBS] = {"AMD's device libraries", "HETSCOPE_DEVICE_LIBS",
                          "/usr/lib/{*,llvm-17/lib/clang/17}/amdgcn/bitcode", "rocm-device-libs"},
    [TOOL_LIBCLC] = {"libclc", "HETSCOPE_LIBCLC", "/usr/lib/clc/nvptx64--nvidiacl.bc", "libclc-19"},
    [TOOL_PTXAS] = {"ptxas", "HETSCOPE_PTXAS", "/usr/local/cuda{,-*}/bin/ptxas",
                    "the CUDA toolkit"},
    [TOOL_NVDISASM] = {"nvdisasm", "HETSCOPE_NVDISASM", "/usr/local/cuda{,-*}/bin/nvdisasm",
                       "the CUDA toolkit"},
    [TOOL_OCLOC] = {"ocloc", "HETSCOPE_OCLOC", "/usr/bin/ocloc", "intel-opencl-icd"},
    [TOOL_GLSLANG] = {"glslangValidator", "HETSCOPE_GLSLANG", "/usr/bin/glslangValidator",
                      "glslang-tools"},
    [TOOL_RADV] = {"RADV", "HETSCOPE_RADV", "/usr/share/vulkan/icd.d/radeon_icd*.json",
                   "mesa-vulkan-drivers"},
};

static char *paths[TOOL_COUNT];

// Links are kept: some programs go by the name that they were started under.
static char *absolute_if_present(const char *path)
{
    AUTO_FREE char *folder = getcwd(NULL, 0);
    if (access(path, R_OK) != 0)
        return NULL;
    return *path == '/' || !folder ? memory_copy_text(path) : memory_format("%s/%s", folder, path);
}

static char *search(enum tool tool)
{
    const char *chosen = getenv(tools[tool].variable);
    if (chosen && *chosen)
        return absolute_if_present(chosen);
    AUTO_FREE char *folders = memory_copy_text(getenv("PATH") ?: "");
    for (char *rest = folders, *folder; (folder = strtok_r(rest, ":", &rest));) {
        AUTO_FREE char *candidate = memory_format("%s/%s", folder, tools[tool].name);
        if (*folder == '/' && access(candidate, X_OK) == 0)
            return TAKE(candidate);
    }
    AUTO(globfree) glob_t found = {0};
    return glob(tools[tool].usual_places, GLOB_BRACE, NULL, &found) == 0
               ? absolute_if_present(found.gl_pathv[0])
               : NULL;
}

static void search_all(void)
{
    for (enum tool tool = 0; tool < TOOL_COUNT; tool++)
        paths[tool] = search(tool);
}

const char *tool_path(enum tool tool)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, search_all);
    return paths[tool];
}

bool tool_require(enum tool tool, struct error *error)
{
    if (tool_path(tool))
        return true;
    AUTO_FREE char *remedy =
        memory_format("install %s, or set %s", tools[tool].origin, tools[tool].variable);
    return fail_with_remedy(error, remedy, "cannot find %s", tools[tool].name);
}
