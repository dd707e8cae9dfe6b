// The display, and what OpenGL offers there and without one.
#include "api/opengl.h"

#include "base/buffer.h"
#include "base/intern.h"
#include "probes/probe.h"
#include "probes/probes.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdarg.h>

#define FORMAT_LIMIT 4096
#define NO_DRIVER_REMEDY                                                                           \
    "install your GPU's driver, or Mesa's: Debian's libegl1 and libgl1-mesa-dri"

// Calls a function of a library that was opened, so that none need be linked.
#define CALL(library, name, ...) ((__typeof__(name) *)dlsym(library, #name))(__VA_ARGS__)

struct pixel_format {
    int red, green, blue, alpha, depth, stencil, samples;
};

static void add_word(struct intern_set *words, const char *format, ...) PRINTF_LIKE(2);

static void add_word(struct intern_set *words, const char *format, ...)
{
    char word[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(word, sizeof word, format, arguments);
    va_end(arguments);
    intern_text(words, word);
}

// Hundreds of formats are the combinations of a few choices.
static void tell_formats(const char *section, const struct pixel_format *formats, int count)
{
    static const char *const names[] = {"color_bits", "depth_and_stencil", "samples"};
    struct intern_set choices[LENGTH(names)] = {0};
    for (const struct pixel_format *format = formats; format < formats + count; format++) {
        add_word(&choices[0], "%d/%d/%d/%d", format->red, format->green, format->blue,
                 format->alpha);
        add_word(&choices[1], "%d/%d", format->depth, format->stencil);
        add_word(&choices[2], "%d", format->samples);
    }
    probe_tell(section, "pixel_formats", "%d", count);
    for (size_t index = 0; index < LENGTH(names); index++) {
        AUTO(buffer_free) struct buffer text = {0};
        FOR_EACH (word, &choices[index].entries)
            buffer_format(&text, "%s%s", text.size ? ", " : "", word->data);
        probe_tell(section, names[index], "%s", buffer_text(&text));
        intern_free(&choices[index]);
    }
}

// Of the current context.
static void tell_context(const char *section, __typeof__(glGetString) *get_string)
{
    static const struct {
        const char *name;
        GLenum query;
    } facts[] = {{"renderer", GL_RENDERER},
                 {"vendor", GL_VENDOR},
                 {"version", GL_VERSION},
                 {"shading_language", GL_SHADING_LANGUAGE_VERSION}};
    for (size_t index = 0; index < LENGTH(facts); index++)
        probe_tell(section, facts[index].name, "%s",
                   (const char *)get_string(facts[index].query) ?: "unknown");
    AUTO_FREE char *extensions = memory_copy_text((const char *)get_string(GL_EXTENSIONS) ?: "");
    size_t count = 0;
    char *rest = extensions;
    for (const char *name; (name = strtok_r(rest, " ", &rest)); count++)
        probe_tell(section, PROBE_EXTENSION, "%s", name);
    probe_tell(section, "extensions", "%zu", count);
}

static void tell_glx_formats(void *gl, Display *display, GLXFBConfig *configs, int count,
                             const char *section)
{
    static const int queries[] = {GLX_RED_SIZE,   GLX_GREEN_SIZE,   GLX_BLUE_SIZE, GLX_ALPHA_SIZE,
                                  GLX_DEPTH_SIZE, GLX_STENCIL_SIZE, GLX_SAMPLES};
    AUTO_FREE struct pixel_format *formats = memory_allocate((size_t)count, sizeof *formats);
    for (int index = 0; index < count; index++) {
        int values[LENGTH(queries)] = {0};
        for (size_t query = 0; query < LENGTH(queries); query++)
            CALL(gl, glXGetFBConfigAttrib, display, configs[index], queries[query], &values[query]);
        memcpy(&formats[index], values, sizeof values);
    }
    tell_formats(section, formats, count);
}

static bool tell_display(struct error *error)
{
    const char *name = getenv("DISPLAY");
    if (!name || !*name)
        return fail_with_remedy(error, "programs that need one run under xvfb-run",
                                "there is no X display: DISPLAY is not set");
    void *x11 = dlopen("libX11.so.6", RTLD_NOW);
    void *gl = dlopen("libGL.so.1", RTLD_NOW);
    if (!x11 || !gl)
        return fail_with_remedy(error, "install Debian's libgl1", "there is no usable %s",
                                x11 ? "libGL.so.1" : "libX11.so.6");
    Display *display = CALL(x11, XOpenDisplay, NULL);
    if (!display)
        return fail_with_remedy(error, "check DISPLAY and XAUTHORITY, or use xvfb-run",
                                "cannot open the display %s", name);
    int screen = DefaultScreen(display);
    probe_tell("Display", "name", "%s", name);
    probe_tell("Display", "server", "%s", ServerVendor(display));
    probe_tell("Display", "screen", "%dx%d, %d bits", DisplayWidth(display, screen),
               DisplayHeight(display, screen), DefaultDepth(display, screen));
    int count = 0;
    int pbuffer_count = 0;
    GLXFBConfig *configs = CALL(gl, glXGetFBConfigs, display, screen, &count);
    GLXFBConfig *chosen =
        CALL(gl, glXChooseFBConfig, display, screen,
             (const int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &pbuffer_count);
    GLXContext context =
        pbuffer_count ? CALL(gl, glXCreateNewContext, display, *chosen, GLX_RGBA_TYPE, NULL, True)
                      : NULL;
    if (!context)
        return fail_with_remedy(error, NO_DRIVER_REMEDY, "the display %s offers no OpenGL", name);
    GLXPbuffer surface = CALL(gl, glXCreatePbuffer, display, *chosen,
                              (const int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None});
    CALL(gl, glXMakeContextCurrent, display, surface, surface, context);
    tell_context("OpenGL on the display", dlsym(gl, "glGetString"));
    tell_glx_formats(gl, display, configs, count, "OpenGL on the display");
    return true;
}

void probe_glx(void)
{
    struct error error;
    probe_tell_measurement("OpenGL through GLX", tell_display(&error), &error);
}

static void tell_egl_formats(void *egl, EGLDisplay display, const char *section)
{
    static const EGLint queries[] = {EGL_RED_SIZE,   EGL_GREEN_SIZE, EGL_BLUE_SIZE,
                                     EGL_ALPHA_SIZE, EGL_DEPTH_SIZE, EGL_STENCIL_SIZE,
                                     EGL_SAMPLES};
    AUTO_FREE EGLConfig *configs = memory_allocate(FORMAT_LIMIT, sizeof *configs);
    AUTO_FREE struct pixel_format *formats = memory_allocate(FORMAT_LIMIT, sizeof *formats);
    EGLint count = 0;
    CALL(egl, eglGetConfigs, display, configs, FORMAT_LIMIT, &count);
    for (EGLint index = 0; index < count; index++) {
        EGLint values[LENGTH(queries)] = {0};
        for (size_t query = 0; query < LENGTH(queries); query++)
            CALL(egl, eglGetConfigAttrib, display, configs[index], queries[query], &values[query]);
        memcpy(&formats[index], values, sizeof values);
    }
    tell_formats(section, formats, count);
}

static bool tell_egl_display(void *egl, EGLDisplay display)
{
    if (!display || !CALL(egl, eglInitialize, display, NULL, NULL))
        return false;
    EGLContext context = NULL;
    if (CALL(egl, eglBindAPI, EGL_OPENGL_API))
        context = CALL(egl, eglCreateContext, display, EGL_NO_CONFIG_KHR, NULL, NULL);
    if (!context && CALL(egl, eglBindAPI, EGL_OPENGL_ES_API))
        context = CALL(egl, eglCreateContext, display, EGL_NO_CONFIG_KHR, NULL,
                       (const EGLint[]){EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE});
    if (!context || !CALL(egl, eglMakeCurrent, display, NULL, NULL, context))
        return false;
    const char *section = "OpenGL without a display";
    tell_context(section, (__typeof__(glGetString) *)CALL(egl, eglGetProcAddress, "glGetString"));
    tell_egl_formats(egl, display, section);
    return true;
}

// The first device that works, as a program without a display would take.
static bool tell_devices(struct error *error)
{
    void *egl = dlopen("libEGL.so.1", RTLD_NOW);
    if (!egl)
        return fail_with_remedy(error, NO_DRIVER_REMEDY, "there is no usable libEGL.so.1");
    PFNEGLQUERYDEVICESEXTPROC query = (void *)CALL(egl, eglGetProcAddress, "eglQueryDevicesEXT");
    PFNEGLGETPLATFORMDISPLAYEXTPROC get_display =
        (void *)CALL(egl, eglGetProcAddress, "eglGetPlatformDisplayEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (!query || !get_display || !query(LENGTH(devices), devices, &count))
        count = 0;
    for (EGLint index = 0; index < count; index++)
        if (tell_egl_display(egl, get_display(EGL_PLATFORM_DEVICE_EXT, devices[index], NULL)))
            return true;
    return fail_with_remedy(error, NO_DRIVER_REMEDY, "EGL finds no device that runs OpenGL");
}

void probe_egl(void)
{
    struct error error;
    probe_tell_measurement("OpenGL through EGL", tell_devices(&error), &error);
}
