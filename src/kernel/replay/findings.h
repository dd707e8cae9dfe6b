// What a kernel did wrong. Each runner keeps the first of a kind, and counts the rest.
#pragma once

#include "kernel/replay/tool.h"

// Equal where all their bytes are.
struct finding_kind {
    const char *rule;
    const char *variable;
    uint32_t place;
    uint32_t other_place;
};

// The second side of a finding.
struct finding_other {
    uint64_t group;
    unsigned index;
};

bool findings_has(const struct item *item, const struct finding_kind *kind);

// Counts it, if one like it has been added. That spares composing its message.
bool findings_is_repeat(struct item *item, const struct finding_kind *kind);

// `deed` follows the work-item's name, as in "reads x".
void findings_add(struct item *item, const struct finding_kind *kind,
                  const struct finding_other *other, const char *deed);

// As in "work-item (3, 0)".
void findings_name_item(struct buffer *out, const struct run *run, uint64_t group, unsigned index);

// As in "element 3 of x".
void findings_name_part(struct buffer *out, const struct region *region, uint64_t offset,
                        uint64_t size_bytes);

const char *findings_verb(enum site_kind kind);

static inline uint32_t findings_place(const struct item *item, const struct site *site)
{
    return site->place ?: item->place;
}

// Those of all runners, each kind once, in the order of their places.
void findings_collect(const struct run *run, struct replay_result *result);

int findings_compare_places(const struct replay_place *first, const struct replay_place *second);
