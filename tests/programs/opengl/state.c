// Each state change here that is redundant says so.
#include "stage.h"

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    glEnable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_BLEND); // redundant
    glDisablei(GL_BLEND, 0);
    glEnable(GL_BLEND);
    glPushAttrib(GL_ALL_ATTRIB_BITS);
    glDisable(GL_BLEND);
    glPopAttrib();
    glDisable(GL_BLEND);

    glClearColor(0, 0, 0.5F, 1);
    glClearColor(0, 0, 0.25F, 1);
    glClearColor(0, 0, 0.25F, 1); // redundant

    GLuint texture;
    glGenTextures(1, &texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, texture);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, texture); // redundant
    glDeleteTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);

    GLuint arrays[2];
    glGenVertexArrays(2, arrays);
    for (int index = 0; index < 2; index++) {
        glBindVertexArray(arrays[index]);
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 5);
    }
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, 5); // redundant

    glDepthFunc(GL_LEQUAL);
    glNewList(1, GL_COMPILE);
    glDepthFunc(GL_LEQUAL);
    glDepthFunc(GL_GREATER);
    glEndList();
    glDepthFunc(GL_GREATER);
    stage_close(&stage);
    return 0;
}
