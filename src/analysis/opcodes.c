#include "analysis/opcodes.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

// The first rule that matches holds, and the last of each list matches everything.

static const struct opcode_rule amd_rules[] = {
    {"s_cbranch_*", UNIT_BRANCH, 1, FLOW_BRANCH},
    {"s_branch s_setpc_*", UNIT_BRANCH, 1, FLOW_JUMP},
    {"s_endpgm*", UNIT_BRANCH, 1, FLOW_END},
    {"s_swappc_*", UNIT_BRANCH, 1},
    {"s_wait* s_barrier* s_nop s_delay_alu s_sleep", UNIT_WAIT, 1},
    {"s_clause s_inst_prefetch s_set_inst_* s_sendmsg* s_code_end *_inv *_wb* *_invl2", UNIT_OTHER,
     1},
    {"s_load_* s_buffer_load_*", UNIT_CONSTANT, 1},
    {"s_*", UNIT_SCALAR, 1},
    {"v_*_f64*", UNIT_DOUBLE, 0},
    {"v_rcp_* v_rsq_* v_sqrt_* v_exp_* v_log_* v_sin_* v_cos_* v_s_*", UNIT_SPECIAL, 4},
    {"v_mul_lo_[ui]32* v_mul_hi_[ui]32 v_mul_hi_[ui]32_e* v_mad_*[ui]64_*", UNIT_VECTOR, 4},
    {"v_*", UNIT_VECTOR, 1},
    {"ds_*", UNIT_LOCAL, 2},
    {"scratch_*", UNIT_SCRATCH, 4},
    {"global_* flat_* buffer_* tbuffer_* image_*", UNIT_GLOBAL, 4},
    {"*", UNIT_OTHER, 1},
};

static const struct opcode_rule sass_rules[] = {
    {"BRA.DIV BRA.CONV BRA.U", UNIT_BRANCH, 1, FLOW_BRANCH},
    {"BRA* JMP*", UNIT_BRANCH, 1, FLOW_JUMP},
    {"EXIT RET*", UNIT_BRANCH, 1, FLOW_END},
    {"CALL* BRX* BSSY* BSYNC* BREAK*", UNIT_BRANCH, 1},
    {"BAR* MEMBAR* DEPBAR* WARPSYNC* NOP YIELD", UNIT_WAIT, 1},
    {"LDC* ULDC*", UNIT_CONSTANT, 1},
    {"LDS* STS* ATOMS*", UNIT_LOCAL, 4},
    {"LDL* STL*", UNIT_SCRATCH, 4},
    {"LD* ST* ATOM* RED.* REDG* TEX* TLD* SU*", UNIT_GLOBAL, 4},
    {"DADD* DMUL* DFMA* DSETP* DMNMX*", UNIT_DOUBLE, 0},
    {"MUFU* I2F I2F.* F2I F2I.* F2F.* FRND* POPC FLO* BREV", UNIT_SPECIAL, 8},
    {"U* S2UR R2UR*", UNIT_SCALAR, 1},
    {"*", UNIT_VECTOR, 1},
};

static const struct opcode_rule ptx_rules[] = {
    {"bra*", UNIT_BRANCH, 1, FLOW_JUMP},
    {"ret* exit*", UNIT_BRANCH, 1, FLOW_END},
    {"call*", UNIT_BRANCH, 1},
    {"bar* membar* fence*", UNIT_WAIT, 1},
    {"ld.param* st.param* ld.const*", UNIT_CONSTANT, 1},
    {"ld*.shared* st*.shared* atom*.shared*", UNIT_LOCAL, 4},
    {"ld*.local* st*.local*", UNIT_SCRATCH, 4},
    {"ld.* st.* atom.* red.*", UNIT_GLOBAL, 4},
    {"mov.*", UNIT_VECTOR, 1},
    {"*.f64*", UNIT_DOUBLE, 0},
    {"rcp* sqrt* rsqrt* sin* cos* lg2* ex2* div* rem*", UNIT_SPECIAL, 8},
    {"*", UNIT_VECTOR, 1},
};

static const struct opcode_rule intel_rules[] = {
    {"if else while break cont goto goto.*", UNIT_BRANCH, 1, FLOW_BRANCH},
    {"jmpi jmp", UNIT_BRANCH, 1, FLOW_JUMP},
    {"ret", UNIT_BRANCH, 1, FLOW_END},
    {"endif join call*", UNIT_BRANCH, 1},
    {"sync* wait nop barrier send.gtwy", UNIT_WAIT, 1},
    {"send.slm *.slm*", UNIT_LOCAL, 1},
    {"send* load* store* atomic* lsc_* svm_* gather* scatter*", UNIT_GLOBAL, 1},
    {"math*", UNIT_SPECIAL, 1},
    {"*", UNIT_VECTOR, 1},
};

static const struct opcode_rule host_rules[] = {
    {"jmp b", UNIT_BRANCH, 1, FLOW_JUMP},
    {"j* b.* cbz cbnz tbz tbnz", UNIT_BRANCH, 1, FLOW_BRANCH},
    {"ret*", UNIT_BRANCH, 1, FLOW_END},
    {"call bl blr", UNIT_BRANCH, 1},
    {"v* *ps *pd *ss *sd f*", UNIT_VECTOR, 1},
    {"*", UNIT_SCALAR, 1},
};

static const struct opcode_rule llvm_rules[] = {{"*", UNIT_OTHER, 1}};

bool opcodes_match(const char *patterns, const char *opcode)
{
    while (*patterns) {
        char pattern[64];
        int length = (int)strcspn(patterns, " ");
        if (strncmp(patterns, opcode, strcspn(patterns, " *?[")) == 0) {
            snprintf(pattern, sizeof pattern, "%.*s", length, patterns);
            if (fnmatch(pattern, opcode, 0) == 0)
                return true;
        }
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

const struct opcode_rule *opcodes_classify(enum dialect dialect, const char *opcode)
{
    static const struct opcode_rule *const lists[] = {
        [DIALECT_AMD] = amd_rules,     [DIALECT_SASS] = sass_rules, [DIALECT_PTX] = ptx_rules,
        [DIALECT_INTEL] = intel_rules, [DIALECT_HOST] = host_rules, [DIALECT_LLVM] = llvm_rules,
    };
    const struct opcode_rule *rule = lists[dialect];
    while (strcmp(rule->patterns, "*") != 0 && !opcodes_match(rule->patterns, opcode))
        rule++;
    return rule;
}

int opcodes_cycles(enum dialect dialect, const struct target *target,
                   const struct opcode_rule *rule)
{
    if (dialect == DIALECT_LLVM)
        return 0;
    return target->issue_cycles * (rule->rate ?: target->double_slowdown);
}

const char *unit_name(enum unit unit)
{
    static const char *const names[UNIT_COUNT] = {"vector", "scalar", "special",  "double",
                                                  "global", "local",  "constant", "scratch",
                                                  "branch", "wait",   "other"};
    return names[unit];
}
