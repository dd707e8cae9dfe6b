// What the console's commands are made of.
#pragma once

#include "base/memory.h"
#include "debug/console/console.h"

// `text` is what follows the command's name, without blanks around it.
#define CONSOLE_VERB(name)                                                                         \
    bool name(UNUSED struct console *console, UNUSED const struct console_command *command,        \
              UNUSED char *text, UNUSED struct error *error)

// running.c
CONSOLE_VERB(console_act);
CONSOLE_VERB(console_wait);
CONSOLE_VERB(console_break);
CONSOLE_VERB(console_until);
CONSOLE_VERB(console_watch);
CONSOLE_VERB(console_display);
CONSOLE_VERB(console_alter);
CONSOLE_VERB(console_clear);
CONSOLE_VERB(console_condition);
CONSOLE_VERB(console_ignore);
CONSOLE_VERB(console_item);
CONSOLE_VERB(console_who);
CONSOLE_VERB(console_dispatch);

// looking.c
CONSOLE_VERB(console_info);
CONSOLE_VERB(console_backtrace);
CONSOLE_VERB(console_frame);
CONSOLE_VERB(console_list);
CONSOLE_VERB(console_print);
CONSOLE_VERB(console_whatis);
CONSOLE_VERB(console_locals);
CONSOLE_VERB(console_show_text);

// grids.c
CONSOLE_VERB(console_grid);
CONSOLE_VERB(console_examine);
CONSOLE_VERB(console_save);

// Prints lines of text that may be anyone's, and a newline unless it ends in one.
void console_say(struct console *console, const char *format, ...) PRINTF_LIKE(2);

// Prints a view as a table, in the console's format.
bool console_show_view(struct console *console, const char *name, struct debug_question question,
                       struct error *error);

// The line that a frame is at, if its source is at hand; with -1, the program's own frame.
void console_show_line(struct console *console, int64_t frame);
void console_show_values(struct console *console, const struct kept_table *rows);

// Takes the next word off the text; "" at the end. Quotes keep blanks in it.
char *console_take_word(char **text);
bool console_parse_number(const char *word, int64_t *number, struct error *error);
