// Preloaded into glxgears or glmark2, so that two runs draw the same frames: the program's clock
// moves only with each frame. It prints a hash of each frame's pixels as the X server has them, and
// ends the program after the frame that FRAMES names.
#include <X11/Xutil.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define SIDE 300

static long frame_count;
static Window shown;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved
EXPORTED int gettimeofday(struct timeval *now, void *zone)
{
    (void)zone;
    *now = (struct timeval){1000 + frame_count / 10, frame_count % 10 * 100000};
    return 0;
}

// Drivers keep the true time.
EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
    Dl_info caller;
    if (!dladdr(__builtin_return_address(0), &caller) ||
        (!strstr(caller.dli_fname, "glmark2") && !strstr(caller.dli_fname, "libstdc++")))
        return REAL(clock_gettime)(clock, now);
    *now = (struct timespec){1000 + frame_count / 10, frame_count % 10 * 100000000};
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

EXPORTED int XMapWindow(Display *display, Window window)
{
    return REAL(XMapWindow)(display, shown = window);
}

// Both ask for events once in each frame. They are told of none, whose timing would vary.
EXPORTED int XPending(Display *display)
{
    XImage *image = XGetImage(display, shown, 0, 0, SIDE, SIDE, AllPlanes, ZPixmap);
    uint64_t hash = 0;
    for (int index = 0; index < SIDE * SIDE; index++)
        hash = hash * 1099511628211 + (XGetPixel(image, index % SIDE, index / SIDE) & 0xffffff);
    XDestroyImage(image);
    if (frame_count)
        printf("pixels %lx\n", hash);
    if (frame_count++ == strtol(getenv("FRAMES") ?: "0", NULL, 10))
        exit(0);
    return 0;
}
