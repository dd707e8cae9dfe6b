// runs_on: draws three frames at each line of input, through a linked function, a pointer in its
// data and one on its heap. Then it prints its error and its pixel, and whether the pointers are
// still those that it first got. With "busy" it draws all the time, and loads a library meanwhile.
#include "stage.h"

#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

static __typeof__(glDrawArrays) *volatile draw;
static __typeof__(glClear) *volatile linked_clear = glClear;

static void *keep_loading(void *unused)
{
    for (;;) {
        void *library = dlopen("libGLESv2.so.2", RTLD_NOW);
        if (!library || !dlsym(library, "glClear") || dlclose(library) != 0)
            exit(4);
        usleep(200);
    }
    return unused;
}

static void draw_frame(const struct stage *stage, __typeof__(glUniform4f) *const *set_tint)
{
    glClear(GL_COLOR_BUFFER_BIT);
    (*set_tint)(0, 0.2F, 0.4F, 0.6F, 1);
    glDisable(GL_BLEND);
    draw(GL_TRIANGLES, 0, 3);
    stage_swap(stage);
}

int main(int argc, char **argv)
{
    struct stage stage = stage_open(EGL_OPENGL_ES_API, NULL);
    stage_program();
    draw = (void *)eglGetProcAddress("glDrawArrays");
    __typeof__(glUniform4f) **set_tint = malloc(sizeof *set_tint);
    *set_tint = (void *)eglGetProcAddress("glUniform4f");
    const void *volatile first[] = {draw, linked_clear, dlsym(RTLD_DEFAULT, "glFlush")};
    bool is_busy = argc > 1 && strcmp(argv[1], "busy") == 0;
    if (is_busy)
        pthread_create(&(pthread_t){0}, NULL, keep_loading, NULL);
    setlinebuf(stdout);
    puts("ready");
    for (;;) {
        while (is_busy && !poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, 0))
            draw_frame(&stage, set_tint);
        if (read(STDIN_FILENO, &(char){0}, 1) != 1)
            _exit(0);
        glEnable(0);
        for (int frame = 0; frame < 3; frame++)
            draw_frame(&stage, set_tint);
        GLuint query;
        glGenQueries(1, &query);
        glDeleteQueries(1, &query);
        printf("%d %d %d error %#x ", first[0] == draw, first[1] == linked_clear,
               first[2] == dlsym(RTLD_DEFAULT, "glFlush"), glGetError());
        stage_print_pixel();
    }
}
