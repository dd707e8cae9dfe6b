#include "table/table.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define NOTE_LIMIT 50

void table_note(struct table *table, const char *format, ...)
{
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    if (table->notes.count >= NOTE_LIMIT)
        return;
    FOR_EACH (earlier, &table->notes)
        if (strcmp(*earlier, note) == 0)
            return;
    bool is_last = table->notes.count == NOTE_LIMIT - 1;
    array_push(&table->notes, memory_copy_text(is_last ? "and more: see the gaps view" : note));
}

void table_free_notes(struct table *table)
{
    FOR_EACH (note, &table->notes)
        free(*note);
    array_free(&table->notes);
}
