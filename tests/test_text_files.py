"""Delimited text loses no row but its totals and notes, read whole or in pieces."""

import csv
import io
from collections import Counter

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import howmanyk
from howmanyk.io import pieces
from howmanyk.io.labels import write_labels

RNG = np.random.default_rng(0)
FIRMS = pd.DataFrame(
    {
        "name": [f"Firm {row}" for row in range(600)],
        "sales": RNG.uniform(100, 9000, 600).round(2),
        "staff": RNG.integers(1, 60, 600),
    }
)
TEXT = FIRMS.to_csv(index=False)
SPELLINGS = {
    "plain": lambda value: f"{value:.2f}",
    "german": lambda value: f"{value:,.2f} €".translate(str.maketrans(",.", ".,")),
    "thousands": lambda value: f"{value:,.0f}".replace(",", "."),
    "debts": lambda value: f"(${value:,.2f})",
}


@pytest.fixture(params=["whole", "in pieces"])
def read(request, tmp_path, monkeypatch):
    """Gives a file's rows, and how many rows each kind of note counts."""
    if request.param == "in pieces":
        monkeypatch.setattr(pieces, "STREAMED_BYTES", 100)

    def rows_and_notes(content, piece_bytes=1500, **hints):
        monkeypatch.setattr(pieces, "PIECE_BYTES", piece_bytes)
        (tmp_path / "in.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        rows, notes = [], Counter()
        for sheet in howmanyk.read(tmp_path / "in.csv", **hints).sheets():
            rows += map(list, zip(*(column.to_pylist() for column in sheet.columns), strict=True))
            for note in sheet.notes:
                notes[note.facts.get("encoding", note.kind)] += note.facts.get("rows", 1)
        return rows, notes

    return rows_and_notes


def cells(text, separator=","):
    return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))[1:]


def summary(frame, label, how="sum"):
    return pd.DataFrame([{"name": label, **frame.drop(columns="name").agg(how).round(2)}])


def with_subtotals(frame, sizes, label, how="sum"):
    groups = [frame[start:end] for start, end in zip(np.cumsum([0, *sizes]), np.cumsum(sizes), strict=False)]
    return pd.concat([part for group in groups for part in (group, summary(group, label, how))])


@pytest.mark.parametrize("name", ["Total Energies", "Mean Girls", "Average", "Total"])
def test_a_name_makes_no_total(read, name):
    text = FIRMS.assign(name=[name if row % 7 == 4 else "x" for row in range(600)]).to_csv(index=False)
    assert read(text) == (cells(text), {})
    assert read(text := f"{TEXT}{name},4000.25,30\n") == (cells(text), {})


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(("label", "how"), [("Total", "sum"), ("合計", "sum"), ("", "sum"), ("Moyenne", "mean")])
def test_a_total_in_any_spelling(read, spelling, label, how):
    frame = pd.concat([FIRMS, summary(FIRMS, label, how)])
    text = frame.assign(sales=frame.sales.map(SPELLINGS[spelling])).to_csv(index=False, sep=";")
    assert read(text + "\nOur own survey\n") == (
        cells(text, ";")[:-1],
        {"skipped_totals": 1, "skipped_empty": 1, "skipped_footer": 1},
    )


@pytest.mark.parametrize(("label", "how"), [("Subtotal", "sum"), ("Yhteensä", "sum"), ("", "sum"), ("Media", "mean")])
@pytest.mark.parametrize("sizes", [[20] * 30, [3, 1, 2, 9, 5] * 30, [250, 350]], ids=["even", "short", "long"])
def test_subtotals_and_a_grand_total(read, label, how, sizes):
    frame = pd.concat([with_subtotals(FIRMS, sizes, label, how), summary(FIRMS, "All", how)])
    rows, notes = read(frame.to_csv(index=False))
    assert ([row[0] for row in rows], notes) == (FIRMS.name.tolist(), {"skipped_totals": len(sizes) + 1})


def test_subtotals_of_subtotals(read):
    halves = [(with_subtotals(half, [50] * 6, "Town"), summary(half, "Region")) for half in (FIRMS[:300], FIRMS[300:])]
    rows, notes = read(pd.concat([*halves[0], *halves[1], summary(FIRMS, "World")]).to_csv(index=False))
    assert ([row[0] for row in rows], notes) == (FIRMS.name.tolist(), {"skipped_totals": 15})


def test_subtotals_of_small_whole_numbers(read):
    frame = FIRMS.assign(sales=np.random.default_rng(1).integers(1, 10, 600), staff=FIRMS.staff % 9 + 1)
    rows, _ = read(with_subtotals(frame, [5] * 120, "Razem").to_csv(index=False))
    assert [row[0] for row in rows] == FIRMS.name.tolist()


def test_ids_and_ratios_need_not_add_up(read):
    frame = FIRMS.assign(name=range(1, 601), staff=(FIRMS.sales / FIRMS.staff).round(1))
    text = frame.to_csv(index=False)
    assert read(f"{text}601,{frame.sales.sum():.2f},151.3\n") == (cells(text), {"skipped_totals": 1})


@pytest.mark.parametrize("how", ["sum", "mean"])
def test_the_total_of_a_long_table(read, how):
    values = np.random.default_rng(0).normal(50, 9, (70_000, 3)).round(2)
    text = pd.DataFrame(values, columns=list("abc")).to_csv(index=False)
    last = ",".join(f"{value:.2f}" for value in getattr(values, how)(axis=0))
    assert read(f"{text}{last}\n", 200_000) == (cells(text), {"skipped_totals": 1})


@pytest.mark.parametrize("seed", range(5))
def test_no_ordinary_row_is_a_total(read, seed):
    rng = np.random.default_rng(seed)
    for values in (
        rng.integers(0, 3, (300, 2)),
        rng.poisson(0.05, (300, 12)),
        np.vstack([rng.integers(1, 6, (300, 30)), np.full(30, 3)]),
        np.vstack([(noise := rng.normal(size=(300, 20))) - noise.mean(axis=0), np.zeros(20)]),
        np.full((300, 3), 2.5),
        np.arange(300)[:, None] * rng.random(4),
        rng.normal(size=(150, 3)).round(3).repeat(2, axis=0),
        rng.lognormal(0, 3, (300, 2)).round(),
    ):
        text = pd.DataFrame(values).add_prefix("m").to_csv(index=False)
        assert read(text) == (cells(text), {})


@pytest.mark.parametrize("name", ["Acme", "Bank of New York Mellon", "Mission: Impossible", "(500) Days"])
def test_a_last_row_with_only_a_name_is_data(read, name):
    assert read(text := f"{TEXT}{name},,\n") == (cells(text), {})


@pytest.mark.parametrize("notes", ["Source: ours", "* estimated\nAcme", "All figures are as the firms gave them"])
def test_footnotes(read, notes):
    assert read(f"{TEXT}{notes}\n") == (cells(TEXT), {"skipped_footer": notes.count("\n") + 1})


def test_the_edges_of_pieces_are_not_those_of_the_file(read):
    text = "name,a,b\n" + "".join(f"x,{row},2.5\n" * 3 + "Note: none,,\nerr,bad,worse\n\n" for row in range(200))
    rows, notes = read(f"A title\n\n{text}x,1,2\n", 300)
    assert (rows, notes) == ([*filter(None, cells(text)), ["x", "1", "2"]], {"skipped_titles": 1, "skipped_empty": 200})


@pytest.mark.parametrize("row", [3, 130])
def test_stray_quotes_are_ordinary_characters(read, row):
    names = FIRMS.name.tolist()
    names[row], names[190], names[300] = '"Big Al', '12" Pipe', "two\nlines"
    text = "".join(f"{name},{at},2.5\n" for at, name in enumerate(names)).replace("two\nlines", '"two\nlines"')
    assert [row[0] for row in read("name,a,b\n" + text)[0]] == names


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (("Firm 3,", '"Big Al,'), ("Firm 40,", 'Pipe 12",')),
        (("Firm 3,", '",'), ("Firm 4,", '",')),
        (("Firm 3,", '"Big Al,'), ("\nFirm 40,", '"\nFirm 40,')),
    ],
)
def test_stray_quotes_that_enclose_rows_are_refused(read, opening, closing):
    with pytest.raises(howmanyk.InputError, match="row 5 has a quotation mark"):
        read(TEXT.replace(*opening).replace(*closing))


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("seed", range(3))
def test_quoted_cells_of_many_lines(read, separator, seed):
    rng, words = np.random.default_rng(seed), ["it", "was,", "2", "3;", "days", '"paid"', "20", "a|b", "\n", "\n"]
    frame = FIRMS.assign(note=[" ".join(rng.choice(words, rng.integers(2, 60))) for _ in range(600)])
    text = frame.to_csv(index=False, sep=separator)
    assert read(text) == (cells(text, separator), {})


@pytest.mark.parametrize("ending", ["", "short,1\n"])
@pytest.mark.parametrize("long", ["1.5 2.5, " * 400_000, "word " * 50_000], ids=["quoted", "plain"])
def test_a_cell_of_any_length(read, long, ending):
    limit = csv.field_size_limit()
    rows, _ = read(FIRMS.replace("Firm 20", long).to_csv(index=False) + ending, 100_000)
    assert (rows[20][0], len(rows), csv.field_size_limit()) == (long, 600 + bool(ending), limit)


def test_one_column_of_sentences(read):
    rng, words = np.random.default_rng(0), ["it", "was", "good", "2", "3", "days", "and", "paid", "20", "for"]
    for lines in (
        [" ".join(rng.choice(words, rng.integers(3, 12))) for _ in range(200)],
        [" ".join(rng.choice(words, 8)) for _ in range(200)],
        [f"Order {row} came late" for row in range(200)],
    ):
        assert read("\n".join(["comment", *lines])) == ([[line] for line in lines], {})


@pytest.mark.parametrize(
    ("encoding", "mark"),
    [("utf-8", ""), ("utf-8", "\ufeff"), ("cp1252", ""), ("utf-16-be", "\ufeff"), ("utf-16-le", "")],
)
def test_an_accent_far_down_is_read_and_written_back(read, tmp_path, encoding, mark):
    lines = ["name,a,b", *["plain words,1.5,2.5"] * 60_000, "Café €,3,4"]
    rows, notes = read((mark + "\n".join(lines) + "\n").encode(encoding), 200_000)
    assert (rows[-1], notes) == (["Café €", "3", "4"], {} if encoding == "utf-8" else {encoding: 1})
    write_labels(howmanyk.read(tmp_path / "in.csv"), np.zeros(len(rows), int), tmp_path / "out.csv", threads=1)
    expected = f"{mark}name,a,b,cluster\n" + "".join(f"{line},0\n" for line in lines[1:])
    assert (tmp_path / "out.csv").read_bytes() == expected.encode(encoding)


def test_a_bad_byte_is_named(read):
    content = ("größe,b\n" + "1.5,2.5\n" * 200_000).encode() + b"\xe9,3\n"
    with pytest.raises(howmanyk.InputError, match=r"line \d+ is not text in utf-8.*encoding="):
        read(content, 200_000)
    with pytest.raises(howmanyk.InputError, match="no encoding 'klingon'"):
        read(TEXT, encoding="klingon")


def test_one_thread_leaves_arrows_pool_alone(read, monkeypatch):
    real, used = pa.csv.read_csv, []

    def read_csv(source, options, *more):
        used.append(options.use_threads)
        return real(source, options, *more)

    monkeypatch.setattr(pa.csv, "read_csv", read_csv)
    assert read(TEXT, n_jobs=1) == (cells(TEXT), {})
    assert set(used) == {False}


@pytest.mark.parametrize(
    ("last", "n_totals"), [("Total,47,131", 1), ("Yhteensä,47,131", 1), ("Average,9.4,26.2", 1), ("Total,9,26", 0)]
)
def test_the_total_of_a_few_rows(read, last, n_totals):
    rows, notes = read(f"name,a,b\nAl,12,30\nBo,7,18\nCy,9,41\nDi,15,22\nEd,4,20\n{last}\n")
    assert (len(rows), notes["skipped_totals"]) == (6 - n_totals, n_totals)


def test_subtotals_in_a_worksheet(tmp_path):
    with_subtotals(FIRMS, [100] * 6, "Somme").to_excel(tmp_path / "in.xlsx", index=False)
    [sheet] = howmanyk.read(tmp_path / "in.xlsx").sheets()
    assert sheet.columns[0].to_pylist() == FIRMS.name.tolist()


def test_a_zero_byte_is_part_of_its_cell(read):
    assert read("a,b\n1,x\0\n2,y\n3\n") == ([["1", "x\0"], ["2", "y"], ["3", ""]], {})


def test_a_closing_fence_below_a_column_of_words_is_no_row(read):
    text = "answer,age\n" + "".join(f"{word},{age}\n" for age, word in enumerate(["agree", "neutral", "disagree"] * 4))
    assert read(f"{text}```\n") == (cells(text), {"skipped_footer": 1})
