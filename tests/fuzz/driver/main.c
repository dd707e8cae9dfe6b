#include "base/cleanup.h"
#include "base/file.h"
#include "target.h"

int main(int argc, char **argv)
{
    for (int index = 1; index < argc; index++) {
        AUTO(buffer_free) struct buffer input = {0};
        struct error error;
        if (!file_read(argv[index], SIZE_MAX - 1, &input, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)buffer_text(&input), input.size);
    }
    return 0;
}
