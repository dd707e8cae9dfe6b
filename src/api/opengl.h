// Khronos's declarations, for their types and constants: nothing here links an OpenGL library.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>
#include <GL/glext.h>
