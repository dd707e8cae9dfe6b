// Objects of known sizes and contents, an error, a debug message, and ten leaked textures.
#include "stage.h"

static void on_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length,
                       const GLchar *message, const void *prefix)
{
    (void)source, (void)type, (void)id, (void)severity, (void)length;
    printf("%s%s\n", (const char *)prefix, message);
}

static void make_textures(GLuint textures[3])
{
    glGenTextures(3, textures);
    GLubyte picture[4][8][4];
    for (int index = 0; index < 4 * 8; index++)
        memcpy(picture[index / 8][index % 8],
               (const GLubyte[]){(GLubyte)(index % 8 * 32), (GLubyte)(index / 8 * 64), 0, 255}, 4);
    glBindTexture(GL_TEXTURE_2D, textures[0]);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 8, 4, 0, GL_RGBA, GL_UNSIGNED_BYTE, picture);
    glGenerateMipmap(GL_TEXTURE_2D);
    glObjectLabel(GL_TEXTURE, textures[0], -1, "picture");

    GLfloat volume[2 * 3 * 4];
    for (int index = 0; index < 2 * 3 * 4; index++)
        volume[index] = (GLfloat)index;
    glBindTexture(GL_TEXTURE_3D, textures[1]);
    glTexImage3D(GL_TEXTURE_3D, 0, GL_R32F, 4, 3, 2, 0, GL_RED, GL_FLOAT, volume);

    glBindTexture(GL_TEXTURE_CUBE_MAP, textures[2]);
    for (GLuint face = 0; face < 6; face++)
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_R32UI, 1, 1, 0, GL_RED_INTEGER,
                     GL_UNSIGNED_INT, &(GLuint){100 + face});
}

int main(int count, char **words)
{
    bool is_embedded = count > 1 && strcmp(words[1], "es") == 0;
    struct stage stage = stage_open(is_embedded ? EGL_OPENGL_ES_API : EGL_OPENGL_API, NULL);
    GLuint textures[3];
    make_textures(textures);
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glBufferData(GL_ARRAY_BUFFER, 3 * sizeof(float), (const float[]){1.5F, 2.5F, 3.5F},
                 GL_STATIC_DRAW);
    GLuint renderbuffer;
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, 10, 10);
    GLuint program = stage_program();

    glPixelStorei(GL_PACK_ROW_LENGTH, 77);
    glLineWidth(-1);
    glClearColor(0, 0, 1, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glUniform4f(0, 1, 0.2F, 0, 1);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, STAGE_SIDE, 2);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    stage_swap(&stage);
    stage_print_pixel();
    GLint row_length;
    glGetIntegerv(GL_PACK_ROW_LENGTH, &row_length);
    printf("error %#x, row length %d\n", glGetError(), row_length);

    glEnable(GL_DEBUG_OUTPUT);
    glDebugMessageCallback(on_message, "message: ");
    glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_OTHER, 7,
                         GL_DEBUG_SEVERITY_HIGH, -1, "mind the step");
    void *callback;
    glGetPointerv(GL_DEBUG_CALLBACK_FUNCTION, &callback);
    printf("callback is ours: %d\n", callback == (void *)on_message);

    for (volatile int index = 0; index < 10; index++) {
        GLuint leaked;
        glGenTextures(1, &leaked);
        glBindTexture(GL_TEXTURE_2D, leaked);
        glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 16, 16);
    }
    glDeleteTextures(3, textures);
    glDeleteBuffers(1, &buffer);
    glDeleteRenderbuffers(1, &renderbuffer);
    glDeleteProgram(program);
    stage_close(&stage);
    return 0;
}
