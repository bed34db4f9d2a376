"""`offlane dump` of a function in a Python file."""

import ast
import inspect
import os
import sys
from types import FunctionType

from . import _core
from ._files import find_function, load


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
    module = load(path)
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
