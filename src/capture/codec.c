#define ZSTD_STATIC_LINKING_ONLY // for the literal compression mode
#include "capture/codec.h"

#include <stdatomic.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

// Below this, a zstd frame's own header eats the gain.
#define COMPRESSION_MINIMUM_BYTES 48

// Making one asks the processor for its features, which is slow in a virtual machine, and merging
// captures takes thousands of short scans.
static ZSTD_DCtx *_Atomic spare_decompressor;

void codec_free(struct codec *codec)
{
    ZSTD_freeCCtx(codec->compressor);
    if (codec->decompressor)
        ZSTD_freeDCtx(atomic_exchange(&spare_decompressor, codec->decompressor));
    buffer_free(&codec->distinct);
}

// A plane is either a repeating pattern or noise. Looking for matches only now and then still finds
// the pattern, and spares the noise a host of short chance matches that are slow and gain nothing.
#define PLANE_SEARCH_STEP 48

static size_t compress(struct codec *codec, void *packed, const void *data, size_t size,
                       bool is_plane)
{
    if (!codec->compressor) {
        codec->compressor = ZSTD_createCCtx();
        if (!codec->compressor)
            return size;
        ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_minMatch, 7);
        ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_literalCompressionMode, ZSTD_ps_enable);
    }
    ZSTD_CCtx_reset(codec->compressor, ZSTD_reset_session_only);
    ZSTD_CCtx_setParameter(codec->compressor, ZSTD_c_compressionLevel,
                           is_plane ? -PLANE_SEARCH_STEP : 1);
    size_t packed_size = ZSTD_compress2(codec->compressor, packed, size - 1, data, size);
    return ZSTD_isError(packed_size) ? size : packed_size;
}

// A length, then a zstd frame, or the data itself where the length equals its size.
static void pack(struct codec *codec, const void *data, size_t size, bool is_plane,
                 struct buffer *out)
{
    uint32_t packed_size = (uint32_t)size;
    char *room = buffer_extend(out, sizeof packed_size + size);
    if (size >= COMPRESSION_MINIMUM_BYTES)
        packed_size = (uint32_t)compress(codec, room + sizeof packed_size, data, size, is_plane);
    if (size && packed_size == size)
        memcpy(room + sizeof packed_size, data, size);
    memcpy(room, &packed_size, sizeof packed_size);
    buffer_truncate(out, out->size - (size - packed_size));
}

static bool unpack(struct codec *codec, struct cursor *in, void *data, size_t size)
{
    uint32_t packed_size = CURSOR_READ(in, uint32_t);
    if (packed_size == size)
        return cursor_read(in, data, size) && !in->overran;
    const void *packed = cursor_take(in, packed_size);
    if (!codec->decompressor)
        codec->decompressor = atomic_exchange(&spare_decompressor, NULL) ?: ZSTD_createDCtx();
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
        pack(codec, codec->plane, count, true, out);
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
        if (!unpack(codec, in, codec->plane, count))
            return false;
        merge_plane(words, codec->plane, count, plane);
    }
    for (size_t row = 0; is_sequence && row < count; row++)
        words[row] = value += (words[row] >> 1) ^ -(words[row] & 1);
    return !in->overran;
}

// A row's code is twice its size, or twice the number of an earlier row plus one.
void codec_pack_texts(struct codec *codec, int64_t *sizes, size_t count, char *data,
                      struct buffer *out)
{
    memset(codec->recent, 0, sizeof codec->recent);
    uint32_t kept_bytes = 0;
    size_t offset = 0;
    for (size_t row = 0; row < count; row++) {
        uint32_t size = (uint32_t)sizes[row];
        if (!size)
            continue;
        const char *value = data + offset;
        struct recent_text *recent =
            &codec->recent[XXH3_64bits(value, size) % LENGTH(codec->recent)];
        offset += size;
        if (recent->size == size && memcmp(data + recent->offset, value, size) == 0) {
            sizes[row] = (int64_t)recent->row * 2 + 1;
            continue;
        }
        memmove(data + kept_bytes, value, size);
        *recent = (struct recent_text){kept_bytes, size, (uint32_t)row};
        kept_bytes += size;
        sizes[row] = (int64_t)size * 2;
    }
    codec_pack_integers(codec, sizes, count, false, out);
    pack(codec, data, kept_bytes, false, out);
}

bool codec_unpack_texts(struct codec *codec, struct cursor *in, size_t count, int64_t *offsets,
                        struct buffer *text)
{
    uint64_t *codes = codec->residues;
    if (!codec_unpack_integers(codec, in, count, false, (int64_t *)codes))
        return false;
    size_t distinct_bytes = 0;
    offsets[0] = 0;
    for (size_t row = 0; row < count; row++) {
        uint64_t half = codes[row] / 2;
        bool is_repeat = codes[row] % 2;
        if (half >= (is_repeat ? row : CHUNK_BYTES_LIMIT))
            return false;
        distinct_bytes += is_repeat ? 0 : half;
        offsets[row + 1] =
            offsets[row] + (is_repeat ? offsets[half + 1] - offsets[half] : (int64_t)half + 1);
    }
    buffer_truncate(&codec->distinct, 0);
    if ((size_t)offsets[count] > CHUNK_BYTES_LIMIT ||
        !unpack(codec, in, buffer_extend(&codec->distinct, distinct_bytes), distinct_bytes))
        return false;
    buffer_truncate(text, 0);
    char *values = buffer_extend(text, (size_t)offsets[count]);
    const char *next = codec->distinct.data;
    for (size_t row = 0; row < count; row++) {
        size_t size = (size_t)(offsets[row + 1] - offsets[row] - 1);
        bool is_repeat = codes[row] % 2;
        memcpy(values + offsets[row], is_repeat ? values + offsets[codes[row] / 2] : next, size);
        values[offsets[row + 1] - 1] = '\0';
        next += is_repeat ? 0 : size;
    }
    return true;
}
