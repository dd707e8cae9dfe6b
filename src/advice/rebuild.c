#include "advice/rule.h"

void rule_rebuild(struct advisor *advisor)
{
    AUTO(evidence_set_free) struct evidence_set firsts = {0};
    AUTO(evidence_set_free) struct evidence_set repeats = {0};
    int64_t counted_call_id = 0;
    FOR_EACH (build, &advisor->objects->builds) {
        const struct object *program = build->program;
        if (!program->source_hash || build->status || build->duration_ns == NULL_INTEGER ||
            !filter_has_process(advisor->filter, program->process->pid) ||
            !filter_has_span(advisor->filter, build->start_ns,
                             build->start_ns + build->duration_ns))
            continue;
        // Texts are interned, so equal ones have one address.
        bool is_repeat = EVIDENCE(&firsts, (int64_t)program->source_hash, KEY(build->options),
                                  KEY(build->device), KEY(program->process))
                             ->count++;
        // A call that builds for several devices has a row for each, and one duration.
        if (!is_repeat || (build->call_id && build->call_id == counted_call_id))
            continue;
        counted_call_id = build->call_id;
        evidence_add(EVIDENCE(&repeats, (int64_t)program->source_hash, KEY(build->options)),
                     build->duration_ns, build->call_id, program);
    }
    FOR_EACH (repeat, &repeats)
        advisor_tell(
            advisor, SEVERITY_WARNING, repeat,
            "Build it once and keep the program and its kernels; for another context, make it from "
            "the first one's binary.",
            "the source of %s was rebuilt %s, with the same options and for the same device",
            object_label(repeat->subject), advice_counted(repeat->count, "time").text);
}
