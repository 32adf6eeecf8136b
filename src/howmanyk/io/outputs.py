"""Output files: checked before the work starts, and written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from howmanyk.errors import InputError

MODELS = (".json",)
PAGES = (".html", ".htm")
PICTURES = (".png", ".svg", ".pdf")


def check_output(target: Path, suffixes: tuple[str, ...], *others: Path) -> None:
    """`others` are the input and the other outputs, none of which may be overwritten."""
    if target.is_dir():
        raise InputError(f"cannot write {target}: it is a folder")
    for other in others:
        if target.resolve() == other.resolve() or (target.exists() and other.exists() and target.samefile(other)):
            raise InputError(f"cannot write {target}: that would overwrite {other}; choose another name")
    if target.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {target}: its name must end in {', '.join(filter(None, suffixes))}")
    folder = target.resolve().parent
    if not folder.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}")
    if not os.access(folder, os.W_OK) or (target.exists() and not (target.is_file() and os.access(target, os.W_OK))):
        raise InputError(f"cannot write {target}: permission denied, or it is not an ordinary file")


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the target's place only if all goes well."""
    target = target.resolve()
    draft = target.with_name(f".howmanyk-{secrets.token_hex(4)}{target.suffix}")
    try:
        draft.touch()
        if target.exists():
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror or error}") from error
    finally:
        draft.unlink(missing_ok=True)
