"""What turns texts into vectors: a sentence model, or the caller's function."""

import copy
import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from howmanyk.aliases import AnyEmbedder
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.plugins import Plugin
from howmanyk.preprocessing.sentence_model import SentenceModel, full_name
from howmanyk.threads import thread_count

_BATCH = 1024  # texts, between two reports of progress
_REMEMBERED_CELLS = 2**25


class Embedder(Plugin):
    """It remembers the first texts that it sees, so that those that repeat across blocks are embedded once."""

    def __init__(self, name: str | None, function: Callable[..., Any] | None = None) -> None:
        super().__init__(name, function)
        self._context = Context(threads=thread_count(None))
        self._known: dict[str, np.ndarray] = {}
        self._loaded: list[SentenceModel] = []  # a list, so that copies share it
        self._lock = threading.Lock()  # the caller's code may not be safe on several threads

    @classmethod
    def of(cls, embedder: AnyEmbedder) -> "Embedder":
        if isinstance(embedder, str | os.PathLike):
            return cls(full_name(os.fspath(embedder)))
        function = getattr(embedder, "encode", embedder)
        if isinstance(embedder, type | bytes) or not callable(function):
            raise InputError(
                f"give a model's name, a function, or an object with `encode`; got {embedder!r}", "embedder"
            )
        return cls(None, function)

    def within(self, context: Context) -> "Embedder":
        """The same, with that run's threads and progress."""
        other = copy.copy(self)
        vars(other).update(vars(self), _context=context)
        return other

    def __call__(self, texts: list[str]) -> np.ndarray:
        """[text, coordinate], for at least one text."""
        with self._lock:
            new = sorted((text for text in dict.fromkeys(texts) if text not in self._known), key=len)
            found: dict[str, np.ndarray] = {}
            for start in range(0, len(new), _BATCH):
                self._context.report(f"embedding texts: {start:,} of {len(new):,}")
                batch = new[start : start + _BATCH]
                found.update(zip(batch, self._embedded(batch), strict=True))
            vectors = [found[text] if text in found else self._known[text] for text in texts]
            if len({len(vector) for vector in vectors}) > 1:
                raise InputError("the embedder gave vectors of different lengths", "embedder")
            if (len(self._known) + len(found)) * len(vectors[0]) <= _REMEMBERED_CELLS:
                self._known.update(found)
        return np.array(vectors)

    def _embedded(self, texts: list[str]) -> np.ndarray:
        if self.name is not None:
            self._loaded[:] = self._loaded or [SentenceModel(self.name, self._context.threads)]
            return self._loaded[0](texts)
        if self.function is None:
            raise InputError("the model was fitted with an embedder of your own; give it to `load` again", "embedder")
        given = self.function(texts)
        try:
            vectors = np.array(given.toarray() if hasattr(given, "toarray") else given, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"the embedder must give a row of numbers for each text: {error}", "embedder") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise InputError(f"for {len(texts)} texts the embedder gave the shape {vectors.shape}", "embedder")
        if len(bad := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
            raise InputError(f"the embedder gave NaN or infinity for {texts[bad[0]][:60]!r}", "embedder")
        return vectors
