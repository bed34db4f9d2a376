/* `offlane sim --cases`: bare code run from states given as JSON, one case to a line.
 *
 * A case may use any address. The lowest are a flat window, which devices reach directly; any
 * other doubleword is made when it is first touched, and kept in a tree. */
#include "cli/commands.h"
#include "cli/images.h"
#include "cli/sim.h"
#include "support/scanner.h"

#include <inttypes.h>
#include <jansson.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_WORDS = 1 << 15, MAX_FAR_WORDS = 1 << 20 };

typedef struct {
    uint64_t address, value;
} FarWord;

typedef struct {
    const OlSimOptions *options;
    OlToken line;
    uint32_t line_number;
    json_t *given, *result;
    OlSvState state;
    uint64_t *window;
    void *far_words;
    size_t far_count;
} Case;

static int compare_addresses(const void *left, const void *right)
{
    uint64_t a = ((const FarWord *)left)->address, b = ((const FarWord *)right)->address;
    return (a > b) - (a < b);
}

static uint8_t *find_byte(void *context, uint64_t address)
{
    Case *job = context;
    if (address / 8 < WINDOW_WORDS)
        return (uint8_t *)job->window + address;
    FarWord key = {.address = address / 8 * 8};
    FarWord **found = tfind(&key, &job->far_words, compare_addresses);
    if (!found) {
        FarWord *made = job->far_count++ < MAX_FAR_WORDS ? malloc(sizeof *made) : NULL;
        if (!made)
            return NULL;
        *made = key;
        found = tsearch(made, &job->far_words, compare_addresses);
        if (!found) {
            free(made);
            return NULL;
        }
    }
    return (uint8_t *)&(*found)->value + address % 8;
}

static uint64_t read_value(OlArena *arena, const char *key, const json_t *given)
{
    uint64_t value = json_integer_value(given);
    if (!json_is_integer(given) &&
        !(json_is_string(given) && ol_parse_value(json_string_value(given), &value)))
        ol_arena_fail(arena, OL_ERROR_INPUT,
                      "\"%s\" needs an integer, or a string such as \"0xff\"", key);
    return value;
}

static void read_doubleword(OlArena *arena, Case *job, const char *key, uint64_t value)
{
    uint64_t address;
    if (!ol_parse_value(key, &address) || address % 8)
        ol_arena_fail(arena, OL_ERROR_INPUT, "\"%s\" is not an address that is a multiple of 8",
                      key);
    uint8_t *bytes = find_byte(job, address);
    if (!bytes)
        ol_arena_fail(arena, OL_ERROR_LIMIT, "\"mem\" has more than %d doublewords", MAX_FAR_WORDS);
    memcpy(bytes, &value, sizeof value);
}

static void read_register(OlArena *arena, Case *job, const char *name, const char *number,
                          uint64_t value)
{
    const char *fault = ol_set_register(&job->state, name, number, value);
    if (fault)
        ol_arena_fail(arena, OL_ERROR_INPUT, "%s%s: %s", name, number, fault);
}

static void read_state(OlArena *arena, Case *job, json_t *state)
{
    const char *name, *key;
    json_t *part, *item;
    json_object_foreach(state, name, part)
    {
        bool is_memory = strcmp(name, "mem") == 0;
        const char *file = strcmp(name, "gpr") == 0   ? "r"
                           : strcmp(name, "fpr") == 0 ? "f"
                           : strcmp(name, "cr") == 0  ? "cr"
                                                      : NULL;
        if (!file && !is_memory)
            read_register(arena, job, name, "", read_value(arena, name, part));
        else if (!json_is_object(part))
            ol_arena_fail(arena, OL_ERROR_INPUT, "\"%s\" must be an object", name);
        json_object_foreach(part, key, item)
        {
            if (is_memory)
                read_doubleword(arena, job, key, read_value(arena, key, item));
            else
                read_register(arena, job, file, key, read_value(arena, key, item));
        }
    }
}

static OlImage *read_code(OlArena *arena, const json_t *words)
{
    OlImage *image = ol_image_new(arena);
    for (size_t k = 0; k < json_array_size(words); k++) {
        const json_t *text = json_array_get(words, k);
        uint32_t word;
        if (!ol_parse_word(json_string_value(text), json_string_length(text), &word))
            ol_arena_fail(arena, OL_ERROR_INPUT, "words[%zu] is not a string of up to 8 hex digits",
                          k);
        OL_PUSH(arena, image->code, word);
    }
    return image;
}

static json_t *hex(uint64_t value)
{
    return json_sprintf("0x%" PRIx64, value);
}

static void put(json_t *map, const char *key_format, uint64_t key, json_t *value)
{
    char text[24];
    snprintf(text, sizeof text, key_format, key);
    json_object_set_new(map, text, value);
}

static json_t *register_map(const uint64_t *registers)
{
    json_t *map = json_object();
    for (int k = 0; k < OL_SV_REGISTERS; k++)
        if (registers[k])
            put(map, "%" PRIu64, k, hex(registers[k]));
    return map;
}

static json_t *field_map(const uint8_t *fields)
{
    json_t *map = json_object();
    for (int k = 0; k < OL_SV_REGISTERS; k++)
        if (fields[k])
            put(map, "%" PRIu64, k, json_integer(fields[k]));
    return map;
}

static void put_far_word(const void *node, VISIT visit, void *map)
{
    const FarWord *word = *(FarWord *const *)node;
    if ((visit == postorder || visit == leaf) && word->value)
        put(map, "0x%" PRIx64, word->address, hex(word->value));
}

static json_t *memory_map(const Case *job)
{
    json_t *map = json_object();
    for (int k = 0; k < WINDOW_WORDS; k++)
        if (job->window[k])
            put(map, "0x%" PRIx64, 8 * k, hex(job->window[k]));
    twalk_r(job->far_words, put_far_word, map);
    return map;
}

/* Some parts of the state are printed only where the case uses them. */
static json_t *if_used(const json_t *first_state, const char *key, bool nonzero, json_t *value)
{
    if (nonzero || json_object_size(value) || json_object_get(first_state, key))
        return value;
    json_decref(value);
    return NULL;
}

static json_t *final_state(const Case *job, const json_t *first, OlStop stop)
{
    const OlSvState *state = &job->state;
    return json_pack("{so so* si si si so si si so* so* ss*}", "gpr", register_map(state->gpr),
                     "fpr", if_used(first, "fpr", false, register_map(state->fpr)), "ca", state->ca,
                     "ov", state->ov, "so", state->so, "cr", field_map(state->cr), "vl", state->vl,
                     "maxvl", state->maxvl, "ctr",
                     if_used(first, "ctr", state->ctr, hex(state->ctr)), "mem",
                     if_used(first, "mem", false, memory_map(job)), "trap",
                     stop.kind == OL_STOP_RETURNED ? NULL : ol_stop_text(stop.kind));
}

static void run_case(OlArena *arena, void *context)
{
    Case *job = context;
    json_error_t fault;
    json_t *words, *first;
    job->given = json_loadb(job->line.text, job->line.length, JSON_REJECT_DUPLICATES, &fault);
    if (!job->given) {
        OlError error;
        ol_fail_at(&error, job->line_number, OL_MAX(fault.column, 1), "%s", fault.text);
        ol_arena_raise(arena, &error);
    }
    if (json_unpack(job->given, "{so so}", "words", &words, "in", &first) ||
        !json_is_array(words) || !json_is_object(first))
        ol_arena_fail(arena, OL_ERROR_INPUT, "a case needs a list \"words\" and an object \"in\"");
    job->window = OL_NEW(arena, uint64_t, WINDOW_WORDS);
    read_state(arena, job, first);
    OlBareCode code = ol_bare_load(arena, read_code(arena, words), job->options);
    OlSvSpace space = {.bytes = (uint8_t *)job->window,
                       .size = 8 * WINDOW_WORDS,
                       .find_byte = find_byte,
                       .context = job};
    OlStop stop = ol_bare_run(&code, &job->state, &space);
    job->result = final_state(job, first, stop);
    if (!job->result)
        ol_arena_fail(arena, OL_ERROR_MEMORY, "out of memory");
    if (stop.kind != OL_STOP_RETURNED)
        ol_arena_fail(arena, OL_ERROR_INPUT, "trap: %s at 0x%" PRIx64, ol_stop_text(stop.kind),
                      job->state.pc);
}

/* Every case prints a line, so that the output stays in step with the input. */
static bool run_and_print(const char *path, Case *job)
{
    OlArena arena = {0};
    OlError error;
    bool ran = ol_arena_run(&arena, run_case, job, &error);
    if (!ran) {
        error.line = job->line_number;
        error.column = OL_MAX(error.column, 1);
        ol_complain_of(path, &error);
        if (!job->result)
            job->result = json_pack("{so?}", "error", json_string(error.message));
    }
    json_dumpf(job->result, stdout, JSON_COMPACT);
    putchar('\n');
    json_decref(job->result);
    json_decref(job->given);
    tdestroy(job->far_words, free);
    ol_arena_free(&arena);
    return ran;
}

int ol_run_cases(const char *path, const OlSimOptions *options)
{
    size_t length;
    char *text = ol_read_input(path, &length);
    if (!text)
        return OL_EXIT_FAILURE;
    OlScanner lines = ol_scan_open(NULL, text, length);
    int status = ol_scan_next_line(&lines) ? 0 : ol_complain("%s has no cases", path);
    while (ol_scan_next_line(&lines)) {
        ol_scan_skip_line(&lines);
        Case job = {
            options, {lines.line_start, lines.at - lines.line_start}, .line_number = lines.line};
        if (!run_and_print(path, &job))
            status = OL_EXIT_FAILURE;
    }
    free(text);
    return status;
}
