#include "capture/format.h"

#include <xxhash.h>

uint32_t chunk_header_checksum(const struct chunk_header *header)
{
    return (uint32_t)XXH3_64bits(&header->kind, sizeof *header - sizeof header->header_checksum);
}

uint64_t chunk_payload_checksum(const void *payload, uint32_t size_bytes)
{
    return XXH3_64bits(payload, size_bytes);
}
