// Clears a window in three frames, and prints the colour that it reads back.
#include <dlfcn.h>
#include <stdio.h>

#ifdef THROUGH_EPOXY
#include <epoxy/gl.h>
#define FIND(name) name
#else
#include <GL/gl.h>
#endif

#ifdef THROUGH_SDL
#include <SDL2/SDL.h>
#define FIND(name) ((__typeof__(name) *)SDL_GL_GetProcAddress(#name))
#define SWAP SDL_GL_SwapWindow

static void *open_window(void)
{
    SDL_Window *window =
        SDL_Init(SDL_INIT_VIDEO) ? NULL : SDL_CreateWindow("", 0, 0, 32, 32, SDL_WINDOW_OPENGL);
    return window && SDL_GL_CreateContext(window) ? window : NULL;
}
#else
#include <GLFW/glfw3.h>
#define SWAP glfwSwapBuffers

static void *open_window(void)
{
    GLFWwindow *window = glfwInit() ? glfwCreateWindow(32, 32, "", NULL, NULL) : NULL;
    if (window)
        glfwMakeContextCurrent(window);
    return window;
}
#endif

#if defined(THROUGH_DLOPEN)
#define FIND(name) ((__typeof__(name) *)dlsym(dlopen("libGL.so.1", RTLD_LAZY), #name))
#elif !defined(FIND)
#define FIND(name) ((__typeof__(name) *)glfwGetProcAddress(#name))
#endif

int main(void)
{
    void *window = open_window();
    if (!window)
        return 3;
    unsigned char pixel[4];
    for (int frame = 1; frame <= 3; frame++) {
        FIND(glClearColor)(0.2F * (float)frame, 0.4F, 1, 1);
        FIND(glClear)(GL_COLOR_BUFFER_BIT);
        FIND(glReadPixels)(1, 1, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
        SWAP(window);
    }
    printf("%d %d %d\n", pixel[0], pixel[1], pixel[2]);
    return 0;
}
