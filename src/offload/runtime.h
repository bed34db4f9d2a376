/* What a host uses: it hands over bytecode as a unit, and offers the unit calls. The runtime
 * observes, compiles, runs, widens after an overflow and keeps the score.
 * One thread at a time may be inside it, except that others may enter while one is in a poll. */
#ifndef OL_OFFLOAD_RUNTIME_H
#define OL_OFFLOAD_RUNTIME_H

#include "host/bytecode.h"

typedef enum {
    OL_DEVICE_NATIVE,
    OL_DEVICE_SIM,
    OL_DEVICE_LANES,
    OL_DEVICE_CHECKED,
    OL_DEVICE_HOST,
    OL_DEVICE_COUNT
} OlDevice;

extern const char *const ol_device_names[OL_DEVICE_COUNT];

/* How much of the device's work is compared with the reference: see docs/checking.md. */
typedef enum { OL_CHECK_SAMPLE, OL_CHECK_ALL, OL_CHECK_OFF, OL_CHECK_COUNT } OlCheck;

extern const char *const ol_check_names[OL_CHECK_COUNT];

typedef struct {
    OlDevice device;
    bool eager; /* offload at first use, and never give up because it does not pay */
    bool timed; /* keep the time spent on the device and in services, and the lane model's counts */
    unsigned lane_bits; /* of the lane model's words: 8, 16, 32, or 64 if it is 0 */
    OlCheck check;
    const struct OlTamper *tamper; /* for tests of the checks, else NULL */
} OlOptions;

typedef struct OlRuntime OlRuntime;
/* One function or loop of the user's, with its score. It lives as long as the runtime. */
typedef struct OlRecord OlRecord;
/* One translation of it, with the versions compiled from that. */
typedef struct OlUnit OlUnit;

/* Constructors give NULL when memory runs out. */
OlRuntime *ol_runtime_new(OlOptions options);
void ol_runtime_free(OlRuntime *runtime);

OlRecord *ol_record_new(OlRuntime *runtime, const char *name, const char *file, uint32_t line,
                        bool is_loop);
/* For what only the host can know: why the code stays with it, or why a call did. */
void ol_record_refuse(OlRecord *record, OlReason reason, uint32_t line);
void ol_record_hand_back(OlRecord *record, OlReason reason);

/* The module must outlive the unit, and the unit every call to it. */
OlUnit *ol_unit_new(OlRecord *record, const OlModule *module, uint32_t function);
void ol_unit_free(OlUnit *unit);
/* Whether the function may read a parameter's incoming value. If not, pass it as foreign. */
bool ol_unit_reads(const OlUnit *unit, uint32_t parameter);

/* How many visits make code hot: calls of a function, or trips round a loop. */
enum { OL_HOT_VISITS = 2000 };
#define OL_REST_FOREVER UINT32_MAX

typedef struct OlCall {
    /* The parameters, then the module's globals. Borrowed for the whole call. Lists among
     * them are changed in place, and only as far as the result or the state says the run got. */
    const OlValue *arguments;
    uint32_t depth_left; /* how many more calls the host could nest */
    /* Called every few milliseconds, with state up to date; false abandons the run, and leaves
     * state as the poll saw it. May be NULL. */
    bool (*poll)(struct OlCall *call);
    /* If set, is asked first: true means that no signal or thread is waiting, so no poll is needed.
     * A run that holds lists never polls. It hands back with INTERRUPT when the host is not idle.
     */
    bool (*idle)(struct OlCall *call);
    void *context;

    /* For a function with checkpoints, else NULL: one value for each parameter, foreign at first.
     * It receives the parameters as of the last `checkpoint` or `leave`, where foreign means "as
     * passed in". The values are the caller's to release. */
    OlValue *state;
    OlValue result; /* the caller's to release */
    /* Even after a success: how many visits to leave to the host before offering the unit another.
     */
    uint32_t rest;
} OlCall;

/* NONE if the device finished the call. Otherwise the host must carry on from state, or from the
 * start, and the reason has been counted. */
OlReason ol_unit_call(OlUnit *unit, OlCall *call);

/* Statistics since the runtime was made: a JSON object, and a table for people. */
bool ol_runtime_write_stats(const OlRuntime *runtime, FILE *out);
void ol_runtime_write_report(const OlRuntime *runtime, FILE *out);
/* Why the native device cannot be used at all, once that is known; else NULL. */
const char *ol_runtime_fault(const OlRuntime *runtime);
/* Whether there are messages about mismatches, and writes them, each once. They end with a command
 * that runs the program again: its words are a script, or -m and a module, its arguments and NULL.
 */
bool ol_runtime_has_mismatches(const OlRuntime *runtime);
void ol_runtime_write_mismatches(OlRuntime *runtime, FILE *out, const char *const *program);

typedef enum {
    OL_STAGE_BYTECODE,
    OL_STAGE_KINDS,
    OL_STAGE_REGION,
    OL_STAGE_LANES,
    OL_STAGE_ASM,
    OL_STAGE_LLVM,
    OL_STAGE_ELF,
    OL_STAGE_COUNT
} OlStage;

extern const char *const ol_stage_names[OL_STAGE_COUNT];

typedef struct {
    OlStage stage;
    bool dot;
    const char *after;    /* a pass's name: print the lane IR as it leaves that pass; or NULL */
    const char *disabled; /* passes to switch off, with commas between; or NULL */
} OlDump;

/* Compiles a function for these arguments (and globals) as far as a stage, and writes that out. */
bool ol_dump(FILE *out, const OlModule *module, uint32_t function, const OlValue *arguments,
             OlDump dump, OlError *error);

#endif
