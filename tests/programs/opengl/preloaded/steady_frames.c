// Preloaded into glxgears, so that two runs draw the same frames: its clock moves only with each
// frame. It prints a hash of each frame's pixels as the X server has them, and ends after the third.
#include <X11/Xutil.h>
#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

#define EXPORTED __attribute__((visibility("default")))
#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define SIDE 300

static int frame_count;
static Window shown;

EXPORTED int gettimeofday(struct timeval *now, void *zone)
{
    (void)zone;
    *now = (struct timeval){1000, frame_count * 100000L};
    return 0;
}

EXPORTED int XMapWindow(Display *display, Window window)
{
    return REAL(XMapWindow)(display, shown = window);
}

// glxgears asks for events before each frame. It is told of none, as their timing varies.
EXPORTED int XPending(Display *display)
{
    XImage *image = XGetImage(display, shown, 0, 0, SIDE, SIDE, AllPlanes, ZPixmap);
    uint64_t hash = 0;
    for (int index = 0; index < SIDE * SIDE; index++)
        hash = hash * 1099511628211 + (XGetPixel(image, index % SIDE, index / SIDE) & 0xffffff);
    XDestroyImage(image);
    if (frame_count)
        printf("%lx\n", hash);
    if (frame_count++ == 3)
        exit(0);
    return 0;
}
