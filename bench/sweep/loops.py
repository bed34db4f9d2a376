"""Times one of the sweep's loops: loops.py OPERATION FILE, where FILE has x, y and m in hex.

Prints how many turns were timed, the seconds a turn, and a checksum. loops.c is the same in GMP.
"""

import sys
import time
from pathlib import Path

LEAST_SECONDS, REPEATS = 0.01, 5


def add(turns, x, y, m):
    for _ in range(turns):
        x += y
    return x + m


def multiply(turns, x, y, m):
    for _ in range(turns):
        m += x * y
        x += 1
    return m


def square(turns, x, y, m):
    for _ in range(turns):
        m += x * x
        x += 1
    return m + y


def divide(turns, x, y, m):
    x *= y
    for _ in range(turns):
        quotient, remainder = divmod(x, m)
        y += quotient
        x += remainder
    return x + y


def modmul(turns, x, y, m):
    for _ in range(turns):
        x = x * y % m
    return x


def shift(turns, x, y, m):
    for _ in range(turns):
        y = x << 37
        x = (y >> 37) + 1
    return x + y + m


def timed(loop, turns, operands):
    start = time.process_time()
    result = loop(turns, *operands)
    return time.process_time() - start, result


def main():
    loops = {"divmod": divide} | {f.__name__: f for f in [add, multiply, square, modmul, shift]}
    loop = loops[sys.argv[1]]
    operands = [int(line, 16) for line in Path(sys.argv[2]).read_text().split()]
    turns = 16
    # The shorter of two runs leaves out any compilation.
    while min(timed(loop, turns, operands)[0] for _ in range(2)) < LEAST_SECONDS:
        turns *= 2
    seconds, result = min(timed(loop, turns, operands) for _ in range(REPEATS))
    print(turns, seconds / turns, result % 1000000007)


if __name__ == "__main__":
    main()
