"""Lists keep their aliases, their identity and every write exactly once, wherever the code runs."""

import textwrap

import pytest

DEFAULT = ()

HARNESS = """
TABLE = [10, 20, 30]
ROWS = ([1, 2], [3, 4])

def take(items):
    return items.pop()

def count_calls(step, calls=[0], *, log=[]):
    calls[0] += step
    log.append(step)
    return calls[0] + len(log)

def f(a, b):
{body}

same = [4, 0, 1]
for a, b in [([3, 1, 2], [0, 2]), (same, same), ([2, 2**70, -5, 1], [1]), ([], [1]), ([1], [])]:
    try:
        result = f(a, b)
        print(result, result is a, result is b)
    except Exception as error:
        print(repr(error))
    print(a, b, TABLE, ROWS)
"""

STATEMENTS = {
    "display": "return [a[0], b[-1] + 1, len(a)]",
    "repeat": "return [a[0]] * 3, 2 * [b[0], 1], [1] * -b[0], [0] * 2 * len(a)",
    "store": "a[0] = 7; b[-1] = a[0] + a[-1]; return a",
    "update": "a[b[0]] += 5; a[-1] *= a[0]; return b",
    "swap": "a[0], a[-1] = a[-1], a[0]; i = 0; i, b[i] = -1, i + 9; return i",
    "append and pop": "x = a.append(len(b)); a.append(b.pop() + 1); return x",
    "the value comes before the index": "a[len(a) - 1] = a.pop() + 1",
    "the item comes before its increment": "a[0] += take(a) + take(b); b[a.pop() & 0] -= len(a)",
    "unpacking reads before it writes": "a[2], a[0], a[1] = a; return a[0] + 1",
    "chained": "x = a[0] = b[0] = a[-1] + 1; return x",
    "truth": "return (not a) + 0, bool(b), 1 if a else 2, a or b",
    "optional": "c = a if len(a) > 2 else None; return c is None, b is not None",
    "least and greatest": "return min(a) + max(b)",
    "walk": "s = 0\nfor x in a: s = s * 3 + x; b[-1] = s\nreturn s",
    "grown in a walk": "for x in a:\n if 1 < x < 99: b.append(x // 2)\nreturn len(b)",
    "shrunk in a walk": "s = 0\nfor x in a: s += x + b.pop()\nreturn s",
    "rebound in a walk": "s = 0\nfor x in a: a = b; s += x\nreturn s",
    "enumerate": "for i, x in enumerate(a): a[i] = x * i\nfor p in enumerate(b, -3): a[0] += p[0]",
    "enumerate a range": "for i, x in enumerate(range(9, 0, -4)): a.append(i * x)",
    "shared rows": "g = [[0] * 2] * 2; g[0][1] = a[0]; g.append(b); g[2][0] += 1; return g",
    "in tuples": "t = (a, [1]); t[0][0] += 1; t[1].append(2); return t",
    "globals": "TABLE[len(b) % 3] += a[0]; ROWS[1][0] += 1; return TABLE",
    "defaults": "return count_calls(len(a)) + count_calls(1)",
    "error after writes": "b.append(1); a[0] += 1; a[1] += 1; return 1 // (len(b) - 3)",
    "overflow after writes": "b.append(2)\nfor i in range(40): b[-1] *= 99; a.append(i)",
    "types change": "a[0] = 0.5; b[0] = a[0] > 0; a.append(None)",
}

# Each is reached by one case, after a write.
HOST_ONLY = [
    "a += [1]",
    "a *= 2",
    "b[0] = a == b",
    "b[0] = a is b",
    "b[0] = 1 in a",
    "b[0] = 1 in {1, a}",
    "b[0] = (a,) in {1, 2}",
    "b[0] = a[1:]",
    "a[:1] = b",
    "del a[0]",
    "a.pop(0)",
    "a.append(1, 2)",
    "a[1.0] = 1",
    "a[2**70] = 1",
    "ROWS[0] = 1",
    "b[0] = [0] * 2**70",
    "b[0] = [] * -(2**70)",
    "b[0] = [0] * 10**15",
    "b[0] = [0] * 1.5",
]


def program(body):
    return HARNESS.format(body=textwrap.indent(body, "    "))


def ran(done, name, kind):
    return any(region["device_calls"] for region in done.regions(name) if region["kind"] == kind)


@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_in_a_function(agree, write, name):
    assert ran(agree(write(program(STATEMENTS[name]))), "f", "function")


@pytest.mark.parametrize("name", STATEMENTS)
def test_statement_in_a_loop_of_a_host_function(agree, write, name):
    body = "str(a)\nfor trip in range(3):\n" + textwrap.indent(STATEMENTS[name], " ")
    assert ran(agree(write(program(body))), "f", "loop")


@pytest.mark.parametrize("statement", HOST_ONLY)
def test_what_only_the_host_does_is_handed_back(agree, write, statement):
    done = agree(write(program(f"b.append(5)\nif len(a) == 4 and a[0] == 2:\n {statement}")))
    assert done.device_calls("f") >= 5
    assert sum(count for why, count in done.handbacks("f").items() if why != "overflow") == 1


def test_objects_keep_their_identity(agree, write):
    source = """
        def touch(items, rows):
            items[0] += 1
            rows[0], rows[1] = rows[1], rows[0]
            rows.pop().append(8)
            made = [1]
            rows.append(made)
            return made, made, rows[0]
        items = [10**6, 10**7, 10**30, float("nan"), 2.5, tuple([1, 2])]
        rows = [[1], [2], [3]]
        old_items, old_rows = items[:], rows[:]
        a, b, c = touch(items, rows)
        print([x is y for x, y in zip(items, old_items)], a is b is rows[2], c is old_rows[1])
        print(items, rows, old_rows, rows[1] is old_rows[0])
        """
    done = agree(write(source))
    assert (done.device_calls("touch"), done.handbacks("touch")) == (1, {})


def test_an_equal_item_of_another_type_is_replaced(agree, write):
    source = """
        def rotate(a):
            for i in range(len(a) - 1):
                a[i] = a[i + 1]
        for a in [1, True, 1.0, 1, 0, False, 0.0, -0.0, 0.0], [1000, 1000.0, 1000], [1, True, True]:
            rotate(a)
            print(a)
        """
    done = agree(write(source))
    assert (done.device_calls("rotate"), done.handbacks("rotate")) == (3, {})


def test_a_loops_variables_share_the_lists_that_it_made(agree, write):
    source = """
        rows, total = [], 0
        for i in range(9000):
            row = last = [i, 3**i % 2**80]
            if i % 1000 == 999:
                rows.append(row)
                print(row is last is rows[-1], rows[0])
            elif rows:
                rows[0][0] += 1
        print(rows, row is last is rows[-1])
        """
    assert agree(write(source), flags=DEFAULT).device_calls() >= 7


@pytest.mark.parametrize(
    "argument",
    [
        "[1, 'two']",
        "[1, Fraction(1, 2)]",
        "type('Sub', (list,), {'__setitem__': print})([1, 2])",
        "bytearray(2)",
        "{0: 1}",
        "(c := [1], c.append(c))[0]",
        "(c := [1], c.append((c,)))[0]",
        "[1, reduce(lambda inner, _: [inner], range(5000), [])]",
        "[1] + [1 << 10**7] * 10**6",
    ],
)
def test_a_list_that_cannot_cross_stays_on_the_host(agree, write, argument):
    source = f"""
        from fractions import Fraction
        from functools import reduce
        def bump(a):
            a[0] += 1
            return a[0] * len(a)
        print(bump([1, 2]), bump({argument}))
        """
    done = agree(write(source))
    assert done.device_calls("bump") > 0
    assert done.handbacks("bump") == {"value": 1}


@pytest.mark.parametrize("step", ["a.append(a)", "a = [a]", "b = []; a.append(b); a = b"])
def test_endless_nesting_is_left_to_the_host(agree, write, step):
    source = f"""
        a = first = [0]
        for i in range(3000):
            {step}
            first[0] += i
        print(first[0], len(first), len(a))
        """
    done = agree(write(source))
    assert done.handbacks()
    assert "compiler" not in done.handbacks()


def test_a_walk_over_a_list_goes_back_and_forth(agree, write):
    source = """
        queue, total = [30000], 0
        for n in queue:
            total += n
            if n:
                queue.append(n - 1)
            if n % 7000 == 0:
                print(n, total, len(queue))
                queue.reverse()
                queue.reverse()
        print(total, n)
        """
    assert agree(write(source)).device_calls() >= 5


@pytest.mark.parametrize(
    "start",
    [
        "signal.signal(signal.SIGALRM, meddle); signal.setitimer(signal.ITIMER_REAL, 0.3)",
        "threading.Timer(0.3, meddle).start()",
    ],
    ids=["signal", "thread"],
)
@pytest.mark.parametrize("flags", [DEFAULT, ("--eager",)], ids=["default", "eager"])
def test_other_code_sees_and_changes_a_list_during_a_run(agree, write, start, flags):
    source = f"""
        import signal, threading
        def meddle(*_):
            print(cells[1] > 0, cells[1] - cells[2] in (0, 1))
            cells[0] = 1
        def spin(cells):
            trips = 0
            while not cells[0]:
                cells[1] += 1
                cells[2] += 1
                trips += 1
            return trips
        cells = [0, 0, 0]
        {start}
        print(spin(cells) == cells[1] == cells[2])
        """
    done = agree(write(source), flags=flags)
    assert done.stdout == "True True\nTrue\n"
    assert done.handbacks("spin")["interrupt"] > 0


def test_a_sleeping_thread_does_not_interrupt(agree, write):
    source = """
        import threading, time
        threading.Thread(target=time.sleep, args=(100,), daemon=True).start()
        time.sleep(0.2)
        cells = [0] * 8
        for i in range(10**6):
            cells[i & 7] += i
        print(cells)
        """
    done = agree(write(source), flags=("--device", "sim"))
    assert (done.device_calls() > 0, done.handbacks()) == (True, {})


def test_the_collector_never_sees_half_a_write_back(agree, write):
    source = """
        import gc
        def grow(rows, sizes):
            for i in range(5000):
                rows.append([i])
            sizes[0] = len(rows)
        rows, sizes, seen = [], [0], set()
        gc.callbacks.append(lambda *_: seen.add(len(rows) - sizes[0]))
        grow(rows, sizes)
        gc.collect()
        print(len(rows), 0 in seen)
        import sys
        assert "offlane" not in sys.modules or seen == {0}
        """
    assert agree(write(source)).device_calls("grow") == 1


def test_short_calls_on_a_long_list_are_left_to_the_host(agree, write):
    source = """
        def near(a, i):
            a[i] += a[i - 1] * 3 % 7 + 1
        a = [1] * 3000000
        for i in map(int, range(300000)):
            near(a, i)
        print(sum(a))
        """
    assert agree(write(source), flags=DEFAULT).device_calls() <= 2


def test_dump_takes_lists(offlane, write):
    path = write("TABLE = [5, 6]\ndef f(a):\n    a[0] = TABLE[1]\n")
    done = offlane("dump", "--stage", "region", path, "f", "[1, 2]")
    assert (done.returncode, done.stderr) == (0, "")
    assert "list" in done.stdout
