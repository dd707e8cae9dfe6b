#include "fuzz/driver/target.h"
#include "support/hostile_ring.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hostile_ring_decode(data, size);
    return 0;
}
