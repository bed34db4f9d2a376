"""`offlane diff` and offlane.diff. tests/unit/test_faults.c shows that they find faults."""

import re

import pytest
from conftest import BUILD, ENVIRONMENT, PYTHON, ROOT, execute

FUNCTIONS = """
    SEEN = [0]

    def gcd(a, b):
        while b:
            a, b = b, a % b
        return a

    def spin(n):
        while n:
            n -= 2
        return n

    def scale(items, *, by):
        for i in range(len(items)):
            items[i] *= by
        SEEN[0] += 1
        return SEEN[0]

    def shout(n):
        print(n)

    def numbers(n):
        yield n
"""


def counts(report, name):
    """The cases that agreed, did not finish and stayed on the host."""
    row = rf"^{name}: (\d+) cases agree, in \d+ versions; (\d+) did not finish, and (\d+) stayed"
    return tuple(map(int, re.search(row, report, re.M).groups()))


def test_random_programs_agree_and_reach_the_cells_and_declines(offlane):
    done = offlane("diff", "--random", "--seed", 1, "--cases", 30_000)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    assert counts(done.stdout, "600 programs")[0] > 24_000
    assert len(re.findall(r"not reached:(.*)", done.stdout + "not reached:")[0].split()) <= 3


def test_a_run_repeats_on_any_number_of_threads(offlane):
    runs = [offlane("diff", "--random", "--cases", 500, "--threads", n).stdout for n in (1, 3)]
    assert runs[0] == runs[1] != offlane("diff", "--random", "--cases", 500, "--seed", 2).stdout


def test_every_function_of_a_file(offlane, write):
    done = offlane("diff", "--cases", 100, write(FUNCTIONS))
    assert (done.returncode, done.stderr) == (0, "")
    assert counts(done.stdout, "gcd") == (100, 0, 0)
    assert min(counts(done.stdout, "spin")[:2]) > 0
    assert counts(done.stdout, "scale")[0] > 50  # it has found out that one is a list
    assert counts(done.stdout, "shout") == (0, 0, 100)
    assert "numbers stays on the host: a generator" in done.stdout
    assert re.search(r"cells reached:.* mod", done.stdout)


def test_given_inputs(offlane, write):
    done = offlane("diff", "--input", "4", "--input", "3", write(FUNCTIONS), "spin")
    assert counts(done.stdout, "spin") == (1, 1, 0)
    done = offlane("diff", "--input", "[1.5], 2", "--cases", 50, write(FUNCTIONS), "scale")
    assert sum(counts(done.stdout, "scale")) == 51
    assert "fmul" in done.stdout


@pytest.mark.parametrize(
    ("body", "inputs"),
    [
        # Only the optimiser makes this big, and it needs a heap all the same.
        ("a += pow(1, c & 511, b | 1)", [f"0, {-(2**573) - 9}, 0, 0", "0, 0, 0, 1"]),
        ("a += b == 0", ["0, [], 0, 1"]),
    ],
)
def test_cases_that_random_programs_seldom_make(offlane, write, body, inputs):
    program = write(f"""
        def f(a, b, c, n):
            while n > 0:
                n -= 1
                {body}
            return 0
    """)
    done = offlane("diff", *(f"--input={text}" for text in inputs), program, "f")
    assert done.returncode == 0, done.stdout
    assert counts(done.stdout, "f") == (len(inputs), 0, 0)


def test_a_bytecode_file(offlane):
    done = offlane("diff", "--cases", 100, ROOT / "examples/collatz.olb", "chain")
    assert done.returncode == 0
    assert counts(done.stdout, "chain")[0] > 50
    assert re.search(r"declines reached:.*out-of-fuel", done.stdout)


def test_from_python(write):
    program = write(
        FUNCTIONS
        + """
    import offlane

    found = offlane.diff(scale, inputs=[([1, 2**70], -3)])
    print(found.mismatch, found.compared, SEEN, offlane.diff(cases=100).compared > 50)
    """
    )
    done = execute(PYTHON, program, env=ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")})
    assert (done.stdout, done.stderr) == ("None 1 [0] True\n", "")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ((), 2, "name a file"),
        (("--random", "program.py"), 2, "name a file"),
        (("--cases", "-1", "--random"), 2, "--cases takes a count"),
        (("--input", "1", "program.py"), 2, "--input needs a function"),
        (("program.py", "missing"), 1, "no such function"),
        (("--input", "1", "program.py", "gcd"), 1, "gcd takes 2 values"),
        (("--input", "x, 1", "program.py", "gcd"), 1, "is not a literal"),
        (("absent.olb",), 1, "cannot read absent.olb"),
    ],
)
def test_mistakes(offlane, write, words, status, message):
    done = offlane("diff", *words, cwd=write(FUNCTIONS).parent)
    assert (done.returncode, done.stdout) == (status, "")
    assert message in done.stderr
