#include "analysis/liveness.h"

#include "analysis/text.h"
#include "base/cleanup.h"

#include <ctype.h>

// The vector registers, the accumulation registers, and then the scalar ones.
#define VECTOR_WORDS 8
#define SET_WORDS 10

struct register_set {
    uint64_t words[SET_WORDS];
};

struct effect {
    struct register_set reads;
    struct register_set writes;
};

// How an opcode treats its operands.
struct signature {
    int result_count;
    bool keeps_result; // it reads its result too, or leaves part of it as it was
    bool is_atomic;    // it has a result only where a modifier asks for one
};

static struct signature find_signature(const char *opcode)
{
    static const char *const without_result =
        "*_store* ds_write* s_cmp* s_bitcmp* s_cbranch* s_setpc* s_setreg* s_wait* s_sendmsg exp "
        "export s_set_gpr_idx* v_cmpx_*";
    static const char *const with_two_results = "v_add_co_* v_sub_co_* v_subrev_co_* v_addc_* "
                                                "v_subb* v_div_scale_* v_mad_*[ui]64_* v_swap*";
    static const char *const accumulating =
        "v_*mac_* v_dot*c_* v_dot2acc* v_writelane* v_movreld* v_swap* v_permlane* *_d16* *_dpp "
        "v_fma_mix[lh]* v_mad_mix[lh]* v_interp_p2_f32* s_cmov* s_addk* s_mulk* s_bitset* s_fmac* "
        "buffer_atomic* image_atomic*";
    struct signature signature = {1, opcodes_match(accumulating, opcode),
                                  strstr(opcode, "_atomic") != NULL};
    if (opcodes_match(without_result, opcode) ||
        (text_after(opcode, "ds_") &&
         !opcodes_match("*read* *load* *rtn* *permute* *swizzle* *append* *consume*", opcode)))
        signature.result_count = 0;
    else if (opcodes_match(with_two_results, opcode))
        signature.result_count = 2;
    return signature;
}

// Adds a name such as v7, s[4:5] or a3, and returns what follows the word.
static const char *read_register(const char *word, struct register_set *set)
{
    static const char files[] = "vas";
    const char *file = *word ? strchr(files, *word) : NULL;
    char *end = (char *)word + 1;
    if (file && (isdigit((unsigned char)word[1]) || word[1] == '[')) {
        unsigned long first = strtoul(word + 1 + (word[1] == '['), &end, 10);
        unsigned long last = *end == ':' ? strtoul(end + 1, &end, 10) : first;
        size_t base = (size_t)(file - files) * 256;
        for (size_t number = first; number <= last && number < (*file == 's' ? 128 : 256); number++)
            set->words[(base + number) / 64] |= UINT64_C(1) << (number % 64);
    }
    while (isalnum((unsigned char)*word) && (isalnum((unsigned char)*end) || *end == '_'))
        end++;
    return end;
}

static void read_operands(const char *text, struct signature signature, struct effect *effect)
{
    bool keeps_result = signature.keeps_result || strstr(text, "UNUSED_PRESERVE");
    if (signature.is_atomic && !strstr(text, "glc") && !strstr(text, "sc0") &&
        !strstr(text, "RETURN"))
        signature.result_count = 0;
    int operand = 0;
    for (text += strcspn(text, " "); *text && !text_after(text, "::");) {
        operand += *text == ',';
        if (operand >= signature.result_count || keeps_result)
            read_register(text, &effect->reads);
        text = read_register(text,
                             operand < signature.result_count ? &effect->writes : &effect->reads);
    }
}

// Matching patterns is slow, and a listing has few distinct opcodes.
struct signatures {
    struct intern_set opcodes;
    ARRAY(struct signature) known;
};

static struct effect find_effect(struct signatures *signatures, const char *text)
{
    struct effect effect = {0};
    // Two operations can share an instruction, with :: between them.
    for (; text; text = strstr(text, ":: ") ? strstr(text, ":: ") + 3 : NULL) {
        size_t opcode = intern_bytes(&signatures->opcodes, text, strcspn(text, " "));
        if (opcode == signatures->known.count)
            array_push(&signatures->known,
                       find_signature(interned_text(&signatures->opcodes, opcode)));
        read_operands(text, signatures->known.items[opcode], &effect);
    }
    return effect;
}

// Walks a block backwards, and returns whether what is live at its start has changed.
static bool update_block(struct routine *routine, size_t index, const struct effect *effects,
                         struct register_set *at_starts)
{
    const struct basic_block *block = &routine->blocks.items[index];
    struct register_set live = {0};
    for (int side = 0; side < 2; side++)
        for (int word = 0; word < SET_WORDS && block->successors[side] != NO_INDEX; word++)
            live.words[word] |= at_starts[block->successors[side]].words[word];
    for (size_t position = block->end; position-- > block->first;) {
        struct statement *instruction = &routine->instructions.items[position];
        const struct effect *effect = &effects[position];
        instruction->live_vgprs = instruction->live_sgprs = 0;
        for (int word = 0; word < SET_WORDS; word++) {
            uint64_t written = effect->writes.words[word];
            live.words[word] = (live.words[word] & ~written) | effect->reads.words[word];
            *(word < VECTOR_WORDS ? &instruction->live_vgprs : &instruction->live_sgprs) +=
                __builtin_popcountll(live.words[word] | written);
        }
    }
    bool has_changed = memcmp(&live, &at_starts[index], sizeof live) != 0;
    at_starts[index] = live;
    return has_changed;
}

static void compute_routine(struct routine *routine, struct signatures *signatures)
{
    AUTO_FREE struct effect *effects =
        memory_allocate(routine->instructions.count + 1, sizeof *effects);
    AUTO_FREE struct register_set *at_starts =
        memory_allocate(routine->blocks.count + 1, sizeof *at_starts);
    for (size_t index = 0; index < routine->instructions.count; index++)
        effects[index] = find_effect(signatures, routine->instructions.items[index].text);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t rank = routine->order.count; rank-- > 0;)
            has_changed |= update_block(routine, routine->order.items[rank], effects, at_starts);
    }
}

void liveness_compute_amd(struct listing *listing)
{
    struct signatures signatures = {0};
    FOR_EACH (routine, &listing->routines)
        compute_routine(routine, &signatures);
    intern_free(&signatures.opcodes);
    array_free(&signatures.known);
}

void liveness_read_sass(struct listing *listing, const char *ranges)
{
    AUTO_FREE char *copy = memory_copy_text(ranges);
    char *rest = copy;
    FOR_EACH (routine, &listing->routines) {
        FOR_EACH (instruction, &routine->instructions) {
            const char *line;
            do
                line = text_next_line(&rest);
            while (line && !text_after(text_skip_blanks(line), "/*"));
            if (line && strstr(line, instruction->opcode))
                instruction->live_vgprs = (int)text_number_after(line, "// |", NOT_COUNTED);
        }
    }
}

const struct statement *liveness_peak(const struct routine *routine)
{
    const struct statement *peak = NULL;
    FOR_EACH (instruction, &routine->instructions)
        if (instruction->live_vgprs != NOT_COUNTED &&
            (!peak || instruction->live_vgprs > peak->live_vgprs ||
             (instruction->live_vgprs == peak->live_vgprs && !peak->line)))
            peak = instruction;
    return peak;
}
