// The gdb-like commands. A new one is a row in commands.c.
#pragma once

#include "debug/rows.h"
#include "table/printer.h"

#include <signal.h>

// Set the first group, and zero the rest.
struct console {
    struct debugger *debugger;
    FILE *out;
    struct print_settings print;
    bool waits; // for the stop that a command leads to, and tells of it; else another face does
    const volatile sig_atomic_t *interrupt_count; // may be NULL

    int64_t frame;
    int64_t listed_line; // the last that `list` showed; 0 for none
    char listed_file[1024];
    uint64_t told_events, told_stops;
    uint64_t told_entries; // the entry into a kernel whose comparison was told
    bool must_quit;
};

enum console_words {
    WORDS_NONE,
    WORDS_PLACES,
    WORDS_VIEWS,
    WORDS_VARIABLES,
    WORDS_MEMORY,
    WORDS_COMMANDS,
};

struct console_command {
    const char *name;
    const char *aliases; // with blanks between
    const char *usage;
    const char *help;
    bool (*run)(struct console *console, const struct console_command *command, char *text,
                struct error *error);
    enum console_words words; // that complete its arguments
    const char *view;         // for console_show_view
    bool repeats;             // on an empty line
    const char *heading;      // where set, it starts a section of the help
};

extern const struct console_command console_commands[];
extern const size_t console_command_count;

// By the first word of a line: a name, an alias, or the start of just one name.
bool console_find(const char *line, const struct console_command **command, struct error *error);

bool console_execute(struct console *console, const char *line, struct error *error);

// In telling.c. Waits while the program runs, and tells of what happens. A stop for a failure
// fails. `timeout_ms` is -1 for none.
bool console_await(struct console *console, int64_t timeout_ms, struct error *error);

// In terminal.c. Reads commands until `quit` or the end of the input, and gives how many failed.
size_t console_interact(struct console *console, void (*print_error)(const struct error *error));

// Makes Ctrl-C pause the program.
void console_catch_interrupts(struct console *console);
void console_release_interrupts(void);
