#!/usr/bin/env python3
"""Prints a sample of each kind of warning on real files, to be read and labelled. No package gives two of a kind."""

import argparse
import json
import subprocess
from collections import defaultdict
from pathlib import Path

import corpus
import packages

BEFORE, INSIDE, AFTER = 36, 40, 16


def first_warnings(mojiscope: str, package: packages.Package) -> dict[str, list[tuple[str, int, int]]]:
    """For each kind, the path, offset and length of each file's first."""
    packages.files(package)
    firsts: dict[str, dict[str, tuple[str, int, int]]] = defaultdict(dict)
    command = [mojiscope, "check", "--json", "--no-ignore", "--isolated", str(package.folder)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as running:
        for it in map(json.loads, running.stdout or []):
            if it["severity"] == "warning" and "in" not in it:
                firsts[it["kind"]].setdefault(it["path"], (it["path"], it["offset"], it["length"]))
    return {kind: list(places.values()) for kind, places in firsts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mojiscope", default="target/release/mojiscope")
    parser.add_argument("--set", choices=packages.SETS, default="report")
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    by_package = [first_warnings(options.mojiscope, package) for package in packages.listed(options.set)]
    for kind in sorted({kind for found in by_package for kind in found}):
        pools = [found[kind] for found in by_package if kind in found]
        print(f"\n{kind}: {sum(map(len, pools)):,} files of {len(pools)} packages")
        for path, offset, length in (corpus.sample(pool, 1)[0] for pool in corpus.sample(pools, options.count)):
            data, end = Path(path).read_bytes(), offset + min(length, INSIDE)
            parts = data[max(0, offset - BEFORE) : offset], data[offset:end], data[end : end + AFTER]
            before, inside, after = (repr(part.decode(errors="replace"))[1:-1] for part in parts)
            print(f"  {path[-30:]}  {before}⟦{inside}⟧{after}")


if __name__ == "__main__":
    main()
