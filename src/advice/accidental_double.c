// Double precision that a constant without an f brought into a kernel that was meant to be float.
#include "advice/kernel_rule.h"

#include <ctype.h>

#define WORD_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
// Between data-centre GPUs, where it is 2, and others, where it is up to 64.
#define INSTRUCTIONS_IN_A_DOUBLE 16

// The next name or number outside a comment; its length is 0 at the end.
static struct bytes next_word(const char **text)
{
    const char *start = *text;
    while (*start && !strchr(WORD_LETTERS, *start) &&
           !(*start == '.' && isdigit((unsigned char)start[1]))) {
        const char *comment_end = strncmp(start, "/*", 2) == 0 ? strstr(start + 2, "*/") : NULL;
        start = comment_end                    ? comment_end + 2
                : strncmp(start, "//", 2) == 0 ? start + strcspn(start, "\r\n")
                                               : start + 1;
    }
    bool is_number = *start == '.' || isdigit((unsigned char)*start);
    const char *end = start + strspn(start, is_number ? WORD_LETTERS "." : WORD_LETTERS);
    if (is_number && (*end == '-' || *end == '+') && strchr("eE", end[-1]))
        end += 1 + strspn(end + 1, WORD_LETTERS);
    *text = end;
    return (struct bytes){start, (size_t)(end - start)};
}

static bool is_double_constant(struct bytes word)
{
    const char *text = word.data;
    if (strncmp(text, "M_", 2) == 0)
        return memcmp(text + word.size - 2, "_F", 2) != 0;
    return (*text == '.' || isdigit((unsigned char)*text)) && strncasecmp(text, "0x", 2) != 0 &&
           strcspn(text, ".eE") < word.size && !strchr("fFhH", text[word.size - 1]);
}

static bool names_double(const char *text)
{
    for (struct bytes word; (word = next_word(&text)).size;)
        if (memmem(word.data, word.size, "double", strlen("double")))
            return true;
    return false;
}

// On a line that ran, or through a typedef, a macro or a build option.
static bool asks_for_double(const struct replayed_kernel *kernel)
{
    const struct build *build = kernel->group.first->operation->build;
    if (build && strstr(build->options, "double"))
        return true;
    AUTO(buffer_free) struct buffer text = {0};
    const struct kernel_file *searched = NULL;
    FOR_EACH (line, &kernel->lines) {
        if (!line->file)
            continue;
        // Arithmetic that converts nothing is on doubles that were there already.
        if (line->tally.values[COUNTER_DOUBLE_OPERATIONS] &&
            !line->tally.values[COUNTER_CONVERSIONS])
            return true;
        source_text_append_line(&line->file->text, line->line, &text);
        buffer_append_byte(&text, '\n');
        for (size_t number = 1;
             line->file != searched && number <= line->file->text.line_starts.count; number++) {
            size_t start = text.size;
            source_text_append_line(&line->file->text, (int64_t)number, &text);
            buffer_append_byte(&text, '\n');
            if (!strstr(text.data + start, "typedef") && !strstr(text.data + start, "define"))
                buffer_truncate(&text, start);
        }
        searched = line->file;
    }
    return names_double(buffer_text(&text));
}

static void check_line(struct kernel_advisor *advisor, const struct replayed_kernel *kernel,
                       const struct tallied_line *line)
{
    double doubles = line->tally.values[COUNTER_DOUBLE_OPERATIONS];
    AUTO(buffer_free) struct buffer text = {0};
    if (!doubles || !line->file || !source_text_append_line(&line->file->text, line->line, &text))
        return;
    struct bytes word;
    for (const char *rest = buffer_text(&text); (word = next_word(&rest)).size;)
        if (is_double_constant(word))
            break;
    // Without one on the line, the constant is in a macro.
    if (!word.size && names_double(line->file->text.content))
        return;
    AUTO_FREE char *cause =
        word.size ? memory_format("because %.*s is a double", (int)LESSER(word.size, (size_t)40),
                                  (const char *)word.data)
                  : memory_copy_text("though its source has no double");
    double cost = kernel->mean.values[COUNTER_ACTIVE_LANES] +
                  INSTRUCTIONS_IN_A_DOUBLE * kernel->mean.values[COUNTER_DOUBLE_OPERATIONS];
    kernel_advisor_tell(advisor, line, INSTRUCTIONS_IN_A_DOUBLE * doubles / cost,
                        "Write constants with an f, as in 0.5f and M_PI_F, or build with "
                        "-cl-single-precision-constant.",
                        "does %s operations in double precision, %s",
                        units_of_cell(COLUMN_COUNT, cell_real(doubles)).text, cause);
}

static void check_kernel(struct kernel_advisor *advisor, const struct replayed_kernel *kernel)
{
    if (kernel->mean.values[COUNTER_DOUBLE_OPERATIONS] > 0 && !asks_for_double(kernel))
        FOR_EACH (line, &kernel->lines)
            check_line(advisor, kernel, line);
}

void rule_accidental_double(struct advisor *advisor)
{
    advisor_each_kernel(advisor, FOR_ALL_DEVICES, check_kernel);
}
