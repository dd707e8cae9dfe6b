#include "advice/rule.h"
#include "api/opencl.h"

// What a memory object was last sent.
struct content {
    int64_t hash;
    int64_t bytes; // 0 where unknown
    int64_t kernel_count;
};

// By stored row; NULL where the capture has none.
static int64_t *read_hashes(struct capture *capture)
{
    int64_t *hashes = NULL;
    AUTO(scan_close) struct scan scan = scan_open(capture, &commands_table);
    SCAN_EACH_ROW (row, &scan) {
        int64_t hash = scan_integer(&scan, COMMAND_CONTENT_HASH, row);
        if (hash == NULL_INTEGER)
            continue;
        hashes =
            hashes ?: memory_allocate(capture_row_count(capture, &commands_table), sizeof *hashes);
        hashes[scan.first_row + row] = hash;
    }
    return hashes;
}

void rule_resend(struct advisor *advisor)
{
    AUTO_FREE int64_t *hashes = read_hashes(advisor->model->capture);
    if (!hashes)
        return;
    AUTO_FREE struct content *contents =
        memory_allocate(objects_id_limit(advisor->objects, OBJECT_MEMORY), sizeof *contents);
    AUTO(evidence_set_free) struct evidence_set resends = {0};
    int64_t kernel_count = 0;
    // Every command, since one outside the filter may have changed the memory.
    FOR_EACH (command, &model_commands(advisor->model)->all) {
        const struct object *memory = command->operation->target_memory;
        kernel_count += command_is_kernel(command);
        if (!memory)
            continue;
        struct content *content = &contents[memory->id];
        int64_t hash = hashes[command->stored_row];
        if (hash && hash == content->hash && command->bytes == content->bytes &&
            command_matches(command, advisor->filter)) {
            bool may_have_changed =
                !(memory->flags & CL_MEM_READ_ONLY) && content->kernel_count != kernel_count;
            struct evidence *resend = EVIDENCE(&resends, memory->id, may_have_changed);
            evidence_add(resend, command_duration_ns(command), command->call_id,
                         may_have_changed ? NULL : memory);
            amount_add(&resend->bytes, command->bytes);
        }
        *content = (struct content){hash, command->bytes, kernel_count};
        // Writing to a part changes the whole.
        if (memory->related)
            contents[memory->related->id].hash = 0;
    }
    FOR_EACH (resend, &resends) {
        if (resend->subject)
            advisor_tell(advisor, advisor_weigh_fault(advisor, resend->time_ns), resend,
                         "Send it once, and leave it on the device.",
                         "%s was sent what it already held %s, %s in all",
                         object_label(resend->subject), advice_counted(resend->count, "time").text,
                         units_bytes(resend->bytes).text);
        else
            advisor_tell(
                advisor, severity_at_most_info(advisor_weigh(advisor, resend->time_ns)), resend,
                "If no kernel writes to it, send it once; if one does, restore it with a copy or a "
                "fill on the device.",
                "a buffer that kernels may write to was sent the same data again %s, %s in all",
                advice_counted(resend->count, "time").text, units_bytes(resend->bytes).text);
    }
}
