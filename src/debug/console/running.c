// Commands that move the program, and those that say where it is to stop.
#include "debug/console/verbs.h"

#include <math.h>

// A pause ends when the program makes a call, which it may never do.
#define PAUSE_WAIT_MS 5000

static bool await(struct console *console, int64_t timeout_ms, struct error *error)
{
    return !console->waits || console_await(console, timeout_ms, error);
}

CONSOLE_VERB(console_act)
{
    enum debug_action action = debug_action_named(command->name);
    bool is_background = !strcmp(text, "&");
    int64_t count = 1;
    if (*text && !is_background && !command->repeats)
        return fail_with_remedy(
            error,
            action == DEBUG_RUN ? "give the program's arguments on hetscope's command line" : "",
            "`%s` takes no arguments", command->name);
    if (*text && !is_background && !console_parse_number(text, &count, error))
        return false;
    if (action == DEBUG_PAUSE && debugger_status(console->debugger).state != DEBUG_RUNNING)
        return await(console, 0, error);
    for (; count > 0; count--) {
        if (!debugger_act(console->debugger, action, error))
            return false;
        if (is_background || !console->waits)
            return true;
        if (!console_await(console, action == DEBUG_PAUSE ? PAUSE_WAIT_MS : -1, error))
            return false;
        const char *reason = debugger_status(console->debugger).reason;
        bool is_continue = action == DEBUG_CONTINUE || action == DEBUG_REVERSE_CONTINUE;
        if (strcmp(reason, is_continue ? "breakpoint" : "step") != 0)
            return true;
    }
    return true;
}

CONSOLE_VERB(console_wait)
{
    char *end;
    double seconds = strtod(text, &end);
    if (*end || !(seconds >= 0 && seconds < 1e9))
        return fail(error, "expected seconds, such as 1.5, not '%s'", text);
    return await(console, *text ? llround(seconds * 1000) : -1, error);
}

static void tell_breakpoint(struct console *console, int64_t id)
{
    AUTO_ROWS rows = {0};
    debug_rows(console->debugger, "breakpoints", (struct debug_question){0}, &rows,
               &(struct error){0});
    for (size_t row = 0; row < rows.row_count; row++) {
        if (debug_number(&rows, row, "id") != id)
            continue;
        const char *kind = debug_text(&rows, row, "kind");
        const char *place = debug_text(&rows, row, "place");
        const char *file = debug_text(&rows, row, "file");
        const char *note = debug_text(&rows, row, "note");
        const char *title =
            debug_number(&rows, row, "is_temporary") ? "Temporary breakpoint" : "Breakpoint";
        if (file)
            console_say(console, "%s %lld at %s:%lld", title, (long long)id, basename(file),
                        (long long)debug_number(&rows, row, "line"));
        else if (note)
            console_say(console, "%s %lld at %s, pending: %s", title, (long long)id, place, note);
        else
            console_say(console, "%s %lld %s %s", title, (long long)id,
                        !strcmp(kind, "call")     ? "before calls of"
                        : !strcmp(kind, "kernel") ? "before dispatches of"
                                                  : "on",
                        strrchr(place, ' ') ? strrchr(place, ' ') + 1 : place);
    }
}

CONSOLE_VERB(console_break)
{
    int64_t id;
    if (!(strcmp(command->name, "tbreak") ? debugger_break : debugger_break_once)(console->debugger,
                                                                                  text, &id, error))
        return false;
    tell_breakpoint(console, id);
    return true;
}

CONSOLE_VERB(console_until)
{
    int64_t id;
    if (!console->waits)
        return fail(error, "`until` is the terminal's; here, set a breakpoint and continue");
    enum debug_state state = debugger_status(console->debugger).state;
    if (!debugger_break(console->debugger, text, &id, error))
        return false;
    bool has_gone =
        debugger_act(console->debugger, state == DEBUG_READY ? DEBUG_RUN : DEBUG_CONTINUE, error) &&
        console_await(console, -1, error);
    debugger_delete(console->debugger, id, &(struct error){0});
    return has_gone;
}

CONSOLE_VERB(console_watch)
{
    int64_t id;
    if (!debugger_watch(console->debugger, console->frame, text, &id, error))
        return false;
    console_say(console, "Watchpoint %lld: %s", (long long)id, text);
    return true;
}

CONSOLE_VERB(console_display)
{
    int64_t id;
    AUTO_ROWS rows = {0};
    if ((*text && !debugger_display(console->debugger, text, &id, error)) ||
        !debug_rows(console->debugger, "displays", (struct debug_question){.frame = console->frame},
                    &rows, error))
        return false;
    console_show_values(console, &rows);
    return true;
}

static bool alter(struct console *console, const char *verb, int64_t id, struct error *error)
{
    return strcmp(verb, "delete")
               ? debugger_enable(console->debugger, id, !strcmp(verb, "enable"), error)
               : debugger_delete(console->debugger, id, error);
}

CONSOLE_VERB(console_alter)
{
    AUTO_ROWS rows = {0};
    if (!debug_rows(console->debugger, "breakpoints", (struct debug_question){0}, &rows, error))
        return false;
    for (size_t row = 0; !*text && row < rows.row_count; row++)
        if (!alter(console, command->name, debug_number(&rows, row, "id"), error))
            return false;
    while (*text) {
        char *rest = console_take_word(&text);
        int64_t first, last;
        if (!console_parse_number(strsep(&rest, "-"), &first, error) ||
            (rest ? !console_parse_number(rest, &last, error)
                  : !alter(console, command->name, first, error)))
            return false;
        for (size_t row = 0; rest && row < rows.row_count; row++) {
            int64_t id = debug_number(&rows, row, "id");
            if (id >= first && id <= last && !alter(console, command->name, id, error))
                return false;
        }
    }
    return true;
}

static bool is_at(const struct kept_table *rows, size_t row, const char *place)
{
    const char *file = debug_text(rows, row, "file");
    long long line = debug_number(rows, row, "line");
    AUTO_FREE char *placed = file ? memory_format("%s:%lld", basename(file), line) : NULL;
    return !strcmp(place, debug_text(rows, row, "place")) ||
           (placed && (!strcmp(place, placed) || !strcmp(place, strrchr(placed, ':') + 1)));
}

CONSOLE_VERB(console_clear)
{
    AUTO_ROWS rows = {0};
    bool has_found = false;
    if (!debug_rows(console->debugger, "breakpoints", (struct debug_question){0}, &rows, error))
        return false;
    for (size_t row = 0; row < rows.row_count; row++) {
        int64_t id = debug_number(&rows, row, "id");
        if (!is_at(&rows, row, text))
            continue;
        if (!debugger_delete(console->debugger, id, error))
            return false;
        console_say(console, "Deleted breakpoint %lld", (long long)id);
        has_found = true;
    }
    return has_found || fail_with_remedy(error, "`info breakpoints` lists their places",
                                         "no breakpoint is at '%s'", text);
}

CONSOLE_VERB(console_condition)
{
    int64_t id;
    if (!console_parse_number(console_take_word(&text), &id, error) ||
        !debugger_set_condition(console->debugger, id, text, error))
        return false;
    console_say(console, "Breakpoint %lld stops %s%s", (long long)id,
                *text ? "if " : "at every hit", text);
    return true;
}

CONSOLE_VERB(console_ignore)
{
    int64_t id;
    int64_t count;
    if (!console_parse_number(console_take_word(&text), &id, error) ||
        !console_parse_number(text, &count, error) ||
        !debugger_ignore(console->debugger, id, count, error))
        return false;
    console_say(console, "Breakpoint %lld will let %lld hit%s pass", (long long)id,
                (long long)count, count == 1 ? "" : "s");
    return true;
}

static bool tell_item(struct console *console, struct error *error)
{
    struct debug_status status = debugger_status(console->debugger);
    if (status.state != DEBUG_IN_KERNEL)
        return fail(error, "the program is not stopped inside a kernel");
    const char *const names[] = {"work-item", ", local id", ", group", ", of"};
    const int64_t *const ids[] = {status.item, status.local_id, status.group, status.global_size};
    for (size_t index = 0; index < LENGTH(ids); index++)
        fprintf(console->out, "%s %lld,%lld,%lld", names[index], (long long)ids[index][0],
                (long long)ids[index][1], (long long)ids[index][2]);
    fputc('\n', console->out);
    return true;
}

CONSOLE_VERB(console_item)
{
    int64_t item[3] = {0};
    size_t count = 0;
    for (const char *word; (word = strsep(&text, ", \t()"));)
        if (*word &&
            (count == LENGTH(item) ? !fail(error, "a work-item has at most three coordinates")
                                   : !console_parse_number(word, &item[count++], error)))
            return false;
    if (!count)
        return tell_item(console, error);
    return debugger_select_item(console->debugger, item, error) && await(console, 0, error);
}

CONSOLE_VERB(console_who)
{
    static const char filler[] = "wrote ";
    text += strncasecmp(text, filler, strlen(filler)) ? 0 : strlen(filler);
    return debugger_find_writer(console->debugger, console->frame, text, error) &&
           await(console, 0, error);
}

CONSOLE_VERB(console_dispatch)
{
    int64_t number;
    return console_parse_number(text, &number, error) &&
           debugger_select_dispatch(console->debugger, number, error) && await(console, 0, error);
}
