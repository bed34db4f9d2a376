/* Every reason for which work stays on the host or goes back to it. This one table feeds
 * messages, reports, statistics and the docs. Rows: identifier, name, meaning. */
#ifndef OL_HOST_REASONS_H
#define OL_HOST_REASONS_H

#define OL_REASONS(X)                                                                          \
    X(NONE, "none", "nothing stands in the way")                                               \
    /* Declines: a run met something that only the host can answer. */                         \
    X(OVERFLOW, "overflow", "an integer outgrew its speculated width")                         \
    X(ZERO_DIVISION, "zero-division", "division by zero")                                      \
    X(NEGATIVE_SHIFT, "negative-shift", "a negative shift count")                              \
    X(NEGATIVE_POWER, "negative-power", "an integer raised to a negative power")               \
    X(DOMAIN, "domain", "an argument outside the operation's domain")                          \
    X(FLOAT_RANGE, "float-range", "a value too large for a float, or not finite")              \
    X(TYPE, "type", "an operand of the wrong type")                                            \
    X(INDEX, "index", "an index or a length that does not fit the sequence")                   \
    X(UNBOUND, "unbound", "a variable was read before it was assigned")                        \
    X(IDENTITY, "identity", "the answer depends on which object holds a value")                \
    X(RAISE, "raise", "a raise statement or a failed assertion")                               \
    X(RECURSION, "recursion", "calls nested near the recursion limit")                         \
    X(ASSUMPTION, "assumption", "a global, default or callee changed")                         \
    X(INTERRUPT, "interrupt", "a signal handler or another thread stopped the run")            \
    X(OUT_OF_FUEL, "out-of-fuel", "the run spent its budget")                                  \
    X(PAUSE, "pause", "the run stopped at a checkpoint so that the host could see its lists")  \
    X(MEMORY, "memory", "memory ran out")                                                      \
    /* Host reasons: code or values that the device does not run. */                           \
    X(STATEMENT, "statement", "a statement that only the host runs")                           \
    X(EXPRESSION, "expression", "an expression that only the host evaluates")                  \
    X(CALL, "call", "a call to something that is not offloaded")                               \
    X(VALUE, "value", "a value that is not an int, float, bool, None, tuple or list")          \
    X(GLOBAL_WRITE, "global-write", "a write to a variable that other code can read")          \
    X(GENERATOR, "generator", "a generator or coroutine")                                      \
    X(SIGNATURE, "signature", "a function that takes *args or **kwargs")                       \
    X(NO_SOURCE, "no-source", "the function's source cannot be found")                         \
    X(STALE_SOURCE, "stale-source", "the source no longer matches the function")               \
    X(KIND_CONFLICT, "kind-conflict", "tuples of different or unknown lengths meet")           \
    X(NO_RETURN, "no-return", "a function that never returns")                                 \
    X(IRREDUCIBLE, "irreducible", "a loop with more than one entry")                           \
    X(TOO_WIDE, "too-wide", "an integer past the VM's limit")                                  \
    X(TOO_LARGE, "too-large", "code, a tuple or a list past a size limit")                     \
    X(VERSIONS, "versions", "every version allowed has been compiled")                         \
    X(DOES_NOT_PAY, "does-not-pay", "calls or hand-backs or copying cost more than they gain") \
    X(MISMATCH, "mismatch", "the device disagreed with the reference")                         \
    X(COMPILER, "compiler", "the compiler or the device failed")

typedef enum {
#define X(id, name, meaning) OL_REASON_##id,
    OL_REASONS(X)
#undef X
        OL_REASON_COUNT
} OlReason;

static inline bool ol_reason_is_decline(OlReason reason)
{
    return reason < OL_REASON_STATEMENT;
}

const char *ol_reason_name(OlReason reason);
const char *ol_reason_meaning(OlReason reason);

#endif
