#include "host/reasons.h"

static const struct {
    const char *name, *meaning;
} rows[] = {
#define X(id, name, meaning) {name, meaning},
    OL_REASONS(X)
#undef X
};

const char *ol_reason_name(OlReason reason)
{
    return rows[reason].name;
}

const char *ol_reason_meaning(OlReason reason)
{
    return rows[reason].meaning;
}
