#include "model/disassembler.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <string.h>

static bool is_floating(ZydisElementType type)
{
    return type == ZYDIS_ELEMENT_TYPE_FLOAT16 || type == ZYDIS_ELEMENT_TYPE_FLOAT32 ||
           type == ZYDIS_ELEMENT_TYPE_FLOAT64 || type == ZYDIS_ELEMENT_TYPE_FLOAT80;
}

static bool is_vector_register(const ZydisDecodedOperand *operand)
{
    ZydisRegisterClass class = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                   ? ZydisRegisterGetClass(operand->reg.value)
                                   : ZYDIS_REGCLASS_INVALID;
    return class == ZYDIS_REGCLASS_XMM || class == ZYDIS_REGCLASS_YMM ||
           class == ZYDIS_REGCLASS_ZMM || class == ZYDIS_REGCLASS_MMX;
}

// Scalar floating point runs in vector registers too; its last source has a single element.
static const char *kind_of_arithmetic(const ZydisDecodedInstruction *decoded,
                                      const ZydisDecodedOperand *operands)
{
    bool has_vector = false;
    bool has_floating = false;
    bool has_single_float = false;
    for (size_t index = 0; index < decoded->operand_count_visible; index++) {
        has_vector |= is_vector_register(&operands[index]);
        has_floating |= is_floating(operands[index].element_type);
        has_single_float |=
            is_floating(operands[index].element_type) && operands[index].element_count == 1;
    }
    if (has_single_float || decoded->meta.category == ZYDIS_CATEGORY_X87_ALU)
        return "scalar float";
    return !has_vector ? "integer" : has_floating ? "vector float" : "vector integer";
}

static const char *kind_of(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, const struct instruction *known)
{
    if (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK)
        return "atomic";
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_UNCOND_BR:
        return "branch";
    case ZYDIS_CATEGORY_CALL:
    case ZYDIS_CATEGORY_RET:
        return "call or return";
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_POP:
        return "stack";
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_CET:
        return "no-op";
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_INTERRUPT:
        return "system";
    case ZYDIS_CATEGORY_STRINGOP:
        return "string";
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_BROADCAST:
    case ZYDIS_CATEGORY_GATHER:
    case ZYDIS_CATEGORY_AVX2GATHER:
    case ZYDIS_CATEGORY_SCATTER:
    case ZYDIS_CATEGORY_CMOV:
        return known->writes_memory ? "store" : known->uses_memory ? "load" : "move";
    default:
        return kind_of_arithmetic(decoded, operands);
    }
}

static void take_operands(const ZydisDecodedInstruction *decoded,
                          const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    for (size_t index = 0; index < decoded->operand_count; index++) {
        const ZydisDecodedOperand *operand = &operands[index];
        if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative)
            ZydisCalcAbsoluteAddress(decoded, operand, instruction->address, &instruction->target);
        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY ||
            operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN ||
            decoded->meta.category == ZYDIS_CATEGORY_WIDENOP)
            continue;
        instruction->uses_memory = true;
        instruction->writes_memory |= operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    }
}

static void format(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *operands,
                   struct instruction *instruction)
{
    ZydisFormatter formatter;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
                              (ZyanUPointer)ZYDIS_PADDING_DISABLED);
    ZydisFormatterFormatInstruction(&formatter, decoded, operands, decoded->operand_count_visible,
                                    instruction->text, sizeof instruction->text,
                                    instruction->address, NULL);
}

void disassembler_decode(const uint8_t *code, size_t size_bytes, uint64_t address,
                         struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code, size_bytes, &decoded, operands))) {
        *instruction = (struct instruction){address, 1, 0, "invalid", "none"};
        snprintf(instruction->text, sizeof instruction->text, "db 0x%02x", code[0]);
        return;
    }
    *instruction = (struct instruction){
        .address = address,
        .size_bytes = decoded.length,
        .extension = ZydisISAExtGetString(decoded.meta.isa_ext),
    };
    take_operands(&decoded, operands, instruction);
    instruction->kind = kind_of(&decoded, operands, instruction);
    format(&decoded, operands, instruction);
}
