#include "debug/breakpoints.h"
#include "debug/console/verbs.h"
#include "table/escape.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>

#define LINE_LIMIT_BYTES 65536

static CONSOLE_VERB(help);
static CONSOLE_VERB(set);
static CONSOLE_VERB(echo);
static CONSOLE_VERB(quit);

#define MOVE(name, aliases, help)                                                                  \
    {                                                                                              \
        name, aliases, "[N]", help, console_act, .repeats = true                                   \
    }

// clang-format off
const struct console_command console_commands[] = {
    {"run", "r", "[&]", "Start the program; with &, do not wait for it to stop", console_act,
     .heading = "Running"},
    MOVE("continue", "c", "Go on to the next breakpoint"),
    MOVE("step", "s", "To the next line, into functions; at a dispatch, into its kernel"),
    MOVE("next", "n", "To the next line, over functions; outside a kernel, to the next call"),
    MOVE("finish", "", "Until the function, or the API call, has returned"),
    {"until", "u advance", "PLACE [if EXPR]", "Go on to a place of `break`, and leave no breakpoint",
     console_until, WORDS_PLACES},
    MOVE("next-call", "nc", "To this thread's next API call"),
    MOVE("next-dispatch", "nd", "To the next dispatch of any kernel"),
    MOVE("next-draw", "", "To the next OpenGL draw"),
    MOVE("next-frame", "nf", "To the swap that ends this OpenGL frame"),
    MOVE("reverse-continue", "rc", "Back to the previous breakpoint or change of a watch"),
    MOVE("reverse-step", "rs", "Back to the previous line"),
    MOVE("reverse-next", "rn", "Back to the previous line, over functions"),
    MOVE("reverse-finish", "", "Back to where the function was called"),
    {"pause", "interrupt", "", "Stop the program, as Ctrl-C does", console_act},
    {"wait", "", "[SECONDS]", "Wait for the stop after a command that ended in &", console_wait},
    {"detach", "", "", "Let the program run on without the debugger", console_act},
    {"kill", "", "", "End the program", console_act},
    {"dispatch", "", "N", "In a capture, enter this row of `info dispatches`", console_dispatch},

    {"break", "b catch", "PLACE [if EXPR]", "Stop there; `help break` lists the places",
     console_break, WORDS_PLACES, .heading = "Breakpoints"},
    {"tbreak", "tb tcatch", "PLACE [if EXPR]", "The same, for one stop", console_break, WORDS_PLACES},
    {"watch", "", "EXPR", "Stop where its value changes for this work-item", console_watch,
     WORDS_VARIABLES},
    {"display", "", "EXPR", "Show it at every stop in a kernel", console_display, WORDS_VARIABLES},
    {"delete", "d undisplay", "[ID | ID-ID]...", "Delete these, or all", console_alter},
    {"clear", "", "PLACE", "Delete those at this place", console_clear, WORDS_PLACES},
    {"disable", "", "[ID]...", "Keep them, but do not stop", console_alter},
    {"enable", "", "[ID]...", "Stop there again", console_alter},
    {"condition", "cond", "ID [EXPR]", "Stop at that line only where EXPR holds; or always",
     console_condition, WORDS_VARIABLES},
    {"ignore", "", "ID COUNT", "Let its next COUNT hits pass", console_ignore},

    {"item", "work-item", "[X[,Y[,Z]]]", "Choose the work-item, by its global id", console_item,
     .heading = "Inside a kernel"},
    {"locals", "", "", "The frame's arguments and variables", console_locals},
    {"print", "p", "[/x | /t] EXPR", "A C expression; p[2]@8 is eight elements", console_print,
     WORDS_VARIABLES},
    {"whatis", "ptype", "EXPR", "Its type", console_whatis, WORDS_VARIABLES},
    {"grid", "multi-watch multiwatch", "[all] EXPR", "Its value across the group, or the whole range",
     console_grid, WORDS_VARIABLES},
    {"who", "who-wrote", "EXPR | nan [BUFFER]", "Go to the work-item and line that wrote it",
     console_who, WORDS_VARIABLES},
    {"output", "", "", "What the group has printed so far", console_show_text, .view = "printed"},
    {"compare", "", "", "Compare the whole replay's output with the device's", console_show_text,
     .view = "comparison"},

    {"backtrace", "bt where", "[full] [N]", "The kernel's frames, the API call and the host's frames",
     console_backtrace, .heading = "Looking"},
    {"frame", "f", "[N]", "Choose a frame", console_frame},
    {"up", "", "[N]", "Choose the caller", console_frame, .repeats = true},
    {"down", "", "[N]", "Choose the callee", console_frame, .repeats = true},
    {"list", "l", "[PLACE]", "Show source: a LINE, FIRST,LAST, FILE, FILE:LINE or FUNCTION", console_list,
     WORDS_PLACES, .repeats = true},
    {"info", "i", "VIEW [NAME]", "Show a table; `help info` lists them", console_info, WORDS_VIEWS},
    {"examine", "x", "MEMORY [SETTING]...", "A buffer or an image as a grid; see `help examine`",
     console_examine, WORDS_MEMORY},
    {"save", "dump", "MEMORY FILE [SETTING]...", "Save it as .png, .npy, .csv, or else raw",
     console_save, WORDS_MEMORY},

    {"set", "", "format text|csv|json | wide on|off", "How tables are printed", set,
     .heading = "The console"},
    {"echo", "", "TEXT", "Print a line, as a heading in a script's output", echo},
    {"help", "h ?", "[COMMAND]", "Explain the commands", help, WORDS_COMMANDS},
    {"quit", "q exit", "", "End a program that was started here, or leave one that was attached to",
     quit},
};
// clang-format on

const size_t console_command_count = LENGTH(console_commands);

void console_say(struct console *console, const char *format, ...)
{
    AUTO_FREE char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text = NULL;
        return;
    }
    AUTO(buffer_free) struct buffer safe = {0};
    escape_terminal_lines(&safe, text);
    fprintf(console->out, "%s%s", buffer_text(&safe),
            length && text[length - 1] == '\n' ? "" : "\n");
}

char *console_take_word(char **text)
{
    char *word = *text + strspn(*text, " \t");
    const char *ends = *word == '"' ? "\"" : *word == '\'' ? "'" : " \t";
    word += *ends != ' ';
    char *end = word + strcspn(word, ends);
    *text = end + (*end != '\0');
    *text += strspn(*text, " \t");
    *end = '\0';
    return word;
}

bool console_parse_number(const char *word, int64_t *number, struct error *error)
{
    char *end;
    errno = 0;
    *number = strtoll(word, &end, strncasecmp(word, "0x", 2) ? 10 : 16);
    return (end != word && !*end && !errno && *number >= 0) ||
           fail(error, "expected a whole number, 0 or more, not '%s'", word);
}

static void explain_break(struct console *console)
{
    fputs("\n  clFinish, clEnqueue*   Before these API calls; `call NAME` for any name\n"
          "  KERNEL                 Before its dispatches, even if it is not made yet; or `kernel "
          "NAME`\n"
          "  KERNEL:LINE            At a line of its program's source, in the replay\n"
          "  FUNCTION               At the first line of a kernel's helper, once its source is "
          "known\n"
          "  FILE:LINE, LINE        At a line of a kernel's file or header\n",
          console->out);
    for (const struct breakpoint_kind *const *kind = named_breakpoint_kinds; *kind; kind++)
        fprintf(console->out, "  %-22s %s\n", (*kind)->name, (*kind)->help);
}

static void explain_info(struct console *console)
{
    fputc('\n', console->out);
    for (size_t index = 0; index < debug_view_count; index++)
        fprintf(console->out, "  %-14s %s\n", debug_view_list[index]->name,
                debug_view_list[index]->summary);
    fputs("  statistics     Calls and their time, by function\n"
          "Every view of `hetscope report` works too, on the calls so far: kernels, build-log, "
          "advice...\n",
          console->out);
}

static void explain_memory(struct console *console)
{
    fputs(
        "\nMEMORY is Buffer#2, Image#1, Svm#1, or at a dispatch the name of an argument. There,\n"
        "NAME@before is what the kernel was given. With --opengl it is also Texture#3, a level as\n"
        "in Texture#3/2, GLBuffer#1, Renderbuffer#1, an object's label, `framebuffer`, or an\n"
        "attachment as in Framebuffer#2/color1 or framebuffer/depth. The settings:\n"
        "  type=T       of an element, such as int, uchar4 or half; `T` alone will do\n"
        "  offset=N     bytes before the first element\n"
        "  stride=N     bytes from one element to the next\n"
        "  width=N      elements in a row\n"
        "  first=N      count=N      hex        for `examine`\n"
        "  channels=rgb slice=N      force      for `save`; `force` replaces a file\n",
        console->out);
}

static CONSOLE_VERB(help)
{
    const struct console_command *asked = NULL;
    if (*text && !console_find(text, &asked, error))
        return false;
    for (command = console_commands; command < console_commands + console_command_count;
         command++) {
        AUTO_FREE char *usage = memory_format("%s %s", command->name, command->usage);
        if (!asked && command->heading)
            fprintf(console->out, "%s%s:\n", command == console_commands ? "" : "\n",
                    command->heading);
        if (!asked || asked == command)
            fprintf(console->out, "  %-26s%s %s\n", usage,
                    strlen(usage) > 26 ? "\n                            " : "", command->help);
    }
    if (asked && *asked->aliases)
        fprintf(console->out, "  Also: %s\n", asked->aliases);
    if (asked && asked->run == console_break)
        explain_break(console);
    else if (asked && asked->run == console_info)
        explain_info(console);
    else if (asked && asked->words == WORDS_MEMORY)
        explain_memory(console);
    return true;
}

static CONSOLE_VERB(set)
{
    static const char *const formats[] = {
        [PRINT_TEXT] = "text", [PRINT_CSV] = "csv", [PRINT_JSON] = "json"};
    const char *name = console_take_word(&text);
    if (!strcasecmp(name, "wide") && (!strcasecmp(text, "on") || !strcasecmp(text, "off"))) {
        console->print.is_wide = !strcasecmp(text, "on");
        return true;
    }
    for (size_t index = 0; !strcasecmp(name, "format") && index < LENGTH(formats); index++) {
        if (!strcasecmp(text, formats[index])) {
            console->print.format = (enum print_format)index;
            return true;
        }
    }
    return fail(error, "usage: set %s; a kernel's variables cannot be changed", command->usage);
}

static CONSOLE_VERB(echo)
{
    AUTO(buffer_free) struct buffer line = {0};
    for (; *text; text++) {
        bool is_newline = text[0] == '\\' && text[1] == 'n';
        buffer_append_byte(&line, is_newline ? '\n' : *text);
        text += is_newline;
    }
    console_say(console, "%s", buffer_text(&line));
    return true;
}

static CONSOLE_VERB(quit)
{
    return console->must_quit = true;
}

static size_t name_length(const char *line)
{
    size_t length = *line == '?';
    while (isalnum((unsigned char)line[length]) || line[length] == '-' || line[length] == '_')
        length++;
    return length;
}

static bool has_alias(const struct console_command *command, const char *word)
{
    AUTO_FREE char *list = memory_format(" %s %s ", command->name, command->aliases);
    AUTO_FREE char *wanted = memory_format(" %s ", word);
    return *word && strcasestr(list, wanted);
}

bool console_find(const char *line, const struct console_command **found, struct error *error)
{
    AUTO_FREE char *word = memory_format("%.*s", (int)name_length(line), line);
    AUTO(buffer_free) struct buffer starting = {0};
    const struct console_command *closest = console_commands;
    size_t count = 0;
    for (size_t index = 0; index < console_command_count; index++) {
        const struct console_command *command = &console_commands[index];
        if (has_alias(command, word)) {
            *found = command;
            return true;
        }
        if (*word && !strncasecmp(command->name, word, strlen(word))) {
            buffer_format(&starting, "%s%s", count++ ? ", " : "", command->name);
            *found = command;
        }
        if (breakpoint_name_distance(word, command->name) <
            breakpoint_name_distance(word, closest->name))
            closest = command;
    }
    if (count)
        return count == 1 || fail(error, "'%s' could be any of %s", word, starting.data);
    AUTO_FREE char *remedy = breakpoint_name_distance(word, closest->name) <= 2
                                 ? memory_format("did you mean `%s`?", closest->name)
                                 : memory_copy_text("`help` lists them");
    return fail_with_remedy(error, remedy, "there is no command '%.*s'", (int)strcspn(line, " \t"),
                            line);
}

bool console_execute(struct console *console, const char *line, struct error *error)
{
    if (strlen(line) > LINE_LIMIT_BYTES)
        return fail(error, "a command can have at most %d characters", LINE_LIMIT_BYTES);
    AUTO_FREE char *copy = memory_copy_text(line);
    for (size_t length = strlen(copy); length && isspace((unsigned char)copy[length - 1]);)
        copy[--length] = '\0';
    char *text = copy + (strncmp(copy, "\xef\xbb\xbf", 3) ? 0 : 3);
    text += strspn(text, " \t");
    if (!*text || *text == '#')
        return true;
    const struct console_command *command;
    bool succeeded;
    if (console_find(text, &command, error)) {
        text += name_length(text);
        succeeded = command->run(console, command, text + strspn(text, " \t"), error);
    } else {
        // A view's name serves without `info`.
        AUTO_FREE char *word = memory_format("%.*s", (int)name_length(text), text);
        succeeded = debug_view_find(word, &(struct debug_view){0}, &(struct error){0}) &&
                    console_info(console, NULL, text, error);
    }
    fflush(console->out);
    return succeeded;
}
