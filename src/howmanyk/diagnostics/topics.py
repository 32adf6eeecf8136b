"""The words and phrases that tell each cluster's texts from the others'."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from howmanyk.aliases import SparseMatrix
from howmanyk.io.table import Table
from howmanyk.preprocessing.words import repeated_terms, text_tools, words_in

_MOST_TEXTS, _MOST_LETTERS, _MOST_TERMS = 6000, 1500, 50_000
_SHOWN, _WEIGHED = 10, 40
_PHRASE_SHARE = 0.6  # of a word's uses lie in a phrase, for the phrase to stand for it
_LEAST_LIFT = 1.5
_LEAST_EVIDENCE = 6.0  # as a log-likelihood ratio; among thousands of terms, less is chance


@dataclass(frozen=True)
class Terms:
    vocabulary: list[str]
    counts: SparseMatrix  # [row, term], for the display sample's first rows

    @classmethod
    def of(cls, table: Table, columns: list[str]) -> Terms | None:
        stop_words = text_tools().ENGLISH_STOP_WORDS

        def terms_in(text: str) -> list[str]:
            words = [None if word in stop_words or word.isdigit() else word for word in words_in(text[:_MOST_LETTERS])]
            phrases = [
                _joined(first, second) for first, second in pairwise(words) if first and second and first != second
            ]
            return [*(word for word in words if word and len(word) > 1), *phrases]

        codes, texts = table.block(0, _MOST_TEXTS).texts(columns)
        distinct = [*texts.to_pylist(), ""]
        vocabulary, counts = repeated_terms([distinct[code] for code in codes], terms_in, _MOST_TERMS)
        return cls(vocabulary, counts) if vocabulary else None

    def distinguishing(self, labels: np.ndarray, k: int) -> list[list[str]]:
        """For each cluster, by how much more of its texts hold a term than of the others'."""
        present, labels = (self.counts > 0).tocsr(), labels[: self.counts.shape[0]]
        everywhere, found = np.asarray(present.sum(axis=0)).ravel(), []
        for cluster in range(k):
            own, size = np.asarray(present[labels == cluster].sum(axis=0)).ravel(), int((labels == cluster).sum())
            shares = own / max(size, 1)
            lifts = np.maximum(shares * (len(labels) - size + 1) / (everywhere - own + 0.5), 1)
            scores = shares if k == 1 else np.where(lifts > _LEAST_LIFT, shares * np.log(lifts), 0)
            is_clear = (k == 1) | (own * np.log(lifts) >= min(_LEAST_EVIDENCE, size / 2))
            best = [
                at for at in np.argsort(-scores * is_clear, kind="stable")[:_WEIGHED] if scores[at] and is_clear[at]
            ]
            found.append(_without_repeats({self.vocabulary[at]: own[at] for at in best})[:_SHOWN])
        return found


def _joined(first: str, second: str) -> str:
    """Scripts with no spaces come a letter at a time."""
    return first + second if len(first) == len(second) == 1 else f"{first} {second}"


def _without_repeats(uses: dict[str, int]) -> list[str]:
    """A phrase takes the place of its word, if that is mostly how the word is used. Otherwise it adds little."""
    kept: list[str] = []
    for term, count in uses.items():
        phrases = [other for other in uses if term in other.split()[:2] and other != term]
        term = next((phrase for phrase in phrases if uses[phrase] >= _PHRASE_SHARE * count), term)
        if not {word.removesuffix("s") for word in term.split()} & {
            w.removesuffix("s") for one in kept for w in one.split()
        }:
            kept.append(term)
    return kept
