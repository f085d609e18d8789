#!/usr/bin/env python3
"""Runs every command on each hard input at one size and at ten times that size, and prints a Markdown table.

    cargo build --release && benches/speed/growth.py [--size MIB] [--input NAME...] [--command NAME...]

A cell has the ratio of the processor times, and the two peaks of memory in MiB. It is bold
if time or memory grew too much, and the exit status is then 1. It needs GNU time. $MOJISCOPE names another binary.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import inputs
from inputs import MIB
from measure import cost_and_peak, print_header, print_row, words

FACTOR = 10
TIME_NOISE = 1.5
"""How far past tenfold the time may be before that counts as growth."""
MEMORY_NOISE_MIB = 4
ATTEMPTS = 3
FAR = (1 << 32) + 16


@dataclass(frozen=True)
class Hard:
    name: str
    encoding: str
    piece: Callable[[], bytes]
    head: bytes = b""


def layered_mojibake() -> bytes:
    text = "Zażółć gęślą jaźń, déjà vu\n"
    for _ in range(8):
        text = text.encode().decode("latin-1")
    return text.encode()


HARD_INPUTS = [
    Hard("one-line", "utf-8", lambda: " ".join(inputs.mixed().split("\n")[::8]).encode()),
    Hard("malformed", "utf-8", lambda: b"\xff\x80\xc0\xf5"),
    Hard("marks", "utf-8", lambda: "\u0301\u0323\u0308".encode(), b"e"),
    Hard("no-anchor", "euc-jp", lambda: b"\xa4", b"x"),
    Hard("escapes", "iso-2022-jp", lambda: b"\x1b$B\x1b(B", b"a"),
    Hard("layers", "utf-8", layered_mojibake),
    Hard("random", "shift_jis", lambda: random.Random(0).randbytes(1 << 16)),
]
COMMANDS = {
    "dump": "dump -e ENC {}",
    "dump-end": "dump -e ENC --json -s -16 {}",
    "convert": "convert -f ENC -t windows-1252 --on-error replace {}",
    "search": "search -e ENC --count i:ab {}",
    "detect": "detect {}",
    "check": "check -e ENC {}",
    "fix": "fix -e ENC {}",
    "regex": "search -e ENC --count --regex a[^b]{0,9}c+ {}",
    "strings": "strings {}",
    "diff": "diff -e ENC {} {twin}",
}


def write_twin(path: Path, piece: bytes, size: int, head: bytes) -> None:
    """The input for `diff` to compare with: one byte in 4 KiB differs."""
    block = bytearray(piece * (1 + 4096 // len(piece)))
    block[::4096] = b"?" * len(block[::4096])
    inputs.write_repeated(path.with_suffix(".twin"), bytes(block), size, head)


def cell(command: str, small: Path, large: Path, timeout: float) -> tuple[str, bool]:
    """A time that seems to grow is measured again, since noise only ever adds to it."""
    least = [float("inf")] * 2
    for _ in range(ATTEMPTS):
        runs = [cost_and_peak(words(command, path), timeout=timeout) for path in (small, large)]
        if failed := [cost.status for cost, _ in runs if cost.status not in (0, 1)]:
            return f"**{'timed out' if failed[0] < 0 else f'exit {failed[0]}'}**", False
        least = [min(before, cost.cpu_seconds) for before, (cost, _) in zip(least, runs, strict=True)]
        ratio = least[1] / least[0]
        allowed = TIME_NOISE * large.stat().st_size / small.stat().st_size
        if ratio <= allowed:
            break
    small_peak, large_peak = (peak for _, peak in runs)
    text = f"{ratio:.1f}×, {small_peak:.0f}→{large_peak:.0f}"
    holds = ratio <= allowed and large_peak <= small_peak + MEMORY_NOISE_MIB
    return text if holds else f"**{text}**", holds


def far_offsets_are_right(folder: Path) -> bool:
    """On a sparse file, whose only text is past 4 GiB."""
    path = folder / "sparse"
    with path.open("wb") as file:
        file.seek(FAR)
        file.write("ą".encode() + b"\xff")
    print()
    print_header("Past 4 GiB", "Names the right offset")
    all_right = True
    for command, offset in [
        (f"dump -e utf-8 --json -s {FAR}", FAR),
        ("convert -f utf-8 -t utf-8 -o /dev/null", FAR + 2),
        ("search -e utf-8 --json ą", FAR),
        ("check -e utf-8 --only malformed --json", FAR + 2),
    ]:
        done = subprocess.run(words(f"mojiscope {command} {{}}", path), capture_output=True, check=False)
        is_right = str(offset).encode() in done.stdout + done.stderr
        print_row([f"`{command}`", "yes" if is_right else "**no**"])
        all_right &= is_right
    return all_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [*(hard.name for hard in HARD_INPUTS), "far"]
    parser.add_argument("--size", type=float, default=2, metavar="MIB", help="of the small input (default: 2)")
    parser.add_argument("--input", nargs="+", choices=names, default=names)
    parser.add_argument("--command", nargs="+", choices=list(COMMANDS), default=list(COMMANDS))
    args = parser.parse_args()

    print_header("Input", *args.command)
    all_hold = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        small, large = folder / "small", folder / "large"
        for hard in (hard for hard in HARD_INPUTS if hard.name in args.input):
            piece = hard.piece()
            copies = inputs.write_repeated(small, piece, int(args.size * MIB), hard.head)
            inputs.write_repeated(large, piece, FACTOR * copies * len(piece), hard.head)
            for path, times in (small, copies), (large, FACTOR * copies):
                write_twin(path, piece, times * len(piece), hard.head)
            commands = (f"mojiscope {COMMANDS[name].replace('ENC', hard.encoding)}" for name in args.command)
            cells = [cell(command, small, large, timeout=10 + 20 * args.size) for command in commands]
            print_row([hard.name, *(text for text, _ in cells)])
            all_hold &= all(holds for _, holds in cells)
        if "far" in args.input:
            all_hold &= far_offsets_are_right(folder)
    return 0 if all_hold else 1


if __name__ == "__main__":
    sys.exit(main())
