#!/usr/bin/env python3
"""Writes lexicon.bin, which src/analysis/language/lexicon.rs reads. Run it after generate.py. See README.md.

The file is an XOR filter (Graf and Lemire, 2020) over the words that have a non-ASCII letter. The XOR of a word's three slots
is its fingerprint and its frequency level. The words themselves cannot be read from it.
"""

import argparse
import math
import re
import struct
import tempfile
from collections import Counter
from itertools import count
from pathlib import Path

import numpy as np
import wordfreq  # type: ignore[import-untyped,import-not-found,unused-ignore]
from sources import SCRIPTS, Language, Script, Words, catalogue_texts, fetch, fold, messages

HERE = Path(__file__).parent
RAREST = {"Latin": 23, "Cyrillic": 18.5, "Greek": 18, "Hebrew": 17, "Arabic": 16.5}
"""For each script, the cost in bits of the rarest word that is kept. Latin needs the most words, because one wrong letter is
often all the damage there is."""
LEVELS, LOWEST_BITS, BITS_PER_LEVEL = 8, 7, 2.4
LONGEST_WORD = 15
OWN_LETTER_SHARE = 2e-5
"""A letter belongs to a language if it makes up this share of the language's catalogues."""
PLACE_NAME_FREQUENCY = 2**-21
SHORT_WORD_FREQUENCY = 2**-16
SLOTS_PER_WORD = 1.23
MULTIPLIER = 0x9E3779B97F4A7C15


def frequencies(cache_dir: Path, script: Script, language: Language) -> Words:
    """Gives the share of each word in a language. Words with a foreign letter are left out, because many are mojibake."""
    run = re.compile(f"[{script.letters}]+")
    words: Words = {}
    letters: set[str] = set()
    for locale in language.locales.split():
        counts = Counter(run.findall(fold("\n".join(messages(cache_dir, locale)).replace("İ", "i"))))
        total = counts.total()
        uses = Counter("".join(counts.elements()))
        letters |= {letter for letter, times in uses.items() if times > OWN_LETTER_SHARE * uses.total() + 4}
        # Software messages are a narrow sample, so their frequencies are discounted.
        words |= {word: max(words.get(word, 0), times / (4 * total + 200_000)) for word, times in counts.items()}
    if language.wordlist:
        # wordfreq folds ß to ss and ς to σ.
        spellings = {word.casefold(): word for word in sorted(words, key=words.__getitem__) if "ß" in word}
        for token, frequency in wordfreq.get_frequency_dict(language.wordlist, "best").items():
            if frequency >= 2 ** -RAREST[script.name] and not token.isascii() or token in spellings:
                for word in run.findall(fold(re.sub("σ$", "ς", spellings.get(token, token)))):
                    words[word] = max(words.get(word, 0), frequency)
    return {word: share for word, share in words.items() if letters.issuperset(word)}


def all_words(cache_dir: Path) -> Words:
    """Gives the highest share that each word has in any language."""
    words: Words = {}
    for script in (script for script in SCRIPTS if script.name in RAREST):
        for language in (language for language in script.languages if "visual" not in language.name):
            for word, share in frequencies(cache_dir, script, language).items():
                if share >= max(words.get(word, 0), 2 ** -RAREST[script.name]):
                    words[word] = share
    # The originals in these catalogues are the regions and languages of the world, in their own spelling.
    for path in sorted((cache_dir / "iso-codes/usr/share/locale/fr").glob("*/iso_*-[23].mo")):
        names = "\n".join(catalogue_texts(path.read_bytes(), translated=False)).replace("İ", "i")
        for word in re.findall(f"[{SCRIPTS[0].letters}]{{4,}}", fold(names)):
            words.setdefault(word, PLACE_NAME_FREQUENCY)
    # A Turkish word that starts a sentence or is in capitals has İ, which the statistics keep apart from i.
    turkish = wordfreq.get_frequency_dict("tr", "best")
    words |= {f"İ{fold(word[1:])}": share / 8 for word, share in turkish.items() if word[0] == "i" and word.isalpha()}
    capitals = {word: share for word, share in turkish.items() if share > SHORT_WORD_FREQUENCY / 4 and word.isalpha()}
    words |= {fold(word.replace("i", "İ").upper()): share / 16 for word, share in capitals.items() if "i" in word}
    # Rare words of one or two letters are mostly fragments of mojibake.
    fitting = ((word, share) for word, share in words.items() if len(word) > 2 or share > SHORT_WORD_FREQUENCY)
    return {word: share for word, share in fitting if not word.isascii() and len(word) <= LONGEST_WORD}


def keys(words: Words) -> dict[int, int]:
    """Gives the key of each word, which is a hash of its letters' symbols, and the word's level."""
    blocks = np.fromfile(HERE / "blocks.bin", "<u2")
    characters = np.fromfile(HERE / "characters.bin", "<u4")
    symbols = {c: int(characters[int(blocks[ord(c) // 64]) * 64 + ord(c) % 64]) & 0x3FFF for c in set("".join(words))}
    levels = {}
    for word, share in sorted(words.items(), key=lambda item: (item[1], item[0])):
        key = 0
        for letter in word:
            key = (key + symbols[letter]) * MULTIPLIER % 2**64
        levels[key] = min(LEVELS - 1, max(0, round((-math.log2(share) - LOWEST_BITS) / BITS_PER_LEVEL)))
    return levels


def xor_filter(levels: dict[int, int], seed: int) -> bytes | None:
    """Builds the filter by peeling: a slot that only one word uses can be set last. Fails for a few seeds."""
    third = int(len(levels) * SLOTS_PER_WORD / 3) + 32
    slots_of, values = [], []
    for key, level in levels.items():
        mixed = ((key ^ key >> 32) + seed) * MULTIPLIER % 2**64
        mixed = (mixed ^ mixed >> 29) * MULTIPLIER % 2**64
        parts = [(mixed << turn | mixed >> 64 - turn) >> 32 & 0xFFFFFFFF for turn in (0, 21, 42)]
        slots_of.append([index * third + (part * third >> 32) for index, part in enumerate(parts)])
        values.append((key >> 48) ^ level)
    uses, users = [0] * (3 * third), [0] * (3 * third)
    for word, slots in enumerate(slots_of):
        for slot in slots:
            uses[slot] += 1
            users[slot] ^= word
    free = [slot for slot, times in enumerate(uses) if times == 1]
    peeled = []
    while free:
        if uses[own := free.pop()] == 1:
            peeled.append((word := users[own], own))
            for slot in slots_of[word]:
                uses[slot] -= 1
                users[slot] ^= word
                free += [slot] * (uses[slot] == 1)
    if len(peeled) < len(levels):
        return None
    table = [0] * (3 * third)
    for word, own in reversed(peeled):
        first, second, last = slots_of[word]
        table[own] = values[word] ^ table[first] ^ table[second] ^ table[last]
    return struct.pack(f"<{len(table) + 1}H", seed, *table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir()) / "mojiscope-catalogues")
    cache_dir = parser.parse_args().cache
    fetch(cache_dir)
    levels = keys(all_words(cache_dir))
    content = next(filter(None, (xor_filter(levels, seed) for seed in count())))
    (HERE / "lexicon.bin").write_bytes(content)
    print(f"{len(content):9,} lexicon.bin, with {len(levels):,} words")


if __name__ == "__main__":
    main()
