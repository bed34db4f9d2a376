"""`offlane run` cannot be told from python3."""

import json
import os
import signal
import subprocess
import zipfile

import pytest
from conftest import BUILD, COMMAND, ENVIRONMENT, execute

HOT = """
def triangle(n):
    total = 0
    for i in range(n):
        total += i
    return total
print(triangle(100))
"""

SURROUNDINGS = """
import os, sys, traceback
def depth():
    try:
        return depth() + 1
    except RecursionError:
        return 0
print(sys.argv, sys.orig_argv[1:], sys.path, sys.flags, depth())
print(list(globals()), __name__, __file__, __package__, __cached__, type(__loader__))
print(sorted(item for item in os.environ.items() if item[0] != "_"))
traceback.print_stack()
"""


def test_surroundings_of_a_script(agree, write):
    path = write(HOT + SURROUNDINGS, "a folder/my program.py")
    link = path.parent.parent / "link.py"
    link.symlink_to(path)
    for script in (path, "./a folder/my program.py", "link.py"):
        assert agree(script, "--eager", "", "-m", "é", cwd=link.parent).device_calls() == 1


@pytest.mark.parametrize("name", ["tool.py", "tool/__main__.py"])
def test_surroundings_of_a_module(agree, write, tmp_path, name):
    write(HOT + SURROUNDINGS, name)
    assert agree("-m", "tool", "--report", "x", cwd=tmp_path).device_calls() == 1


def test_a_folder_or_zip_file_with_a_main(agree, write, tmp_path):
    write(HOT + SURROUNDINGS, "tool/__main__.py")
    assert agree("tool", "x", cwd=tmp_path).device_calls() == 1
    with zipfile.ZipFile(tmp_path / "tool.zip", "w") as archive:
        archive.writestr("__main__.py", HOT)
    assert agree(tmp_path / "tool.zip").stdout == "4950\n"


def test_safe_path(agree, write):
    path = write(HOT + SURROUNDINGS)
    assert agree(path, env=ENVIRONMENT | {"PYTHONSAFEPATH": "1"}).device_calls() == 1


def test_a_library_module_and_standard_input(agree):
    assert agree("-m", "json.tool", input="[1]").stdout == "[\n    1\n]\n"


def test_modules_beside_the_script_have_guards_but_their_caches_do_not(agree, write, tmp_path):
    write(HOT, "beside.py")
    write(HOT, "package/inner.py")
    write(HOT, "environment/library.py")
    path = write(
        "import sys; sys.path.append('environment'); import beside, package.inner, library"
    )
    environment = {k: v for k, v in ENVIRONMENT.items() if k != "PYTHONDONTWRITEBYTECODE"}
    execute(COMMAND, "run", "--eager", path, cwd=tmp_path, env=environment)
    written = {cache: cache.read_bytes() for cache in tmp_path.rglob("*.pyc")}
    done = agree(path, cwd=tmp_path, env=environment)
    assert {os.path.basename(r["file"]) for r in done.regions()} == {"beside.py", "inner.py"}
    assert len(written) == 3
    for cache in written:
        cache.unlink()
    execute("python3", path, cwd=tmp_path, env=environment)
    assert {len(data) for data in written.values()} == {c.stat().st_size for c in written}


@pytest.mark.parametrize(
    "ending",
    [
        "raise SystemExit",
        "raise SystemExit(7)",
        "import sys; sys.exit('message')",
        "raise KeyboardInterrupt",
        "raise ValueError('bad') from KeyError(1)",
        "triangle(1.5)",
        "def share(n):\n    while True:\n        n -= 1\n        last = 5 // n\nshare(50)",
        "import missing_module",
        "import atexit; atexit.register(lambda: print('__file__' in globals()))",
        "import sys; sys.excepthook = lambda *e: print(e[0]); 1 / 0",
        "import threading; threading.Timer(0.1, print, [1]).start()",
        "class Noisy:\n    def __del__(self): print('finalized')\nkept = Noisy()",
        "class Noisy:\n    def __del__(self): print('finalized')\nkept = Noisy(); exit(3)",
        "import warnings; warnings.warn('deep', stacklevel=2); print(triangle(3) is 3)",
    ],
)
def test_endings(agree, write, ending):
    assert agree(write(HOT + ending)).device_calls("triangle") > 0


@pytest.mark.parametrize(
    "source",
    [b"def f(:\n", b"x = 1\n  y = 2\n", b"return 1\n", b"print(1)\0\n", b"# \xff\nprint(1)\n", b""],
)
def test_malformed_and_empty_scripts(agree, write, source):
    assert agree(write(source)).regions() == []


def test_an_error_in_an_imported_module(agree, write):
    write(HOT + "1 / 0", "broken.py")
    write("def f(:", "unparsable.py")
    assert agree(write("import broken")).device_calls() == 1
    assert "SyntaxError" in agree(write("import unparsable")).stderr


@pytest.mark.parametrize(
    "source",
    [
        b"\xef\xbb\xbf" + HOT.encode(),
        HOT.replace("\n", "\r\n").encode(),
        HOT.replace("    ", "\t").encode(),
        b"# coding: latin-1\n" + HOT.replace("total", "tötal").encode("latin-1"),
        HOT.replace("triangle", "三角").replace("total", "ﬁn").encode(),
    ],
    ids=["bom", "crlf", "tabs", "coding", "names"],
)
def test_source_encodings(agree, write, source):
    assert agree(write(source, "größe 1.py")).device_calls() == 1


def test_deeply_nested_source(agree, write):
    arms = "".join(f"    elif n == {k}: return {k} + 1\n" for k in range(450))
    source = f"def f(n):\n    if n < 0: return {'n + ' * 450}1\n{arms}print(f(3), f(449), f(-1))"
    assert agree(write(source)).stdout == "4 450 -449\n"


def test_constants_are_shared_or_distinct_as_before(agree, write):
    source = f"""{HOT}
def f(n):
    a, b = 1e999 - 1e999, 1e999 - 1e999
    c = 1e999 - 1e999
    d = 1e999 - 1e999
    print(a is b, c is d, (c,) == (d,))
    while n:
        n -= 1
    return (1, 2)
pair = (1, 2)
print(f(3) is pair)
"""
    assert agree(write(source)).device_calls("f") == 1


def test_functions_look_the_same(agree, write):
    source = '''
        import inspect, marshal, pickle, types
        def search(n, /, limit=50):
            """Finds a factor."""
            for k in range(2, limit):
                if n % k == 0:
                    break
            else:
                while n > 1:
                    n -= 7
                    if n % 2:
                        return -n
            return k
        code = search.__code__
        print(search(91), search.__doc__, inspect.signature(search), inspect.getsource(search))
        print(code.co_varnames, code.co_names, pickle.loads(pickle.dumps(search)) is search)
        pickle.dumps(code.co_consts)
        copy = types.FunctionType(marshal.loads(marshal.dumps(code)), {}, None, (50,))
        print(copy(91), copy(101))
        '''
    assert agree(write(source)).device_calls("search") == 1


@pytest.mark.parametrize("hook", ["settrace", "setprofile"])
def test_under_a_tracer_the_host_runs_the_code(agree, write, hook):
    source = f"""{HOT}
import sys
def watch(frame, event, argument):
    print(event, frame.f_lineno, list(frame.f_locals))
    return watch
sys.{hook}(watch)
triangle(3)
sys.{hook}(None)
"""
    assert agree(write(source)).device_calls() == 1


def test_recursion_stops_at_the_same_depth(agree, write):
    source = """
        def down(n):
            return 0 if n == 0 else abs(down(n - 1)) + 1
        def survives(n):
            try:
                return down(n) == n
            except RecursionError:
                return False
        print([n for n in range(950, 1010) if survives(n)][-1])
        """
    assert agree(write(source)).device_calls("down") > 0


@pytest.mark.parametrize("device", ["native", "sim", "lanes", "checked"])
def test_ctrl_c_inside_a_region(write, tmp_path, device):
    source = """
        import signal, sys
        def tell(*_):
            if n > 0:
                signal.setitimer(signal.ITIMER_REAL, 0)
                print("running", flush=True)
        n = 0
        signal.signal(signal.SIGINT, signal.default_int_handler)
        signal.signal(signal.SIGALRM, tell)
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        while True:
            n = n % 1000 + 1
        """
    stats = tmp_path / "stats.json"
    words = [COMMAND, "run", "--eager", "--device", device, "--stats", stats, write(source)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(words, env=ENVIRONMENT, **pipes) as process:
        try:
            assert process.stdout.readline() == "running\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=30) == -signal.SIGINT
            assert process.stderr.read().endswith("KeyboardInterrupt\n")
        finally:
            process.kill()
    assert json.loads(stats.read_text())["regions"][0]["handbacks"] == {"interrupt": 1}


def test_a_signal_handler_may_read_and_write_the_loops_variables(agree, write):
    source = """
        import signal
        def meddle(*_):
            global a, b
            if a == b > 1000:
                a = b = -10**18
        signal.signal(signal.SIGALRM, meddle)
        a = b = 0
        signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
        while a >= 0:
            a, b = a + 1, b + 1
        signal.setitimer(signal.ITIMER_REAL, 0)
        print(a < -10**17, b < -10**17)
        """
    assert agree(write(source)).handbacks("<module>")["interrupt"] == 1


def test_threads_share_regions_and_see_each_other(agree, write):
    source = """
        import threading, time
        def work(seed):
            for i in range(1000000):
                seed = (seed * 31 + i) % 1000003
            return seed
        def spin(n):
            while not stop:
                n = n % 1000 + 1
            return n > 0
        stop, results = False, {}
        jobs = [(work, 1), (work, 2), (spin, 3), (work, 4), (spin, 5)]
        def job(function, k):
            results[k] = function(k)
        threads = [threading.Thread(target=job, args=pair) for pair in jobs]
        for thread in threads:
            thread.start()
        time.sleep(0.1)
        stop = True
        for thread in threads:
            thread.join()
        print(sorted(results.items()))
        """
    done = agree(write(source))
    assert done.device_calls("work") >= 3
    assert done.handbacks("spin")["interrupt"] > 0


def test_exit_while_a_daemon_thread_is_in_a_region(agree, write):
    source = """
        import threading, time
        def spin(n):
            while n:
                n = n % 1000 + 1
        threading.Thread(target=spin, args=(1,), daemon=True).start()
        time.sleep(0.2)
        """
    assert agree(write(source)).device_calls("spin") > 0


def test_calls_leak_nothing(run, write):
    source = """
        import resource, sys
        def step(point, n):
            for i in range(2):
                n = n * point[0] % (2**200 + i)
            return (n, point), 1 // (n % 9)
        def host_loop(point, n):
            repr(n)
            for x in point:
                n += x
                if n % 3:
                    return n, point
        def churn(point=(3**100, 5)):
            for n in map(int, range(2**70, 2**70 + 100000)):
                host_loop(point, n)
                try:
                    step(point, n)
                except ZeroDivisionError:
                    pass
            return sys.getallocatedblocks(), resource.getrusage(0).ru_maxrss, sys.getrefcount(point)
        churn()
        print(all(after - before < 1000 for before, after in zip(churn(), churn())))
        """
    done = run("--eager", write(source))
    assert done.stdout == "True\n"
    assert min(done.device_calls("step"), done.device_calls("host_loop")) > 100000


def test_only_the_first_process_reports(offlane, write, tmp_path):
    source = f"""{HOT}
import os, sys
sys.stdout.flush()
os.chdir("/")
if os.fork():
    os.wait()
print(triangle(10))
"""
    done = offlane("run", "--eager", "--report", "--stats", "s.json", write(source), cwd=tmp_path)
    assert done.stdout == "4950\n45\n45\n"
    assert done.stderr.count("triangle") == 1
    assert json.loads((tmp_path / "s.json").read_text())["regions"][0]["device_calls"] == 2


def test_without_llvm_the_host_runs_it_and_one_line_says_so(run, write, tmp_path):
    path = write(HOT + HOT)
    done = run("--eager", path, env=ENVIRONMENT | {"OFFLANE_LLVM": str(tmp_path / "absent.so")})
    assert (done.returncode, done.stdout, done.device_calls()) == (0, "4950\n4950\n", 0)
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("words", [["-O", "-m", "offlane"], ["-Om", "offlane"], ["-Omofflane"]])
def test_python_dash_m_offlane_is_the_same_command(write, words):
    path = write(HOT + "import os; print(__debug__, 'OFFLANE_INTERPRETER' in os.environ)")
    environment = ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")}
    done = execute("python3", *words, "run", "--eager", "--report", path, env=environment)
    assert done.stdout == "4950\nFalse False\n"
    assert "triangle" in done.stderr
