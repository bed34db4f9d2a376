"""`offlane diff`, for Python's functions and programs."""

import sys
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import NamedTuple

from . import _core
from ._files import find_function, functions_of, load


class Comparison(NamedTuple):
    """What offlane.diff found. A case is one input to one function."""

    mismatch: str | None  # the first stage to disagree
    compared: int
    unfinished: int
    host_only: int
    report: str


def compare(
    functions: Iterable[Callable[..., object]],
    inputs: Iterable[object],
    cases: int,
    seed: int,
    fuel: int,
    threads: int,
) -> Comparison:
    named: dict[str, FunctionType] = {}
    for function in functions:
        if not isinstance(function, FunctionType):
            raise TypeError(f"diff needs Python functions, not {type(function).__name__!r}")
        named[function.__qualname__] = function
    if min(cases, seed, fuel, threads) < 0:
        raise ValueError("cases, seed, fuel and threads cannot be negative")
    literals = tuple(map(repr, inputs))
    if literals and not named:
        raise ValueError("inputs need a function")
    path = next((function.__code__.co_filename for function in named.values()), "")
    return Comparison(*_core.diff(named, literals, path, False, seed, cases, fuel, threads, 0, 0))


def main(*words: str) -> None:
    numbers, (path, name, *inputs) = [int(word) for word in words[:6]], words[6:]
    try:
        module = load(path) if path else None
        named = {name: find_function(module, name)} if module and name else functions_of(module)
        if module and not named:
            raise ValueError("the file defines no function")
        found = _core.diff(named, tuple(inputs), path, sys.stderr.isatty(), *numbers)
    except ValueError as error:
        sys.exit(f"offlane: {path or 'diff'}: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    comparison = Comparison(*found)
    print(comparison.report, end="")
    sys.exit(comparison.mismatch is not None)
