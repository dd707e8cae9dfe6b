#include "kernel/overlay.h"

#include "analysis/tools.h"
#include "base/cleanup.h"
#include "base/memory.h"
#include "table/escape.h"

#include <libgen.h>

static void add_root(struct buffer *out, const char *type, const char *path, const char *contents)
{
    AUTO_FREE char *folder = getcwd(NULL, 0);
    AUTO_FREE char *absolute =
        *path == '/' ? memory_copy_text(path) : memory_format("%s/%s", folder ?: "", path);
    buffer_format(out, "{\"type\": \"%s\", \"name\": ", type);
    escape_json(out, absolute);
    buffer_append_text(out, ", \"external-contents\": ");
    escape_json(out, contents ?: absolute);
    buffer_append_text(out, "},\n");
}

void overlay_begin(struct buffer *overlay, bool is_isolated)
{
    buffer_format(overlay,
                  "{\"version\": 0, \"use-external-names\": false, \"fallthrough\": %s, "
                  "\"roots\": [\n",
                  is_isolated ? "false" : "true");
}

void overlay_add_file(struct buffer *overlay, const char *path, const char *contents_path)
{
    add_root(overlay, "file", path, contents_path);
}

void overlay_add_folder(struct buffer *overlay, const char *path)
{
    add_root(overlay, "directory-remap", path, NULL);
}

void overlay_add_clang_headers(struct buffer *overlay)
{
    AUTO_FREE char *clang = realpath(tool_path(TOOL_CLANG) ?: "", NULL);
    AUTO_FREE char *headers = memory_format("%s/lib/clang", clang ? dirname(dirname(clang)) : "");
    overlay_add_folder(overlay, headers);
}

void overlay_end(struct buffer *overlay)
{
    buffer_append_text(overlay, "]}\n");
}

void overlay_clear_environment(void)
{
    unsetenv("CPATH");
    unsetenv("C_INCLUDE_PATH");
    unsetenv("CCC_OVERRIDE_OPTIONS");
}
