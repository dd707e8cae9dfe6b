#include "kernel/language/sharing.h"

#include "base/array.h"
#include "base/cleanup.h"
#include "base/map.h"
#include "kernel/module.h"

#include <fnmatch.h>
#include <string.h>

struct users {
    struct map followed; // pointers
    struct map readers;  // functions
    struct map writers;
    bool has_escaped; // into memory, where any kernel may find it
};

static LLVMValueRef function_of(LLVMValueRef instruction)
{
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

static void add_with_callers(struct map *functions, LLVMValueRef function)
{
    if ((*map_insert(functions, (uintptr_t)function))++)
        return;
    FOR_EACH_USE (use, function)
        if (LLVMIsAInstruction(LLVMGetUser(use)))
            add_with_callers(functions, function_of(LLVMGetUser(use)));
}

static void follow(struct users *users, LLVMValueRef pointer);

// Unoptimized code keeps every pointer in a variable.
static void follow_stored(struct users *users, LLVMValueRef variable)
{
    if (!LLVMIsAAllocaInst(variable)) {
        users->has_escaped = true;
        return;
    }
    FOR_EACH_USE (use, variable) {
        LLVMValueRef user = LLVMGetUser(use);
        if (LLVMIsALoadInst(user))
            follow(users, user);
        else
            users->has_escaped |= !LLVMIsAStoreInst(user) || LLVMGetOperand(user, 0) == variable;
    }
}

static void follow_argument(struct users *users, LLVMValueRef call, unsigned index)
{
    LLVMValueRef callee = module_callee(call);
    if (!LLVMIsDeclaration(callee) && index < LLVMCountParams(callee)) {
        follow(users, LLVMGetParam(callee, index));
        return;
    }
    const char *name = module_name_of(callee);
    bool only_writes =
        !index && !fnmatch("@(llvm.mem|_Z*atomic_@(init|store))*", name, FNM_EXTMATCH);
    bool only_reads =
        !only_writes && !fnmatch("@(llvm.mem|printf|_Z*@(vload|atomic_load))*", name, FNM_EXTMATCH);
    if (!only_writes)
        add_with_callers(&users->readers, function_of(call));
    if (!only_reads)
        add_with_callers(&users->writers, function_of(call));
    if (LLVMGetTypeKind(LLVMTypeOf(call)) == LLVMPointerTypeKind)
        follow(users, call);
}

static void follow(struct users *users, LLVMValueRef pointer)
{
    if ((*map_insert(&users->followed, (uintptr_t)pointer))++)
        return;
    FOR_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        unsigned operand = 0;
        while (LLVMGetOperandUse(user, operand) != use)
            operand++;
        if (LLVMIsAConstantExpr(user) || LLVMIsAGetElementPtrInst(user) || LLVMIsACastInst(user) ||
            LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
            follow(users, user);
        else if (LLVMIsALoadInst(user))
            add_with_callers(&users->readers, function_of(user));
        else if (LLVMIsAStoreInst(user) && operand == 1)
            add_with_callers(&users->writers, function_of(user));
        else if (LLVMIsAStoreInst(user))
            follow_stored(users, LLVMGetOperand(user, 1));
        else if (module_callee(user))
            follow_argument(users, user, operand);
        else
            users->has_escaped |= !LLVMIsAICmpInst(user);
    }
}

static bool holds_pointer(LLVMTypeRef type)
{
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    bool is_struct = LLVMGetTypeKind(type) == LLVMStructTypeKind;
    for (unsigned index = 0; is_struct && index < LLVMCountStructElementTypes(type); index++)
        if (holds_pointer(LLVMStructGetTypeAtIndex(type, index)))
            return true;
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind;
}

struct sharing sharing_find(LLVMModuleRef program, const char *symbol, const char *kernel,
                            struct arena *arena)
{
    struct sharing sharing = {arena_copy_text(arena, symbol)};
    struct users users = {0};
    LLVMValueRef variable = LLVMGetNamedGlobal(program, symbol);
    if (variable && !LLVMIsGlobalConstant(variable)) {
        follow(&users, variable);
        sharing.holds_pointer = holds_pointer(LLVMGlobalGetValueType(variable));
    }
    sharing.is_read = users.has_escaped ||
                      map_find(&users.readers, (uintptr_t)LLVMGetNamedFunction(program, kernel));
    AUTO(array_free) ARRAY(const char *) writers = {0};
    FOR_EACH_FUNCTION (function, program)
        if (LLVMGetFunctionCallConv(function) == LLVMSPIRKERNELCallConv &&
            (users.has_escaped || map_find(&users.writers, (uintptr_t)function)))
            array_push(&writers, arena_copy_text(arena, module_name_of(function)));
    array_push(&writers, NULL);
    size_t size_bytes = writers.count * sizeof(char *);
    sharing.writers = memcpy(arena_allocate(arena, size_bytes), writers.items, size_bytes);
    map_free(&users.followed);
    map_free(&users.readers);
    map_free(&users.writers);
    return sharing;
}

bool sharing_is_writer(const struct sharing *sharing, const char *kernel)
{
    for (const char *const *writer = sharing->writers; *writer; writer++)
        if (strcmp(*writer, kernel) == 0)
            return true;
    return false;
}
