"""Choose how texts become vectors, and fit that."""

from typing import NamedTuple

from howmanyk.aliases import AnyEmbedder
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.table import Table
from howmanyk.notes import Note, Option
from howmanyk.preprocessing import sentence_model
from howmanyk.preprocessing.embedder import Embedder
from howmanyk.preprocessing.encoders import Text
from howmanyk.preprocessing.preprocessor import ColumnGroup
from howmanyk.preprocessing.words import text_tools

_BLUR, _FULL_BLUR = 0.09, 1.0  # on each axis of rows of length 1; the second leaves no lump at all


class FittedText(NamedTuple):
    groups: list[ColumnGroup]
    notes: list[Note]
    blur: float = 0.0  # of the noise that keeps single words and set phrases from passing for topics


def fit_text(table: Table, columns: list[str], given: AnyEmbedder | None, context: Context) -> FittedText:
    """By default the sentence model, if its extra is installed and it can be had; and otherwise the words alone."""
    if not columns:
        return FittedText([], [])
    text_tools()  # so that a missing library is named before any download
    context.report("reading the texts")

    def fitted(embedder: Embedder | None, note: Note) -> FittedText:
        text, are_related = Text.fit(table, columns, embedder and embedder.within(context))
        notes = [note] if are_related else [note, Note("independent_words")]
        return FittedText(
            [ColumnGroup(columns, text.within(context.quiet()))],
            notes,
            0.0 if embedder else _BLUR if are_related else _FULL_BLUR,
        )

    option, wants_words = Option("embedder", "tfidf"), isinstance(given, str) and given.lower() in ("tfidf", "tf-idf")
    if wants_words or (given is None and not sentence_model.is_installed()):
        return fitted(None, Note("by_words", columns=columns, suggests_a_model=not wants_words))
    embedder = Embedder.of(sentence_model.DEFAULT if given is None else given)
    try:
        return fitted(embedder, Note("by_embedder", columns=columns, name=embedder.name, option=option))
    except InputError as error:
        if given is not None or error.keyword != "embedder":
            raise
        return fitted(None, Note("no_sentence_model", columns=columns, cause=error.cause, option=option))
