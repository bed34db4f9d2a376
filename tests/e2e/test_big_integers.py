"""Integers of any size cross unchanged, stay on the device, and run out of memory as in CPython."""

import resource

import pytest

DEFAULT = ()


def limited_to(megabytes):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))


def test_every_length_crosses_unchanged(agree, write):
    source = """
        import random
        def step(n):
            return 1 - n
        random.seed(1)
        lengths = [10**6, *range(4000, 900, -1)]
        edges = [n for k in lengths for n in (2**k, 1 - 2**k, random.getrandbits(k))]
        print(all(step(n) == 1 - n for n in edges))
        """
    done = agree(write(source))
    assert done.stdout == "True\n"
    assert (done.device_calls("step"), done.handbacks("step")) == (9303, {})


def test_a_value_grows_from_one_to_a_million_bits(agree, write):
    source = """
        n, history = 1, []
        while n.bit_length() < 10**6:
            n = n * -(10**200 + 7) + 1
            if n.bit_length() % 1000 == 0:
                history.append(n)
        print(n % (2**61 - 1), [hash(each) for each in history])
        """
    done = agree(write(source), flags=DEFAULT)
    assert done.device_calls() > 0
    assert set(done.handbacks()) <= {"overflow"}


def test_a_few_trips_among_huge_numbers_are_hot(agree, write):
    source = """
        n, m = 3**700000, 1
        for i in range(12):
            m = m * 5 + n
        print(hash(m))
        """
    assert agree(write(source), flags=DEFAULT).device_calls() > 0


def test_huge_constants_and_lists_of_them(agree, write):
    source = f"""
        BIG = 7**40000
        def mix(items):
            for i in range(1, len(items)):
                items[i] = (items[i] * items[i - 1] + {hex(5**9000)}) % BIG
        items = [-(3**k) for k in range(0, 90000, 9000)]
        mix(items)
        print([hash(n) for n in items])
        """
    done = agree(write(source))
    assert done.device_calls("mix") > 0
    assert set(done.handbacks("mix")) <= {"overflow"}


@pytest.mark.parametrize("use", ["kept = ", ""], ids=["kept", "dropped"])
@pytest.mark.parametrize("expression", ["1 << n", "(-n << n) & 255", "1 << n * n * n", "[n] * n"])
def test_an_impossible_result_raises_as_in_cpython(agree, write, expression, use):
    source = f"""
        def make(n, log):
            log.append(n)
            return {expression}
        log = []
        try:
            for n in 3, 20, 10**12:
                {use}make(n, log)
        finally:
            print(log)
        """
    done = agree(write(source), preexec_fn=limited_to(1 << 16))
    assert done.returncode == 1
    assert done.handbacks()["memory"] > 0


@pytest.mark.parametrize("megabytes", [250, 500])
@pytest.mark.parametrize("step", ["n <<= n.bit_length()", "n = [n[0]] * (2 * len(n))"])
def test_running_out_of_memory_ends_as_in_cpython(agree, write, step, megabytes):
    source = f"""
        def grow(n, trips):
            for _ in range(trips):
                {step}
            return n
        start = {"[1]" if "len(" in step else 1}
        print(grow(start, 3))
        try:
            grow(start, 60)
        except MemoryError:
            print("no room")
        print(grow(start, 4))
        """
    done = agree(write(source), preexec_fn=limited_to(megabytes))
    assert "no room" in done.stdout
    assert done.device_calls("grow") > 0


@pytest.mark.parametrize("trips_per_call", [1, 20000])
def test_memory_stays_flat(run, write, trips_per_call):
    source = f"""
        import resource
        def churn(items, trips):
            for i in range(trips):
                row = [items[0] + i] * 8
                items[1] = row[3] * 3 - items[0]
            return row
        def peak_after(trips):
            for _ in map(int, range(trips // {trips_per_call})):
                churn(items, {trips_per_call})
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        items = [3**9000, 0]
        print(-peak_after(20000) + peak_after(100000))
        """
    done = run("--eager", write(source))
    assert done.device_calls("churn") >= 120000 // trips_per_call
    assert int(done.stdout) < 8000  # kilobytes; a value leaked each trip would be 180,000
