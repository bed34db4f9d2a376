"""Guards: what gets hot, how loops are entered and left, and what happens when assumptions fail."""

import pytest

DEFAULT = ()


def ran(done):
    return [(r["name"], r["kind"], r["line"]) for r in done.regions() if r["device_calls"]]


def test_nothing_cold_is_compiled(agree, write):
    done = agree(write("def f(n):\n    return n * n\nprint(f(3), f(4))"), flags=DEFAULT)
    assert done.regions() == []


def test_a_short_function_called_often(agree, write):
    source = """
        def step(n):
            return (n * n * n + 7 * n) % (2**89 - 1)
        print(sum(map(step, range(200000))))
        """
    assert agree(write(source), flags=DEFAULT).device_calls("step") > 100000


def test_a_trivial_function_is_offloaded_only_within_a_loop(agree, write):
    source = """
        def successor(n):
            return n + 1
        total = sum(map(successor, range(100000)))
        for i in range(100000):
            total += successor(i)
        print(total)
        """
    done = agree(write(source), flags=DEFAULT)
    assert done.regions("successor")[0]["reason"] == "does-not-pay"
    assert ran(done) == [("<module>", "loop", 5)]


def test_a_long_loop_in_a_function_called_once(agree, write):
    source = """
        def main():
            print("start")
            total, label = 0, "total"
            for i in range(1000000):
                total += i * i % 7
            print(label, total, sorted(locals().items()))
        main()
        """
    assert ran(agree(write(source), flags=DEFAULT)) == [("main", "loop", 5)]


def test_only_the_outermost_loop_is_compiled(agree, write):
    source = """
        def inner(n):
            while n % 11:
                n += 1
            return n
        def middle(n):
            total = 0
            for k in range(3):
                total += inner(n + k)
            return total
        total = 0
        for n in range(100000):
            total += middle(n)
        print(total, n)
        """
    assert ran(agree(write(source), flags=DEFAULT)) == [("<module>", "loop", 12)]


@pytest.mark.parametrize("outer", ["total += count(n) + data[0]", "total += count(n * 500000)"])
def test_an_outer_loop_that_is_refused_or_slow_yields_to_the_inner(agree, write, outer):
    source = f"""
        def count(n):
            total = 0
            for k in range(n + 1000):
                total += k % 3
            return total
        data, total = {{0: 1}}, 0
        for n in range(1, 300 if "data" in {outer!r} else 4):
            {outer}
        print(total)
        """
    assert agree(write(source), flags=DEFAULT).device_calls("count") > 0


@pytest.mark.parametrize(
    "iterable",
    ["range(200)", "range(500, 3, -7)", "range(2**64 - 90, 2**64 + 90)", "steps", "numbers"],
)
def test_a_loop_goes_back_and_forth(agree, write, iterable):
    source = f"""
        steps, numbers, total = range(-50, 900, 3), tuple(range(7, 39)), 0
        for i in {iterable}:
            total += i
            if i % 13 == 0:
                print(i, total)
            last = i
        else:
            print("else", last)
        """
    done = agree(write(source))
    assert done.handbacks("<module>")["call"] > 1


def test_variables_are_current_after_an_error(agree, write):
    source = """
        def main():
            text = "kept"
            dropped = replaced = "old"
            try:
                for i in range(-50, 50):
                    replaced = i
                    if i == -20:
                        dropped = 0
                        del dropped
                    if i == 70:
                        text = never = 1
                    late = 100 // i
            except ZeroDivisionError:
                print(sorted(locals().items()))
        main()
        """
    assert agree(write(source)).handbacks("main") == {"zero-division": 1}


def test_loops_write_cells_and_globals(agree, write):
    source = """
        count = 0
        def outer():
            total = 0
            def inner(n):
                global count
                nonlocal total
                for i in range(n):
                    total += i
                    count += 1
            inner(100)
            for i in range(50):
                total += i
            return total
        print(outer(), count)
        """
    done = agree(write(source))
    assert {("inner", "loop", 8), ("outer", "loop", 12)} <= set(ran(done))


@pytest.mark.parametrize("reader", ["total", "this.total"])
def test_a_callee_sees_what_the_loop_writes(agree, write, reader):
    source = f"""
        import __main__ as this
        def peek(i):
            return {reader} + i
        total = 1
        for i in range(100):
            total = peek(i) % 1000
        print(total)
        """
    assert agree(write(source)).handbacks("<module>")["global-write"] > 0


def test_a_closure_sees_what_the_loop_writes(agree, write):
    source = """
        def main():
            def peek(i):
                return total + i
            total = 1
            for i in range(100):
                total = peek(i) % 1000
            return total
        print(main())
        """
    assert agree(write(source)).handbacks("main")["global-write"] > 0


def test_a_loop_calls_what_a_local_variable_holds(agree, write):
    source = """
        import math
        def apply(function, n):
            from math import gcd
            total = 0
            for i in range(n):
                total += function(i) + gcd(i, 6)
            return total
        print(apply(math.isqrt, 50), apply(abs, 50), apply(lambda i: i * i, 50))
        """
    assert agree(write(source)).device_calls("apply") == 3


def test_a_changing_global_is_translated_only_twice(agree, write):
    source = """
        def scale(n):
            return n * factor
        def change(value):
            globals()["factor"] = value
        print([change(k) or scale(3) for k in range(100)])
        """
    done = agree(write(source))
    assert done.handbacks("scale")["assumption"] == 1
    assert done.device_calls("scale") >= 100


def test_a_callee_that_keeps_changing_is_given_up(agree, write):
    source = """
        def call(n):
            return callee(n) + 1
        for callee in [abs, int, float] * 10:
            print(call(1))
        """
    (region,) = agree(write(source)).regions("call")
    assert region["reason"] == "assumption"


def test_functions_that_are_defined_again_and_again_share_a_translation(agree, write):
    source = """
        def solve(k):
            def even(n, bonus=k * 2, *, scale=-k):
                return k if n == 0 else odd(n - 1) * scale + bonus
            def odd(n):
                return 1 if n == 0 else even(n - 1)
            total = 0
            for n in range(6):
                total += even(n)
            return total
        print([solve(k) for k in range(1, 30)])
        """
    done = agree(write(source))
    assert done.handbacks("solve")["assumption"] == 1
    assert done.device_calls("solve") >= 29


def test_closures_of_one_def_are_told_apart(agree, write):
    source = """
        def make(k):
            return lambda n: n + k
        def call(n):
            return first(n) * 100 + second(n)
        first = second = make(1)
        print(call(1))
        second = make(2)
        print(call(1))
        """
    assert agree(write(source)).device_calls("call") == 2


@pytest.mark.parametrize(
    "change",
    [
        "helper.__defaults__ = (5,)",
        "helper.__kwdefaults__['c'] = 9",
        "helper.__kwdefaults__ = {'c': 8}",
        "helper.__code__ = (lambda a, b=0, *, c: 0).__code__",
        "abs = lambda n: 77",
        "import builtins; builtins.abs = lambda n: 78",
        "range = lambda n: (4, 4)",
        "f = type(f)(f.__code__, {'helper': helper, 'abs': int})",
    ],
)
def test_assumptions_are_checked(agree, write, change):
    source = f"""
        def helper(a, b=1, *, c=2):
            return a * b + c
        def f(n):
            for i in range(3):
                n += helper(i) + abs(-i)
            return n
        print(f(1))
        {change}
        print(f(1))
        """
    assert agree(write(source)).handbacks("f")["assumption"] == 1


def test_an_altered_copy_of_guarded_code_is_left_to_the_host(agree, write):
    source = """
        def f(n):
            return n * 1234
        print(f(1))
        constants = tuple(5 if c == 1234 else c for c in f.__code__.co_consts)
        f.__code__ = f.__code__.replace(co_consts=constants)
        print(f(1))
        """
    assert agree(write(source)).device_calls("f") == 1


def test_loops_in_generators_and_coroutines(agree, write):
    source = """
        def sums(n):
            for k in range(n):
                total = 0
                for i in range(k):
                    total += i
                yield total
            while n:
                n -= 1
                if n == 2:
                    return n
        async def stream(n):
            while n:
                n -= 1
                if n == 2:
                    return
            yield n
        print(list(sums(6)))
        """
    assert agree(write(source)).device_calls("sums") > 1


def test_private_names_and_class_bodies(agree, write):
    source = """
        __size, _Box__size = 1, 2
        class Box:
            total = 0
            for i in range(9):
                total += i
            def size(self, n):
                return n * __size
            def double(self, n):
                return n * 2
        print(Box.total, Box().size(5), Box().double(5))
        """
    assert ran(agree(write(source))) == [("double", "function", 9)]


def test_a_function_that_gives_up_gets_its_plain_code_back(run, write):
    source = """
        import sys
        def f(items):
            return items[0] + 1
        guarded = f.__code__
        sum(map(f, [[1]] * 2000000))
        print(f.__code__ is not guarded or sys.version_info < (3, 11), f([2]))
        """
    assert run(write(source)).stdout == "True 3\n"


def test_the_report_says_what_ran_where_and_why(offlane, write):
    source = """
        table, total = dict.fromkeys(range(9), 0), 0
        for i in range(100000):
            table[i % 9] += i
        for i in range(100000):
            total += i
        """
    done = offlane("run", "--report", write(source))
    refused, offloaded = (
        next(line for line in done.stderr.splitlines() if f"program.py:{number})" in line)
        for number in (3, 5)
    )
    assert "host" in refused
    assert "line 4" in refused
    assert "native" in offloaded


def test_recursion_through_a_generator_counts_its_frames(agree, write):
    program = """
def depth(n):
    return 1 if n == 0 else sum(depth(n - 1) for _ in range(1)) + 1

for n in (5, 100, 300, 490, 510, 900):
    try:
        print(depth(n))
    except RecursionError:
        print("too deep")
"""
    run = agree(write(program))
    assert "too deep" in run.stdout
    assert any(region["device_calls"] for region in run.stats["regions"])
