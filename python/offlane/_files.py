"""The functions of a Python file that a command names."""

import contextlib
import inspect
import os
import sys
from importlib.machinery import SourceFileLoader
from types import FunctionType, ModuleType


def load(given: str) -> ModuleType:
    """Runs the file as an import would. What it prints goes to stderr, away from the answer."""
    path = os.path.abspath(given)
    module = ModuleType(os.path.splitext(os.path.basename(path))[0].replace("__main__", "main"))
    module.__file__ = path
    sys.modules.setdefault(module.__name__, module)
    sys.path.insert(0, os.path.dirname(os.path.realpath(path)))
    sys.argv[:] = [path]
    loader = SourceFileLoader(module.__name__, path)
    try:
        code = loader.source_to_code(loader.get_data(path), path)
        with contextlib.redirect_stdout(sys.stderr):
            exec(code, vars(module))
    except Exception as error:
        sys.exit(f"offlane: cannot load {given}: {type(error).__name__}: {error}")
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


def functions_of(module: ModuleType | None) -> dict[str, FunctionType]:
    """Those that the file itself defines, at its top level."""
    return {
        name: value
        for name, value in (vars(module) if module else {}).items()
        if isinstance(value, FunctionType) and value.__globals__ is vars(module)
    }
