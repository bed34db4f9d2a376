"""The script that the `offlane` command gives to Python: _launch.py SUBCOMMAND SETTINGS..."""

import os
import sys

# Python put this folder first on the path, unless it was told not to. The package's parent is
# there only for the import, so that the program gets the path that python3 would give it.
if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
    del sys.path[0]
sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))
try:
    __import__("offlane._" + sys.argv[1])
except ImportError as error:
    sys.exit("offlane: " + str(error))
del sys.path[0]
sys.modules["offlane._" + sys.argv[1]].main(*sys.argv[2:])
