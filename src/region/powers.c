/* Integer powers as products, so that they get ranges, checks and hoisted reciprocals like any. */
#include "region/operators.h"

enum {
    UNROLLED_EXPONENT_BITS = 12,
    /* Above this, GMP's windowed Montgomery loop beats the device's binary one. */
    DEVICE_MODULUS_BITS = 256,
};

/* How a power multiplies: modulo a value or not, with widths guided by a register. */
typedef struct {
    uint32_t modulus, subject;
} Ring;

static uint32_t multiply(OlEmitter *emitter, Ring ring, uint32_t a, uint32_t b)
{
    if (ring.modulus == OL_NONE)
        return ol_emit_guided(emitter, OL_CELL_MUL, (uint32_t[]){a, b}, ring.subject);
    return ol_emit_binary(emitter, OL_CELL_MOD, ol_emit_binary(emitter, OL_CELL_MUL, a, b),
                          ring.modulus);
}

static uint32_t unrolled(OlEmitter *emitter, Ring ring, uint32_t base, mpz_srcptr exponent)
{
    uint32_t result = base;
    for (size_t bit = mpz_sizeinbase(exponent, 2) - 1; bit--;) {
        result = multiply(emitter, ring, result, result);
        if (mpz_tstbit(exponent, bit))
            result = multiply(emitter, ring, result, base);
    }
    return result;
}

/* From the lowest bit up. The last square is skipped, so nothing outgrows the result. */
static uint32_t looped(OlEmitter *emitter, Ring ring, uint32_t one, uint32_t base,
                       uint32_t exponent)
{
    uint32_t head = ol_emit_block(emitter);
    ol_emit_jump(emitter, head, (uint32_t[]){one, base, exponent}, 3);
    emitter->block = head;
    uint32_t result = ol_emit_parameter(emitter, head, OL_INT_SLOT);
    base = ol_emit_parameter(emitter, head, OL_INT_SLOT);
    exponent = ol_emit_parameter(emitter, head, OL_INT_SLOT);
    ol_emit_step(emitter, (OlStep){.kind = OL_STEP_FUEL, .result = OL_NONE}, NULL, 0);

    OlJoin join = {0};
    uint32_t even = ol_emit_if(emitter, ol_emit_with_word(emitter, OL_CELL_AND, exponent, 1));
    OlDatum product = ol_datum_scalar(emitter, OL_TAG_INT, multiply(emitter, ring, result, base));
    ol_join_add(emitter, &join, &product, 1);
    emitter->block = even;
    product = ol_datum_scalar(emitter, OL_TAG_INT, result);
    ol_join_add(emitter, &join, &product, 1);
    result = ol_join_result(emitter, &join).leaves[0];

    uint32_t next[] = {result, base, ol_emit_with_word(emitter, OL_CELL_SHR, exponent, 1)};
    uint32_t done = ol_emit_if(emitter, ol_emit_with_word(emitter, OL_CELL_NE, next[2], 0));
    next[1] = multiply(emitter, ring, base, base);
    for (int i = 0; i < 2; i++)
        next[i] = ol_emit_guided(emitter, OL_CELL_NARROW, &next[i], ring.subject);
    ol_emit_jump(emitter, head, next, 3);
    emitter->block = done;
    return result;
}

static bool is_short(mpz_srcptr exponent, size_t bits)
{
    return exponent && mpz_sgn(exponent) > 0 && mpz_sizeinbase(exponent, 2) <= bits;
}

static uint32_t not_negative(OlEmitter *emitter, uint32_t value)
{
    return ol_emit_binary(emitter, OL_CELL_LE, ol_emit_word(emitter, 0), value);
}

uint32_t ol_lower_power(OlEmitter *emitter, uint32_t base, uint32_t exponent)
{
    Ring ring = {OL_NONE, emitter->site.subject};
    uint32_t one = ol_emit_word(emitter, 1);
    mpz_srcptr known_base = ol_emit_known(emitter, base);
    ol_emit_require(emitter, not_negative(emitter, exponent), OL_REASON_NEGATIVE_POWER);
    if (known_base && mpz_cmp_si(known_base, 2) == 0)
        return ol_emit_guided(emitter, OL_CELL_SHL, (uint32_t[]){one, exponent}, ring.subject);
    if (known_base && mpz_cmp_si(known_base, -1) == 0)
        return ol_emit_select(emitter, ol_emit_binary(emitter, OL_CELL_AND, exponent, one), base,
                              one);
    mpz_srcptr known = ol_emit_known(emitter, exponent);
    return is_short(known, UNROLLED_EXPONENT_BITS) ? unrolled(emitter, ring, base, known)
                                                   : looped(emitter, ring, one, base, exponent);
}

static uint32_t modular(OlEmitter *emitter, Ring ring, uint32_t base, uint32_t exponent)
{
    ol_emit_require(emitter, ol_emit_with_word(emitter, OL_CELL_NE, ring.modulus, 0),
                    OL_REASON_DOMAIN);
    base = ol_emit_binary(emitter, OL_CELL_MOD, base, ring.modulus);
    mpz_srcptr known = ol_emit_known(emitter, exponent);
    if (is_short(known, 3))
        return unrolled(emitter, ring, base, known);
    uint32_t one = ol_emit_binary(emitter, OL_CELL_MOD, ol_emit_word(emitter, 1), ring.modulus);
    return looped(emitter, ring, one, base, exponent);
}

static size_t modulus_bits(const OlEmitter *emitter, Ring ring)
{
    mpz_srcptr known = ol_emit_known(emitter, ring.modulus);
    return known ? mpz_sizeinbase(known, 2)
                 : emitter->draft->observed[emitter->site.function][ring.subject].bits;
}

OlDatum ol_lower_modular_power(OlEmitter *emitter, unsigned modulus_register,
                               const OlDatum *operands)
{
    uint32_t values[3];
    for (int i = 0; i < 3; i++) {
        if (!ol_datum_is_integer(operands[i]))
            return ol_datum_decline(emitter, OL_REASON_TYPE);
        values[i] = operands[i].leaves[0];
    }
    Ring ring = {values[2], modulus_register};
    bool on_device = modulus_bits(emitter, ring) <= DEVICE_MODULUS_BITS ||
                     is_short(ol_emit_known(emitter, values[1]), 3);
    uint32_t for_service = ol_emit_if(emitter, on_device ? not_negative(emitter, values[1])
                                                         : ol_emit_word(emitter, 0));
    OlJoin join = {0};
    if (ol_emit_reachable(emitter)) {
        OlDatum result =
            ol_datum_scalar(emitter, OL_TAG_INT, modular(emitter, ring, values[0], values[1]));
        ol_join_add(emitter, &join, &result, 1);
    }
    emitter->block = for_service;
    if (ol_emit_reachable(emitter)) {
        OlDatum result = ol_datum_scalar(emitter, OL_TAG_INT,
                                         ol_emit_guided(emitter, OL_CELL_POWMOD, values, OL_NONE));
        ol_join_add(emitter, &join, &result, 1);
    }
    return ol_join_result(emitter, &join);
}
