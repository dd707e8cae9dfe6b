// Our readers of call frame information and of machine code, against libdw on the C library.
#include "support/unit.h"

#include "base/cleanup.h"
#include "base/memory.h"
#include "cpu/records.h"
#include "cpu/unwind/epilogue.h"
#include "symbols/cfi.h"
#include "symbols/unwind_table.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

static struct module *open_c_library(struct module_set *set)
{
    Dl_info library;
    assert_true(dladdr(dlsym(RTLD_DEFAULT, "gnu_get_libc_version"), &library));
    struct module *module = module_open(set, &(struct module_request){.path = library.dli_fname});
    assert_int_equal(module->kind, MODULE_ELF);
    return module;
}

static uint64_t random_code_address(const struct module *module, uint64_t *seed)
{
    FOR_EACH (segment, &module->segments)
        if (segment->is_executable)
            return segment->address + unit_random(seed) % segment->size_bytes;
    return 0;
}

// Whether libdw's rule is of the plain form, which is then checked.
static bool check_rule(Dwarf_Frame *frame, const struct unwind_rule *rule)
{
    Dwarf_Op *operations, room[3];
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &operations, &count), 0);
    if (count != 1 || operations->atom != DW_OP_bregx)
        return false;
    assert_int_equal(rule->frame.base, operations->number);
    assert_int_equal(rule->frame.offset, operations->number2);
    for (int number = 0; number < REGISTER_COUNT; number++) {
        dwarf_frame_register(frame, number, room, &operations, &count);
        bool is_saved = count == 2 && operations[0].atom == DW_OP_call_frame_cfa &&
                        operations[1].atom == DW_OP_plus_uconst;
        if (is_saved)
            assert_int_equal(rule->registers[number].offset, operations[1].number);
        assert_true(is_saved == (rule->registers[number].kind == PLACE_AT_FRAME) || count == 1);
    }
    return true;
}

UNIT_TEST(unwinding_rules_equal_libdws)
{
    AUTO(module_set_free) struct module_set set = {PTHREAD_MUTEX_INITIALIZER};
    struct module *module = open_c_library(&set);
    struct unwind_table *table = unwind_table_open(module);
    Elf *elf = module_begin_elf(module->fd);
    Dwarf_CFI *theirs = dwarf_getcfi_elf(elf);
    uint64_t seed = 1;
    int checked_count = 0;
    for (int trial = 0; trial < 5000; trial++) {
        uint64_t address = random_code_address(module, &seed);
        AUTO_FREE Dwarf_Frame *frame = NULL;
        struct unwind_rule rule;
        bool has_rule = unwind_table_find_rule(table, address, &rule);
        assert_int_equal(has_rule, dwarf_cfi_addrframe(theirs, address, &frame) == 0);
        checked_count += has_rule && check_rule(frame, &rule);
    }
    assert_in_range(checked_count, 4000, 5000);
    dwarf_cfi_end(theirs);
    elf_end(elf);
    unwind_table_close(table);
}

// The compiler's tables are the truth here. Code that calls a function which never returns leads
// on into its neighbour, and so may give another rule.
UNIT_TEST(unwinding_rules_from_epilogues_agree_with_the_compilers)
{
    AUTO(module_set_free) struct module_set set = {PTHREAD_MUTEX_INITIALIZER};
    struct module *module = open_c_library(&set);
    struct unwind_table *table = unwind_table_open(module);
    AUTO_FREE struct code_cache *code = NEW(struct code_cache);
    uint64_t seed = 2, start, end;
    int agreed_count = 0, trial_count = 0;
    while (trial_count < 1000) {
        uint64_t target = random_code_address(module, &seed);
        if (!unwind_table_find_function(table, target, &start, &end))
            continue;
        uint64_t address = start;
        for (struct instruction next; start < end; start += next.length) {
            assert_true(code_decode(code, module, start, &next));
            address = start <= target ? start : address;
        }
        assert_int_equal(start, end);
        struct unwind_rule ruled, derived;
        if (!unwind_table_find_rule(table, address, &ruled) || ruled.frame.base != REGISTER_STACK)
            continue;
        trial_count++;
        agreed_count += epilogue_find_rule(code, module, address, &derived) &&
                        derived.frame.base == REGISTER_STACK &&
                        derived.frame_extra == ruled.frame.offset;
    }
    assert_in_range(agreed_count, 850, 1000);
    unwind_table_close(table);
}

UNIT_TEST(unwinding_survives_damaged_tables_and_records)
{
    AUTO(module_set_free) struct module_set set = {PTHREAD_MUTEX_INITIALIZER};
    Elf *elf = module_begin_elf(open_c_library(&set)->fd);
    const Elf_Data *original = elf_getdata(module_find_section(elf, ".eh_frame"), NULL);
    uint64_t seed = 3, start, end;
    for (int trial = 0; trial < 2000; trial++) {
        size_t size = 1 + unit_random(&seed) % 1024;
        AUTO_FREE uint8_t *bytes = memcpy(memory_allocate(size, 1), original->d_buf, size);
        for (int damage = 0; damage < 8; damage++)
            bytes[unit_random(&seed) % size] = (uint8_t)unit_random(&seed);
        struct cfi_section section = {{bytes, size}};
        struct unwind_rule rule;
        for (size_t offset = 0, next = 0; cfi_next_function(&section, &next, &start, &end);
             offset = next)
            if (cfi_find_rule(&section, offset, end - 1, &rule))
                assert_in_range(rule.frame.base, 0, REGISTER_COUNT - 1);
        struct sample_record sample;
        bytes[0] = PERF_RECORD_SAMPLE;
        if (record_decode(&(struct perf_event_attr){.sample_type = unit_random(&seed)},
                          section.bytes, &sample))
            assert_in_range(sample.stack.size + sample.call_chain.size + sample.raw.size, 0, size);
    }
    elf_end(elf);
}
