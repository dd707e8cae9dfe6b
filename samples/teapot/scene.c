// Everything is drawn in the pot's own coordinates: the eye and the lamp go round it instead.
#include "scene.h"

#include "shape.h"
#include "support.h"

#include <GL/glcorearb.h>

#define SHADOW_SIZE 512
#define SAMPLES_PER_PIXEL 4
#define POT_SIDES 32

EMBED(common_source, "shaders/common.glsl");
EMBED(pot_vertex_source, "shaders/pot.vert");
EMBED(pot_fragment_source, "shaders/pot.frag");
EMBED(shadow_vertex_source, "shaders/shadow.vert");
EMBED(screen_vertex_source, "shaders/screen.vert");
EMBED(table_fragment_source, "shaders/table.frag");
EMBED(smoke_fragment_source, "shaders/smoke.frag");

// These match the shaders.
enum texture_unit {
    UNIT_SHADOW,
    UNIT_SMOKE,
    UNIT_COLOR,
    UNIT_DEPTH
};
enum {
    UNIFORM_MIRROR
};
struct view_block {
    _Alignas(16) struct vector eye;
    float aspect;
    _Alignas(16) struct vector towards_light;
};

// What is drawn into before the smoke is laid over it. It has the size of the window.
struct canvas {
    struct extent extent;
    GLuint sampled_framebuffer, sampled_color, sampled_depth;
    GLuint framebuffer, color, depth;
};

struct scene {
    GLuint shadow_program, pot_program, table_program, smoke_program;
    GLuint vertex_array, vertex_buffer, index_buffer, view_buffer;
    GLsizei index_count;
    GLuint shadow_framebuffer, shadow_texture, smoke_texture;
    struct canvas canvas;
};

static void attach_shader(GLuint program, GLenum stage, const char *source, const char *label)
{
    GLuint shader = glCreateShader(stage);
    glObjectLabel(GL_SHADER, shader, -1, label);
    glShaderSource(shader, 2, (const char *[]){common_source, source}, NULL);
    glCompileShader(shader);
    GLint is_compiled;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
    if (!is_compiled) {
        char log[4096];
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        errx(1, "a shader of the %s does not compile:\n%s", label, log);
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

static GLuint create_program(const char *label, const char *vertex, const char *fragment)
{
    GLuint program = glCreateProgram();
    glObjectLabel(GL_PROGRAM, program, -1, label);
    attach_shader(program, GL_VERTEX_SHADER, vertex, label);
    if (fragment)
        attach_shader(program, GL_FRAGMENT_SHADER, fragment, label);
    glLinkProgram(program);
    GLint is_linked;
    glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
    if (!is_linked) {
        char log[4096];
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        errx(1, "the shaders of the %s do not link:\n%s", label, log);
    }
    return program;
}

static GLuint create_buffer(const char *label, size_t size_bytes, const void *data)
{
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    glObjectLabel(GL_BUFFER, buffer, -1, label);
    glNamedBufferStorage(buffer, (GLsizeiptr)size_bytes, data, data ? 0 : GL_DYNAMIC_STORAGE_BIT);
    return buffer;
}

// It stays bound to its unit, and still needs storage.
static GLuint create_texture(const char *label, GLenum target, enum texture_unit unit, GLint filter)
{
    GLuint texture;
    glCreateTextures(target, 1, &texture);
    glObjectLabel(GL_TEXTURE, texture, -1, label);
    glTextureParameteri(texture, GL_TEXTURE_MIN_FILTER, filter);
    glTextureParameteri(texture, GL_TEXTURE_MAG_FILTER, filter);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture, GL_TEXTURE_WRAP_R, GL_CLAMP_TO_EDGE);
    glBindTextureUnit(unit, texture);
    return texture;
}

static GLuint create_framebuffer(const char *label)
{
    GLuint framebuffer;
    glCreateFramebuffers(1, &framebuffer);
    glObjectLabel(GL_FRAMEBUFFER, framebuffer, -1, label);
    return framebuffer;
}

static GLuint attach_samples(const struct canvas *canvas, const char *label, GLenum attachment,
                             GLenum format)
{
    GLuint buffer;
    glCreateRenderbuffers(1, &buffer);
    glObjectLabel(GL_RENDERBUFFER, buffer, -1, label);
    glNamedRenderbufferStorageMultisample(buffer, SAMPLES_PER_PIXEL, format, canvas->extent.width,
                                          canvas->extent.height);
    glNamedFramebufferRenderbuffer(canvas->sampled_framebuffer, attachment, GL_RENDERBUFFER,
                                   buffer);
    return buffer;
}

static GLuint attach_texture(const struct canvas *canvas, const char *label, GLenum attachment,
                             GLenum format, enum texture_unit unit)
{
    GLuint texture = create_texture(label, GL_TEXTURE_2D, unit, GL_NEAREST);
    glTextureStorage2D(texture, 1, format, canvas->extent.width, canvas->extent.height);
    glNamedFramebufferTexture(canvas->framebuffer, attachment, texture, 0);
    return texture;
}

static struct canvas create_canvas(struct extent extent)
{
    struct canvas canvas = {.extent = extent,
                            .sampled_framebuffer = create_framebuffer("multisampled scene"),
                            .framebuffer = create_framebuffer("scene")};
    canvas.sampled_color = attach_samples(&canvas, "color samples", GL_COLOR_ATTACHMENT0, GL_RGBA8);
    canvas.sampled_depth =
        attach_samples(&canvas, "depth samples", GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F);
    canvas.color = attach_texture(&canvas, "color", GL_COLOR_ATTACHMENT0, GL_RGBA8, UNIT_COLOR);
    canvas.depth =
        attach_texture(&canvas, "depth", GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT32F, UNIT_DEPTH);
    return canvas;
}

static void destroy_canvas(const struct canvas *canvas)
{
    glDeleteFramebuffers(2, (GLuint[]){canvas->sampled_framebuffer, canvas->framebuffer});
    glDeleteRenderbuffers(2, (GLuint[]){canvas->sampled_color, canvas->sampled_depth});
    glDeleteTextures(2, (GLuint[]){canvas->color, canvas->depth});
}

static void add_attribute(GLuint array, GLuint location, GLint float_count, size_t offset)
{
    glEnableVertexArrayAttrib(array, location);
    glVertexArrayAttribFormat(array, location, float_count, GL_FLOAT, GL_FALSE, offset);
    glVertexArrayAttribBinding(array, location, 0);
}

static void upload_pot(struct scene *scene)
{
    struct mesh mesh = shape_create(POT_SIDES);
    scene->index_count = (GLsizei)mesh.index_count;
    scene->vertex_buffer =
        create_buffer("pot vertices", mesh.vertex_count * sizeof *mesh.vertices, mesh.vertices);
    scene->index_buffer =
        create_buffer("pot indices", mesh.index_count * sizeof *mesh.indices, mesh.indices);
    shape_destroy(&mesh);

    glCreateVertexArrays(1, &scene->vertex_array);
    GLuint array = scene->vertex_array;
    glObjectLabel(GL_VERTEX_ARRAY, array, -1, "pot");
    glVertexArrayVertexBuffer(array, 0, scene->vertex_buffer, 0, sizeof(struct vertex));
    glVertexArrayElementBuffer(array, scene->index_buffer);
    add_attribute(array, 0, 3, offsetof(struct vertex, position));
    add_attribute(array, 1, 3, offsetof(struct vertex, normal));
    add_attribute(array, 2, 1, offsetof(struct vertex, gilding));
    glBindVertexArray(array);
}

struct scene *scene_create(struct grid grid)
{
    struct scene *scene = allocate(1, sizeof *scene);
    scene->shadow_program = create_program("shadow", shadow_vertex_source, NULL);
    scene->pot_program = create_program("pot", pot_vertex_source, pot_fragment_source);
    scene->table_program = create_program("table", screen_vertex_source, table_fragment_source);
    scene->smoke_program = create_program("smoke", screen_vertex_source, smoke_fragment_source);
    upload_pot(scene);
    scene->view_buffer = create_buffer("view", sizeof(struct view_block), NULL);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, scene->view_buffer);

    scene->smoke_texture = create_texture("smoke", GL_TEXTURE_3D, UNIT_SMOKE, GL_LINEAR);
    glTextureStorage3D(scene->smoke_texture, 1, GL_RGBA32F, grid.x, grid.y, grid.z);

    scene->shadow_texture = create_texture("shadow", GL_TEXTURE_2D, UNIT_SHADOW, GL_LINEAR);
    glTextureStorage2D(scene->shadow_texture, 1, GL_DEPTH_COMPONENT32F, SHADOW_SIZE, SHADOW_SIZE);
    glTextureParameteri(scene->shadow_texture, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    scene->shadow_framebuffer = create_framebuffer("shadow");
    glNamedFramebufferTexture(scene->shadow_framebuffer, GL_DEPTH_ATTACHMENT, scene->shadow_texture,
                              0);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    return scene;
}

void scene_destroy(struct scene *scene)
{
    destroy_canvas(&scene->canvas);
    glDeleteFramebuffers(1, &scene->shadow_framebuffer);
    glDeleteTextures(2, (GLuint[]){scene->shadow_texture, scene->smoke_texture});
    glDeleteVertexArrays(1, &scene->vertex_array);
    glDeleteBuffers(3, (GLuint[]){scene->vertex_buffer, scene->index_buffer, scene->view_buffer});
    glUseProgram(0);
    glDeleteProgram(scene->shadow_program);
    glDeleteProgram(scene->pot_program);
    glDeleteProgram(scene->table_program);
    glDeleteProgram(scene->smoke_program);
    free(scene);
}

unsigned scene_smoke_texture(const struct scene *scene)
{
    return scene->smoke_texture;
}

struct vector scene_light_direction(float angle)
{
    return vector_turn(vector_normalize((struct vector){-0.62f, 0.72f, 0.42f}), -angle);
}

static void begin_group(const char *name)
{
    glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, name);
}

static void draw_shadow(const struct scene *scene)
{
    begin_group("shadow");
    glBindFramebuffer(GL_FRAMEBUFFER, scene->shadow_framebuffer);
    glViewport(0, 0, SHADOW_SIZE, SHADOW_SIZE);
    glEnable(GL_DEPTH_TEST);
    glClear(GL_DEPTH_BUFFER_BIT);
    glUseProgram(scene->shadow_program);
    glDrawElements(GL_TRIANGLES, scene->index_count, GL_UNSIGNED_INT, NULL);
    glPopDebugGroup();
}

// The pot, or with a `mirror` of -1 its reflection under the table.
static void draw_pot(const struct scene *scene, const char *name, float mirror)
{
    begin_group(name);
    glUseProgram(scene->pot_program);
    glUniform1f(UNIFORM_MIRROR, mirror);
    glDrawElements(GL_TRIANGLES, scene->index_count, GL_UNSIGNED_INT, NULL);
    glPopDebugGroup();
}

// It lets a little of the reflection through.
static void draw_table(const struct scene *scene)
{
    begin_group("table");
    glDisable(GL_DEPTH_TEST);
    glEnable(GL_BLEND);
    glUseProgram(scene->table_program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glDisable(GL_BLEND);
    glEnable(GL_DEPTH_TEST);
    glPopDebugGroup();
}

static void draw_smoke(const struct scene *scene)
{
    const struct canvas *canvas = &scene->canvas;
    int width = canvas->extent.width, height = canvas->extent.height;
    begin_group("smoke");
    glBlitNamedFramebuffer(canvas->sampled_framebuffer, canvas->framebuffer, 0, 0, width, height, 0,
                           0, width, height, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glDisable(GL_DEPTH_TEST);
    glUseProgram(scene->smoke_program);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glPopDebugGroup();
}

void scene_draw(struct scene *scene, struct extent extent, float angle)
{
    if (extent.width != scene->canvas.extent.width ||
        extent.height != scene->canvas.extent.height) {
        destroy_canvas(&scene->canvas);
        scene->canvas = create_canvas(extent);
    }
    struct view_block view = {.eye = vector_turn((struct vector){0, 3.1f, 9.5f}, -angle),
                              .aspect = (float)extent.width / (float)extent.height,
                              .towards_light = scene_light_direction(angle)};
    glNamedBufferSubData(scene->view_buffer, 0, sizeof view, &view);

    draw_shadow(scene);
    glBindFramebuffer(GL_FRAMEBUFFER, scene->canvas.sampled_framebuffer);
    glViewport(0, 0, extent.width, extent.height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    draw_pot(scene, "reflection", -1);
    draw_table(scene);
    draw_pot(scene, "pot", 1);
    draw_smoke(scene);
}
