// What the debugger shows. A view is a function from the session and a question to a table; a line
// in debug/views/list.c offers it to every face.
//
//   view         takes              columns
//   breakpoints                     id kind place condition is_enabled hits ignore file line note
//   events       first              number time_ns kind pid tid text
//   stack                           frame function arguments file line module is_kernel
//   threads                         pid tid name state
//   sources                         file kind is_file built_as
//   source       subject: a file    line text has_code
//   history      subject, count     id tid name status args site stack_id (the last `count` calls)
//   call_stack   subject: stack_id  as `stack`
//   explorer                        object parent kind depth name has_contents details
//   arguments    subject: Kernel#2  index name type value object (NULL: of the present dispatch)
//   memory                          object size_bytes flags shape state site stack_id
//   leaks                           object size_bytes site stack_id
//   dispatches                      number kernel dispatch global_size local_size reason (of a
//   capture) findings                        rule message file line item count layout       as
//   `contents`      type components width height depth count size_bytes minimum
//                                   maximum nans infinities is_image
//   contents     subject: Buffer#3, index x y z component offset_bytes value text
//                layout, first, count
// and, inside a kernel:
//   locals       frame              name type value expression children
//   value        subject, frame     the same, for an expression
//   children     and first, count   the same
//   displays     frame              the same, and id
//   grid         subject, frame,    x y z item_x item_y item_z state value; a note sums it up
//                is_whole_range, count
//   printed, comparison             text
// Every view of `hetscope report` works on the calls so far too; `api` has the call statistics.
#pragma once

#include "debug/debugger.h"
#include "table/table.h"

#include <stdio.h>

// How bytes are taken as elements. All zeros takes an image's own format, and for a buffer the type
// that the kernel gives it, or else float.
struct debug_layout {
    const char *type;     // as in OpenCL C: uchar4, half, double2
    int64_t offset_bytes; // of the first element
    int64_t stride_bytes; // from one element to the next
    int64_t width;        // elements in a row
    int64_t slice;        // of a picture of a 3D image or an array
    const char *channels; // of a picture: "rgba", "rgb", or one letter in grey
};

// All zeros asks for the default of each.
struct debug_question {
    const char *subject;
    int64_t frame; // a row of `stack`
    int64_t first, count;
    char format; // 'x' for hexadecimal; in a kernel, 't' for binary too
    bool is_whole_range;
    struct debug_layout layout;
};

struct debug_view {
    const char *name;
    const char *summary;
    const struct column *columns;
    size_t column_count;
    // Runs on the session's thread, and so does the table's consumer; but see below.
    bool (*fill)(struct debugger *debugger, const struct debug_question *question,
                 struct table *table, struct error *error);
    bool runs_anywhere;        // it never waits for the session's work
    const struct view *report; // in place of `fill`; the subject is its filter's name
};

extern const struct debug_view *const debug_view_list[];
extern const size_t debug_view_count;

bool debug_view_find(const char *name, struct debug_view *view, struct error *error);

// Fills a table that has the view's columns.
bool debugger_view(struct debugger *debugger, const struct debug_view *view,
                   const struct debug_question *question, struct table *table, struct error *error);

// Writes the memory that the question names. `format` is raw, csv, npy or png.
bool debugger_export(struct debugger *debugger, const struct debug_question *question,
                     const char *format, FILE *stream, struct error *error);
