"""Random programs print under Offlane, on every device, what they print under CPython.

OFFLANE_SEEDS=FIRST:LAST runs other seeds; `python3 tests/e2e/random_programs.py SEED` shows one.
"""

import os

import pytest
from random_programs import program

SEEDS = range(*map(int, os.environ.get("OFFLANE_SEEDS", "0:16").split(":")))


@pytest.mark.parametrize("device", ["checked", "lanes", "sim", "native"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_program_agrees(seed, device, write, agree):
    done = agree(write(program(seed)), flags=("--eager", "--device", device))
    assert done.returncode == 0
    assert done.device_calls() >= 20
    assert done.handbacks()["compiler"] == 0
    assert done.stats["mismatches"] == 0
