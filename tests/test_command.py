import json
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import howmanyk
from howmanyk import progress
from howmanyk.cli import main
from howmanyk.methods.table import METHODS

CUSTOMERS = Path(__file__).parents[1] / "examples" / "customers.csv"
MEASUREMENTS = ["bill_length_mm", "bill_depth_mm", "flipper_length_mm", "body_mass_g"]


def run_json(capsys, *arguments):
    assert main([*map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_penguins_from_file_to_labelled_rows(penguins_csv, tmp_path, capsys):
    found = run_json(capsys, penguins_csv, "--labels", tmp_path / "out.csv")
    assert found["k"] in (2, 3)
    assert found["columns"] == MEASUREMENTS
    written = (tmp_path / "out.csv").read_text().splitlines()
    assert [line.rpartition(",")[0] for line in written] == penguins_csv.read_text().splitlines()
    assert pd.read_csv(tmp_path / "out.csv").cluster.value_counts().tolist() == [*found["sizes"], 2]


@pytest.mark.parametrize("reader", [pd.read_csv, pl.read_csv, str])
def test_every_door_gives_the_same_answer(reader, capsys):
    result = howmanyk.estimate(reader(CUSTOMERS))
    assert result.sizes == pytest.approx([220, 170, 130, 80], abs=2)
    in_python = json.dumps(result.to_dict())
    assert "--" not in in_python
    assert run_json(capsys, CUSTOMERS) == json.loads(in_python.replace(r"scale=\"none\"", "--scale none"))


def test_options(capsys):
    assert run_json(capsys, CUSTOMERS, "--k", "5:6")["k"] in (5, 6)
    assert run_json(capsys, CUSTOMERS, "--columns", "age,Income")["columns"] == ["age", "income"]
    assert run_json(capsys, CUSTOMERS, "--exclude", "age")["columns"] == ["income", "visits", "basket"]
    assert not any("Rescaled" in note for note in run_json(capsys, CUSTOMERS, "--scale", "none")["notes"])


def test_the_text_gives_the_answer_and_what_was_done():
    text = subprocess.run([sys.executable, "-m", "howmanyk", CUSTOMERS], capture_output=True, text=True).stdout
    assert text.startswith("4 clusters")
    assert all(part in text for part in ["Runner-up", "Stability", "customer_id", "Rescaled"])


def test_bad_input_is_one_line_and_exit_code_2(capsys):
    assert main([str(CUSTOMERS), "--columns", "incom"]) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert "did you mean 'income'? (see --columns)" in line
    with pytest.raises(howmanyk.InputError, match=r"did you mean 'income'\? \(see `columns=`\)"):
        howmanyk.estimate(CUSTOMERS, columns=["incom"])


def test_only_long_runs_show_progress(capsys, monkeypatch):
    with progress.reporting(True) as report:
        report("quick")
    monkeypatch.setattr(progress, "_PATIENCE", 0.05)
    with progress.reporting(True) as report:
        report("slow")
        time.sleep(0.5)
    captured = capsys.readouterr()
    assert (captured.out, "quick" in captured.err, "slow" in captured.err) == ("", False, True)


def test_a_named_method_claims_no_confidence(capsys):
    found = run_json(capsys, CUSTOMERS, "--method", "Calinski_Harabasz")
    assert (found["k"], found["confidence"], found["probabilities"]) == (4, None, {})


def test_all_methods_beside_the_verdict(capsys):
    assert main([str(CUSTOMERS), "--method", "all"]) == 0
    table = dict(line.split()[:2] for line in capsys.readouterr().out.split("\nMethod")[1].splitlines()[1:])
    assert list(table) == ["verdict", *METHODS]
    assert table["verdict"] == table["gap"] == "4"
