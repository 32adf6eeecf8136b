"""Tables as people save them give the numbers of the clean file."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from helpers import noted, table_of

import howmanyk
from howmanyk.io import readers as reading

RNG = np.random.default_rng(0)
CLEAN = pd.DataFrame(
    {
        "town": RNG.choice(["Köln", "São Paulo, SP", 'The "Bay"', "Oslo"], 150),
        "größe": RNG.normal(0, 40, 150).round(1),
        "income": RNG.integers(200, 3_000_000, 150).astype(float),
        "price": RNG.uniform(0, 5000, 150).round(2),
    }
)
NUMBERS = CLEAN.drop(columns="town")
TEXT = CLEAN.to_csv(index=False)
HEADER, BODY = TEXT.split("\n", 1)


def spelt(pattern, swap=False, separator=","):
    marks = str.maketrans(",.", ".,") if swap else {}
    cells = NUMBERS.map(lambda value: (pattern(value) if callable(pattern) else pattern.format(value)).translate(marks))
    return pd.concat([CLEAN.town, cells], axis=1).to_csv(index=False, sep=separator)


def file_of(tmp_path, content, name="table.csv"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return tmp_path / name


def read_bytes(tmp_path, content, **hints):
    return table_of(file_of(tmp_path, content), **hints)


def zipped(content):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("table.csv", content)
    return buffer.getvalue()


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


SAME = {
    **{f"separator {mark!r}": CLEAN.to_csv(index=False, sep=mark) for mark in ";\t| "},
    **{name: TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252")},
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "quoted": CLEAN.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "spaces after separators": CLEAN.to_csv(index=False, sep="|", quoting=csv.QUOTE_NONNUMERIC).replace("|", ", "),
    "decimal comma": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal comma": CLEAN.to_csv(index=False, decimal=","),
    "thousands": spelt("{:,.2f}"),
    "german thousands": spelt(lambda value: f"{value:,.2f}".removesuffix(".00"), True, ";"),
    "french thousands": spelt(lambda value: f"{value:,.2f} €".replace(",", "\u202f"), True, ";"),
    "swiss thousands": spelt(lambda value: f"CHF {value:,.2f}".replace(",", "'")),
    "accounting": spelt(lambda value: f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}"),
    "per cent": spelt("{}%"),
    "units": spelt("{} kg"),
    "minus sign": spelt(lambda value: str(value).replace("-", "\N{MINUS SIGN}")),
    "exponents": spelt("{:.10E}"),
    "title": "Sales report\nExported: 2026-01-02, 10:00\n\n" + TEXT,
    "padded title": "Sales report,,,\n,,,\n" + TEXT,
    "group names": "Where,Measures,,\n" + TEXT,
    "units row": f"{HEADER}\n,cm,EUR,EUR\n{BODY}",
    "sep line": "sep=;\n" + CLEAN.to_csv(index=False, sep=";"),
    "empty rows": TEXT.replace("\n", "\n\n", 3).replace("\nOslo", "\n,,,\n  \nOslo", 2) + ",,,\n\n",
    "total": TEXT + "Total," + ",".join(map(str, NUMBERS.sum().round(2))) + "\n",
    "unlabelled total": TEXT + "," + ",".join(map(str, NUMBERS.sum())) + "\n",
    "footnote": TEXT + "\nSource: our own survey\n",
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(TEXT.encode()),
    "zstd": pa.compress(TEXT.encode(), "zstd", asbytes=True),
    "zip": zipped(TEXT),
    "json lines": CLEAN.to_json(orient="records", lines=True),
    "json": CLEAN.to_json(orient="records", indent=2),
    "parquet": saved(CLEAN.to_parquet),
    "excel": saved(lambda file: CLEAN.to_excel(file, index=False, startrow=2, engine="xlsxwriter")),
}


@pytest.mark.parametrize("form", SAME)
def test_the_same_table_saved_another_way(tmp_path, form):
    table = read_bytes(tmp_path, SAME[form])
    assert table.names == list(CLEAN)
    np.testing.assert_allclose(table.numbers, NUMBERS, rtol=1e-12)
    assert table.others["town"].to_pylist() == CLEAN.town.tolist()


@pytest.mark.parametrize(
    "content",
    [
        NUMBERS.to_csv(index=False, header=False),
        NUMBERS.to_csv(index=False, header=False, sep=";", decimal=","),
        NUMBERS.to_string(index=False, header=False),
        NUMBERS.to_string(index=False),
        NUMBERS.to_csv(index=False, header=False, sep="\t").replace("\t", "\t\t", 5),
        NUMBERS.to_csv(index=False, header=[0, 1, 2]),
        NUMBERS.to_csv(index=False, header=[2019, 2020, 2021]),
        NUMBERS.to_csv(index=False, header=["a", "a", ""]),
        NUMBERS.to_csv(index=False, header=["g", "m", "s"]),
        saved(lambda file: np.savetxt(file, NUMBERS, header="a b c")),
        saved(lambda file: np.save(file, NUMBERS)),
    ],
    ids=range(11),
)
def test_absent_repeated_and_numeric_names(tmp_path, content):
    table = read_bytes(tmp_path, content)
    np.testing.assert_allclose(table.numbers, NUMBERS, rtol=1e-12)
    assert len(set(table.names)) == 3


@pytest.mark.parametrize("options", [{}, {"header": False}, {"decimal": ",", "sep": ";"}])
def test_one_column(tmp_path, options):
    table = read_bytes(tmp_path, CLEAN[["price"]].to_csv(index=False, **options))
    np.testing.assert_allclose(table.numbers[:, 0], CLEAN.price)


def test_row_names_as_r_writes_them(tmp_path):
    path = file_of(tmp_path, NUMBERS.to_csv(sep=" ", index_label=False))
    assert howmanyk.estimate(path).columns == list(NUMBERS)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.astype(object),
        CLEAN.astype(str),
        CLEAN.convert_dtypes(),
        CLEAN.astype({"town": "category"}),
        pl.from_pandas(CLEAN).with_columns(pl.col("town").cast(pl.Categorical)),
        pl.from_pandas(CLEAN).lazy(),
        pa.table(CLEAN),
        CLEAN.to_dict("list"),
        CLEAN.to_dict("records"),
        CLEAN.to_records(index=False),
        CLEAN.to_numpy().tolist(),
        [list(CLEAN), *CLEAN.to_numpy().tolist()],
        pa.table({"vector": NUMBERS.to_numpy().tolist()}),
        np.asfortranarray(NUMBERS).astype(">f8"),
    ],
    ids=range(14),
)
def test_frames_and_lists(data):
    np.testing.assert_allclose(table_of(data).numbers, NUMBERS)


@pytest.mark.parametrize("gap", ["", "NA", "n/a", "NULL", "None", "-", "?", "#N/A", " ", "nan", "."])
def test_spellings_of_missing(tmp_path, gap):
    holed = NUMBERS.mask(np.random.default_rng(1).random(NUMBERS.shape) < [0.3, 0.1, 0])
    holed.iloc[0, :2] = np.nan
    table = read_bytes(tmp_path, holed.to_csv(index=False, na_rep=gap))
    np.testing.assert_allclose(table.numbers, holed)
    assert not table.strays


def test_stray_words_are_named(tmp_path):
    dirty = CLEAN.astype({"price": object})
    dirty.loc[[0, 70], "price"] = ["ask Bob", "#DIV/0!"]
    result = howmanyk.estimate(file_of(tmp_path, dirty.to_csv(index=False)))
    assert "price" in result.columns
    assert "Took 2 cells of price as missing: 'ask Bob' in row 2 and '#DIV/0!' in row 72." in result.notes


@pytest.mark.parametrize(
    ("start", "names", "first"),
    [
        ("a,b\nerr,3\n", ["a", "b"], [np.nan, 3]),
        ("a,b\nerr,bad\n", ["a", "b"], [np.nan, np.nan]),
        ("400nm,450nm\n1,2\n", ["400nm", "450nm"], [1, 2]),
        ("1,\n", ["column 1", "column 2"], [1, np.nan]),
        ("Source,Acme\n\na,b\n1,2\n", ["a", "b"], [1, 2]),
        ('a,b\n"1" ,2\n', ["a", "b"], [1, 2]),
    ],
)
def test_an_odd_first_row_is_still_data(start, names, first):
    table = table_of(io.StringIO(start + CLEAN[["größe", "price"]].to_csv(index=False, header=False)))
    assert (table.names, len(table)) == (names, 151)
    np.testing.assert_equal(table.numbers[0], first)


def test_pandas_own_types_are_text():
    frame = NUMBERS.assign(band=pd.cut(NUMBERS.price, 3), month=pd.period_range("2020-01", periods=150, freq="M"))
    table = table_of(frame)
    assert (table.numeric, table.others["month"][0].as_py()) == (list(NUMBERS), "2020-01")


def test_thousands_dots_among_whole_numbers(tmp_path):
    whole = pd.DataFrame(np.random.default_rng(0).integers(5, 9000, (80, 2)), columns=["a", "b"])
    text = whole.map(lambda value: f"{value:,}".replace(",", ".")).to_csv(index=False, sep=";")
    np.testing.assert_allclose(read_bytes(tmp_path, text).numbers, whole)


def test_three_decimals_are_not_thousands(tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (80, 2)).round(3), columns=["a", "b"])
    for options in ({}, {"sep": ";", "decimal": ","}, {"sep": "\t"}):
        np.testing.assert_allclose(
            read_bytes(tmp_path, values.to_csv(index=False, float_format="%.3f", **options)).numbers, values
        )


def test_hints_override_the_guesses(tmp_path):
    assert read_bytes(tmp_path, "a;b\n1,234;5\n7;6\n", decimal=",").numbers.tolist() == [[1.234, 5], [7, 6]]
    assert read_bytes(tmp_path, "7,3\n1,2\n4,4\n", header=True).names == ["7", "3"]
    assert read_bytes(tmp_path, "体重,b\n1,2\n4,4\n".encode("shift_jis"), encoding="shift_jis").names == ["体重", "b"]


def test_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        NUMBERS[:5].to_excel(book, sheet_name="Summary", index=False)
        NUMBERS.to_excel(book, sheet_name="Data", index=False)
    assert noted(howmanyk.estimate(tmp_path / "book.xlsx"), "'Data'")
    assert len(table_of(tmp_path / "book.xlsx", sheet="Summary")) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,b\n1,2\n", "only one row"),
        ("a,b\n1,2\n3,inf\n4,5\n", "row 3, column 'b' holds infinity"),
        ("a,b\n1,2\n3,4\n5,6,7\n8,9\n1,1\n", "row 4 has 3 cells"),
        ('a,b\n1,2\n3,"4\n5,6"\n7,8\n', "row 3 has a quotation mark"),
        ("a;b\n1,234;5\n7;6\n", "'1,234'.*thousands or decimals"),
        ("a,b\n$1,2\n€3,4\n$5,6\n", "mixes currencies"),
        ("name\n" + "\n".join(f"person {chr(65 + i)}" for i in range(20)), "no usable column: 'name' is text"),
        (gzip.compress(TEXT.encode())[:200], "cannot read"),
        (b"PAR1 broken", "cannot read"),
        (b"PK\x03\x04 broken", "cannot read"),
        (bytes(range(256)) * 20, "not a table|not text"),
        ('{"a": 1}\n{"a": ', "line 2"),
    ],
    ids=range(14),
)
def test_bad_files_name_the_cause(tmp_path, content, message):
    with pytest.raises(howmanyk.InputError, match=message):
        howmanyk.estimate(file_of(tmp_path, content))


def test_limits_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MOST_BYTES", 1000)
    for content in (TEXT, gzip.compress(TEXT.encode())):
        with pytest.raises(howmanyk.InputError, match="the most that is read at once"):
            read_bytes(tmp_path, content)
    with pytest.raises(howmanyk.InputError, match="limit is 50,000"):
        howmanyk.estimate(np.zeros((2, 60_000)))


def test_odd_cells_far_down_a_long_file(tmp_path):
    values = np.random.default_rng(0).integers(0, 10**6, (60_000, 2)) / 100
    cells = [[f"{value:.2f}".replace(".", ",") for value in row] for row in values]
    cells[30_000][0], cells[55_000][1], values[30_000, 0], values[55_000, 1] = "1.234", "oops", 1234, np.nan
    (path := tmp_path / "long.csv").write_text("a;b\n" + "\n".join(map(";".join, cells)))
    table = table_of(path)
    np.testing.assert_array_equal(table.numbers, values)
    assert noted(howmanyk.estimate(path), "'oops' in row 55002")

    cells[3][0], cells[59_000][0] = "$1,50", "£1,50"
    path.write_text("a;b\n" + "\n".join(map(";".join, cells)), "utf-8")
    with pytest.raises(howmanyk.InputError, match="mixes currencies"):
        table_of(path)
