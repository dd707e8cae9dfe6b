// Memory as a picture. Colours are shown as they are where the type says what white is; other
// values are stretched from their least to their greatest. NaNs and infinities are magenta.
#include "base/memory.h"
#include "debug/contents.h"

#include <math.h>
#include <png.h>

#define PIXEL_LIMIT ((uint64_t)1 << 28)
#define ALPHA 3

struct palette {
    int components[4]; // for red, green, blue and alpha; -1 for none
    double black, white;
    double opaque;
};

static int component_named(const struct element *element, char letter)
{
    const char *channels = element->channels ?: "rgba";
    const char *found = strchr(channels, letter);
    return found && (size_t)(found - channels) < element->component_count ? (int)(found - channels)
                                                                          : -1;
}

static bool choose_channels(const struct element *element, const char *channels,
                            struct palette *palette, struct error *error)
{
    bool is_chosen = channels && *channels;
    if (is_chosen && channels[strspn(channels, "rgba")])
        return fail(error, "channels are some of the letters r, g, b and a, not %s", channels);
    bool is_grey = (is_chosen && !channels[1]) || element->component_count == 1;
    int grey = is_chosen && !channels[1] ? component_named(element, *channels) : 0;
    if (grey < 0)
        return fail(error, "it has no channel %s", channels);
    for (size_t colour = 0; colour < 4; colour++) {
        char letter = "rgba"[colour];
        // A buffer's fourth component is as often padding as it is opacity.
        bool is_shown =
            is_chosen ? strchr(channels, letter) != NULL : colour != ALPHA || element->channels;
        palette->components[colour] = is_grey    ? (colour == ALPHA ? -1 : grey)
                                      : is_shown ? component_named(element, letter)
                                                 : -1;
    }
    return true;
}

static void choose_range(const struct contents *contents, struct palette *palette)
{
    const struct element *element = &contents->element;
    const struct scalar_type *scalar = element->scalar;
    bool is_signed = scalar->kind == SCALAR_SIGNED;
    bool is_colour = element->is_normalized || (scalar->size_bytes == 1 && !is_signed);
    palette->opaque = is_colour ? ldexp(1, 8 * (int)scalar->size_bytes - is_signed) - 1 : 1;
    palette->black = is_colour && is_signed ? -palette->opaque : 0;
    palette->white = palette->opaque;
    if (is_colour)
        return;
    double minimum = NAN;
    double maximum = NAN;
    for (size_t colour = 0; colour < ALPHA; colour++) {
        int component = palette->components[colour];
        if (component < 0 || (colour && component == palette->components[0]))
            continue;
        struct contents_range range = contents_range(contents, component);
        minimum = fmin(minimum, range.minimum);
        maximum = fmax(maximum, range.maximum);
    }
    bool is_grey = palette->components[0] == palette->components[1];
    if (maximum > minimum && (is_grey || minimum < 0 || maximum > 1)) {
        palette->black = minimum;
        palette->white = maximum;
    }
}

static void paint(const struct element *element, const struct palette *palette,
                  const uint8_t *bytes, uint8_t pixel[4])
{
    for (size_t colour = 0; colour < 4; colour++) {
        int component = palette->components[colour];
        if (component < 0) {
            pixel[colour] = colour == ALPHA ? UINT8_MAX : 0;
            continue;
        }
        double value =
            scalar_read(element->scalar, bytes + (size_t)component * element->scalar->size_bytes);
        if (!isfinite(value)) {
            memcpy(pixel, (const uint8_t[]){UINT8_MAX, 0, UINT8_MAX, UINT8_MAX}, 4);
            return;
        }
        // Halved, so that no difference overflows.
        double share = colour == ALPHA ? value / palette->opaque
                                       : (value / 2 - palette->black / 2) /
                                             (palette->white / 2 - palette->black / 2);
        pixel[colour] = (uint8_t)(fmin(fmax(share, 0), 1) * UINT8_MAX + 0.5);
    }
}

bool contents_write_picture(const struct contents *contents, const struct debug_layout *layout,
                            FILE *stream, struct error *error)
{
    uint64_t area = contents->size[0] * contents->size[1];
    struct palette palette;
    if ((uint64_t)layout->slice >= contents->size[2])
        return fail(error, "its slices are 0 to %llu", (unsigned long long)contents->size[2] - 1);
    if (area > PIXEL_LIMIT)
        return fail_with_remedy(error, "take every Nth element with a stride, or save it as npy",
                                "a picture can have at most %s pixels",
                                units_count((int64_t)PIXEL_LIMIT).text);
    if (!choose_channels(&contents->element, layout->channels, &palette, error))
        return false;
    if (contents->is_opaque && !(layout->channels && *layout->channels))
        palette.components[ALPHA] = -1;
    choose_range(contents, &palette);
    AUTO_FREE uint8_t *pixels = memory_allocate(area, 4);
    uint64_t first = (uint64_t)layout->slice * area;
    for (uint64_t index = 0; index < area && first + index < contents->count; index++)
        paint(&contents->element, &palette,
              contents->bytes + contents_offset(contents, first + index), pixels + 4 * index);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)contents->size[0],
                       .height = (png_uint_32)contents->size[1],
                       .format = PNG_FORMAT_RGBA,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_int_32 stride = contents->is_bottom_up ? -(png_int_32)PNG_IMAGE_ROW_STRIDE(image) : 0;
    return png_image_write_to_stdio(&image, stream, false, pixels, stride, NULL) ||
           fail(error, "cannot write the picture: %s", image.message);
}
