#pragma once

#include <stdbool.h>

// Faults for hetscope to find.
struct plants {
    bool slow;
    bool leak;
    bool overrun;
};

struct options {
    const char *output_path; // NULL for a window
    int width;
    int height;
    int grid_height; // in cells
    int frames;      // 0 for as long as the window is open
    int warm_up_steps;
    bool never_shares;
    struct plants plants;
};

// Exits after --help, and on wrong usage.
struct options options_parse(int argc, char **argv);
