#include "cli/remote_options.h"

#include "base/cleanup.h"
#include "base/words.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "cli/program_options.h"

// clang-format off
DEFINE_OPTION_GROUP(remote_options, "Another machine",
    {"host", 0, OPTION_TEXT, OPTION_NOT_STORED, "USER@BOX", "Do it there, through ssh"},
    {"ssh", 0, OPTION_TEXT, OPTION_NOT_STORED, "COMMAND", "In place of ssh, as in 'ssh -p 2222'"});
// clang-format on

const char *options_host(const struct invocation *invocation)
{
    const char *host = options_given(invocation, "host");
    return host && *host ? host : NULL;
}

bool run_on_host(const char *command_name, struct invocation *invocation, struct remote_run run,
                 struct error *error)
{
    AUTO(arena_free) struct arena texts = {0};
    AUTO(array_free) shell_words arguments = {0};
    array_push(&arguments, (char *)command_name);
    FOR_EACH (given, &invocation->given) {
        const char *name = given->option->name;
        AUTO_FREE char *word = memory_format("--%s=%s", name, given->text);
        if (!option_stays_here(name))
            array_push(&arguments, arena_copy_text(&texts, word));
    }
    if (invocation->operand_count)
        array_push(&arguments, "--");
    for (size_t index = 0; index <= invocation->operand_count; index++)
        array_push(&arguments, invocation->operands[index]);
    run.arguments = arguments.items;
    struct remote_settings settings = {options_host(invocation), options_given(invocation, "ssh")};
    bool succeeded = remote_run(&settings, &run, error);
    invocation->exit_status = run.exit_status;
    return succeeded;
}

static bool run_relay(UNUSED struct invocation *invocation, struct error *error)
{
    return remote_relay(error);
}

const struct command relay_command = {
    .name = "relay",
    .usage = "",
    .summary = "Be the far end of --host, which starts this through ssh",
    .run = run_relay,
};
