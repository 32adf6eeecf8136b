import bz2
import datetime
import gzip
import io
import json
import lzma
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from functools import partial

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import blobs

import howmanyk
from howmanyk.cli import main
from howmanyk.io import append, excel_writer
from howmanyk.io import labels as write
from howmanyk.io.sheet import Sheet
from howmanyk.io.sources import Source
from howmanyk.io.unify import concatenated_tables

X, TRUTH = blobs(3, 40)
X, TRUTH = X[:105], TRUTH[:105]
CELLS = pd.DataFrame(
    {
        "zip": [f"{row * 7 % 90:05}" for row in range(105)],
        "account": [str(10**19 + row * 977) for row in range(105)],
        "joined": "03/01/2024",
        "note": ["=1+1", "two\nlines", "é, è"] * 35,
        "x": [f"{value:.2f}" for value in X[:, 0]],
        "y": [f"{value:.2f}" for value in X[:, 1]],
    }
)


def label(tmp_path, content, source="in.csv", target="out.csv"):
    (tmp_path / source).write_bytes(content)
    assert main([str(tmp_path / source), "--labels", str(tmp_path / target)]) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [source, target]
    return tmp_path / target


@pytest.mark.parametrize(
    ("options", "encoding"),
    [
        ({}, "utf-8"),
        ({"sep": ";", "lineterminator": "\r\n"}, "cp1252"),
        ({"sep": "\t"}, "utf-16"),
        ({"header": False}, "utf-8-sig"),
    ],
)
def test_text_keeps_its_bytes_and_dialect(tmp_path, options, encoding):
    title, end = "A title\n\n", "\nSource: a test\n"
    written = label(tmp_path, (title + CELLS.to_csv(index=False, **options) + end).encode(encoding)).read_bytes()
    labels = pd.read_csv(
        io.StringIO(written.decode(encoding)[len(title) : -len(end)]), sep=options.get("sep", ","), header=None
    ).iloc[-105:, -1]
    assert written == (title + CELLS.assign(cluster=labels.to_numpy()).to_csv(index=False, **options) + end).encode(
        encoding
    )
    assert labels.astype(int).value_counts().to_dict() == {0: 40, 1: 40, 2: 25}


@pytest.mark.parametrize("seed", range(40))
def test_any_text_gains_one_cell_a_row_and_nothing_else(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(append, "_STRETCH_BYTES", 200)
    rng = np.random.default_rng(seed)
    separator, ending = rng.choice([",", ";", "\t", " ", "   "]), rng.choice(["\n", "\r\n", "\r"], p=[0.45, 0.45, 0.1])
    notes = ["plain", "é", f'"a{separator}b"', '"say ""hi"""', '"two\nlines"'][: rng.integers(1, 6)]
    rows = [separator.join([f"{x:.2f}", rng.choice(notes), f"{y:.2f}"]) for x, y in X]
    breaks = [ending * (1 + (rng.random() < 0.03 * (seed % 2))) for _ in rows]
    labels, header = rng.integers(-1, 12, len(rows)), separator.join("xny")
    (tmp_path / "in.txt").write_bytes((header + ending + "".join(map(str.__add__, rows, breaks))).encode())
    write.write_labels(howmanyk.read(tmp_path / "in.txt"), labels, tmp_path / "out.txt", threads=1)
    expected = [f"{row}{separator[0]}{label}{end}" for row, label, end in zip(rows, labels, breaks, strict=True)]
    assert (tmp_path / "out.txt").read_bytes().decode() == f"{header}{separator[0]}cluster{ending}" + "".join(expected)


@pytest.mark.parametrize("target", ["out.csv", "out.tsv", "out.jsonl"])
def test_typed_values_come_back_from_text(tmp_path, target):
    frame = pd.DataFrame(
        {
            "x": X[:, 0] * 1e-7,
            'a "y",\tb': np.where(np.arange(105) == 5, np.nan, X[:, 1] * 1e-7),
            "id": np.arange(105) + 123456789012.0,
            "note": ['say "hi"', "two\nlines", "é,\tè", None, "back\\slash"] * 21,
            "seen": [True, False, False] * 35,
        }
    )
    written = label(tmp_path, frame.to_parquet(), "in.parquet", target)
    assert "123456789012" in written.read_text("utf-8")
    if target == "out.jsonl":
        back = pd.DataFrame(map(json.loads, written.read_text("utf-8").splitlines()))
    else:
        back = pd.read_csv(written, sep="\t" if target == "out.tsv" else ",", converters={"x": float})
    assert back.iloc[:, :-1].to_json(double_precision=15) == frame.astype({"id": int}).to_json(double_precision=15)
    assert back.x.equals(frame.x)


def test_short_rows_get_their_cluster_in_its_column(tmp_path):
    lines = [f"{x:.2f},{y:.2f}" + ",seen" * (row % 4 > 0) for row, (x, y) in enumerate(X)]
    written = pd.read_csv(label(tmp_path, "\n".join(["x,y,note", *lines]).encode()))
    assert (written.cluster[80:] == 2).all()


def test_a_column_named_cluster_is_kept(tmp_path, capsys):
    written = pd.read_csv(label(tmp_path, CELLS.assign(Cluster="mine").to_csv(index=False).encode()))
    assert list(written)[-2:] == ["Cluster", "cluster_2"]
    assert "cluster_2" in capsys.readouterr().out


def test_parquet_keeps_what_a_number_would_lose(tmp_path):
    written = pd.read_parquet(label(tmp_path, CELLS.to_csv(index=False).encode(), target="out.parquet"))
    assert written.iloc[:, :4].to_numpy().tolist() == CELLS.iloc[:, :4].to_numpy().tolist()
    assert written.x.tolist() == CELLS.x.astype(float).tolist()


def test_full_precision_stays_numeric_and_exact(tmp_path):
    frame = pd.DataFrame(X * [1, 1e-5], columns=["x", "y"])
    written = pd.read_parquet(label(tmp_path, frame.to_csv(index=False).encode(), target="out.parquet"))
    assert written[["x", "y"]].equals(frame)


def test_excel_keeps_text_as_text(tmp_path):
    page = openpyxl.load_workbook(label(tmp_path, CELLS.to_csv(index=False).encode(), target="out.xlsx")).active
    assert [(cell.value, cell.data_type) for cell in page[2][:5]] == [
        *((text, "s") for text in CELLS.iloc[0, :4]),
        (float(CELLS.x[0]), "n"),
    ]


def test_excel_to_excel_keeps_dates(tmp_path):
    frame = pd.DataFrame({"when": datetime.datetime(2024, 1, 3), "x": X[:, 0], "y": X[:, 1]})
    frame.to_excel(buffer := io.BytesIO(), index=False)
    written = pd.read_excel(label(tmp_path, buffer.getvalue(), "in.xlsx", "out.xlsx"), engine="openpyxl")
    pd.testing.assert_frame_equal(written.iloc[:, :3], frame, check_dtype=False)


def test_text_from_a_typed_file_does_not_become_a_formula(tmp_path):
    target = label(tmp_path, CELLS.to_parquet(), "in.parquet", "out.csv.gz")
    written = pd.read_csv(io.BytesIO(gzip.decompress(target.read_bytes())), dtype=str)
    assert (written.note[0], written.zip[1]) == ("'=1+1", "00007")


def test_an_array_and_json_lines(tmp_path):
    np.save(buffer := io.BytesIO(), X)
    last = json.loads(label(tmp_path, buffer.getvalue(), "in.npy", "out.jsonl").read_text().splitlines()[-1])
    assert last == {"x0": X[-1, 0], "x1": X[-1, 1], "cluster": 2}


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("in.csv", "overwrite"),
        ("link.csv", "overwrite"),
        ("hard.csv", "overwrite"),
        ("~/in.csv", "overwrite"),
        ("no/../in.csv", "overwrite"),
        ("loop.csv", "not an ordinary file"),
        ("no/out.csv", "no folder"),
        (".", "a folder"),
        ("out.doc", "must end in"),
        ("out.doc.gz", "must end in"),
        ("out.csv.gz.gz", "must end in"),
    ],
)
def test_a_bad_output_is_refused_before_reading(tmp_path, monkeypatch, capsys, target, message):
    (tmp_path / "in.csv").write_text("not even a table")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "in.csv")
    (tmp_path / "loop.csv").symlink_to(tmp_path / "loop.csv")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for source in ("in.csv", "~/in.csv", "~/i*.csv"):
        assert main([source, "--labels", target]) == 2
        assert message in capsys.readouterr().err
    assert (tmp_path / "in.csv").read_text() == "not even a table"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    (tmp_path / "in.csv").write_text(CELLS.to_csv(index=False))
    (tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(write, "append_to_lines", full_disk)
    assert main([str(tmp_path / "in.csv"), "--labels", str(tmp_path / "out.csv")]) == 2
    assert [path.read_text() for path in tmp_path.iterdir() if path.name != "in.csv"] == ["old"]


def test_control_characters_never_reach_the_terminal(tmp_path, capsys):
    (tmp_path / "in.csv").write_text(
        CELLS.rename(columns={"x": "x\x1b[2J\x07", "note": "\x9b\u202e"}).to_csv(index=False)
    )
    main([str(tmp_path / "in.csv")])
    main([str(tmp_path / "in.csv"), "--columns", "nothing"])
    assert all(letter.isprintable() for letter in "".join(capsys.readouterr()).replace("\n", ""))


def test_standard_input(tmp_path):
    command = [sys.executable, "-m", "howmanyk", "-", "--json", "--labels", tmp_path / "out.csv"]
    done = subprocess.run(command, input=gzip.compress(CELLS.to_csv(index=False).encode()), capture_output=True)
    assert json.loads(done.stdout)["k"] == 3
    assert len(pd.read_csv(tmp_path / "out.csv")) == 105


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_ctrl_c_stops_without_a_traceback(tmp_path):
    np.save(tmp_path / "in.npy", np.random.default_rng(0).normal(size=(200_000, 30)))
    command = [sys.executable, "-m", "howmanyk", tmp_path / "in.npy", "--method", "gap", "--k", "1:300"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        time.sleep(1.5)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=10)[1]
    assert process.returncode == -signal.SIGINT


def relabel(source, target, **options):
    """Write with every row in cluster 0."""
    source = howmanyk.read(source)
    write.write_labels(
        source, np.zeros(sum(map(len, source.sheets())), int), target, threads=2, layout=write.Layout(**options)
    )
    return target


def json_lines(path):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return [json.loads(line, parse_constant=refuse) for line in path.read_bytes().splitlines()]


def column_in(path, name="v"):
    if path.suffix == ".parquet":
        return pq.read_table(path)[name].to_pylist()
    if path.suffix == ".jsonl":
        return [row[name] for row in json_lines(path)]
    if path.suffix == ".xlsx":
        names, *rows = openpyxl.load_workbook(path).active.values
        return [row[names.index(name)] for row in rows]
    return pd.read_csv(path, dtype=str, keep_default_na=False)[name].tolist()


def with_types(values):
    return [(value, type(value)) for value in values]


NOON = datetime.datetime(2024, 3, 1, 12, 30)
LONG_ID = 2**62 + 1


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "-20", ""], [1, -20, None]),
        (["1.50", "2.00", "NA"], [1.5, 2.0, None]),
        (["1.5", "2.0", "1e-07"], [1.5, 2.0, 1e-7]),
        (["1.5", "2", "0.30000000000000004"], [1.5, 2.0, 0.1 + 0.2]),
        (["0.10000000000000001", "2.500000000000000000e+00"], [0.1, 2.5]),
        (["250.1", "250.10"], None),
        (["1.10", "1.2"], None),
        (["2", "2.0"], None),
        (["0.00001", "1e-05"], None),
        (["007", "8"], None),
        (["1.5"] * 200 + ["01.5"], None),
        (["1.5"] * 200 + ["inf"], None),
        (["1.5"] * 200 + [str(LONG_ID)], None),
        ([str(LONG_ID), "8"], None),
        (["0.1234567890123456789012", "0.5"], None),
        (["NA", "EU"], None),
        (["NA", "NA"], None),
        (["NA", "", "1"], None),
    ],
)
@pytest.mark.parametrize("source", ["all.csv", "part*.csv"])
def test_text_becomes_numbers_only_if_nothing_is_lost(tmp_path, cells, numbers, source):
    for name, own in {"all.csv": cells, "part1.csv": cells[:1], "part2.csv": cells[1:]}.items():
        (tmp_path / name).write_text("x,y,v\n" + "".join(f"1,2,{cell}\n" for cell in own))
    written = column_in(relabel(tmp_path / source, tmp_path / "out.parquet"))
    assert with_types(written) == with_types(numbers or cells)


def test_thousands_do_not_become_decimals(tmp_path):
    lines = [f"{x:.2f};".replace(".", ",") + f"5.{row:03}\n" for row, x in enumerate(X[:, 0])]
    written = label(tmp_path, "".join(["x;v\n", *lines]).encode(), target="out.parquet")
    assert column_in(written)[12] == "5.012"


@pytest.mark.parametrize(
    ("cells", "as_text", "as_json", "in_excel"),
    [
        (pa.array([0.1 + 0.2]), "0.30000000000000004", 0.1 + 0.2, 0.1 + 0.2),
        (pa.array([0.1], pa.float32()), "0.1", 0.1, float(np.float32(0.1))),
        (pa.array(np.array([1.5], np.float16)), "1.5", 1.5, 1.5),
        (pa.array([-np.inf]), "-inf", "-inf", "-inf"),
        (pa.array([np.nan]), "", None, None),
        (pa.array([LONG_ID]), str(LONG_ID), LONG_ID, str(LONG_ID)),
        (pa.array([True]), "True", True, True),
        (pa.array([Decimal("1.10")]), "1.10", "1.10", 1.1),
        (pa.array([Decimal("1.00000000000000001")]), *["1.00000000000000001"] * 3),
        (pa.array([b"\xff\x00"]), "/wA=", "/wA=", "/wA="),
        (pa.array(["é"]).dictionary_encode(), "é", "é", "é"),
        (pa.array(["é"], pa.string_view()), "é", "é", "é"),
        (pa.DictionaryArray.from_arrays([0], pa.array(["é"], pa.string_view())), "é", "é", "é"),
        (pa.array([NOON], pa.timestamp("ns")), "2024-03-01 12:30:00", "2024-03-01 12:30:00", NOON),
        (pa.array([1], pa.timestamp("ns")), *["1970-01-01 00:00:00.000000001"] * 3),
        (pa.array([NOON.replace(microsecond=1)]), *["2024-03-01 12:30:00.000001"] * 3),
        (pa.array([NOON], pa.timestamp("ms", "+01:00")), *["2024-03-01 13:30:00+01:00"] * 3),
        (pa.array([datetime.date(1850, 1, 2)]), *["1850-01-02"] * 3),
        (pa.array([NOON.time()]), "12:30:00", "12:30:00", NOON.time()),
        (pa.array([datetime.timedelta(hours=26)]), "26:00:00", "26:00:00", datetime.timedelta(hours=26)),
        (pa.array([-1], pa.duration("ns")), *["-0:00:00.000000001"] * 3),
        (pa.array([{"a": [1.5, np.inf]}]), '{"a":[1.5,"inf"]}', {"a": [1.5, "inf"]}, '{"a":[1.5,"inf"]}'),
    ],
    ids=lambda cells: str(cells.type) if isinstance(cells, pa.Array) else "",
)
def test_each_type_in_each_format(tmp_path, cells, as_text, as_json, in_excel):
    source = Source(cells=Sheet(["v"], [cells]))
    for name, value in {"out.csv": as_text, "out.jsonl": as_json, "out.xlsx": in_excel}.items():
        assert with_types(column_in(relabel(source, tmp_path / name))) == with_types([value])
    assert repr(column_in(relabel(source, tmp_path / "out.parquet"))) == repr(cells.to_pylist())


def test_each_cell_of_a_mixed_column_keeps_its_type(tmp_path):
    cells = [1.5, "N/A", NOON, True, None, "007", 3.5, 2.5, 4.5, 5.5]
    book = openpyxl.Workbook()
    for row in [["x", "y", "v"], *([*point, cell] for point, cell in zip(X.tolist(), cells, strict=False))]:
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    texts = ["1.5", "N/A", str(NOON), "True", None, "007", "3.5", "2.5", "4.5", "5.5"]
    expected = {
        "out.xlsx": cells,
        "out.jsonl": [str(cell) if cell == NOON else cell for cell in cells],
        "out.parquet": texts,
        "out.csv": [text or "" for text in texts],
    }
    for name, values in expected.items():
        assert with_types(column_in(relabel(tmp_path / "in.xlsx", tmp_path / name))) == with_types(values)


def test_json_comes_back_as_it_was(tmp_path):
    rows = [
        {"x": 1, "user": {"name": "Al", "tags": ["a"]}, "v": {"a": 1.5}, "id": 10**30},
        {"user": {"name": None, "tags": []}, "x": 2.0, "v": {"a": True}, "late": "2024-01-01T00:00:00Z"},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    written = json_lines(relabel(tmp_path / "in.jsonl", tmp_path / "out.jsonl"))
    assert repr(written) == repr([row | {"cluster": 0} for row in rows])
    typed = relabel(tmp_path / "in.jsonl", tmp_path / "out.parquet")
    assert column_in(typed, "user") == [row["user"] for row in rows]
    assert column_in(typed) == ['{"a":1.5}', '{"a":true}']
    assert column_in(typed, "id") == [str(10**30), None]


@pytest.mark.parametrize(
    ("first", "second", "joined"),
    [
        (pa.array([1.5], pa.float32()), [123456789.12], [1.5, 123456789.12]),
        (pa.array([2**24 + 1], pa.int32()), pa.array([1.5], pa.float32()), [2.0**24 + 1, 1.5]),
        ([1], [1.5], [1.0, 1.5]),
        ([LONG_ID], [1.5], [str(LONG_ID), "1.5"]),
        ([-1], pa.array([2**64 - 1], pa.uint64()), ["-1", str(2**64 - 1)]),
        ([None], ["x"], [None, "x"]),
        (pa.array([None], pa.string()), [2], [None, 2]),
        ([1.5], ["x"], ["1.5", "x"]),
        ([True], [2], ["True", "2"]),
        ([Decimal("1.5")], [Decimal("100.25")], [Decimal("1.5"), Decimal("100.25")]),
        ([Decimal("0.10000000000000000001")], [0.5], ["0.10000000000000000001", "0.5"]),
        (pa.array(["a"]).dictionary_encode(), ["b"], ["a", "b"]),
        (pa.array(["a"]).dictionary_encode(), pa.array(["b"]).dictionary_encode(), ["a", "b"]),
        (pa.array(["a"]).dictionary_encode(), [2], ["a", "2"]),
        (pa.array([NOON], pa.timestamp("ms")), [NOON.replace(microsecond=1)], [NOON, NOON.replace(microsecond=1)]),
        ([NOON.date()], [NOON], [datetime.datetime(2024, 3, 1), NOON]),
        (pa.array([NOON], pa.timestamp("ns")), [NOON.replace(year=3000)], [str(NOON), "3000-03-01 12:30:00"]),
        ([NOON], pa.array([NOON], pa.timestamp("us", "UTC")), [str(NOON), f"{NOON}+00:00"]),
        ([[1]], [[1.5]], [[1.0], [1.5]]),
        ([[LONG_ID]], [[1.5]], [f"[{LONG_ID}]", "[1.5]"]),
    ],
)
def test_files_get_a_type_that_holds_them_all(tmp_path, first, second, joined):
    tables = [pa.table({"x": [1.5], "v": first}), pa.table({"v": second, "x": [2.5]})]
    assert with_types(concatenated_tables(*tables)["v"].to_pylist()) == with_types(joined)
    for order in (1, -1):
        for number, table in enumerate(tables[::order]):
            pq.write_table(table, tmp_path / f"{number}.pq")
        written = column_in(relabel(tmp_path / "*.pq", tmp_path / "out.parquet"))
        assert with_types(written[::order]) == with_types(joined)


def test_categories_outgrow_their_codes():
    tables = [pa.table(pd.DataFrame({"v": pd.Categorical([f"{one}{n}" for n in range(100)])})) for one in "ab"]
    assert concatenated_tables(*tables).take([0, 199])["v"].to_pylist() == ["a0", "b99"]


def test_files_that_agree_are_read_once(tmp_path, monkeypatch):
    for number in range(3):
        CELLS.astype({"note": "category"}).to_parquet(tmp_path / f"{number}.pq")
    passes, sheets = [], Source.sheets
    monkeypatch.setattr(Source, "sheets", lambda source: passes.append(source) or sheets(source))
    write.write_labels(howmanyk.read(tmp_path / "*.pq"), np.zeros(315, int), tmp_path / "out.parquet", threads=1)
    assert len(passes) == 1


@pytest.mark.parametrize(
    ("columns", "options"),
    [(list(CELLS), {"sep": ";"}), (list(CELLS), {"encoding": "cp1252"}), (list(CELLS)[::-1], {})],
)
def test_text_files_that_are_written_differently_are_joined(tmp_path, columns, options):
    CELLS[:50].to_csv(tmp_path / "1.csv", index=False)
    CELLS[50:][columns].to_csv(tmp_path / "2.csv", index=False, **options)
    assert main([str(tmp_path / "[12].csv"), "--labels", str(tmp_path / "out.csv")]) == 0
    written = pd.read_csv(tmp_path / "out.csv", dtype=str)
    assert written[list(CELLS)].to_numpy().tolist() == CELLS.to_numpy().tolist()
    assert (written.cluster[80:] == "2").all()


def test_a_later_file_may_have_letters_that_the_first_encoding_lacks(tmp_path):
    (tmp_path / "1.csv").write_text("x;y;v\n1;2;größer\n", "cp1252")
    (tmp_path / "2.csv").write_text("x;y;v\n3;4;東京\n", "utf-8")
    written = relabel(tmp_path / "[12].csv", tmp_path / "out.csv").read_text("utf-8")
    assert written == "x;y;v;cluster\n1;2;größer;0\n3;4;東京;0\n"


def test_a_column_that_only_a_later_file_has_is_kept(tmp_path):
    (tmp_path / "1.csv").write_text("x,y\n1,2\n")
    (tmp_path / "2.csv").write_text("x,v,y\n3,new,4\n")
    assert relabel(tmp_path / "[12].csv", tmp_path / "out.csv").read_text() == "x,y,v,cluster\n1,2,,0\n3,4,new,0\n"


@pytest.mark.parametrize("packing", [".gz", ".bz2", ".xz"])
@pytest.mark.parametrize(
    ("suffix", "read"), [(".xlsx", partial(pd.read_excel, engine="openpyxl")), (".parquet", pd.read_parquet)]
)
def test_any_format_may_be_compressed(tmp_path, suffix, read, packing):
    target = relabel(CELLS, tmp_path / f"out{suffix}{packing}")
    unpacked = {".gz": gzip, ".bz2": bz2, ".xz": lzma}[packing].decompress(target.read_bytes())
    assert read(io.BytesIO(unpacked)).note.tolist() == CELLS.note.tolist()


def test_a_file_of_an_input_folder_is_not_overwritten(tmp_path, capsys):
    CELLS.to_parquet(tmp_path / "part.parquet")
    assert main([str(tmp_path), "--labels", str(tmp_path / "part.parquet")]) == 2
    assert "overwrite" in capsys.readouterr().err


def test_redirected_input_is_not_overwritten(tmp_path, monkeypatch, capsys):
    CELLS.to_csv(tmp_path / "in.csv", index=False)
    with (tmp_path / "in.csv").open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        assert main(["-", "--labels", str(tmp_path / "in.csv")]) == 2
    assert "overwrite the standard input" in capsys.readouterr().err


@pytest.fixture
def to_workbook(tmp_path, monkeypatch):
    """The words of a command that writes a workbook, with any temporary files beside it."""
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    CELLS.to_csv(tmp_path / "in.csv", index=False)
    return [str(tmp_path / "in.csv"), "--labels", str(tmp_path / "out.xlsx")]


def test_a_cell_too_long_for_excel_leaves_nothing(tmp_path, to_workbook, capsys):
    CELLS.assign(note=["x"] * 104 + ["\N{GRINNING FACE}" * 20_000]).to_csv(tmp_path / "in.csv", index=False)
    assert main(to_workbook) == 2
    assert "row 106, column 4 is too long" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_a_full_disk_while_a_workbook_is_packed_leaves_nothing(tmp_path, to_workbook, monkeypatch, capsys):
    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", full_disk)
    assert main(to_workbook) == 2
    assert "No space left" in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize(("name", "code"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129)])
def test_a_signal_while_writing_leaves_nothing(tmp_path, to_workbook, monkeypatch, name, code):
    number = getattr(signal, name)
    monkeypatch.setattr(excel_writer, "spelt", lambda value: signal.raise_signal(number))
    before = signal.signal(number, signal.SIG_DFL)
    try:
        with pytest.raises(SystemExit) as stopped:
            sys.exit(main(to_workbook))
    finally:
        assert signal.signal(number, before) == signal.SIG_DFL
    assert stopped.value.code == code
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


def test_the_command_runs_off_the_main_thread(to_workbook):
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(main, to_workbook).result() == 0


@pytest.mark.parametrize("target", ["out.csv", "out.jsonl", "out.parquet"])
def test_one_job_starts_no_thread(tmp_path, monkeypatch, target):
    for number in range(2):
        CELLS.to_parquet(tmp_path / f"{number}.pq")
    monkeypatch.delattr(ThreadPoolExecutor, "submit")
    assert main([str(tmp_path / "*.pq"), "--jobs", "1", "--labels", str(tmp_path / target)]) == 0
