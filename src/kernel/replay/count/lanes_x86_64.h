// What the player asks of the processor's vector instructions.
#pragma once

#include <stdint.h>

// A bit for each of these 16 numbers that equals `wanted`.
static inline unsigned lanes_find_in_16(const uint32_t *numbers, uint32_t wanted)
{
    typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    typedef char bytes __attribute__((vector_size(16)));
    const four *rows = (const four *)numbers;
    return (unsigned)__builtin_ia32_pmovmskb128((bytes)__builtin_ia32_packsswb128(
        __builtin_ia32_packssdw128(rows[0] == wanted, rows[1] == wanted),
        __builtin_ia32_packssdw128(rows[2] == wanted, rows[3] == wanted)));
}
