// A function's parameters, as one line of text. The agent encodes a call's arguments by it, the
// capture stores it, and a reader decodes by it; so a type's spelling and words never change.
//
// Items are `name:type` or, where the two are alike, `type`. `type[N]` points to N values, where N
// is a number or an earlier parameter, perhaps with a factor: `float[count*16]`. `gl.GROUP` and
// `glbits.GROUP` are OpenGL's constants. `new.` marks an object that the call makes. The last item,
// named `result`, is what the function returns.
//
// Recorded arguments are 64-bit words: the inputs in order, then, if the call returned, the
// outputs.
//   a number, flags, an address   the value
//   given                         1 unless the pointer was NULL
//   an object                     an object word, as below
//   a list, properties, image     a list word, then a word for each item
//   text                          a list word that counts bytes, then the bytes, padded to a word
//   value                         a VALUE_ tag, then an object word, or bytes as for text
#pragma once

#include "api/kinds.h"

#include <stdbool.h>
#include <stddef.h>

enum parameter_type {
    TYPE_UNUSED, // not recorded
    TYPE_UINT,
    TYPE_INT,
    TYPE_SIZE,
    TYPE_BOOL,
    TYPE_ENUM,
    TYPE_FLAGS,
    TYPE_ADDRESS,
    TYPE_LONG,
    TYPE_FLOAT, // its bits
    TYPE_DOUBLE,
    TYPE_GL_ENUM,
    TYPE_GL_FLAGS,
    TYPE_REDUNDANT, // in place of a result: 1 where the call set what was set already
    TYPE_GIVEN,
    TYPE_OBJECT,
    TYPE_OBJECTS,
    TYPE_SIZES,
    TYPE_ENUMS,
    TYPE_NUMBERS, // of `item_type`
    TYPE_TEXT,
    TYPE_PROPERTIES, // pairs of name and value, up to a 0
    TYPE_IMAGE,      // cl_image_desc: type, width, height, depth, array size, row and slice pitch
    TYPE_VALUE,      // a kernel argument
    TYPE_STATUS,     // errcode_ret, or the result
    TYPE_NEW_OBJECT,
    TYPE_NEW_OBJECTS, // not recorded; the next parameter points to their number
    TYPE_NEW_NAMES,   // an output: the first few names that OpenGL gave, as a list
    TYPE_REST,        // `...`: any further parameters, passed on unread
};

struct parameter {
    uint8_t type;
    uint8_t object_kind;
    uint8_t fixed_count; // of a list; 0 where `count_index` names the parameter that has it
    uint8_t count_index;
    uint8_t count_factor; // 0 where no parameter has the count
    uint8_t item_type;
    uint8_t name_length;
    const char *name;     // in the parsed text, so it has no NUL
    const char *flag_set; // for api/names.h, or a group for api/opengl_names.h
};

#define PARAMETER_LIMIT 16

struct signature {
    size_t count; // without the result
    struct parameter parameters[PARAMETER_LIMIT];
    struct parameter result;
};

// Points into `text`. Ends at the first item that it does not know, and then gives false.
bool signature_read(const char *text, struct signature *signature);

// The index of the parameter with this name, or -1.
int signature_index(const struct signature *signature, const char *name);

// An object word is 0 for NULL, a number, or a handle that was no known object.
#define WORD_UNKNOWN_HANDLE (UINT64_C(1) << 63)
#define WORD_IMAGE (UINT64_C(1) << 62)
#define WORD_PIPE (UINT64_C(1) << 61)
#define WORD_NUMBER(word) ((word)&WORD_UNKNOWN_HANDLE ? 0 : (word) & (WORD_PIPE - 1))

// A list word is one of these, or how many items follow, with LIST_CUT if there were more.
#define LIST_NULL UINT64_MAX
#define LIST_UNREADABLE (UINT64_MAX - 1)
#define LIST_CUT (UINT64_C(1) << 32)

enum {
    VALUE_NULL,
    VALUE_HIDDEN,
    VALUE_MEMORY,
    VALUE_SAMPLER,
    VALUE_QUEUE,
    VALUE_BYTES
};
