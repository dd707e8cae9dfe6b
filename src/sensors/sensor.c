#include "sensors/sensor.h"

#include <stdarg.h>
#include <stdio.h>

char *sensor_text(struct sensor_set *set, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return arena_copy_text(&set->arena, text);
}
