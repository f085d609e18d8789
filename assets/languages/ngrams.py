"""A pruned letter trigram model with back-off, for all the languages of one script at once."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sources import Script, Words

Row = NDArray[np.float64]
"""One number for each language of the script."""

EDGE = " "
RARE = "?"
"""Stands for every letter outside the alphabet."""


@dataclass
class Model:
    alphabet: list[str]
    probability: dict[str, Row]
    """Of an n-gram's last letter, given the ones before it."""
    backoff: dict[str, Row]
    """What to multiply the shorter n-gram's probability by, after a context whose longer one was not kept."""
    share: dict[str, Row]
    """The part of all n-grams of its length that an n-gram makes up."""


def _shares(languages: list[Words], length: int, known: set[str] | None) -> dict[str, Row]:
    shares: dict[str, Row] = defaultdict(lambda: np.zeros(len(languages)))
    for lane, words in enumerate(languages):
        counts: dict[str, float] = defaultdict(float)
        for word, weight in words.items():
            if known is not None and not known.issuperset(word):
                word = "".join(letter if letter in known else RARE for letter in word)
            padded = (EDGE if length > 1 else "") + word + EDGE
            for start in range(len(padded) - length + 1):
                counts[padded[start : start + length]] += weight
        total = sum(counts.values())
        for gram, count in counts.items():
            shares[gram][lane] = count / total
    return dict(shares)


def _probability(model: Model, gram: str) -> Row:
    if gram in model.probability:
        return model.probability[gram]
    return model.backoff.get(gram[:-1], 1.0) * _probability(model, gram[1:])


def _extend(model: Model, shares: dict[str, Row], keep: int, evidence: Row, trust: Row) -> None:
    """Adds the `keep` n-grams that tell the most. A context is believed as far as it was seen, and at most by `trust`."""
    contexts: dict[str, Row] = defaultdict(lambda: np.zeros(len(trust)))
    for gram, share in shares.items():
        contexts[gram[:-1]] += share
    ranked = []
    for gram, share in shares.items():
        if gram[:-1] not in model.probability:
            continue
        seen, shorter = contexts[gram[:-1]], _probability(model, gram[1:])
        belief = trust * seen * evidence / (seen * evidence + 1)
        longer = belief * share / np.maximum(seen, 1e-30) + (1 - belief) * shorter
        gain = float(np.sum(share * np.abs(np.log(longer / shorter))))
        # Decodings differ only outside ASCII, so that is where detail pays.
        ranked.append((gain * (1 if gram.isascii() else 6), gram, longer, shorter))
    ranked.sort(key=lambda item: (-item[0], item[1]))
    left: dict[str, Row] = defaultdict(lambda: np.ones((2, len(trust))))
    for _, gram, longer, shorter in ranked[:keep]:
        model.probability[gram] = longer
        left[gram[:-1]] -= np.stack([longer, shorter])
    for context, (longer, shorter) in left.items():
        model.backoff[context] = np.clip(np.maximum(longer, 1e-9) / np.maximum(shorter, 1e-9), 0.01, 1.0)
    model.share.update(shares)


def train(script: Script, languages: list[Words]) -> Model:
    letters = _shares(languages, 1, None)
    commonest = sorted(letters.keys() - {EDGE}, key=lambda letter: (-letters[letter].max(), letter))
    alphabet = [EDGE, RARE, *sorted(commonest[: script.alphabet])]
    known = set(alphabet)
    flat = np.array([language.flat for language in script.languages])

    seen = _shares(languages, 1, known)
    shares = np.stack([seen.get(letter, np.zeros(len(languages))) for letter in alphabet])
    # Any language may borrow a letter, and a common one sooner than a rare one.
    pooled = np.sqrt(shares.mean(axis=1, keepdims=True)) + 1e-4
    pooled[1] = max(pooled[1, 0], 0.02 * pooled.sum())
    borrowed = np.where(flat, 0.15, 0.003 if script.spaced else 0.01)
    unigrams = (1 - borrowed) * shares + borrowed * pooled / pooled.sum()
    model = Model(alphabet, dict(zip(alphabet, unigrams, strict=True)), {}, dict(zip(alphabet, shares, strict=True)))

    evidence = np.array([min(len(words), 40_000) for words in languages], dtype=np.float64)
    bigram_trust = np.where(flat, 0.6, 0.98 if len(alphabet) < 1000 else 0.8)
    _extend(model, _shares(languages, 2, known), script.bigrams, evidence, bigram_trust)
    if script.trigrams:
        _extend(model, _shares(languages, 3, known), script.trigrams, evidence / 2, np.where(flat, 0.3, 0.92))
    return model
