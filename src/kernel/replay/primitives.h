// What the built-in functions, which are OpenCL C, may ask of the engine. Both languages read this.
//
// Plain loads, stores, atomic instructions, fences, memcpy and memset need no primitive: the engine
// checks and counts them wherever they are, and books those of a built-in function to its caller's
// line. A pointer is no address of the host's (see regions.h), and is the same in every space.
#pragma once

#ifdef __OPENCL_C_VERSION__
#define PRIMITIVE_POINTER const void *
#else
#define PRIMITIVE_POINTER unsigned long
#endif

enum primitive_fact {
    FACT_GLOBAL_ID,
    FACT_LOCAL_ID,
    FACT_GROUP_ID,
    FACT_GLOBAL_SIZE,
    FACT_LOCAL_SIZE, // of this group, which may be smaller than the others
    FACT_ENQUEUED_LOCAL_SIZE,
    FACT_GROUP_COUNT,
    FACT_GLOBAL_OFFSET,
    FACT_DIMENSIONS,
    FACT_SUB_GROUP_SIZE, // the largest; sub-groups are runs of linear local ids
    FACT_LINEAR_LOCAL_ID,
    FACT_GROUP_ITEMS,
};

// Beyond the third dimension an id is 0 and a size 1.
unsigned long __hetscope_fact(unsigned fact, unsigned dimension);

enum primitive_scope {
    SCOPE_SUB_GROUP,
    SCOPE_GROUP,
};

// Waits for the scope's other work-items. `fences` has CLK_LOCAL_MEM_FENCE (1) and
// CLK_GLOBAL_MEM_FENCE (2); with neither, it orders no memory.
void __hetscope_barrier(unsigned scope, unsigned fences);

// Waits until no work-item of the sub-group can go on, and then meets those that wait at the same
// call of the program's. The earliest call goes first. Until the next one, the second function says
// whether the work-item with this linear local id was there.
void __hetscope_meet(void);
int __hetscope_has_met(unsigned index);

// A word for each linear local id, unseen by counters and checks: for collective functions.
void __hetscope_slot_write(unsigned index, unsigned long value);
unsigned long __hetscope_slot_read(unsigned index);

// A language_space.
unsigned __hetscope_space_of(PRIMITIVE_POINTER pointer);

// The fields of struct snapshot_image, in its order; the last two take a dimension.
enum primitive_image_fact {
    IMAGE_TYPE,
    IMAGE_CHANNEL_ORDER,
    IMAGE_CHANNEL_TYPE,
    IMAGE_PIXEL_BYTES,
    IMAGE_SIZE,
    IMAGE_PITCH_BYTES = IMAGE_SIZE + 3,
};

// An image is a pointer to its first pixel. A sampler is its CLK_ bits, as a pointer.
long __hetscope_image_fact(PRIMITIVE_POINTER image, unsigned fact);

// Reports coordinates for which OpenCL defines no result. The caller then leaves the access out.
void __hetscope_image_fault(PRIMITIVE_POINTER image, int x, int y, int z, int is_write);

// The C library's tgamma.
double __hetscope_gamma(double x);

// Adds to what the dispatch has printed; `arguments` is private memory of `size` bytes.
int __hetscope_printf(PRIMITIVE_POINTER format, PRIMITIVE_POINTER arguments, unsigned size);

#ifndef __OPENCL_C_VERSION__
#undef PRIMITIVE_POINTER
#endif
