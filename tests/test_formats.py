"""Parquet, Arrow, workbooks and JSON are read as their own metadata says, and no cell changes."""

import datetime as dt
import io
import json
import math
import shutil
import subprocess
import sys
import zipfile

import dask.dataframe as dd
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest
from helpers import blobs, noted, table_of
from openpyxl.chart import BarChart, Reference

import howmanyk
from howmanyk.io import convert, pieces
from howmanyk.io.labels import write_labels

FRAME = pd.DataFrame(blobs(3)[0].round(4), columns=["a", "b"])
ROWS = FRAME.to_numpy().tolist()
SCATTERED = np.random.default_rng(0).choice(100, 300) + 1000 * (np.arange(300) % 7)


def sheets_of(path, **hints):
    return list(howmanyk.read(path, **hints).sheets())


def values_of(path, name):
    return [value for sheet in sheets_of(path) for value in sheet.as_arrow()[name].to_pylist()]


INDEXES = {
    "unnamed": (pd.Index(SCATTERED), ["__index_level_0__"]),
    "named": (pd.Index(SCATTERED / 7, name=" depth "), ["depth"]),
    "levels": (pd.MultiIndex.from_arrays([SCATTERED, ["x", "y"] * 150], names=[None, "z"]), ["__index_level_0__", "z"]),
}


@pytest.mark.parametrize("write", ["to_parquet", "arrow"])
@pytest.mark.parametrize("kind", INDEXES)
def test_a_saved_index_is_kept_but_not_clustered(tmp_path, kind, write):
    (index, names), path = INDEXES[kind], tmp_path / "table"
    frame = FRAME.set_axis(index)
    frame.to_parquet(path) if write == "to_parquet" else pyarrow.feather.write_feather(frame, path)
    result = howmanyk.estimate(path)
    assert (result.columns, result.k, noted(result, "index that was saved")) == (["a", "b"], 3, True)
    assert values_of(path, names[0]) == index.get_level_values(0).tolist()
    assert howmanyk.estimate(path, columns=["a", names[0]]).columns == ["a", names[0]]
    assert table_of(path).names == ["a", "b"]


def test_every_piece_knows_the_index(tmp_path, monkeypatch):
    dd.from_pandas(FRAME.set_axis(SCATTERED), npartitions=3).to_parquet(tmp_path / "dask")
    assert [sheet.index_columns for sheet in sheets_of(tmp_path / "dask")] == [["__null_dask_index__"]] * 3
    assert table_of(tmp_path / "dask").numeric == ["a", "b"]
    monkeypatch.setattr(pieces, "STREAMED_BYTES", 100)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 1000)
    FRAME.set_axis(pd.RangeIndex(5, 605, 2, name="n")).to_parquet(tmp_path / "range", row_group_size=110)
    assert {tuple(sheet.index_columns) for sheet in sheets_of(tmp_path / "range")} == {("n",)}
    assert values_of(tmp_path / "range", "n") == list(range(5, 605, 2))


def test_an_index_that_only_some_files_store_as_a_column(tmp_path):
    FRAME[:200].to_parquet(tmp_path / "1.parquet")
    FRAME[200:].set_axis(SCATTERED[200:]).to_parquet(tmp_path / "2.parquet")
    assert values_of(tmp_path, "__index_level_0__") == [*range(200), *SCATTERED[200:]]
    assert howmanyk.estimate(tmp_path, exclude="__index_level_0__").sizes == [100] * 3


@pytest.mark.parametrize("pattern", ["", "**/*.parquet", "shop=*"])
def test_hive_folders(tmp_path, pattern):
    root = tmp_path / "_runs [1]" / "day=1"
    frame = FRAME.assign(shop=["007", "a/b c", None] * 100, batch=np.arange(300) // 60 * 500)
    frame.to_parquet(root, partition_cols=["shop", "batch"], index=False)
    shutil.copytree(root / "shop=007", root / "shop=007" / "_temporary")
    shutil.copytree(root / "shop=007", root / ".trash")
    found = zip(*(values_of(root / pattern, name) for name in frame), strict=True)
    assert sorted(found) == sorted(tuple(row.values()) for row in pa.table(frame).to_pylist())
    assert sheets_of(root / pattern)[0].names == list(frame)
    assert howmanyk.estimate(root / pattern).columns == ["a", "b"]


def test_files_come_in_natural_order_and_may_be_empty(tmp_path):
    for number in range(12):
        FRAME[25 * number : 25 * number + 25].to_parquet(tmp_path / f"part.{number}.parquet")
    (tmp_path / "part.11.parquet").rename(tmp_path / "suffixless")
    pq.ParquetWriter(tmp_path / "empty.parquet", pa.schema({"other": pa.int8()})).close()
    (tmp_path / "nothing.parquet").touch()
    assert values_of(tmp_path, "a") == FRAME.a.tolist()
    assert howmanyk.estimate(tmp_path).sizes == [100] * 3


@pytest.mark.parametrize("pattern", ["", "*.parquet"])
def test_a_folder_of_one_file(tmp_path, pattern):
    FRAME.to_parquet(tmp_path / "part.0.parquet")
    assert table_of(tmp_path / pattern).numbers.tolist() == ROWS


def test_damaged_text_in_parquet_names_the_file(tmp_path):
    FRAME.assign(word="marker").to_parquet(path := tmp_path / "bad.parquet", compression=None)
    path.write_bytes(path.read_bytes().replace(b"marker", b"\x83arker"))
    with pytest.raises(howmanyk.InputError, match=r"cannot read .*bad\.parquet"):
        howmanyk.estimate(path)


WORDS = ["x", "a rather longer word", None] * 100
VECTORS = ["v[0]", "v[1]"]
ARROW_TYPES = {
    "string view": (pa.array(WORDS, pa.string_view()), []),
    "nested views": (pa.array([{"k": [word]} for word in WORDS], pa.struct({"k": pa.list_(pa.string_view())})), []),
    "runs": (pa.RunEndEncodedArray.from_arrays([100, 300], ["x", "y"]), []),
    "large string": (pa.array(WORDS, pa.large_string()), []),
    "binary": (pa.array([b"\xff", b"1", None] * 100), []),
    "binary view": (pa.array([b"\xff", b"1", None] * 100, pa.binary_view()), []),
    "uuid": (pa.array([bytes([n % 3]) * 16 for n in range(300)], pa.uuid()), []),
    "map": (pa.array([[("k", 1)], []] * 150, pa.map_(pa.string(), pa.int8())), []),
    "empty lists": (pa.array([[]] * 300, pa.list_(pa.float64())), []),
    "interval": (pa.array([(1, 2, 3), (0, 0, 1)] * 150, pa.month_day_nano_interval()), []),
    "float16": (pa.array(FRAME.a.to_numpy(np.float16)), ["v"]),
    "tensor": (pa.FixedShapeTensorArray.from_numpy_ndarray(np.array(ROWS)[:, None]), VECTORS),
    "list view": (pa.array(ROWS, pa.list_view(pa.float64())), VECTORS),
    "lists with a gap": (pa.array([*ROWS[:-1], None]), VECTORS),
    "struct": (pa.array([{"p": a, "q": {"r": b}} for a, b in ROWS]), ["v.p", "v.q.r"]),
}


@pytest.mark.parametrize("kind", ARROW_TYPES)
def test_arrow_types(tmp_path, kind):
    cells, measurements = ARROW_TYPES[kind]
    table = pa.table(FRAME).append_column("v", cells)
    for name, open_file in {"1.arrow": pa.ipc.new_file, "2.arrow": pa.ipc.new_stream}.items():
        with open_file(str(tmp_path / name), table.schema) as writer:
            writer.write_table(table)
        assert sheets_of(tmp_path / name)[0].columns[2].to_pylist() == cells.to_pylist()
    for path in tmp_path / "1.arrow", tmp_path / "*.arrow":
        result = howmanyk.estimate(path)
        assert (result.columns, result.k, len(result.profile())) == (["a", "b", *measurements], 3, 3)
    if measurements:
        np.testing.assert_allclose(table_of(table).select(measurements)[:-1, 0], FRAME.a[:-1], rtol=1e-3)


def test_text_too_long_for_ordinary_strings(monkeypatch):
    monkeypatch.setattr(convert, "_MOST_STRING_BYTES", 10)
    table = table_of(FRAME.assign(word=WORDS))
    assert table.others["word"].type == pa.large_string()
    assert table.categories("word")[0].tolist() == [1, 0, -1] * 100


def test_one_odd_value_in_a_frame_changes_no_other():
    table = table_of(FRAME.assign(b=[dt.date(2024, 3, 1), True, *FRAME.b[2:]]))
    np.testing.assert_array_equal(table.numbers[:, 1], [np.nan, np.nan, *FRAME.b[2:]])


def workbook(rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_hidden_and_chart_sheets_are_read_only_by_name():
    book = workbook([["a", "b"], *ROWS])
    book.create_chartsheet("Chart", 0).add_chart(chart := BarChart())
    chart.add_data(Reference(book["Sheet"], 1, 1, 2, 300))
    for state in "hidden", "veryHidden":
        book.create_sheet(state).sheet_state = state
        for row in [["p", "q"], *ROWS, *ROWS]:
            book[state].append(row)
    result = howmanyk.estimate(saved(book))
    assert (result.columns, noted(result, "2 hidden sheets")) == (["a", "b"], True)
    assert table_of(saved(book), sheet="hidden").names == ["p", "q"]
    with pytest.raises(howmanyk.InputError, match="no sheet 'Chart'"):
        table_of(saved(book), sheet="Chart")


def test_times_of_day_survive_a_first_cell_at_midnight():
    times = [dt.datetime(2024, 1, 1) + dt.timedelta(hours=5 * step) for step in range(300)]
    assert values_of(saved(workbook([["when", "a"], *zip(times, FRAME.a, strict=True)])), "when") == times


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize(
    ("odd", "number"),
    [("N/A", np.nan), ("#DIV/0!", np.nan), ("ask", np.nan), (dt.date(2024, 3, 1), np.nan), ("2,5", 2.5)],
)
def test_one_odd_cell_leaves_the_others_numbers(odd, number, decimal):
    values = [odd, *[1.234, 5, -17.125, 2.5e-7] * 20]
    book = workbook([["a", "b"], *zip(FRAME.a, values, strict=False)])
    np.testing.assert_array_equal(table_of(saved(book), decimal=decimal).numbers[:, 1], [number, *values[1:]])
    assert sheets_of(saved(book))[0].exact == {1: values}


def test_a_percentage_is_read_as_shown_and_kept_as_stored():
    book = workbook([["Shares"], [], ["a", "b", "c", "d"], *[[0.07, 0.125, 0.5, 0.25]] * 5, [0.12, "9%", 0.5, 0.25]])
    for row in book.active.iter_rows(min_row=4):
        for cell, pattern in zip(row, ["0%", "0.0%;[Red]-0.0%", '0.0"%"', "0.00"], strict=True):
            cell.number_format = pattern
    assert table_of(saved(book)).select(["a", "c", "d"]).tolist() == [[7, 0.5, 0.25]] * 5 + [[12, 0.5, 0.25]]
    assert table_of(saved(book)).select(["b"]).ravel().tolist() == [12.5] * 5 + [9]
    assert sheets_of(saved(book))[0].exact == {0: [0.07] * 5 + [0.12], 1: [0.125] * 5 + ["9%"]}


def test_a_percentage_is_written_back_as_one(tmp_path):
    book = workbook([["share", "b"], *[[0.07, 0.5]] * 5, [0.125, 0.5]])
    for cell in book.active["A"]:
        cell.number_format = "0%"
    for name in ("out.xlsx", "out.jsonl", "out.parquet", "out.csv"):
        write_labels(howmanyk.read(saved(book)), np.zeros(6, int), tmp_path / name, threads=1)
        expected = [7] * 5 + [12.5] if name == "out.xlsx" else [0.07] * 5 + [0.125]
        assert table_of(tmp_path / name).select(["share"]).ravel().tolist() == expected
    assert json.loads((tmp_path / "out.jsonl").read_text().splitlines()[0])["share"] == 0.07


@pytest.mark.parametrize("streamed_bytes", [100, 2**29])
def test_long_integers_of_an_array_are_written_back(tmp_path, monkeypatch, streamed_bytes):
    monkeypatch.setattr(pieces, "STREAMED_BYTES", streamed_bytes)
    np.save(tmp_path / "in.npy", np.array([[2**62 + 1, 3]] * 9))
    write_labels(howmanyk.read(tmp_path / "in.npy"), np.zeros(9, int), tmp_path / "out.parquet", threads=1)
    assert pq.read_table(tmp_path / "out.parquet")["x0"].to_pylist() == [2**62 + 1] * 9


def test_a_nested_column_is_named_whole():
    rows = [{"user": {"id": at, "age": a}, "embedding": [a, b], "users": b} for at, (a, b) in enumerate(ROWS)]
    result = howmanyk.estimate(rows, exclude=["User", "users"])
    assert result.model.columns == ["embedding[0]", "embedding[1]"]
    assert "user" not in json.dumps(result.to_dict())
    result = howmanyk.estimate(rows, columns="embedding")
    assert result.model.columns == ["embedding[0]", "embedding[1]"]
    assert "user" not in json.dumps(result.to_dict())


def test_the_encoding_of_json_is_noted():
    [sheet] = sheets_of(io.BytesIO('[{"a": 1, "b": "é"}]'.encode("utf-16")))
    assert [note.facts["encoding"] for note in sheet.notes] == ["utf-16-le"]


@pytest.mark.parametrize("states_its_size", [True, False])
def test_a_far_off_cell_is_named(states_its_size):
    book = workbook([["a", "b"], *ROWS])
    book.active["ZZ9000"].number_format = "0.0"
    book.create_sheet("Notes")["ZZ9000"] = "x"
    assert table_of(saved(book)).numbers.tolist() == ROWS
    book.active["ZZ9000"] = "x"
    with zipfile.ZipFile(saved(book)) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name) if states_its_size else old.read(name).replace(b"A1:ZZ9000", b"A1"))
    with pytest.raises(howmanyk.InputError, match="sheet 'Sheet' reaches to ZZ9000"):
        table_of(io.BytesIO(file.getvalue()))


def open_document(last_cell):
    def row(cells, repeats=1):
        return f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'

    number = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    gap = '<table:table-cell table:number-columns-repeated="700"/>'
    rows = "".join(row(number(a) + number(b) + gap) for a, b in ROWS) + row(gap, 9000) + row(gap + last_cell)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    return io.BytesIO(file.getvalue())


def test_a_far_off_cell_in_open_document():
    assert table_of(open_document("")).numbers.tolist() == ROWS
    with pytest.raises(howmanyk.InputError, match="a sheet reaches to row 9,301 and column 701"):
        table_of(open_document('<table:table-cell office:value-type="float" office:value="1"/>'))


def lines(rows):
    return io.StringIO("".join(json.dumps(row) + "\n" for row in rows))


@pytest.mark.parametrize("index", [range(300), np.arange(300) ** 2, [f"row {n}" for n in range(300)]], ids=range(3))
@pytest.mark.parametrize("orient", ["columns", "index", "split", "table", "records", "values"])
def test_json_as_pandas_writes_it(orient, index):
    table = table_of(io.StringIO(FRAME.set_axis(index).to_json(orient=orient)))
    assert table.names == (["column 1", "column 2"] if orient == "values" else ["a", "b"])
    assert table.numbers.tolist() == ROWS


@pytest.mark.parametrize("orient", ["columns", "index"])
def test_json_with_more_columns_than_rows(orient):
    wide = pd.DataFrame(np.arange(1500).reshape(30, 50) / 4).add_prefix("m")
    assert table_of(io.StringIO(wide.to_json(orient=orient))).numbers.tolist() == wide.to_numpy().tolist()


@pytest.mark.parametrize(
    "values",
    [
        [FRAME.to_dict("list")],
        [{"count": 300, "errors": [], "results": FRAME.to_dict("records")}],
        [{"meta": {"links": [{"next": None}]}, "body": {"rows": FRAME.to_dict("records")}}],
        [[["a", "b"], *ROWS]],
        [["a", "b"], *ROWS],
        ROWS,
    ],
    ids=range(6),
)
def test_other_shapes_of_json(values):
    assert table_of(lines(values)).numbers.tolist() == ROWS


def test_brackets_do_not_make_delimited_text_json():
    assert table_of(io.StringIO(FRAME.to_csv(index=False, header=["[a]", "[b]"]))).names == ["[a]", "[b]"]


def test_json_values_are_kept_as_they_were():
    rows = [
        {"a": 1.5, "mixed": 1, "id": 2**70, "user": {"age": 30, "tags": ["x"]}, "same": {"k": 1}, "t": '"NaN" \\'},
        {"a": -math.inf, "mixed": "one", "id": 1, "user": {"age": 41}, "same": {"k": 2}, "t": "Infinity"},
        {"a": 2.5, "mixed": True, "user": "n/a"},
    ]
    [sheet] = sheets_of(lines(rows))
    assert (sheet.json_rows, sheet.names) == (rows, list(rows[0]))
    assert sheet.exact == {at: [row.get(sheet.names[at]) for row in rows] for at in (1, 2, 3)}
    assert sheet.columns[4].to_pylist() == [{"k": 1}, {"k": 2}, None]
    np.testing.assert_array_equal(table_of(lines(rows)).select(["user.age"]).ravel(), [30, 41, np.nan])
    np.testing.assert_array_equal(table_of(lines([[1, math.nan], [2, 0.0]])).numbers, [[1, np.nan], [2, 0]])


@pytest.mark.parametrize("line", [1, 2, 150, 301])
@pytest.mark.parametrize("broken", ['{"a": 1, "b":', '{"a": 1, "b": "x', '{"a": 1,, "b": NaN}'])
def test_a_broken_line_is_named(line, broken):
    text = FRAME.to_json(orient="records", lines=True).splitlines()
    text.insert(line - 1, broken)
    with pytest.raises(howmanyk.InputError, match=f"line {line} is not valid JSON"):
        table_of(io.StringIO("\n".join(text)))


def test_a_broken_document_is_named():
    with pytest.raises(howmanyk.InputError, match="line 4 is not valid JSON"):
        table_of(io.StringIO('[\n {\n  "a": 1,\n  "b": oops\n }\n]'))


def test_keys_that_keep_changing():
    with pytest.raises(howmanyk.InputError, match="keys keep changing from record 2"):
        table_of(lines({"a": n, f"key {n}": 1} for n in range(5000)))
    assert table_of(lines({"a": n, "seen": {f"key {n}": 1}} for n in range(5000))).names == ["a", "seen"]


def test_a_text_file_imports_no_other_format(tmp_path):
    FRAME.to_csv(tmp_path / "t.csv")
    code = "import sys, howmanyk; howmanyk.read(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, tmp_path / "t.csv"], text=True).split()
    assert not {"pyarrow.dataset", "pyarrow.parquet", "python_calamine"} & set(loaded)


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_a_wide_frame_of_one_type_is_read_as_a_mixed_one(dtype):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(50, size=(60, 120)) + np.repeat([[0], [90]], 30, axis=0)).astype(dtype)
    frame.columns = ["twice", *map("m{}".format, range(118)), "twice"]
    alike, mixed = howmanyk.estimate(frame), howmanyk.estimate(frame.astype({"m3": "int16"}))
    assert (alike.columns, alike.labels.tolist()) == (mixed.columns, mixed.labels.tolist())
    assert alike.centers[alike.labels[0]] == pytest.approx(frame[:30].mean().to_numpy())
