// Values as people read them.
#pragma once

#include "expression/expression.h"

// Appends one line, which is cut short where the value is large. A real has as few digits as tell
// it from its neighbours. `format` is 0, 'x' for hexadecimal, or 't' for binary.
void display_value(struct expression_world *world, const struct datatype *type,
                   const uint8_t *bytes, char format, struct buffer *out);

// Where a value of this type lies, such as c[17].mass, or else "byte 6 of c".
void display_place(struct expression_memory memory, const struct datatype *type,
                   struct buffer *out);

// Its elements, components or members; of a pointer, the elements from there to its memory's end.
uint64_t display_child_count(struct expression_world *world, const struct datatype *type,
                             const uint8_t *bytes);

// A child's name, such as [3] or x, and the expression that gives it.
void display_child(const struct datatype *type, const char *parent, uint64_t index,
                   struct buffer *name, struct buffer *expression);
