"""`offlane run`: sets the interpreter up as python3 would for the program, and starts that."""

import os
import sys
from _frozen_importlib_external import PathFinder, SourceFileLoader  # type: ignore

from . import _core


def renew_main(script: str | None) -> None:
    """Replaces the launcher's module with one as Python makes it for the program."""
    launcher = sys.modules["__main__"]
    main = sys.modules["__main__"] = type(sys)("__main__")
    main.__loader__ = SourceFileLoader("__main__", script) if script else sys.__loader__
    for name in ("__annotations__", "__builtins__"):
        if name in vars(launcher):
            setattr(main, name, getattr(launcher, name))


def main(
    device: str,
    lane_bits: str,
    check: str,
    eager: str,
    report: str,
    stats: str,
    kind: str,
    *words: str,
) -> None:
    """The words are the script or module, and its arguments."""
    here = os.getcwd() if kind == "-m" or not words[0].startswith("/") else ""
    path = here if words[0] == "." else os.path.join(here, words[0])
    # A folder or a zip file is run by its __main__.py.
    is_archive = kind != "-m" and PathFinder._path_importer_cache(path) is not None
    is_script = kind != "-m" and not is_archive
    folder = os.path.dirname(os.path.realpath(path)) if is_script else path if is_archive else here

    if is_archive or not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path.insert(0, folder)
    sys.orig_argv[-len(sys.argv) :] = [kind, *words] if kind else words
    sys.argv[:] = [kind or words[0], *words[1:]]
    renew_main(path if is_script else None)
    _core.configure(
        int(device),
        int(lane_bits),
        int(check),
        bool(eager),
        bool(report),
        os.fsencode(stats and os.path.join(os.getcwd(), stats)),
        os.path.join(folder, ""),
        words[0] if kind else "",
        SourceFileLoader,
    )
    if is_script:
        _core.run_script(path)
    _core.run_module("__main__" if is_archive else words[0], not is_archive)
