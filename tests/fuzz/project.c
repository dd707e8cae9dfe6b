// The input is a project file, then a NUL, then what to set one of its keys to.
#include "fuzz/driver/target.h"
#include "support/project_edits.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    project_edits_check((const char *)data, size);
    return 0;
}
