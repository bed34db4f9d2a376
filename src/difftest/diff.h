/* The differential tester: runs functions through every stage, and compares what each gives.
 * docs/testing.md describes what is compared. */
#ifndef OL_DIFFTEST_DIFF_H
#define OL_DIFFTEST_DIFF_H

#include "host/bytecode.h"
#include "region/cells.h"

/* Rows, in the order of comparison: identifier, name, word width of a lane model. */
#define OL_DIFF_STAGES(X)        \
    X(HOST, "host", 0)           \
    X(VM, "vm", 0)               \
    X(REFERENCE, "reference", 0) \
    X(OPTIMISED, "optimised", 0) \
    X(LANES_64, "lanes-64", 64)  \
    X(LANES_32, "lanes-32", 32)  \
    X(LANES_16, "lanes-16", 16)  \
    X(LANES_8, "lanes-8", 8)     \
    X(SIM, "sim", 0)             \
    X(NATIVE, "native", 0)       \
    X(RUNTIME, "runtime", 0)

typedef enum {
#define X(id, name, bits) OL_DIFF_##id,
    OL_DIFF_STAGES(X)
#undef X
        OL_DIFF_STAGE_COUNT
} OlDiffStage;

extern const char *const ol_diff_stage_names[OL_DIFF_STAGE_COUNT];

typedef enum { OL_DIFF_BOTH, OL_DIFF_BYTECODE, OL_DIFF_PYTHON, OL_DIFF_LANGUAGES } OlDiffLanguage;

extern const char *const ol_diff_language_names[OL_DIFF_LANGUAGES];

/* A function under test. It shares no value with any other, as each has a thread to itself. */
typedef struct {
    OlModule *module;
    uint32_t function;
    const OlValue *globals; /* NULL if they are inputs, like the parameters */
    void *handle;           /* the host's */
} OlDiffSubject;

/* A host other than the VM. Its functions are called from several threads at once. */
typedef struct OlDiffHost {
    /* Translates a function of a source text or, if that is NULL, of the host's own program. */
    bool (*open)(struct OlDiffHost *host, const char *source, const char *name,
                 OlDiffSubject *subject, OlError *error);
    /* Calls it, and gives up after so many steps. Gives the nearest reason to what it raised, or
     * NONE and a tuple for the caller to release: the result, the arguments, the globals. */
    OlReason (*call)(struct OlDiffHost *host, const OlDiffSubject *subject,
                     const OlValue *arguments, int64_t steps, OlValue *after);
    void (*close)(struct OlDiffHost *host, OlDiffSubject *subject);
} OlDiffHost;

/* Zeroed, these are the defaults, for random programs. */
typedef struct {
    uint64_t seed;
    uint64_t cases; /* inputs to make up: for each function, or over all random programs */
    int64_t fuel;   /* for the VM on each input */
    unsigned threads;
    OlDiffHost *python; /* NULL for bytecode alone */

    /* For functions, which have names or a source or both. */
    const char *source;        /* bytecode as text, unless the functions are Python's */
    const char *const *names;  /* ends with NULL; NULL for all the functions of the bytecode */
    const char *const *inputs; /* likewise, tuples as literals; without cases, only these are run */
    const char *path;          /* for the command that reproduces a failure; or NULL */

    /* For random programs. */
    OlDiffLanguage language;
    uint64_t first; /* the number of the first program */

    bool leaves_unshrunk;          /* reports a failure as it was found */
    const struct OlTamper *tamper; /* or NULL */
    /* Called now and then on the caller's thread; false ends the run with an error. May be NULL. */
    bool (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
} OlDiffOptions;

/* A case is one input to one function. */
typedef struct {
    uint64_t programs, versions;
    uint64_t compared;   /* cases that went through every stage */
    uint64_t unfinished; /* that ran out of fuel, or grew too long, on the VM */
    uint64_t host_only;  /* that no version took */
    uint64_t declines[OL_REASON_COUNT];
    uint64_t cells[OL_CELL_COUNT]; /* the lane model's operations */
    bool lacks_native;
} OlDiffTally;

typedef struct {
    OlDiffTally tally;
    OlDiffStage failed; /* the first stage to disagree; OL_DIFF_HOST if none did */
} OlDiffResult;

/* Writes a report for people, and stops at the first mismatch. It gives false only if the
 * comparison could not be made. */
bool ol_diff(FILE *out, const OlDiffOptions *options, OlDiffResult *result, OlError *error);

/* A progress function that keeps one line up to date on a terminal, which is the context. */
bool ol_diff_show_progress(void *terminal, uint64_t done, uint64_t total);

#endif
