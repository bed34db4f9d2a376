"""The command line: help, mistakes, `dump`, and bytecode programs."""

import re
import shutil

import pytest
from conftest import BUILD, COMMAND, ENVIRONMENT, ROOT, execute

SOURCE = """
print("loading")
def triangle(n, step=1):
    total = 0
    for i in range(0, n, step):
        total += i
    return total
def stream(n):
    yield n
if __name__ == "__main__":
    raise SystemExit("run as a script")
"""


@pytest.mark.parametrize("words", [["--help"], ["run", "--help"], ["dump", "--help"]])
def test_help_has_an_example(offlane, words):
    done = offlane(*words)
    assert (done.returncode, done.stderr) == (0, "")
    assert "example:\n  offlane " in done.stdout


def test_the_package_has_the_commands_version(offlane):
    environment = ENVIRONMENT | {"PYTHONPATH": str(BUILD / "python")}
    done = execute("python3", "-c", "import offlane; print(offlane.__version__)", env=environment)
    assert offlane("--version").stdout == f"offlane {done.stdout}"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("frobnicate", 2, "unknown command 'frobnicate'"),
        ("run", 2, "name a program"),
        ("run --fast program.py", 2, "unknown option --fast"),
        ("run --device", 2, "--device needs a value"),
        ("run --device gpu program.py", 2, "choose from native, sim"),
        ("run --stats no/where program.py", 1, "cannot write no/where"),
        ("run absent.py", 2, "No such file"),
        ("run absent.olb", 1, "No such file"),
        ("run -m absent", 1, "No module named absent"),
        ("dump program.py triangle", 2, "--stage"),
        ("dump --stage asm program.py", 2, "name a file and a function"),
        ("dump --stage asm absent.py f", 1, "cannot load absent.py"),
        ("dump --stage asm program.py absent", 1, "no such function"),
        ("dump --stage asm program.py stream", 1, "generator"),
        ("dump --stage asm program.py triangle 1 2 3", 1, "takes 2 arguments"),
        ("dump --stage asm program.py triangle 1+", 1, "not a literal"),
        ("dump --stage lanes --after absent program.py triangle", 1, "absent"),
    ],
)
def test_mistakes_get_one_line(offlane, write, words, status, message):
    done = offlane(*words.split(), cwd=write(SOURCE).parent)
    (line,) = done.stderr.replace("loading\n", "").splitlines()
    assert (done.returncode, done.stdout) == (status, "")
    assert message in line


def test_a_missing_python_is_named(offlane, write, tmp_path):
    done = offlane("run", write(""), env={"PATH": str(tmp_path)})
    assert (done.returncode, "cannot run python3" in done.stderr) == (1, True)


def test_a_build_for_another_python_says_what_to_do(write, tmp_path):
    shutil.copy(COMMAND, tmp_path)
    shutil.copytree(BUILD / "python", tmp_path / "python", ignore=shutil.ignore_patterns("*.so"))
    done = execute(tmp_path / "offlane", "run", write("print(1)"))
    assert (done.returncode, done.stdout) == (1, "")
    assert "make PYTHON=" in done.stderr


@pytest.fixture
def bytecode(offlane, write):
    text = offlane("dump", "--stage", "bytecode", write(SOURCE), "triangle").stdout
    return write(text.replace("function triangle", "function main"), "program.olb")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("bytecode", "function"),
        ("kinds", "total"),
        ("region", "add"),
        ("region --dot", "digraph"),
        ("lanes", "add"),
        ("lanes --after fold --disable hoist", "add"),
        ("asm", "addi"),
        ("llvm", "define"),
    ],
)
def test_dump_stages(offlane, write, bytecode, options, expected):
    for target in ([write(SOURCE), "triangle"], [bytecode, "main", "50", "-1"]):
        done = offlane("dump", "--stage", *options.split(), *target)
        assert done.returncode == 0, done.stderr
        assert expected in done.stdout
        assert "loading" not in done.stdout


def test_wide_arguments_give_vector_code(offlane, write):
    path = write("def square(n):\n    return n * n")
    assert "sv." not in offlane("dump", "--stage", "asm", path, "square", "3").stdout
    assert "sv.maddedu" in offlane("dump", "--stage", "asm", path, "square", 2**250).stdout


def test_an_object_file(offlane, write, tmp_path):
    path, output = write(SOURCE), tmp_path / "triangle.o"
    assert offlane("dump", "--stage", "elf", "-o", output, path, "triangle").stdout == ""
    piped = offlane("dump", "--stage", "elf", path, "triangle", text=False).stdout
    assert piped.startswith(b"\x7fELF")
    assert piped == output.read_bytes()


def test_a_bytecode_program(run, offlane, bytecode):
    done = run("--eager", bytecode, 100, 3)
    assert (done.returncode, done.stdout, done.device_calls()) == (0, "1683\n", 1)
    failed = offlane("run", bytecode, 100, 0)
    assert (failed.returncode, "domain" in failed.stderr) == (1, True)
    assert "needs 2 values" in offlane("run", bytecode).stderr


def test_the_manual_lists_every_reason():
    table = (ROOT / "src" / "host" / "reasons.h").read_text()
    manual = (ROOT / "docs" / "commands.md").read_text().replace("`", "")
    rows = re.findall(r'X\(\w+,[\s\\]+"(.*?)",[\s\\]+"(.*?)"\)', table)[1:]
    assert len(rows) > 20
    assert [name for name, meaning in rows if f"| {name} | {meaning} |" not in manual] == []
