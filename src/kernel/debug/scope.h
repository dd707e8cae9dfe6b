// The names, memory and ids that an expression sees from one stop of one work-item.
#pragma once

#include "kernel/debug/machine.h"

struct scope {
    struct expression_world world;
    const struct machine *machine;
    uint64_t group; // memory is that of the machine's last group, which ids need not be
    unsigned item;
    uint32_t stop;
};

struct scope scope_make(const struct machine *machine, uint64_t group, unsigned item,
                        uint32_t stop);

// The stop of the frame around this one's, as the item now stands; false in the kernel's own.
bool scope_find_caller(const struct machine *machine, unsigned item, uint32_t *stop);

// Whether a name at the stop can mean this variable, unless an inner one hides it.
bool scope_sees(const struct outline *outline, uint32_t stop,
                const struct outline_variable *variable);

// Of a group, which at the range's edge may be smaller than the others. Gives its number of items.
unsigned scope_group_size(const struct machine *machine, uint64_t group, uint64_t size[3]);

// False for an id outside the range.
bool scope_find_item(const struct machine *machine, const int64_t id[3], struct position *position);

// As in "work-item (3, 4)".
struct item_name {
    char text[96];
};
struct item_name scope_name_item(const struct machine *machine, uint64_t group, unsigned item);
