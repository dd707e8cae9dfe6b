#include "cli/completion.h"

#include "base/cleanup.h"
#include "cli/options.h"

#include <string.h>

static void offer(const char *typed, const char *prefix, const char *word, size_t length)
{
    char candidate[256];
    snprintf(candidate, sizeof candidate, "%s%.*s", prefix, (int)length, word);
    if (strncmp(candidate, typed, strlen(typed)) == 0)
        puts(candidate);
}

static void offer_values(const char *typed, const char *prefix, const struct command_option *option)
{
    const char *words = option->value_name;
    for (; words && strchr(option->value_name, '|') && *words; words += *words == '|') {
        size_t length = strcspn(words, "|");
        offer(typed, prefix, words, length);
        words += length;
    }
}

static const struct command_option *find_option(const placed_options *options, const char *word)
{
    size_t length = strcspn(word, "=");
    FOR_EACH (placed, options) {
        const struct command_option *option = placed->option;
        if (word[1] == '-'
                ? strlen(option->name) + 2 == length && !strncmp(word + 2, option->name, length - 2)
                : length == 2 && word[1] == option->letter)
            return option;
    }
    return NULL;
}

static void offer_options(const char *typed, const placed_options *options)
{
    const char *equals = strchr(typed, '=');
    const struct command_option *option = equals ? find_option(options, typed) : NULL;
    if (option) {
        AUTO_FREE char *prefix = strndup(typed, (size_t)(equals + 1 - typed));
        offer_values(typed, prefix, option);
        return;
    }
    FOR_EACH (placed, options)
        offer(typed, "--", placed->option->name, strlen(placed->option->name));
    offer(typed, "--", "help", strlen("help"));
}

static void complete_arguments(const struct command *command, char **words, size_t count)
{
    AUTO(array_free) placed_options options = options_list(command);
    const struct command_option *pending = NULL;
    size_t operand_count = 0;
    for (char **word = words; word < words + count - 1; word++) {
        if (pending) {
            pending = NULL;
        } else if (strcmp(*word, "--") == 0 || (**word != '-' && command->runs_program)) {
            return;
        } else if (**word == '-') {
            const struct command_option *option = find_option(&options, *word);
            if (option && option->type != OPTION_FLAG && !option->bare_value && !strchr(*word, '='))
                pending = option;
        } else {
            operand_count++;
        }
    }
    const char *typed = words[count - 1];
    if (pending) {
        offer_values(typed, "", pending);
    } else if (*typed == '-') {
        offer_options(typed, &options);
    } else if (!operand_count && command->first_operand) {
        const char *word;
        for (size_t index = 0; (word = command->first_operand(index)); index++)
            offer(typed, "", word, strlen(word));
    }
}

void completion_print(const struct command *const *commands, size_t command_count, char **words,
                      size_t word_count)
{
    bool names_command = word_count == 1 || (word_count == 2 && strcmp(words[0], "help") == 0);
    for (size_t index = 0; word_count && index < command_count; index++) {
        const struct command *command = commands[index];
        if (names_command)
            offer(words[word_count - 1], "", command->name, strlen(command->name));
        else if (strcmp(words[0], command->name) == 0)
            complete_arguments(command, words + 1, word_count - 1);
    }
}
