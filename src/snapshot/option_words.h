#pragma once

// Copies the first word of some build options to `word`, which needs room for all of `options`.
// It splits at blanks as clBuildProgram does, minding quotes, and joins -D, -U and -I to their
// values. Gives the rest.
const char *option_word_read(const char *options, char *word);
