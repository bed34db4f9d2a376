"""`offlane dump` of a function in a Python file."""

import ast
import contextlib
import inspect
import os
import sys
from importlib.machinery import SourceFileLoader
from types import FunctionType, ModuleType

from . import _core


def load(path: str) -> ModuleType:
    """Runs the file as an import would. What it prints goes to stderr, away from the dump."""
    module = ModuleType(os.path.splitext(os.path.basename(path))[0].replace("__main__", "main"))
    module.__file__ = path
    sys.modules.setdefault(module.__name__, module)
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    sys.argv[:] = [path]
    loader = SourceFileLoader(module.__name__, path)
    code = loader.source_to_code(loader.get_data(path), path)
    with contextlib.redirect_stdout(sys.stderr):
        exec(code, vars(module))
    return module


def find_function(module: ModuleType, name: str) -> FunctionType:
    found: object = module
    for part in name.split("."):
        found = getattr(found, part, None)
    found = inspect.unwrap(found) if callable(found) else found
    found = getattr(found, "__func__", found)
    if not isinstance(found, FunctionType):
        raise ValueError("the file defines no such function")
    return found


def parse_literal(text: str) -> object:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        raise ValueError(f"{text!r} is not a literal") from None


def bind(function: FunctionType, literals: list[str], assumed: int) -> tuple[object, ...]:
    """A value for each parameter: the one given, its default or, if none is given, the assumed."""
    parameters = list(inspect.signature(function).parameters.values())
    values = [parse_literal(text) for text in literals]
    for parameter in parameters[len(values) :]:
        if parameter.default is parameter.empty and literals:
            raise ValueError(f"no value is given for {parameter.name}")
        values.append(assumed if parameter.default is parameter.empty else parameter.default)
    return tuple(values)


def main(*words: str) -> None:
    stage, dot, after, disabled, output, assumed, path, name, *literals = words
    output = output and os.path.abspath(output)
    try:
        module = load(os.path.abspath(path))
    except Exception as error:
        sys.exit(f"offlane: cannot load {path}: {type(error).__name__}: {error}")
    try:
        function = find_function(module, name)
        arguments = bind(function, literals, int(assumed))
        text = _core.dump(
            function, arguments, int(stage), bool(dot), after or None, disabled or None
        )
        with open(output or sys.stdout.fileno(), "wb", closefd=bool(output)) as file:
            file.write(text)
    except (ValueError, OSError) as error:
        sys.exit(f"offlane: {path}: {name}: {error}")
