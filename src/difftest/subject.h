/* A function under test, and its calls on the two hosts and through the runtime. */
#ifndef OL_DIFFTEST_SUBJECT_H
#define OL_DIFFTEST_SUBJECT_H

#include "difftest/diff.h"
#include "offload/runtime.h"

enum { OL_DIFF_DEPTH = 200 }; /* of calls, on every stage */

/* The source is bytecode if there is no host. It unwinds the arena if the function cannot be
 * loaded, which otherwise stays open for as long as the arena. */
const OlDiffSubject *ol_subject_open(OlArena *arena, OlDiffHost *host, const char *source,
                                     const char *name);

static inline const OlFunction *ol_subject_function(const OlDiffSubject *subject)
{
    return subject->module->functions.items[subject->function];
}

uint32_t ol_subject_input_count(const OlDiffSubject *subject);
/* For a tuple of inputs: the parameters' values, then the globals', with lists of their own. */
OlValue *ol_subject_arguments(OlArena *arena, const OlDiffSubject *subject, OlValue input);

typedef struct {
    OlReason reason;
    uint32_t line;
    const char *text; /* with the result, and what the arguments' lists then hold */
    int64_t spent;    /* of the VM's fuel */
} OlCallEnding;

OlCallEnding ol_ending(OlArena *arena, const OlDiffSubject *subject, OlReason reason, uint32_t line,
                       OlValue result, const OlValue *arguments);

OlCallEnding ol_call_on_vm(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                           int64_t fuel);
OlCallEnding ol_call_on_host(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                             int64_t fuel, OlDiffHost *host);
/* A unit with a runtime of its own, which lasts as long as the arena. */
OlUnit *ol_subject_unit(OlArena *arena, const OlDiffSubject *subject, OlOptions options);
/* After a hand-back the VM carries on, from the last checkpoint. */
OlCallEnding ol_call_on_unit(OlArena *arena, const OlDiffSubject *subject, OlValue input,
                             int64_t fuel, OlUnit *unit, OlReason *handed_back);

#endif
