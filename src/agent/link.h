// This process's link to a recorder. It is made at the first OpenCL call or marker, so a process
// that has neither costs nothing.
#pragma once

#include "base/macros.h"
#include "base/processor.h"
#include "protocol/protocol.h"

#include <stddef.h>

// Each link maps its page over this one, so no thread can be left with a stale pointer.
extern struct control_page control;

struct link {
    atomic_uint number;                 // rises with each link: a fork or an attach makes another
    atomic_uint options;                // enum link_option
    unsigned untracked_links;           // how many have lacked LINK_TRACKS_OBJECTS
    atomic_bool is_attached;            // by `record --pid`, not from the start
    struct doorbell *_Atomic doorbells; // NULL where the recorder did not answer
};

extern struct link recorder_link;

// Remembers where the recorder is, before the program can clear its environment.
// False where no recorder launched this process.
bool link_read_environment(void);

void link_connect_once(void);

// Ends any earlier link.
bool link_attach(const struct recorder_address *address);

// Gives the socket that it went through, for the caller to close; or -1.
int link_send(enum message_kind kind, int memory_fd);

bool link_send_ring(int memory_fd);
bool link_recorder_is_alive(void);
void link_forget_after_fork(void);

static inline enum link_mode link_mode(void)
{
    return atomic_load_explicit(&control.mode, memory_order_acquire);
}

static inline bool link_is_live(void)
{
    enum link_mode mode = link_mode();
    return mode == MODE_RECORDING || mode == MODE_PAUSED;
}

static inline bool link_has_option(enum link_option option)
{
    return atomic_load_explicit(&recorder_link.options, memory_order_relaxed) & option;
}

uint64_t link_clock_ticks(void);

static inline uint64_t link_ticks(void)
{
    return LIKELY(link_has_option(LINK_COUNTS_TICKS)) ? processor_ticks() : link_clock_ticks();
}
