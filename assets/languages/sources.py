"""The training text: word frequencies from wordfreq, and the translations in Debian's gettext catalogues."""

import gzip
import random
import re
import struct
import subprocess
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

import msgpack  # type: ignore[import-untyped,import-not-found,unused-ignore]
import wordfreq  # type: ignore[import-untyped,import-not-found,unused-ignore]

PACKAGES = [
    "caja-common",
    "cinnamon-l10n",
    "evolution-common",
    "gimp-data",
    "gnome-control-center-data",
    "iso-codes",
    "libglib2.0-data",
    "libgtk-3-common",
    "libgtk2.0-common",
    "mate-control-center-common",
    "nautilus-data",
    "pidgin-data",
    "vlc-l10n",
]

Words = dict[str, float]


@dataclass(frozen=True)
class Language:
    name: str
    prior: int
    """Bits that it costs to name this language, given its script."""
    locales: str
    wordlist: str = ""
    flat: bool = False
    """Stands for every language of the script that has no statistics of its own."""


@dataclass(frozen=True)
class Script:
    name: str
    prior: int
    letters: str
    """A character class."""
    languages: tuple[Language, ...]
    alphabet: int
    bigrams: int
    trigrams: int
    spaced: bool = True


def _both(name: str, prior: int, code: str) -> Language:
    return Language(name, prior, code, code)


SCRIPTS = (
    Script(
        "Latin",
        0,
        "a-zA-ZÀ-ÖØ-öø-ʯḀ-ỿ",
        (
            Language("English", 1, "en_GB", "en"),
            _both("German", 4, "de"),
            _both("French", 4, "fr"),
            _both("Spanish", 4, "es"),
            Language("Portuguese", 4, "pt pt_BR", "pt"),
            _both("Italian", 5, "it"),
            _both("Dutch", 5, "nl"),
            _both("Catalan", 7, "ca"),
            _both("Danish", 6, "da"),
            Language("Norwegian", 6, "nb nn", "nb"),
            _both("Swedish", 6, "sv"),
            _both("Finnish", 6, "fi"),
            Language("Icelandic", 8, "is fo", "is"),
            Language("Estonian", 7, "et"),
            _both("Latvian", 7, "lv"),
            _both("Lithuanian", 7, "lt"),
            _both("Polish", 5, "pl"),
            _both("Czech", 5, "cs"),
            _both("Slovak", 6, "sk"),
            _both("Hungarian", 6, "hu"),
            _both("Slovenian", 7, "sl"),
            Language("Croatian", 6, "hr bs sr@latin", "sh"),
            _both("Romanian", 6, "ro"),
            _both("Turkish", 5, "tr"),
            _both("Vietnamese", 6, "vi"),
            Language("Albanian", 8, "sq"),
            Language("Irish", 9, "ga"),
            Language("Scottish Gaelic", 9, "gd"),
            Language("Welsh", 9, "cy"),
            Language("Esperanto", 9, "eo"),
            Language("Maltese", 9, "mt"),
            Language("", 7, "af ast az br crh eu ff fo fur fy ha id ig kab ku ln mi oc tk wa xh yo", flat=True),
        ),
        alphabet=220,
        bigrams=3600,
        trigrams=16500,
    ),
    Script(
        "Cyrillic",
        3,
        "Ѐ-ҁҊ-ԯ",
        (
            _both("Russian", 1, "ru"),
            _both("Ukrainian", 3, "uk"),
            Language("Belarusian", 5, "be"),
            _both("Bulgarian", 4, "bg"),
            Language("Serbian", 4, "sr sr@ije"),
            _both("Macedonian", 5, "mk"),
            Language("Kazakh", 6, "kk"),
            Language("", 7, "ab ky mhr mn tg tt uz@cyrillic", flat=True),
        ),
        alphabet=80,
        bigrams=1600,
        trigrams=5500,
    ),
    Script(
        "Greek",
        5,
        "\u0386\u0388-\u03f5\u1f00-\u1fbc\u1fc2-\u1fcc\u1fd0-\u1fdb\u1fe0-\u1fec\u1ff2-\u1ffc",
        (_both("Greek", 0, "el"), Language("", 7, "el", flat=True)),
        36,
        800,
        2000,
    ),
    Script(
        "Hebrew",
        6,
        "א-ײ",
        (
            _both("Hebrew", 0, "he"),
            _both("Hebrew in visual order", 5, "he"),
            Language("Yiddish", 7, "yi"),
            Language("", 8, "he", flat=True),
        ),
        alphabet=30,
        bigrams=800,
        trigrams=2000,
    ),
    Script(
        "Arabic",
        5,
        "ء-ؿف-يٮٯٱ-ۓەۮۯۺ-ۼݐ-ݿ",
        (
            _both("Arabic", 1, "ar"),
            _both("Persian", 2, "fa"),
            _both("Urdu", 4, "ur"),
            Language("", 6, "ckb ps ug", flat=True),
        ),
        alphabet=75,
        bigrams=1600,
        trigrams=2500,
    ),
    Script("Thai", 6, "ก-ฺเ-๎", (Language("Thai", 0, "th"), Language("", 8, "th", flat=True)), 72, 1600, 2000, False),
    Script(
        "CJK",
        3,
        "々ぁ-ゖゝゞァ-ヺー-ヾㄅ-ㄯㄱ-ㆎ㐀-䶿一-鿿가-힣\uf900-\ufaff\U00020000-\U000323af",
        (
            _both("Japanese", 2, "ja"),
            _both("Korean", 2, "ko"),
            Language("Simplified Chinese", 2, "zh_CN", "zh"),
            Language("Traditional Chinese", 2, "zh_TW zh_HK", "zh"),
        ),
        alphabet=8000,
        bigrams=17000,
        trigrams=0,
        spaced=False,
    ),
)

_MARKUP = re.compile(r"%[-#0-9.$l(]*\w\)?|<[^>]*>|\{[^}]*\}|\(?_[A-Z]\)|[_&]|https?://\S+")
_CEDILLAS = str.maketrans("șț", "şţ")


def fold(text: str) -> str:
    """Lower case. Turkish İ stays a letter of its own, and Romanian's two spellings of ş and ţ become one."""
    return "İ".join(part.lower() for part in text.split("İ")).translate(_CEDILLAS)


def fetch(cache_dir: Path) -> list[str]:
    """Unpacks the catalogues under `cache_dir`, and returns the name and version of each package."""
    cache_dir.mkdir(parents=True, exist_ok=True)
    versions = []
    for package in PACKAGES:
        if not any(cache_dir.glob(f"{package}_*.deb")):
            subprocess.run(["apt-get", "download", package], cwd=cache_dir, check=True)
        deb = max(cache_dir.glob(f"{package}_*.deb"))
        if not (cache_dir / package).exists():
            subprocess.run(["dpkg-deb", "-x", deb, cache_dir / package], check=True)
        versions.append(f"{package} {deb.name.split('_')[1].replace('%3a', ':')}")
    return versions


def catalogue_texts(catalogue: bytes, translated: bool = True) -> Iterator[str]:
    """The translations in a .mo file, or else their originals."""
    order = "<" if catalogue[0] == 0xDE else ">"
    count, originals, translations = struct.unpack_from(order + "3I", catalogue, 8)

    def entry(table: int, index: int) -> bytes:
        length, start = struct.unpack_from(order + "2I", catalogue, table + 8 * index)
        return catalogue[start : start + length]

    for index in range(1, count):
        original, translation = entry(originals, index), entry(translations, index)
        if translation != original or not translated:
            yield from (translation if translated else original).decode("utf-8", "ignore").split("\0")


@cache
def messages(cache_dir: Path, locale: str) -> list[str]:
    """The distinct translated messages of one locale, without placeholders and markup."""
    paths = [
        path
        for package in PACKAGES
        for path in sorted((cache_dir / package / "usr/share/locale" / locale).glob("*/*.mo"))
        # Foreign place and language names would blur a language's own alphabet.
        if not path.is_symlink() and not path.name.startswith(("iso_3166-2", "iso_639-3"))
    ]
    found = {text for path in paths for text in catalogue_texts(path.read_bytes())}
    return [unicodedata.normalize("NFC", _MARKUP.sub("", text)) for text in sorted(found)]


def blend(*parts: tuple[float, Words]) -> Words:
    """The weighted sum of distributions, each normalised first."""
    blended: Words = defaultdict(float)
    for weight, words in parts:
        total = sum(words.values())
        for word, count in words.items():
            blended[word] += weight * count / total
    return blended


def _flattened(words: Words, power: float = 0.8) -> Words:
    """Damps the commonest words, which tell of their corpus more than of their language."""
    return {word: count**power for word, count in words.items()}


def _catalogue_words(cache_dir: Path, locale: str, run: re.Pattern[str]) -> Words:
    text = re.sub("[\u0591-\u05bd\u05bf\u05c1\u05c2\u064b-\u065f\u0640]", "", "\n".join(messages(cache_dir, locale)))
    return _flattened(dict(Counter(run.findall(fold(text)))))


def _to_traditional(seen: Words) -> dict[int, str]:
    """wordfreq's Chinese is simplified; the catalogues choose among the traditional forms of a character."""
    mapping = Path(wordfreq.__file__).parent / "data/_chinese_mapping.msgpack.gz"
    forms = defaultdict(list)
    for traditional, simplified in msgpack.unpackb(gzip.decompress(mapping.read_bytes()), strict_map_key=False).items():
        forms[simplified].append(chr(traditional))
    counts = Counter("".join(seen))
    return {
        ord(simplified): max([*sorted(others), simplified], key=lambda c: (bool(c.encode("big5", "ignore")), counts[c]))
        for simplified, others in forms.items()
    }


def _joined(words: Words, mean_length: float) -> Words:
    """Runs of words as a script without spaces would write them."""
    chance = random.Random(0)
    drawn = chance.choices(list(words), cum_weights=list(accumulate(words.values())), k=600_000)
    return dict(Counter("".join(word + " " * (chance.random() * mean_length < 1) for word in drawn).split()))


def _listed_words(language: Language, script: Script, run: re.Pattern[str], seen: Words) -> Words:
    # wordfreq folds ß to ss and ς to σ.
    spellings = {word.casefold(): word for word in sorted(seen, key=seen.__getitem__)}
    traditional = _to_traditional(seen) if language.name == "Traditional Chinese" else {}
    words: Words = defaultdict(float)
    # Names and literary text use many ideographs that only the long lists have.
    for token, frequency in wordfreq.get_frequency_dict(
        language.wordlist, "small" if script.spaced else "best"
    ).items():
        for word in run.findall(fold(token)):
            words[re.sub("σ$", "ς", spellings.get(word, word)).translate(traditional)] += frequency
    if script.spaced:
        return _flattened(words)
    return _joined(_flattened(words), 1.6) if language.name == "Korean" else _joined(_flattened(words, 0.65), 5)


def _respelt(words: Words, old: str, new: str) -> Words:
    table = str.maketrans(old, new)
    return {word.translate(table): count for word, count in words.items()}


def words_of(cache_dir: Path, script: Script, language: Language) -> Words:
    """How often each run of letters occurs in a language, in lower case."""
    run = re.compile(f"[{script.letters}]+")
    locales = [_catalogue_words(cache_dir, locale, run) for locale in language.locales.split()]
    words = blend(*((1 if language.flat or rank == 0 else 0.4, found) for rank, found in enumerate(locales)))
    if language.wordlist:
        words = blend((0.3, words), (0.7, _listed_words(language, script, run, words)))
    match language.name:
        case "Turkish":
            capitalised = {"İ" + word[1:]: count for word, count in words.items() if word[0] == "i"}
            return blend((0.97, words), (0.01, capitalised), (0.02, _respelt(words, "iı", "İi")))
        case "Greek":  # Capitals drop their accents.
            return blend((0.96, words), (0.04, _respelt(words, "άέήίόύώς", "αεηιουωσ")))
        case "Persian":  # windows-1256 has no Persian yeh.
            return blend((0.6, words), (0.25, _respelt(words, "ی", "ي")), (0.15, _respelt(words, "یک", "يك")))
        case "Urdu":
            return blend((0.7, words), (0.3, _respelt(words, "ی", "ي")))
        case "Hebrew in visual order":
            return {word[::-1]: count for word, count in words.items()}
    return words
