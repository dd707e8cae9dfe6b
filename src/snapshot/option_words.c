#include "snapshot/option_words.h"

#include <ctype.h>
#include <string.h>

static const char *read_word(const char *text, char *word)
{
    while (isspace((unsigned char)*text))
        text++;
    for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
        if (*text == '\\' && text[1] && strchr("\"' \\", text[1]))
            *word++ = *++text;
        else if (quote ? *text == quote : *text == '"')
            quote = quote ? 0 : *text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return text;
}

const char *option_word_read(const char *options, char *word)
{
    options = read_word(options, word);
    if (word[0] == '-' && word[1] && strchr("DUI", word[1]) && !word[2])
        options = read_word(options, word + 2);
    return options;
}
