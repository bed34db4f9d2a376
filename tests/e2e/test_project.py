"""The examples, the benchmark and the set-up script."""

import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
from conftest import COMMAND, ROOT, execute

EXAMPLES = ROOT / "examples"


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.olb")), ids=lambda path: path.name)
def test_a_bytecode_example_prints_what_its_comment_says(run, example):
    argument, output = re.search(r"\.olb (\d+) +prints (.*)", example.read_text()).groups()
    done = run("--eager", example, argument)
    assert (done.stdout, done.stderr, done.returncode) == (output + "\n", "", 0)
    assert done.device_calls() > 0


def test_the_manuals_bytecode_runs(offlane, write):
    text = re.search(r"```\n(olb .*?)```", (ROOT / "docs/bytecode.md").read_text(), re.S)[1]
    assert offlane("run", write(text, "gcd.olb"), 6 * 2**70, 15 * 2**68).stdout == f"{3 * 2**68}\n"


def test_the_demo_shows_the_report_and_the_speed_up(write):
    program = write("""
        def mix(count):
            state = 1
            for _ in range(count):
                state = (state * state + 7) % (2**127 - 1)
            return state

        print(mix(200_000))
    """)
    done = execute(sys.executable, "-B", ROOT / "bench/demo.py", COMMAND, program)
    assert done.returncode == 0, done.stderr
    assert "mix" in done.stdout
    assert "times as fast" in done.stdout


def compare(*arguments):
    return execute(sys.executable, "-B", ROOT / "bench/compare.py", "--runs=1", *arguments)


def test_the_benchmark_prints_ratios():
    done = compare("--offlane", COMMAND, "--peers=c", "mandelbrot")
    assert done.returncode == 0, done.stderr
    assert re.search(r"mandelbrot( +[\d.]+){3}x( +[\d.]+ ms){2}( +\d+%){2}", done.stdout)
    assert re.search(r"word \(1\) +[\d.]+x", done.stdout)


def test_the_benchmark_fails_on_wrong_output():
    done = compare("--offlane", shutil.which("echo"), "--peers=", "mandelbrot")
    assert done.returncode == 1
    assert "word_mandelbrot under offlane: wrong output" in done.stderr


def test_setup_names_what_is_missing_where_there_is_no_apt(tmp_path):
    for program in ["dirname", "cut", "sed", "make"]:
        (tmp_path / program).symlink_to(shutil.which(program))
    done = execute(ROOT / "setup", "demo", env={"PATH": str(tmp_path)})
    assert done.returncode == 1
    assert "libgmp-dev (gmp.h)" in done.stderr
    assert "make (make)" not in done.stderr


def test_the_sweep_agrees_with_gmp_and_draws_its_plot(tmp_path):
    plot = tmp_path / "sweep.svg"
    options = ["--offlane", COMMAND, "--bits", "64", "2048", "--operations", "add", "modmul"]
    done = execute(sys.executable, "-B", ROOT / "bench/sweep.py", *options, "--plot", plot)
    assert done.returncode == 0, done.stderr
    assert [row.count("x") for row in done.stdout.splitlines()[2:]] == [2, 2]
    assert len(ElementTree.parse(plot).findall("{*}circle")) == 4
