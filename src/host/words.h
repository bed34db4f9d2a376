/* The fast path of the VM and the checked evaluator: two words in, a word or a bool out. */
#ifndef OL_HOST_WORDS_H
#define OL_HOST_WORDS_H

#include "host/bytecode.h"

#include <stdckdint.h>

/* False, which is always safe, if it takes the general path to find the answer. */
static inline bool ol_word_operate(OlOp op, int64_t a, int64_t b, OlValue *result)
{
    result->type = OL_VALUE_WORD;
    switch (op) {
    case OL_OP_ADD:
        return !ckd_add(&result->word, a, b);
    case OL_OP_SUB:
        return !ckd_sub(&result->word, a, b);
    case OL_OP_MUL:
        return !ckd_mul(&result->word, a, b);
    case OL_OP_FLOORDIV:
    case OL_OP_MOD:
        if (b <= 0)
            return false;
        /* C rounds towards zero, which is one too high exactly when its remainder is negative. */
        result->word = op == OL_OP_FLOORDIV ? a / b - (a % b < 0) : a % b + (a % b < 0 ? b : 0);
        return true;
    case OL_OP_SHL:
        return b >= 0 && b < 63 && !ckd_mul(&result->word, a, INT64_C(1) << b);
    case OL_OP_SHR:
        result->word = a >> (b & 63);
        return b >= 0 && b < 64;
    case OL_OP_AND:
        result->word = a & b;
        return true;
    case OL_OP_OR:
        result->word = a | b;
        return true;
    case OL_OP_XOR:
        result->word = a ^ b;
        return true;
    case OL_OP_LT:
    case OL_OP_GE:
        *result = ol_value_bool((a < b) == (op == OL_OP_LT));
        return true;
    case OL_OP_GT:
    case OL_OP_LE:
        *result = ol_value_bool((a > b) == (op == OL_OP_GT));
        return true;
    case OL_OP_EQ:
    case OL_OP_NE:
        *result = ol_value_bool((a == b) == (op == OL_OP_EQ));
        return true;
    default:
        return false;
    }
}

#endif
