"""Runs one command as a whole process, checking its output and timing it."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

# Offlane uses the first python3 on PATH, which has to be the one that it is compared with.
ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
}


class RunError(Exception):
    """A command failed, or printed the wrong thing."""


def execute(command, expected=None):
    """Gives the completed process, whose output must be the expected text if there is one."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, capture_output=True, text=True, env=ENVIRONMENT, check=False)
    except OSError as error:
        raise RunError(f"{words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_line = done.stderr.strip().rpartition("\n")[2]
        raise RunError(f"{words[0]} ended with status {done.returncode}: {last_line}")
    if expected is not None and done.stdout != expected:
        raise RunError(f"wrong output: {done.stdout[:200]!r}")
    return done


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best_seconds(command, expected, runs=5, clock=time.perf_counter):
    """The shortest of several runs. Noise matters less to a long one, so two seconds will do."""
    times = []
    while len(times) < runs and sum(times) < 2:
        start = clock()
        execute(command, expected)
        times.append(clock() - start)
    return min(times)
