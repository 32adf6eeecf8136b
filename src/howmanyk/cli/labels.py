"""`--labels`, and the options that shape it."""

from __future__ import annotations

from argparse import Namespace
from dataclasses import replace
from functools import partial

import numpy as np

import howmanyk
from howmanyk.context import Context
from howmanyk.errors import InputError
from howmanyk.io.added import Added
from howmanyk.io.column_filter import EVERY_COLUMN
from howmanyk.io.label_parts import write_parts
from howmanyk.io.labels import Layout, write_labels
from howmanyk.io.schema import Schema, infer_schema
from howmanyk.io.sheet import Cells
from howmanyk.io.sources import Source
from howmanyk.model.cluster_model import ClusterModel
from howmanyk.notes import Note
from howmanyk.preprocessing.roles import id_column
from howmanyk.threads import thread_count

_SEEN_ROWS = 5000  # to find the ID by


def check_options(options: Namespace) -> None:
    if (options.membership or options.labels_only) and not options.labels:
        raise InputError("--membership and --labels-only shape a file of labels, so name one", keyword="labels")


def is_on_workers(options: Namespace, source: Source) -> bool:
    return bool(options.scheduler) and source.blocks is not None


def write(
    options: Namespace, source: Source, model: howmanyk.Model, found: howmanyk.Result | howmanyk.Assignment
) -> list[Note]:
    notes = [Note("not_on_dask")] if options.scheduler and source.blocks is None else []
    if not options.labels:
        return notes
    context = Context(threads=thread_count(options.jobs))
    layout = Layout(options.decimal or model.decimal, _ids(source) if options.labels_only else None)
    if is_on_workers(options, source):
        fitted, blocks = model.saved.model, source.on_dask().blocks
        assert blocks
        label = partial(_added, fitted, fitted.open(source.on_dask(), context).schema, options.membership)
        name = write_parts(blocks, label, options.labels, replace(layout, is_part=True), context)
        notes.append(Note("label_parts"))
    else:
        fits = (np.asarray(found.membership), np.asarray(found.outliers)) if options.membership else None
        name = write_labels(source, Added(found.labels, found.names, fits), options.labels, context.threads, layout)
    return notes if name == "cluster" else [*notes, Note("label_column", name=name)]


def _ids(source: Source) -> list[str]:
    first = next(sheet for sheet in source.sheets() if len(sheet))
    head = replace(first, columns=[cells[:_SEEN_ROWS] for cells in first.columns], records=None, index_columns=[])
    name = id_column(infer_schema(head, EVERY_COLUMN, source.decimal, threads=1)[1])
    return [name] if name in first.names else first.index_columns


def _added(model: ClusterModel, schema: Schema, with_fits: bool, cells: Cells) -> Added:
    table = schema.parse(cells)
    return Added(model.label(table), model.names, model.fits(table) if with_fits else None)
