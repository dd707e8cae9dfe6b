// The prompt: line editing, history, completion and Ctrl-C.
#include "api/calls.h"
#include "base/file.h"
#include "debug/breakpoints.h"
#include "debug/console/verbs.h"

#include <editline/readline.h>
#include <locale.h>
#include <pthread.h>
#include <semaphore.h>

#define PROMPT "(hetscope) "
#define HISTORY_LINES 1000

// libedit's callbacks and a signal's handler take no context.
static struct console *present;
static ARRAY(char *) candidates;
static volatile sig_atomic_t interrupt_count;
static sem_t interrupted;
static pthread_t interrupter;
static atomic_bool must_end;

static void note_interrupt(UNUSED int number)
{
    interrupt_count++;
    sem_post(&interrupted);
}

// The console's own thread may be waiting for a long search.
static void *pass_on_interrupts(void *debugger)
{
    while (!must_end)
        if (sem_wait(&interrupted) == 0 && !must_end)
            debugger_act(debugger, DEBUG_PAUSE, &(struct error){0});
    return NULL;
}

void console_catch_interrupts(struct console *console)
{
    sem_init(&interrupted, 0, 0);
    // Only the console's thread may take the signal, or it could not tell Ctrl-C from Ctrl-D.
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    int cause = pthread_create(&interrupter, NULL, pass_on_interrupts, console->debugger);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (cause)
        return;
    present = console;
    console->interrupt_count = &interrupt_count;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt}, NULL);
}

void console_release_interrupts(void)
{
    if (!TAKE(present))
        return;
    signal(SIGINT, SIG_DFL);
    must_end = true;
    sem_post(&interrupted);
    pthread_join(interrupter, NULL);
}

static void offer(const char *word, const char *start)
{
    if (word && !strncmp(word, start, strlen(start)))
        array_push(&candidates, memory_copy_text(word));
}

// `kind` may be NULL.
static void offer_column(const char *view, const char *column, const char *kind, const char *start)
{
    AUTO_ROWS rows = {0};
    debug_rows(present->debugger, view, (struct debug_question){.frame = present->frame}, &rows,
               &(struct error){0});
    for (size_t row = 0; row < rows.row_count; row++) {
        const char *word = debug_text(&rows, row, column);
        if (word && (!kind || !strcmp(debug_text(&rows, row, "kind"), kind)))
            offer(basename(word), start);
    }
}

static void offer_places(const char *start)
{
    for (size_t index = 0; index < opencl_call_count; index++)
        offer(opencl_calls[index].name, start);
    for (const struct breakpoint_kind *const *kind = named_breakpoint_kinds; *kind; kind++)
        offer((*kind)->name, start);
    offer_column("explorer", "name", "Kernel", start);
    offer_column("sources", "file", NULL, start);
}

static void offer_words(enum console_words words, const char *start)
{
    for (size_t index = 0; words == WORDS_COMMANDS && index < console_command_count; index++)
        offer(console_commands[index].name, start);
    for (size_t index = 0; words == WORDS_VIEWS && index < debug_view_count; index++)
        offer(debug_view_list[index]->name, start);
    if (words == WORDS_VIEWS)
        offer("statistics", start);
    else if (words == WORDS_PLACES)
        offer_places(start);
    else if (words == WORDS_VARIABLES)
        offer_column("locals", "name", NULL, start);
    else if (words == WORDS_MEMORY)
        offer_column("memory", "object", NULL, start);
}

// libedit frees each.
static char *next_candidate(UNUSED const char *start, UNUSED int index)
{
    return candidates.count ? candidates.items[--candidates.count] : NULL;
}

static char **complete(const char *start, int position, UNUSED int end)
{
    const char *line = rl_line_buffer + strspn(rl_line_buffer, " ");
    const struct console_command *command;
    rl_attempted_completion_over = true;
    if (rl_line_buffer + position <= line)
        offer_words(WORDS_COMMANDS, start);
    else if (present && console_find(line, &command, &(struct error){0}))
        offer_words(command->words, start);
    char **matches = rl_completion_matches(start, next_candidate);
    array_free(&candidates);
    return matches;
}

// NULL at the end of the input.
static char *read_line(bool is_terminal)
{
    if (!is_terminal) {
        char *line = NULL;
        if (getline(&line, &(size_t){0}, stdin) >= 0)
            return line;
        free(line);
        return NULL;
    }
    sig_atomic_t count = interrupt_count;
    char *line = readline(PROMPT);
    if (line && line[strspn(line, " \t")])
        add_history(line);
    if (!line)
        putchar('\n');
    return line ?: count != interrupt_count ? memory_copy_text("#") : NULL;
}

// As in gdb, an empty line moves or lists again.
static char *line_to_repeat(const char *line)
{
    const struct console_command *command;
    if (!console_find(line + strspn(line, " \t"), &command, &(struct error){0}) ||
        !command->repeats)
        return NULL;
    return memory_copy_text(command->name);
}

size_t console_interact(struct console *console, void (*print_error)(const struct error *error))
{
    bool is_terminal = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    AUTO_FREE char *history_path = is_terminal ? file_cache_path("debug-history") : NULL;
    if (is_terminal) {
        setlocale(LC_CTYPE, "");
        rl_readline_name = "hetscope";
        rl_basic_word_break_characters = " \t()[]+*/,=<>&|";
        rl_attempted_completion_function = complete;
        using_history();
        stifle_history(HISTORY_LINES);
    }
    // Making it here makes its folder, and keeps it private.
    if (history_path && read_history(history_path) != 0)
        file_replace(history_path, "", 0, &(struct error){0});
    size_t failure_count = 0;
    AUTO_FREE char *repeated = NULL;
    while (!console->must_quit) {
        struct error error;
        // Something that was left running may have stopped meanwhile.
        if (debugger_status(console->debugger).state != DEBUG_RUNNING &&
            !console_await(console, 0, &error))
            print_error(&error);
        AUTO_FREE char *line = read_line(is_terminal);
        if (!line)
            break;
        if (*line) {
            free(repeated);
            repeated = line_to_repeat(line);
        }
        if (!console_execute(console, *line ? line : repeated ?: "", &error)) {
            print_error(&error);
            failure_count++;
        }
    }
    if (history_path)
        write_history(history_path);
    return failure_count;
}
