// Uses only what OpenGL ES 2.0 has.
#include "stage.h"

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_ES_API, NULL);
    glBindTexture(GL_TEXTURE_2D, 1);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, 2, 2, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindRenderbuffer(GL_RENDERBUFFER, 1);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA4, 2, 2);
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    printf("error %d\n", glGetError());
    stage_close(&stage);
    return 0;
}
