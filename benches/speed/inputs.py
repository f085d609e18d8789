"""Real multilingual text. It is repeated to a size only for work that cannot gain from having seen a line before."""

import random
import re
import sys
import textwrap
from functools import cache
from itertools import islice
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "accuracy"))
import corpus

MIB = 1 << 20
MAN_PAGES_USED = 6
"""For each language of the mixed text, so that the languages with man pages do not drown the rest."""
MOJIBAKE = re.compile("Ã[\x80-\xbf]|acþiun|fiºier")
"""Matches the few lines of the man pages that are garbled already."""


def _lines(code: str, pages: int | None = None) -> list[str]:
    declaration, *man_pages = corpus.documents(code)
    return [line + "\n" for document in [declaration, *man_pages[:pages]] for line in document]


@cache
def mixed() -> str:
    """Every language of the corpus, one after another, less the odd line of a man page that is mojibake already."""
    lines = (line for language in corpus.LANGUAGES for line in _lines(language.code, MAN_PAGES_USED))
    return "".join(line for line in lines if not MOJIBAKE.search(line))


@cache
def fitting(encoding: str, *codes: str) -> str:
    """The lines of these languages that come back unchanged from `encoding`."""
    lines = (line for code in codes for line in _lines(code))
    return "".join(line for line in lines if line.encode(encoding, "replace").decode(encoding) == line)


@cache
def prose() -> str:
    """All of the corpus, with no line twice."""
    lines = dict.fromkeys(line for language in corpus.LANGUAGES for line in _lines(language.code))
    return "".join(line for line in lines if not MOJIBAKE.search(line))


@cache
def worth_garbling() -> str:
    """The lines of the prose that are not plain ASCII, and that survive being misread as windows-1252."""
    lost = set(b"\x81\x8d\x8f\x90\x9d")
    return "".join(line + "\n" for line in prose().split("\n") if not line.isascii() and lost.isdisjoint(line.encode()))


@cache
def short_lines(*codes: str) -> str:
    """The prose of these languages, wrapped at 60 characters, with no line twice."""
    lines = dict.fromkeys(part + "\n" for code in codes for line in _lines(code) for part in textwrap.wrap(line, 60))
    return "".join(line for line in lines if not MOJIBAKE.search(line))


def write_small_files(folder: Path, count: int) -> None:
    """Writes quarters of the declarations, which are in hundreds of languages. Most of those have no statistics."""
    quarters = (
        (f"{name}-{part}.txt", lines[part * len(lines) // 4 : (part + 1) * len(lines) // 4])
        for name, lines in corpus.declarations().items()
        for part in range(4)
    )
    folder.mkdir()
    for name, lines in islice(quarters, count):
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")


def many_chains(size: int) -> bytes:
    """Lines in which each word went through another of a dozen chains."""
    chains = [("utf-8", read) for read in ("latin-1", "cp437", "cp850", "mac-roman", "koi8-r", "cp866", "iso8859-2")]
    chains += [
        ("cp1251", "latin-1"),
        ("koi8-r", "cp866"),
        ("cp866", "koi8-r"),
        ("cp1251", "koi8-r"),
        ("cp1251", "cp437"),
    ]
    words = [word for word in fitting("koi8-r", "ru").split() if not word.isascii() and word.isalpha()]
    chance, lines = random.Random(0), []
    while size > 0:
        line = " ".join(chance.choice(words).encode(written).decode(read) for written, read in chains) + "\n"
        lines.append(line.encode())
        size -= len(lines[-1])
    return b"".join(lines)


def random_escapes(size: int) -> bytes:
    chance = random.Random(0)
    return b"".join(b"".join(b"%%%02X" % it for it in chance.randbytes(20)) + b"\n" for _ in range(size // 61))


def write_repeated(path: Path, piece: bytes, size: int, head: bytes = b"") -> int:
    """Writes `head`, then whole copies of `piece` up to about `size` bytes. Returns the number of copies."""
    copies = max(1, size // len(piece))
    at_once = max(1, MIB // len(piece))
    with path.open("wb") as file:
        file.write(head)
        for done in range(0, copies, at_once):
            file.write(piece * min(at_once, copies - done))
    return copies
