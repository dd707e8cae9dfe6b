#include "display.h"

#include "support.h"

#include <CL/cl_gl.h>
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <GLFW/glfw3.h>

#define OPENGL_REMEDY                                                                              \
    "install Mesa (libegl-mesa0, libgl1-mesa-dri); with an old GPU, set LIBGL_ALWAYS_SOFTWARE=1"

struct display {
    GLFWwindow *window; // NULL off screen, where the rest is used
    EGLDisplay connection;
    EGLSurface surface;
    EGLContext context;
    struct extent extent;
};

static const char *glfw_problem(void)
{
    const char *description;
    glfwGetError(&description);
    return description ? description : "no reason given";
}

static void open_window(struct display *display)
{
    if (!glfwInit())
        errx(1, "there is no display (%s); to draw without one, use --output FILE.png",
             glfw_problem());
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 5);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    display->window =
        glfwCreateWindow(display->extent.width, display->extent.height, "Teapot", NULL, NULL);
    if (!display->window)
        errx(1, "cannot open a window with OpenGL 4.5 (%s); " OPENGL_REMEDY, glfw_problem());
    glfwSetWindowSizeLimits(display->window, 16, 16, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwSetInputMode(display->window, GLFW_STICKY_KEYS, GLFW_TRUE);
    glfwMakeContextCurrent(display->window);
    glfwSwapInterval(1);
}

static void require_egl(bool succeeded, const char *step)
{
    if (!succeeded)
        errx(1, "there is no OpenGL 4.5 (%s failed with EGL error 0x%x); " OPENGL_REMEDY, step,
             (unsigned)eglGetError());
}

static void open_off_screen(struct display *display)
{
    // clang-format off
    const EGLint config_attributes[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
        EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
        EGL_RED_SIZE, 8, EGL_GREEN_SIZE, 8, EGL_BLUE_SIZE, 8, EGL_ALPHA_SIZE, 8,
        EGL_NONE};
    const EGLint surface_attributes[] = {
        EGL_WIDTH, display->extent.width,
        EGL_HEIGHT, display->extent.height,
        EGL_NONE};
    const EGLint context_attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION, 4,
        EGL_CONTEXT_MINOR_VERSION, 5,
        EGL_NONE};
    // clang-format on
    EGLDisplay connection = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    require_egl(eglInitialize(connection, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "starting");
    EGLConfig config = NULL;
    EGLint count = 0;
    require_egl(eglChooseConfig(connection, config_attributes, &config, 1, &count) && count,
                "choosing a pixel format");
    display->connection = connection;
    display->surface = eglCreatePbufferSurface(connection, config, surface_attributes);
    require_egl(display->surface, "creating a surface");
    display->context = eglCreateContext(connection, config, EGL_NO_CONTEXT, context_attributes);
    require_egl(display->context, "creating a context");
    require_egl(eglMakeCurrent(connection, display->surface, display->surface, display->context),
                "using the context");
}

struct display *display_open(int width, int height, bool has_window)
{
    struct display *display = allocate(1, sizeof *display);
    display->extent = (struct extent){width, height};
    (has_window ? open_window : open_off_screen)(display);
    return display;
}

void display_close(struct display *display)
{
    if (display->window) {
        glfwTerminate();
    } else {
        eglMakeCurrent(display->connection, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(display->connection, display->context);
        eglDestroySurface(display->connection, display->surface);
        eglTerminate(display->connection);
    }
    free(display);
}

struct extent display_extent(const struct display *display)
{
    struct extent extent = display->extent;
    if (display->window)
        glfwGetFramebufferSize(display->window, &extent.width, &extent.height);
    return extent;
}

bool display_is_closing(const struct display *display)
{
    return display->window && (glfwWindowShouldClose(display->window) ||
                               glfwGetKey(display->window, GLFW_KEY_ESCAPE) == GLFW_PRESS);
}

void display_present(struct display *display)
{
    if (display->window) {
        glfwSwapBuffers(display->window);
        glfwPollEvents();
    } else {
        eglSwapBuffers(display->connection, display->surface);
    }
}

void display_sharing_properties(cl_platform_id platform,
                                cl_context_properties properties[SHARING_PROPERTY_COUNT])
{
    bool uses_egl = eglGetCurrentContext() != EGL_NO_CONTEXT;
    void *context = uses_egl ? eglGetCurrentContext() : glXGetCurrentContext();
    void *connection = uses_egl ? eglGetCurrentDisplay() : glXGetCurrentDisplay();
    properties[0] = CL_CONTEXT_PLATFORM;
    properties[1] = (cl_context_properties)platform;
    properties[2] = CL_GL_CONTEXT_KHR;
    properties[3] = (cl_context_properties)context;
    properties[4] = uses_egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR;
    properties[5] = (cl_context_properties)connection;
    properties[6] = 0;
}
