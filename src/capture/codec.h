// Packs one column of a chunk into a block, and back.
//
// Integers are split into byte planes, each compressed alone: the planes that never change cost
// nothing, and the rest are small alphabets that an entropy coder handles well. Of text, a value
// that an earlier row has is stored as that row's number: programs repeat their calls, and a
// general compressor is several times slower to find that out.
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"
#include "capture/format.h"

#include <zstd.h>

// Scratch space for one thread. All zeros is ready for use.
struct codec {
    ZSTD_CCtx *compressor;
    ZSTD_DCtx *decompressor;
    uint64_t residues[CHUNK_ROW_LIMIT];
    uint8_t plane[CHUNK_ROW_LIMIT];
    struct recent_text {
        uint32_t offset;
        uint32_t size;
        uint32_t row;
    } recent[2048]; // by hash
    struct buffer distinct;
};

void codec_free(struct codec *codec);

// `count` is from 1 to CHUNK_ROW_LIMIT.
void codec_pack_integers(struct codec *codec, const int64_t *values, size_t count, bool is_sequence,
                         struct buffer *out);
bool codec_unpack_integers(struct codec *codec, struct cursor *in, size_t count, bool is_sequence,
                           int64_t *values);

// The values lie end to end in `data`. Both that and `sizes` are used up.
void codec_pack_texts(struct codec *codec, int64_t *sizes, size_t count, char *data,
                      struct buffer *out);

// Gives the values, each followed by a NUL, and `count + 1` offsets into them.
bool codec_unpack_texts(struct codec *codec, struct cursor *in, size_t count, int64_t *offsets,
                        struct buffer *text);
