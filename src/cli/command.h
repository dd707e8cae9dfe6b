// A command declares its options once; parsing and help both come from that.
#pragma once

#include "base/arena.h"
#include "base/array.h"
#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// What an option's value is parsed into.
enum option_type {
    OPTION_FLAG,    // bool; --NAME=no undoes it
    OPTION_TEXT,    // const char *
    OPTION_TEXTS,   // struct text_list: may be given many times
    OPTION_COUNT,   // int64_t, not negative
    OPTION_SECONDS, // int64_t nanoseconds, not negative: 1.5, or with a unit, as in 200ms
    OPTION_CHOICE,  // an enum: the index among the words of `value_name`, as in "text|csv|json"
};

struct text_list {
    const char **items;
    size_t count;
    size_t capacity;
};

// The offset of an option that is only looked up among those given.
#define OPTION_NOT_STORED SIZE_MAX

struct command_option {
    const char *name;
    char letter; // 0 for none
    enum option_type type;
    size_t offset; // in the group's settings
    const char *value_name;
    const char *help;
    const char *bare_value; // where set, the value is optional, needs `=`, and defaults to this
};

// Options that fill one struct, so that commands can share them.
struct option_group {
    const char *title;
    const struct command_option *options;
    size_t option_count;
};

#define DEFINE_OPTION_GROUP(variable, title, ...)                                                  \
    static const struct command_option variable##_list[] = {__VA_ARGS__};                          \
    const struct option_group variable = {title, variable##_list, LENGTH(variable##_list)}

// Where a group's struct lies in a command's settings.
struct option_placement {
    const struct option_group *group;
    size_t offset;
};

struct given_option {
    const struct command_option *option;
    size_t offset; // in the command's settings
    const char *text;
};

typedef ARRAY(struct given_option) given_options;

struct invocation {
    void *settings;  // the command's struct: its defaults, then the options
    char **operands; // ends in NULL
    size_t operand_count;
    int exit_status;     // for a run that returns true, such as the program's status; starts as 0
    given_options given; // a project's first, then those of the command line
    struct arena texts;
};

#define COMMAND_GROUP_LIMIT 12

struct command {
    const char *name;
    const char *usage; // what follows the name
    const char *summary;
    struct option_placement groups[COMMAND_GROUP_LIMIT];
    size_t settings_bytes;
    const void *defaults;                       // NULL for all zeros
    bool runs_program;                          // options end at the first operand
    bool takes_one_dash;                        // long options may be spelled as gdb's are: -ex
    bool edits_project;                         // it reads the file by itself, and may make it
    const char *(*first_operand)(size_t index); // the words that it may be, then NULL; may be NULL
    void (*print_more_help)(void);              // may be NULL
    bool (*run)(struct invocation *invocation, struct error *error);

    // Where its work starts this executable afresh: the one argument, and what then runs for good.
    const char *helper_argument;
    void (*run_helper)(void);
};

// The whole of main: picks the command, runs it, prints any error and gives the exit status.
int command_main(const struct command *const *commands, size_t command_count, int argc,
                 char **argv);

// Prints an error that does not end the command.
void command_print_error(const struct error *error);
