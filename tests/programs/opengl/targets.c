// Draws into a multisampled framebuffer, with its colour in a uniform block. It unloads and loads a
// library of OpenGL's many times first, never at the same address.
#include "stage.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>

static void reload_library(void)
{
    for (int round = 0; round < 8; round++) {
        void *library = dlopen("libGL.so.1", RTLD_NOW);
        ((__typeof__(glFlush) *)dlsym(library, "glFlush"))();
        struct link_map *map;
        dlinfo(library, RTLD_DI_LINKMAP, &map);
        void *start = (void *)map->l_addr;
        dlclose(library);
        (void)!mmap(start, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                    0);
    }
}

static void use_block(void)
{
    const char *source = "#version 330\n"
                         "layout(std140) uniform Look {\n"
                         "    int counts[2]; layout(row_major) mat2 turn; vec3 tint; };\n"
                         "out vec4 colour;\n"
                         "void main() { colour = vec4(tint, counts[1] + turn[0][1]); }\n";
    glUseProgram(glCreateShaderProgramv(GL_FRAGMENT_SHADER, 1, &source));
    struct {
        GLint counts[2][4];
        GLfloat turn[2][4], tint[4];
    } look = {{{-7}, {9}}, {{1, 2}, {3, 4}}, {0.25F, 0.5F, 1}};
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_UNIFORM_BUFFER, buffer);
    glBufferData(GL_UNIFORM_BUFFER, 256 + sizeof look, NULL, GL_STATIC_DRAW);
    glBufferSubData(GL_UNIFORM_BUFFER, 256, sizeof look, &look);
    glBindBufferRange(GL_UNIFORM_BUFFER, 0, buffer, 256, sizeof look);
}

int main(void)
{
    struct stage stage = stage_open(EGL_OPENGL_API, NULL);
    reload_library();
    GLuint framebuffer;
    GLuint renderbuffers[2];
    glCreateFramebuffers(1, &framebuffer);
    glCreateRenderbuffers(2, renderbuffers);
    for (int index = 0; index < 2; index++) {
        glNamedRenderbufferStorageMultisample(renderbuffers[index], 4,
                                              index ? GL_DEPTH24_STENCIL8 : GL_RGBA16F, 5, 3);
        glNamedFramebufferRenderbuffer(framebuffer,
                                       index ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                       GL_RENDERBUFFER, renderbuffers[index]);
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glClearBufferfv(GL_COLOR, 0, (const GLfloat[]){2.5F, -1, 0, 1});
    glClearBufferfi(GL_DEPTH_STENCIL, 0, 0.75F, 42);
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 1, 1);
    use_block();
    glDrawArrays(GL_POINTS, 0, 0);
    glFinish();
    printf("error %d\n", glGetError());
    stage_close(&stage);
    return 0;
}
