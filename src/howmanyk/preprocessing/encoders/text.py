"""Free text, and embeddings that come ready made."""

from __future__ import annotations

import numpy as np
from msgspec import structs

from howmanyk.aliases import ArrowArray
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.schema import Schema
from howmanyk.io.table import Table
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.preprocessing.encoders.base import Encoder, of_unit_length
from howmanyk.preprocessing.words import (
    MOST_WORDS,
    counts_of,
    fit_word_vectors,
    frequencies,
    go_together,
    repeated_terms,
    words_in,
)
from howmanyk.sampling import evenly
from howmanyk.stored import check
from howmanyk.wording import listed

_FITTED_TEXTS, _FITTED_LETTERS = 50_000, 2 * 10**7
_CHUNK = 20_000  # texts
_WORDS_WEIGHT = 0.45  # beside a sentence model, which knows the language but not this table's own terms
_PROBE, _PROBED = "How many clusters are there?", 8


class Embedding(Encoder, frozen=True, tag="embedding"):
    unit_length: bool = True

    def encode(self, values: np.ndarray) -> np.ndarray:
        return of_unit_length(values) if self.unit_length else values


class Text(Encoder, frozen=True, tag="text"):
    """Its columns are read as one text. Its values have length 1: an embedder's vector, the words', or both."""

    vocabulary: list[str]
    word_vectors: np.ndarray  # [word, axis]
    embedder: Embedder | None = None
    width: int = 0  # of the embedder's vectors
    probe: list[float] | None = None  # the start of a sentence model's vector for a fixed text, to know it by

    @classmethod
    def fit(cls, table: Table, columns: list[str], embedder: Embedder | None) -> tuple[Text, bool]:
        """The caller's own embedder stands alone. Also whether the texts may have topics at all."""
        texts = _some(table.texts(columns)[1])
        if not texts:
            raise InputError(f"{listed(list(map(repr, columns)))} holds no text")
        if embedder and embedder.name is None:
            return cls([], np.empty(0), embedder, width=embedder(texts).shape[1]), True
        vocabulary, counts = repeated_terms(texts, words_in, MOST_WORDS)
        are_related = bool(vocabulary) and go_together(counts)
        vocabulary = vocabulary if are_related or not embedder else []
        vectors = fit_word_vectors(vocabulary, counts) if vocabulary else np.empty(0)
        if embedder:
            [probe] = embedder([_PROBE])
            return cls(
                vocabulary, vectors, embedder, len(probe), np.round(probe[:_PROBED].astype(float), 4).tolist()
            ), True
        if not vocabulary:
            raise InputError(f"no word stands in two texts of {listed(list(map(repr, columns)))}", keyword="embedder")
        return cls(vocabulary, vectors), are_related

    def within(self, context: Context) -> Text:
        return structs.replace(self, embedder=self.embedder.within(context)) if self.embedder else self

    def values(self, table: Table, columns: list[str]) -> np.ndarray:
        codes, texts = table.texts(columns)
        values = np.full((len(texts) + 1, self.n_values(columns)), np.nan, np.float32)  # the last is for no text
        if self.embedder and len(texts):
            values[:-1, : self.width] = self._embedded(self.embedder, texts.to_pylist())
        for start in range(0, len(texts) if self.vocabulary else 0, _CHUNK):
            chunk = texts[start : start + _CHUNK].to_pylist()
            rows, sums = (
                values[start : start + len(chunk)],
                frequencies(counts_of(chunk, self.vocabulary)) @ self.word_vectors,
            )
            rows[:, self.width :] = of_unit_length(sums) * (_WORDS_WEIGHT if self.embedder else 1)
            rows[:] = np.where(rows.any(axis=1, keepdims=True), of_unit_length(rows), np.nan)
        return values[:-1] if np.array_equal(codes, np.arange(len(texts))) else values[codes]

    def _embedded(self, embedder: Embedder, texts: list[str]) -> np.ndarray:
        vectors = embedder(texts)
        is_same = vectors.shape[1] == self.width
        if is_same and self.probe:
            is_same = np.allclose(embedder([_PROBE])[0, :_PROBED], self.probe, atol=0.02 * np.abs(self.probe).max())
        if not is_same:
            raise InputError("the embedder is not the one that the model was fitted with", "embedder")
        return of_unit_length(vectors)

    def n_values(self, columns: list[str]) -> int:
        return self.width + (self.word_vectors.shape[1] if self.vocabulary else 0)

    def check(self, columns: list[str], schema: Schema) -> None:
        check(bool(columns) and not schema.formats.keys() & set(columns), "a text needs columns of text")
        check(len(set(self.vocabulary)) == len(self.vocabulary), "a word is listed twice")
        if self.vocabulary:
            shape = self.word_vectors.shape
            check(len(shape) == 2 and shape[0] == len(self.vocabulary) and shape[1] > 0, "each word needs a vector")
        check(self.width > 0 if self.embedder else self.width == 0 and bool(self.vocabulary), "a text has no encoding")
        check(self.probe is None or len(self.probe) == min(self.width, _PROBED), "the probe has another length")


def _some(texts: ArrowArray) -> list[str]:
    """To fit on. They do not depend on the order of the rows."""
    most = min(_FITTED_TEXTS, max(1000, len(texts) * _FITTED_LETTERS // max(texts.nbytes, 1)))
    return texts.sort().take(evenly(np.arange(len(texts)), most)).to_pylist() if len(texts) else []
