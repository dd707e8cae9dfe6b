// An OpenGL 4.5 context, and the window or the off-screen surface that it draws on.
#pragma once

#include "geometry.h"

#include <CL/cl.h>
#include <stdbool.h>

struct display *display_open(int width, int height, bool has_window);
void display_close(struct display *display);

struct extent display_extent(const struct display *display);
bool display_is_closing(const struct display *display);

// Ends the frame.
void display_present(struct display *display);

// What an OpenCL context needs in order to share objects with the current OpenGL one.
#define SHARING_PROPERTY_COUNT 7
void display_sharing_properties(cl_platform_id platform,
                                cl_context_properties properties[SHARING_PROPERTY_COUNT]);
