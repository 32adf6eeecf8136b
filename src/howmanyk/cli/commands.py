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
from howmanyk.cli import labels
from howmanyk.cli.compile import compile_everything
from howmanyk.cli.signals import unwinding_signals
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io import outputs
from howmanyk.io.dataset import exact_matrix
from howmanyk.io.excel_writer import check_fits
from howmanyk.io.folders import files_at
from howmanyk.io.pieces import blocks_at
from howmanyk.io.sheet import Hints, Sheet
from howmanyk.io.sources import Source
from howmanyk.optional import require
from howmanyk.tables import Rules
from howmanyk.views.profiles import Json
from howmanyk.wording import printable


class Printable(Protocol):
    def to_dict(self) -> Json: ...


def estimate(options: Namespace) -> Printable:
    targets = [(options.save, outputs.MODELS), (options.report, outputs.PAGES), (options.plot, outputs.PICTURES)]
    source = _source(options, [options.file], targets)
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
        rules = _rules(result) if options.rules else None
        with unwinding_signals():
            notes = labels.write(options, source, result.model, result)
    result = replace(result, data_notes=[*result.data_notes, *notes], as_flags=True)
    with unwinding_signals():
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
    model = howmanyk.load(options.model, embedder=options.embedder)
    source = _source(options, [options.file, options.model], [])
    with _client(options.scheduler):
        found = model.assign(
            source.on_dask() if options.scheduler else source,
            membership=options.membership and not labels.is_on_workers(options, source),
            n_jobs=options.jobs,
            progress=True,
        )
        with unwinding_signals():
            notes = labels.write(options, source, model, found)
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


def _source(options: Namespace, inputs: list[Path], targets: list[tuple[Path | None, tuple[str, ...]]]) -> Source:
    """The outputs are checked first, so that no work is lost to a bad name."""
    labels.check_options(options)
    taken = [file for path in inputs for file in files_at(path)]
    is_folder = bool(options.scheduler) and blocks_at(options.file.absolute(), Hints()) is not None
    for target, suffixes in [*targets, (options.labels, outputs.TABLES)]:
        if target:
            outputs.check_output(target, suffixes, *taken, is_folder=is_folder and suffixes is outputs.TABLES)
            taken.append(target)
    source = howmanyk.read(
        options.file,
        sheet=options.sheet,
        header=options.header,
        separator=options.separator,
        decimal=options.decimal,
        encoding=options.encoding,
        n_jobs=options.jobs,
    )
    if options.labels and source.cells is not None and not options.labels_only:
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


def _save_overview(result: howmanyk.Result, target: Path) -> None:
    from howmanyk.views.plots.canvas import Figure
    from howmanyk.views.plots.overview import SIZE, overview

    with outputs.replacing(target) as draft, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a letter that the font lacks is plain to see in the picture
        overview(result, Figure(SIZE)).savefig(draft, dpi=130)
