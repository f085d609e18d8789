#!/usr/bin/env python3
"""Counts the harm that `fix` and `check` do on real files, beside ftfy. Prints the first table of docs/accuracy.md.

A file counts as sound unless labels.txt says otherwise. What counts against mojiscope is listed on standard error, to be
read and then mended or labelled. Needs `pip install ftfy`.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import corpus
import ftfy
import packages

from repair import print_header, print_row

LONGEST_LINE = 200
"""A longer line, as in a minified script, is cut into lines of this many characters."""
EXCERPT_LINES = 8
FILES_AT_ONCE = 400


@dataclass(frozen=True)
class Finding:
    path: str
    line: int
    kind: str
    is_error: bool
    text: str
    remedy: str | None
    """Only if `fix` applies it by default."""


@cache
def labels() -> dict[str, tuple[str, int]]:
    """For each file that is not sound, `damaged` or `quotes`, and how many spans `fix` gets wrong in it."""
    rows = Path(__file__).with_name("labels.txt").read_text("utf-8").splitlines()
    fields = (row.split(" ", 2) for row in rows if row and not row.startswith("#"))
    return {str(packages.CACHE / path): (label, int(wrong)) for label, wrong, path in fields}


def label(path: Path | str) -> str:
    return labels().get(str(path), ("sound", 0))[0]


def as_utf8(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except UnicodeDecodeError:
        return None


def findings(mojiscope: str, paths: Sequence[Path]) -> list[Finding]:
    """Those of the kinds that `fix` mends unasked. Their sure remedies are exactly what it writes."""
    kinds = "malformed,mojibake,mixed-encoding,misaligned,declaration,stray-bom,lost"

    def check(start: int) -> list[Finding]:
        command = [mojiscope, "check", "--json", "--only", kinds, *map(str, paths[start : start + FILES_AT_ONCE])]
        done = subprocess.run(command, capture_output=True, check=False)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr.decode())
        return [
            Finding(it["path"], it["line"], it["kind"], it["severity"] == "error", it["text"], remedy)
            for it in map(json.loads, done.stdout.splitlines())
            for remedy in [it.get("remedy") if it["sure"] and it["severity"] == "error" else None]
        ]

    with ThreadPoolExecutor(2) as pool:
        return [finding for found in pool.map(check, range(0, len(paths), FILES_AT_ONCE)) for finding in found]


def is_replaced(mojiscope: str, path: str) -> bool:
    """`fix -w` refuses a file that would lose bytes, or whose encoding is in doubt."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copy(path, folder))
        subprocess.run([mojiscope, "fix", "-w", copy], capture_output=True, check=False)
        return copy.read_bytes() != Path(path).read_bytes()


def ftfy_changes(text: str) -> bool:
    return any(ftfy.fix_encoding(line) != line for line in text.split("\n") if not line.isascii())


def ftfy_changes_file(path: Path) -> bool:
    return ftfy_changes(as_utf8(path) or "")


def lines_of(text: str) -> Iterator[str]:
    for line in re.split("\r\n|\r|\n", text.removeprefix("\ufeff")):
        yield from (line[at : at + LONGEST_LINE] for at in range(0, len(line), LONGEST_LINE))


def sound_parts(set_name: str, count: int, length: int) -> list[str]:
    """Distinct runs of `length` lines outside ASCII from sound files, spread over packages and files as evenly as can be."""
    ranked: dict[str, float] = {}
    for package in packages.listed(set_name):
        places: dict[str, int] = {}
        for path in packages.files(package):
            if label(path) == "sound" and not (text := as_utf8(path) or "").isascii():
                lines = list(lines_of(text))
                runs = dict.fromkeys("\n".join(lines[at : at + length]) for at in range(0, len(lines), length))
                parts = corpus.sample([run for run in runs if not run.isascii()], count // 20)
                places.update((part, place) for place, part in enumerate(parts) if part not in places)
        ranked.update((part, rank) for rank, part in enumerate(sorted(places, key=places.__getitem__)[: count // 20]))
    return sorted(ranked, key=ranked.__getitem__)[:count]


def changed_alone(mojiscope: str, parts: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, str(index)) for index in range(len(parts))]
        for path, part in zip(paths, parts, strict=True):
            path.write_bytes(f"{part}\n".encode())
        edits = {it.path: it for it in findings(mojiscope, paths) if it.remedy is not None}
    for edit in edits.values():
        part = parts[int(Path(edit.path).name)]
        print(f"changed alone: {edit.text!r} to {edit.remedy!r} in {part!r}", file=sys.stderr)
    return len(edits)


def tell_of_sound(verdict: str, by_file: dict[str, list[Finding]]) -> int:
    sound = [path for path in by_file if label(path) == "sound"]
    for path in sound:
        first = by_file[path][0]
        print(f"{verdict}: {path}:{first.line}: {first.kind} {first.text[:60]!r}", file=sys.stderr)
    return len(sound)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mojiscope", default="target/release/mojiscope")
    parser.add_argument("--set", choices=packages.SETS, default="report")
    parser.add_argument("--lines", type=int, default=200_000, help="sound lines to try alone")
    options = parser.parse_args()

    paths = [path for package in packages.listed(options.set) for path in packages.files(package)]
    size = sum(path.stat().st_size for path in paths)
    print(f"{len(packages.listed(options.set))} packages, {len(paths):,} files, {size / 1e6:,.0f} MB")
    changed, failed = defaultdict(list), defaultdict(list)
    for finding in findings(options.mojiscope, paths):
        if finding.remedy is not None:
            changed[finding.path].append(finding)
        if finding.is_error:
            failed[finding.path].append(finding)
    for refused in [path for path in changed if not is_replaced(options.mojiscope, path)]:
        del changed[refused]
    judged = {path: edits for path, edits in changed.items() if label(path) != "quotes"}
    spans = sum(map(len, judged.values()))
    wrong = sum(labels().get(path, ("sound", len(edits)))[1] for path, edits in judged.items())
    lines = sound_parts(options.set, options.lines, 1)
    excerpts = sound_parts(options.set, options.lines // 4, EXCERPT_LINES)
    with ProcessPoolExecutor(2) as pool:
        theirs = [
            path for path, hit in zip(paths, pool.map(ftfy_changes_file, paths, chunksize=64), strict=True) if hit
        ]
        their_lines, their_excerpts = (sum(pool.map(ftfy_changes, it, chunksize=512)) for it in (lines, excerpts))
    for path in (path for path in theirs if label(path) == "sound"):
        print(f"ftfy changed: {path}", file=sys.stderr)

    print_header("", "mojiscope", "ftfy")
    print_row("Sound files changed", tell_of_sound("changed", changed), sum(label(it) == "sound" for it in theirs))
    for name, title in ("quotes", "Files changed that quote damage on purpose"), ("damaged", "Damaged files changed"):
        print_row(title, *(sum(label(path) == name for path in each) for each in (changed, theirs)))
    print_row("Changed spans that are right", f"{1 - wrong / max(spans, 1):.1%} of {spans:,}", "")
    print_row(f"Sound lines changed, of {len(lines):,} alone", changed_alone(options.mojiscope, lines), their_lines)
    title = f"Sound excerpts of {EXCERPT_LINES} lines changed, of {len(excerpts):,}"
    print_row(title, changed_alone(options.mojiscope, excerpts), their_excerpts)
    print_row("Files that fail `check` and are sound", f"{tell_of_sound('failed', failed)} of {len(failed)}", "")


if __name__ == "__main__":
    main()
