/* How the library reports failure: it never prints, exits or aborts. */
#ifndef OL_SUPPORT_ERROR_H
#define OL_SUPPORT_ERROR_H

#include <stdarg.h>
#include <stdint.h>

#define OL_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

typedef enum {
    OL_OK,
    OL_ERROR_MEMORY,   /* an allocation failed */
    OL_ERROR_INPUT,    /* malformed text or bytes */
    OL_ERROR_LIMIT,    /* past a stated limit of size or nesting */
    OL_ERROR_SYSTEM,   /* the system refused: a file, a mapping, a missing library */
    OL_ERROR_INTERNAL, /* a self-check failed, which is our bug */
} OlStatus;

typedef struct {
    OlStatus status;
    uint32_t line, column; /* from 1; 0 where there is no place */
    char message[256];
} OlError;

/* These fill in the error and return false, so that a caller can `return ol_fail(...)`. */
bool ol_fail(OlError *error, OlStatus status, const char *format, ...) OL_PRINTF(3);
bool ol_fail_at(OlError *error, uint32_t line, uint32_t column, const char *format, ...)
    OL_PRINTF(4);
bool ol_vfail(OlError *error, OlStatus status, const char *format, va_list arguments);

#endif
