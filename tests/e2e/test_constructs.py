"""Each construct runs on the device with CPython's answer, or hands back for CPython's error."""

import textwrap

import pytest
from conftest import ENVIRONMENT

HARNESS = """
import math
from math import gcd, isqrt, pi
LIMIT = 7
PRIMES = (2, 3, 5, 7)
ORIGIN = (0, 1, 0)

def helper(x, y=3, /, z=4, *, w=5):
    return x * 1000 + y * 100 + z * 10 + w

square = lambda x: x * x

def f(a, b):
{body}

for a, b in {cases}:
    try:
        print(repr(f(a, b)))
    except Exception as error:
        print(repr(error))
"""

INTEGERS = "[(17, 5), (-17, 5), (5, 17), (3, 3), (0, 2), (2**70 + 3, -9), (True, 2), (4, 0)]"
SMALL = "[(9, 2), (2, 9), (0, 1), (12, 5), (-4, 3), (6, -2), (6, 0)]"
MIXED = "[(7, 2), (7.5, 2), (-7.5, 2.25), (2**60 + 1, 2.0**60), (True, 0.5), (1.0, 0), (None, 1)]"
TUPLES = "[((3, 1, 2), 1), ((5, 9, 4), -1), ((1, 2), 0), ((), 0), ((1, 2, 3), 3), ([1, 2, 3], 1)]"

EXPRESSIONS = [
    ("a + b, a - b, a * b, a // b, a % b, a / b", INTEGERS),
    ("a + b, a - b, a * b, a // b, a % b, a / b", MIXED),
    ("a & b, a | b, a ^ b, ~a, -a, +a, not a", INTEGERS),
    ("a << b, a >> b, a ** b", SMALL),
    ("a < b, a <= b, a > b, a >= b, a == b, a != b", MIXED),
    ("0 < b < a <= 17, a < b != 17 > 1 // a", INTEGERS),
    ("a is None, b is not None, (a < 3) is True", INTEGERS),
    ("a in (3, 17), a not in PRIMES, b in [a, 5], b in {2, 5}", INTEGERS),
    ("a and b, a or b, a and b or 7, not (a and b)", INTEGERS),
    ("a if a > b else b if b else -1", INTEGERS),
    ("a + (a := b * 2) + a, a", INTEGERS),
    ("abs(a), min(a, b), max(a, b, 4), min((a, b, 4)), max(PRIMES) + a", INTEGERS),
    ("divmod(a, b)", MIXED),
    ("pow(a, 3), pow(a, 5, b), pow(a, -1, 101)", INTEGERS),
    ("int(a), float(a), bool(a), int() + b, float(), bool()", MIXED),
    ("a.bit_length(), (a * b).bit_count()", INTEGERS),
    ("math.gcd(a, b), gcd(a), gcd(a, b, 6), gcd(), isqrt(a)", INTEGERS),
    ("math.sqrt(a), math.floor(a), math.ceil(a), math.trunc(-a)", MIXED),
    ("a * math.pi + pi + LIMIT, -math.inf < b", MIXED),
    ("a[0], a[-1], a[b], len(a)", TUPLES),
    ("a[1:], a[:-1], a[::-1], a + (b,), a == (3, 1, 2), a < (4,)", TUPLES),
    ("helper(a), helper(a, b), helper(a, w=b), helper(a, 1, w=2, z=b)", SMALL),
    ("square(a) + square(b)", INTEGERS),
    ("[a * k for k in range(a) if k % 3 if k != b], [0 for _ in PRIMES] * b", SMALL),
    ("[(a, b) for a in range(a) for b in range(a, 4)], a, b", SMALL),
    ("[[i * j for j in range(i)] for i in range(b)]", SMALL),
    ("[square for square in range(3)], square(a), [abs for abs in (a, b)], abs(b)", SMALL),
    ("[k for j in range(a) for k in range(k if j else 2)]", SMALL),
    ("[j for j in range(a) for k in range(k)]", SMALL),
    ("[(c := k + a) for k in range(b)], c", SMALL),
    ("sum(k * k for k in range(a)), sum(PRIMES), sum(range(b)), sum(k > 2 for k in PRIMES)", SMALL),
    ("math.prod(k + a for k in range(40)), math.prod(()), sum(k / b for k in range(a))", SMALL),
    ("any(12 // k == b for k in range(a, -1, -1)), all(a % p for p in PRIMES), all(())", SMALL),
    ("max((k % 5, -k) for k in range(a)), min(x * b for x in PRIMES), max([1, 1.0, True])", SMALL),
    ("list(a), list(enumerate(a, b)), list(x + i for i, x in enumerate(a))", TUPLES),
    ("1 if a < 2 else a + f(a - 1, b)", SMALL),
]

STATEMENTS = {
    "augmented": "a += b; a *= 3; a -= 1; a //= 2; a %= 1000; a <<= 2; a ^= b; return a",
    "swap": "a, b = b, a + b; [a, b] = b, a; return a, b",
    "chained assignment": "x = y = a + b; a = (b, x) = a, y; return a, b, x",
    "nested unpacking": "t = (a, (b, a + b)); t, (y, z) = t; return t, y, z",
    "unpacking a call": "q, r = divmod(a, b); return q * 100 + r",
    "annotated": "x: int = a + 1; y: undefined; return x",
    "del": "x = a + 1\nif a > b: del x\nreturn x",
    "assert": "assert a > b, f'{a} is small'; return a - b",
    "raise": "if a < b: raise ValueError(a)\nreturn a - b",
    "no return": "if a > b: return\na += 1",
    "elif": "if a > 9: x = 1\nelif a > b: x = 2\nelse: x = 3\nreturn x + a",
    "range": "s = 0\nfor i in range(a): s += i\nfor i in range(b, a): s += i\nreturn s, i",
    "range down": "s = 0\nfor i in range(a, b, -2): s = s * 3 + i\nreturn s",
    "range step": "s = 0\nfor i in range(a, 3, b): s = s * 3 + i\nreturn s",
    "wide range": "s = 0\nfor i in range(2**64 - a, 2**64 + b): s += i\nreturn s",
    "over tuples": (
        "for p in PRIMES: a = a * p + b\nfor x, y in [(1, a), (b, 2)]: a += x * y\nreturn a"
    ),
    "rebound tuple": "t = (a, b, 1)\nfor x in t:\n t = (x, x, x); a += x\nreturn a, t",
    "while else": "while a > 0:\n a -= 2\n if a == b: break\nelse: a = 100\nreturn a",
    "for else": (
        "for i in range(a):\n if i % 2: continue\n if i > b: break\nelse: return -1\nreturn i"
    ),
    "inner else breaks": (
        "for i in range(a):\n for j in range(b):\n  if i == j: break\n else: break\nreturn i + a"
    ),
    "while True": "while True:\n a += 3\n if a % 7 == b % 7: return a",
    "walrus in a test": "s = 0\nwhile (a := a - 1) > b: s += a\nreturn s, a",
}


def program(body, cases):
    return HARNESS.format(body=textwrap.indent(body, "    "), cases=cases)


def kinds_that_ran(done):
    return {region["kind"] for region in done.regions("f") if region["device_calls"]}


@pytest.mark.parametrize(("expression", "cases"), EXPRESSIONS, ids=[row[0] for row in EXPRESSIONS])
def test_expression(agree, write, expression, cases):
    assert "function" in kinds_that_ran(agree(write(program(f"return {expression}", cases))))


@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_in_a_function(agree, write, name):
    assert "function" in kinds_that_ran(agree(write(program(STATEMENTS[name], SMALL))))


@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_in_a_loop_of_a_host_function(agree, write, name):
    body = "str(a)\nfor trip in range(3):\n if trip < 2: continue\n" + textwrap.indent(
        STATEMENTS[name], " "
    )
    assert kinds_that_ran(agree(write(program(body, SMALL)))) == {"loop"}


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("print(a)", "call"),
        ("a = len([a] + [b])", "expression"),
        ("a = len('text')", "value"),
        ("import os", "statement"),
        ("global LIMIT; LIMIT = a", "global-write"),
        ("a = helper(a, y=1)", "call"),
        ("a = helper()", "unbound"),
        ("a, *b = PRIMES", "statement"),
        ("a = missing", "unbound"),
    ],
)
def test_a_rare_host_statement_hands_back(agree, write, statement, reason):
    done = agree(write(program(f"if a == 12:\n {statement}\nreturn a + LIMIT", SMALL)))
    assert done.device_calls("f") > 0
    assert done.handbacks("f")[reason] == 1


def test_a_tuple_comes_back_as_the_same_object(agree, write):
    done = agree(
        write("""
        ORIGIN = (0, 1, 0)
        def pick(n, point):
            if n % 3 == 0:
                return ORIGIN
            return point if n % 3 == 1 else (0, 1, 0)
        mine = tuple([0, 1, 0])
        print([(pick(n, mine) is ORIGIN, pick(n, mine) is mine) for n in range(3)])
        """)
    )
    assert done.device_calls("pick") == 6


def test_integers_of_every_length_cross_unchanged(agree, write):
    done = agree(
        write("""
        def negate(n):
            return -n
        edges = [s * (2**k + d) for k in range(1000, -1, -1) for d in (-1, 0) for s in (1, -1)]
        print(all(negate(n) == -n and hash(negate(n)) == hash(-n) for n in edges))
        """)
    )
    assert done.stdout == "True\n"
    assert done.device_calls("negate") >= 8000


def test_asserts_are_stripped_under_dash_o(agree, write):
    path = write("def f(n):\n    assert n < 0\n    return n + 1\nprint(f(1))")
    done = agree(path, env=ENVIRONMENT | {"PYTHONOPTIMIZE": "1"})
    assert (done.device_calls("f"), done.handbacks("f")) == (1, {})
