// Ten frames of known work. The seventh is slow. With `es`, in OpenGL ES; with `finish`, it never
// swaps.
#include "stage.h"

#include <unistd.h>

int main(int count, char **words)
{
    const char *mode = count > 1 ? words[1] : "";
    struct stage stage = stage_open(strcmp(mode, "es") ? EGL_OPENGL_API : EGL_OPENGL_ES_API, NULL);
    GLuint program = stage_program();
    for (int frame = 1; frame <= 10; frame++) {
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, 5, "scene and no more");
        glUseProgram(program);
        glUniform4f(0, 0.1F * (float)frame, 0.5F, 0, 1);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "crowd");
        glDrawArraysInstanced(GL_TRIANGLES, 0, 30, 4);
        glPopDebugGroup();
        glPopDebugGroup();
        if (frame == 7)
            usleep(200000);
        if (strcmp(mode, "finish") == 0)
            glFinish();
        else
            stage_swap(&stage);
    }
    stage_print_pixel();
    glDeleteProgram(program);
    printf("error %d\n", glGetError());
    stage_close(&stage);
    return 0;
}
