#include "difftest/report.h"

#include "support/shell.h"

#include <inttypes.h>
#include <string.h>

enum { LINE_WIDTH = 100, MOST_SHOWN = 2000 };

const char *const ol_diff_language_names[OL_DIFF_LANGUAGES] = {"both", "bytecode", "python"};

void ol_tally_add(OlDiffTally *sum, const OlDiffTally *more)
{
    sum->programs += more->programs;
    sum->versions += more->versions;
    sum->compared += more->compared;
    sum->unfinished += more->unfinished;
    sum->host_only += more->host_only;
    sum->lacks_native |= more->lacks_native;
    for (OlReason reason = 0; reason < OL_REASON_COUNT; reason++)
        sum->declines[reason] += more->declines[reason];
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++)
        sum->cells[cell] += more->cells[cell];
}

void ol_report_cases(FILE *out, const char *name, const OlDiffTally *tally)
{
    fprintf(out,
            "%s: %" PRIu64 " cases agree, in %" PRIu64 " versions; %" PRIu64
            " did not finish, and %" PRIu64 " stayed on the host\n",
            name, tally->compared, tally->versions, tally->unfinished, tally->host_only);
}

typedef struct {
    FILE *out;
    const char *heading;
    int column; /* 0 until the heading is written */
} Paragraph;

static void add_word(Paragraph *paragraph, const char *word)
{
    if (!paragraph->column)
        paragraph->column = fprintf(paragraph->out, "%s:", paragraph->heading);
    if (paragraph->column + 1 + strlen(word) > LINE_WIDTH)
        paragraph->column = fprintf(paragraph->out, "\n ") - 1;
    paragraph->column += fprintf(paragraph->out, " %s", word);
}

static void end_paragraph(const Paragraph *paragraph)
{
    fputs(paragraph->column ? "\n" : "", paragraph->out);
}

static bool is_a_regions_own(OlReason reason)
{
    return ol_reason_is_decline(reason) && reason != OL_REASON_ASSUMPTION &&
           reason != OL_REASON_INTERRUPT;
}

static void list_reach(FILE *out, const OlDiffTally *tally, bool reached)
{
    Paragraph cells = {out, reached ? "cells reached" : "cells not reached", 0};
    for (OlCell cell = 0; cell < OL_CELL_COUNT; cell++) {
        if ((tally->cells[cell] > 0) == reached)
            add_word(&cells, ol_cells[cell].name);
    }
    end_paragraph(&cells);
    Paragraph declines = {out, reached ? "declines reached" : "declines not reached", 0};
    for (OlReason reason = OL_REASON_NONE + 1; reason < OL_REASON_COUNT; reason++) {
        if (tally->declines[reason] ? reached : !reached && is_a_regions_own(reason))
            add_word(&declines, ol_reason_name(reason));
    }
    end_paragraph(&declines);
}

void ol_report_reach(FILE *out, const OlDiffTally *tally, bool lists_missed)
{
    list_reach(out, tally, true);
    if (lists_missed)
        list_reach(out, tally, false);
    if (tally->lacks_native)
        fputs("The native device cannot be loaded, and was left out.\n", out);
}

static void write_row(FILE *out, const char *label, const char *text)
{
    fprintf(out, "  %s:%*s %.*s%s\n", label, (int)(sizeof "reference" - 1 - strlen(label)), "",
            MOST_SHOWN, text, strlen(text) > MOST_SHOWN ? "..." : "");
}

static const char *literal_of(OlArena *arena, OlValue value)
{
    OlText *text = ol_text_open(arena);
    ol_value_print(text->file, value);
    return ol_text_close(arena, text);
}

static void write_command(OlArena *arena, FILE *out, const OlRound *round, const uint64_t *program)
{
    const OlDiffOptions *options = round->options;
    fprintf(out, "  reproduce: offlane diff --fuel %" PRId64, options->fuel);
    if (program) {
        fprintf(out, " --random --language %s --seed %" PRIu64 " --first %" PRIu64 " --cases 1\n",
                ol_diff_language_names[round->is_python ? OL_DIFF_PYTHON : OL_DIFF_BYTECODE],
                options->seed, *program);
        return;
    }
    OL_EACH(input, round->inputs) {
        fputs(" --input", out);
        ol_write_shell_word(out, literal_of(arena, *input));
    }
    ol_write_shell_word(out, options->path ?: "FILE");
    ol_write_shell_word(out, round->name);
    fputc('\n', out);
}

void ol_report_finding(OlArena *arena, FILE *out, const OlRound *round, const OlFinding *finding,
                       const uint64_t *program)
{
    const char *stage = ol_diff_stage_names[finding->stage];
    fprintf(out, "mismatch in %s: %s disagrees with %s, which is a bug in Offlane\n", round->name,
            stage, ol_diff_stage_names[finding->oracle]);
    if (finding->cell)
        write_row(out, "cell", finding->cell);
    for (uint32_t i = 0; i <= finding->input; i++)
        write_row(out, i < finding->input ? "earlier" : "input",
                  literal_of(arena, round->inputs.items[i]));
    write_row(out, stage, finding->found);
    write_row(out, ol_diff_stage_names[finding->oracle], finding->expected);
    write_command(arena, out, round, program);
    if (program)
        fprintf(out, "\n%s", round->source);
}

bool ol_diff_show_progress(void *terminal, uint64_t done, uint64_t total)
{
    fputs("\r\033[K", terminal);
    if (done < total)
        fprintf(terminal, "%" PRIu64 " of %" PRIu64 " rounds", done, total);
    fflush(terminal);
    return true;
}
