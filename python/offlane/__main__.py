"""`python3 -m offlane`: the `offlane` command, on this interpreter and with its options."""

import os
import sys


def interpreter_options() -> list[str]:
    options = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    # They end in `-m offlane` or `-mofflane`, where the m may follow other letters.
    last = options.pop()
    letters = (last if last.startswith("-") else options.pop()).partition("m")[0]
    return options if letters == "-" else [*options, letters]


command = os.path.realpath(os.path.join(os.path.dirname(__file__), "..", "..", "offlane"))
os.environ["OFFLANE_INTERPRETER"] = "\n".join([sys.executable, *interpreter_options()])
os.execv(command, ["offlane", *sys.argv[1:]])
