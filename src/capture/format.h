// The bytes of a capture, little-endian. docs/capture.md describes them for other readers.
#pragma once

#include <stdint.h>

#define CAPTURE_MAGIC "\x89HETS\r\n\x1a"
#define CAPTURE_VERSION 1

#define CHUNK_ROW_LIMIT 8192
#define CHUNK_BYTES_LIMIT ((size_t)256 << 20) // stored, and again once unpacked
#define CAPTURE_TABLE_LIMIT 1024

struct file_header {
    char magic[8];
    uint32_t version;
    uint32_t version_inverted; // tells a newer file from a damaged one
};

enum chunk_kind {
    CHUNK_SCHEMA = 1, // the table's name, then each column's type and name
    CHUNK_ROWS = 2,   // a block for each column
    CHUNK_END = 3,    // the writer finished
};

struct chunk_header {
    uint32_t header_checksum; // of the rest of this header
    uint16_t kind;
    uint16_t table; // schema chunks number the tables from 0
    uint32_t row_count;
    uint32_t payload_bytes;
    int64_t first_ns;
    int64_t last_ns;
    uint64_t payload_checksum;
};

uint32_t chunk_header_checksum(const struct chunk_header *header);
uint64_t chunk_payload_checksum(const void *payload, uint32_t size_bytes);
