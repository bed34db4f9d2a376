"""Runs an example with and without Offlane, and shows the speed-up and what was offloaded."""

import argparse
import sys
import time
from pathlib import Path

from measure import RunError, best_seconds, execute


def demonstrate(offlane, program):
    print(f"$ python3 {program}", flush=True)
    start = time.perf_counter()
    output = execute([sys.executable, program]).stdout
    plain = time.perf_counter() - start
    print(f"{output}\n$ {offlane} run --report {program}", flush=True)
    reported = execute([offlane, "run", "--report", program], output)
    print(reported.stdout + reported.stderr)
    offloaded = best_seconds([offlane, "run", program], output, runs=1)
    print(f"CPython {plain:.2f} s, Offlane {offloaded:.2f} s with compilation: ", end="")
    print(f"{plain / offloaded:.1f} times as fast, and the same output.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("offlane", type=Path, help="the offlane command")
    parser.add_argument("program", type=Path)
    options = parser.parse_args()
    try:
        demonstrate(options.offlane, options.program)
    except RunError as error:
        sys.exit(f"demo: {error}")


if __name__ == "__main__":
    main()
