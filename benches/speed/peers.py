#!/usr/bin/env python3
"""Runs mojiscope beside each specialist tool, checks both outputs, and prints a Markdown table.

    cargo build --release && benches/speed/peers.py [ROW...]

It needs GNU time, xxd, hexyl, isutf8, iconv, uconv, ftfy and grep. A row whose peer is missing is left out.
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
    is_right: Callable[["Row", Trial], bool]
    goal: float | None = None


def mixed() -> bytes:
    return inputs.mixed().encode()


def dumps_every_byte(_: Row, trial: Trial) -> bool:
    """Each row's hex is the bytes at its offset, and the rows leave none out."""
    data = trial.piece * trial.copies
    rows = re.sub(rb"\x1b\[[0-9;]*m", b"", trial.ours).replace(b" ", b"").upper().splitlines()
    wanted = [b"%08X" % at + data[at : at + 16].hex().upper().encode() for at in range(0, len(data), 16)]
    return len(rows) >= len(wanted) and all(map(bytes.startswith, rows, wanted)) and len(trial.theirs) > 2 * len(data)


def finds_a_planted_fault(row: Row, trial: Trial) -> bool:
    """Both passed the sound text. A bad byte at its very end must not get past either."""
    with trial.path.open("ab") as file:
        file.write(b"\xff")
    ours = subprocess.run([*words(row.ours, trial.path), "--json"], capture_output=True, check=False)
    faults = [found for found in map(json.loads, ours.stdout.splitlines()) if found["severity"] == "error"]
    is_found = [fault["offset"] for fault in faults] == [len(trial.piece) * trial.copies]
    return is_found and cost(words(row.theirs, trial.path)).status == 1


def restores_the_text(_: Row, trial: Trial) -> bool:
    """At least as many lines come back as the peer brings back."""
    wanted = (trial.piece.decode().encode("cp1252") * trial.copies).split(b"\n")
    ours, theirs = (sum(map(bytes.__eq__, wanted, out.split(b"\n"))) for out in (trial.ours, trial.theirs))
    return ours >= theirs > len(wanted) / 2


def finds_the_same_offsets(_: Row, trial: Trial) -> bool:
    ours = [int(line.split()[0], 16) for line in trial.ours.splitlines()]
    return bool(ours) and ours == [int(line.split(b":")[0]) for line in trial.theirs.splitlines()]


def conversion(name: str, source: str, target: str, text: Callable[[], str], goal: float | None = None) -> Row:
    def is_right(_: Row, trial: Trial) -> bool:
        return trial.ours == trial.theirs == text().encode(target) * trial.copies

    ours, theirs = (f"{program} -f {source} -t {target} {{}}" for program in ("mojiscope convert", "uconv"))
    work = f"`convert` {source} to {target}"
    return Row(name, work, ours, theirs, lambda: text().encode(source), 128, is_right, goal)


def dump(name: str, work: str, colour: str, theirs: str, goal: float) -> Row:
    return Row(name, work, f"mojiscope dump --color {colour} {{}}", theirs, mixed, 16, dumps_every_byte, goal)


def check(name: str, work: str, options: str, theirs: str, mebibytes: int, goal: float) -> Row:
    return Row(name, work, f"mojiscope check {options} {{}}", theirs, mixed, mebibytes, finds_a_planted_fault, goal)


def central_european() -> str:
    return inputs.fitting("windows-1250", "pl", "cs", "hu")


def russian() -> str:
    return inputs.fitting("windows-1251", "ru")


def japanese() -> str:
    """Without the few characters on which the dialects of Shift_JIS differ."""
    return re.sub("[¥‾〜‖−¢£¬]", "", inputs.fitting("Shift_JIS", "ja"))


def garbled() -> bytes:
    return inputs.worth_garbling().encode().decode("cp1252").encode()


GREP = "grep --fixed-strings --only-matching --byte-offset godności {}"
ROWS = [
    dump("dump", "`dump`, no colour", "never", "xxd {}", 3),
    dump("dump-colour", "`dump`, colour", "always", "hexyl --color always --no-squeezing {}", 5),
    check("malformed", "`check --only malformed`", "--only malformed", "isutf8 {}", 256, 5),
    check("check", "`check`, every kind", "", "iconv -f utf-8 -t utf-8 {}", 64, 1),
    conversion("from-utf16", "UTF-16LE", "UTF-8", inputs.mixed, 3),
    conversion("from-1250", "windows-1250", "UTF-8", central_european, 4),
    conversion("from-sjis", "Shift_JIS", "UTF-8", japanese, 1.25),
    conversion("from-1251", "windows-1251", "UTF-8", russian),
    conversion("from-utf32", "UTF-32LE", "UTF-8", inputs.mixed),
    conversion("to-utf8", "UTF-8", "UTF-8", inputs.mixed),
    conversion("to-utf16", "UTF-8", "UTF-16LE", inputs.mixed),
    conversion("to-utf32", "UTF-8", "UTF-32LE", inputs.mixed),
    conversion("to-1250", "UTF-8", "windows-1250", central_european),
    conversion("to-sjis", "UTF-8", "Shift_JIS", japanese),
    Row("fix", "`fix`, all mojibake", "mojiscope fix {}", "ftfy {}", garbled, 2, restores_the_text, 30),
    Row("search", "`search`, literal", "mojiscope search godności {}", GREP, mixed, 256, finds_the_same_offsets, 1.5),
]


def run(row: Row, folder: Path) -> bool:
    piece, path, output = row.piece(), folder / "input", folder / "output"
    copies = inputs.write_repeated(path, piece, row.mebibytes * MIB)
    commands = [words(row.ours, path), words(row.theirs, path)]
    peer = commands[1][0]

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

    is_right = statuses == [0, 0] and row.is_right(row, Trial(piece, copies, path, *outputs))
    size = len(piece) * copies
    speeds = [f"{size / seconds / 1e6:,.{0 if size / seconds > 1e7 else 2}f}" for seconds in (ours, theirs)]
    ratio = f"**{theirs / ours:.1f}×**" + ("" if is_right else " WRONG OUTPUT")
    goal = f"{row.goal:g}×" if row.goal else ""
    print_row([row.work, f"{size / MIB:.0f}", peer, *speeds, ratio, goal, *(f"{peak:.1f}" for peak in peaks)])
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [row.name for row in ROWS]
    parser.add_argument("rows", nargs="*", metavar="ROW", default=names, help=", ".join(names))
    wanted = parser.parse_args().rows
    if unknown := set(wanted) - set(names):
        parser.error(f"no such row: {', '.join(sorted(unknown))}")

    print_header("Work", "Input MiB", "Peer", "Our MB/s", "Its MB/s", "Ratio", "Goal", "Our peak MiB", "Its peak MiB")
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
