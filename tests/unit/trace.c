#include "support/unit.h"

#include "api/arguments.h"
#include "api/calls.h"
#include "api/signature.h"
#include "base/cleanup.h"
#include "support/hostile_ring.h"

UNIT_TEST(ring_of_any_records_leaves_a_capture_that_opens)
{
    uint64_t call_count = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        uint64_t script[1024];
        uint64_t state_of_seed = seed;
        for (size_t index = 0; index < LENGTH(script); index++)
            script[index] = unit_random(&state_of_seed);
        call_count += hostile_ring_decode((const uint8_t *)script, sizeof script);
    }
    assert_true(call_count > 100);
}

UNIT_TEST(every_row_of_the_call_table_parses_and_survives_any_words)
{
    uint64_t seed = 1;
    for (size_t row = 0; row < opencl_call_count; row++) {
        struct signature signature;
        assert_true(signature_read(opencl_calls[row].parameters, &signature));
        for (int round = 0; round < 50; round++) {
            uint64_t words[40];
            for (size_t index = 0; index < LENGTH(words); index++)
                words[index] = unit_random(&seed) >> (unit_random(&seed) % 4 ? 61 : round);
            AUTO(buffer_free) struct buffer text = {0};
            arguments_format(&signature, words, unit_random(&seed) % sizeof words, &text);
            assert_true(text.size < 4096);
        }
    }
}

UNIT_TEST(arguments_are_decoded_by_their_signature)
{
    struct signature signature;
    assert_true(signature_read("queue flags:flags.map count:uint waits:event[count] name:text "
                               "event:new.event result:address",
                               &signature));
    const uint64_t words[] = {2, 0x43,           2, 2,     7, WORD_UNKNOWN_HANDLE | 0xbad,
                              2, 'h' | 'i' << 8, 8, 0x1000};
    AUTO(buffer_free) struct buffer text = {0};
    arguments_format(&signature, words, sizeof words, &text);
    assert_string_equal(text.data, "queue=Queue#2, flags=CL_MAP_READ|CL_MAP_WRITE|0x40, count=2, "
                                   "waits=[Event#7, 0xbad], name=\"hi\" -> Event#8, 0x1000");
    uint64_t value;
    assert_true(arguments_find(&signature, words, sizeof words, "result", &value));
    assert_int_equal(value, 0x1000);
    assert_false(arguments_find(&signature, words, sizeof words - 16, "event", &value));
}
