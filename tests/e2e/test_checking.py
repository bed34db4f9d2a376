"""The lane model at each width, and checking at run time."""

import pytest

WIDTHS = (8, 16, 32, 64)

POWERS = """
    def powers(count, modulus):
        x = 3
        for i in range(count):
            x = x * x % modulus
        return x

    print(powers(50, 2**127 - 1))
"""


def test_narrower_words_take_more_of_them(agree, write):
    words = []
    for bits in WIDTHS:
        done = agree(write(POWERS), flags=("--eager", "--device", "lanes", "--lane-bits", bits))
        assert done.stats["lanes"]["bits"] == bits
        product = done.stats["lanes"]["cells"]["mul"]
        assert product["words"] >= product["operations"] >= 50
        words.append(product["words"])
    assert words == sorted(set(words), reverse=True)


def test_the_report_counts_operations_by_cell(run, write):
    done = run("--eager", "--report", "--device", "lanes", "--lane-bits", 16, write(POWERS))
    rows = [line.split() for line in done.stderr.splitlines()]
    assert ["cell", "operations", "16-bit", "words"] in rows
    for name, count in done.stats["lanes"]["cells"].items():
        assert [name, str(count["operations"]), str(count["words"])] in rows


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--device", "lanes", "--lane-bits", "12"), "choose from 8, 16, 32, 64"),
        (("--lane-bits", "8"), "--lane-bits needs --device lanes"),
    ],
)
def test_bad_options(offlane, write, flags, message):
    done = offlane("run", *flags, write(POWERS))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
