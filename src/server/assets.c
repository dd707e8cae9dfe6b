#include "server/assets.h"

#include "base/macros.h"

#include <string.h>

#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n" #name "_start: .incbin \"" PAGE_FOLDER "/" file "\"\n" #name  \
            "_end:\n.popsection");                                                                 \
    __attribute__((visibility("hidden"))) extern const char name##_start[], name##_end[]

EMBED(page_html, "index.html");
EMBED(page_script, "main.js");
EMBED(page_style, "main.css");
EMBED(page_icon, "icon.svg");

static const struct asset assets[] = {
    {"/", "text/html; charset=utf-8", page_html_start, page_html_end},
    {"/main.js", "text/javascript; charset=utf-8", page_script_start, page_script_end},
    {"/main.css", "text/css; charset=utf-8", page_style_start, page_style_end},
    {"/icon.svg", "image/svg+xml", page_icon_start, page_icon_end},
};

const struct asset *asset_find(const char *path)
{
    for (size_t index = 0; index < LENGTH(assets); index++)
        if (strcmp(assets[index].path, path) == 0)
            return &assets[index];
    return NULL;
}
