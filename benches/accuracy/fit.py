#!/usr/bin/env python3
"""Fits the repair decision (src/analysis/mojibake/decision.rs), and writes assets/repair/trees.bin.

The examples are the best reading of undamaged lines, which is always wrong, and of damaged copies of such lines, which is
right if it restores the line. They come from examples.py, and never from the package set `unseen`. Run this after any change
to the search, the features or the language statistics.

With `--calibration SET`, it writes nothing, and prints how often the fitted model is right on that set.
Needs `pip install scikit-learn ftfy`.
"""

import argparse
import math
import os
import struct
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import examples
import numpy as np
import packages
import repair
import samples
from examples import Line
from numpy.typing import NDArray
from sklearn.ensemble import HistGradientBoostingClassifier  # type: ignore[import-untyped,import-not-found,unused-ignore]

ROOT = Path(__file__).resolve().parents[2]
TREES = ROOT / "assets/repair/trees.bin"
UNDAMAGED_PER_DAMAGED = 6
"""The odds are for a mix with this many undamaged lines for each damaged one."""
SENTENCE_WEIGHT = 3.0
"""Most real damage is in running text, so a damaged sentence counts for more than a fragment."""
WESTERN_WEIGHT = 4.0
"""UTF-8 read as windows-1252 is much more common in real files than among the examples, which have to cover all kinds."""
RISING = "net_gain gain_over_pattern margin utf8_bytes typical_pairs known_letters misfits letters"
FALLING = "lookalikes"
"""The features whose direction is known. The model is monotonic in them."""
LEAF = 0xFFFF

Array = NDArray[np.float64]
Exporter = Callable[[list[str]], tuple[list[str], list[str]]]
"""Gives the names of the features, and for each line its features and its best reading."""


def export_with_cargo(lines: list[str]) -> tuple[list[str], list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "lines"), Path(folder, "features")
        source.write_bytes("\n".join(lines).encode())
        command = ["cargo", "test", "--release", "--no-default-features", "--lib", "--", "--ignored", "write_training"]
        environment = os.environ | {"FIT_INPUT": str(source), "FIT_OUTPUT": str(target)}
        subprocess.run(command, cwd=ROOT, env=environment, check=True)
        names, *rows = target.read_bytes().decode().split("\n")
    return names.split(), rows


@dataclass(frozen=True)
class Readings:
    """The best reading of each line that has one."""

    names: list[str]
    lines: list[Line]
    features: Array
    is_right: NDArray[np.bool_]
    weights: Array

    @staticmethod
    def of(lines: list[Line], export: Exporter) -> "Readings":
        names, rows = export([line.text for line in lines])
        parts = ((line, row.partition("\t")) for line, row in zip(lines, rows, strict=True) if row)
        found = [(line, values, text) for line, (values, _, text) in parts if not line.is_nearly_restored_by(text)]
        features = np.array([values.split() for _, values, _ in found], dtype=np.float64)
        is_right = np.array([line.is_restored_by(text) for line, _, text in found])

        def of_damaged(line: Line) -> float:
            return SENTENCE_WEIGHT if samples.is_sentence(line.original) else 1.0

        damaged = [of_damaged(line) for line in lines if line.text != line.original]
        of_undamaged = UNDAMAGED_PER_DAMAGED * sum(damaged) / (len(lines) - len(damaged))
        weights = np.array([of_undamaged if line.text == line.original else of_damaged(line) for line, _, _ in found])
        western, utf8, typical = (features[:, names.index(it)] for it in ("is_western", "utf8_bytes", "typical_pairs"))
        is_western = western * (utf8 + typical) > 0
        weights[is_western & is_right] *= WESTERN_WEIGHT
        return Readings(names, [line for line, _, _ in found], features, is_right, weights)


def fitted(readings: Readings) -> HistGradientBoostingClassifier:
    model = HistGradientBoostingClassifier(
        max_iter=500,
        learning_rate=0.08,
        max_leaf_nodes=20,
        min_samples_leaf=40,
        l2_regularization=10,
        max_features=0.3,
        monotonic_cst=[(name in RISING.split()) - (name in FALLING.split()) for name in readings.names],
        early_stopping=False,
        random_state=0,
    )
    return model.fit(readings.features, readings.is_right, sample_weight=readings.weights)


def as_bytes(model: HistGradientBoostingClassifier) -> bytes:
    """Writes the nodes as decision.rs reads them. The first tree is one leaf, with the log-odds that all start from."""
    nodes = [struct.pack("<HHf", LEAF, 1, model._baseline_prediction.item() / math.log(2))]
    for (tree,) in model._predictors:
        start = len(nodes)
        for index, node in enumerate(tree.nodes):
            if node["is_leaf"]:
                nodes.append(struct.pack("<HHf", LEAF, start + len(tree.nodes), node["value"] / math.log(2)))
            else:
                assert node["left"] == index + 1
                nodes.append(struct.pack("<HHf", node["feature_idx"], start + node["right"], node["num_threshold"]))
    return b"".join(nodes)


def print_calibration(model: HistGradientBoostingClassifier, readings: Readings) -> None:
    probability = model.predict_proba(readings.features)[:, 1]
    repair.print_header("Predicted", "Readings", "Mean prediction", "Right")
    for low, high in pairwise([0, 0.1, 0.5, 0.9, 0.99, 1.001]):
        band = (low <= probability) & (probability < high)
        means = (float(np.average(it[band], weights=readings.weights[band])) for it in (probability, readings.is_right))
        repair.print_row(f"{low:.0%} to {high:.0%}", f"{band.sum():,}", *means)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--calibration", metavar="SET", choices=packages.SETS)
    set_name = parser.parse_args().calibration
    readings = Readings.of(list(examples.training_examples()), export_with_cargo)
    model = fitted(readings)
    if set_name:
        readings = Readings.of(list(examples.package_examples([set_name], 3000)), export_with_cargo)
    else:
        TREES.write_bytes(as_bytes(model))
    print_calibration(model, readings)


if __name__ == "__main__":
    main()
