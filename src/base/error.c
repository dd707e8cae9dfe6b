#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(struct error *error, bool is_usage, const char *remedy, const char *format, ...)
{
    // Built aside, because a caller that adds context passes the old texts as arguments.
    struct error fresh = {.is_usage = is_usage};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    snprintf(fresh.remedy, sizeof fresh.remedy, "%s", remedy);
    *error = fresh;
}
