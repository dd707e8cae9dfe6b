// Finds the host's memory behind a kernel's pointer, and reports a pointer that has none.
#include "kernel/replay/findings.h"

#include <inttypes.h>

// A pointer this near to shared virtual memory is taken for an overrun of it.
#define NEAR_BYTES 4096

struct region *run_find_shared_region(const struct runner *runner, uint64_t pointer,
                                      uint64_t *offset)
{
    const struct run *run = runner->run;
    struct region *nearest = &runner->regions[0];
    for (size_t number = run->first_shared_region; number < run->regions.count; number++) {
        struct region *region = &runner->regions[number];
        uint64_t inner = pointer - region->memory->svm_address;
        if (inner + NEAR_BYTES >= region->size_bytes + 2 * (uint64_t)NEAR_BYTES)
            continue;
        nearest = region;
        *offset = inner;
        if (inner < region->size_bytes)
            break;
    }
    return nearest;
}

uint8_t *run_address(const struct item *item, uint64_t pointer, uint64_t size_bytes)
{
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, pointer, &offset);
    if (!region_holds(region, offset, size_bytes))
        return NULL;
    return run_region_start(item, region) + offset;
}

static void describe(struct buffer *deed, const struct region *region, uint64_t pointer,
                     uint64_t size_bytes, uint64_t offset)
{
    // An index times an element's size stays far below any address of a program's.
    const uint64_t null_reach = UINT64_C(1) << 36;
    if (!region->name) {
        if (pointer + null_reach < 2 * null_reach)
            buffer_append_text(deed, "through a null pointer");
        else
            buffer_format(deed, "at 0x%" PRIx64 ", which is in none of the kernel's memory",
                          pointer);
        return;
    }
    findings_name_part(deed, region, offset, size_bytes);
    uint64_t element = region->element_bytes;
    if (element && element != region->size_bytes && region->size_bytes % element == 0)
        buffer_format(deed, ", which has %" PRIu64, region->size_bytes / element);
    else
        buffer_format(deed, ", which has %" PRIu64 " bytes", region->size_bytes);
}

uint8_t *run_access(struct item *item, const struct site *site, uint64_t pointer,
                    uint64_t size_bytes)
{
    uint8_t *address = run_address(item, pointer, size_bytes);
    if (LIKELY(address))
        return address;
    uint64_t offset;
    const struct region *region = run_find_region(item->runner, pointer, &offset);
    struct finding_kind kind = {"out-of-bounds", region->name, findings_place(item, site)};
    // libclc reads some of its tables first, and only then asks whether the index was any good.
    if (size_bytes && !site->is_internal && !findings_is_repeat(item, &kind)) {
        AUTO(buffer_free) struct buffer deed = {0};
        buffer_format(&deed, "%s ", findings_verb(site->kind));
        describe(&deed, region, pointer, size_bytes, offset);
        findings_add(item, &kind, NULL, deed.data);
    }
    return memset(item->runner->scratch, 0, site->size_bytes);
}
