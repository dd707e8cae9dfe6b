// Prints the nanoseconds that one OpenGL call of a kind takes, by the wall and in this process's
// CPU time: opengl_calls KIND COUNT.
#include "../../tests/programs/opengl/stage.h"

#include <malloc.h>
#include <time.h>

#define DRAWS_IN_A_FRAME 100

static double now_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// Each gives how many calls it made.
static long set_state(long step)
{
    glDepthFunc(step % 2 ? GL_LESS : GL_GREATER);
    return 1;
}

static long set_uniform(long step)
{
    glUniform4f(0, (float)step, 0, 0, 1);
    return 1;
}

static long set_matrix(long step)
{
    glLoadMatrixf((const GLfloat[16]){(float)step});
    return 1;
}

// A draw with the calls that usually come before one. Its triangle is scissored away.
static long draw(long step)
{
    glBindTexture(GL_TEXTURE_2D, (GLuint)(1 + step % 4));
    glBindVertexArray(0);
    set_state(step);
    for (long index = 0; index < 6; index++)
        set_uniform(step + index);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    if (step % DRAWS_IN_A_FRAME == 0)
        glFinish();
    return 10;
}

int main(int count, char **words)
{
    if (count != 3)
        return 2;
    long (*act)(long) = !strcmp(words[1], "state")     ? set_state
                        : !strcmp(words[1], "uniform") ? set_uniform
                        : !strcmp(words[1], "matrix")  ? set_matrix
                                                       : draw;
    // llvmpipe frees each frame's memory, and faulting it in again would drown what is measured.
    mallopt(M_TRIM_THRESHOLD, 1 << 28);
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    stage_program();
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 0, 0);
    for (long step = 0; step < 1000; step++)
        act(step);
    long wanted = strtol(words[2], NULL, 10);
    long made = 0;
    double start_ns = now_ns(CLOCK_MONOTONIC);
    double start_cpu_ns = now_ns(CLOCK_PROCESS_CPUTIME_ID);
    for (long step = 0; made < wanted; step++)
        made += act(step);
    printf("%.2f %.2f\n", (now_ns(CLOCK_MONOTONIC) - start_ns) / (double)made,
           (now_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns) / (double)made);
    stage_close(&stage);
    return 0;
}
