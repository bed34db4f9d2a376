"""Random programs print under Offlane, on every device, what they print under CPython.

OFFLANE_SEEDS=FIRST:LAST runs other seeds; `python3 tests/e2e/random_programs.py SEED` shows one.
"""

import os

import pytest
from random_programs import program

SEEDS = range(*map(int, os.environ.get("OFFLANE_SEEDS", "0:16").split(":")))


def check(done, least_calls):
    assert done.returncode == 0
    assert done.device_calls() >= least_calls
    assert done.handbacks()["compiler"] == 0
    assert all(region.get("reason") != "compiler" for region in done.regions())
    assert done.stats["mismatches"] == 0


@pytest.mark.parametrize("device", ["checked", "lanes", "sim", "native"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees(seed, device, write, agree):
    check(agree(write(program(seed)), flags=("--eager", "--device", device)), least_calls=20)


@pytest.mark.parametrize("seed", SEEDS[::2])
def test_a_random_program_agrees_once_it_is_hot(seed, write, agree):
    check(agree(write(program(seed, hot=True)), flags=()), least_calls=1)
