import datetime
import gzip
import io
import json
import signal
import subprocess
import sys
import time

import numpy as np
import openpyxl
import pandas as pd
import pytest
from helpers import blobs

import howmanyk
from howmanyk.cli import main
from howmanyk.io import append
from howmanyk.io import labels as write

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
    write.write_labels(howmanyk.read(tmp_path / "in.txt").sheets(), labels, tmp_path / "out.txt")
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
        ("no/out.csv", "no folder"),
        (".", "a folder"),
        ("out.doc", "must end in"),
    ],
)
def test_a_bad_output_is_refused_before_reading(tmp_path, capsys, target, message):
    (tmp_path / "in.csv").write_text("not even a table")
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    assert main([str(tmp_path / "in.csv"), "--labels", str(tmp_path / target)]) == 2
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
