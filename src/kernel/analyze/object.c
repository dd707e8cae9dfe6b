#include "kernel/analyze/object.h"

#include <llvm-c/Core.h>
#include <llvm-c/Object.h>
#include <stdio.h>

bool object_finish(const struct step *step, struct error *error)
{
    const char *path = step_path(step, "object");
    LLVMMemoryBufferRef contents;
    LLVMBinaryRef binary;
    char *message;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &contents, &message) ||
        !(binary = LLVMCreateBinary(contents, NULL, &message)))
        return fail(error, "cannot read the compiled code: %s", message);
    for (LLVMSymbolIteratorRef symbol = LLVMObjectFileCopySymbolIterator(binary);
         symbol && !LLVMObjectFileIsSymbolIteratorAtEnd(binary, symbol);
         LLVMMoveToNextSymbol(symbol))
        if (LLVMGetSymbolSize(symbol))
            step_fact(step, "code_bytes", LLVMGetSymbolName(symbol),
                      (int64_t)LLVMGetSymbolSize(symbol), "");
    if (step->job->settings.wants_binary && rename(path, step_path(step, PART_BINARY)) != 0)
        return fail(error, "cannot rename %s: %m", path);
    return true;
}
