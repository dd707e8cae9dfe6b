// Four threads draw in contexts that share with the first. Then one context moves between threads,
// and another is destroyed while its queries are in flight.
#include "stage.h"

#include <pthread.h>

static struct stage first;

static void *draw_frames(void *texture)
{
    struct stage stage = stage_open(EGL_OPENGL_API, first.context);
    for (int frame = 0; frame < 20; frame++) {
        glClear(GL_COLOR_BUFFER_BIT);
        stage_swap(&stage);
    }
    glDeleteTextures(1, texture);
    stage_close(&stage);
    return NULL;
}

static void *borrow_first(void *unused)
{
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(first.display, first.surface, first.surface, first.context);
    glClear(GL_COLOR_BUFFER_BIT);
    stage_swap(&first);
    eglMakeCurrent(first.display, NULL, NULL, NULL);
    return unused;
}

int main(void)
{
    glClear(GL_COLOR_BUFFER_BIT); // without a context
    first = stage_open(EGL_OPENGL_API, NULL);
    GLuint textures[4];
    glGenTextures(4, textures);
    eglMakeCurrent(first.display, NULL, NULL, NULL);
    pthread_t threads[4];
    for (int index = 0; index < 4; index++)
        pthread_create(&threads[index], NULL, draw_frames, &textures[index]);
    for (int index = 0; index < 4; index++)
        pthread_join(threads[index], NULL);
    for (int round = 0; round < 3; round++) {
        borrow_first(NULL);
        pthread_create(threads, NULL, borrow_first, NULL);
        pthread_join(threads[0], NULL);
    }

    struct stage last = stage_open(EGL_OPENGL_API, NULL);
    eglDestroyContext(last.display, last.context); // it lives on while it is current
    glClear(GL_COLOR_BUFFER_BIT);
    stage_print_pixel();
    glClear(GL_COLOR_BUFFER_BIT);
    eglTerminate(last.display);
    glClear(GL_COLOR_BUFFER_BIT);
    return 0;
}
