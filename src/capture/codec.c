#include "capture/codec.h"

// Below this, a zstd frame's own header eats the gain.
#define COMPRESSION_MINIMUM_BYTES 48

void codec_free(struct codec *codec)
{
    ZSTD_freeCCtx(codec->compressor);
    ZSTD_freeDCtx(codec->decompressor);
}

static size_t compress(struct codec *codec, void *packed, const void *data, size_t size)
{
    if (!codec->compressor) {
        codec->compressor = ZSTD_createCCtx();
        if (!codec->compressor)
            return size;
        ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel, 1);
        // Timing noise is full of short chance matches, which are slow to code and gain nothing.
        ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_minMatch, 7);
    }
    size_t packed_size = ZSTD_compress2(codec->compressor, packed, size - 1, data, size);
    return ZSTD_isError(packed_size) ? size : packed_size;
}

// A length, then a zstd frame, or the data itself where the length equals its size.
void codec_pack_bytes(struct codec *codec, const void *data, size_t size, struct buffer *out)
{
    uint32_t packed_size = (uint32_t)size;
    char *room = buffer_extend(out, sizeof packed_size + size);
    if (size >= COMPRESSION_MINIMUM_BYTES)
        packed_size = (uint32_t)compress(codec, room + sizeof packed_size, data, size);
    if (size && packed_size == size)
        memcpy(room + sizeof packed_size, data, size);
    memcpy(room, &packed_size, sizeof packed_size);
    buffer_truncate(out, out->size - (size - packed_size));
}

bool codec_unpack_bytes(struct codec *codec, struct cursor *in, void *data, size_t size)
{
    uint32_t packed_size = CURSOR_READ(in, uint32_t);
    if (packed_size == size)
        return cursor_read(in, data, size) && !in->overran;
    const void *packed = cursor_take(in, packed_size);
    if (!codec->decompressor)
        codec->decompressor = ZSTD_createDCtx();
    return !in->overran && codec->decompressor &&
           ZSTD_decompressDCtx(codec->decompressor, data, size, packed, packed_size) == size;
}

// Returns the bits that are set in any residue.
static uint64_t take_residues(uint64_t *restrict residues, const uint64_t *restrict values,
                              size_t count, bool is_sequence)
{
    uint64_t used_bits = residues[0] = 0;
    if (is_sequence) {
        for (size_t row = 1; row < count; row++) {
            uint64_t step = values[row] - values[row - 1];
            used_bits |= residues[row] = (step << 1) ^ -(step >> 63);
        }
    } else {
        for (size_t row = 1; row < count; row++)
            used_bits |= residues[row] = values[row] ^ values[0];
    }
    return used_bits;
}

void codec_pack_integers(struct codec *codec, const int64_t *values, size_t count, bool is_sequence,
                         struct buffer *out)
{
    uint64_t used_bits =
        take_residues(codec->residues, (const uint64_t *)values, count, is_sequence);
    uint8_t planes = 0;
    for (int plane = 0; plane < 8; plane++)
        planes |= (uint8_t)(((used_bits >> (8 * plane) & 0xff) != 0) << plane);
    buffer_append(out, values, sizeof *values);
    buffer_append(out, &planes, sizeof planes);
    for (int plane = 0; plane < 8; plane++) {
        if (!(planes >> plane & 1))
            continue;
        for (size_t row = 0; row < count; row++)
            codec->plane[row] = (uint8_t)(codec->residues[row] >> (8 * plane));
        codec_pack_bytes(codec, codec->plane, count, out);
    }
}

static void merge_plane(uint64_t *restrict values, const uint8_t *restrict bytes, size_t count,
                        int plane)
{
    for (size_t row = 0; row < count; row++)
        values[row] ^= (uint64_t)bytes[row] << (8 * plane);
}

bool codec_unpack_integers(struct codec *codec, struct cursor *in, size_t count, bool is_sequence,
                           int64_t *values)
{
    uint64_t *words = (uint64_t *)values;
    uint64_t value = CURSOR_READ(in, uint64_t);
    uint8_t planes = CURSOR_READ(in, uint8_t);
    for (size_t row = 0; row < count; row++)
        words[row] = is_sequence ? 0 : value;
    for (int plane = 0; plane < 8; plane++) {
        if (!(planes >> plane & 1))
            continue;
        if (!codec_unpack_bytes(codec, in, codec->plane, count))
            return false;
        merge_plane(words, codec->plane, count, plane);
    }
    for (size_t row = 0; is_sequence && row < count; row++)
        words[row] = value += (words[row] >> 1) ^ -(words[row] & 1);
    return !in->overran;
}
