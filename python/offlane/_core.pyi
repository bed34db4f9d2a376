"""The extension module, built from src/python. Devices and stages go by their numbers in C."""

from collections.abc import Callable
from types import FunctionType
from typing import Any, NoReturn, TypeVar

_Function = TypeVar("_Function", bound=Callable[..., Any])

version: str

def offload(function: _Function, /) -> _Function: ...
def stats() -> bytes: ...
def dump(
    function: FunctionType,
    arguments: tuple[object, ...],
    stage: int,
    dot: bool,
    after: str | None,
    disabled: str | None,
    /,
) -> bytes: ...
def diff(
    functions: dict[str, FunctionType],
    inputs: tuple[str, ...],
    path: str,
    shows_progress: bool,
    /,
    *numbers: int,  # seed, cases, fuel, threads, first, language
) -> tuple[str | None, int, int, int, str]: ...
def close() -> None: ...
def configure(
    device: int,
    lane_bits: int,
    check: int,
    eager: bool,
    report: bool,
    stats_path: bytes,
    folder: str,
    main_module: str,
    loader: type,
    /,
) -> None: ...
def run_script(path: str, /) -> NoReturn: ...
def run_module(name: str, sets_argv: bool, /) -> NoReturn: ...
