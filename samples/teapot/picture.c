#include "picture.h"

#include "support.h"

#include <GL/glcorearb.h>
#include <png.h>

void picture_save(struct extent extent, const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = extent.width,
                       .height = extent.height,
                       .format = PNG_FORMAT_RGB};
    int row_bytes = 3 * extent.width;
    void *pixels = allocate(extent.height, row_bytes);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, extent.width, extent.height, GL_RGB, GL_UNSIGNED_BYTE, pixels);
    // The stride is negative because OpenGL's rows run from the bottom up.
    if (!png_image_write_to_file(&image, path, 0, pixels, -row_bytes, NULL))
        errx(1, "cannot save %s: %s", path, image.message);
    free(pixels);
}
