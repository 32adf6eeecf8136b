"""A vector for each word, learnt from the texts at hand: TF-IDF, projected onto its leading axes.

Two short texts on one subject often share no word. So each word also takes on the mean of the texts that it stands in.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterable
from types import ModuleType

import numpy as np

from howmanyk.aliases import SparseMatrix
from howmanyk.optional import require
from howmanyk.preprocessing.pca import randomized_axes

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Japanese and Chinese, in which each letter counts as a word
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0eff"  # vowel signs, which \w leaves out
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}](?:[^\W{_UNSPACED}]|[{_MARKS}])+")
MOST_WORDS, _AXES = 10_000, 64
_STOP_WEIGHT = 0.5  # such words say little of a subject, but something of what is asked
_CONTEXT_WEIGHT = 3.0
_FEWEST_TESTED, _MOST_TESTED, _TESTED_WORDS = 150, 3000, 300
_SHUFFLES, _STANDARD_ERRORS, _STANDS_OUT = 10, 4, 4.0
_FEW_USES = 2  # a word of so many texts gets half its context


def text_tools() -> ModuleType:
    return require("sklearn.feature_extraction.text", "sklearn", "working with text")


def words_in(text: str) -> list[str]:
    return WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def frequencies(counts: SparseMatrix) -> SparseMatrix:
    """A word said twice counts less than two words."""
    return type(counts)((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape)


def fit_word_vectors(vocabulary: list[str], counts: SparseMatrix) -> np.ndarray:
    """From the counts of distinct texts. A text's place is the sum of its words' vectors, by their `frequencies`."""
    tools, present = text_tools(), (counts > 0).astype(np.float32)
    weights = tools.TfidfTransformer().fit(counts).idf_
    weights *= np.where([word in tools.ENGLISH_STOP_WORDS for word in vocabulary], _STOP_WEIGHT, 1)
    rows = tools.TfidfTransformer(use_idf=False).fit_transform(frequencies(counts).multiply(weights).tocsr())

    axes = randomized_axes(rows, _AXES, iterations=6)
    places, uses = rows @ axes, np.asarray(present.sum(axis=0)).T
    context = present.T @ (places - places.mean(axis=0)) - np.asarray(rows.sum(axis=0)).T * axes  # less its own part
    context *= uses / (uses + _FEW_USES) / np.maximum(np.linalg.norm(context, axis=1, keepdims=True), 1e-12)
    balance = np.linalg.norm(places, axis=1).mean() / max(np.linalg.norm(rows @ context, axis=1).mean(), 1e-12)
    vectors = weights[:, None] * (axes + _CONTEXT_WEIGHT * balance * context)
    return np.round(vectors / np.abs(vectors).max(), 4)  # four digits keep a saved model small


def go_together(counts: SparseMatrix) -> bool:
    """Whether common words share texts more than they would if dealt out at random. If not, there are no topics."""
    if counts.shape[0] < _FEWEST_TESTED or counts.shape[1] < 2:
        return True
    counts = counts[:: -(-counts.shape[0] // _MOST_TESTED)]
    uses = np.bincount(counts.indices, minlength=counts.shape[1])
    counts = counts[:, np.argsort(-uses, kind="stable")[: min(_TESTED_WORDS, np.count_nonzero(uses))]]
    rng = np.random.default_rng(0)

    def association(words: np.ndarray) -> float:
        """The evidence of the pairs that stand out, by Poisson's deviance."""
        dealt = type(counts)((np.ones(len(words), np.float32), words, counts.indptr.copy()), counts.shape)
        dealt.sum_duplicates()
        dealt.data[:] = 1
        both, uses = (dealt.T @ dealt).toarray(), np.asarray(dealt.sum(axis=0)).ravel()
        expected = np.outer(uses, uses) / counts.shape[0]
        both = np.maximum(both, expected)
        return float(np.triu(np.maximum(both * np.log(both / expected) - both + expected - _STANDS_OUT, 0), 1).sum())

    by_chance = [association(rng.permutation(counts.indices)) for _ in range(_SHUFFLES)]
    return bool(association(counts.indices.copy()) > np.mean(by_chance) + _STANDARD_ERRORS * np.std(by_chance) + 1)


def repeated_terms(
    texts: list[str], analyzer: Callable[[str], Iterable[str]], most: int
) -> tuple[list[str], SparseMatrix]:
    """The commonest terms that stand in two texts or more, and their counts as [text, term]."""
    vectorizer = text_tools().CountVectorizer(analyzer=analyzer, dtype=np.float32, min_df=2, max_features=most)
    try:
        counts = vectorizer.fit_transform(texts)
    except ValueError:  # there are none
        return [], None
    return vectorizer.get_feature_names_out().tolist(), counts


def counts_of(texts: list[str], vocabulary: list[str]) -> SparseMatrix:
    return text_tools().CountVectorizer(analyzer=words_in, dtype=np.float32, vocabulary=vocabulary).transform(texts)
