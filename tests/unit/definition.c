#include "support/unit.h"

#include "base/buffer.h"
#include "base/cleanup.h"
#include "expression/definition.h"

UNIT_TEST(definition_is_found_past_any_mix_of_lookalikes)
{
    static const char *const lookalikes[] = {
        "// void f(int x) {\n",       "/* kernel void f() {} */\n",
        "void f(int x);\n",           "void g(void) { f(1); }\n",
        "void ff(int x) { }\n",       "constant char t[] = \"f() {\";\n",
        "kernel void h(int f) { }\n", "\n",
    };
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        AUTO(buffer_free) struct buffer text = {0};
        int64_t lines = (int64_t)(unit_random(&seed) % 8);
        for (int64_t line = 0; line < lines; line++)
            buffer_append_text(&text, lookalikes[unit_random(&seed) % LENGTH(lookalikes)]);
        assert_int_equal(definition_find(buffer_text(&text), "f").line, 0);
        bool is_kernel = unit_random(&seed) % 2;
        buffer_format(&text, "%svoid f(int x)\n{\n}\n", is_kernel ? "__kernel " : "");
        struct definition found = definition_find(text.data, "f");
        assert_int_equal(found.line, lines + 1);
        assert_int_equal(found.is_kernel, is_kernel);
        buffer_truncate(&text, unit_random(&seed) % text.size);
        assert_true(definition_find(text.data, "f").line <= lines + 1);
    }
}
