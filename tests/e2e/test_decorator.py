"""@offlane.offload and offlane.stats(), under plain python3 and under `offlane run`."""

import json
import textwrap

import pytest
from conftest import BUILD, COMMAND, ENVIRONMENT, execute

WITH_PACKAGE = ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")}
EPILOGUE = "\nimport json; print(json.dumps(offlane.stats()['regions']))\n"


@pytest.fixture(params=["python3", "offlane run"])
def decorated(request, write):
    """decorated(source) gives the lines that it prints, and its regions by name and kind."""

    def run_source(source):
        path = write("import offlane\n" + textwrap.dedent(source) + EPILOGUE)
        if request.param == "python3":
            done = execute("python3", path, env=WITH_PACKAGE)
        else:
            done = execute(COMMAND, "run", path)
        assert (done.returncode, done.stderr) == (0, "")
        *lines, regions = done.stdout.splitlines()
        return lines, {(region["name"], region["kind"]): region for region in json.loads(regions)}

    return run_source


def test_a_function_is_offloaded_at_once_and_stays_itself(decorated):
    lines, regions = decorated('''
        def cube(n):
            return n ** 3
        def total(limit, start=0):
            """Sums cubes."""
            for n in range(limit):
                start += cube(n)
            return start
        print(offlane.offload(total) is total, total.__doc__, total(10), total(limit=3, start=1))
        ''')
    assert lines == ["True Sums cubes. 2025 10"]
    assert regions["total", "function"]["device_calls"] == 2


def test_methods_closures_and_lambdas(decorated):
    lines, regions = decorated("""
        class Shape:
            @offlane.offload
            def area(self, side):
                return side * side
            @staticmethod
            @offlane.offload
            def volume(side):
                return side ** 3
        def multiplier(k):
            @offlane.offload
            def times(n):
                return n * k
            return times
        double = offlane.offload(lambda n: 2 * n)
        print(Shape().area(3), Shape.volume(2), [multiplier(k)(5) for k in (1, 2, 3)], double(4))
        """)
    assert lines == ["9 8 [5, 10, 15] 8"]
    calls = {name: region["device_calls"] for (name, _), region in regions.items()}
    assert calls == {"area": 1, "volume": 1, "times": 3, "<lambda>": 1}


def test_the_loop_of_a_function_that_does_host_work(decorated):
    lines, regions = decorated("""
        @offlane.offload
        def show(limit):
            print("summing")
            total = 0
            for n in range(limit):
                total += n
            print(total)
        show(100)
        """)
    assert lines == ["summing", "4950"]
    assert regions["show", "function"]["reason"] == "call"
    assert regions["show", "loop"]["device_calls"] == 1


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("exec('def f(n): return n + 1'); offlane.offload(f)", "no-source"),
        ("import os, old; os.remove(old.__file__); f = offlane.offload(old.f)", "no-source"),
        ("import old; edit('n + 1', 'n + 2'); f = offlane.offload(old.f)", "stale-source"),
        ("import old; edit('def', 'def def'); f = offlane.offload(old.f)", "stale-source"),
        ("@offlane.offload\ndef f(*n): return n[0] + 1", "signature"),
    ],
)
def test_refusals(decorated, write, source, reason):
    old = write("def f(n):\n    return n + 1\n", "old.py")
    lines, regions = decorated(
        "def edit(*change):\n"
        f"    import pathlib; path = pathlib.Path({str(old)!r})\n"
        "    path.write_text(path.read_text().replace(*change))\n"
        f"{source}\nprint(f(1))"
    )
    assert lines == ["2"]
    assert (regions["f", "function"]["reason"], regions["f", "function"]["device_calls"]) == (
        reason,
        0,
    )


def test_a_stale_callee_is_not_offloaded(write):
    old = write("def f(n):\n    return n + 1\n", "old.py")
    path = write(f"""
        import offlane, old, pathlib
        pathlib.Path({str(old)!r}).write_text("def f(n):\\n    return n + 2\\n")
        @offlane.offload
        def twice(n):
            return old.f(old.f(n))
        print(twice(1), offlane.stats()["regions"][0]["reason"])
        """)
    assert execute("python3", path, env=WITH_PACKAGE).stdout == "3 stale-source\n"


def test_only_functions_can_be_decorated():
    done = execute("python3", "-c", "import offlane; offlane.offload(len)", env=WITH_PACKAGE)
    assert "TypeError: offload needs a Python function" in done.stderr
