// DAP's messages on a stream: headers, an empty line, and Content-Length bytes of JSON.
#pragma once

#include "base/error.h"

#include <stddef.h>

#define DAP_HEADER_LIMIT_BYTES 4096
#define DAP_MESSAGE_LIMIT_BYTES (4 << 20)

struct dap_frame {
    size_t body_offset; // 0 while the first message has not all come
    size_t body_bytes;
};

// Fails where the bytes can never become a message: the stream is then of no further use.
bool dap_find_frame(const char *bytes, size_t size, struct dap_frame *frame, struct error *error);
