// PTX from LLVM; then registers from ptxas and SASS from nvdisasm, as far as those are installed.
#include "analysis/text.h"
#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "kernel/analyze/object.h"
#include "kernel/confine.h"
#include "kernel/module.h"

#include <ctype.h>

// The number before the label, as in "12 bytes smem"; 0 where ptxas leaves it out.
static int64_t number_before(const char *line, const char *label)
{
    const char *digits = strstr(line, label);
    while (digits && digits > line && isdigit(digits[-1]))
        digits--;
    return digits ? strtoll(digits, NULL, 10) : 0;
}

static void read_statistics(const struct step *step, char *report)
{
    const char *function = "";
    for (char *line; (line = text_next_line(&report));) {
        if (strstr(line, "Function properties for ")) {
            function = strrchr(line, ' ') + 1;
        } else if (strstr(line, " bytes stack frame")) {
            step_fact(step, "scratch_bytes", function, number_before(line, " bytes stack"), "");
            step_fact(step, "vgpr_spills", function, number_before(line, " bytes spill stores") / 4,
                      "");
        } else if (strstr(line, ": Used ")) {
            step_fact(step, "vgprs", function, number_before(line, " registers"), "");
            step_fact(step, "lds_bytes", function, number_before(line, " bytes smem"), "");
        } else if (strstr(line, "warning")) {
            dprintf(STDERR_FILENO, "%s\n", line);
        }
    }
}

static bool assemble(const struct step *step, struct error *error)
{
    AUTO_FREE char *processor = memory_format("-arch=%s", step->target->name);
    const char *report_path = step_path(step, "report");
    const char *command[] = {
        tool_path(TOOL_PTXAS),     "-v", "-lineinfo", processor, step_path(step, PART_IL), "-o",
        step_path(step, "object"), NULL};
    AUTO(buffer_free) struct buffer report = {0};
    if (!confine_run(&step->job->settings, command, NULL, report_path, error) ||
        !file_read(report_path, SOURCE_LIMIT_BYTES, &report, error))
        return false;
    read_statistics(step, report.data);
    return true;
}

// nvdisasm prints source lines or live registers, but not both at once.
static bool disassemble(const struct step *step, struct error *error)
{
    const char *object = step_path(step, "object");
    const char *with_lines[] = {tool_path(TOOL_NVDISASM), "-c", "-g", object, NULL};
    const char *with_ranges[] = {
        tool_path(TOOL_NVDISASM), "-c", "-plr", "-lrm", "count", object, NULL};
    return step_run(step, with_lines, PART_ISA, error) &&
           (!step->job->settings.wants_il || step_run(step, with_ranges, PART_RANGES, error));
}

// ptxas takes neither the form `.file 1 "folder" "name"`, nor \" in a name.
static void mend_file_directive(const char *line, struct buffer *out)
{
    const char *joint = strstr(line, "\" \"");
    const char *name = joint ? joint + 2 : strchrnul(line, '"');
    buffer_append(out, line, strcspn(line, "\""));
    for (size_t length; *name; name += length) {
        length = *name == '\\' && name[1] ? 2 : 1;
        if (text_after(name, "\\\""))
            buffer_append_text(out, "\\042");
        else
            buffer_append(out, name, length);
    }
    buffer_append_byte(out, '\n');
}

// With line tables, LLVM also puts labels in the middle of a call. Nothing refers to them, and
// ptxas refuses them.
static void mend_ptx(const struct buffer *assembly, struct buffer *out)
{
    char *rest = assembly->data;
    for (char *line; (line = text_next_line(&rest));) {
        if (text_after(line, "\t.file"))
            mend_file_directive(line, out);
        else if (!text_after(line, "$L__tmp"))
            buffer_format(out, "%s\n", line);
    }
}

void nvidia_prepare(LLVMModuleRef module)
{
    // LLVM passes a variadic function's arguments in a buffer, which is how vprintf takes them.
    LLVMValueRef function = LLVMGetNamedFunction(module, "printf");
    if (function)
        LLVMSetValueName2(function, "vprintf", strlen("vprintf"));
    // PTX cannot call a kernel, as OpenCL C can.
    unsigned kind = LLVMGetEnumAttributeKindForName("alwaysinline", strlen("alwaysinline"));
    FOR_EACH_FUNCTION (kernel, module)
        if (module_is_kernel(kernel))
            FOR_EACH_USE (use, kernel)
                if (LLVMIsACallInst(LLVMGetUser(use)))
                    LLVMAddCallSiteAttribute(
                        LLVMGetUser(use), LLVMAttributeFunctionIndex,
                        LLVMCreateEnumAttribute(LLVMGetModuleContext(module), kind, 0));
}

bool nvidia_finish(const struct step *step, struct buffer *assembly, struct error *error)
{
    AUTO(buffer_free) struct buffer ptx = {0};
    mend_ptx(assembly, &ptx);
    if (!step_write(step, PART_IL, ptx.data, ptx.size, error))
        return false;
    if (!tool_path(TOOL_PTXAS))
        return !step->job->settings.wants_binary ||
               step_write(step, PART_BINARY, ptx.data, ptx.size, error);
    return assemble(step, error) && (!tool_path(TOOL_NVDISASM) || disassemble(step, error)) &&
           object_finish(step, error);
}
