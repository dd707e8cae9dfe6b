// Images and samplers: addressing, filtering, and the functions of each type of image.
//
// A place has the image's own dimensions, then the layer if it has any, then zeros.
#include "pixels.clh"

#define ADDRESSING_BITS 0xe

constant void *__translate_sampler_initializer(uint bits) { return (constant void *)(ulong)bits; }

HELPER int4 size_of(image source)
{
    return (int4)(fact(source, IMAGE_SIZE), fact(source, IMAGE_SIZE + 1),
                  fact(source, IMAGE_SIZE + 2), 1);
}

HELPER bool is_outside(int4 place, int4 size)
{
    return __builtin_reduce_or(as_uint4(place) >= as_uint4(size));
}

HELPER int4 nearest_inside(int4 place, int4 size)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(place, (int4)0), size - 1);
}

HELPER int4 is_spatial(int dimensions) { return (int4)(0, 1, 2, 3) < dimensions; }

// A layer is always clamped.
HELPER uint4 read_addressed(image source, int dimensions, uint addressing, int4 place)
{
    int4 size = size_of(source), inside = nearest_inside(place, size);
    if (is_outside(is_spatial(dimensions) ? place : inside, size)) {
        if (addressing == CLK_ADDRESS_CLAMP)
            return border_colour(source);
        if (addressing == CLK_ADDRESS_NONE) {
            __hetscope_image_fault(source, place.x, place.y, place.z, false);
            return 0;
        }
    }
    return read_pixel(source, inside);
}

SHARED uint4 sample(image source, int dimensions, uint sampler, int4 place)
{
    return read_addressed(source, dimensions, sampler & ADDRESSING_BITS, place);
}

// Far enough out to be beyond any image, and near enough to count on from.
HELPER int4 whole(float4 value)
{
    return __builtin_convertvector(limited(value, -0x1p30f, 0x1p30f), int4);
}

// In pixels.
HELPER float4 unnormalized(float4 point, uint sampler, int4 size)
{
    if (!(sampler & CLK_NORMALIZED_COORDS_TRUE))
        return point;
    if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_REPEAT)
        point -= floor(point);
    if ((sampler & ADDRESSING_BITS) == CLK_ADDRESS_MIRRORED_REPEAT)
        point = fabs(point - 2 * rint(0.5f * point));
    return point * to_reals(size);
}

HELPER int4 wrapped(int4 place, int dimensions, uint sampler, int4 size)
{
    int4 turned = place < 0 ? place + size : place >= size ? place - size : place;
    bool repeats = (sampler & ADDRESSING_BITS) == CLK_ADDRESS_REPEAT;
    return repeats ? (is_spatial(dimensions) ? turned : place) : place;
}

SHARED uint4 sample(image source, int dimensions, uint sampler, float4 point)
{
    int4 size = size_of(source), spatial = is_spatial(dimensions);
    float4 pixels = spatial ? unnormalized(point, sampler, size) : rint(point);
    int4 nearest = whole(floor(pixels));
    bool is_unaddressed = (sampler & ADDRESSING_BITS) == CLK_ADDRESS_NONE;
    if (!(sampler & CLK_FILTER_LINEAR) || (is_unaddressed && is_outside(nearest & spatial, size)))
        return sample(source, dimensions, sampler, wrapped(nearest, dimensions, sampler, size));

    // A point near the edge is no fault, although some of its neighbours are outside.
    if (is_unaddressed)
        sampler |= CLK_ADDRESS_CLAMP_TO_EDGE;
    pixels = spatial ? pixels - 0.5f : pixels;
    float4 share = pixels - floor(pixels), sum = 0;
    for (int corner = 0; corner < 1 << dimensions; corner++) {
        int4 step = (int4)corner >> (int4)(0, 1, 2, 3) & 1;
        float4 weights = step != 0 ? share : 1 - share;
        float weight = weights.x * weights.y * weights.z;
        int4 place = wrapped(whole(floor(pixels)) + step, dimensions, sampler, size);
        if (weight != 0)
            sum += weight * as_float4(sample(source, dimensions, sampler, place));
    }
    return as_uint4(sum);
}

SHARED void write(image target, int4 place, uint4 colour)
{
    if (is_outside(place, size_of(target)))
        __hetscope_image_fault(target, place.x, place.y, place.z, true);
    else
        write_pixel(target, place, colour);
}

#define PLACES(type)                                                                               \
    HELPER type##4 place_of(type point) { return (type##4)(point, 0, 0, 0); }                      \
    HELPER type##4 place_of(type##2 point) { return (type##4)(point, 0, 0); }                      \
    HELPER type##4 place_of(type##4 point) { return (type##4)(point.xyz, 0); }

PLACES(int)
PLACES(float)

// From a colour's words to what each suffix of a function's name gives, and back.
#define GIVEN_float4(words) as_float4(words)
#define GIVEN_int4(words) as_int4(words)
#define GIVEN_uint4(words) (words)
#define GIVEN_half4(words) CAST(half, as_float4(words))
#define GIVEN_float(words) as_float((words).x)
HELPER uint4 words_of(float4 colour) { return as_uint4(colour); }
HELPER uint4 words_of(int4 colour) { return as_uint4(colour); }
HELPER uint4 words_of(uint4 colour) { return colour; }
HELPER uint4 words_of(half4 colour) { return as_uint4(CAST(float, colour)); }
HELPER uint4 words_of(float depth) { return as_uint(depth); }

#define SAMPLED(suffix, colour, type, dimensions, point_type)                                      \
    BUILTIN colour read_image##suffix(read_only type source, sampler_t sampler, point_type point)  \
    {                                                                                              \
        return GIVEN_##colour(                                                                     \
            sample(AS(image, source), dimensions, AS(ulong, sampler), place_of(point)));           \
    }
#define READ(suffix, colour, type, dimensions, width, access)                                      \
    BUILTIN colour read_image##suffix(access type source, int##width point)                        \
    {                                                                                              \
        return GIVEN_##colour(                                                                     \
            sample(AS(image, source), dimensions, CLK_ADDRESS_NONE, place_of(point)));             \
    }
#define WRITE(suffix, colour, type, width, access)                                                 \
    BUILTIN void write_image##suffix(access type target, int##width point, colour value)           \
    {                                                                                              \
        write(AS(image, target), place_of(point), words_of(value));                                \
    }

#define UNSAMPLED_ACCESSES(suffix, colour, type, dimensions, width)                                \
    READ(suffix, colour, type, dimensions, width, read_only)                                       \
    READ(suffix, colour, type, dimensions, width, read_write)                                      \
    WRITE(suffix, colour, type, width, write_only)                                                 \
    WRITE(suffix, colour, type, width, read_write)
#define ACCESSES(suffix, colour, type, dimensions, width)                                          \
    UNSAMPLED_ACCESSES(suffix, colour, type, dimensions, width)                                    \
    SAMPLED(suffix, colour, type, dimensions, int##width)                                          \
    SAMPLED(suffix, colour, type, dimensions, float##width)
#define EACH_COLOUR(macro, ...)                                                                    \
    macro(f, float4, __VA_ARGS__) macro(i, int4, __VA_ARGS__) macro(ui, uint4, __VA_ARGS__)        \
    macro(h, half4, __VA_ARGS__)

EACH_COLOUR(UNSAMPLED_ACCESSES, image1d_buffer_t, 1, )
EACH_COLOUR(ACCESSES, image1d_t, 1, )
EACH_COLOUR(ACCESSES, image1d_array_t, 1, 2)
EACH_COLOUR(ACCESSES, image2d_t, 2, 2)
EACH_COLOUR(ACCESSES, image2d_array_t, 2, 4)
EACH_COLOUR(ACCESSES, image3d_t, 3, 4)
ACCESSES(f, float, image2d_depth_t, 2, 2)
ACCESSES(f, float, image2d_array_depth_t, 2, 4)

#define QUERY(type, result, name, value)                                                           \
    BUILTIN result get_image_##name(type source) { return value; }
#define SIZE size_of(AS(image, source))
#define LINE(type)                                                                                 \
    QUERY(type, int, width, SIZE.x)                                                                \
    QUERY(type, int, channel_order, fact(AS(image, source), IMAGE_CHANNEL_ORDER))                  \
    QUERY(type, int, channel_data_type, fact(AS(image, source), IMAGE_CHANNEL_TYPE))
#define PLANE(type) LINE(type) QUERY(type, int, height, SIZE.y) QUERY(type, int2, dim, SIZE.xy)
#define PLANES(type) PLANE(type) QUERY(type, size_t, array_size, SIZE.z)

#define QUERIES(access)                                                                            \
    LINE(access image1d_t)                                                                         \
    LINE(access image1d_buffer_t)                                                                  \
    LINE(access image1d_array_t)                                                                   \
    QUERY(access image1d_array_t, size_t, array_size, SIZE.y)                                      \
    PLANE(access image2d_t)                                                                        \
    PLANE(access image2d_depth_t)                                                                  \
    PLANES(access image2d_array_t)                                                                 \
    PLANES(access image2d_array_depth_t)                                                           \
    LINE(access image3d_t)                                                                         \
    QUERY(access image3d_t, int, height, SIZE.y)                                                   \
    QUERY(access image3d_t, int, depth, SIZE.z)                                                    \
    QUERY(access image3d_t, int4, dim, (int4)(SIZE.xyz, 0))

QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
