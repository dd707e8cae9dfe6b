#include "support/unit.h"

#include "base/cleanup.h"
#include "base/words.h"
#include "support/project_edits.h"

static void append_noise(struct buffer *text, uint64_t *seed)
{
    static const char *const pieces[] = {"a", "b=c", " ", "\t", "'x y'", "\"", "\\", ";", "#", "["};
    for (uint64_t count = unit_random(seed) % 5; count--;)
        buffer_append_text(text, pieces[unit_random(seed) % LENGTH(pieces)]);
}

UNIT_TEST(an_edit_of_a_project_changes_no_other_key)
{
    static const char *const starts[] = {
        "[program]", "command = ", "folder=", "  sources : ", "# ", "[environment]", "sources ="};
    static const char *const breaks[] = {"\n", "\r\n", "\r"};
    uint64_t seed = 1;
    size_t accepted_count = 0;
    for (int round = 0; round < 3000; round++) {
        AUTO(buffer_free) struct buffer text = {0};
        buffer_append_text(&text, "[program]");
        for (uint64_t count = unit_random(&seed) % 5; count--;) {
            buffer_append_text(&text, breaks[unit_random(&seed) % LENGTH(breaks)]);
            buffer_append_text(&text, starts[unit_random(&seed) % LENGTH(starts)]);
            append_noise(&text, &seed);
        }
        buffer_append_byte(&text, '\0');
        append_noise(&text, &seed);
        accepted_count += project_edits_check(text.data, text.size);
    }
    assert_true(accepted_count > 3000);
}

UNIT_TEST(a_quoted_word_splits_back_into_itself)
{
    uint64_t seed = 2;
    for (int round = 0; round < 1000; round++) {
        AUTO(buffer_free) struct buffer word = {0};
        AUTO(buffer_free) struct buffer line = {0};
        AUTO(arena_free) struct arena arena = {0};
        AUTO(array_free) shell_words words = {0};
        append_noise(&word, &seed);
        words_append_quoted(&line, buffer_text(&word));
        assert_true(words_split(line.data, &arena, &words));
        assert_int_equal(words.count, 1);
        assert_string_equal(*words.items, buffer_text(&word));
    }
}
