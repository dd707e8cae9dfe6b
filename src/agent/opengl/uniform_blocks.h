#pragma once

#include "agent/opengl/driver.h"
#include "protocol/stop_opengl.h"

// Fills in the values of an active uniform whose type is set, if it lies in a block that can be
// read.
void opengl_read_block_member(const struct opengl_driver *gl, GLuint program, GLuint index,
                              GLint element, struct opengl_variable *variable);
