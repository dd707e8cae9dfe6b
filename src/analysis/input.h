// What can be analyzed: a source file, a shader, or the programs of a capture.
#pragma once

#include "analysis/analysis.h"
#include "model/model.h"

// `wishes` is a job without a source. With no targets in it, the default ones that are installed
// serve. The path - is the standard input.
bool input_add_file(struct analysis *analysis, const char *path, const struct job *wishes,
                    struct error *error);

// Each distinct pair of source and options in a capture, as an isolated job with the launch sizes
// that its kernels ran with. With a `kernel` pattern, only the programs that made such a kernel.
bool input_add_capture(struct analysis *analysis, struct model *model, const char *kernel,
                       const struct job *wishes, struct error *error);

// Each distinct shader of a capture, as a kernel such as shader_3 for Shader#3; or one of them.
struct object;
bool input_add_shaders(struct analysis *analysis, struct model *model, const char *pattern,
                       const struct job *wishes, struct error *error);
bool input_add_shader(struct analysis *analysis, const struct object *shader,
                      const struct job *wishes, struct error *error);

// Drops the targets that compile no shaders.
void input_keep_shader_targets(target_list *list);

// "vert", "frag" or "comp", by the words in it; NULL for what is not GLSL.
const char *input_guess_shader_stage(const char *source);

// Adds a job, with the default targets if it names none.
bool input_add_job(struct analysis *analysis, const struct job *job, struct error *error);

bool input_is_capture(const char *path);
