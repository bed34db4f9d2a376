"""Times six operations from 64 bits to a million, in Python under Offlane and in C with GMP."""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from compare import CC, processor
from measure import RunError, execute
from plot import plot_speedups

HERE = Path(__file__).resolve().parent
OPERATIONS = ["add", "multiply", "square", "divmod", "modmul", "shift"]
SIZES = [2**power for power in range(6, 21)]


def write_operands(path, bits):
    """Three odd numbers of exactly so many bits; the last, the modulus, is the greatest."""
    generator = random.Random(bits)
    numbers = sorted(generator.getrandbits(bits) | 1 << (bits - 1) | 1 for _ in range(3))
    path.write_text("".join(f"{number:x}\n" for number in numbers))


def measure(options, peer, operation, operands):
    """The least seconds a turn under Offlane and under GMP, which must agree on the result."""
    command = [options.offlane, "run", "--eager", HERE / "sweep/loops.py", operation, operands]
    pairs = []
    for _ in range(options.runs):
        ours = execute(command).stdout.split()
        theirs = execute([peer, operation, operands, ours[0]]).stdout.split()
        if ours[2] != theirs[2]:
            raise RunError(f"{operation} gives another result than GMP")
        pairs.append((float(ours[1]), float(theirs[1])))
    return map(min, zip(*pairs, strict=True))


def sweep(options, scratch):
    peer, operands = scratch / "loops", scratch / "operands"
    execute([*CC, "-O2", HERE / "sweep/loops.c", "-o", peer, "-lgmp"])
    print(f"{processor()}: nanoseconds a turn under Offlane, and its speed-up over GMP")
    print("bits".rjust(8) + "".join(name.rjust(18) for name in options.operations))
    speedups = {operation: {} for operation in options.operations}
    for bits in options.bits:
        write_operands(operands, bits)
        print(f"{bits:8}", end="")
        for operation in options.operations:
            ours, theirs = measure(options, peer, operation, operands)
            speedups[operation][bits] = theirs / ours
            print(f"{1e9 * ours:11.1f}{theirs / ours:6.2f}x", end="", flush=True)
        print()
    return speedups


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=OPERATIONS)
    parser.add_argument("--bits", nargs="+", type=int, default=SIZES)
    parser.add_argument("--runs", type=int, default=3, help="of each side, in turn; default: 3")
    parser.add_argument("--offlane", type=Path, default=HERE.parent / "build/offlane")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="write an SVG plot")
    options = parser.parse_args()
    if min(options.bits) < 2 or options.runs < 1:
        parser.error("--bits must be at least 2, and --runs 1")
    return options


def main():
    options = parse_options()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            speedups = sweep(options, Path(scratch))
    except RunError as error:
        sys.exit(f"\n{error}")
    if options.plot:
        title = f"Python under Offlane: speed-up over C with GMP ({processor()})"
        options.plot.write_text(plot_speedups(title, speedups))


if __name__ == "__main__":
    main()
