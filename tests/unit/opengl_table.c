#include "api/opengl_calls.h"
#include "api/signature.h"
#include "base/macros.h"
#include "support/unit.h"

// The generator and the parser are in different languages.
UNIT_TEST(every_opengl_signature_is_read_whole)
{
    for (size_t index = 0; index < opengl_function_count; index++) {
        const struct opengl_function *function = &opengl_functions[index];
        assert_ptr_equal(opengl_function_named(opengl_function_name(function)), function);
        for (int has_values = 0; has_values < 2; has_values++) {
            struct signature signature;
            assert_true(signature_read(opengl_texts + (has_values ? function->parameters_with_values
                                                                  : function->parameters),
                                       &signature));
            assert_int_equal(signature.count, LESSER(function->parameter_count, PARAMETER_LIMIT));
        }
    }
}

UNIT_TEST(the_core_profile_lacks_what_the_specification_removed)
{
    assert_true(opengl_function_named("glBegin")->is_deprecated);
    assert_true(opengl_function_named("glLoadIdentity")->is_deprecated);
    assert_false(opengl_function_named("glDrawArrays")->is_deprecated);
    assert_false(opengl_function_named("glGetPointerv")->is_deprecated); // back since 4.3
}
