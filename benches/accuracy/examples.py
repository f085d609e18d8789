"""The lines that fit.py learns from: real undamaged ones, damaged copies of them, and made-up ones of kinds that are rare."""

import random
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import corpus
import packages
import repair
import samples

TRAINING_SETS = ["tune", "spare", "report"]
ACCIDENTS = 3000
READERS = ["cp1252", "cp1252", "cp1250", "cp1251", "cp1257", "mac-roman", "cp437", "cp866"]
TYPICAL = '[ÂÃÎ][^\\w”’…»]|Ã[²³¹½]|Î[²³]|"[ÃÄÅ¬√]'
INNER_LAYERS = [repair.misread(written, "cp1252") for written in ("utf-8", "cp1250", "cp1251")]


@dataclass(frozen=True)
class Line:
    text: str
    original: str
    is_lossy: bool = False
    """Whether the damage destroyed or changed some characters for good."""

    def is_restored_by(self, reading: str) -> bool:
        if self.text == self.original:
            return False
        if self.is_lossy:
            return self.is_close_to(reading)
        # One step of the search may leave inner layers to the next step.
        return reading == self.original or any(reading == damage(self.original) for damage in INNER_LAYERS)

    def is_nearly_restored_by(self, reading: str) -> bool:
        """The chain is right, but a few characters are not. Such an example is neither right nor wrong, and is left out."""
        return self.text != self.original and self.is_close_to(reading) and not self.is_restored_by(reading)

    def is_close_to(self, reading: str) -> bool:
        """Whether nearly all characters that the reading brings in are in the original, and there are enough of them."""
        wanted = {char for char in self.original.lower() if not char.isascii()}
        new = {char.lower() for char in set(reading) - set(self.text) - {"\ufffd"} if not char.isascii()}
        is_enough = self.is_lossy or len(wanted & set(reading.lower())) >= 0.7 * len(wanted)
        return (
            is_enough and len(new & wanted) >= 0.8 * len(new) and (bool(new) or self.is_lossy and "\ufffd" in reading)
        )


def joined(lines: list[str], chance: random.Random) -> Iterator[str]:
    """Several values of one source on one line, as the survey joins the values of a field."""
    for _ in range(len(lines) // 40):
        start = chance.randrange(len(lines))
        yield " ".join(line[:80].strip() for line in lines[start : start + chance.randint(2, 12)])[:240]


def with_lookalike(text: str, chance: random.Random) -> str:
    """Someone who types on a Russian keyboard leaves Cyrillic letters in Latin words."""
    table = dict(zip("CAEOPTHKMBcaeopx", "САЕОРТНКМВсаеорх", strict=True))
    places = [at for at, char in enumerate(text) if char in table] or [0]
    at = chance.choice([at for at in places if text[at] in "Cc"] or places)
    return text[:at] + table.get(text[at], text[at]) + text[at + 1 :]


def package_examples(sets: list[str], scale: int) -> Iterator[Line]:
    chance = random.Random(0)
    lines = samples.undamaged_lines(sets, 40 * scale)
    sentences = samples.natural_text(sets, 2 * scale, sentences=True)
    short = samples.natural_text(sets, 4 * scale, sentences=False)
    groups = (samples.package_lines(package) for name in sets for package in packages.listed(name))
    values = [line for group in groups for line in joined(sorted(group), chance)]
    yield from (Line(text, text) for text in dict.fromkeys(lines + sentences + short + values))
    for texts in sentences, short[: 2 * scale], lines[:scale], values[::8]:
        yield from (Line(*pair) for pairs in samples.damaged(texts).values() for pair in pairs)


def table_examples() -> Iterator[Line]:
    """Listings of character sets and rules of one symbol, which are undamaged but fit no language."""
    chance = random.Random(0)
    for encoding in [
        "gbk",
        "cp950",
        "cp932",
        "cp949",
        "euc-jp",
        "cp1252",
        "cp1251",
        "cp437",
        "mac-roman",
        "koi8-r",
    ] * 250:
        start = chance.randrange(0x8140, 0xFE00)
        codes = [(code.to_bytes(2, "big"), code) for code in range(start, start + chance.choice([3, 6, 12, 40]))]
        size = len("あ".encode(encoding, "ignore")) if not re.match("cp1|cp4|mac|koi", encoding) else 1
        chars = [(data[-size:].decode(encoding, "ignore"), code) for data, code in codes]
        form = chance.choice(["{0}", "{0} ", '"{0}",', '"{1}":"{0}",', "0x{1:X} {0} "])
        text = "".join(form.format(*it) for it in chars if len(it[0]) == 1 and it[0].isprintable())
        rule = f"{chance.choice(['# ', 'Contents ', ''])}{text[:1] * chance.randint(3, 60)}"
        yield from (Line(line[:200], line[:200]) for line in (text, rule) if not line.isascii())


def drawing_examples() -> Iterator[Line]:
    """Ornaments of box-drawing characters and letters. In DOS code pages, many such pairs are valid UTF-8."""
    chance = random.Random(0)
    for _ in range(600):
        motifs = [
            chance.choice("├┼─┬") + chance.choice("┤┐│╣║╗╝▒▓") + chance.choice(["", " ", "o", "x", "i"])
            for _ in range(2)
        ]
        text = "".join(motifs[0] if chance.random() < 0.8 else motifs[1] for _ in range(chance.randint(3, 12)))
        yield Line(text, text)


def keyboard_examples() -> Iterator[Line]:
    """Loose Korean and Chinese phonetic letters, whose bytes are those of kana in other encodings."""
    chance = random.Random(0)
    for first, last in [("ㄱ", "ㅣ"), ("ㄅ", "ㄩ")] * 200:
        letters = (chr(chance.randint(ord(first), ord(last))) for _ in range(chance.randint(2, 24)))
        text = "".join(letter + chance.choice(["", "", "", "", " ", ","]) for letter in letters)
        yield Line(text, text)


def is_accidental_utf8(text: str) -> bool:
    """Whether some code page makes valid UTF-8 of it."""
    encoded = (text.encode(reader, "ignore") for reader in READERS)
    return any(len(data) == len(text) and "\ufffd" not in data.decode(errors="replace") for data in encoded)


def accident_examples(sentences: list[str]) -> Iterator[Line]:
    """Undamaged text that is valid UTF-8 by chance. It is too rare in the packages to learn from, so it is made up."""
    chance = random.Random(0)
    words: list[str] = sorted({word for line in sentences for word in re.findall("[A-Za-z]{2,}", line)})
    lines = [re.sub("[^ -~]", "", line) for line in sentences if re.search("[a-z]+ [a-z]+ ", line)]
    endings = "àáâãäåæçèéêëìíîïðÃÄÅÆÇÈÉÊËÌÍÎÏÑÓÔÕÖØÚÜßāēīąėųĀĒĄŠčěř"
    symbols = "…”’“‘»«´®©™°²³¹±§·•–—€£¥½×"

    def token() -> str:
        word = chance.choice(words)
        match chance.randrange(5):
            case 0 | 1:  # A word that ends in an accented letter, and then a symbol or two.
                last = chance.choice(endings)
                return (word.upper() if last.isupper() else word) + last + chance.choice(symbols) * chance.randint(1, 2)
            case 2:  # A unit or an operator, and then a symbol.
                unit = chance.choice("ÅÅ×ØВВАМСРГН") + chance.choice("²³±°…·»")
                return chance.choice(["", "(", "12", "4.5 ", "110 "]) + unit + chance.choice(["", ")", "5%"])
            case 3:  # A short name or an exclamation.
                high = bytes(range(0x80, 0x100)).decode(chance.choice(READERS), "ignore")
                first, second = chance.choices([char for char in high if char.isalpha()], k=2)
                return first + chance.choice([second, second * 2, first.lower() * 2])
            case _:  # Two symbols, or a letter and a symbol, as the value of a key.
                return 'name = "' + chance.choice(endings + "√¬≈") + chance.choice(symbols + "π∞") + '"'

    for _ in range(ACCIDENTS):
        # With Â or Ã before a symbol, or Î before one, it would be likelier to be damage than not.
        made_up = next(it for it in iter(token, None) if is_accidental_utf8(it) and not re.search(TYPICAL, it))
        before, after = (" ".join(chance.choice(lines).split()[: chance.choice([0, 0, 2, 6])]) for _ in range(2))
        line = f"{before} {made_up} {after}".strip()
        yield Line(line, line)
    # Areas and volumes in ångströms, and tolerances in volts, often come several to a line.
    for _ in range(ACCIDENTS // 10):
        units = chance.choice([["Å²", "Å³"], ["В±", "А±"], ["Ø½", "×½", "×²"]])
        amounts = (f"{chance.choice(words)} {chance.randint(1, 999)}{chance.choice(['', ' '])}{unit}" for unit in units)
        line = ", ".join(amounts)
        yield Line(line, line)
    # Names in code have capitals in the middle, accented or not.
    for _ in range(ACCIDENTS // 10):
        line = f"{chance.choice(words).lower()}{chance.choice('ÀÁÄÅÇÉÈÖÜÑ')}{chance.choice([str.lower, str.title])(chance.choice(words))}"
        yield Line(f"let {line} = 1", f"let {line} = 1")
    # Catalan writes a dot between two l's, which other code pages turn into a vowel.
    for word in corpus.sample([word.lower() for word in words if re.search(".l[aeiou]", word)], ACCIDENTS // 4):
        spelt = re.sub("l+", "l·l", word, count=1)
        line = chance.choice([spelt, f"{spelt} {spelt}s"])
        yield Line(line, line)
    # A letter on its own and the space after it look like a lead byte and a flattened no-break space.
    for _ in range(ACCIDENTS // 4):
        letters = chance.sample("ABCDEFGHIKLMNOPRSTUVZ", chance.randint(2, 20)) + chance.sample(
            "ÄÅÆÇÉÑÖØÜ", chance.randint(1, 3)
        )
        listed = " ".join(sorted(letters, key=lambda letter: unicodedata.normalize("NFD", letter)))
        line = chance.choice(["", "keys ", f"{chance.choice(words)}: "]) + listed
        yield Line(line, line)
    for _ in range(ACCIDENTS // 4):
        joint = chance.choice("≤≥≠∈÷×√·•∘")
        stem, ending = chance.choice(words)[: chance.randint(1, 3)], chance.choice(words)[: chance.randint(1, 3)]
        name = f"{stem}l·l{ending}".lower() if joint in "·•" else f"{stem}{joint}{ending}".lower()
        line = chance.choice(["{0}", "{0} {0}s", "f {0} xs = g ({1} {0} xs)", "{1} ({0})"]).format(
            name, chance.choice(words)
        )
        yield Line(line, line)


def short_damage_examples(sentences: list[str]) -> Iterator[Line]:
    """Kinds of damage that are rare among the other examples, on a few words."""
    chance = random.Random(0)
    western = repair.misread("utf-8", "cp1252")

    def in_some_words(text: str) -> str:
        damaged = ((word, western(word)) for word in text.split(" "))
        return " ".join(chance.choice([word, bad or word, western(bad or word) or word]) for word, bad in damaged)

    def with_merged_spaces(text: str) -> str | None:
        return re.sub("\xa0 ?", " ", bad) if "\xa0" in (bad := western(text) or "") else None

    def with_greek_letter(text: str) -> str:
        """As in the name of a protein or a variable."""
        words = in_ascii(text).split(" ")
        name = (
            chance.choice(["TNF", "R", "IL-1", "NF-", "p38", "CD3", ""])
            + chance.choice("αβγδκμσ")
            + chance.choice("cB1 -")
        )
        words.insert(chance.randrange(len(words)), name)
        return " ".join(words)

    def in_last_part(text: str) -> str:
        return text.replace("\ufffd\ufffd", "\ufffd\ufffd".encode().decode("gbk"))

    def with_rare_ideographs(text: str) -> str:
        """As literary Chinese and names have them."""
        rare = (bytes([chance.randint(0xB0, 0xE7), chance.randint(0xA1, 0xF9)]).decode("gbk") for _ in text)
        return "".join(
            other if char > "一" and chance.random() < 0.6 else char
            for char, other in zip(text[:30], rare, strict=False)
        )

    def in_ascii(text: str) -> str:
        return re.sub("[^ -~]", "", text)

    kinds: list[tuple[str, Callable[[str], str], repair.Damager]] = [
        ("[À-ÿ].* .*[À-ÿ]", str, in_some_words),
        ("[À-ÿ].* .*[À-ÿ]", str, in_some_words),
        ("à", str, with_merged_spaces),
        ("à", str, repair.then(western, repair.flattened)),
        ("[a-z]{4}", in_ascii, repair.misread("utf-16-le", "utf-16-be")),
        ("[Ā-ž一-龥]", lambda text: f"item {text[:8]}", repair.misread("utf-16-le", "utf-16-be")),
        ("[a-z]{6}", lambda text: max(in_ascii(text).split(" "), key=len), repair.misread("utf-16-le", "utf-16-be")),
        ("[a-z]{4}", in_ascii, repair.misread("utf-8", "utf-16-le")),
        ("[a-z]{4}", with_greek_letter, western),
        ("[a-z]{4}", str, repair.misread("utf-8", "cp500")),
        ("[这们说个]", with_rare_ideographs, repair.misread("gbk", "latin-1")),
        ("[ğışİ]", lambda text: text.replace("i", "İ").upper(), repair.misread("cp1254", "cp1252")),
        ("[a-z][à-ž]", lambda text: re.sub("[à-ž]", "\ufffd", text), western),
        ("[一-龥]", lambda text: "\ufffd" * 2 * chance.randint(1, 6), repair.misread("utf-8", "gbk")),
        ("[一-龥]", lambda text: text[:3] + "：" + "\ufffd" * 2 * chance.randint(1, 6), in_last_part),
        ("[a-z]{4}", lambda text: f"“{in_ascii(text)}”", repair.afterwards(repair.replacing("\x9d", "?"))),
        ("[a-z]{4}", lambda text: f"“{in_ascii(text)}”", repair.afterwards(repair.without_controls)),
        (
            "[à-ž].*[à-ž]",
            lambda text: max(text.lower().split(" "), key=lambda it: len(ascii(it))),
            repair.afterwards(str.lower),
        ),
        ("[α-ωа-я]", lambda text: "n=" + chance.choice(text.upper()), repair.then(western, western)),
        ("[a-z][à-ü]", str.title, repair.misread("utf-8", "mac-roman")),
        ("[a-z][àèìòù] ", lambda text: text.title()[:24], repair.misread("utf-8", "mac-roman")),
        (
            "[a-z]{4}",
            lambda text: in_ascii(text).title()[:20].strip() + chance.choice("àèéìòùáó"),
            repair.misread("utf-8", "mac-roman"),
        ),
        ("[a-z][à-ü][a-z]", str, repair.misread("cp850", "cp866")),
        (
            "[ぁ-ん]",
            lambda text: "Re: " + text[:12],
            repair.then(repair.misread("iso2022-jp", "ascii"), repair.without_escapes),
        ),
        ("[ぁ-ん]", str, repair.misread("utf-8", "cp932", "ignore")),
        ("[ا-ي]", str, repair.misread("utf-8", "cp1255", "ignore")),
        ("[ا-ي]", str, repair.misread("utf-8", "cp1255", "ignore")),
        ("[а-я]", str, repair.misread("utf-8", "cp1253", "ignore")),
    ]
    # A list that pairs garbled letters with correct ones. The reading is right, and a later step decides to leave it.
    for _ in range(300):
        form = chance.choice(["{} {}, ", "'{}': '{}', ", "s/{}/{}/; ", "{}={} ", "| {} | {} "])
        letters = chance.sample("äöüßéèêçñóíáúåøæ", chance.randint(2, 4))
        garbled, correct = ("".join(form.format(it(letter), letter) for letter in letters) for it in (western, str))
        yield Line(garbled, correct)
    for pattern, prepare, damage in kinds:
        for line in corpus.sample([line for line in sentences if re.search(pattern, line)], 400, str(chance.random())):
            words = line.split(" ")
            first = next((at for at, word in enumerate(words) if re.search(pattern, word)), 0)
            text = prepare(" ".join(words[max(0, first - chance.randint(0, 3)) : first + chance.randint(2, 7)]))
            if (bad := damage(text)) and bad != text and not re.search("[\r\n]", bad):
                yield Line(bad, text, is_lossy=pattern in ("[ا-ي]", "[а-я]", "[ぁ-ん]") or text.startswith("“"))


def made_up_examples() -> Iterator[Line]:
    sentences = [line for language in corpus.LANGUAGES for line in repair.sentences(language.code)]
    yield from table_examples()
    yield from drawing_examples()
    yield from keyboard_examples()
    yield from accident_examples(sentences)
    yield from short_damage_examples(sentences)


def word_lists(sentences: list[str], chance: random.Random) -> Iterator[str]:
    """Words in quotes or in columns, as lists of stop words and rows of tables have them."""
    words = sorted({word for line in sentences for word in re.findall(r"[^\W\d_]{2,12}", line.lower())})
    for _ in range(40 if words else 0):
        form = chance.choice(['"{}",', "'{}', ", "{};", "{} ", "7,{},", "<td>{}</td>"])
        line = "".join(form.format(word) for word in chance.choices(words, k=chance.randint(2, 16)))
        if not line.isascii():
            yield line


def measuring_text_examples() -> Iterator[Line]:
    """Small languages, and the rarer kinds of damage."""
    chance = random.Random(0)
    for text in corpus.declarations().values():
        lines = [line for paragraph in text for line in samples.lines_of(paragraph) if not line.isascii()]
        clauses = [part for line in lines for part in re.split("[,.;] ", line) if not part.isascii()]
        for line in corpus.sample(lines, 30) + corpus.sample(clauses, 40):
            if not re.search("[\x80-\x9f]|Ã[\xa0-\xbf]", line):
                yield Line(line, line)
    for line in corpus.sample(samples.natural_text(TRAINING_SETS, 20_000, sentences=True), 2000):
        if len(words := re.findall("[A-Za-z]{3,}", line)) > 2:
            typed = with_lookalike(" ".join(words[: chance.randint(1, 8)]), chance)
            yield Line(typed, typed)
    for row in repair.ROWS:
        pairs = [pair for file in repair.damaged_files(row, 40) for pair in file]
        yield from (Line(*pair) for pair in corpus.sample(pairs, 500))
    prose = [line for language in corpus.LANGUAGES for line in corpus.sample(repair.sentences(language.code), 150)]
    fragments = [" ".join(line.split(" ")[chance.randint(0, 3) :][: chance.randint(1, 5)]) for line in prose]
    lists = [line for language in corpus.LANGUAGES for line in word_lists(repair.sentences(language.code), chance)]
    for texts in prose, [fragment for fragment in fragments if not fragment.isascii()], lists:
        yield from (Line(text, text) for text in texts)
        yield from (Line(*pair) for pairs in samples.damaged(texts).values() for pair in pairs)
    altered = [str.lower, str.upper, lambda text: unicodedata.normalize("NFKC", text)]
    altered.append(lambda text: text.translate(str.maketrans("„“”‚‘’", "\"\"\"'''")))
    for damage, codes in [*repair.LOSSY.values(), *((repair.afterwards(it), "de fr pl tr ru es pt") for it in altered)]:
        for line in corpus.sample([line for code in codes.split() for line in repair.sentences(code)], 300):
            if (bad := damage(line)) and bad != line:
                yield Line(bad, line, is_lossy=True)


def training_examples() -> Iterator[Line]:
    yield from package_examples(TRAINING_SETS, 14_000)
    yield from made_up_examples()
    yield from measuring_text_examples()
