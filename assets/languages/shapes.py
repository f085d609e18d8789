"""What stands between words: the shape of each character, and how likely one shape is to follow another.

Transitions among letters and ASCII are counted in the catalogues. Those hold too few symbols, so each other shape has
an estimated frequency and the company that it keeps, from the rules of typography.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

LETTERS = ("lower", "upper", "caseless", "ideograph")
ASCII = {
    "line": "\n\r",
    "space": " \t",
    "digit": "0123456789",
    "stop": ".,:;!?",
    "quote": "'\"",
    "open": "([{<",
    "close": ")]}>",
    "hyphen": "-/_",
    "sign": "#$%&*+=@\\^`|~",
}
NEIGHBOURS = ("lower", "upper", "ideograph", "digit", "blank", "punctuation", "symbol")


@dataclass(frozen=True)
class Shape:
    per_million: float
    members: str
    """Groups parted by spaces, each ten times rarer than the one before. `shape_of` adds rarer members still."""
    before: tuple[float, ...]
    """Weights for what comes before it, in the order of NEIGHBOURS."""
    after: tuple[float, ...]


_APART = (1, 0.5, 3, 5, 80, 8, 3)
_ANYWHERE = (30, 5, 10, 5, 30, 10, 10)
_BOXED = (0.3, 0.2, 0.3, 1, 90, 2, 1)
_JOINED = (0.1, 0.1, 0.1, 0.1, 3, 0.5, 0.2)
SHAPES = {
    "apostrophe": Shape(900, "’  ʼʻ", (80, 10, 1, 1, 2, 5, 0.5), (70, 7, 1, 1, 15, 5, 0.5)),
    "low quote": Shape(250, "„‘ ‚", (0.3, 0.2, 1, 0.2, 92, 6, 0.5), (50, 40, 2, 3, 1, 4, 0.5)),
    "left quote": Shape(500, "“«  ‹", (10, 1, 8, 1, 70, 9, 1), (32, 28, 8, 2, 22, 7, 1)),
    "right quote": Shape(500, "”»  ›", (50, 4, 8, 3, 15, 20, 2), (3, 3, 6, 0.5, 55, 30, 2)),
    "dash": Shape(400, "–— ‐‑―−", (10, 1, 2, 10, 75, 2, 1), (8, 4, 2, 10, 75, 1, 1)),
    "ellipsis": Shape(150, "…", (70, 5, 5, 1, 12, 5, 1), (3, 1, 2, 0.3, 75, 15, 4)),
    "inverted": Shape(50, "¿¡", (0.2, 0.1, 0.01, 0.1, 92, 6, 1), (25, 72, 0.01, 1, 1, 1, 0.5)),
    "no-break": Shape(
        400, "\xa0 \u202f\u2009 \u2002\u2003\u200a\u2007", (50, 5, 1, 15, 8, 12, 9), (25, 12, 1, 15, 8, 28, 11)
    ),
    "currency": Shape(100, "€£ ¥¢₹₽₪₩₫₺₴฿ ¤", (0.5, 1, 1, 25, 65, 7, 1), (0.7, 0.5, 0.5, 45, 38, 15, 1)),
    "unit": Shape(80, "° ²ºª³ ¹½¼¾′″‰℃", (18, 6, 0.5, 62, 10, 3, 0.5), (2, 18, 1, 6, 52, 20, 1)),
    "micro": Shape(40, "µ", (1, 2, 0.5, 20, 60, 15, 1), (50, 10, 0.1, 2, 20, 17, 1)),
    "trademark": Shape(30, "®™ †‡", (55, 22, 2, 4, 14, 2, 0.3), (0.7, 0.7, 1, 1, 72, 24, 1)),
    "bullet": Shape(120, "•© §№ ¶", (0.3, 0.2, 1, 0.5, 90, 7, 1), (1, 4, 2, 8, 82, 2, 1)),
    "middle dot": Shape(50, "·", (25, 3, 15, 3, 50, 2, 1), (22, 5, 15, 3, 52, 2, 1)),
    "operator": Shape(60, "×→ ±≤≥≈≠÷←√∞ ¬∑∆∂∫∈≡↑↓⇒↔∙", (3, 1, 2, 18, 68, 7, 1), (3, 2, 2, 22, 65, 5, 1)),
    "accent": Shape(20, "´ ¨˜ˆ¯΄ ¸ˇ˘˙˚˛˝¦", (45, 6, 1, 2, 34, 10, 2), (40, 5, 1, 2, 36, 14, 2)),
    "soft hyphen": Shape(8, "\xad", (92, 3, 0.1, 0.3, 3, 1, 0.3), (92, 3, 0.1, 0.3, 3, 1, 0.3)),
    "format": Shape(80, "\u200c \u200d\u200e\u200f\u200bـ\ufeff", _ANYWHERE, _ANYWHERE),
    "script stop": Shape(600, "،। ؟؛۔׳״־։።፣་", (92, 0.1, 0.1, 2, 3, 2, 1), (8, 0.1, 0.1, 1, 88, 2, 1)),
    "script digit": Shape(30, "", (1, 0.1, 0.1, 0.1, 80, 15, 1), (2, 0.1, 0.1, 0.1, 70, 25, 1)),
    "wide stop": Shape(
        4000, "，。、 ：（）「」・\u3000；！？ 《》『』【】～〜．", (3, 2, 85, 3, 3, 2, 2), (2, 3, 65, 3, 25, 1, 1)
    ),
    "wide": Shape(100, "", (0.3, 0.3, 60, 0.5, 25, 3, 5), (0.3, 0.3, 60, 0.5, 25, 5, 5)),
    "box across": Shape(30, "─═ ┼┬┴━╦╩╬ ╤╧╪╥╨╫", _JOINED, _JOINED),
    "box start": Shape(15, "┌└├╔╚╠ ╟╞╒╘╓╙╭╰", _BOXED, _JOINED),
    "box end": Shape(10, "┐┘┤╗╝╣ ╢╡╕╛╖╜╮╯", _JOINED, _BOXED),
    "box upright": Shape(40, "│║ ┃", (4, 1, 1, 4, 85, 3, 2), (3, 4, 1, 4, 85, 3, 2)),
    "block": Shape(8, "█░▒▓▀▄■ ▌▐", _BOXED, _BOXED),
    "picture": Shape(
        150, "\ufe0f❤😂✓★●✔ ♥☆○▶►◆□▪✅❌⚠♪※👍😀😊😍🎉🙏🔥", (8, 1, 4, 1, 70, 12, 4), (2, 2, 4, 1, 80, 6, 5)
    ),
    "symbol": Shape(10, "", _APART, _APART),
    "mark": Shape(1, "", _ANYWHERE, _ANYWHERE),
    "control": Shape(2, "\x1b\x0c \x00\x08\x1a\x07\x0b", _ANYWHERE, _ANYWHERE),
    "replacement": Shape(0.05, "\ufffd", _ANYWHERE, _ANYWHERE),
    "void": Shape(0.05, "", _ANYWHERE, _ANYWHERE),
}
NAMES = (*LETTERS, *ASCII, *SHAPES)

FOLLOWS = {
    "box across": {"box across": 0.6, "box end": 0.25},
    "box start": {"box across": 0.9},
    "block": {"block": 0.6},
    "picture": {"picture": 0.3, "format": 0.03},
    "format": {"picture": 0.05},
    "wide": {"wide": 0.4, "wide stop": 0.1},
    "script digit": {"script digit": 0.5},
    "wide stop": {"wide stop": 0.04, "wide": 0.02, "left quote": 0.01, "right quote": 0.01},
    "ellipsis": {"right quote": 0.04},
    "left quote": {"no-break": 0.08, "wide stop": 0.005},
    "right quote": {"wide stop": 0.03},
    "no-break": {"right quote": 0.08, "currency": 0.02, "dash": 0.02},
}
"""Symbols that belong together, with the chance of the second after the first."""

_RANGES = (
    (0x1F000, 0x1FAFF, "picture"),
    (0x25A0, 0x27BF, "picture"),
    (0x2B00, 0x2B55, "picture"),
    (0xE0020, 0xE007F, "format"),
    (0x2580, 0x259F, "block"),
    (0x2500, 0x257F, "box across"),
    (0x2190, 0x22FF, "operator"),
    (0x2070, 0x209F, "unit"),
    (0x2B0, 0x2FF, "accent"),
    (0xFF10, 0xFF19, "wide"),
    (0xFF21, 0xFF5A, "wide"),
    (0x2460, 0x2473, "wide"),
    (0x3000, 0x303F, "wide stop"),
    (0xFF01, 0xFF65, "wide stop"),
    (0x80, 0x9F, "void"),
)
_CATEGORIES = {
    "Cc": "control",
    "Cf": "format",
    "Cn": "void",
    "Co": "void",
    "Cs": "void",
    "Zs": "no-break",
    "Sc": "currency",
    "Sk": "accent",
    "Nd": "script digit",
    "Pd": "dash",
    "Mn": "mark",
    "Mc": "mark",
    "Me": "mark",
}
_LISTED = {char: (name, 1.0) for name, members in ASCII.items() for char in members} | {
    char: (name, 0.1**rank)
    for name, shape in SHAPES.items()
    for rank, group in enumerate(shape.members.split(" "))
    for char in group
}


def shape_of(char: str) -> tuple[str, float]:
    """A character's shape, and its weight among the characters of that shape."""
    if char in _LISTED:
        return _LISTED[char]
    for first, last, name in _RANGES:
        if first <= ord(char) <= last:
            return name, {"picture": 0.01, "void": 1000}.get(name, 0.002)
    category = unicodedata.category(char)
    if category[0] == "L":
        wide = unicodedata.east_asian_width(char) in "WH"
        return "ideograph" if wide else {"Ll": "lower", "Lu": "upper", "Lt": "upper"}.get(category, "caseless"), 1
    return _CATEGORIES.get(category, "symbol"), 0.002 if ord(char) < 0x10000 else 0.0002


def count(texts: Iterable[str]) -> tuple[Counter[tuple[str, str]], Counter[str]]:
    """How often each pair of plain shapes occurs other than inside a word, and how often each character does."""
    pairs: Counter[tuple[str, str]] = Counter()
    chars: Counter[str] = Counter()
    for (first, second), times in Counter(pairwise("\n".join(texts))).items():
        chars[second] += times
        shapes = shape_of(first)[0], shape_of(second)[0]
        if not SHAPES.keys() & shapes and not set(shapes) <= set(LETTERS):
            pairs[shapes] += times
    return pairs, chars


_GROUPS: dict[str, dict[str, float]] = {
    "lower": {"lower": 1},
    "upper": {"upper": 1},
    "ideograph": {"ideograph": 1},
    "digit": {"digit": 1},
    "blank": {"space": 0.75, "line": 0.25},
}
_PUNCTUATION_BEFORE = {"stop": 0.35, "quote": 0.15, "open": 0.2, "close": 0.15, "hyphen": 0.1, "sign": 0.05}
_PUNCTUATION_AFTER = {"stop": 0.55, "quote": 0.1, "open": 0.08, "close": 0.14, "hyphen": 0.08, "sign": 0.05}
_PER_MILLION = {"lower": 130e3, "upper": 10e3, "ideograph": 8e3, "digit": 15e3, "space": 130e3, "line": 20e3}
"""How often a word ends in each shape, or the shape occurs. Each kind of punctuation counts as 5,000."""


def _spread(weights: tuple[float, ...], others: dict[str, dict[str, float]]) -> dict[str, float]:
    groups = _GROUPS | others
    return {
        name: weight / sum(weights) * part
        for group, weight in zip(NEIGHBOURS, weights, strict=True)
        for name, part in groups[group].items()
    }


def transitions(pairs: Counter[tuple[str, str]]) -> dict[str, dict[str, float]]:
    """The probability of each shape after each shape. After a letter, it is given that the word has ended."""
    table: dict[str, dict[str, float]] = {}
    for first in ("lower", "upper", "ideograph", *ASCII):
        seconds = [*ASCII] if first in LETTERS else ["lower", "upper", *ASCII]
        total = sum(pairs[first, second] for second in seconds)
        # Code and data use ASCII far more freely than the catalogues do.
        table[first] = {second: 0.8 * pairs[first, second] / total + 0.2 / len(seconds) for second in seconds}
        for name, shape in SHAPES.items():
            before = _spread(shape.before, {"punctuation": _PUNCTUATION_BEFORE, "symbol": {}})
            table[first][name] = shape.per_million * before[first] / _PER_MILLION.get(first, 5e3)
    openness = {name: shape.per_million * shape.before[-1] / sum(shape.before) for name, shape in SHAPES.items()}
    symbols = {name: weight / sum(openness.values()) for name, weight in openness.items()}
    for name, shape in SHAPES.items():
        follows = FOLLOWS.get(name, {})
        after = _spread(shape.after, {"punctuation": _PUNCTUATION_AFTER, "symbol": symbols})
        table[name] = {second: p * (1 - sum(follows.values())) + follows.get(second, 0) for second, p in after.items()}
    for first, row in table.items():
        whole = sum(row.values())
        table[first] = row = {second: p / whole for second, p in row.items()}
        # Which script a word is in is paid for apart, so any letter stands for a caseless one.
        row["caseless"] = row.get("lower", 0) + row.get("upper", 0)
        row["ideograph"] = max(row.get("ideograph", 0), row["caseless"] if first in ASCII else row["caseless"] / 8)
    table["caseless"] = table["lower"]
    return table
