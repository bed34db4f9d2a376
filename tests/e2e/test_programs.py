"""The workloads and the semantics programs print exactly what CPython prints."""

import pytest
from conftest import ROOT, execute

WORKLOADS = ROOT / "bench" / "workloads"
SEMANTICS = sorted((ROOT / "tests" / "semantics").glob("*.py"))
DEVICES = ("native", "sim", "lanes", "checked", "host")

# All the hot code of these works on lists.
HOST_BOUND = {"aliased_lists", "writes_before_error"}

SMALL_SIZES = {
    "big_fact_fib": 300,
    "big_lucas_lehmer": 1110,
    "big_modexp": 1,
    "big_pidigits": 100,
    "wide_egcd": 5,
    "wide_hash64": 3000,
    "wide_miller_rabin": 100,
    "wide_pollard_rho": 0,
    "wide_poseidon": 2,
    "wide_secp256k1": 1,
    "wide_x25519": 2,
    "word_collatz": 300,
    "word_dp_partitions": 1,
    "word_mandelbrot": 12,
    "word_sieve": 3000,
    "word_totient": 1000,
}

# The function whose loops are the outermost that can be offloaded.
OUTERMOST = {
    "wide_egcd": "main",
    "wide_hash64": "hash_stream",
    "wide_miller_rabin": "count_primes",
    "wide_pollard_rho": "rho",
    "wide_poseidon": "main",
    "wide_secp256k1": "main",
    "wide_x25519": "main",
    "word_collatz": "longest_chain",
    "word_dp_partitions": "partitions",
    "word_mandelbrot": "survey",
    "word_sieve": "sieve",
    "word_totient": "main",
}

MODES = pytest.mark.parametrize("flags", [(), ("--eager",)], ids=["default", "eager"])


def assert_prints_its_output(done, program):
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == program.with_suffix(".out").read_text()
    assert "compiler" not in done.handbacks()


@MODES
@pytest.mark.parametrize("program", SEMANTICS, ids=lambda path: path.stem)
def test_semantics(run, program, flags):
    done = run(*flags, program)
    assert_prints_its_output(done, program)
    if flags:
        assert done.device_calls() > 0


@pytest.mark.parametrize("device", DEVICES[1:])
@pytest.mark.parametrize("program", SEMANTICS, ids=lambda path: path.stem)
def test_semantics_on_other_devices(run, program, device):
    done = run("--eager", "--device", device, program)
    assert_prints_its_output(done, program)
    if program.stem not in HOST_BOUND:
        assert (done.device_calls() > 0) == (device != "host")


@MODES
@pytest.mark.parametrize("name", SMALL_SIZES)
def test_workload(run, name, flags):
    program = WORKLOADS / f"{name}.py"
    done = run(*flags, program)
    assert_prints_its_output(done, program)
    # Among big numbers, a round of the outer loop may take too long to wait for.
    assert done.device_calls(None if flags or name.startswith("big_") else OUTERMOST[name]) > 0


@pytest.mark.parametrize("name", SMALL_SIZES)
def test_devices_agree_at_small_sizes(run, write, name):
    program, size = WORKLOADS / f"{name}.py", SMALL_SIZES[name]
    if name == "wide_pollard_rho":  # its smallest size is still a million steps
        small = f"SEMIPRIMES = [{1000003 * (2**80 + 13)}] or ["
        program, size = write(program.read_text().replace("SEMIPRIMES = [", small)), 1
    expected = execute("python3", program, size).stdout
    for device in DEVICES:
        done = run("--eager", "--device", device, program, size)
        assert (done.stdout, done.stderr) == (expected, ""), device
        assert (done.device_calls() > 0) == (device != "host"), device


def test_every_workload_is_listed():
    assert {path.stem for path in WORKLOADS.glob("*.py")} == set(SMALL_SIZES)
