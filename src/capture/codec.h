// Packs one column of a chunk into a block, and back.
//
// Integers are split into byte planes, each compressed alone: the planes that never change cost
// nothing, and the rest are small alphabets that an entropy coder handles well.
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
};

void codec_free(struct codec *codec);

// `count` is from 1 to CHUNK_ROW_LIMIT.
void codec_pack_integers(struct codec *codec, const int64_t *values, size_t count, bool is_sequence,
                         struct buffer *out);
bool codec_unpack_integers(struct codec *codec, struct cursor *in, size_t count, bool is_sequence,
                           int64_t *values);

void codec_pack_bytes(struct codec *codec, const void *data, size_t size, struct buffer *out);
bool codec_unpack_bytes(struct codec *codec, struct cursor *in, void *data, size_t size);
