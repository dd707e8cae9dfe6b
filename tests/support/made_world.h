// A few variables and macros, written by hand, for expressions to be evaluated among:
//
//   int i = 7; float4 v = (1, 2, 3, 4); short a[3] = {10, 20, 30}; short *p = &a[1];
//   struct pair { char tag; double weight; } s = {'x', 0.5};
//   #define N 3        #define TWICE(x) ((x) + (x))        #define SELF SELF
//   #define NOTHING    #define WIDE(x) x x x x x x x x
#pragma once

#include "base/buffer.h"

// Appends "TYPE: VALUE", or else "error: " and the message. It evaluates the first child too.
void made_world_print(const char *text, struct buffer *out);
