"""plsfix has no command of its own. This mends a file with it, to standard output."""

import importlib
import sys
from pathlib import Path

if __name__ == "__main__":
    fix_text = importlib.import_module("plsfix").fix_text
    sys.stdout.buffer.write(fix_text(Path(sys.argv[1]).read_bytes().decode()).encode())
