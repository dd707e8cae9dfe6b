#include "options.h"

#include <err.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXIT_USAGE 2
#define FRAMES_WITHOUT_WINDOW 100

static const char help[] =
    "Usage: teapot [OPTION]...\n"
    "A turning teapot, drawn by OpenGL, gives off smoke that OpenCL simulates.\n"
    "\n"
    "  --output FILE   Open no window, and save the last frame as a PNG\n"
    "  --frames N      Stop after N frames (default: 100 with --output, else at Escape)\n"
    "  --warm-up N     Simulate N steps before the first frame\n"
    "  --size WxH      Of the picture, in pixels (default: 960x640)\n"
    "  --grid N        Simulate 1.5N x N x N cells; a multiple of 8 (default: 64)\n"
    "  --copy          Copy the smoke to OpenGL even where the driver can share it\n"
    "  --plant FAULT   slow: a kernel walks through memory in the wrong order\n"
    "                  leak: each step forgets to release a buffer\n"
    "                  overrun: a kernel writes past the end of a buffer\n";

static int parse_number(const char *option, const char *text, int least, int most)
{
    char *end;
    long number = strtol(text, &end, 10);
    if (end == text || *end || number < least || number > most)
        errx(EXIT_USAGE, "--%s takes a number from %d to %d, not '%s'", option, least, most, text);
    return (int)number;
}

static void parse_size(char *text, struct options *options)
{
    const char *width = strsep(&text, "xX");
    if (!text)
        errx(EXIT_USAGE, "--size takes a width and a height, as in 960x640");
    options->width = parse_number("size", width, 16, 8192);
    options->height = parse_number("size", text, 16, 8192);
}

static void parse_plant(const char *name, struct plants *plants)
{
    if (strcmp(name, "slow") == 0)
        plants->slow = true;
    else if (strcmp(name, "leak") == 0)
        plants->leak = true;
    else if (strcmp(name, "overrun") == 0)
        plants->overrun = true;
    else
        errx(EXIT_USAGE, "--plant takes slow, leak or overrun, not '%s'", name);
}

struct options options_parse(int argc, char **argv)
{
    static const struct option known[] = {
        {"output", required_argument, NULL, 'o'},
        {"frames", required_argument, NULL, 'f'},
        {"warm-up", required_argument, NULL, 'w'},
        {"size", required_argument, NULL, 's'},
        {"grid", required_argument, NULL, 'g'},
        {"copy", no_argument, NULL, 'c'},
        {"plant", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    struct options options = {.width = 960, .height = 640, .grid_height = 64};
    for (int letter; (letter = getopt_long(argc, argv, "o:h", known, NULL)) != -1;) {
        switch (letter) {
        case 'o':
            options.output_path = optarg;
            break;
        case 'f':
            options.frames = parse_number("frames", optarg, 1, 1000000);
            break;
        case 'w':
            options.warm_up_steps = parse_number("warm-up", optarg, 0, 1000000);
            break;
        case 's':
            parse_size(optarg, &options);
            break;
        case 'g':
            options.grid_height = parse_number("grid", optarg, 8, 256);
            break;
        case 'c':
            options.never_shares = true;
            break;
        case 'p':
            parse_plant(optarg, &options.plants);
            break;
        case 'h':
            fputs(help, stdout);
            exit(0);
        default:
            errx(EXIT_USAGE, "see --help");
        }
    }
    if (optind < argc)
        errx(EXIT_USAGE, "'%s' is not an option; see --help", argv[optind]);
    if (options.grid_height % 8)
        errx(EXIT_USAGE, "--grid takes a multiple of 8");
    if (options.output_path && !options.frames)
        options.frames = FRAMES_WITHOUT_WINDOW;
    return options;
}
