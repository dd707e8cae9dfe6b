#include "support/unit.h"

#include "base/file.h"
#include "snapshot/includes.h"
#include "snapshot/macros.h"
#include "support/hostile_snapshot.h"
#include "tuning/headers.h"

#include <sys/stat.h>

static ino_t shared_inode(const struct snapshot *snapshot)
{
    struct error error;
    struct stat status;
    AUTO_CLOSE int fd = -1;
    assert_true(snapshot_share(snapshot, &fd, &error));
    assert_int_equal(fstat(fd, &status), 0);
    return status.st_ino;
}

UNIT_TEST(a_snapshot_reads_back_as_it_was_written)
{
    struct error error;
    AUTO(snapshot_free) struct snapshot sample = hostile_snapshot_sample();
    AUTO(snapshot_free) struct snapshot read = {0};
    AUTO_CLOSE int fd = -1;
    assert_true(snapshot_share(&sample, &fd, &error));
    assert_true(snapshot_map(fd, &read, &error));
    assert_int_equal(read.command_id, 7);
    assert_string_equal(read.kernel, "blur");
    assert_string_equal(read.device.vendor, "");
    assert_string_equal(read.units.items[0].headers.items[1].text, "header");
    assert_memory_equal(read.arguments.items[0].value, "abc", 3);
    assert_memory_equal(read.memories.items[0].after, sample.memories.items[0].after, 5000);
    assert_int_equal((uintptr_t)read.memories.items[1].before % 4096, 0);
    assert_null(read.memories.items[1].after);

    ino_t own = shared_inode(&read);
    assert_int_equal(shared_inode(&read), own);
    read.local_size[0] = 16;
    assert_int_not_equal(shared_inode(&read), own);
}

UNIT_TEST(a_damaged_snapshot_is_refused_or_safe_to_use)
{
    uint64_t seed = 1;
    size_t accepted_count = 0;
    for (int round = 0; round < 3000; round++) {
        uint64_t bytes = unit_random(&seed);
        // Mostly small shifts, which give sizes that nearly fit.
        bytes &= round % 4 ? ~UINT64_C(0xf80000f80000) : UINT64_MAX;
        accepted_count += hostile_snapshot_scribble((const uint8_t *)&bytes, round % 2 ? 3 : 6);
    }
    assert_in_range(accepted_count, 300, 2700);
}

static const char *expansion_of(size_t variant, const char *text)
{
    static const char *definitions[] = {
        "PATH /usr/share/x", "STRING(x) #x",   "QUOTED(x) STRING(x)", "JOIN(a, b) a ## b",
        "NAME \"old.h\"",    "NAME \"new.h\"", "SELF SELF",           "TWICE(x) x x",
    };
    static char out[EXPANSION_BYTES];
    macro_definitions macros = {definitions, LENGTH(definitions)};
    return macros_expand(&macros, variant, text, out) ? out : "failed";
}

UNIT_TEST(macros_expand_as_in_c)
{
    assert_string_equal(expansion_of(0, "QUOTED( PATH/a.h )"), "\"/usr/share/x/a.h\"");
    assert_string_equal(expansion_of(0, "STRING(PATH/a.h)"), "\"PATH/a.h\"");
    assert_string_equal(expansion_of(0, "JOIN(NA, ME)"), "\"new.h\"");
    assert_string_equal(expansion_of(1, "JOIN(NA, ME)"), "\"old.h\"");
    assert_string_equal(expansion_of(0, "SELF STRING"), "SELF STRING");
    assert_string_equal(expansion_of(0,
                                     "TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE(TWICE("
                                     "PATH))))))))))"),
                        "failed");
}

UNIT_TEST(only_the_lines_that_include_are_followed)
{
    static const struct {
        const char *format;
        size_t count;
    } cases[] = {
        {"\xef\xbb\xbf#include \"%s\"", 1},
        {"int a;\r\n  #  include<%s> // why\r\n", 1},
        {"#inc\\\r\nlude /* a */ \"%s\"", 1},
        {"#define H \"%s\"\n#include H\n", 1},
        {"/*\n#include \"%s\"\n*/", 0},
        {"// \\\n#include \"%s\"", 0},
        {"char *a = \"/*\";\n#include \"%s\"", 1},
        {"#define H \"%s\" // include", 0},
        {"#include \"/dev/zero\" %s", 0},
        {"#include \"%s", 0},
    };
    char path[64];
    AUTO_CLOSE int fd = unit_temporary_file(path);
    // It includes itself.
    assert_true(dprintf(fd, "#include \"%s\"\n", path) > 0);
    for (size_t index = 0; index < LENGTH(cases); index++) {
        AUTO(pool_free) struct pool pool = {0};
        const char *text = pool_format(&pool, cases[index].format, path);
        struct snapshot_unit unit = {{"a.cl", text, strlen(text)}};
        assert_true(includes_gather(&unit, &pool));
        assert_int_equal(unit.headers.count, cases[index].count);
    }
}

UNIT_TEST(a_stored_header_cannot_be_written_outside_its_folder)
{
    struct error error;
    AUTO_FREE char *folder = NULL;
    assert_true(headers_make_folder(NULL, &folder, &error));
    const char *const names[] = {"/../x.h", "../../../../../../../../../x.h", "/a/./..//../x.h"};
    for (size_t index = 0; index < LENGTH(names); index++) {
        struct snapshot_unit unit = {.headers = {&(struct snapshot_file){names[index], ""}, 1}};
        assert_false(headers_enter(folder, &unit, 0, &error));
        assert_non_null(strstr(error.message, "climbs"));
    }
    headers_remove_folder(folder);
    assert_int_not_equal(access(folder, F_OK), 0);
}
