"""Real multilingual text, repeated to the size that a measurement needs."""

import re
import sys
from functools import cache
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "accuracy"))
import corpus

MIB = 1 << 20
MAN_PAGES_USED = 6
"""For each language of the mixed text, so that the languages with man pages do not drown the rest."""


def _lines(code: str, pages: int | None = None) -> list[str]:
    declaration, *man_pages = corpus.documents(code)
    return [line + "\n" for document in [declaration, *man_pages[:pages]] for line in document]


@cache
def mixed() -> str:
    """Every language of the corpus, one after another, less the odd line of a man page that is mojibake already."""
    lines = (line for language in corpus.LANGUAGES for line in _lines(language.code, MAN_PAGES_USED))
    return "".join(line for line in lines if not re.search("Ã[\x80-\xbf]", line))


@cache
def fitting(encoding: str, *codes: str) -> str:
    """The lines of these languages that come back unchanged from `encoding`."""
    lines = (line for code in codes for line in _lines(code))
    return "".join(line for line in lines if line.encode(encoding, "replace").decode(encoding) == line)


@cache
def worth_garbling() -> str:
    """Lines that are not plain ASCII, and that survive being misread as windows-1252."""
    lost = set(b"\x81\x8d\x8f\x90\x9d")
    return "".join(line + "\n" for line in mixed().split("\n") if not line.isascii() and lost.isdisjoint(line.encode()))


def write_repeated(path: Path, piece: bytes, size: int, head: bytes = b"") -> int:
    """Writes `head`, then whole copies of `piece` up to about `size` bytes. Returns the number of copies."""
    copies = max(1, size // len(piece))
    at_once = max(1, MIB // len(piece))
    with path.open("wb") as file:
        file.write(head)
        for done in range(0, copies, at_once):
            file.write(piece * min(at_once, copies - done))
    return copies
