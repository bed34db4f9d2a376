/* A new construct needs only a row here. In the texts of a rule:
 *
 *   $0 to $4   an operand. In bytecode its code goes before the first line that names it.
 *   #a         a variable; #* is all that the function has used, with commas between
 *   @g         a function
 *   \n, \t     in Python: a new line, and one more level for the rest of the line
 *   ;          in bytecode: a new line. A single word is an operand with no code.
 *   $a to $z   in bytecode: a register or label of this node's own. $r is its result.
 *   $X, $Y     in bytecode: the enclosing loop's $x, its exit, and $y, its next trip */
#include "difftest/grammar.h"

static OlValue draw_integer(OlDice *dice)
{
    return ol_dice_integer(dice, ol_dice_chance(dice, 35) ? 5 : ol_dice_width(dice));
}

static OlValue draw_count(OlDice *dice)
{
    static const int64_t counts[] = {1, 2, 7, 8, 31, 32, 33, 63, 64, 65};
    return ol_value_word(ol_dice_chance(dice, 50) ? OL_DICE_PICK(dice, counts)
                                                  : 1 + ol_dice_below(dice, ol_dice_width(dice)));
}

static OlValue draw_few(OlDice *dice)
{
    return ol_value_word(2 + ol_dice_below(dice, ol_dice_chance(dice, 80) ? 4 : 12));
}

const OlSort *ol_sort(char letter)
{
    static const OlSort sorts[] = {
        {'i', OL_EXPRESSION, 1, NULL},  /* an integer */
        {'w', OL_EXPRESSION, 99, NULL}, /* one within the program's widths */
        {'v', OL_EXPRESSION, 99, NULL}, /* one that is just read */
        {'z', OL_EXPRESSION, 99, NULL}, /* a divisor */
        {'s', OL_EXPRESSION, 99, NULL}, /* a shift count */
        {'n', OL_EXPRESSION, 99, NULL}, /* a small count */
        {'f', OL_EXPRESSION, 1, NULL},  /* a float */
        {'g', OL_EXPRESSION, 99, NULL}, /* a float or an integer */
        {'b', OL_EXPRESSION, 1, NULL},  /* a bool */
        {'c', OL_EXPRESSION, 99, NULL}, /* a condition */
        {'a', OL_EXPRESSION, 1, NULL},  /* anything */
        {'t', OL_EXPRESSION, 1, NULL},  /* a tuple of three integers */
        {'l', OL_EXPRESSION, 1, NULL},  /* a list of integers */
        {'x', OL_EXPRESSION, 99, NULL}, /* an index into a list */
        {'r', OL_EXPRESSION, 99, NULL}, /* the entry's result */
        {'k', OL_EXPRESSION, 0, draw_integer},
        {'m', OL_EXPRESSION, 0, ol_dice_modulus},
        {'M', OL_EXPRESSION, 0, ol_dice_mask},
        {'C', OL_EXPRESSION, 0, draw_count},
        {'q', OL_EXPRESSION, 0, draw_few},
        {'F', OL_EXPRESSION, 0, ol_dice_float},
        {'I', OL_FIXED, 0, NULL}, /* an integer variable */
        {'J', OL_FIXED, 0, NULL}, /* a loop's variable */
        {'L', OL_FIXED, 0, NULL}, /* a list variable */
        {'S', OL_STATEMENT, 5, NULL},
        {'B', OL_STATEMENT, 8, NULL},  /* a block */
        {'O', OL_STATEMENT, 99, NULL}, /* a loop's body */
        {'E', OL_FIXED, 99, NULL},     /* the entry's body */
        {'H', OL_FIXED, 99, NULL},     /* a helper's */
    };
    const OlSort *sort = sorts;
    while (sort->letter != letter && sort + 1 < sorts + OL_COUNT(sorts))
        sort++;
    return sort;
}

const OlVariable ol_variables[OL_VARIABLE_COUNT] = {
    {'a', "1", "1"},
    {'b', "2", "2"},
    {'c', "3", "3"},
    {'d', "0", "0"},
    {'i', "0", "0"},
    {'j', "0", "0"},
    {'n', "3", "3"}, /* counts down, in a recursion or a loop with checkpoints */
    {'p', "True", "True"},
    {'x', "0.5", "0.5"},
    {'y', "-2.0", "-2.0"},
    {'m', "0", "0"}, /* takes any kind */
    {'t', "(1, 2, 3)", "(1, 2, 3)"},
    {'v', "[1, 2, 3]", "list 1, 2, 3"},
    {'w', "[0, 5]", "list 0, 5"},
    {'s', "[True, False]", "list True, False"},
    {'e', "[(1, 0.5)]", "list (1, 0.5)"},
    {'u', NULL, "unbind"},
};

const OlGrammarFunction ol_grammar_functions[OL_FUNCTION_COUNT] = {
    {'f', 'E', NULL, OL_IN_ENTRY},
    {'g', 'H', "abn", OL_IN_RECURSIVE},
    {'h', 'H', "av", 0},
};

enum {
    FLOATS = OL_WITH_FLOATS,
    UNIONS = OL_WITH_UNIONS,
    TUPLES = OL_WITH_TUPLES,
    LISTS = OL_WITH_LISTS,
    CALLS = OL_WITH_CALLS | OL_IN_ENTRY,
    GROWTH = OL_WITH_GROWTH,
    RISKS = OL_WITH_RISKS,
    ENDS = OL_ENDS,
};

/* The last columns of the commonest rows. */
#define SAME(text) text, text
#define INFIX(symbol, op) "($0 " symbol " $1)", "$r = " op " $0, $1"
#define PREFIX(python, op) python "($0)", "$r = " op " $0"
#define SIGN(symbol, op) "(" symbol "$0)", "$r = " op " $0"
#define PAIR(python, op) python "($0, $1)", "$r = " op " $0, $1"
#define UPDATE(symbol, op) "$0 " symbol "= $1", "$0 = " op " $0, $1"
#define ASSIGN(variable) variable " = $0", variable " = move $0"
#define CHOICE \
    "($1 if $0 else $2)", "branch $0, $a, $b;$a:;$r = move $1;jump $c;$b:;$r = move $2;$c:"
#define AND "($0 and $1)", "$r = move $0;branch $r, $a, $b;$a:;$r = move $1;$b:"
#define OR "($0 or $1)", "$r = move $0;branch $r, $b, $a;$a:;$r = move $1;$b:"
#define WHEN(python, bytecode) "if $0:\n\t" python, "branch $0, $a, $b;$a:;" bytecode ";$b:"
#define COMPARISONS(sort, weight, needs, operands)          \
    {sort, weight, needs, operands, INFIX("<", "lt")},      \
        {sort, weight, needs, operands, INFIX("<=", "le")}, \
        {sort, weight, needs, operands, INFIX(">", "gt")},  \
        {sort, weight, needs, operands, INFIX(">=", "ge")}, \
        {sort, weight, needs, operands, INFIX("==", "eq")}, \
    {                                                       \
        sort, weight, needs, operands, INFIX("!=", "ne")    \
    }

const OlGrammarRule ol_grammar[] = {
    {'S', 0, ENDS, "", "pass", ";"},

    /* Variables */
    {'I', 3, ENDS, "", SAME("#a")},
    {'I', 3, ENDS, "", SAME("#b")},
    {'I', 2, ENDS, "", SAME("#c")},
    {'I', 1, ENDS, "", SAME("#d")},
    {'J', 2, ENDS, "", SAME("#i")},
    {'J', 1, ENDS, "", SAME("#j")},
    {'L', 2, ENDS, "", SAME("#v")},
    {'L', 1, ENDS, "", SAME("#w")},
    {'v', 20, ENDS, "I", SAME("$0")},
    {'v', 6, ENDS | OL_IN_LOOP, "J", SAME("$0")},
    {'v', 1, ENDS, "", "G", "$r = global G"},

    /* Integers. Runs reach both ends of a narrow range, which shows a bound that is off by one. */
    {'i', 24, ENDS, "v", SAME("$0")},
    {'i', 7, ENDS, "k", SAME("$0")},
    {'i', 2, ENDS, "vqk", "($0 % $1 + $2)", "$a = mod $0, $1;$r = add $a, $2"},
    {'i', 2, ENDS, "kv", "($0 - ($1 & 1))", "$a = and $1, 1;$r = sub $0, $a"},
    {'i', 1, ENDS, "vkk", "($1 if $0 & 2 else $2)",
     "$d = and $0, 2;branch $d, $a, $b;$a:;$r = move $1;jump $c;$b:;$r = move $2;$c:"},
    {'i', 12, 0, "ii", INFIX("+", "add")},
    {'i', 12, 0, "ii", INFIX("-", "sub")},
    {'i', 12, 0, "ii", INFIX("*", "mul")},
    {'i', 2, 0, "v", "($0 * $0)", "$r = mul $0, $0"},
    {'i', 3, 0, "iii", "($0 - $1 * $2)", "$a = mul $1, $2;$r = sub $0, $a"},
    {'i', 7, 0, "iz", INFIX("//", "floordiv")},
    {'i', 7, 0, "iz", INFIX("%", "mod")},
    {'i', 2, 0, "iz", NULL, "$r = truncdiv $0, $1"},
    {'i', 2, 0, "iz", NULL, "$r = truncmod $0, $1"},
    {'i', 2, 0, "iz", "divmod($0, $1)[0]", NULL},
    {'i', 4, 0, "ii", INFIX("&", "and")},
    {'i', 4, 0, "ii", INFIX("|", "or")},
    {'i', 4, 0, "ii", INFIX("^", "xor")},
    {'i', 5, 0, "is", INFIX("<<", "shl")},
    {'i', 5, 0, "is", INFIX(">>", "shr")},
    {'i', 1, 0, "iv", "($0 >> abs($1))", "$a = abs $1;$r = shr $0, $a"},
    {'i', 2, 0, "i", SIGN("-", "neg")},
    {'i', 1, 0, "i", SIGN("+", "pos")},
    {'i', 2, 0, "i", SIGN("~", "invert")},
    {'i', 3, 0, "i", PREFIX("abs", "abs")},
    {'i', 2, 0, "ii", PAIR("min", "min")},
    {'i', 2, 0, "ii", PAIR("max", "max")},
    {'i', 1, 0, "iki", "max($0, $1, $2)", NULL},
    {'i', 2, 0, "ii", PAIR("gcd", "gcd")},
    {'i', 1, 0, "i", "isqrt(abs($0))", "$a = abs $0;$r = isqrt $a"},
    {'i', 1, RISKS, "i", PREFIX("math.isqrt", "isqrt")},
    {'i', 2, 0, "i", "($0).bit_length()", "$r = bit_length $0"},
    {'i', 2, 0, "i", "($0).bit_count()", "$r = bit_count $0"},
    {'i', 1, GROWTH, "vv", "(($0 << 13500) // (($1 | 1) << 6500) >> 6990)",
     "$a = shl $0, 13500;$b = or $1, 1;$c = shl $b, 6500;$d = floordiv $a, $c;$r = shr $d, 6990"},
    {'i', 2, 0, "wn", INFIX("**", "pow")},
    {'i', 2, 0, "inz", "pow($0, $1, $2)", "$r = powmod $0, $1, $2"},
    {'i', 1, 0, "ivz", "pow($0, $1 & 0x1FF, $2)", "$a = and $1, 0x1FF;$r = powmod $0, $a, $2"},
    {'i', 1, 0, "iz", "pow($0, -1, $1)", "$r = powmod $0, -1, $1"},
    {'i', 1, RISKS, "ivi", "pow($0, $1, $2)", "$r = powmod $0, $1, $2"},
    {'i', 5, 0, "cii", CHOICE},
    {'i', 1, 0, "ii", AND},
    {'i', 1, 0, "ii", OR},
    {'i', 2, 0, "b", PREFIX("int", "int")},
    {'i', 1, 0, "b", NULL, "$r = index $0"},
    {'i', 2, 0, "bi", INFIX("+", "add")},
    {'i', 1, 0, "Iw", "($0 := $1)", NULL},
    {'i', 6, 0, "w", SAME("$0")},
    {'i', 4, FLOATS, "f", PREFIX("int", "int")},
    {'i', 2, FLOATS, "f", PREFIX("math.floor", "floor")},
    {'i', 2, FLOATS, "f", PREFIX("math.ceil", "ceil")},
    {'i', 4, UNIONS, "a", "int($0 or 0)",
     "$a = move $0;branch $a, $c, $b;$b:;$a = move 0;$c:;$r = int $a"},
    {'i', 6, TUPLES, "ti", "$0[$1 % 6 - 3]", "$a = mod $1, 6;$b = sub $a, 3;$r = item $0, $b"},
    {'i', 3, TUPLES, "t", "$0[1]", "$r = item $0, 1"},
    {'i', 2, TUPLES | RISKS, "tn", "$0[$1]", "$r = item $0, $1"},
    {'i', 1, TUPLES, "t", PREFIX("len", "len")},
    {'i', 1, TUPLES, "t", "max($0)", NULL},
    {'i', 8, LISTS | ENDS, "Lx", "$0[$1]", "$r = item $0, $1"},
    {'i', 8, LISTS, "Li", "$0[$1 % len($0)]", "$a = len $0;$b = mod $1, $a;$r = item $0, $b"},
    {'i', 3, LISTS, "l", PREFIX("len", "len")},
    {'i', 2, LISTS, "L", "$0.pop()", "$r = pop $0"},
    {'i', 2, LISTS | TUPLES, "x", "#e[$0][0]", "$a = item #e, $0;$r = item $a, 0"},
    {'i', 10, CALLS, "wwn", "@g($0, $1, $2)", "$r = call @g($0, $1, $2)"},
    {'i', 3, CALLS, "ww", "@g(b=$0, a=$1)", NULL},
    {'i', 1, CALLS | RISKS, "wws", "@g($0, $1, $2)", "$r = call @g($0, $1, $2)"},
    {'i', 10, CALLS | LISTS, "wl", "@h($0, $1)", "$r = call @h($0, $1)"},

    {'w', 6, ENDS, "im", INFIX("%", "mod")},
    {'w', 2, ENDS, "iz", INFIX("%", "mod")},
    {'w', 2, ENDS, "iim", "($0 * $1 % $2)", "$a = mul $0, $1;$r = mod $a, $2"},
    {'w', 2, ENDS, "vvv", "($0 * $1 % ($2 | 1))", "$a = mul $0, $1;$b = or $2, 1;$r = mod $a, $b"},
    {'w', 5, ENDS, "iM", INFIX("&", "and")},
    {'w', 1, ENDS, "iMk", "(($0 & $1) - $2)", "$a = and $0, $1;$r = sub $a, $2"},
    {'w', 1, ENDS, "ikk", "max(min($0, $1), $2)", "$a = min $0, $1;$r = max $a, $2"},
    {'w', 3, ENDS, "v", SAME("$0")},
    {'w', 14, ENDS | GROWTH, "i", SAME("$0")},

    {'z', 6, ENDS, "m", SAME("$0")},
    {'z', 2, ENDS, "q", SAME("$0")},
    {'z', 2, ENDS, "I", SAME("$0")},
    {'z', 3, ENDS, "im", OR},
    {'z', 2, ENDS, "i", "($0 | 1)", "$r = or $0, 1"},
    {'z', 2, ENDS, "i", "(abs($0) + 1)", "$a = abs $0;$r = add $a, 1"},
    {'z', 3, ENDS | RISKS, "i", SAME("$0")},
    {'s', 5, ENDS, "C", SAME("$0")},
    {'s', 5, ENDS, "iC", INFIX("%", "mod")},
    {'s', 1, ENDS, "i", "($0 & 255)", "$r = and $0, 255"},
    {'s', 2, ENDS | RISKS, "iC", "($0 % $1 - 1)", "$a = mod $0, $1;$r = sub $a, 1"},
    {'s', 1, ENDS | RISKS, "v", SAME("$0")},
    {'n', 4, ENDS, "q", SAME("$0")},
    {'n', 5, ENDS, "vq", INFIX("%", "mod")},
    {'n', 2, ENDS | RISKS, "vq", "($0 % $1 - 1)", "$a = mod $0, $1;$r = sub $a, 1"},
    {'x', 3, ENDS, "", SAME("0")},
    {'x', 3, ENDS, "", SAME("-1")},
    {'x', 2, ENDS, "v", "($0 % 2)", "$r = mod $0, 2"},
    {'x', 2, ENDS, "v", "($0 % 3 - 1)", "$a = mod $0, 3;$r = sub $a, 1"},
    {'x', 2, ENDS | OL_IN_LOOP, "J", SAME("$0")},
    {'x', 1, ENDS | RISKS, "v", SAME("$0")},

    /* Floats */
    {'f', 3, ENDS, "", SAME("#x")},
    {'f', 2, ENDS, "", SAME("#y")},
    {'f', 3, ENDS, "F", SAME("$0")},
    {'f', 3, 0, "fg", INFIX("+", "add")},
    {'f', 3, 0, "gf", INFIX("-", "sub")},
    {'f', 3, 0, "fg", INFIX("*", "mul")},
    {'f', 2, 0, "fg", INFIX("/", "truediv")},
    {'f', 2, 0, "gf", INFIX("//", "floordiv")},
    {'f', 2, 0, "fg", INFIX("%", "mod")},
    {'f', 3, 0, "iz", INFIX("/", "truediv")},
    {'f', 1, 0, "fF", "(abs($0) ** $1)", "$a = abs $0;$r = pow $a, $1"},
    {'f', 1, 0, "fq", INFIX("**", "pow")},
    {'f', 1, RISKS, "gf", INFIX("**", "pow")},
    {'f', 1, 0, "f", SIGN("-", "neg")},
    {'f', 1, 0, "f", PREFIX("abs", "abs")},
    {'f', 2, 0, "i", PREFIX("float", "float")},
    {'f', 1, 0, "g", "math.sqrt(abs($0))", "$a = abs $0;$r = sqrt $a"},
    {'f', 1, RISKS, "g", PREFIX("math.sqrt", "sqrt")},
    {'f', 1, 0, "ff", PAIR("min", "min")},
    {'f', 1, 0, "ff", PAIR("max", "max")},
    {'f', 1, 0, "cff", CHOICE},
    {'f', 1, LISTS | TUPLES, "x", "#e[$0][1]", "$a = item #e, $0;$r = item $a, 1"},
    {'g', 2, ENDS, "f", SAME("$0")},
    {'g', 1, ENDS, "i", SAME("$0")},

    /* Bools and conditions */
    {'b', 3, ENDS, "", SAME("#p")},
    COMPARISONS('b', 3, ENDS, "vk"),
    COMPARISONS('b', 2, ENDS, "vv"),
    COMPARISONS('b', 3, 0, "ii"),
    COMPARISONS('b', 2, FLOATS, "fg"),
    COMPARISONS('b', 1, FLOATS, "if"),
    COMPARISONS('b', 1, TUPLES, "tt"),
    {'b', 2, 0, "kvi", "($0 <= $1 < $2)", NULL},
    {'b', 2, 0, "i", SIGN("not ", "not")},
    {'b', 1, 0, "i", PREFIX("bool", "bool")},
    {'b', 1, 0, "bb", INFIX("&", "and")},
    {'b', 1, 0, "bb", INFIX("|", "or")},
    {'b', 1, 0, "bb", INFIX("^", "xor")},
    {'b', 3, 0, "bb", AND},
    {'b', 3, 0, "bb", OR},
    {'b', 3, TUPLES, "it", INFIX("in", "in")},
    {'b', 1, TUPLES, "it", "($0 not in $1)", NULL},
    {'b', 6, UNIONS | ENDS, "", "(#m is None)", "$r = is #m, None"},
    {'b', 2, UNIONS, "ai", INFIX("==", "eq")},
    {'b', 2, UNIONS | RISKS, "", NULL, "$r = is #m, #a"},
    {'b', 3, LISTS, "LL", INFIX("is", "is")},
    {'b', 6, LISTS | ENDS, "x", "#s[$0]", "$r = item #s, $0"},
    {'c', 12, ENDS, "b", SAME("$0")},
    {'c', 2, ENDS, "v", "($0 & 1)", "$r = and $0, 1"},
    {'c', 2, ENDS, "vq", INFIX("%", "mod")},
    {'c', 1, ENDS, "i", SAME("$0")},
    {'c', 1, ENDS | FLOATS, "f", SAME("$0")},
    {'c', 2, ENDS | UNIONS, "a", SAME("$0")},
    {'c', 1, ENDS | LISTS, "L", SAME("$0")},

    /* Any kind, with operators that may not suit it */
    {'a', 8, ENDS, "", SAME("#m")},
    {'a', 2, ENDS, "", SAME("#p")},
    {'a', 2, ENDS, "", SAME("#x")},
    {'a', 3, ENDS, "v", SAME("$0")},
    {'a', 1, ENDS, "", SAME("True")},
    {'a', 2, ENDS | RISKS, "", SAME("None")},
    {'a', 1, ENDS | RISKS | TUPLES, "", SAME("#t")},
    {'a', 1, ENDS | RISKS | LISTS, "L", SAME("$0")},
    {'a', 3, 0, "aa", INFIX("+", "add")},
    {'a', 2, 0, "aa", INFIX("-", "sub")},
    {'a', 1, 0, "az", INFIX("//", "floordiv")},
    {'a', 1, 0, "az", INFIX("%", "mod")},
    {'a', 1, RISKS, "aa", INFIX("/", "truediv")},
    {'a', 1, RISKS, "aa", INFIX("&", "and")},
    {'a', 1, RISKS, "an", INFIX("*", "mul")},
    {'a', 1, RISKS, "an", INFIX("**", "pow")},
    {'a', 1, 0, "aa", INFIX("<", "lt")},
    {'a', 2, 0, "aa", AND},
    {'a', 2, 0, "aa", OR},
    {'a', 4, 0, "caa", CHOICE},
    {'a', 2, 0, "aa", PAIR("max", "max")},
    {'a', 1, 0, "a", SIGN("-", "neg")},
    {'a', 1, 0, "a", PREFIX("abs", "abs")},
    {'a', 1, 0, "a", PREFIX("float", "float")},
    {'a', 2, 0, "aav", "($0, $1)[$2 & 1]", "$a = tuple $0, $1;$b = and $2, 1;$r = item $a, $b"},
    {'a', 1, 0, "aaa", "(($0, $1) <= ($2, 1))",
     "$a = tuple $0, $1;$b = tuple $2, 1;$r = le $a, $b"},
    {'a', 1, 0, "aa", "($0 in ($1, 1, 2.0))", "$a = tuple $1, 1, 2.0;$r = in $0, $a"},
    {'a', 2, LISTS, "aav", "[$0, $1][$2 & 1]", "$a = list $0, $1;$b = and $2, 1;$r = item $a, $b"},

    /* Tuples and lists */
    {'t', 4, ENDS, "", SAME("#t")},
    {'t', 1, ENDS, "kkk", "($0, $1, $2)", "$r = tuple $0, $1, $2"},
    {'t', 5, 0, "www", "($0, $1, $2)", "$r = tuple $0, $1, $2"},
    {'t', 1, 0, "t", "$0[::-1]", "$r = slice $0, None, None, -1"},
    {'t', 1, 0, "tw", "($0[1:] + ($1,))",
     "$a = slice $0, 1, None, None;$b = tuple $1;$r = add $a, $b"},
    {'t', 1, 0, "ctt", CHOICE},
    {'l', 1, ENDS, "L", SAME("$0")},
    {'l', 3, 0, "www", "[$0, $1, $2]", "$r = list $0, $1, $2"},
    {'l', 3, 0, "wn", "([$0] * $1)", "$a = list $0;$r = repeat $a, $1"},
    {'l', 1, 0, "wwq", "([$0, $1] * $2)", "$a = list $0, $1;$r = repeat $a, $2"},
    {'l', 1, RISKS, "v", "([0, 1, 2, 3] * (($0 & 1) << 62 | 2))",
     "$a = and $0, 1;$b = shl $a, 62;$c = or $b, 2;$d = list 0, 1, 2, 3;$r = repeat $d, $c"},
    {'l', 2, 0, "cll", CHOICE},
    {'l', 1, 0, "llx", "[$0, $1][$2]", "$a = list $0, $1;$r = item $a, $2"},

    /* Simple statements */
    {'S', 30, ENDS, "Iw", "$0 = $1", "$0 = move $1"},
    {'S', 4, ENDS, "Ii", "$0 = $1", "$0 = move $1"},
    {'S', 4, ENDS, "Iw", UPDATE("+", "add")},
    {'S', 3, ENDS, "Iw", UPDATE("-", "sub")},
    {'S', 2, ENDS, "Iw", UPDATE("^", "xor")},
    {'S', 2, ENDS, "Iq", UPDATE("*", "mul")},
    {'S', 3, ENDS | GROWTH, "Ii", UPDATE("*", "mul")},
    {'S', 1, ENDS, "Iq", UPDATE("<<", "shl")},
    {'S', 1, ENDS, "Is", UPDATE(">>", "shr")},
    {'S', 2, ENDS, "Iz", UPDATE("//", "floordiv")},
    {'S', 2, ENDS, "Iz", UPDATE("%", "mod")},
    {'S', 4, ENDS, "IIw", "$0, $1 = $1, $2", "$a = move $1;$1 = move $2;$0 = move $a"},
    {'S', 3, ENDS, "IIiz", "$0, $1 = divmod($2, $3)",
     "$a = floordiv $2, $3;$1 = mod $2, $3;$0 = move $a"},
    {'S', 1, ENDS, "IIw", "$0 = $1 = $2", NULL},
    {'S', 1, ENDS, "IIww", "(_, $0), $1 = ($1, $2), $3", NULL},
    {'S', 3, ENDS, "b", ASSIGN("#p")},
    {'S', 12, ENDS | FLOATS, "f", ASSIGN("#x")},
    {'S', 6, ENDS | FLOATS, "f", ASSIGN("#y")},
    {'S', 18, ENDS | UNIONS, "a", ASSIGN("#m")},
    {'S', 3, ENDS | UNIONS, "", "#m = None", "#m = None"},
    {'S', 8, ENDS | TUPLES, "t", ASSIGN("#t")},
    {'S', 4, ENDS | TUPLES, "IIt", "$0, _, $1 = $2",
     "expect $2, 3;$0 = item $2, 0;$1 = item $2, 2"},
    {'S', 6, ENDS | LISTS, "Ll", "$0 = $1", "$0 = move $1"},
    {'S', 10, ENDS | LISTS, "Lxw", "$0[$1] = $2", "set_item $0, $1, $2"},
    {'S', 4, ENDS | LISTS, "Lxw", "$0[$1] += $2",
     "$a = item $0, $1;$b = add $a, $2;set_item $0, $1, $b"},
    {'S', 2, ENDS | LISTS, "Lx", "$0[0], $0[$1] = $0[$1], $0[0]", NULL},
    {'S', 10, ENDS | LISTS, "Lw", "$0.append($1)", "append $0, $1"},
    {'S', 3, ENDS | LISTS, "xb", "#s[$0] = $1", "set_item #s, $0, $1"},
    {'S', 2, ENDS | LISTS | UNIONS, "La", "$0.append($1)", "append $0, $1"},
    {'S', 4, ENDS | LISTS | TUPLES, "wf", "#e.append(($0, $1))", "$a = tuple $0, $1;append #e, $a"},
    {'S', 8, ENDS | OL_IN_LOOP, "c", WHEN("break", "jump $X")},
    {'S', 5, ENDS | OL_IN_LOOP, "c", WHEN("continue", "jump $Y")},
    {'S', 3, ENDS | OL_IN_ENTRY | OL_UNRESUMED, "cr", WHEN("return $1", "return $1")},
    {'S', 4, ENDS | OL_IN_RECURSIVE, "cw", WHEN("return $1", "return $1")},
    {'S', 2, ENDS | RISKS, "c", WHEN("raise ValueError(#a)", "fail raise")},
    {'S', 1, ENDS | RISKS, "c", "assert $0, #b", NULL},
    {'S', 1, ENDS | RISKS, "c", WHEN("print(#a)", "print #a")},
    {'S', 3, ENDS | RISKS | OL_UNRESUMED, "cwI", "if $0:\n\t#u = $1\n$2 = #u",
     "branch $0, $a, $b;$a:;#u = move $1;$b:;$2 = move #u"},
    {'S', 1, ENDS | RISKS | OL_UNRESUMED, "cI", "#u = $1\nif $0:\n\tdel #u\n$1 += #u",
     "#u = move $1;branch $0, $a, $b;$a:;#u = unbind;$b:;$1 = add $1, #u"},

    /* Compound statements */
    {'S', 8, 0, "cB", WHEN("$1", "$1")},
    {'S', 8, 0, "cBB", "if $0:\n\t$1\nelse:\n\t$2", "branch $0, $a, $b;$a:;$1;jump $c;$b:;$2;$c:"},
    {'S', 1, 0, "cBcB", "if $0:\n\t$1\nelif $2:\n\t$3", NULL},
    {'S', 10, 0, "JnO", "for $0 in range($1):\n\t$2",
     "$n = move $1;$i = 0;$y:;$c = lt $i, $n;branch $c, $a, $x;$a:;$0 = move $i;$i = add $i, 1;$2;"
     "jump $y;$x:"},
    {'S', 2, 0, "JnO", "for $0 in range($1, -1, -1):\n\t$2", NULL},
    {'S', 3, 0, "JvqzO", "for $0 in range($1, $1 + $2 * $3, $3):\n\t$4", NULL},
    {'S', 2, 0, "JnOB", "for $0 in range($1):\n\t$2\nelse:\n\t$3", NULL},
    {'S', 4, 0, "JnO", "$0 = $1\nwhile $0 > 0:\n\t$0 -= 1\n\t$2",
     "$0 = move $1;$y:;$c = gt $0, 0;branch $c, $a, $x;$a:;$0 = sub $0, 1;$2;jump $y;$x:"},
    {'S', 3, 0, "JqcO", "$0 = 0\nwhile $0 < $1 and $2:\n\t$0 += 1\n\t$3",
     "$0 = 0;$y:;$c = lt $0, $1;branch $c, $b, $x;$b:;branch $2, $a, $x;$a:;$0 = add $0, 1;$3;"
     "jump $y;$x:"},
    {'S', 2, 0, "JvCO", "$0 = abs($1)\nwhile $0:\n\t$0 >>= $2\n\t$3",
     "$0 = abs $1;$y:;branch $0, $a, $x;$a:;$0 = shr $0, $2;$3;jump $y;$x:"},
    /* A chain of products under one big modulus. */
    {'S', 1, GROWTH, "IJqv",
     "_ = 3**800 + $3\nfor $1 in range($2):\n\t$0 = $0 * $0 % _\n\t$0 = $0 * $0 % _",
     "$m = pow 3, 800;$k = add $m, $3;$1 = move $2;$y:;$a = mul $0, $0;$b = mod $a, $k;"
     "$c = mul $b, $b;$0 = mod $c, $k;$1 = sub $1, 1;branch $1, $y, $x;$x:"},
    {'S', 1, RISKS, "cO", "while $0:\n\t$1", "$y:;branch $0, $a, $x;$a:;$1;jump $y;$x:"},
    {'S', 3, TUPLES, "JtO", "for $0 in $1:\n\t$2", NULL},
    {'S', 4, LISTS, "JlO", "for $0 in $1:\n\t$2",
     "$l = move $1;$i = 0;$y:;$n = len $l;$c = lt $i, $n;branch $c, $a, $x;$a:;$0 = item $l, $i;"
     "$i = add $i, 1;$2;jump $y;$x:"},
    {'B', 1, ENDS, "S", SAME("$0")},
    {'B', 1, 0, "BB", "$0\n$1", "$0;$1"},
    {'O', 1, ENDS, "B", SAME("$0")},

    /* Bodies of functions */
    {'r', 5, ENDS, "", "(#*,)", "$r = tuple #*"},
    {'r', 1, ENDS, "w", SAME("$0")},
    {'E', 3, ENDS | OL_UNRESUMED, "Br", "$0\nreturn $1", "$0;return $1"},
    {'E', 1, ENDS | OL_UNRESUMED, "i", "return $0", "return $0"},
    {'E', 1, ENDS | OL_RESUMED, "Or", "while #n > 0:\n\t#n -= 1\n\t$0\nreturn $1",
     "$y:;checkpoint;$c = gt #n, 0;branch $c, $a, $x;$a:;#n = sub #n, 1;$0;jump $y;$x:;leave $1"},
    {'H', 2, ENDS, "Bw", "$0\nreturn $1", "$0;return $1"},
    {'H', 3, ENDS | OL_IN_RECURSIVE, "wBw", "if #n > 0:\n\t#b = @g($0, #a, #n - 1)\n$1\nreturn $2",
     "$c = gt #n, 0;branch $c, $a, $b;$a:;$n = sub #n, 1;#b = call @g($0, #a, $n);$b:;$1;return "
     "$2"},
    {0},
};
