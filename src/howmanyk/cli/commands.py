"""What each command does. Each returns something to print."""

from __future__ import annotations

import csv
import re
import shlex
import warnings
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

import howmanyk
from howmanyk.cli.compile import compile_everything
from howmanyk.cli.signals import unwinding_signals
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io import outputs
from howmanyk.io.added import Added
from howmanyk.io.dataset import exact_matrix
from howmanyk.io.excel_writer import check_fits
from howmanyk.io.folders import files_at
from howmanyk.io.labels import write_labels
from howmanyk.io.sheet import Sheet
from howmanyk.io.sources import Source
from howmanyk.notes import Note
from howmanyk.optional import require
from howmanyk.tables import Rules
from howmanyk.threads import thread_count
from howmanyk.views.profiles import Json
from howmanyk.wording import printable


class Printable(Protocol):
    def to_dict(self) -> Json: ...


def estimate(options: Namespace) -> Printable:
    targets = [(options.save, outputs.MODELS), (options.report, outputs.PAGES), (options.plot, outputs.PICTURES)]
    _check_outputs([options.file], [(options.labels, outputs.TABLES), *targets])
    _check_labels_options(options)
    source = _source(options)
    with _client(options.scheduler):
        result = howmanyk.estimate(
            source.on_dask() if options.scheduler else source,
            k=options.k,
            segments=options.segments,
            min_size=options.min_size,
            method=options.method,
            scale=options.scale,
            types=dict(options.types or []),
            columns=_names(options.columns, source),
            exclude=_names(options.exclude, source),
            describe=_names(options.describe, source),
            like=options.like,
            embedder=options.embedder,
            metric=options.metric,
            random_state=options.seed,
            n_jobs=options.jobs,
            progress=True,
        )
        result = result.renamed(_split(options.names)) if options.names else result
        fits = (result.membership, result.outliers) if options.membership else None
    rules = _rules(result) if options.rules else None
    with unwinding_signals():
        notes = _write_labels(options, source, result.model, Added(result.labels, result.names, fits))
        result = replace(result, data_notes=[*result.data_notes, *notes], as_flags=True)
        if options.save:
            result.save(options.save)
        if options.report:
            result.to_html(options.report, title=options.title, command=_command_line(options))
        if options.plot:
            _save_overview(result, options.plot)
    return result if rules is None else _WithRules(result, rules)


def _rules(result: howmanyk.Result) -> Rules:
    if result.k == 1:
        raise InputError("the data have no clusters to give rules for; ask for segments", keyword="segments")
    return result.rules()


@dataclass(frozen=True)
class _WithRules:
    result: howmanyk.Result
    rules: Rules

    def to_dict(self) -> Json:
        return self.result.to_dict() | {"rules": self.rules.to_dict()}

    def __str__(self) -> str:
        sql = "\n".join(map(printable, self.rules.to_sql().split("\n")))
        return f"{self.result}\n\n{self.rules}\n\n{sql}"


def assign(options: Namespace) -> howmanyk.Assignment:
    _check_outputs([options.file, options.model], [(options.labels, outputs.TABLES)])
    _check_labels_options(options)
    model, source = howmanyk.load(options.model, embedder=options.embedder), _source(options)
    with _client(options.scheduler):
        rows = source.on_dask() if options.scheduler else source
        found = model.assign(rows, membership=options.membership, n_jobs=options.jobs, progress=True)
    fits = None if found.membership is None or found.outliers is None else (found.membership, found.outliers)
    with unwinding_signals():
        notes = _write_labels(options, source, model, Added(found.labels, found.names, fits))
    return replace(found, data_notes=[*found.data_notes, *notes], as_flags=True)


def elbow(options: Namespace) -> howmanyk.Elbow:
    try:
        columns = [[float(word) for word in re.split(r"[\s,]+", " ".join(options.curve).strip(" ,"))]]
    except ValueError as error:
        if len(options.curve) > 1:
            raise InputError(f"give numbers, or one file: {error}") from error
        columns = exact_matrix(options.curve[0], Context()).T.tolist()
    if len(columns) > 2:
        raise InputError(f"the table must have one column (SSE) or two (k and SSE); it has {len(columns)}")
    ks = columns[0] if len(columns) == 2 else range(options.start, options.start + len(columns[0]))
    return howmanyk.elbow(ks, columns[-1])


COMMANDS: dict[str, Callable[[Namespace], Printable]] = {
    "estimate": estimate,
    "assign": assign,
    "elbow": elbow,
    "compile": lambda options: compile_everything(),
}


def _check_outputs(inputs: list[Path], targets: list[tuple[Path | None, tuple[str, ...]]]) -> None:
    taken = [file for path in inputs for file in files_at(path)]
    for target, suffixes in targets:
        if target:
            outputs.check_output(target, suffixes, *taken)
            taken.append(target)


def _check_labels_options(options: Namespace) -> None:
    if options.membership and not options.labels:
        raise InputError("--membership adds columns to a file, so name one", keyword="labels")


def _source(options: Namespace) -> Source:
    source = howmanyk.read(
        options.file,
        sheet=options.sheet,
        header=options.header,
        separator=options.separator,
        decimal=options.decimal,
        encoding=options.encoding,
        n_jobs=options.jobs,
    )
    if options.labels and source.cells is not None:
        check_fits(options.labels, *source.cells.shape)
    return source


def _client(address: str | None) -> AbstractContextManager[object]:
    return require("distributed", "dask", "--scheduler").Client(address, timeout=10) if address else nullcontext()


def _names(lists: list[str] | None, source: Source) -> list[str] | None:
    """Names between commas. One that holds a comma goes in double quotes, unless it stands alone."""
    if lists is None:
        return None
    known = source.cells.names if isinstance(source.cells, Sheet) else []
    rows = [[text] if text in known else _split(text) for text in lists]
    return [name for row in rows for name in row]


def _split(text: str) -> list[str]:
    return next(csv.reader([text], skipinitialspace=True))


def _command_line(options: Namespace) -> str:
    """The report does not even name the columns that were excluded."""
    words = []
    for word in options.words:
        flag, _, value = word.partition("=")
        if word in (options.exclude or []):
            word = "COLUMNS"
        elif flag.startswith("--") and value in (options.exclude or []):
            word = f"{flag}=COLUMNS"
        words.append(word)
    return shlex.join(["howmanyk", *words])


def _write_labels(options: Namespace, source: Source, model: howmanyk.Model, labels: Added) -> list[Note]:
    notes = [Note("not_on_dask")] if options.scheduler and source.blocks is None else []
    if options.labels:
        decimal = options.decimal or model.decimal
        if (name := write_labels(source, labels, options.labels, thread_count(options.jobs), decimal)) != "cluster":
            notes.append(Note("label_column", name=name))
    return notes


def _save_overview(result: howmanyk.Result, target: Path) -> None:
    from howmanyk.views.plots.canvas import Figure
    from howmanyk.views.plots.overview import SIZE, overview

    with outputs.replacing(target) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks is plain to see in the picture
        overview(result, Figure(SIZE)).savefig(draft, dpi=130)
