#include "table/table.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

void table_note(struct table *table, const char *format, ...)
{
    char note[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    array_push(&table->notes, memory_copy_text(note));
}

void table_free_notes(struct table *table)
{
    FOR_EACH (note, &table->notes)
        free(*note);
    array_free(&table->notes);
}
