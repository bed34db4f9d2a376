"""Fixtures for the end-to-end tests, which drive the built `offlane` command.

OFFLANE_BUILD names the build folder. Programs run on the Python that runs the tests, unless
OFFLANE_TEST_PYTHON names another.
"""

import json
import os
import subprocess
import sys
import textwrap
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("OFFLANE_BUILD", "build")
COMMAND = BUILD / "offlane"
PYTHON = Path(os.environ.get("OFFLANE_TEST_PYTHON", sys.executable))
ENVIRONMENT = {**os.environ, "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}"}


def execute(*words, **options):
    """Runs a command to its end, capturing text. Options go to subprocess.run."""
    defaults = {"capture_output": True, "text": True, "timeout": 120, "env": ENVIRONMENT}
    return subprocess.run([str(word) for word in words], check=False, **defaults | options)


@dataclass
class Run:
    """What `offlane run` printed, with its statistics."""

    returncode: int
    stdout: str
    stderr: str
    stats: dict

    def regions(self, name=None):
        return [region for region in self.stats["regions"] if name in (None, region["name"])]

    def device_calls(self, name=None):
        return sum(region["device_calls"] for region in self.regions(name))

    def handbacks(self, name=None):
        return sum((Counter(region["handbacks"]) for region in self.regions(name)), Counter())


@pytest.fixture
def offlane():
    """offlane(*arguments) runs the command and gives the completed process."""
    return lambda *arguments, **options: execute(COMMAND, *arguments, **options)


@pytest.fixture
def write(tmp_path):
    """write(text, name) makes a file of dedented text, or of bytes, and gives its path."""

    def write_file(text, name="program.py"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else textwrap.dedent(text).encode())
        return path

    return write_file


@pytest.fixture
def run(offlane, tmp_path):
    """run(*arguments) is `offlane run` with statistics."""

    def run_program(*arguments, **options):
        path = tmp_path / "stats.json"
        done = offlane("run", "--stats", path, *arguments, **options)
        text = path.read_text()
        assert text, f"no statistics; status {done.returncode}\n{done.stderr}"
        path.unlink()
        return Run(done.returncode, done.stdout, done.stderr, json.loads(text))

    return run_program


@pytest.fixture
def agree(run):
    """agree(*arguments, flags) asserts that `offlane run` does all that python3 does."""

    def compare(*arguments, flags=("--eager",), **options):
        expected = execute("python3", *arguments, **options)
        actual = run(*flags, *arguments, **options)
        assert actual.stderr == expected.stderr
        assert actual.stdout == expected.stdout
        assert actual.returncode == expected.returncode
        return actual

    return compare
