// Finds calls that set what is set already, without asking the driver. In doubt, a call is not one.
#include "agent/opengl/binding.h"
#include "agent/opengl/context.h"
#include "base/map.h"

// The old switches for texturing belong to the active texture unit.
static bool is_of_unit(unsigned piece, GLenum part)
{
    if (piece != OPENGL_PIECE_SWITCHES)
        return piece == OPENGL_PIECE_TEXTURES;
    return part == GL_TEXTURE_1D || part == GL_TEXTURE_2D || part == GL_TEXTURE_3D ||
           part == GL_TEXTURE_CUBE_MAP || part == GL_TEXTURE_RECTANGLE ||
           (part >= GL_TEXTURE_GEN_S && part <= GL_TEXTURE_GEN_Q);
}

static uint64_t key_of(const struct opengl_settings *settings, unsigned piece, GLenum part)
{
    uint64_t unit = is_of_unit(piece, part) ? (uint16_t)settings->texture_unit : 0;
    return (uint64_t)(piece + 1) << 48 | unit << 32 | part;
}

static struct opengl_setting *slot_of(struct opengl_settings *settings, uint64_t key)
{
    return &settings->slots[map_hash(key) % SETTING_SLOTS];
}

static bool set(struct opengl_settings *settings, const struct opengl_plan *plan,
                const uint64_t *frame)
{
    const struct opengl_function *function = &plan->function;
    uint64_t key = key_of(settings, function->piece,
                          function->effect == OPENGL_STATE_SETS_PART ? (GLenum)frame[0] : 0);
    uint64_t value = function->name;
    for (size_t index = 0; index < plan->input_count; index++)
        value = map_hash(value) + (frame[plan->inputs[index].slot] & plan->inputs[index].mask);
    struct opengl_setting *slot = slot_of(settings, key);
    uint32_t epoch = settings->epochs[function->piece];
    if (slot->key == key && slot->value == value && slot->epoch == epoch)
        return true;
    *slot = (struct opengl_setting){key, value, epoch};
    return false;
}

bool opengl_state_follow(struct opengl_context *context, const struct opengl_plan *plan,
                         const uint64_t *frame)
{
    struct opengl_settings *settings = &context->settings;
    const struct opengl_function *function = &plan->function;
    if (function->effect == OPENGL_STATE_CHANGES_ANY) {
        for (size_t piece = 0; piece < OPENGL_STATE_LIMIT; piece++)
            settings->epochs[piece]++;
        settings->texture_unit = 0;
        return false;
    }
    if (context->is_in_list)
        return false;
    if (function->effect == OPENGL_STATE_CHANGES)
        settings->epochs[function->piece]++;
    else if (set(settings, plan, frame))
        return true;
    if (function->piece == OPENGL_PIECE_TEXTURE_UNIT)
        settings->texture_unit = (GLenum)frame[0];
    if (function->piece == OPENGL_PIECE_VERTEX_ARRAY)
        slot_of(settings, key_of(settings, OPENGL_PIECE_BUFFERS, GL_ELEMENT_ARRAY_BUFFER))->key = 0;
    return false;
}
