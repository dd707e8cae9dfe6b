#include "cpu/unwind/sites.h"

#include "cpu/unwind/epilogue.h"
#include "symbols/unwind_table.h"

// The dynamic linker's entry has no rules, and is about this long.
#define ENTRY_CODE_BYTES 80

struct module_sites {
    struct unwind_table *table;
    struct map by_key;
};

void sites_free(struct sites *sites)
{
    for (size_t index = 0; index < sites->modules.capacity; index++)
        if (sites->modules.entries[index].is_used) {
            struct module_sites *known = (void *)sites->modules.entries[index].value;
            unwind_table_close(known->table);
            map_free(&known->by_key);
        }
    map_free(&sites->modules);
    arena_free(&sites->arena);
}

static struct module_sites *find_module(struct sites *sites, const struct module *module)
{
    uint64_t *place = map_insert(&sites->modules, (uintptr_t)module);
    if (!*place) {
        struct module_sites *known = arena_allocate(&sites->arena, sizeof *known);
        known->table = unwind_table_open(module);
        *place = (uintptr_t)known;
    }
    return (struct module_sites *)*place;
}

static enum site_kind find_rule(struct sites *sites, struct unwind_table *table, struct site *site,
                                bool is_return)
{
    const struct module *module = site->module;
    if (unwind_table_find_rule(table, site->address, &site->rule))
        return site->rule.registers[REGISTER_PC].kind == PLACE_UNDEFINED ? SITE_FIRST : SITE_RULED;
    if (module->entry_address && site->address - module->entry_address < ENTRY_CODE_BYTES)
        return SITE_FIRST;
    code_forget_generated(&sites->code);
    bool is_ours = module->machine == EM_X86_64 || module->kind == MODULE_GENERATED ||
                   module->kind == MODULE_PE;
    return is_ours &&
                   epilogue_find_rule(&sites->code, module, site->address + is_return, &site->rule)
               ? SITE_DERIVED
               : SITE_BARE;
}

static struct quick_rule make_quick_rule(const struct unwind_rule *rule)
{
    const struct place *places = rule->registers;
    struct quick_rule quick = {rule->frame.offset, rule->frame.base,
                               .kept = 1u << REGISTER_PC | 1u << REGISTER_STACK};
    quick.is_usable = rule->frame.kind == PLACE_IS_BASE && !rule->frame_extra &&
                      !rule->is_signal_frame && places[REGISTER_PC].kind == PLACE_AT_FRAME &&
                      places[REGISTER_PC].offset == -8;
    for (int number = 0; number < REGISTER_COUNT; number++)
        if (places[number].kind == PLACE_SAME)
            quick.kept |= PRESERVED_REGISTERS & 1u << number;
    for (size_t index = 0; index < FOLLOWED_COUNT; index++) {
        struct place place = places[followed_registers[index]];
        if (place.kind == PLACE_SAME)
            continue;
        quick.is_usable &=
            place.kind == PLACE_AT_FRAME && place.offset < -8 && place.offset >= -QUICK_REACH_BYTES;
        quick.saved_at[index] = (int16_t)place.offset;
        quick.restored |= 1u << followed_registers[index];
    }
    return quick;
}

struct site *sites_find_slowly(struct sites *sites, const struct address_space *space, uint64_t pc,
                               bool is_return)
{
    const struct mapping *mapping = address_space_find(space, pc - is_return);
    if (!mapping)
        return NULL;
    struct module_sites *known = find_module(sites, mapping->module);
    uint64_t address = pc - is_return - mapping->bias;
    uint64_t *place = map_insert(&known->by_key, address << 1 | is_return);
    if (*place)
        return (struct site *)*place;
    struct site *site = arena_allocate(&sites->arena, sizeof *site);
    *place = (uintptr_t)site;
    site->module = mapping->module;
    site->address = address;
    site->kind = find_rule(sites, known->table, site, is_return);
    if (site->kind == SITE_RULED)
        site->quick = make_quick_rule(&site->rule);
    return site;
}

enum call_kind sites_read_call(struct sites *sites, struct site *site)
{
    // The usual length first: the bytes of a direct call may also read as a shorter indirect one.
    static const uint8_t lengths[] = {5, 2, 3, 6, 4, 7};
    if (site->call_kind != CALL_UNREAD)
        return site->call_kind;
    uint64_t end = site->address + 1;
    code_forget_generated(&sites->code);
    for (size_t index = 0; index < LENGTH(lengths); index++) {
        struct instruction call;
        if (code_decode(&sites->code, site->module, end - lengths[index], &call) &&
            call.length == lengths[index] && instruction_is_call(&call)) {
            site->call_target = end + (uint64_t)call.immediate;
            return site->call_kind = call.opcode == 0xe8 ? CALL_DIRECT : CALL_INDIRECT;
        }
    }
    return site->call_kind = CALL_NONE;
}

static bool is_stub(struct sites *sites, const struct module *module, uint64_t address)
{
    struct instruction first;
    if (code_decode(&sites->code, module, address, &first) && first.map == 1 &&
        first.opcode == 0x1e)
        address += first.length; // endbr64
    return code_decode(&sites->code, module, address, &first) && !first.map &&
           first.opcode == 0xff && (first.reg & 7) == 4;
}

bool sites_may_call(struct sites *sites, struct site *caller, const struct site *callee)
{
    enum call_kind kind = sites_read_call(sites, caller);
    if (kind != CALL_DIRECT)
        return kind == CALL_INDIRECT;
    if (is_stub(sites, caller->module, caller->call_target))
        return true;
    uint64_t start = callee->rule.function_start, end = start + 1;
    if (callee->kind != SITE_RULED)
        unwind_table_find_hole(find_module(sites, callee->module)->table, callee->address, &start,
                               &end);
    return caller->module == callee->module && start <= caller->call_target &&
           caller->call_target < end;
}
