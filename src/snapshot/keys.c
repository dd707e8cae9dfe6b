#include "snapshot/keys.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static uint64_t add_text(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text ?: "", strlen(text ?: ""), key);
}

static uint64_t add_file(uint64_t key, const struct snapshot_file *file)
{
    return XXH3_64bits_withSeed(file->text, file->size, add_text(key, file->name));
}

uint64_t snapshot_program_key(const struct snapshot *snapshot)
{
    const struct snapshot_device *device = &snapshot->device;
    uint64_t key = add_text(add_text(device->has_images != 0, device->version), device->c_version);
    key = add_text(add_text(key, device->extensions), device->features);
    FOR_EACH (unit, &snapshot->units) {
        key = add_file(add_text(key + unit->headers.count, unit->options), &unit->source);
        FOR_EACH (header, &unit->headers)
            key = add_file(key, header);
    }
    return key;
}

uint64_t snapshot_kernel_key(const struct snapshot *snapshot)
{
    return add_text(snapshot_program_key(snapshot), snapshot->kernel);
}
