// A turning teapot gives off smoke. OpenCL simulates the air (fluid.c, fluid.cl) and fills a 3D
// texture; OpenGL draws the pot and that texture (scene.c, shaders/).
//
// Nothing depends on the clock, so the same options give the same picture.
#include "display.h"
#include "fluid.h"
#include "options.h"
#include "picture.h"
#include "scene.h"

#include <stdio.h>

#define FIRST_ANGLE (-0.9f)
#define TURN_PER_STEP 0.003f // radians

int main(int argc, char **argv)
{
    struct options options = options_parse(argc, argv);
    struct grid grid = grid_of_height(options.grid_height);
    struct display *display = display_open(options.width, options.height, !options.output_path);
    struct scene *scene = scene_create(grid);
    struct fluid *fluid = fluid_create(grid, scene_smoke_texture(scene), &options);

    int step = 0;
    while (step < options.warm_up_steps)
        fluid_step(fluid, step++);
    for (int frame = 1; !display_is_closing(display); frame++, step++) {
        float angle = FIRST_ANGLE + TURN_PER_STEP * (float)step;
        fluid_step(fluid, step);
        fluid_fill_texture(fluid, scene_light_direction(angle));

        struct extent extent = display_extent(display);
        scene_draw(scene, extent, angle);
        if (frame == options.frames && options.output_path)
            picture_save(extent, options.output_path);
        display_present(display);
        if (frame == options.frames)
            break;
    }

    fluid_destroy(fluid);
    scene_destroy(scene);
    display_close(display);
    if (options.output_path)
        printf("Saved frame %d as %s\n", options.frames, options.output_path);
    return 0;
}
