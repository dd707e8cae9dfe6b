#include "support/unit.h"

#include "base/cleanup.h"
#include "support/made_world.h"

static void assert_prints(const char *text, const char *expected)
{
    AUTO(buffer_free) struct buffer out = {0};
    made_world_print(text, &out);
    assert_string_equal(out.data, expected);
}

UNIT_TEST(expressions_have_the_types_and_values_of_opencl_c)
{
    static const char *const cases[][2] = {
        {"1 + 2 * i - 10 / 4 % 3", "int: 13"},
        {"-1 < 0u", "int: 0"},
        {"-1L < 0u", "int: 1"},
        {"0xffffffff", "uint: 4294967295"},
        {"4294967295", "long: 4294967295"},
        {"1 << 33", "int: 2"},
        {"(-9223372036854775807 - 1) / -1", "long: -9223372036854775808"},
        {"(uchar)300 + '\\n' + '\\x10'", "int: 70"},
        {"(int)1e30", "int: 2147483647"},
        {"0.1f + 0.2f", "float: 0.3"},
        {"0.1 + 0.2", "double: 0.30000000000000004"},
        {"2049.0h", "half: 2048"},
        {"(half3)(65519, 65520, 3e-8)", "half3: (65504, inf, 6e-08)"},
        {"as_ushort2((half2)(-2, 1 / 3.0))", "ushort2: (49152, 13653)"},
        {"-0.0f", "float: -0"},
        {"NAN == NAN || !isnan(sqrt(-1.0f))", "int: 0"},
        {"as_uint(1.0f)", "uint: 1065353216"},
        {"i > 7 && 1 / 0", "int: 0"},
        {"v.wzyx.lo * 2", "float2: (8, 6)"},
        {"v > 2", "int4: (0, 0, -1, -1)"},
        {"v > 2 ? v : -v", "float4: (-1, -2, 3, 4)"},
        {"(float8)(v.odd, 0, v, i).s07", "float2: (2, 7)"},
        {"convert_uchar4(v) * (uchar)100", "uchar4: (100, 200, 44, 144)"},
        {"dot(v, v) + v[i - 5]", "float: 33"},
        {"any(v > 3) + 2 * all(v > 3)", "int: 1"},
        {"p[-1] + *(a + 2)", "int: 40"},
        {"&a[2] - p", "long: 1"},
        {"p + 1", "short *: &a[2]"},
        {"&a", "short (*)[3]: &a"},
        {"*p@N - 1", "short[2]: {20, 30}"},
        {"s", "struct pair: {tag = 120, weight = 0.5}"},
        {"&((__global const struct pair *)&s)->weight", "double *: &s.weight"},
        {"sizeof(float3) + sizeof a + sizeof(unsigned char)", "ulong: 23"},
        {"TWICE(TWICE(N)) NOTHING", "int: 12"},
        {"get_local_id(2)", "size_t: 12"},
    };
    for (size_t index = 0; index < LENGTH(cases); index++)
        assert_prints(cases[index][0], cases[index][1]);
}

UNIT_TEST(a_bad_expression_gets_its_cause)
{
    static const char *const cases[][2] = {
        {"", "the expression ends where a value should follow"},
        {"(i", "the expression ends where ) should follow"},
        {"i i", "expected an operator, not `i`"},
        {"SELF", "there is no variable `SELF` at this line"},
        {"TWICE(1, 2)", "the macro is TWICE(x)"},
        {"i / (N - 3)", "division by zero"},
        {"p[2]", "a[3] is out of bounds: a holds 3 of short"},
        {"*(int *)0", "the pointer is NULL"},
        {"s.mass", "struct pair has no member mass; it has tag, weight"},
        {"v.s4", "float4 has no components .s4"},
        {"v + v.xy", "the operator does not apply to float4 and float2"},
        {"(int4)v", "cannot cast float4 to int4; use convert_ or as_"},
        {"(float4)(1, 2)", "float4 needs 4 components, not 2"},
        {"&(i + 1)", "the value is not in memory, so it has no address"},
        {"99999999999999999999", "99999999999999999999 is not a number that a type can hold"},
        {"WIDE(WIDE(WIDE(WIDE(WIDE(WIDE(1))))))", "the expression has more than 4096 tokens"},
    };
    for (size_t index = 0; index < LENGTH(cases); index++) {
        AUTO(buffer_free) struct buffer expected = {0};
        buffer_format(&expected, "error: %s", cases[index][1]);
        assert_prints(cases[index][0], expected.data);
    }
}

UNIT_TEST(an_expression_cannot_exhaust_the_stack_or_the_time)
{
    static const char *const nests[][3] = {
        {"(", ")", "nested more than 100 deep"},      {"-  ", "", "nested more than 100 deep"},
        {"i?i:", "", "nested more than 100 deep"},    {"i+", "", "too involved"},
        {"TWICE(", ")", "nested more than 100 deep"},
    };
    for (size_t index = 0; index < LENGTH(nests); index++) {
        AUTO(buffer_free) struct buffer text = {0}, out = {0};
        for (int part = 0; part <= 1000; part++)
            buffer_append_text(&text, part == 500 ? "i" : nests[index][part > 500]);
        made_world_print(text.data, &out);
        assert_non_null(strstr(out.data, nests[index][2]));
    }
    assert_prints("length(v*length(v*length(v*length(v*length(v*length(v))))))",
                  "error: the expression is too involved; print it in parts");
}

UNIT_TEST(any_row_of_tokens_gives_a_value_or_an_error)
{
    static const char *const operands[] = {"i",
                                           "v",
                                           "a",
                                           "p",
                                           "s",
                                           "N",
                                           "0",
                                           "-1",
                                           "2.5f",
                                           "1e308",
                                           "0x8000000000000000",
                                           "v.xy",
                                           "&s",
                                           "(char *)p",
                                           "(void *)p",
                                           "as_int4(v)",
                                           "min(i, v)",
                                           "abs(a[0])",
                                           "TWICE(v)",
                                           "(half3)(i)",
                                           "'"};
    static const char *const signs[] = {"+",  "-",  "*", "/", "%",  "<<", ">>", "<",
                                        "==", "&&", "|", "?", ":",  "@",  "[",  "]+",
                                        "*(", ")-", ",", ".", "->", "+*"};
    uint64_t seed = 9;
    size_t value_count = 0;
    for (int round = 0; round < 20000; round++) {
        AUTO(buffer_free) struct buffer text = {0}, out = {0};
        for (int part = 2 * (round % 4); part >= 0; part--)
            buffer_append_text(&text, part % 2 ? signs[unit_random(&seed) % LENGTH(signs)]
                                               : operands[unit_random(&seed) % LENGTH(operands)]);
        made_world_print(text.data, &out);
        assert_non_null(strstr(out.data, ": "));
        value_count += strncmp(out.data, "error: ", 7) != 0;
    }
    assert_in_range(value_count, 4000, 16000);
}
