#include "support/unit.h"

#include "base/memory.h"
#include "debug/console/console.h"
#include "debug/dap/adapter.h"
#include "debug/dap/framing.h"
#include "debug/elements.h"

#include <math.h>

static void append_random(struct buffer *out, const char *const *pieces, size_t piece_count,
                          size_t count, uint64_t *seed)
{
    while (count--)
        buffer_append_text(out, pieces[unit_random(seed) % piece_count]);
}

UNIT_TEST(dap_answers_every_request_once_however_the_stream_is_cut)
{
    static const char *const bodies[] = {
        "{\"command\":\"threads\"}",
        "{\"command\":\"setBreakpoints\",\"arguments\":{\"source\":{\"path\":\"a\"},\"lines\":[1,2]"
        "}}",
        "{\"command\":\"setDataBreakpoints\",\"arguments\":{\"breakpoints\":[{},7,{\"dataId\":\"0:"
        "\"}]}}",
        "{\"command\":\"launch\",\"arguments\":{\"program\":\"a\",\"env\":{\"b\":1}}}",
        "{\"command\":7}",
        "Content-Length: 2\r\n\r\n{}",
        "",
    };
    uint64_t seed = 9;
    for (int round = 0; round < 200; round++) {
        AUTO(dap_free) struct adapter adapter = {-1, .lock = PTHREAD_MUTEX_INITIALIZER};
        AUTO(buffer_free) struct buffer stream = {0};
        AUTO(buffer_free) struct buffer input = {0};
        size_t count = unit_random(&seed) % 8;
        for (size_t index = 0; index < count; index++) {
            const char *body = bodies[unit_random(&seed) % LENGTH(bodies)];
            buffer_format(&stream,
                          round % 2 ? "Content-Length: %zu\r\n\r\n%s"
                                    : "A: b\ncontent-length:%zu \n\n%s",
                          strlen(body), body);
        }
        for (size_t done = 0, size; done < stream.size; done += size) {
            size = LESSER(1 + unit_random(&seed) % 40, stream.size - done);
            buffer_append(&input, stream.data + done, size);
            assert_true(dap_take_input(&adapter, &input, &(struct error){0}));
        }
        assert_int_equal(adapter.last_sequence, count);
        assert_int_equal(input.size, 0);
    }
}

UNIT_TEST(a_dap_frame_lies_within_its_bytes)
{
    static const char *const pieces[] = {"Content-Length:",
                                         "Content-Length: 3\r\n",
                                         "\r\n",
                                         "\n",
                                         "1",
                                         "99999999999",
                                         " ",
                                         "-",
                                         "a:",
                                         "{}"};
    uint64_t seed = 4;
    size_t found_count = 0;
    for (int round = 0; round < 20000; round++) {
        AUTO(buffer_free) struct buffer text = {0};
        struct dap_frame frame;
        append_random(&text, pieces, LENGTH(pieces), 1 + unit_random(&seed) % 7, &seed);
        if (dap_find_frame(text.data, text.size, &frame, &(struct error){0}))
            assert_true(frame.body_offset + frame.body_bytes <= text.size);
        found_count += frame.body_offset > 0;
    }
    assert_true(found_count > 100);
}

// The program is never started: no piece spells a command that would.
UNIT_TEST(the_console_takes_or_refuses_any_line)
{
    static const char *const commands[] = {"break ",  "x ",      "info ", "list ",
                                           "item ",   "delete ", "print", "grid ",
                                           "ignore ", "help ",   "who ",  "display "};
    static const char *const pieces[] = {
        " ",       ":", "if", "1",      "-9", "99999999999999999999",
        "cl",      "*", "[",  "kernel", "\"", "=",
        "Buffer#", "@", "/x", "all",    ",",  "\xff",
        "width",   "."};
    AUTO(debugger_close_at_exit) struct debugger *debugger = NULL;
    AUTO_FCLOSE FILE *out = fopen("/dev/null", "we");
    assert_true(debugger_open(&(struct debug_target){(char *[]){"true", NULL}}, &debugger,
                              &(struct error){0}));
    struct console console = {debugger, out};
    uint64_t seed = 6;
    for (int round = 0; round < 3000; round++) {
        AUTO(buffer_free) struct buffer line = {0};
        struct error error = {0};
        append_random(&line, commands, LENGTH(commands), 1, &seed);
        append_random(&line, pieces, LENGTH(pieces), unit_random(&seed) % 6, &seed);
        assert_true(console_execute(&console, line.data, &error) || *error.message);
    }
    assert_int_equal(debugger_status(debugger).state, DEBUG_READY);
}

UNIT_TEST(an_element_as_text_reads_back_the_same)
{
    struct element single;
    struct element wide = {0};
    assert_true(element_named("float3", &single) && element_named("double", &wide));
    assert_int_equal(single.size_bytes, 16);
    uint64_t seed = 8;
    for (int round = 0; round < 5000; round++) {
        uint64_t bits = unit_random(&seed);
        double first = scalar_read(single.scalar, &bits);
        double second = scalar_read(wide.scalar, &bits);
        assert_true(isnan(first) ||
                    strtof(scalar_text(single.scalar, &bits, 0).text, NULL) == first);
        assert_true(isnan(second) ||
                    strtod(scalar_text(wide.scalar, &bits, 0).text, NULL) == second);
    }
}
