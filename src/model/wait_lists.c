#include "base/cursor.h"
#include "base/sort.h"
#include "model/commands.h"

static void build_waits(struct model *model, void *part)
{
    const struct commands *commands = model_commands(model);
    const struct device_command *all = commands->all.items;
    AUTO(map_free) struct map by_event = {0};
    AUTO_FREE uint32_t *by_stored_row = memory_allocate(commands->all.count, sizeof *by_stored_row);
    FOR_EACH (command, &commands->all)
        by_stored_row[command->stored_row] = command->id - 1;
    AUTO(array_free) ARRAY(struct keyed) entries = {0}; // a command's index, and an event
    AUTO(scan_close) struct scan scan = scan_open(model->capture, &commands_table);
    SCAN_EACH_ROW (row, &scan) {
        struct bytes events = scan_bytes(&scan, COMMAND_WAITS, row);
        struct cursor in = cursor_over(events.data, events.size);
        while (in.remaining >= sizeof(int64_t) && scan.first_row + row < commands->all.count)
            array_push(&entries, (struct keyed){by_stored_row[scan.first_row + row],
                                                CURSOR_READ(&in, int64_t)});
    }
    sort_keyed(entries.items, entries.count);
    FOR_EACH (command, &commands->all)
        if (command->event && entries.count)
            *map_insert(&by_event, key_in_process(command->operation->process->index,
                                                  command->event)) = command->id - 1;
    FOR_EACH (entry, &entries) {
        const struct device_command *command = &all[entry->key];
        const uint64_t *awaited = map_find(
            &by_event, key_in_process(command->operation->process->index, (uint32_t)entry->value));
        array_push((wait_list *)part,
                   (struct wait){command, awaited ? &all[*awaited] : NULL, entry->value});
    }
}

const wait_list *model_waits(struct model *model)
{
    static const struct model_part part = {sizeof(wait_list), build_waits, array_free};
    return model_get(model, &part);
}
