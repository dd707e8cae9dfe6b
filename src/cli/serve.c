#include "cli/serve.h"

#include "server/browser.h"

#include <signal.h>

#define AT(member) offsetof(struct serve_settings, member)

// clang-format off
DEFINE_OPTION_GROUP(serve_options, "The page",
    {"port", 0, OPTION_COUNT, AT(server.port), "N", "Listen on 127.0.0.1:N (default: a free port)"},
    {"no-browser", 0, OPTION_FLAG, AT(skips_browser), NULL, "Only print the address"});
// clang-format on

bool serve_page(char *const *paths, size_t path_count, const struct serve_settings *settings,
                struct error *error)
{
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigaddset(&stops, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &stops, NULL);

    AUTO(server_stop_at_exit) struct server *server = NULL;
    if (!server_start(paths, path_count, &settings->server, &server, error))
        return false;
    puts(server_url(server));
    fflush(stdout);
    AUTO(browser_clean_up) char *launch_path = NULL;
    if (!settings->skips_browser && !browser_open(server_url(server), &launch_path, error))
        command_print_error(error);
    if (isatty(STDIN_FILENO))
        fputs("The page is at this address until you press Ctrl-C.\n", stderr);
    sigwait(&stops, &(int){0});
    // A second Ctrl-C need not wait for a query to end.
    pthread_sigmask(SIG_UNBLOCK, &stops, NULL);
    return true;
}
