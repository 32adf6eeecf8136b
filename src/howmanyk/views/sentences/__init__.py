"""Every note and reason in English. Each kind of `Note` has one entry, whose arguments are the note's facts."""

from collections.abc import Callable

from howmanyk.notes import Note, Option
from howmanyk.views.sentences import assigning, formats, preprocessing, reading, segments, selecting, text

SENTENCES: dict[str, Callable[..., str]] = {
    **text.SENTENCES,
    **formats.SENTENCES,
    **reading.SENTENCES,
    **preprocessing.SENTENCES,
    **selecting.SENTENCES,
    **segments.SENTENCES,
    **assigning.SENTENCES,
}


def sentence(note: Note, as_flags: bool = False) -> str:
    """With `as_flags`, options are spelt as the command takes them."""
    facts = dict(note.facts)
    for name, fact in note.facts.items():
        if isinstance(fact, Option):
            facts[name] = _flag(fact) if as_flags else _keyword(fact)
        elif isinstance(fact, Note):
            facts[name] = sentence(fact, as_flags)
    return SENTENCES[note.kind](**facts)


def _keyword(option: Option) -> str:
    return f'`{option.keyword}="{option.value}"`' if option.value else f"`{option.keyword}=`"


def _flag(option: Option) -> str:
    flag = "--" + option.keyword.replace("_", "-")
    return f"`{flag} {option.value}`" if option.value else f"`{flag}`"
