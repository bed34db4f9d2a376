"""Times the workloads under Offlane and its peers, as whole processes, and checks their output."""

import argparse
import json
import os
import platform
import shlex
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from measure import RunError, best_seconds, children_cpu_seconds, execute

WORKLOADS = Path(__file__).resolve().parent / "workloads"
CLASSES = ["word", "wide", "big"]
CC = shlex.split(os.environ.get("CC") or shlex.quote(shutil.which("cc") or "cc"))
NAME_WIDTH, CELL_WIDTH = 20, 17


@dataclass
class Runner:
    """Offlane or a peer."""

    version_command: list
    source: str  # with {} for the workload's name; a workload that has no such file is left out
    command: Callable[[Path], list]


def python_runner(python, source="{}.py", version="sys.version"):
    version_command = [python, "-c", f"import sys; print(sys.executable, {version})"]
    return Runner(version_command, source, lambda path: [python, path])


def all_runners(offlane, scratch):
    def compile_c(source):
        binary = scratch / source.stem
        execute([*CC, "-O2", "-ffp-contract=off", source, "-o", binary, "-lgmp"])
        return [binary]

    gmpy2 = "(gmpy2 := __import__('gmpy2')).version(), gmpy2.mp_version()"
    return {
        "offlane": Runner([offlane, "--version"], "{}.py", lambda path: [offlane, "run", path]),
        "cpython": python_runner(sys.executable),
        "pypy": python_runner("pypy3"),
        "gmpy2": python_runner(sys.executable, "gmpy2/{}.py", gmpy2),
        "c": Runner([*CC, "--version"], "c/{}.c", compile_c),
    }


def installed(runners):
    """Prints each one's version, and keeps those that have one."""
    found = {}
    for name, runner in runners.items():
        try:
            version = " ".join(execute(runner.version_command).stdout.splitlines()[:2])
        except RunError as error:
            print(f"{name:8} skipped: {error}")
        else:
            print(f"{name:8} {version.partition(' Copyright')[0]}")
            found[name] = runner
    return found


def processor():
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def breakdown(offlane, workload, expected, scratch):
    """Compile time, its longest step from region to image, and the device's share of the rest."""
    path = scratch / "stats.json"
    execute([offlane, "run", "--stats", path, WORKLOADS / f"{workload}.py"], expected)
    stats = json.loads(path.read_text())
    rest = stats["total_seconds"] - stats["compile_seconds"]
    image = max((region["image_seconds"] for region in stats["regions"]), default=0)
    return (
        f"{1000 * stats['compile_seconds']:6.0f} ms{1000 * image:7.1f} ms"
        f"{stats['device_seconds'] / rest:8.0%}{stats['service_seconds'] / rest:10.0%}"
    )


def print_row(name, cells, tail=""):
    line = name.ljust(NAME_WIDTH) + "".join(cell.rjust(CELL_WIDTH) for cell in cells) + tail
    print(line.rstrip(), flush=True)


def measure_workload(workload, runners, options, scratch):
    """Prints the workload's row, and gives each runner's seconds and what went wrong."""
    expected = (WORKLOADS / f"{workload}.out").read_text()
    clock = children_cpu_seconds if options.cpu else time.perf_counter
    seconds, faults, cells, tail = {}, [], dict.fromkeys(runners, "-"), ""
    for name, runner in runners.items():
        source = WORKLOADS / runner.source.format(workload)
        if not source.exists():
            continue
        try:
            seconds[name] = best_seconds(runner.command(source), expected, options.runs, clock)
            cells[name] = f"{seconds[name]:.3f}"
            if name == "offlane":
                tail = breakdown(options.offlane, workload, expected, scratch)
            elif "offlane" in seconds:
                cells[name] += f" {seconds[name] / seconds['offlane']:6.2f}x"
        except RunError as error:
            cells[name] = "FAILED"
            faults.append(f"{workload} under {name}: {error}")
    print_row(workload, cells.values(), tail)
    return seconds, faults


def print_means(results, runners):
    print("\nOfflane's speed-up over each peer, as a geometric mean:")
    for prefix in CLASSES:
        rows = [seconds for workload, seconds in results.items() if workload.startswith(prefix)]
        cells = []
        for name in runners:
            ratios = [row[name] / row["offlane"] for row in rows if {name, "offlane"} <= set(row)]
            cells.append(f"{statistics.geometric_mean(ratios):.2f}x" if ratios else "-")
        if rows:
            print_row(f"{prefix} ({len(rows)})", ["", *cells[1:]])


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filters", nargs="*", metavar="TEXT", help="part of a workload's name")
    parser.add_argument("--offlane", type=Path, default=WORKLOADS.parents[1] / "build/offlane")
    parser.add_argument("--peers", default="cpython,pypy,gmpy2,c", help="default: %(default)s")
    parser.add_argument("--runs", type=int, default=5, help="at most; default: %(default)s")
    parser.add_argument("--cpu", action="store_true", help="CPU time rather than elapsed time")
    options = parser.parse_args()
    options.peers = [peer for peer in options.peers.split(",") if peer]
    if unknown := set(options.peers) - set(parser.get_default("peers").split(",")):
        parser.error(f"no such peer: {', '.join(sorted(unknown))}")
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    names = [path.stem for kind in CLASSES for path in sorted(WORKLOADS.glob(f"{kind}_*.py"))]
    for text in options.filters:
        if not any(text in name for name in names):
            parser.error(f"no workload's name holds {text!r}")
    options.workloads = [n for n in names if any(text in n for text in options.filters or [""])]
    return options


def compare(options, scratch):
    known = all_runners(options.offlane, scratch)
    print(f"{'machine':8} {processor()}")
    runners = installed({name: known[name] for name in ["offlane", *options.peers]})
    if "offlane" not in runners:
        return ["there is nothing to compare without Offlane: run `make`"]
    print(
        f"\n{'CPU' if options.cpu else 'Elapsed'} seconds, and Offlane's speed-up over each peer:"
    )
    print_row("", runners, "  compile  to image  device  services")
    results, faults = {}, []
    for workload in options.workloads:
        results[workload], new_faults = measure_workload(workload, runners, options, scratch)
        faults += new_faults
    print_means(results, runners)
    return faults


def main():
    options = parse_options()
    with tempfile.TemporaryDirectory() as scratch:
        faults = compare(options, Path(scratch))
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
