#include "base/words.h"

#include "base/cleanup.h"

#define BLANKS " \t\n"

bool words_split(const char *text, struct arena *arena, shell_words *words)
{
    char quote = 0;
    while (*(text += strspn(text, BLANKS))) {
        AUTO(buffer_free) struct buffer word = {0};
        for (; *text && (quote || !strchr(BLANKS, *text)); text++) {
            if (*text == '\\' && text[1] && (!quote || (quote == '"' && strchr("\"\\$`", text[1]))))
                buffer_append_byte(&word, *++text);
            else if (quote ? *text == quote : *text == '"' || *text == '\'')
                quote = quote ? 0 : *text;
            else
                buffer_append_byte(&word, *text);
        }
        array_push(words, arena_copy_text(arena, buffer_text(&word)));
    }
    return !quote;
}

void words_append_quoted(struct buffer *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                "_-+=.,:/@%";
    if (*word && !word[strspn(word, plain)]) {
        buffer_append_text(line, word);
        return;
    }
    buffer_append_byte(line, '\'');
    for (; *word; word++)
        buffer_append(line, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_append_byte(line, '\'');
}
