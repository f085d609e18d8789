#!/usr/bin/env python3
"""Runs mojiscope beside each specialist tool, checks both outputs, and prints a Markdown table.

    cargo build --release && benches/speed/peers.py [ROW...]

It needs GNU time, xxd, hexyl, isutf8, iconv, uconv, grep, ripgrep, stringsext, and from PyPI ftfy and plsfix. A row whose peer is missing is left out.
$MOJISCOPE names another binary. The exit status is 1 if an output is wrong.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import MIB
from measure import cost, cost_and_peak, print_header, print_row, words

ROUNDS = 7
SECONDS_FOR_ROUNDS = 5
"""A slow row stops early, after two rounds at least."""


@dataclass(frozen=True)
class Trial:
    """An input of `copies` times `piece`, and what the two programs wrote."""

    piece: bytes
    copies: int
    path: Path
    ours: bytes
    theirs: bytes


@dataclass(frozen=True)
class Row:
    name: str
    work: str
    ours: str
    theirs: str
    piece: Callable[[], bytes]
    mebibytes: int
    """With 0, the piece is taken once."""
    is_right: Callable[["Row", Trial], bool]


def mixed() -> bytes:
    return inputs.mixed().encode()


def dumps_every_byte(_: Row, trial: Trial) -> bool:
    """Each row's hex is the bytes at its offset, and the rows leave none out."""
    data = trial.piece * trial.copies
    rows = re.sub(rb"\x1b\[[0-9;]*m", b"", trial.ours).replace(b" ", b"").upper().splitlines()
    wanted = [b"%08X" % at + data[at : at + 16].hex().upper().encode() for at in range(0, len(data), 16)]
    return len(rows) >= len(wanted) and all(map(bytes.startswith, rows, wanted)) and len(trial.theirs) > 2 * len(data)


def finds_a_planted_fault(row: Row, trial: Trial) -> bool:
    """A bad byte at the very end must not get past either."""
    with trial.path.open("ab") as file:
        file.write(b"\xff")
    ours = subprocess.run([*words(row.ours, trial.path), "--json"], capture_output=True, check=False)
    faults = [found for found in map(json.loads, ours.stdout.splitlines()) if found["severity"] == "error"]
    is_found = [it["offset"] for it in faults if it["kind"] == "malformed"] == [len(trial.piece) * trial.copies]
    return is_found and cost(words(row.theirs, trial.path)).status == 1


def restores_the_text(_: Row, trial: Trial) -> bool:
    """At least as many lines come back as the peer brings back."""
    wanted = (trial.piece.decode().encode("cp1252") * trial.copies).split(b"\n")
    ours, theirs = (sum(map(bytes.__eq__, wanted, out.split(b"\n"))) for out in (trial.ours, trial.theirs))
    return ours >= theirs > len(wanted) / 2


def finds_the_same_offsets(_: Row, trial: Trial) -> bool:
    ours = [int(line.split()[0], 16) for line in trial.ours.splitlines()]
    return bool(ours) and ours == [int(line.split(b":")[0]) for line in trial.theirs.splitlines()]


def conversion(name: str, source: str, target: str, text: Callable[[], str]) -> Row:
    def is_right(_: Row, trial: Trial) -> bool:
        return trial.ours == trial.theirs == text().encode(target) * trial.copies

    ours, theirs = (f"{program} -f {source} -t {target} {{}}" for program in ("mojiscope convert", "uconv"))
    work = f"`convert` {source} to {target}"
    return Row(name, work, ours, theirs, lambda: text().encode(source), 128, is_right)


def dump(name: str, work: str, colour: str, theirs: str) -> Row:
    return Row(name, work, f"mojiscope dump --color {colour} {{}}", theirs, mixed, 16, dumps_every_byte)


def prose() -> bytes:
    return inputs.prose().encode()


def prose_with_one_fault() -> bytes:
    """Once a chain is proved, every line that it could have produced must be examined."""
    return "Plik nie został zapisany, ponieważ wystąpił błąd.\n".encode("cp1250").decode("cp1252").encode() + prose()


def keeps_the_text(_: Row, trial: Trial) -> bool:
    """But for the few lines that came damaged from their source."""
    lines = trial.piece.split(b"\n")
    return sum(map(bytes.__ne__, lines, trial.ours.split(b"\n"))) < len(lines) / 1000 and bool(trial.theirs)


def counts_the_same(_: Row, trial: Trial) -> bool:
    return int(trial.ours) == int(trial.theirs) > 0


def lists_strings(_: Row, trial: Trial) -> bool:
    return all(b"GLIBC_2" in output for output in (trial.ours, trial.theirs))


def programs() -> bytes:
    """Of this system, with their translations."""
    paths = sorted(Path("/usr/bin").glob("[a-g]*")) + sorted(Path("/usr/share/locale").glob("*/*/[a-c]*.mo"))
    return b"".join(path.read_bytes()[:MIB] for path in paths if path.is_file() and not path.is_symlink())


def search(name: str, pattern: str, theirs: str) -> Row:
    ours, theirs = f"mojiscope search --count {pattern} {{}}", f"rg --count-matches {theirs} {{}}"
    return Row(name, f"`search {pattern}`", ours, theirs, mixed, 256, counts_the_same)


def central_european() -> str:
    return inputs.fitting("windows-1250", "pl", "cs", "hu")


def russian() -> str:
    return inputs.fitting("windows-1251", "ru")


def japanese() -> str:
    """Without the few characters on which the dialects of Shift_JIS differ."""
    return re.sub("[¥‾〜‖−¢£¬]", "", inputs.fitting("Shift_JIS", "ja"))


def garbled() -> bytes:
    return inputs.worth_garbling().encode().decode("cp1252").encode()


def six_languages() -> bytes:
    return inputs.short_lines("de", "fr", "pl", "cs", "ru", "zh_CN").encode()


def misread(name: str, work: str, theirs: str, text: Callable[[], str], written: str) -> Row:
    """`fix` on a text that was written in one encoding and read as Latin-1."""

    def is_right(_: Row, trial: Trial) -> bool:
        wanted = text().encode().split(b"\n")
        return sum(map(bytes.__eq__, wanted, trial.ours.split(b"\n"))) > 0.98 * len(wanted) and bool(trial.theirs)

    return Row(
        name, work, "mojiscope fix {}", theirs, lambda: text().encode(written).decode("latin-1").encode(), 0, is_right
    )


def polish() -> str:
    return inputs.short_lines("pl").encode("iso8859-2", "ignore").decode("iso8859-2")


GREP = "grep --fixed-strings --only-matching --byte-offset godności {}"
VALIDATE = "mojiscope check --only malformed {}"
ICONV = "iconv -f utf-8 -t utf-8 {}"
PLSFIX = f"{sys.executable} {Path(__file__).with_name('with_plsfix.py')} {{}}"
STRINGSEXT = "stringsext -e utf-8 -e utf-16le -e utf-16be -e windows-1252 -- {}"
ROWS = [
    dump("dump", "`dump`, no colour", "never", "xxd {}"),
    dump("dump-colour", "`dump`, colour", "always", "hexyl --color always --no-squeezing {}"),
    Row("malformed", "`check --only malformed`", VALIDATE, "isutf8 {}", mixed, 256, finds_a_planted_fault),
    Row("check", "`check`, every kind", "mojiscope check {}", ICONV, prose, 0, finds_a_planted_fault),
    conversion("from-utf16", "UTF-16LE", "UTF-8", inputs.mixed),
    conversion("from-1250", "windows-1250", "UTF-8", central_european),
    conversion("from-sjis", "Shift_JIS", "UTF-8", japanese),
    conversion("from-1251", "windows-1251", "UTF-8", russian),
    conversion("from-utf32", "UTF-32LE", "UTF-8", inputs.mixed),
    conversion("to-utf8", "UTF-8", "UTF-8", inputs.mixed),
    conversion("to-utf16", "UTF-8", "UTF-16LE", inputs.mixed),
    conversion("to-utf32", "UTF-8", "UTF-32LE", inputs.mixed),
    conversion("to-1250", "UTF-8", "windows-1250", central_european),
    conversion("to-sjis", "UTF-8", "Shift_JIS", japanese),
    Row("fix-sound", "`fix`, undamaged prose", "mojiscope fix {}", PLSFIX, prose, 0, keeps_the_text),
    Row(
        "fix-one",
        "`fix`, the same with one garbled line",
        "mojiscope fix {}",
        PLSFIX,
        prose_with_one_fault,
        0,
        keeps_the_text,
    ),
    Row("fix", "`fix`, all mojibake", "mojiscope fix {}", PLSFIX, garbled, 0, restores_the_text),
    Row("fix-ftfy", "`fix`, all mojibake", "mojiscope fix {}", "ftfy {}", garbled, 0, restores_the_text),
    Row("check-short", "`check`, short lines", "mojiscope check {}", ICONV, six_languages, 0, finds_a_planted_fault),
    Row("fix-short", "`fix`, short undamaged lines", "mojiscope fix {}", PLSFIX, six_languages, 0, keeps_the_text),
    misread("fix-latin1", "`fix`, the same read as Latin-1", PLSFIX, lambda: six_languages().decode(), "utf-8"),
    misread("fix-polish", "`fix`, ISO-8859-2 read as Latin-1", "ftfy {}", polish, "iso8859-2"),
    Row("search", "`search`, literal", "mojiscope search godności {}", GREP, mixed, 256, finds_the_same_offsets),
    search("search-case", "i:godności", "--ignore-case godności"),
    search("search-class", "is:Greek", r"'\p{Greek}'"),
    Row("strings", "`strings`, programs", "mojiscope strings {}", STRINGSEXT, programs, 0, lists_strings),
]


def run(row: Row, folder: Path) -> bool:
    piece, path, output = row.piece(), folder / "input", folder / "output"
    copies = inputs.write_repeated(path, piece, row.mebibytes * MIB)
    commands = [words(row.ours, path), words(row.theirs, path)]
    peer = "plsfix" if row.theirs == PLSFIX else commands[1][0]

    outputs, peaks, statuses = [], [], []
    for command in commands:
        first, peak = cost_and_peak(command, output)
        outputs.append(output.read_bytes())
        output.unlink()
        peaks.append(peak)
        statuses.append(first.status)

    # grep stops at its first match when it sees that the output is thrown away.
    sink = output if peer == "grep" else Path("/dev/null")
    rounds: list[list[float]] = []
    while len(rounds) < 2 or len(rounds) < ROUNDS and sum(map(sum, rounds)) < SECONDS_FOR_ROUNDS:
        rounds.append([cost(command, sink).seconds for command in commands])
    ours, theirs = map(min, zip(*rounds, strict=True))

    is_right = statuses[0] in (0, 1) and statuses[1] == 0 and row.is_right(row, Trial(piece, copies, path, *outputs))
    size = len(piece) * copies
    speeds = [f"{size / seconds / 1e6:,.{0 if size / seconds > 1e7 else 2}f}" for seconds in (ours, theirs)]
    ratio = f"**{theirs / ours:.1f}×**" + ("" if is_right else " WRONG OUTPUT")
    print_row([row.work, f"{size / MIB:.0f}", peer, *speeds, ratio, *(f"{peak:.1f}" for peak in peaks)])
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [row.name for row in ROWS]
    parser.add_argument("rows", nargs="*", metavar="ROW", default=names, help=", ".join(names))
    wanted = parser.parse_args().rows
    if unknown := set(wanted) - set(names):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    print_header("Work", "Input MiB", "Peer", "Our MB/s", "Its MB/s", "Ratio", "Our peak MiB", "Its peak MiB")
    all_right = True
    for row in (row for row in ROWS if row.name in wanted):
        if not shutil.which(peer := row.theirs.split()[0]):
            print(f"{row.name}: {peer} is not installed", file=sys.stderr)
            continue
        with tempfile.TemporaryDirectory() as folder:
            all_right &= run(row, Path(folder))
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
