"""Offlane runs the integer hot paths of Python programs as SVP64 code."""

# `offlane run` imports this before every program, so it imports nothing that is slow to load.
import atexit
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    from ._diff import Comparison

    _Function = TypeVar("_Function", bound=Callable[..., Any])

try:
    from . import _core
except ImportError as error:
    if error.name != __name__:  # it is there, but something that it needs is not
        raise
    raise ImportError(
        f"Offlane is not built for this Python ({sys.implementation.cache_tag}): "
        f"run `make PYTHON={sys.executable}`, which needs CPython 3.10 to 3.13"
    ) from None

__all__ = ["diff", "offload", "stats"]
__version__ = _core.version

atexit.register(_core.close)


def offload(function: "_Function") -> "_Function":
    """Offers a function's calls and loops to the device from the first, and gives the function.

    It stays the same function object. If its source is missing or has changed, it runs on the
    host, and stats() says why.
    """
    return _core.offload(function)


def stats() -> "dict[str, Any]":
    """What has run where so far, in the form that `offlane run --stats` writes."""
    import json

    statistics: dict[str, Any] = json.loads(_core.stats())
    return statistics


def diff(
    *functions: "Callable[..., object]",
    inputs: "Iterable[object]" = (),
    cases: int = 0,
    seed: int = 0,
    fuel: int = 0,
    threads: int = 0,
) -> "Comparison":
    """Compares every stage on the functions or, with none, on random programs.

    Each input is a tuple of arguments. The numbers are as for `offlane diff`, and 0 is the default.
    """
    from ._diff import compare

    return compare(functions, inputs, cases, seed, fuel, threads)
