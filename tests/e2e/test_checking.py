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


LONG = """
    def step(x):
        return (x * x + 7) % 1000003 + (x & 1) * (x >> 3)

    def once(count):
        x = 1
        for i in range(count):
            x = (x * 31 + i) % (2**89 - 1)
        return x

    print(once(200_000), list(map(step, range(5000)))[-1])
"""


def checks(done, name):
    return sum(region["checks"] for region in done.regions(name))


def test_sampling_checks_a_long_call_and_some_of_many_short_ones(agree, write):
    done = agree(write(LONG))
    assert (done.stats["check"], done.stats["mismatches"]) == ("sample", 0)
    assert checks(done, "once") >= done.device_calls("once") == 1
    assert 1 <= checks(done, "step") < done.device_calls("step") / 10


@pytest.mark.parametrize(("how", "share"), [("all", 1), ("off", 0)])
def test_checking_everything_or_nothing(agree, write, how, share):
    done = agree(write(LONG), flags=("--eager", "--check", how))
    assert done.device_calls() > 5000
    assert checks(done, None) == share * done.device_calls()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--device", "lanes", "--lane-bits", "12"), "choose from 8, 16, 32, 64"),
        (("--check", "some"), "choose from sample, all, off"),
        (("--lane-bits", "8"), "--lane-bits needs --device lanes"),
    ],
)
def test_bad_options(offlane, write, flags, message):
    done = offlane("run", *flags, write(POWERS))
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr
