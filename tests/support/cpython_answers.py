"""Prints CPython's answers for the bytecode's operations (`ops`) or for the cells (`cells`).

A line is a name, a tuple of operands and the answer, with tabs between. The answer is a repr,
or `!` and the reasons that may stand for the exception that was raised.
"""

import itertools
import math
import operator
import random
import struct
import sys

REASONS = {
    ZeroDivisionError: "zero-division",
    OverflowError: "float-range too-large",
    ValueError: "domain negative-shift float-range",
    TypeError: "type",
    AttributeError: "type",
    IndexError: "index",
}

SMALL = [0, 1, -1, 2, -2, 3, -7, 10, 62, 63, 64, 65]
EDGES = [2**31, 2**53 + 1, 2**63 - 1, 2**63, 2**64 - 1, 2**64, 2**64 + 2049, 2**127 - 1]
EDGES += [3**100, 2**1024 - 2**970 - 1, 2**1024 - 2**970, 2**1075]
INTEGERS = SMALL + EDGES + [-n for n in EDGES] + [-(2**63) - 1]
POSITIVE = [0.0, 5e-324, 0.1, 0.5, 1.0, 2.0, 2.5, 3.0, 2.0**53, 2.0**63, 1e308, math.inf]
FLOATS = POSITIVE + [-x for x in POSITIVE] + [math.nan]
TUPLES = [(), (1,), (1.0, 2), (1, 2, 3), (1, None), (True, (2, 3.5)), (1, (2, 4), 2**70)]
VALUES = [None, False, True, *INTEGERS, *FLOATS, *TUPLES]

generator = random.Random(1)


def random_integer():
    """Runs of equal bits make ties and long carries likely."""
    value = 0
    for _ in range(generator.randint(1, 5)):
        length = generator.choice([1, 7, 11, 26, 52, 64, 200])
        value = value << length | generator.choice(
            [0, 2**length - 1, generator.getrandbits(length)]
        )
    return generator.choice([value, -value])


def random_float():
    if generator.random() < 0.5:
        return generator.uniform(-50, 50)
    return struct.unpack("d", generator.randbytes(8))[0]


def truncated_quotient(a, b):
    a, b = operator.index(a), operator.index(b)
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def real_power(*operands):
    try:
        power = pow(*operands)
    except OverflowError as error:
        if "complex" in str(error):
            raise ValueError from error
        raise
    if isinstance(power, complex):
        raise ValueError
    return power


UNARY = {
    "neg": operator.neg,
    "pos": operator.pos,
    "invert": lambda a: ~operator.index(a),
    "abs": abs,
    "not": operator.not_,
    "bool": bool,
    "int": int,
    "float": float,
    "index": lambda a: int(operator.index(a)),
    "bit_length": lambda a: a.bit_length(),
    "bit_count": lambda a: a.bit_count(),
    "isqrt": math.isqrt,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
    "len": len,
}
SAME_NAME = ["add", "sub", "mul", "truediv", "floordiv", "mod", "xor"]
SAME_NAME += ["lt", "le", "gt", "ge", "eq", "ne"]
BINARY = {name: getattr(operator, name) for name in SAME_NAME} | {
    "truncdiv": truncated_quotient,
    "truncmod": lambda a, b: a - truncated_quotient(a, b) * b,
    "pow": real_power,
    "shl": operator.lshift,
    "shr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "in": lambda a, b: a in b,
    "min": min,
    "max": max,
    "gcd": math.gcd,
    "item": operator.getitem,
}
OPS = UNARY | BINARY | {"powmod": real_power, "slice": lambda a, b, c, d: a[b:c:d]}

# Rows: the cells' operand types, and their meanings.
CELLS = {
    "i": {name: OPS[name] for name in ["abs", "bit_length", "bit_count", "isqrt"]}
    | {"narrow": int, "to_float": float},
    "ii": {
        name: BINARY[name]
        for name in BINARY.keys() - {"pow", "gt", "ge", "in", "min", "max", "item"}
    },
    "iii": {"powmod": pow},
    "if": {"order": lambda a, b: b if math.isnan(b) else float((a > b) - (a < b))},
    "f": {"f" + name: OPS[name] for name in ["neg", "abs", "sqrt"]}
    | {
        "truncate": int,
        "ffloor": lambda a: math.copysign(math.floor(a), a) if math.isfinite(a) else a,
    },
    "ff": {
        "f" + name: OPS[name]
        for name in ["add", "sub", "mul", "floordiv", "mod", "pow", "lt", "le", "eq", "ne"]
    }
    | {"fdiv": operator.truediv},
}


def number_cases(types):
    """Every mix of the edge values, or a sample if there are three operands, then random ones."""
    edges = list(itertools.product(*(INTEGERS if kind == "i" else FLOATS for kind in types)))
    yield from generator.sample(edges, 400) if len(types) == 3 else edges
    for _ in range(300):
        yield tuple(random_integer() if kind == "i" else random_float() for kind in types)


def op_cases(name):
    if name == "powmod":
        yield from itertools.product([None, True, 2.0, (), 0, -1, -3, 4, 35], repeat=3)
        yield from number_cases("iii")
    elif name == "slice":
        bounds = [None, True, 0.5, 0, -1, 2, -2, 5, -6, 2**70, -(2**63)]
        yield from itertools.product([(), (1, 2, 3, 4, 5)], bounds, bounds, bounds)
        yield (None, 0, 1, 1)
    elif name in UNARY:
        yield from itertools.product(VALUES)
        yield from itertools.chain(number_cases("i"), number_cases("f"))
    else:
        yield from itertools.product(VALUES, VALUES)
    if name == "pos":  # For printing: the gaps between floats change at each power of two.
        yield from ((2.0**exponent,) for exponent in range(-1074, 1024))


def is_out_of_scope(name, operands):
    """Huge results, and NaNs among tuples, for which Offlane has rules of its own."""
    if len(operands) != 2:
        return False
    a, b = operands
    if name == "in":
        return isinstance(a, float) and math.isnan(a)
    if name == "mul" and (isinstance(a, tuple) or isinstance(b, tuple)):
        return any(isinstance(n, int) and 100 < n < 2**63 for n in operands)
    if name in ("pow", "shl") and isinstance(a, int) and isinstance(b, int):
        return a != 0 and (b * (a.bit_length() - 1) if name == "pow" else b) > 1000
    return False


def print_answers(name, meaning, cases):
    for operands in cases:
        if not is_out_of_scope(name, operands):
            try:
                answer = repr(meaning(*operands))
            except tuple(REASONS) as error:
                answer = "!" + REASONS[type(error)]
            sys.stdout.write(f"{name}\t{operands!r}\t{answer}\n")


def as_number(meaning):
    """A cell's bool is an integer."""
    return lambda *operands: +meaning(*operands)


def main():
    if sys.argv[1] == "ops":
        for name, meaning in OPS.items():
            print_answers(name, meaning, op_cases(name))
    else:
        for types, cells in CELLS.items():
            for name in sorted(cells):
                print_answers(name, as_number(cells[name]), number_cases(types))


if __name__ == "__main__":
    main()
