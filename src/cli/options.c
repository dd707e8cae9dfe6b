#include "cli/options.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "base/memory.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>

#define FIRST_LONG_CODE 256
#define HELP_COLUMN 26

placed_options options_list(const struct command *command)
{
    placed_options all = {0};
    for (size_t index = 0; index < COMMAND_GROUP_LIMIT && command->groups[index].group; index++) {
        const struct option_placement *placement = &command->groups[index];
        for (size_t member = 0; member < placement->group->option_count; member++) {
            const struct command_option *option = &placement->group->options[member];
            array_push(&all,
                       (struct placed_option){option, option->offset == OPTION_NOT_STORED
                                                          ? OPTION_NOT_STORED
                                                          : placement->offset + option->offset});
        }
    }
    return all;
}

struct placed_option options_find(const struct command *command, const char *name)
{
    AUTO(array_free) placed_options all = options_list(command);
    FOR_EACH (placed, &all)
        if (strcmp(placed->option->name, name) == 0)
            return *placed;
    return (struct placed_option){0};
}

const char *options_given(const struct invocation *invocation, const char *name)
{
    const char *text = NULL;
    FOR_EACH (given, &invocation->given)
        if (strcmp(given->option->name, name) == 0)
            text = given->text;
    return text;
}

bool option_is_path(const struct command_option *option)
{
    const char *name = option->value_name ?: "";
    return strcmp(name, "FILE") == 0 || strcmp(name, "FOLDER") == 0;
}

static bool parse_count(const char *text, int64_t *count)
{
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return end != text && !*end && !errno && *count >= 0;
}

static bool parse_seconds(const char *text, int64_t *duration_ns)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9}, {"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}};
    char *end;
    double value = strtod(text, &end);
    for (size_t unit = 0; end != text && unit < LENGTH(units); unit++) {
        if (strcmp(end, units[unit].name) == 0 && value >= 0 && value * units[unit].ns < 4e18) {
            *duration_ns = llround(value * units[unit].ns);
            return true;
        }
    }
    return false;
}

static bool parse_choice(const char *text, const char *words, int *choice)
{
    for (*choice = 0; *words; ++*choice) {
        size_t length = strcspn(words, "|");
        if (strlen(text) == length && strncasecmp(text, words, length) == 0)
            return true;
        words += length + (words[length] == '|');
    }
    return false;
}

static bool store_value(const struct command_option *option, const char *text, const char *dashes,
                        void *place, struct error *error)
{
    int choice;
    switch (option->type) {
    case OPTION_FLAG:
        if (!parse_choice(text, "no|yes|false|true|off|on|0|1", &choice))
            return fail_usage(error, "%s%s takes yes or no, not '%s'", dashes, option->name, text);
        *(bool *)place = choice % 2;
        break;
    case OPTION_TEXT:
        *(const char **)place = text;
        break;
    case OPTION_TEXTS:
        array_push((struct text_list *)place, text);
        break;
    case OPTION_COUNT:
        return parse_count(text, place) ||
               fail_usage(error, "%s%s takes a whole number, 0 or more, not '%s'", dashes,
                          option->name, text);
    case OPTION_SECONDS:
        return parse_seconds(text, place) ||
               fail_usage(error, "%s%s takes seconds, such as 1.5 or 200ms, not '%s'", dashes,
                          option->name, text);
    case OPTION_CHOICE:
        return parse_choice(text, option->value_name, place) ||
               fail_usage(error, "%s%s takes one of %s, not '%s'", dashes, option->name,
                          option->value_name, text);
    }
    return true;
}

bool options_check(const struct command_option *option, const char *text, const char *dashes,
                   struct error *error)
{
    return option->type == OPTION_TEXTS ||
           store_value(option, text, dashes, &(max_align_t){0}, error);
}

bool options_store(struct invocation *invocation, struct error *error)
{
    FOR_EACH (given, &invocation->given)
        if (given->offset != OPTION_NOT_STORED &&
            !store_value(given->option, given->text, "--",
                         (char *)invocation->settings + given->offset, error))
            return false;
    return true;
}

// Both of getopt's descriptions. The caller frees the long one.
static struct option *describe_for_getopt(const placed_options *all, struct buffer *letters)
{
    struct option *long_options = memory_allocate(all->count + 2, sizeof *long_options);
    for (size_t index = 0; index < all->count; index++) {
        const struct command_option *option = all->items[index].option;
        int argument = option->type == OPTION_FLAG ? no_argument
                       : option->bare_value        ? optional_argument
                                                   : required_argument;
        int code = option->letter ? option->letter : FIRST_LONG_CODE + (int)index;
        long_options[index] =
            (struct option){option->name, argument ?: optional_argument, NULL, code};
        if (option->letter)
            buffer_format(letters, "%c%.*s", option->letter, argument, "::");
    }
    long_options[all->count] = (struct option){"help", no_argument, NULL, 'h'};
    return long_options;
}

static const struct placed_option *option_with_code(const placed_options *all, int code)
{
    for (size_t index = 0; index < all->count; index++)
        if (code == FIRST_LONG_CODE + (int)index || code == all->items[index].option->letter)
            return &all->items[index];
    return NULL;
}

bool options_parse(const struct command *command, int argc, char **argv,
                   struct invocation *invocation, bool *wants_help, struct error *error)
{
    *invocation = (struct invocation){.settings = memory_allocate(1, command->settings_bytes + 1)};
    if (command->defaults)
        memcpy(invocation->settings, command->defaults, command->settings_bytes);
    AUTO(array_free) placed_options all = options_list(command);
    AUTO(buffer_free) struct buffer letters = {0};
    buffer_append_text(&letters, command->runs_program ? "+:h" : ":h");
    AUTO_FREE struct option *long_options = describe_for_getopt(&all, &letters);
    __auto_type next_option = command->takes_one_dash ? getopt_long_only : getopt_long;
    for (int code; (code = next_option(argc, argv, letters.data, long_options, NULL)) != -1;) {
        if ((*wants_help = code == 'h'))
            return true;
        if (code == ':')
            return fail_usage(error, "%s needs a value", argv[optind - 1]);
        const struct placed_option *placed = option_with_code(&all, code);
        if (!placed && optopt > 0 && !option_with_code(&all, optopt))
            return fail_usage(error, "%s has no option -%c", command->name, optopt);
        if (!placed)
            return fail_usage(error, "%s has no option %s", command->name, argv[optind - 1]);
        const char *text = optarg ?: placed->option->bare_value ?: "yes";
        if (!options_check(placed->option, text, "--", error))
            return false;
        array_push(&invocation->given, (struct given_option){placed->option, placed->offset, text});
    }
    invocation->operands = argv + optind;
    invocation->operand_count = (size_t)(argc - optind);
    return true;
}

void options_free(const struct command *command, struct invocation *invocation)
{
    AUTO(array_free) placed_options all = options_list(command);
    FOR_EACH (placed, &all)
        if (placed->option->type == OPTION_TEXTS && placed->offset != OPTION_NOT_STORED)
            array_free((char *)invocation->settings + placed->offset);
    free(invocation->settings);
    array_free(&invocation->given);
    arena_free(&invocation->texts);
}

static void print_option(const struct command_option *option)
{
    int width = option->letter ? printf("  -%c, --%s", option->letter, option->name)
                               : printf("  --%s", option->name);
    if (option->value_name)
        width += printf(option->bare_value ? "[=%s]" : " %s", option->value_name);
    if (width >= HELP_COLUMN - 1) {
        putchar('\n');
        width = 0;
    }
    printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
}

void options_print_help(const struct command *command)
{
    printf("Usage: hetscope %s %s\n\n%s.\n", command->name, command->usage, command->summary);
    for (size_t index = 0; index < COMMAND_GROUP_LIMIT && command->groups[index].group; index++) {
        const struct option_group *group = command->groups[index].group;
        printf("\n%s:\n", group->title);
        for (size_t member = 0; member < group->option_count; member++)
            print_option(&group->options[member]);
    }
    if (command->print_more_help)
        command->print_more_help();
}
