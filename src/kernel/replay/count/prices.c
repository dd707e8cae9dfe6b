#include "kernel/replay/count/prices.h"

#include "analysis/text.h"
#include "kernel/replay/lower/values.h"

#include <fnmatch.h>

enum operation {
    FREE,
    ARITHMETIC,
    SPECIAL,
    COMPARISON,
    CONVERSION,
    BARRIER,
};

// For vectors of N, a function has `each` * N + `more` operations, and `flops` * N + `more` flops.
// The first pattern that fits holds.
static const struct function_price {
    const char *pattern;
    enum operation operation;
    int each;
    int flops;
    int more;
} function_prices[] = {
    {"@(llvm.fmuladd.*|llvm.fma.*|mad|fma)", ARITHMETIC, 1, 2},
    {"?(work_group_|sub_group_)barrier", BARRIER},
    {"@(get_*|*fence|?(v)@(load|store)*|atom*|async_*|wait_*|prefetch|printf*|@(read|write)_image*|"
     "to_*|shuffle*|nan|llvm.@(mem|trap|expect)*|inlined_*|__*)",
     FREE},
    {"*_group_*@(broadcast|shuffle|rotate|ballot|block_)*", FREE},
    {"*_group_*@(_min|_max|_all|_any|_equal)", COMPARISON, 1},
    {"convert_*", CONVERSION, 1},
    {"@(is*|?(bit)select|any|all|signbit|?(f)@(min|max)?(mag)|step)", COMPARISON, 1},
    {"clamp", COMPARISON, 2},
    {"dot", ARITHMETIC, 1, 2, -1},
    {"?(fast_)length", ARITHMETIC, 1, 2},
    {"?(fast_)@(distance|normalize)", ARITHMETIC, 2, 3},
    {"@(cross|mix)", ARITHMETIC, 2, 3},
    {"smoothstep", ARITHMETIC, 5, 7},
    {"@(fabs|copysign|sign|floor|ceil|trunc|rint|round|fract|modf|frexp|ldexp|?(i)logb|nextafter)",
     ARITHMETIC, 1},
    {"@(@(native|half)_*|?(r)sqrt|cbrt|?(a)@(sin|cos|tan)*|exp*|log*|pow*|rootn|hypot|erf?(c)|"
     "?gamma*|fmod|rem@(ainder|quo))",
     SPECIAL, 1, 1},
    {"*", ARITHMETIC, 1, 1},
};

static void add(struct price *price, enum operation operation, LLVMTypeRef type, int count,
                int flops)
{
    LLVMTypeKind kind = LLVMGetTypeKind(values_scalar_of(type));
    enum replay_counter arithmetic = kind == LLVMHalfTypeKind     ? COUNTER_HALF_OPERATIONS
                                     : kind == LLVMFloatTypeKind  ? COUNTER_FLOAT_OPERATIONS
                                     : kind == LLVMDoubleTypeKind ? COUNTER_DOUBLE_OPERATIONS
                                                                  : COUNTER_INTEGER_OPERATIONS;
    uint32_t *amounts = price->amounts;
    amounts[COUNTER_ACTIVE_LANES] += operation == BARRIER ? 1 : (uint32_t)count;
    amounts[COUNTER_BARRIERS] += operation == BARRIER;
    amounts[COUNTER_COMPARISONS] += operation == COMPARISON ? count : 0;
    amounts[COUNTER_CONVERSIONS] += operation == CONVERSION ? count : 0;
    amounts[COUNTER_SPECIAL_OPERATIONS] += operation == SPECIAL ? count : 0;
    if (operation != ARITHMETIC && operation != SPECIAL)
        return;
    amounts[arithmetic] += count;
    amounts[COUNTER_FLOPS] += arithmetic == COUNTER_INTEGER_OPERATIONS ? 0 : flops;
}

// Built-in functions are overloaded, so their names are mangled: _Z3madfff.
static void read_plain_name(const char *symbol, char *name, size_t size)
{
    const char *length = text_after(symbol, "_Z");
    char *start = (char *)symbol;
    int count = length ? (int)strtol(length, &start, 10) : (int)strlen(symbol);
    snprintf(name, size, "%.*s", count, start);
}

static void add_call(struct price *price, LLVMValueRef call)
{
    LLVMValueRef callee = module_callee(call);
    if (!callee || build_is_program_function(callee) || !LLVMGetNumArgOperands(call))
        return;
    char name[64];
    read_plain_name(module_name_of(callee), name, sizeof name);
    const struct function_price *row = function_prices;
    while (fnmatch(row->pattern, name, FNM_EXTMATCH) != 0)
        row++;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, 0));
    int width = (int)GREATER(values_width_of(type), values_width_of(LLVMTypeOf(call)));
    width = strcmp(name, "cross") == 0 ? 3 : width;
    add(price, row->operation, type, row->each * width, row->flops * width + row->more);
}

struct price prices_of(LLVMValueRef instruction)
{
    struct price price = {0};
    LLVMTypeRef type = LLVMTypeOf(instruction);
    int width = (int)values_width_of(type);
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMFDiv:
    case LLVMFRem:
        add(&price, SPECIAL, type, width, width);
        break;
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMSelect:
        add(&price, COMPARISON, type, width, 0);
        break;
    case LLVMFPToUI ... LLVMFPExt:
        add(&price, CONVERSION, type, width, 0);
        break;
    case LLVMBr:
    case LLVMSwitch:
        price.amounts[COUNTER_BRANCHES] = LLVMGetNumSuccessors(instruction) > 1;
        price.amounts[COUNTER_ACTIVE_LANES] = price.amounts[COUNTER_BRANCHES];
        break;
    case LLVMCall:
        add_call(&price, instruction);
        break;
    default:
        if (LLVMIsABinaryOperator(instruction))
            add(&price, ARITHMETIC, type, width, width);
    }
    return price;
}
