// Resumes the recording in the middle of a frame, and pauses it in the middle of another.
#include "stage.h"

#include <hetscope.h>

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    stage_program();
    for (int frame = 0; frame < 6; frame++) {
        if (frame == 1)
            hetscope_resume();
        glDrawArrays(GL_TRIANGLES, 0, 3);
        if (frame == 4)
            hetscope_pause();
        stage_swap(&stage);
    }
    stage_close(&stage);
    return 0;
}
