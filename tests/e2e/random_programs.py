"""Seeded random Python programs, aimed at ranges, width changes, joins, lists and hand-back.

A program is a row of independent cases, each printing what it computed or raised. Every integer
expression carries a bound on its bits, and an assignment that passes its variable's bound is
reduced, so numbers stay small enough to print. `python3 random_programs.py SEED [hot]` prints one.
"""

import random
import sys
from textwrap import indent

PRELUDE = """\
import math
import sys
from math import gcd, isqrt

sys.set_int_max_str_digits(0)


def exchange(items, index, value):
    old, items[index] = items[index], value
    return old


def show(function, *arguments):
    try:
        print(function.__name__, function(*arguments))
    except Exception as error:
        print(function.__name__, type(error).__name__, error)
    if arguments[-1]:
        print(arguments[-1])
"""

WIDTHS = [(8, 16, 31), (31, 32, 62, 63, 64), (63, 64, 65, 127, 128), (64, 192, 255, 256, 257)]
WIDTHS += [(20, 64, 130, 512), (64, 521, 1000, 1023, 1024)]
BIG_WIDTHS = [(8, 64, 1025, 1100), (30, 63, 1279, 2112), (64, 700, 2203, 4200), (64, 3000, 13000)]
SPECIAL_MODULI = [2**31 - 1, 10**9 + 7, 2**61 - 1, 2**64 - 59, 2**64 - 2**32 + 1, 2**127 - 1]
SPECIAL_MODULI += [2**130 - 5, 2**255 - 19, 2**256 - 2**32 - 977, 2**521 - 1, 10**18, 10**40]
SPECIAL_MODULI += [2**1024 + 643, 2**1279 - 1, 2**2048 + 1, 2**2203 - 1]
FLOATS = [0.5, -1.5, 2.0, 0.1, 3.75, -7.0, 1e-3, 1e15, 2.0**53, 2.0**63, -(2.0**63), 1e30]
RARE_FLOATS = ["0.0", "-0.0", "1e308", "5e-324", "1e999", "-1e999", "(1e999 - 1e999)"]
HOT_VISITS = 3000
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


def block(header, lines):
    return [header, *(indent(line, "    ") for line in lines)]


class Case:
    """Makes one case. Expression methods give text, and integer ones its bits too."""

    def __init__(self, rng, name, hot):
        self.rng = rng
        self.name = name
        self.widths = rng.choice(WIDTHS + BIG_WIDTHS[: 1 if hot else None])
        self.risk = rng.choice([0, 0, 0.02, 0.1])  # how often an operand may raise
        self.negative = rng.choice([0, 0.15, 0.4])
        self.has_floats = self.chance(0.4)
        self.has_mixed = self.chance(0.3)
        self.has_lists = self.chance(0.3)
        self.narrow = rng.choice([0, 0.1, 0.7])  # how often a leaf has only a few values
        self.constants = {}
        self.helpers = []  # their names, their results' bits and how to get at those
        self.ints = {}  # variables and their bounds
        self.counters = []
        self.has_locals = False  # the floats, bools, tuples and mixed variables
        self.in_function = True
        self.hot = hot  # runs for long enough to be offloaded without --eager
        self.item = ""  # how to get the integer out of the present helper's result
        self.shown = ""  # the variables that the case prints
        self.small_calls = self.pick(0, 0, 2)

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, *choices):
        return self.rng.choice(choices)

    def risky(self):
        return self.chance(self.risk)

    # Numbers

    def number(self, bits):
        """An integer of up to so many bits, often at the edge of some width."""
        rng = self.rng
        edge = min(bits, self.pick(bits, bits, rng.randint(1, bits), 31, 32, 53, 63, 64, 128))
        value = self.pick(
            rng.randrange(4),
            rng.randrange(100),
            2**edge - self.pick(1, 1, 2, 3),
            2 ** (edge - 1) + self.pick(-1, 0, 0, 1),
            2**edge - 2 ** rng.randrange(edge),
            rng.getrandbits(bits),
            rng.getrandbits(edge),
        )
        return -value - self.pick(0, 0, 1) if self.chance(self.negative) else value

    def literal(self, value):
        if self.chance(0.25):
            name = f"K{self.name}_{len(self.constants)}"
            self.constants[name] = value
            return name
        return f"({value})" if str(value).startswith("-") else str(value)

    def constant(self):
        value = self.number(self.pick(3, 7, *self.widths))
        return self.literal(value), value.bit_length()

    def modulus(self, bits):
        rng = self.rng
        bits = max(2, self.pick(bits, bits, rng.randint(1, bits)))
        special = rng.choice([m for m in [3, *SPECIAL_MODULI] if m.bit_length() <= bits][-4:])
        near = 2**bits - rng.getrandbits(min(bits - 1, self.pick(4, 10, 33, 64, 70))) - 1
        half = 2 ** (bits - 1)
        value = self.pick(special, near, half, half + 1, half + rng.getrandbits(bits - 1), 3)
        return self.literal(-value if self.chance(self.negative / 3) else value)

    def reduced(self, expression, bits):
        text, has = expression
        if has <= bits:
            return text
        top = 2 ** (bits - 1)
        return self.pick(
            lambda: f"({text} % {self.modulus(bits)})",
            lambda: f"({text} % {self.modulus(bits)})",
            lambda: f"({text} & {self.literal(2**bits - 1)})",
            lambda: f"(({text} & {2 * top - 1}) - {top})",
            lambda: f"max(min({text}, {top}), {-top})",
        )()

    # Integer expressions

    def variable(self):
        name = self.rng.choice([*self.ints, *self.counters])
        return name, self.ints.get(name, 70)

    def element(self):
        """Of the lists v and w, which are never empty and may be one list."""
        name, index = self.pick("v", "w"), self.variable()[0]
        inside = self.pick("0", "-1", f"{index} % len({name})", f"~({index} % len({name}))")
        return f"{name}[{self.pick(index, self.small(5)) if self.risky() else inside}]"

    def few_values(self):
        """Runs reach both ends of so narrow a range, which shows a bound that is off by one."""
        name, bits = self.variable()[0], self.pick(1, 1, *self.widths)
        base = self.pick(1, -1) * (self.pick(0, 2**bits, 2 ** (bits - 1)) - self.rng.randrange(4))
        few = self.pick(f"({name} & 1)", f"({name} % 3)", f"({name} >> 1 & 3)")
        far = f"({self.number(bits)} if {name} & 2 else {base})"
        return self.pick(f"({few} + {base})", f"({base} - {few})", far), bits + 2

    def integer(self, depth=2):
        if depth <= 0 or self.chance(0.15):
            if self.has_lists and self.has_locals and self.chance(0.25):
                return self.pick(*[(self.element(), max(self.widths))] * 4, ("len(v)", 5))
            if self.chance(self.narrow):
                return self.few_values()
            return self.constant() if self.chance(0.25) else self.variable()
        makers = [self.arithmetic] * 5 + [self.division] * 3 + [self.bitwise, self.shift] * 2
        makers += [self.unary, self.builtin, self.power, self.choice, self.converted, self.call]
        expression = self.rng.choice(makers)(depth - 1)
        widest = max(self.widths)
        if expression[1] > 2 * widest:
            return self.reduced(expression, widest), widest
        return expression

    def operand(self, depth):
        """No wider than a variable, so that a product of two is still offloaded."""
        expression, widest = self.integer(depth), max(self.widths)
        return self.reduced(expression, widest), min(expression[1], widest)

    def nonzero(self, depth):
        if self.chance(0.4):
            bits = self.pick(4, *self.widths)
            return self.modulus(bits), bits
        text, bits = self.operand(depth)
        if self.risky():
            return text, bits
        return self.pick(f"({text} or 3)", f"({text} | 1)", f"(abs({text}) + 1)"), bits + 2

    def small(self, limit, depth=0):
        """From 0 to below the limit, unless it takes a risk."""
        if self.chance(0.4):
            return str(self.pick(limit - 1, self.rng.randrange(limit)))
        text = f"({self.integer(depth)[0]} % {limit})"
        return f"({text} - 1)" if self.risky() else text

    def arithmetic(self, depth):
        if self.chance(0.4):
            (a, m), (b, n) = self.operand(depth), self.operand(depth)
            return (f"({a} * {a})", 2 * m) if self.chance(0.2) else (f"({a} * {b})", m + n)
        (a, m), (b, n) = self.integer(depth), self.integer(depth)
        return f"({a} {self.pick('+', '-')} {b})", max(m, n) + 1

    def division(self, depth):
        (a, m), (b, n) = self.integer(depth), self.nonzero(depth)
        quotient = self.pick(f"({a} // {b})", f"divmod({a}, {b})[0]")
        return self.pick((quotient, m + 1), (f"({a} % {b})", n), (f"({a} % {b})", n))

    def bitwise(self, depth):
        (a, m), (b, n) = self.integer(depth), self.integer(depth)
        return f"({a} {self.pick('&', '|', '^')} {b})", max(m, n) + 1

    def shift(self, depth):
        text, bits = self.operand(depth)
        limit = self.pick(2, 8, 33, 64, 65, *self.widths)
        if self.chance(0.5):
            return f"({text} << {self.small(limit, depth)})", bits + limit
        count = f"abs({self.variable()[0]})" if self.chance(0.1) else self.small(limit + 2, depth)
        text, bits = self.integer(depth)
        return f"({text} >> {count})", bits

    def unary(self, depth):
        text, bits = self.integer(depth)
        return f"({self.pick('-', '-', '~', '+', 'abs', 'abs', 'int')}({text}))", bits + 1

    def builtin(self, depth):
        (a, m), (b, n) = self.operand(depth), self.operand(depth)
        return self.pick(
            (f"{self.pick('min', 'max')}({a}, {b})", max(m, n)),
            (f"{self.pick('min', 'max')}({a}, 5, {b})", max(m, n, 3)),
            (f"{self.pick('gcd', 'math.gcd')}({a}, {b})", max(m, n)),
            (f"isqrt({a if self.risky() else f'abs({a})'})", m),
            (f"({a}).{self.pick('bit_length', 'bit_count')}()", 14),
        )

    def power(self, depth):
        text, bits = self.operand(depth)
        if self.chance(0.4):
            limit = max(3, min(70, max(self.widths) // (bits + 1)))
            exponent = self.pick(str(limit - 1), f"({self.variable()[0]} % {limit})")
            return self.pick(f"({text} ** {exponent})", f"pow({text}, {exponent})"), bits * limit
        modulus, bits = self.nonzero(depth)
        exponent = self.pick(self.small(40), f"(abs({self.variable()[0]}) % {2**70})")
        if self.risky() or self.chance(0.1):
            exponent, prime = self.pick("-1", "-1", "-3"), self.rng.choice(SPECIAL_MODULI[:4])
            if not self.risky():
                text, modulus, bits = f"({text} % {prime} or 1)", prime, 64
        return f"pow({text}, {exponent}, {modulus})", bits

    def choice(self, depth):
        (a, m), (b, n) = self.integer(depth), self.integer(depth)
        if self.chance(0.3):
            return f"({a} {self.pick('and', 'or')} {b})", max(m, n)
        return f"({a} if {self.condition(depth)} else {b})", max(m, n)

    def converted(self, depth):
        """An integer out of a float, a bool or a tuple."""
        if self.has_floats and self.chance(0.5):
            bits = self.pick(*self.widths)
            text = self.real(depth)
            if not self.risky():
                text = f"min({2.0 ** min(bits, 1000)}, max({-(2.0 ** min(bits, 1000))}, {text}))"
            return f"{self.pick('int', 'math.floor')}({text})", 1024 if self.risk else bits + 1
        if self.chance(0.4):
            return self.pick("({})", "({} + 0)", "int({})").format(self.truth(depth)), 1
        text = self.triple(depth)
        item = self.pick(f"{text}[{self.small(3)}]", f"{text}[{self.small(6)} - 3]")
        return self.pick(item, item, f"len({text})", f"max({text})"), max(self.widths)

    def call(self, depth):
        if not self.helpers:
            return self.arithmetic(depth)
        name, bits, item = self.rng.choice(self.helpers)
        a, b, n = self.operand(depth)[0], self.operand(depth)[0], self.small(4)
        arguments = self.pick(a, f"{a}, {b}", f"{a}, {b}, {n}", f"{a}, n={n}", f"b={b}, a={a}")
        return f"{name}({arguments}){item}", bits

    # Other expressions

    def real(self, depth=2):
        if depth <= 0:
            rare = self.rng.choice(RARE_FLOATS)
            usual = self.literal(self.rng.choice(FLOATS))
            if self.has_locals and self.chance(0.6):
                return self.pick("x", "y")
            return rare if self.chance(0.03 + self.risk) else usual
        a, whole = self.real(depth - 1), self.operand(depth - 1)[0]
        b = self.pick(whole, self.real(depth - 1))
        divisor = b if self.risky() else f"({b} or 2.5)"
        return self.pick(
            f"({a} {self.pick('+', '-', '*')} {b})",
            f"({b} {self.pick('+', '-', '*')} {a})",
            f"({a} {self.pick('/', '/', '//', '%')} {divisor})",
            f"({whole} / {self.nonzero(depth - 1)[0]})",
            f"{self.pick('-', 'abs')}({a})",
            f"float({b})",
            f"math.sqrt({b if self.risky() else f'abs({b})'})",
            f"{self.pick('min', 'max')}({a}, {self.real(0)})",
            f"(abs({a}) ** {self.pick('2', '0.5', '1.25')})",
        )

    def truth(self, depth):
        """Always a bool."""
        a, compare = self.integer(depth)[0], self.rng.choice(COMPARISONS)
        bound = f"({self.variable()[0]} {compare} {self.constant()[0]})"
        choices = [
            lambda: bound,
            lambda: bound,
            lambda: f"({self.variable()[0]} {compare} {self.variable()[0]})",
            lambda: f"({a} {compare} {self.integer(depth)[0]})",
            lambda: f"({self.constant()[0]} <= {self.variable()[0]} {compare} {a})",
            lambda: f"({self.pick('not ', 'bool')}({a}))",
            lambda: f"({bound} {self.pick('&', '|', '^', 'and', 'or')} {self.truth(depth - 1)})",
            lambda: f"({a} {self.pick('in', 'not in')} {self.triple(0)})",
            lambda: f"({self.triple(0)} {compare} {self.triple(0)})",
        ]
        if self.has_floats:
            choices += [lambda: f"({self.real(depth)} {compare} {self.pick(a, self.real(0))})"] * 2
        if self.has_locals:
            choices.append(lambda: "p")
        if self.has_locals and self.has_mixed:
            choices.append(lambda: f"(m {self.pick('is None', 'is not None', f'== {a}')})")
        return self.rng.choice(choices)()

    def condition(self, depth=1):
        if self.chance(0.25):
            return f"({self.variable()[0]} {self.pick('& 1', '% 3', '& 4', '>> 3')})"
        return self.truth(depth)

    def anything(self, depth):
        """Of any kind, with operators that may not suit it. It grows by a bit at most."""
        if depth <= 0:
            leaves = ["m", "m", "m", "p", "x", "True", "0", "1", "-1", "2.0", self.operand(0)[0]]
            return self.rng.choice(leaves + (["None", "t", "()"] if self.risk else []))
        a, b, other = self.anything(depth - 1), self.anything(depth - 1), self.anything(0)
        whole = ["&", "|", "^", ">>", "//", "%", "/"] if self.risk else []
        return self.pick(
            f"({a} {self.pick('+', '-', *whole)} {b})",
            f"({a} {self.pick('//', '%', '/')} ({b} or 3))",
            f"({a} {self.pick(*COMPARISONS)} {b})",
            f"({a} {self.pick('and', 'or')} {b})",
            f"({a} if {other} else {b})",
            f"{self.pick('min', 'max')}({a}, {b})",
            f"({self.pick('-', '+', 'not ', 'abs', 'int', 'float', 'bool')}({a}))",
            f"({a}, {b}, {other})[{self.small(3)}]",
            f"(({a}, {other}) {self.pick(*COMPARISONS)} ({b}, 1))",
            f"({a} in ({b}, 1, 2.0))",
        )

    def triple(self, depth):
        if self.has_locals and self.chance(0.4):
            return self.pick("t", "t", "t[::-1]", "(t[1:] + t[:1])")
        if self.chance(0.3):
            return self.literal(tuple(self.number(max(self.widths) - 1) for _ in range(3)))
        return f"({', '.join(self.operand(depth - 1)[0] for _ in range(3))})"

    # Statements, as lists of lines

    def target(self):
        return self.rng.choice(list(self.ints.items()))

    def assign(self, _depth):
        name, bits = self.target()
        return [f"{name} = {self.reduced(self.integer(self.pick(1, 2, 2, 3)), bits)}"]

    def update(self, _depth):
        """May pass the variable's bound by a few bits each time, so that it overflows late."""
        name, bits = self.target()
        other = self.reduced(self.integer(1), bits)
        step = self.pick(f"+= {other}", f"-= {other}", f"^= {other}", "+= 1", "-= 1", "*= 3")
        shrink = self.pick(">>= 1", "//= 3", f"&= {other}", f"%= {self.nonzero(0)[0]}")
        lines = [f"{name} {self.pick(step, step, '<<= 1', shrink)}"]
        return (
            block(f"if visit > {HOT_VISITS - 9}:", lines) if self.hot and self.has_locals else lines
        )

    def unpack(self, _depth):
        (a, m), (b, n) = self.rng.sample(list(self.ints.items()), 2)
        if self.chance(0.3):
            dividend = self.reduced(self.integer(1), m)
            return [f"{a}, {b} = divmod({dividend}, {self.nonzero(0)[0]})", f"{b} %= {2**n}"]
        first, second = self.reduced((b, n), m), self.reduced(self.integer(1), n)
        both = self.reduced(self.integer(1), min(m, n))
        assigning = f"({a} - ({b} := {second}) ^ {b})", m + n
        return self.pick(
            [f"{a}, {b} = {first}, {second}"],
            [f"{a}, {b} = {first}, {second}"],
            [f"(_, {a}), {b} = ({b}, {first}), {second}"],
            [f"{a} = {b} = {both}"],
            [f"{a} = {self.reduced(assigning, m)}"],
        )

    def assign_other(self, depth):
        if not self.has_locals:
            return self.assign(depth)
        choices = [[f"p = {self.truth(1)}"], [f"t = {self.triple(1)}"]]
        if self.has_floats:
            choices += [[f"{name} = {self.real()}"] for name in "xyx"]
        if self.has_mixed:
            name, bits = self.target()
            value = self.pick(
                "None" if self.risk else "False", "p", self.operand(1)[0], self.real(1)
            )
            use = f"{name} = {self.reduced(('int(m)', 1024), bits)}"
            choices += [[f"m = {value}"], block("if m:", [self.pick(use, "m = -m", "m += 1")])]
            choices += [[f"m = {self.anything(self.pick(1, 2))}"]] * 2
        if self.risk:
            choices += [["u = a"], block(f"if {self.condition()}:", [self.pick("a = u", "del u")])]
        return self.rng.choice(choices)

    def change_list(self, depth):
        if not (self.has_lists and self.has_locals):
            return self.assign(depth)
        (name, bits), items = self.target(), self.pick("v", "w")
        value, first, second = self.operand(2)[0], self.element(), self.element()
        swapped = self.reduced((f"exchange({items}, -1, {value})", max(self.widths)), bits)
        return self.pick(
            [f"{first} = {value}"],
            [f"{first} {self.pick('=', '+=', '-=', '^=')} {self.reduced(self.integer(1), bits)}"],
            [f"{first}, {second} = {second}, {first}"],
            [f"{name} = {swapped}"],
            block(f"if len({items}) < 9:", [f"{items}.append({value})"]),
            [self.pick("w = v", "v, w = w, v", f"w = {self.new_list()}")],
        )

    def new_list(self):
        a, b = self.operand(0)[0], self.operand(1)[0]
        return self.pick(f"[{a}, {b}, 0]", f"[{a}] * (1 + {self.small(5)})", f"[{b}]")

    def branch(self, depth):
        lines = block(f"if {self.condition()}:", self.body(depth - 1))
        if self.chance(0.2):
            lines += block(f"elif {self.condition()}:", self.body(depth - 1))
        return lines + (block("else:", self.body(depth - 1)) if self.chance(0.5) else [])

    def leave(self, depth):
        exits = ["break", "continue"] * 2 if self.counters else []
        if self.in_function:
            exits.append(f"return {self.result()}")
        if self.risk:
            exits += ["raise ValueError(a)", f"assert {self.condition()}, b"]
        if not exits:
            return self.assign(depth)
        return block(f"if {self.condition()}:", [self.rng.choice(exits)])

    def loop(self, depth):
        name = f"i{len(self.counters)}"
        brief = self.counters or self.hot or not self.has_locals
        count = self.small(4 if brief else self.pick(4, 12, 70))
        start = self.reduced(self.integer(0), self.pick(8, 63, 64, 69))
        step = self.pick("1", "-1", "3", "-7", f"({self.variable()[0]} % 5 - 2 or 1)", str(2**62))
        walks_list = self.has_lists and self.has_locals and not self.counters and self.chance(0.8)
        sequence = self.pick("v", "w") if walks_list else self.triple(1)
        setup, header, first = self.pick(
            ([], f"for {name} in range({count}):", []),
            ([], f"for {name} in range({count}, -1, -1):", []),
            ([f"{name} = {start}"], f"for {name} in range({name}, {name} + {count}):", []),
            ([], f"for {name} in range({start}, {start} + {count} * {step}, {step}):", []),
            ([], f"for {name} in {sequence}:", [f"{name} %= {2**69}"]),
            ([f"{name} = {count}"], f"while {name} > 0:", [f"{name} -= 1"]),
            ([f"{name} = 0"], f"while {name} < 9 and {self.condition()}:", [f"{name} += 1"]),
        )
        self.counters.append(name)
        lines = setup + block(header, first + self.body(depth - 1))
        self.counters.pop()
        return lines + (block("else:", self.body(0)) if self.chance(0.2) else [])

    def body(self, depth, most=3):
        makers = [self.assign] * 4 + [self.update, self.assign_other] * 2
        makers += [self.change_list] * (4 if self.has_lists else 0)
        makers += [self.unpack, self.leave] + [self.branch, self.loop] * (2 if depth > 0 else 0)
        count = self.rng.randint(1, most)
        return [line for _ in range(count) for line in self.rng.choice(makers)(depth)]

    # Whole functions

    def packed(self, text):
        return f"({self.pick('a', 'None', '(b, 1.5)')}, {text})" if self.item else text

    def result(self):
        if not self.has_locals:
            return self.packed(self.reduced(self.integer(1), max(self.widths)))
        return self.shown

    def helper(self):
        name, bits = f"g{self.name}_{len(self.helpers)}", max(self.widths)
        self.ints = {"a": bits, "b": bits}
        self.item = self.pick("", "", "[1]")
        lines = self.body(1, 2)
        if self.chance(0.4):
            inner = f"{name}({self.operand(1)[0]}, a, n - 1){self.item}"
            combined = self.reduced((f"({inner} {self.pick('+', '^', '* 3 -')} b)", bits + 3), bits)
            lines += block("if n > 0:", [f"return {self.packed(self.pick(inner, combined))}"])
        lines.append(f"return {self.result()}")
        self.helpers.append((name, bits, self.item))
        return block(f"def {name}(a, b={self.constant()[0]}, n=2):", lines)

    def start(self):
        """Declares a, b and c, and gives the lines that set the other variables from them."""
        self.ints = {name: self.pick(*self.widths) for name in "abc"}
        lines = [f"d = {self.constant()[0]}", f"p = {self.truth(0)}", f"t = {self.triple(0)}"]
        others = ["p", "t"]
        if self.has_floats or self.has_mixed:
            lines.append(f"x, y = {self.real(1)}, {self.real(0)}")
            others += ["x", "y"]
        if self.has_mixed:
            lines.append(f"m = {self.pick('None' if self.risk else '0', 'a', 'x', 'p')}")
            others.append("m")
        if self.has_lists:
            lines.append(f"w = {self.pick('v', self.new_list(), self.new_list())}")
            others += ["w", self.pick("v", "len(v)")]
        self.ints["d"] = max(self.widths)
        self.has_locals = True
        names = [*self.ints, *others]
        self.shown = ", ".join(names if self.chance(0.7) else self.rng.sample(names, 2))
        return lines

    def arguments(self, call):
        """Early calls are often small, and a few later ones break the mould."""
        limit = 6 if call < self.small_calls else max(self.widths)
        values = [self.number(min(limit, self.ints[name])) for name in "abc"]
        if call > 3 and self.chance(0.15):
            values[self.rng.randrange(3)] = self.pick(True, -values[0], self.number(200))
        bits = min(limit, self.pick(*self.widths))
        items = [self.number(bits) for _ in range(self.rng.randint(1, 5))]
        return ", ".join(map(str, [*values, items if self.has_lists else None]))

    def work(self):
        """One loop, which in a hot case starts to do more only near its end."""
        if not self.hot:
            return self.loop(self.pick(2, 3))
        name, bits = self.target()
        stir = [f"{name} = {self.reduced((f'({name} * 5 + visit)', bits + 20), bits)}"]
        usual = self.assign(0) + self.unpack(0) + self.assign_other(0) + stir
        self.counters.append("visit")
        late = block(f"if visit > {HOT_VISITS - 30}:", self.body(1))
        lines = block(f"for visit in range({HOT_VISITS}):", usual + late + self.update(0))
        self.counters.pop()
        return lines

    def module_code(self, name):
        code = self.start()
        code = [f"a, b, c, v = {self.arguments(0)}", *code, *self.work()]
        return [
            "a = b = c = d = p = t = w = x = y = m = i0 = visit = None",
            *block("try:", code),
            *block("except Exception as error:", ["print(type(error).__name__, error)"]),
            f"print({name!r}, {self.shown}, i0, visit)",
        ]

    def function_code(self, name):
        code = self.start()
        if self.chance(0.2):
            code += [*self.work(), "print(a, d)", *self.work()]
        else:
            code += self.work() if self.hot else self.body(2, 5)
        lines = block(f"def {name}(a, b, c, v):", [*code, f"return {self.result()}"])
        for call in range(3 if self.hot else 10):
            lines.append(f"show({name}, {self.arguments(call)})")
            if self.constants and self.chance(0.05):
                constant, value = self.rng.choice(list(self.constants.items()))
                lines.append(f"{constant} = {value[::-1] if type(value) is tuple else value + 2}")
        return lines

    def text(self):
        lines = [line for _ in range(self.pick(0, 0, 1, 2)) for line in self.helper()]
        self.in_function = self.chance(0.85)
        lines += (self.function_code if self.in_function else self.module_code)(f"f{self.name}")
        constants = [f"{name} = {value}" for name, value in self.constants.items()]
        return "\n".join(constants + lines) + "\n"


def program(seed, hot=False):
    rng = random.Random(seed)
    cases = [Case(rng, number, hot).text() for number in range(5 if hot else 10)]
    return "\n\n".join([PRELUDE, *cases])


if __name__ == "__main__":
    print(program(int(sys.argv[1]), hot=sys.argv[2:] == ["hot"]))
