#include "record/window.h"

#include "base/clock.h"
#include "capture/cpu_tables.h"
#include "capture/opencl_tables.h"
#include "capture/run_tables.h"
#include "capture/sensor_tables.h"
#include "record/held_objects.h"

// Long enough for every source's thread to have handed in its rows from before the request.
#define SETTLING_NS (500 * NS_PER_MS)

// Rows that name an object may be handed in this long after its release was.
#define RELEASE_MARGIN_NS (2 * SETTLING_NS)

// A deep stack is completed from one that is up to two seconds older.
#define STACK_MARGIN_NS (2 * NS_PER_SECOND + SETTLING_NS)
#define LEAST_GENERATION_NS NS_PER_SECOND

static int64_t now_of(const struct window *window)
{
    return clock_now_ns() - window->recording->origin_ns;
}

static void write_pause(const struct window *window, int64_t time_ns, bool is_paused)
{
    CAPTURE_APPEND(window->recording->writer, &pauses_table, {time_ns}, {is_paused});
}

static bool divert(void *recording, const struct stored_table *table, const union stored_value *row)
{
    return held_objects_add(((struct recording *)recording)->held_objects, table, row);
}

static int64_t save_stack(void *recording, int64_t stack)
{
    return stack > 0 ? stack_store_save(((struct recording *)recording)->stacks, (uint32_t)stack)
                     : stack;
}

void window_begin(struct window *window, struct recording *recording)
{
    *window = (struct window){recording, recording->settings->keep_last_ns,
                              .was_paused = recording->is_paused};
    if (window->length_ns) {
        recording->held_objects = held_objects_new(recording->writer);
        stack_store_hold(recording->stacks);
        capture_writer_hold(recording->writer, (struct holding){&commands_table,
                                                                &timings_table,
                                                                {&readings_table, &waits_table},
                                                                divert,
                                                                save_stack,
                                                                recording});
        capture_add_fact(recording->writer, "keep_last_ns", "%lld", (long long)window->length_ns);
    }
    if (window->length_ns || recording->is_paused)
        write_pause(window, 0, true);
}

void window_note_pause(struct window *window, int64_t time_ns, bool is_paused)
{
    if (window->length_ns)
        array_push(&window->changes, (struct pause_change){time_ns, is_paused});
    else
        write_pause(window, time_ns, is_paused);
}

void window_ask_to_save(struct window *window)
{
    if (window->length_ns && !window->asked_ns)
        window->asked_ns = now_of(window);
}

// Gives the time from which all is kept.
static int64_t forget_before(struct window *window, int64_t time_ns)
{
    time_ns = GREATER(time_ns, window->saved_until_ns);
    struct recording *recording = window->recording;
    int64_t oldest_ns = capture_writer_drop_held(recording->writer, recording->origin_ns + time_ns);
    held_objects_drop(recording->held_objects, oldest_ns - RELEASE_MARGIN_NS);
    stack_store_forget(recording->stacks, oldest_ns - STACK_MARGIN_NS);
    size_t kept_count = 0;
    FOR_EACH (change, &window->changes) {
        if (change->time_ns <= time_ns)
            window->was_paused = change->is_paused;
        else
            window->changes.items[kept_count++] = *change;
    }
    window->changes.count = kept_count;
    return time_ns;
}

static void save(struct window *window, int64_t end_ns)
{
    int64_t from_ns =
        forget_before(window, (window->asked_ns ? window->asked_ns : end_ns) - window->length_ns);
    write_pause(window, from_ns, window->was_paused);
    FOR_EACH (change, &window->changes)
        write_pause(window, change->time_ns, change->is_paused);
    held_objects_write(window->recording->held_objects);
    capture_writer_write_held(window->recording->writer);
    window->asked_ns = 0;
}

bool window_advance(struct window *window)
{
    int64_t now_ns = now_of(window);
    if (window->length_ns &&
        now_ns - window->generation_ns >= GREATER(window->length_ns / 4, LEAST_GENERATION_NS)) {
        window->generation_ns = now_ns;
        stack_store_begin_generation(window->recording->stacks);
        held_objects_find_ended(window->recording->held_objects);
    }
    if (window->length_ns && !window->asked_ns)
        forget_before(window, now_ns - window->length_ns);
    if (!window->asked_ns || now_ns < window->asked_ns + SETTLING_NS)
        return false;
    int64_t until_ns = window->asked_ns;
    save(window, until_ns);
    write_pause(window, window->saved_until_ns = until_ns, true);
    capture_writer_flush(window->recording->writer);
    return true;
}

void window_finish(struct window *window, int64_t end_ns)
{
    if (window->length_ns)
        save(window, end_ns);
    array_free(&window->changes);
}
