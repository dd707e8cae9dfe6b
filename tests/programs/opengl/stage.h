// An OpenGL context with a small surface, without a display.
#pragma once

#define GL_GLEXT_PROTOTYPES
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STAGE_SIDE 16

struct stage {
    EGLDisplay display;
    EGLSurface surface;
    EGLContext context;
};

static inline struct stage stage_open(EGLenum api, EGLContext shared)
{
    struct stage stage = {eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL)};
    const EGLint wishes[] = {EGL_SURFACE_TYPE,
                             EGL_PBUFFER_BIT,
                             EGL_RENDERABLE_TYPE,
                             EGL_OPENGL_BIT | EGL_OPENGL_ES2_BIT,
                             EGL_ALPHA_SIZE,
                             8,
                             EGL_DEPTH_SIZE,
                             24,
                             EGL_NONE};
    EGLConfig config;
    EGLint count = 0;
    if (!eglInitialize(stage.display, NULL, NULL) || !eglBindAPI(api) ||
        !eglChooseConfig(stage.display, wishes, &config, 1, &count) || !count) {
        fputs("no OpenGL\n", stderr);
        exit(3);
    }
    stage.surface = eglCreatePbufferSurface(
        stage.display, config,
        (const EGLint[]){EGL_WIDTH, STAGE_SIDE, EGL_HEIGHT, STAGE_SIDE, EGL_NONE});
    stage.context = eglCreateContext(stage.display, config, shared,
                                     (const EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE});
    eglMakeCurrent(stage.display, stage.surface, stage.surface, stage.context);
    return stage;
}

static inline void stage_swap(const struct stage *stage)
{
    eglSwapBuffers(stage->display, stage->surface);
}

static inline void stage_close(const struct stage *stage)
{
    eglMakeCurrent(stage->display, NULL, NULL, NULL);
    eglDestroyContext(stage->display, stage->context);
}

// Its first three vertices cover the surface in the colour `tint`. Its shaders are deleted.
static inline GLuint stage_program(void)
{
    static const char *const sources[] = {"#version 310 es\n"
                                          "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : "
                                          "-1, gl_VertexID == 2 ? 3 : -1, 0, 1); }\n",
                                          "#version 310 es\n"
                                          "precision highp float;\n"
                                          "uniform vec4 tint;\n"
                                          "layout(location = 0) out vec4 colour;\n"
                                          "void main() { colour = tint; }\n"};
    GLuint program = glCreateProgram();
    GLuint shaders[2];
    for (int index = 0; index < 2; index++) {
        shaders[index] = glCreateShader(index ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shaders[index], 1, &sources[index], NULL);
        glCompileShader(shaders[index]);
        glAttachShader(program, shaders[index]);
    }
    glLinkProgram(program);
    for (int index = 0; index < 2; index++) {
        glDetachShader(program, shaders[index]);
        glDeleteShader(shaders[index]);
    }
    glUseProgram(program);
    return program;
}

static inline void stage_print_pixel(void)
{
    unsigned char pixel[4];
    glReadPixels(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("pixel %d %d %d %d\n", pixel[0], pixel[1], pixel[2], pixel[3]);
}
