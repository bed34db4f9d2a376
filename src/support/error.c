#include "support/error.h"

#include <stdio.h>

bool ol_vfail(OlError *error, OlStatus status, const char *format, va_list arguments)
{
    error->status = status;
    error->line = error->column = 0;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    return false;
}

bool ol_fail(OlError *error, OlStatus status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(error, status, format, arguments);
    va_end(arguments);
    return false;
}

bool ol_fail_at(OlError *error, uint32_t line, uint32_t column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    ol_vfail(error, OL_ERROR_INPUT, format, arguments);
    va_end(arguments);
    error->line = line;
    error->column = column;
    return false;
}
