// --keep-last: the rows that grow with the run are held in memory for some seconds, and written
// only when a save is asked for. So are stacks, threads and objects; only what names code is
// written as always. In the capture, the time between saved stretches is a pause.
#pragma once

#include "record/source.h"

struct pause_change {
    int64_t time_ns;
    bool is_paused;
};

struct window {
    struct recording *recording;
    int64_t length_ns; // 0 where everything is kept
    int64_t asked_ns;  // when a save was asked for; 0 for none
    int64_t saved_until_ns;
    int64_t generation_ns; // when the newest generation of stacks began
    bool was_paused;       // before the first of the changes
    ARRAY(struct pause_change) changes;
};

void window_begin(struct window *window, struct recording *recording);
void window_note_pause(struct window *window, int64_t time_ns, bool is_paused);
void window_ask_to_save(struct window *window);

// After each flush: drops what has grown too old, or saves. True where it saved.
bool window_advance(struct window *window);

// Saves the last stretch, which ends at `end_ns`, once the sources have finished.
void window_finish(struct window *window, int64_t end_ns);
