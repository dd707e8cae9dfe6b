// The call stacks of one capture, and all that names them: modules, frames, functions, lines, code
// and source. Adding a stack is cheap and any thread may do it; reading symbols and debugging
// information is left to the flush, and is done only for modules that some stack has a frame in.
#pragma once

#include "capture/cpu_tables.h"
#include "capture/writer.h"

struct stack_store;
struct module;

struct stack_store *stack_store_new(struct capture_writer *writer);
void stack_store_free(struct stack_store *store);
DEFINE_CLEANUP(struct stack_store, stack_store_free)

// Before the first flush: lets flushes wait for debug files from the servers in DEBUGINFOD_URLS.
void stack_store_allow_downloads(struct stack_store *store);

// Names the frames added so far. Any thread may call it; it holds up none that is adding.
// The last flush comes after the last stack, and before the writer finishes.
void stack_store_flush(struct stack_store *store, bool is_last);

// A stack of one frame; never 0. The return address is in the terms of the module's ELF file: the
// address in memory less the load bias. An empty path is code outside any file.
uint32_t stack_store_caller(struct stack_store *store, const char *module_path,
                            uint64_t return_address);

// A frame of a stack on its way into the store.
struct stack_frame {
    struct module *module;
    uint64_t address; // as in frames_table
    uint32_t marks;   // enum stack_mark, which the frames inside this one inherit
    uint32_t node;    // set by the store: the stack from the outermost frame to this one
};

// Adds `frames`, innermost first, inside the stack `parent` (0 for none), and gives the stack.
// With `is_sampled`, the code and source of the innermost frame's function are kept too.
uint32_t stack_store_add(struct stack_store *store, uint32_t parent, struct stack_frame *frames,
                         size_t count, bool is_sampled);

// For --keep-last, before the first stack: from here on, stacks stay in memory, in generations that
// are forgotten one by one. An identifier is then of this store, and not the capture's.
void stack_store_hold(struct stack_store *store);
void stack_store_begin_generation(struct stack_store *store);
void stack_store_forget(struct stack_store *store, int64_t ended_before_clock_ns);

// The same stack in the newest generation, and in the capture. Both give 0 for a forgotten one.
uint32_t stack_store_renew(struct stack_store *store, uint32_t stack);
uint32_t stack_store_save(struct stack_store *store, uint32_t stack);

// The modules of this store: for address spaces.
struct module_set *stack_store_modules(struct stack_store *store);
