#!/usr/bin/env python3
"""Counts how many known texts `mojiscope strings`, GNU strings and stringsext list exactly, and how much else they list.

Prints the tables of docs/accuracy.md. Needs gettext and binutils; a peer that is missing is left out. The real files
are the system's message catalogues, and whatever Windows programs and libraries are named with --windows.
"""

import argparse
import io
import json
import random
import re
import shutil
import struct
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import corpus

MIB = 1 << 20
LOCALES = Path("/usr/share/locale")
USUAL = "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859-2 koi8-r cp866 cp850 mac-roman"
EAST_ASIAN = "cp932 euc-jp gbk cp950 cp949"
CATALOGUES = {
    "de": "ISO-8859-1", "pl": "ISO-8859-2", "cs": "CP1250", "ru": "KOI8-R", "uk": "CP1251", "el": "ISO-8859-7",
    "tr": "ISO-8859-9", "ja": "EUC-JP", "zh_CN": "GBK", "zh_TW": "BIG5", "ko": "EUC-KR",
}  # fmt: skip


@dataclass(frozen=True)
class Sample:
    """A file, the texts that are known to be in it, and the encoding that the peers are told."""

    data: bytes
    texts: list[str]
    encoding: str


Lister = Callable[[Path, str], list[str]]


def output(*command: str | Path, encoding: str = "utf-8") -> list[str]:
    lines = subprocess.run(command, capture_output=True, check=True).stdout.split(b"\n")[:-1]
    return [line.decode(encoding, "replace") for line in lines]


def listers(program: str) -> dict[str, Lister]:
    def ours(path: Path, _: str) -> list[str]:
        return [json.loads(line)["text"] for line in output(program, "strings", "--json", path)]

    def gnu(path: Path, encoding: str) -> list[str]:
        """It prints 8-bit text as it is, so that is decoded for it."""
        width = {"utf-16le": "l", "utf-16be": "b"}.get(encoding, "S")
        return output("strings", "-e", width, path, encoding=encoding if width == "S" and encoding else "utf-8")

    def stringsext(path: Path, encoding: str) -> list[str]:
        labels = {"cp874": "windows-874", "cp932": "shift_jis", "cp950": "big5", "cp949": "euc-kr", "mac-roman": "mac"}
        label = labels.get(encoding, encoding) if encoding not in ("cp850", "cp037") else "ascii"
        # Its own name for all scripts leaves out those of East Asia.
        return output("stringsext", "-c", "-q", "4000", "-u", "0x" + "f" * 16, "-e", label, "--", path)

    peers: dict[str, Lister] = {"strings": gnu, "stringsext": stringsext}
    return {"mojiscope": ours} | {name: lister for name, lister in peers.items() if shutil.which(name)}


def planted(encodings: str, cut: Callable[[str], str], closer: bytes, seed: str) -> Iterator[Sample]:
    """Each text has a file's worth of noise to itself, so that no other lends it evidence."""
    chance = random.Random(seed)
    for encoding in encodings.split():
        is_unicode = encoding.startswith("utf")
        codes = [it.code for it in corpus.LANGUAGES if is_unicode or encoding in it.encodings]
        pool = [text for code in codes for text in corpus.sentences(code)]
        if encoding == "cp037":
            pool = [line[:120].strip() for line in corpus.documents("en")[0] if len(line) > 20]
        for text in corpus.sample(pool, 600 // len(encodings.split()), seed):
            if written := corpus.encode(cut(text), encoding):
                before, after = (chance.randbytes(2000 + chance.randrange(2)) for _ in "ab")
                yield Sample(before + closer + written + closer + after, [written.decode(encoding)], encoding)


def short(text: str) -> str:
    """Its first words, of up to 12 characters; or 4 to 6 ideographs."""
    words = re.match(r"\S.{2,10}\S(?= )", text)
    return words[0] if words and max(words[0]) < "\u2e80" else text[: 4 + len(text) % 3].strip().ljust(4, ".")


def lines_of(texts: Iterator[str]) -> list[str]:
    return list(
        {line: 0 for text in texts for line in re.split("[\r\n]", text) if len(line) >= 4 and line.isprintable()}
    )


def catalogues() -> Iterator[Sample]:
    for locale, encoding in CATALOGUES.items():
        for path in sorted((LOCALES / locale / "LC_MESSAGES").glob("[a-h]*.mo"))[:6]:
            script = f'msgunfmt "$0" | msgconv -t {encoding} | msgfmt -o - -'
            if data := subprocess.run(["sh", "-c", script, path], capture_output=True, check=False).stdout:
                count, _, table = struct.unpack_from("<3I", data, 8)
                places = (struct.unpack_from("<2I", data, table + 8 * at) for at in range(1, count))
                messages = (data[start : start + size].decode(encoding, "replace") for size, start in places)
                texts = lines_of(form for message in messages for form in message.split("\0"))
                yield Sample(data, [text for text in texts if not text.isascii()], encoding.lower())


def string_tables(data: bytes) -> Iterator[str]:
    """Of the resources of a Windows program."""
    header = struct.unpack_from("<I", data, 0x3C)[0]
    count, optional_len = struct.unpack_from("<H12xH", data, header + 6)
    sections = [struct.unpack_from("<8s4xI4xI", data, header + 24 + optional_len + 40 * at) for at in range(count)]

    def leaves(root: int, directory: int, kind: int | None) -> Iterator[tuple[int, int]]:
        for at in range(sum(struct.unpack_from("<HH", data, root + directory + 12))):
            name, child = struct.unpack_from("<II", data, root + directory + 16 + 8 * at)
            if kind in (None, name):
                yield from (
                    leaves(root, child ^ 1 << 31, None)
                    if child >> 31
                    else [struct.unpack_from("<II", data, root + child)]
                )

    for _, address, root in (section for section in sections if section[0].startswith(b".rsrc")):
        for start, size in leaves(root, 0, 6):
            table = io.BytesIO(data[start - address + root :][:size])
            while prefix := table.read(2):
                yield table.read(2 * int.from_bytes(prefix, "little")).decode("utf-16le", "replace")


def archives(seed: str) -> Iterator[Sample]:
    """Names in a code page, as Windows writes them, between compressed data."""
    for code, encoding in [("ru", "cp866"), ("de", "cp850"), ("ja", "cp932"), ("zh_CN", "gbk"), ("ko", "cp949")]:
        sentences = corpus.sample(corpus.sentences(code), 40, seed)
        names = [written + b".txt" for text in sentences if (written := corpus.encode(text[:14].strip(), encoding))]
        made, stand_ins = io.BytesIO(), {f"{at:03}".ljust(len(name), "~"): name for at, name in enumerate(names)}
        with zipfile.ZipFile(made, "w", zipfile.ZIP_DEFLATED) as archive:
            for stand_in in stand_ins:
                archive.writestr(stand_in, stand_in[:3] + "".join(sentences))
        data = made.getvalue()
        for stand_in, name in stand_ins.items():
            data = data.replace(stand_in.encode(), name)
        yield Sample(data, [name.decode(encoding) for name in names], encoding)


def print_row(title: str, samples: list[Sample], tools: dict[str, Lister], path: Path, shows_misses: bool) -> None:
    cells, total = [], sum(len(sample.texts) for sample in samples)
    for name, lister in tools.items():
        exact = within = 0
        for sample in samples:
            path.write_bytes(sample.data)
            listed = lister(path, sample.encoding)
            known, joined = set(listed), "\n".join(listed)
            exact += sum(text in known for text in sample.texts)
            within += sum(text in known or text in joined for text in sample.texts)
            for text in (it for it in sample.texts if shows_misses and name == "mojiscope" and it not in known):
                print(f"  {sample.encoding}: {text!r}", listed if len(sample.texts) == 1 else "")
        cells.append(f"{exact / total:.1%}, {within / total:.1%}")
    print(f"| {title} | {total:,} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--mojiscope", default="target/release/mojiscope")
    parser.add_argument("--windows", nargs="*", type=Path, default=[], metavar="FILE")
    parser.add_argument("--seed", default="", help="draws other samples")
    parser.add_argument("--misses", metavar="ROW", help="list our misses in the rows that start so, and skip the rest")
    args = parser.parse_args()
    tools, seed, nul = listers(args.mojiscope), args.seed, bytes(2)
    every = f"utf-8 utf-16le utf-16be {USUAL} {EAST_ASIAN} cp037"
    programs = (path.read_bytes() for path in args.windows)
    rows: dict[str, Iterator[Sample]] = {
        "Sentences in UTF-8": planted("utf-8", str.strip, nul, seed),
        "Sentences in UTF-16": planted("utf-16le utf-16be", str.strip, nul, seed),
        "Sentences in code pages": planted(USUAL, str.strip, nul, seed),
        "Sentences in East Asian encodings": planted(EAST_ASIAN, str.strip, nul, seed),
        "Sentences in EBCDIC": planted("cp037", str.strip, nul, seed),
        "Sentences without NULs around them": planted(every, str.strip, b"", seed),
        "Short strings": planted(every, short, nul, seed),
        "Catalogues in legacy encodings": catalogues(),
        "Windows string tables": (Sample(data, lines_of(string_tables(data)), "utf-16le") for data in programs),
        "Names in zip archives": archives(seed),
    }
    tools = {"mojiscope": tools["mojiscope"]} if args.misses else tools
    print(f"| Text | Strings | {' | '.join(tools)} |\n|{' --- |' * (len(tools) + 2)}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "sample")
        for title, samples in rows.items():
            if title.startswith(args.misses or "") and (drawn := list(samples)):
                print_row(title, drawn, tools, path, bool(args.misses))
        path.write_bytes(random.Random(seed).randbytes(8 * MIB))
        counts = (
            f"{len(lister(path, 'utf-16le' if name == 'stringsext' else '')) / 8:,.1f}"
            for name, lister in tools.items()
        )
        print(f"| Strings listed in 1 MiB of noise | 0 | {' | '.join(counts)} |")


if __name__ == "__main__":
    main()
