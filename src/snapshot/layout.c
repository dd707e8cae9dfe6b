#include "snapshot/layout.h"

#include "base/processor.h"

#include <string.h>

#define WORDS(walk, field) walk_words(walk, &(field), sizeof(field))
#define COUNT(walk, array) (walk)->count(walk, &(array), sizeof *(array).items)

static void walk_words(struct snapshot_walk *walk, void *words, size_t size_bytes)
{
    for (size_t index = 0; index < size_bytes / sizeof(uint64_t); index++)
        walk->word(walk, (uint64_t *)words + index);
}

static void walk_file(struct snapshot_walk *walk, struct snapshot_file *file)
{
    walk->text(walk, &file->name);
    walk->file(walk, &file->text, &file->size);
}

static void walk_device(struct snapshot_walk *walk, struct snapshot_device *device)
{
    walk->text(walk, &device->name);
    walk->text(walk, &device->vendor);
    walk->text(walk, &device->version);
    walk->text(walk, &device->c_version);
    walk->text(walk, &device->extensions);
    walk->text(walk, &device->features);
    WORDS(walk, device->type);
    WORDS(walk, device->address_bits);
    WORDS(walk, device->has_images);
    WORDS(walk, device->wave_size);
    WORDS(walk, device->sub_group_size);
}

static void walk_memory(struct snapshot_walk *walk, struct snapshot_memory *memory)
{
    walk->text(walk, &memory->name);
    WORDS(walk, memory->size_bytes);
    WORDS(walk, memory->svm_address);
    // An older file has, in place of the holes, how much of the end is unwritten.
    uint64_t end_bytes = 0;
    WORDS(walk, end_bytes);
    if (end_bytes)
        holes_add(&memory->holes,
                  (struct hole){memory->size_bytes - end_bytes, memory->size_bytes});
    walk->contents(walk, &memory->before, memory->size_bytes);
    walk->contents(walk, &memory->after, memory->size_bytes);
}

static void walk_argument(struct snapshot_walk *walk, struct snapshot_argument *argument)
{
    WORDS(walk, argument->kind);
    WORDS(walk, argument->size_bytes);
    WORDS(walk, argument->memory);
    WORDS(walk, argument->offset_bytes);
    WORDS(walk, argument->pointer_bytes);
    WORDS(walk, argument->flags);
    WORDS(walk, argument->image);
    WORDS(walk, argument->sampler);
    if (argument->kind == SNAPSHOT_VALUE)
        walk->value(walk, &argument->value, argument->size_bytes);
}

static void walk_history(struct snapshot_walk *walk, struct snapshot *snapshot)
{
    FOR_EACH (memory, &snapshot->memories) {
        WORDS(walk, memory->holes);
        WORDS(walk, memory->earlier_dispatches);
        WORDS(walk, memory->identity);
    }
    WORDS(walk, snapshot->program_identity);
    COUNT(walk, snapshot->earlier_runs);
    FOR_EACH (runs, &snapshot->earlier_runs) {
        walk->text(walk, &runs->kernel);
        WORDS(walk, runs->count);
    }
}

void snapshot_walk(struct snapshot_walk *walk, struct snapshot *snapshot)
{
    COUNT(walk, snapshot->memories);
    FOR_EACH (memory, &snapshot->memories)
        walk_memory(walk, memory);
    WORDS(walk, snapshot->dispatch);
    walk->text(walk, &snapshot->kernel);
    walk->text(walk, &snapshot->program);
    WORDS(walk, snapshot->dimensions);
    WORDS(walk, snapshot->global_offset);
    WORDS(walk, snapshot->global_size);
    WORDS(walk, snapshot->local_size);
    walk_device(walk, &snapshot->device);
    COUNT(walk, snapshot->arguments);
    FOR_EACH (argument, &snapshot->arguments)
        walk_argument(walk, argument);
    COUNT(walk, snapshot->units);
    FOR_EACH (unit, &snapshot->units) {
        walk_file(walk, &unit->source);
        walk->text(walk, &unit->options);
        COUNT(walk, unit->headers);
        FOR_EACH (header, &unit->headers)
            walk_file(walk, header);
    }
    if (!walk->is_at_end || !walk->is_at_end(walk))
        walk_history(walk, snapshot);
}

struct placing {
    struct snapshot_walk walk;
    uint64_t *words; // NULL while measuring
    uint64_t word_count;
    uint64_t end_bytes;
    void (*take)(void *context, const struct snapshot_piece *piece);
    void *context;
};

static uint64_t round_up(uint64_t size, uint64_t step)
{
    return (size + step - 1) / step * step;
}

static void add_word(struct placing *placing, uint64_t word)
{
    if (placing->words)
        placing->words[placing->word_count] = word;
    placing->word_count++;
}

// NOLINTNEXTLINE(readability-non-const-parameter): a reader's step of the same type writes there
static void place_word(struct snapshot_walk *walk, uint64_t *word)
{
    add_word((struct placing *)walk, *word);
}

static void place_count(struct snapshot_walk *walk, void *array, UNUSED size_t item_bytes)
{
    ARRAY(void *) any;
    memcpy(&any, array, sizeof any);
    add_word((struct placing *)walk, any.count);
}

// Short things lie in the description itself.
static void place_value(struct snapshot_walk *walk, const void **value, uint64_t size_bytes)
{
    for (uint64_t done = 0; done < size_bytes; done += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, (const char *)*value + done, LESSER(size_bytes - done, sizeof word));
        add_word((struct placing *)walk, word);
    }
}

static void place_text(struct snapshot_walk *walk, const char **text)
{
    size_t size = *text ? strlen(*text) : 0;
    add_word((struct placing *)walk, size);
    place_value(walk, &(const void *){*text}, size);
}

static void place_piece(struct placing *placing, struct snapshot_piece piece, uint64_t alignment)
{
    piece.offset_bytes = round_up(placing->end_bytes, alignment);
    placing->end_bytes = round_up(piece.offset_bytes + piece.size_bytes, alignment);
    add_word(placing, piece.offset_bytes);
    if (placing->take && piece.size_bytes)
        placing->take(placing->context, &piece);
}

// NOLINTNEXTLINE(readability-non-const-parameter): as for place_word
static void place_file(struct snapshot_walk *walk, const char **text, size_t *size)
{
    add_word((struct placing *)walk, *size);
    place_piece((struct placing *)walk, (struct snapshot_piece){0, *text, *size}, 1);
}

static void place_contents(struct snapshot_walk *walk, const uint8_t **contents,
                           uint64_t size_bytes)
{
    if (*contents)
        place_piece((struct placing *)walk,
                    (struct snapshot_piece){0, *contents, size_bytes, contents}, PAGE_BYTES);
    else
        add_word((struct placing *)walk, 0);
}

static void place_all(struct placing *placing, const struct snapshot *snapshot)
{
    placing->walk = (struct snapshot_walk){place_word, place_count,    place_text,
                                           place_file, place_contents, place_value};
    snapshot_walk(&placing->walk, (struct snapshot *)snapshot);
}

struct snapshot_layout snapshot_measure(const struct snapshot *snapshot)
{
    struct placing placing = {0};
    place_all(&placing, snapshot);
    uint64_t description_bytes =
        sizeof(struct snapshot_header) + placing.word_count * sizeof(uint64_t);
    return (struct snapshot_layout){description_bytes, round_up(description_bytes, PAGE_BYTES) +
                                                           round_up(placing.end_bytes, PAGE_BYTES)};
}

void snapshot_lay_out(const struct snapshot *snapshot, uint64_t *description,
                      void (*take)(void *context, const struct snapshot_piece *piece),
                      void *context)
{
    struct placing placing = {
        .words = description + sizeof(struct snapshot_header) / sizeof *description,
        .end_bytes = round_up(snapshot_measure(snapshot).description_bytes, PAGE_BYTES),
        .take = take,
        .context = context,
    };
    place_all(&placing, snapshot);
    memcpy(description,
           &(struct snapshot_header){SNAPSHOT_MAGIC, placing.word_count, snapshot->command_id},
           sizeof(struct snapshot_header));
}
