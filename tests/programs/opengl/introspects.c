// Prints all that could betray a tracer: names, queries, errors, and the results of calls whose
// arguments travel in every kind of place.
#include "stage.h"

static void pass_arguments(void)
{
    glOrtho(-1, 3, -2, 6, 0.5, 4.5);
    glMultMatrixf((const GLfloat[16]){2, [5] = 2, [10] = 2, [15] = 1});
    GLfloat matrix[16];
    glGetFloatv(GL_MODELVIEW_MATRIX, matrix);
    printf("matrix %g %g %g %g\n", matrix[0], matrix[5], matrix[10], matrix[14]);
    glLoadIdentity();

    GLuint textures[2];
    glGenTextures(2, textures);
    for (int index = 0; index < 2; index++) {
        glBindTexture(GL_TEXTURE_2D, textures[index]);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 2, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     index ? "ABCDEFGH" : "abcdefgh");
    }
    glCopyImageSubData(textures[0], GL_TEXTURE_2D, 0, 1, 0, 0, textures[1], GL_TEXTURE_2D, 0, 0, 0,
                       0, 1, 1, 1);
    char texels[9] = "";
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    printf("texels %s\n", texels);
    glDeleteTextures(2, textures);
}

static void draw_quad(void)
{
    glBegin(GL_QUADS);
    for (int corner = 0; corner < 4; corner++)
        glVertex2f(corner == 1 || corner == 2 ? 1 : -1, corner > 1 ? 1 : -1);
    glEnd();
}

static void use_queries(const struct stage *stage)
{
    printf("is query %d\n", glIsQuery(1));
    GLuint queries[3];
    glGenQueries(3, queries);
    glBeginQuery(GL_TIME_ELAPSED, queries[0]);
    glBeginQuery(GL_SAMPLES_PASSED, 40); // a name of its own choosing
    draw_quad();
    GLint current;
    glGetQueryiv(GL_SAMPLES_PASSED, GL_CURRENT_QUERY, &current);
    glEndQuery(GL_SAMPLES_PASSED);
    glEndQuery(GL_TIME_ELAPSED);
    GLuint samples;
    glGetQueryObjectuiv(40, GL_QUERY_RESULT, &samples);
    glObjectLabel(GL_QUERY, queries[0], -1, "clock");
    char label[16];
    glGetObjectLabel(GL_QUERY, queries[0], sizeof label, NULL, label);
    printf("queries %u %u %u, current %d, samples %u, %s\n", queries[0], queries[1], queries[2],
           current, samples, label);
    glDeleteQueries(3, queries);
    glGenQueries(1, queries);
    printf("next %u, is query %d %d\n", queries[0], glIsQuery(1), glIsQuery(40));
    glDeleteQueries(1, queries);

    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_QUERY_BUFFER, buffer);
    glBufferData(GL_QUERY_BUFFER, 8, "untouched", GL_STATIC_READ);
    glClear(GL_COLOR_BUFFER_BIT);
    glFinish();
    stage_swap(stage);
    char bytes[9] = "";
    glGetBufferSubData(GL_QUERY_BUFFER, 0, 8, bytes);
    printf("buffer %u %s\n", buffer, bytes);
    glDeleteBuffers(1, &buffer);
}

static void use_lists(void)
{
    GLuint list = glGenLists(1);
    glNewList(list, GL_COMPILE);
    glColor3f(0, 1, 0);
    draw_quad();
    glEndList();
    glCallList(list);
    stage_print_pixel();
    glNewList(list, GL_COMPILE);
    glBegin(GL_POINTS);
    glEndList();
    glCallList(list);
    glVertex2f(0, 0);
    glEnd();
}

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    pass_arguments();
    use_queries(&stage);
    printf("error %#x\n", glGetError());
    glEnable(0x1234);
    draw_quad();
    glFinish();
    glTexImage2D(GL_TEXTURE_2D, -1, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    printf("error %#x, ", glGetError());
    printf("then %#x\n", glGetError());
    use_lists();
    printf("error %#x\n", glGetError());
    stage_close(&stage);
    return 0;
}
