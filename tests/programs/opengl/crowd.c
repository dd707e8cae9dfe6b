// More draws in one frame than the tracer has queries.
#include "stage.h"

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    stage_program();
    for (int draw = 0; draw < 12000; draw++)
        glDrawArrays(GL_POINTS, 0, 1);
    glFinish();
    glDrawArrays(GL_TRIANGLES, 0, 3);
    stage_print_pixel();
    glFinish();
    stage_close(&stage);
    return 0;
}
