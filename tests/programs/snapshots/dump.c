// Prints a capture's snapshots as JSON, with their memories' first words.
#include "model/snapshots.h"
#include "table/escape.h"

#define WORD_LIMIT 8

static void add_words(struct buffer *out, const char *name, const uint8_t *data, size_t size)
{
    buffer_format(out, ", \"%s\": [", name);
    for (size_t index = 0; data && index < LESSER(size / sizeof(uint32_t), WORD_LIMIT + 0U);
         index++)
        buffer_format(out, "%s%u", index ? "," : "", ((const uint32_t *)data)[index]);
    buffer_append_byte(out, ']');
}

static void add_units(struct buffer *out, const struct snapshot *snapshot)
{
    FOR_EACH (unit, &snapshot->units) {
        buffer_format(out, "%s{\"options\": ", unit > snapshot->units.items ? "," : "");
        escape_json(out, unit->options);
        buffer_append_text(out, ", \"headers\": [");
        FOR_EACH (header, &unit->headers) {
            buffer_append_text(out, header > unit->headers.items ? "," : "");
            escape_json(out, header->name);
        }
        buffer_append_text(out, "]}");
    }
}

static void add_snapshot(struct buffer *out, const struct snapshot *snapshot)
{
    buffer_format(out, "{\"command_id\": %ld, \"dispatch\": %ld, \"memories\": [",
                  snapshot->command_id, snapshot->dispatch);
    FOR_EACH (memory, &snapshot->memories) {
        buffer_format(out, "%s{\"name\": \"%s\", \"size\": %lu, \"unwritten_bytes\": %lu",
                      memory > snapshot->memories.items ? "," : "", memory->name,
                      memory->size_bytes,
                      memory->earlier_dispatches ? 0 : holes_bytes(&memory->holes));
        add_words(out, "before", memory->before, memory->size_bytes);
        add_words(out, "after", memory->after, memory->size_bytes);
        buffer_append_byte(out, '}');
    }
    buffer_append_text(out, "], \"arguments\": [");
    FOR_EACH (argument, &snapshot->arguments)
        buffer_format(out, "%s[%ld,%lu,%lu,%lu,%lu]",
                      argument > snapshot->arguments.items ? "," : "", argument->kind,
                      argument->size_bytes, argument->memory, argument->offset_bytes,
                      argument->pointer_bytes);
    buffer_append_text(out, "], \"units\": [");
    add_units(out, snapshot);
    buffer_append_text(out, "]}\n");
}

int main(int argc, char **argv)
{
    struct error error = {"name a capture"};
    AUTO(model_close_at_exit) struct model *model = NULL;
    AUTO(buffer_free) struct buffer out = {0};
    if (argc != 2 || !model_open(argv[1], &model, &error))
        return fputs(error.message, stderr), 1;
    FOR_EACH (recorded, &model_snapshots(model)->all) {
        AUTO(snapshot_free) struct snapshot snapshot = {0};
        if (!model_load_snapshot(model, recorded, &snapshot, &error))
            return fputs(error.message, stderr), 1;
        add_snapshot(&out, &snapshot);
    }
    fputs(buffer_text(&out), stdout);
    return 0;
}
