/* Digits and limbs fall into step after each block. Unrolled over one, every shift is a constant
 * and no branch is left. */
#include "python/integers.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_DIGITS = GMP_LIMB_BITS, BLOCK_LIMBS = PyLong_SHIFT };

/* Writes the limbs that the digits fill, and gives the bits left over. */
[[gnu::always_inline]] static inline mp_limb_t pack(mp_limb_t *limbs, const digit *digits,
                                                    size_t count)
{
    mp_limb_t limb = 0;
#pragma GCC unroll 64
    for (size_t i = 0; i < BLOCK_DIGITS; i++) {
        size_t shift = i * PyLong_SHIFT % GMP_LIMB_BITS;
        if (i == count)
            break;
        limb |= (mp_limb_t)digits[i] << shift;
        if (shift + PyLong_SHIFT >= GMP_LIMB_BITS) {
            *limbs++ = limb;
            limb = (mp_limb_t)digits[i] >> (GMP_LIMB_BITS - shift);
        }
    }
    return limb;
}

[[gnu::always_inline]] static inline void unpack(digit *digits, size_t count,
                                                 const mp_limb_t *limbs, size_t limb_count)
{
#pragma GCC unroll 64
    for (size_t i = 0; i < BLOCK_DIGITS; i++) {
        size_t limb = i * PyLong_SHIFT / GMP_LIMB_BITS, shift = i * PyLong_SHIFT % GMP_LIMB_BITS;
        if (i == count)
            break;
        mp_limb_t window = limbs[limb] >> shift;
        if (shift + PyLong_SHIFT > GMP_LIMB_BITS && limb + 1 < limb_count)
            window |= limbs[limb + 1] << (GMP_LIMB_BITS - shift);
        digits[i] = window & PyLong_MASK;
    }
}

/* Needs room for one limb more than the digits fill. Gives how many are significant. */
static size_t pack_all(mp_limb_t *limbs, const digit *digits, size_t count)
{
    size_t blocks = count / BLOCK_DIGITS, size = count * PyLong_SHIFT / GMP_LIMB_BITS;
    for (size_t i = 0; i < blocks; i++)
        pack(limbs + i * BLOCK_LIMBS, digits + i * BLOCK_DIGITS, BLOCK_DIGITS);
    limbs[size] =
        pack(limbs + blocks * BLOCK_LIMBS, digits + blocks * BLOCK_DIGITS, count % BLOCK_DIGITS);
    return size + (limbs[size] != 0);
}

OlValue ol_value_from_long(PyObject *integer)
{
    Py_ssize_t size;
    const digit *digits = ol_long_digits(integer, &size);
    size_t count = Py_ABS(size), room = count * PyLong_SHIFT / GMP_LIMB_BITS + 1;
    int sign = size < 0 ? -1 : 1;
    OlValue value = {.type = OL_VALUE_FOREIGN};
    mp_limb_t pair[2];
    mpz_t view;
    if (room <= 2) /* it may yet fit a word */
        ol_value_integer(&value,
                         mpz_roinit_n(view, pair, sign * (mp_size_t)pack_all(pair, digits, count)));
    else if (room <= INT32_MAX && ol_value_big(&value, (int32_t)room))
        value.big->size = sign * (int32_t)pack_all(value.big->limbs, digits, count);
    return value;
}

PyObject *ol_big_to_python(const OlBig *big)
{
    size_t limb_count = abs(big->size);
    size_t bits = limb_count * GMP_LIMB_BITS - __builtin_clzll(big->limbs[limb_count - 1]);
    Py_ssize_t count = (Py_ssize_t)((bits + PyLong_SHIFT - 1) / PyLong_SHIFT), size;
    PyObject *object = ol_long_new(big->size < 0 ? -count : count);
    if (!object)
        return NULL;
    digit *digits = ol_long_digits(object, &size);
    const mp_limb_t *limbs = big->limbs;
    for (; limb_count > BLOCK_LIMBS; limb_count -= BLOCK_LIMBS, count -= BLOCK_DIGITS) {
        unpack(digits, BLOCK_DIGITS, limbs, BLOCK_LIMBS);
        digits += BLOCK_DIGITS;
        limbs += BLOCK_LIMBS;
    }
    unpack(digits, count, limbs, limb_count);
    return object;
}

bool ol_longs_are_equal(PyObject *a, PyObject *b)
{
    Py_ssize_t a_size, b_size;
    const digit *a_digits = ol_long_digits(a, &a_size), *b_digits = ol_long_digits(b, &b_size);
    return a_size == b_size && memcmp(a_digits, b_digits, Py_ABS(a_size) * sizeof(digit)) == 0;
}
