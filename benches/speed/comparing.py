#!/usr/bin/env python3
"""Runs `mojiscope diff` beside `cmp` on two large inputs, checks the differences, and prints a Markdown table.

    cargo build --release && benches/speed/comparing.py [--size MIB]

The inputs differ in three places, the first of them by an insertion. cmp gets two equal
files, since it stops at the first difference. The exit status is 1 if an output is wrong.
"""

import argparse
import json
import random
import sys
import tempfile
from pathlib import Path

import inputs
from inputs import MIB
from measure import MOJISCOPE, cost, cost_and_peak, print_header, print_row

ROUNDS = 3
PLANTED = ["\u200b", "one more line\n", "\u00ad"]
CAUSES = ["invisible", "content", "invisible"]


def write_planted(path: Path, text: str, encoding: str, copies: int) -> None:
    piece = text.encode(encoding)
    with path.open("wb") as file:
        for copy in range(copies):
            third, rest = divmod(copy, copies // 3)
            file.write(PLANTED[third].encode(encoding) if rest == 1 and third < 3 else b"")
            file.write(piece)


def compare(work: str, paths: list[Path], options: list[str], causes: list[str] | None) -> bool:
    first, second, twin, output = paths
    ours, theirs = [MOJISCOPE, "diff", "--json", *options, str(first), str(second)], ["cmp", str(first), str(twin)]
    spent, peak = cost_and_peak(ours, output)
    found = [json.loads(line)["cause"] for line in output.read_text().splitlines()]
    is_right = spent.status == 1 and causes in (None, found)
    our_time, their_time = (min(cost(command).seconds for _ in range(ROUNDS)) for command in (ours, theirs))
    ratio = f"**{our_time / their_time:.1f}×**" + ("" if is_right else " WRONG OUTPUT")
    print_row([work, f"{our_time:.2f}", f"{their_time:.2f}", ratio, f"{peak:.0f}"])
    return is_right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--size", type=int, default=1024, metavar="MIB")
    size = parser.parse_args().size * MIB
    print_header("Inputs", "Our seconds", "cmp's", "Time against cmp", "Our peak MiB")
    all_right = True
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("a", "b", "twin", "output")]
        text = inputs.mixed()
        for own, other in [("utf-8", "utf-8"), ("utf-16le", "utf-16le"), ("gb18030", "gb18030"), ("utf-8", "utf-16le")]:
            copies = inputs.write_repeated(paths[0], text.encode(own), size)
            inputs.write_repeated(paths[2], text.encode(own), size)
            write_planted(paths[1], text, other, copies)
            work = f"both {own}" if own == other else f"{own} against {other}"
            all_right &= compare(work, paths, ["-e", f"{own},{other}"], ["encoding"] * (own != other) + CAUSES)
        with paths[1].open("wb") as file:
            for _ in range(size // MIB):
                file.write(random.randbytes(MIB))
        all_right &= compare("nothing in common", paths, [], None)
    return 0 if all_right else 1


if __name__ == "__main__":
    sys.exit(main())
