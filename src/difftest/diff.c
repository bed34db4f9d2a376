/* Cuts the work into rounds, and spreads those over threads. A round depends only on the seed and
 * its number, and the failure reported is the one of the lowest number, so runs repeat. */
#include "difftest/report.h"
#include "difftest/specimen.h"
#include "difftest/subject.h"
#include "support/threads.h"

#include <inttypes.h>
#include <pthread.h>

enum {
    ROUND_CASES = 50,
    FUNCTION_CASES = 1000,
    RANDOM_CASES = 10000,
    FUNCTION_FUEL = 200000,
    RANDOM_FUEL = 20000,
    SHAPE_GUESSES = 300,
};

typedef struct {
    FILE *out;
    OlDiffOptions options;
    OlDiffResult *result;
    const char *name;  /* of the function in hand; NULL for random programs */
    bool shares_lists; /* it uses lists of its program, in which two calls at once would meet */

    pthread_mutex_t lock; /* of the rest */
    OlDiffTally tally;
    uint64_t rounds, done;
    uint64_t failed; /* the lowest round with a finding or an error */
    OlError error;
} Campaign;

/* Rounds */

static OlValue given_input(OlArena *arena, const OlDiffSubject *subject, const char *name,
                           const char *literal)
{
    OlValue input = ol_kept_literal(arena, ol_text_format(arena, "(%s)", literal));
    uint32_t wanted = ol_subject_input_count(subject);
    if (wanted == 1 && (input.type != OL_VALUE_TUPLE || input.tuple->count != 1))
        input = ol_kept_sequence(arena, OL_VALUE_TUPLE, &input, 1);
    if (input.type != OL_VALUE_TUPLE || input.tuple->count != wanted)
        ol_arena_fail(arena, OL_ERROR_INPUT, "%s takes %u values, which '%.80s' is not", name,
                      wanted, literal);
    return input;
}

/* Arguments of types that the function can work with: integers, unless it finds fault with them. */
static OlValue guess_input(OlDice *dice, const OlDiffSubject *subject, int64_t fuel)
{
    static const char *const shapes[] = {"3",
                                         "3",
                                         "3",
                                         "3",
                                         "[3, 1, 2, 5]",
                                         "[3, 1, 2, 5]",
                                         "(3, 2)",
                                         "(3, 2, 1)",
                                         "[[1, 2], [3, 1]]"};
    uint32_t count = ol_subject_input_count(subject);
    OlValue *items = OL_NEW(dice->arena, OlValue, count), first = {0};
    for (int guess = 0; guess < SHAPE_GUESSES; guess++) {
        for (uint32_t i = 0; i < count; i++)
            items[i] = ol_kept_literal(dice->arena, guess ? OL_DICE_PICK(dice, shapes) : *shapes);
        OlValue input = ol_kept_sequence(dice->arena, OL_VALUE_TUPLE, items, count);
        OlReason reason = ol_call_on_vm(dice->arena, subject, input, fuel).reason;
        if (reason != OL_REASON_TYPE && (!guess || reason != OL_REASON_INDEX))
            return input;
        first = guess ? first : input;
    }
    return first;
}

static OlSpecimen function_specimen(OlArena *arena, const Campaign *campaign, uint64_t number)
{
    const OlDiffOptions *options = &campaign->options;
    OlRound round = {options, options->source, campaign->name, .is_python = !options->source,
                     .checked = number % 2 == 0};
    const OlDiffSubject *subject =
        ol_subject_open(arena, round.is_python ? options->python : NULL, round.source, round.name);
    for (const char *const *literal = options->inputs; literal && *literal; literal++)
        OL_PUSH(arena, round.inputs, given_input(arena, subject, round.name, *literal));
    OlValueVec examples = round.inputs;
    if (examples.count && number-- == 0)
        return (OlSpecimen){round, NULL};
    OlDice dice = ol_dice(arena, options->seed, number);
    if (!examples.count)
        OL_PUSH(arena, examples, guess_input(&dice, subject, options->fuel));
    round.inputs = (OlValueVec){0};
    OlValue example = examples.items[number % examples.count];
    for (uint32_t i = 0; i < OL_MIN(options->cases - number * ROUND_CASES, ROUND_CASES); i++)
        OL_PUSH(arena, round.inputs, ol_dice_input(&dice, example, i));
    return (OlSpecimen){round, NULL};
}

static OlSpecimen random_specimen(OlArena *arena, const OlDiffOptions *options, uint64_t number)
{
    OlDice dice = ol_dice(arena, options->seed, number);
    OlDiffLanguage language = options->language ?: number % 2 ? OL_DIFF_PYTHON : OL_DIFF_BYTECODE;
    OlSpecimen specimen = {{options, NULL, ol_program_entry,
                            .is_python = language == OL_DIFF_PYTHON, .checked = number / 2 % 2},
                           ol_program_new(&dice, language)};
    for (uint32_t i = 0; i < ROUND_CASES; i++)
        OL_PUSH(arena, specimen.round.inputs, ol_program_input(&dice, i));
    return specimen;
}

static OlSpecimen specimen_of(OlArena *arena, const Campaign *campaign, uint64_t number)
{
    return campaign->name
               ? function_specimen(arena, campaign, number)
               : random_specimen(arena, &campaign->options, campaign->options.first + number);
}

/* Running them */

typedef struct {
    const Campaign *campaign;
    uint64_t number;
    OlDiffTally tally;
    OlDiffStage failed;
} Job;

static void examine_round(OlArena *arena, void *context)
{
    Job *job = context;
    OlSpecimen specimen = specimen_of(arena, job->campaign, job->number);
    OlRound round = ol_specimen_round(arena, &specimen);
    job->tally.programs = !job->campaign->name || job->number == 0;
    job->failed = ol_examine(arena, &round, &job->tally).stage;
}

static bool run_round(void *context, uint64_t number, bool on_callers_thread)
{
    Campaign *campaign = context;
    const OlDiffOptions *options = &campaign->options;
    Job job = {.campaign = campaign, .number = number};
    OlArena arena = {0};
    OlError error = {0};
    bool passed = ol_arena_run(&arena, examine_round, &job, &error) && !job.failed;
    ol_arena_free(&arena);
    uint64_t done = __atomic_add_fetch(&campaign->done, 1, __ATOMIC_RELAXED);
    if (passed && on_callers_thread && options->progress &&
        !options->progress(options->context, done, campaign->rounds))
        passed = ol_fail(&error, OL_ERROR_SYSTEM, "interrupted");
    pthread_mutex_lock(&campaign->lock);
    ol_tally_add(&campaign->tally, &job.tally);
    if (!passed && number < campaign->failed) {
        campaign->failed = number;
        campaign->error = error;
    }
    pthread_mutex_unlock(&campaign->lock);
    return passed;
}

static void report_failure(OlArena *arena, Campaign *campaign)
{
    OlSpecimen specimen = specimen_of(arena, campaign, campaign->failed);
    OlRound round = ol_specimen_round(arena, &specimen);
    OlFinding finding = ol_examine(arena, &round, &(OlDiffTally){0});
    if (!finding.stage)
        ol_arena_fail(arena, OL_ERROR_INTERNAL, "round %" PRIu64 " has a mismatch only at times",
                      campaign->failed);
    if (!campaign->options.leaves_unshrunk) {
        ol_specimen_shrink(arena, &specimen, finding);
        round = ol_specimen_round(arena, &specimen);
        round.locates = true;
        finding = ol_examine(arena, &round, &(OlDiffTally){0});
    }
    uint64_t program = campaign->options.first + campaign->failed;
    ol_report_finding(arena, campaign->out, &round, &finding, campaign->name ? NULL : &program);
    campaign->result->failed = finding.stage;
}

static void find_shared_lists(OlArena *arena, void *context)
{
    Campaign *campaign = context;
    const OlDiffSubject *subject =
        ol_subject_open(arena, campaign->options.python, NULL, campaign->name);
    for (uint32_t i = 0; i < subject->module->globals.count; i++)
        campaign->shares_lists |= ol_value_holds_list(subject->globals[i]);
}

/* False after a mismatch. */
static bool run_rounds(OlArena *arena, Campaign *campaign)
{
    const OlDiffOptions *options = &campaign->options;
    campaign->rounds = options->cases / ROUND_CASES + (options->cases % ROUND_CASES != 0) +
                       (options->inputs && *options->inputs);
    campaign->tally = (OlDiffTally){0};
    campaign->done = 0;
    campaign->failed = UINT64_MAX;
    campaign->shares_lists = false;
    if (campaign->name && !options->source)
        ol_arena_run(arena, find_shared_lists, campaign, &(OlError){0});
    unsigned threads = campaign->shares_lists ? 1 : options->threads;
    OlJobs jobs = {campaign->rounds, threads, run_round, campaign};
    ol_jobs_run(&jobs, &campaign->error);
    if (options->progress)
        options->progress(options->context, campaign->rounds, campaign->rounds);
    if (campaign->name && campaign->error.status == OL_ERROR_LIMIT) {
        fprintf(campaign->out, "%s\n", campaign->error.message);
        campaign->error = (OlError){0};
        return true;
    }
    if (campaign->error.status)
        ol_arena_raise(arena, &campaign->error);
    ol_tally_add(&campaign->result->tally, &campaign->tally);
    if (campaign->failed != UINT64_MAX) {
        report_failure(arena, campaign);
        return false;
    }
    ol_report_cases(campaign->out,
                    campaign->name
                        ?: ol_text_format(arena, "%" PRIu64 " programs", campaign->tally.programs),
                    &campaign->tally);
    return true;
}

static const char *const *function_names(OlArena *arena, const OlDiffOptions *options)
{
    if (options->names)
        return options->names;
    const OlModule *module = ol_subject_open(arena, NULL, options->source, NULL)->module;
    const char **names = OL_NEW(arena, const char *, module->functions.count + 1);
    for (uint32_t i = 0; i < module->functions.count; i++)
        names[i] = module->functions.items[i]->name;
    return names;
}

static void run_campaign(OlArena *arena, void *context)
{
    Campaign *campaign = context;
    OlDiffOptions *options = &campaign->options;
    bool is_random = !options->names && !options->source;
    if (!options->python && !options->source && (!is_random || options->language == OL_DIFF_PYTHON))
        ol_arena_fail(arena, OL_ERROR_INPUT, "Python code needs Python as a host");
    if (!options->python)
        options->language = OL_DIFF_BYTECODE;
    options->fuel = options->fuel ?: is_random ? RANDOM_FUEL : FUNCTION_FUEL;
    if (!options->cases && !(options->inputs && *options->inputs))
        options->cases = is_random ? RANDOM_CASES : FUNCTION_CASES;
    if (is_random && !run_rounds(arena, campaign))
        return;
    if (!is_random) {
        for (const char *const *name = function_names(arena, options); *name; name++) {
            campaign->name = *name;
            if (!run_rounds(arena, campaign))
                return;
        }
    }
    ol_report_reach(campaign->out, &campaign->result->tally, is_random);
}

bool ol_diff(FILE *out, const OlDiffOptions *options, OlDiffResult *result, OlError *error)
{
    Campaign campaign = {out, *options, result, .lock = PTHREAD_MUTEX_INITIALIZER};
    OlArena arena = {0};
    *result = (OlDiffResult){0};
    bool done = ol_arena_run(&arena, run_campaign, &campaign, error);
    ol_arena_free(&arena);
    return done;
}
