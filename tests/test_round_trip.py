"""Generated tables with awkward text: rows in equal rows out, and every cell comes back unchanged."""

import csv
import gzip
import io
import json
from itertools import pairwise

import numpy as np
import openpyxl
import pandas as pd
import pytest

import howmanyk
from howmanyk.context import Context
from howmanyk.io import pieces
from howmanyk.io.column_filter import ColumnFilter
from howmanyk.io.dataset import Dataset
from howmanyk.io.labels import write_labels

AWKWARD = [
    *('say "hi"', '"quoted"', '12" pipe', '"', "it's", "back\\slash", "ends in \\"),
    *("a,b", "a;b;c", "a\tb", "a|b", "1, 2, 3", " padded ", "two\nlines", "gap\n\nbelow", "1,2\n3,4\n5,6"),
    *("Total", "Total Energies", "Average", "Mean Girls", "Subtotal", "# no comment", "Source: me", "sep=;"),
    *("007", "250.1", "250.10", "1e5", "12345678901234567890", "NA", "null", "true", "2024-01-02", "", "plain"),
    *("=1+1", "@home", "-(a)", "+49 30 123", '{"a": 1}', "[1, 2]", "<r>x</r>", "größe", "café €5"),
]
BEYOND_WINDOWS = ["東京", "Привет", "\N{GRINNING FACE}", "a\N{LINE SEPARATOR}b"]
FORMULAS = {"=1+1", "@home", "-(a)"}
DIALECTS = {
    "commas": ({}, "utf-8"),
    "all quoted": ({"quoting": csv.QUOTE_ALL}, "utf-8-sig"),
    "semicolons": ({"delimiter": ";", "lineterminator": "\r\n"}, "cp1252"),
    "tabs": ({"delimiter": "\t"}, "utf-16"),
    "bars": ({"delimiter": "|", "quoting": csv.QUOTE_NONNUMERIC}, "utf-8"),
}
FORMATS = [*DIALECTS, "gzip", "parquet", "xlsx", "jsonl", "json"]
TARGETS = ["out.csv", "out.parquet", "out.xlsx", "out.jsonl"]
MEASURES = ["x", "y"]


def generated(rng, kind, n_rows):
    """Names and rows. Each table draws on a few of the awkward cells, so that any one may be common or rare."""
    words = AWKWARD if kind == "semicolons" else AWKWARD + BEYOND_WINDOWS
    columns = {
        "x": (rng.normal(50, 9, n_rows).round(3) + 0.0005).round(4).tolist(),
        "y": rng.integers(-500, 500, n_rows).tolist(),
        "zip": [f"{code:05}" for code in rng.integers(0, 9999, n_rows)],
    }
    for name in ("name", "note, größe"):
        own = ["plain", *(words[at] for at in rng.choice(len(words), 8, replace=False))]
        columns[name] = [own[at] for at in rng.choice(len(own), n_rows, p=rng.dirichlet(np.ones(len(own))))]
        columns[name][rng.integers(n_rows)] = "plain"  # so that it is never a column of numbers
    columns["name"][-1] = ["Total Energies", "Average", "Total"][rng.integers(3)]
    names = ["name", *rng.permutation(["x", "y", "zip", "note, größe"]).tolist()]
    return names, [list(row) for row in zip(*(columns[name] for name in names), strict=True)]


def save(path, kind, names, rows):
    if kind == "parquet":
        pd.DataFrame(rows, columns=names).to_parquet(path, row_group_size=25)
    elif kind == "xlsx":
        book = openpyxl.Workbook()
        for row in [names, *rows]:
            book.active.append([cell if cell != "" else None for cell in row])
        for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(path)
    elif kind in ("json", "jsonl"):
        records = [dict(zip(names, row, strict=True)) for row in rows]
        lines = [json.dumps(one, ensure_ascii=False) for one in ([records] if kind == "json" else records)]
        path.write_text("\n".join(lines), "utf-8")
    else:
        options, encoding = DIALECTS.get(kind, DIALECTS["commas"])
        csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | options).writerows([names, *rows])
        content = text.getvalue().encode(encoding)
        path.write_bytes(gzip.compress(content) if kind == "gzip" else content)


def loaded(path, kind):
    """The header and the rows, with "" for an empty cell."""
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path)
        table = [list(frame), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]
    elif path.suffix == ".xlsx":
        table = openpyxl.load_workbook(path).active.values
    elif path.suffix == ".jsonl":
        records = list(map(json.loads, path.read_bytes().splitlines()))
        table = [list(records[0]), *(record.values() for record in records)]
    else:
        options, encoding = DIALECTS.get(kind, DIALECTS["commas"])
        text = io.StringIO(path.read_bytes().decode(encoding), newline="")
        table = csv.reader(text, delimiter=options.get("delimiter", ","))
    return [["" if cell is None else cell for cell in row] for row in table]


def as_written(cell, kind, target):
    if target != "out.csv":
        return cell
    return f"'{cell}" if cell in FORMULAS and kind not in (*DIALECTS, "gzip") else str(cell)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("split", ["whole", "files", "streamed"])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_row_and_cell_comes_back(tmp_path, monkeypatch, kind, split, seed):
    rng = np.random.default_rng([seed, *kind.encode(), *split.encode()])
    names, rows = generated(rng, kind, rng.integers(200, 300) if split == "streamed" else rng.integers(30, 90))
    cuts = [0, len(rows) // 3, len(rows) // 2, len(rows)] if split == "files" else [0, len(rows)]
    for number, (start, end) in enumerate(pairwise(cuts)):
        save(tmp_path / f"in.{number + 9}", kind, names, rows[start:end])  # 9 comes before 10
    if split == "streamed":
        monkeypatch.setattr(pieces, "STREAMED_BYTES", 1)
        monkeypatch.setattr(pieces, "PIECE_BYTES", int(rng.integers(400, 1000)))
    source = howmanyk.read(tmp_path / "in.*")

    dataset = Dataset.open(source, Context(), wanted=ColumnFilter(MEASURES))
    measured = [[row[names.index(name)] for name in dataset.sample().numeric] for row in rows]
    assert sorted(dataset.sample().numeric) == MEASURES
    assert dataset.sample().numbers.tolist() == measured

    labels = rng.integers(-1, 12, len(rows)).tolist()
    labelled = [[*names, "cluster"], *([*row, label] for row, label in zip(rows, labels, strict=True))]
    for target in TARGETS:
        write_labels(source, np.array(labels), tmp_path / target, threads=2)
        assert loaded(tmp_path / target, kind) == [[as_written(cell, kind, target) for cell in row] for row in labelled]
