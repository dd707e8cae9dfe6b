// Finds the first NaN that a dispatch leaves, and goes to its writer.
#include "api/opencl.h"
#include "kernel/debug/session.h"

#include <ctype.h>
#include <math.h>

// What is sought, the most telling first. One that was there before may be a buffer's old contents.
enum oddity {
    NEW_NAN,
    NEW_INFINITY,
    OLD_NAN,
    NO_ODDITY,
};

struct suspect {
    uint64_t pointer;
    const char *reals; // in each element
};

typedef ARRAY(struct suspect) suspect_list;

struct odd_value {
    enum oddity oddity;
    uint64_t pointer;
    const struct datatype *type;
};

static void scan(const struct kernel_session *session, struct suspect suspect, bool is_devices,
                 struct odd_value *best)
{
    const struct machine *machine = &session->machine;
    uint64_t offset;
    const struct region *region = run_find_region(machine->runner, suspect.pointer, &offset);
    const struct snapshot_memory *memory = region->memory;
    if (is_devices && !memory->after)
        return;
    size_t start = region->start - (uintptr_t)memory->before;
    const uint8_t *after = (is_devices ? memory->after : memory->before) + start;
    const uint8_t *before =
        session->untouched.memories.items[memory - machine->outline.snapshot->memories.items]
            .before +
        start;
    size_t period = strlen(suspect.reals);
    for (uint64_t first = offset; best->oddity != NEW_NAN && offset < region->size_bytes;
         offset++) {
        char mark = suspect.reals[(offset - first) % period];
        uint64_t size = (uint64_t)mark - '0';
        if (!isdigit(mark) || size > region->size_bytes - offset)
            continue;
        const struct datatype *type = datatype_real(size);
        double value = scalar_load(type, after + offset).real;
        enum oddity oddity = isfinite(value) ? NO_ODDITY
                             : memcmp(after + offset, before + offset, size) != 0
                                 ? isnan(value) ? NEW_NAN : NEW_INFINITY
                             : isnan(value) ? OLD_NAN
                                            : NO_ODDITY;
        if (oddity < best->oddity)
            *best = (struct odd_value){oddity, suspect.pointer + offset - first, type};
        offset += size - 1;
    }
}

static bool add_suspect(struct kernel_session *session, uint64_t pointer,
                        const struct datatype *type, suspect_list *suspects)
{
    uint64_t offset;
    const struct region *region = run_find_region(session->machine.runner, pointer, &offset);
    if (type->kind != DATATYPE_POINTER || !region->memory)
        return false;
    const struct snapshot_argument *argument = region->argument;
    int64_t channel =
        argument && argument->kind == SNAPSHOT_IMAGE ? argument->image.channel_type : 0;
    const struct datatype *element = channel == CL_FLOAT        ? datatype_real(4)
                                     : channel == CL_HALF_FLOAT ? datatype_real(2)
                                                                : type->element;
    const char *reals = datatype_mark_reals(&session->arena, element);
    return strpbrk(reals, "248") && array_push(suspects, (struct suspect){pointer, reals});
}

static bool list_suspects(struct kernel_session *session, const struct stepper_question *question,
                          suspect_list *suspects, struct error *error)
{
    if (!*question->expression) {
        const struct build *build = &session->machine.build;
        for (size_t number = 0; number < build->parameters.count; number++) {
            const struct datatype *type =
                outline_parameter_type(&session->machine.outline, &session->machine.build, number);
            if (run_may_write(&session->machine.run, number + 1))
                add_suspect(session, region_pointer(number + 1), type, suspects);
        }
        return suspects->count ||
               fail_with_remedy(error, "name one with a cast, as in (float *)out",
                                "the kernel writes no buffer of floating-point numbers");
    }
    struct scope scope;
    const struct expression *expression;
    union scalar pointer = {0};
    if (!session_compile(session, question, &scope, &expression, error))
        return false;
    const struct datatype *type = expression_type(expression);
    if (type->kind == DATATYPE_POINTER &&
        !expression_evaluate(&scope.world, expression, &pointer, error))
        return false;
    return add_suspect(session, pointer.bits, type, suspects) ||
           fail(error, "%s does not point to a buffer of floating-point numbers",
                question->expression);
}

bool writers_find_nan(struct kernel_session *session, const struct stepper_question *question,
                      struct error *error)
{
    struct machine *machine = &session->machine;
    AUTO(array_free) suspect_list suspects = {0};
    if (!list_suspects(session, question, &suspects, error))
        return false;
    // The device's output, where it is known, spares a replay of the whole dispatch.
    struct odd_value best = {NO_ODDITY};
    FOR_EACH (suspect, &suspects)
        scan(session, *suspect, true, &best);
    if (best.oddity == NO_ODDITY) {
        if (machine_run_all(machine) < machine->run.group_count)
            return fail(error, "interrupted");
        FOR_EACH (suspect, &suspects)
            scan(session, *suspect, false, &best);
    }
    if (best.oddity == NO_ODDITY)
        return fail(error, "the dispatch leaves no NaN and no new infinity in %s",
                    *question->expression ? question->expression : "its buffers");
    return writers_find_at(session, best.pointer, best.type, error);
}
