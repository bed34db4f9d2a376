/* Making, freeing, comparing and printing values. */
#include "host/value.h"

#include "host/list.h"
#include "support/vec.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool ol_value_big(OlValue *value, int32_t size)
{
    OlBig *big = malloc(sizeof *big + abs(size) * sizeof *big->limbs);
    if (!big)
        return false;
    big->references = 1;
    big->size = size;
    *value = (OlValue){.type = OL_VALUE_BIG, .big = big};
    return true;
}

bool ol_value_integer(OlValue *value, mpz_srcptr integer)
{
    if (mpz_fits_slong_p(integer)) {
        *value = ol_value_word(mpz_get_si(integer));
        return true;
    }
    if (!ol_value_big(value, mpz_sgn(integer) * (int32_t)mpz_size(integer)))
        return false;
    mpn_copyi(value->big->limbs, mpz_limbs_read(integer), mpz_size(integer));
    return true;
}

bool ol_value_tuple(OlValue *value, uint32_t count)
{
    OlTuple *tuple = calloc(1, sizeof *tuple + count * sizeof *tuple->items);
    if (!tuple)
        return false;
    tuple->references = 1;
    tuple->count = count;
    *value = (OlValue){.type = OL_VALUE_TUPLE, .tuple = tuple};
    return true;
}

uint32_t ol_value_depth(OlValue value)
{
    if (value.type != OL_VALUE_TUPLE)
        return 0;
    OlTuple *tuple = value.tuple;
    if (tuple->depth == 0) {
        uint32_t deepest = 0;
        for (uint32_t i = 0; i < tuple->count; i++) {
            uint32_t depth = ol_value_depth(tuple->items[i]);
            deepest = OL_MAX(deepest, depth);
            tuple->holds_list |= ol_value_holds_list(tuple->items[i]);
        }
        tuple->depth = deepest + 1;
    }
    return tuple->depth;
}

bool ol_value_holds_list(OlValue value)
{
    return ol_value_depth(value) ? value.tuple->holds_list : value.type == OL_VALUE_LIST;
}

void ol_value_release_object(OlValue value)
{
    if (value.type == OL_VALUE_BIG) {
        if (--value.big->references == 0)
            free(value.big);
    } else if (value.type == OL_VALUE_LIST) {
        if (--value.list->references == 0)
            ol_list_free(value.list);
    } else if (--value.tuple->references == 0) {
        for (uint32_t i = 0; i < value.tuple->count; i++)
            ol_value_release(value.tuple->items[i]);
        free(value.tuple);
    }
}

mpz_srcptr ol_value_view(OlValue value, OlIntegerView *view)
{
    if (value.type == OL_VALUE_BIG)
        return mpz_roinit_n(view->integer, value.big->limbs, value.big->size);
    view->limb = value.word < 0 ? -(uint64_t)value.word : (uint64_t)value.word;
    return mpz_roinit_n(view->integer, &view->limb, value.word < 0 ? -1 : 1);
}

static bool same_items(OlValue a, OlValue b)
{
    for (size_t i = 0; i < ol_sequence_count(a); i++)
        if (!ol_value_same(ol_sequence_get(a, i), ol_sequence_get(b, i)))
            return false;
    return true;
}

bool ol_value_same(OlValue a, OlValue b)
{
    if (a.type != b.type)
        return false;
    switch (a.type) {
    case OL_VALUE_BOOL:
    case OL_VALUE_WORD:
        return a.word == b.word;
    case OL_VALUE_FLOAT:
        return a.word == b.word || (isnan(a.real) && isnan(b.real));
    case OL_VALUE_BIG:
        return a.big->size == b.big->size &&
               mpn_cmp(a.big->limbs, b.big->limbs, abs(a.big->size)) == 0;
    case OL_VALUE_TUPLE:
    case OL_VALUE_LIST:
        return a.references == b.references ||
               (ol_sequence_count(a) == ol_sequence_count(b) && same_items(a, b));
    default:
        return true;
    }
}

/* significand * 10^exponent. Its text has no decimal point, so no locale can change it. */
typedef struct {
    uint64_t significand;
    int exponent;
} Decimal;

static bool reads_back(Decimal decimal, double real)
{
    char text[40];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.significand, decimal.exponent);
    return strtod(text, NULL) == real;
}

/* The fewest digits that read back as a finite real >= 0. Below a power of two the floats are twice
 * as dense, so the nearest decimal of some length can miss where the next one up does not. */
static Decimal shortest_decimal(double real)
{
    for (int decimals = 0;; decimals++) {
        char text[40];
        snprintf(text, sizeof text, "%.*e", decimals, real);
        const char *mark = strrchr(text, 'e');
        Decimal decimal = {0, (int)strtol(mark + 1, NULL, 10) - decimals};
        for (const char *c = text; c < mark; c++)
            if (*c >= '0' && *c <= '9')
                decimal.significand = 10 * decimal.significand + (*c - '0');
        if (decimals == 16 || reads_back(decimal, real))
            return decimal;
        decimal.significand++;
        if (reads_back(decimal, real))
            return decimal;
    }
}

static void print_float(FILE *out, double real)
{
    static const char zeros[] = "0000000000000000";
    if (signbit(real) && !isnan(real))
        fputc('-', out);
    if (!isfinite(real)) {
        fputs(isnan(real) ? "nan" : "inf", out);
        return;
    }
    Decimal decimal = shortest_decimal(fabs(real));
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.significand);
    int point = count + decimal.exponent;
    if (point < -3 || point > 16)
        fprintf(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
    else if (point <= 0)
        fprintf(out, "0.%.*s%s", -point, zeros, digits);
    else if (point >= count)
        fprintf(out, "%s%.*s.0", digits, point - count, zeros);
    else
        fprintf(out, "%.*s.%s", point, digits, digits + point);
}

static void print_sequence(FILE *out, OlValue sequence)
{
    bool is_list = sequence.type == OL_VALUE_LIST;
    size_t count = ol_sequence_count(sequence);
    fputc(is_list ? '[' : '(', out);
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", out);
        ol_value_print(out, ol_sequence_get(sequence, i));
    }
    fputs(is_list ? "]" : count == 1 ? ",)" : ")", out);
}

void ol_value_print(FILE *out, OlValue value)
{
    OlIntegerView view;
    switch (value.type) {
    case OL_VALUE_UNBOUND:
        fputs("<unbound>", out);
        break;
    case OL_VALUE_FOREIGN:
        fputs("<foreign>", out);
        break;
    case OL_VALUE_NONE:
        fputs("None", out);
        break;
    case OL_VALUE_BOOL:
        fputs(value.word ? "True" : "False", out);
        break;
    case OL_VALUE_WORD:
    case OL_VALUE_BIG:
        mpz_out_str(out, 10, ol_value_view(value, &view));
        break;
    case OL_VALUE_FLOAT:
        print_float(out, value.real);
        break;
    case OL_VALUE_LIST:
    case OL_VALUE_TUPLE:
        print_sequence(out, value);
        break;
    }
}
