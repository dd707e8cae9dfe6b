// The page's own files, built into the executable. They hold no data, so they need no token.
#pragma once

struct asset {
    const char *path;
    const char *content_type;
    const char *start;
    const char *end;
};

// NULL where there is none.
const struct asset *asset_find(const char *path);
