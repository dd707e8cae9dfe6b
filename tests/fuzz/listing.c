// Compilers' listings, which inline assembly lets a source fill with anything; and build options.
#include "fuzz/driver/target.h"

#include "analysis/build_options.h"
#include "analysis/flow.h"
#include "analysis/liveness.h"
#include "base/cleanup.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO(buffer_free) struct buffer text = {0};
    buffer_append_text(&text, ".type k,@function\n");
    buffer_append(&text, data, size);
    for (enum dialect dialect = DIALECT_AMD; dialect <= DIALECT_LLVM; dialect++) {
        AUTO(listing_free) struct listing listing;
        listing_parse(&listing, text.data, dialect, &targets[0]);
        liveness_compute_amd(&listing);
        liveness_read_sass(&listing, text.data);
        FOR_EACH (routine, &listing.routines)
            flow_path_cycles(routine, 8);
    }
    AUTO(arena_free) struct arena arena = {0};
    AUTO(array_free) word_list words = {0};
    build_options_split(text.data, &arena, &words);
    return 0;
}
