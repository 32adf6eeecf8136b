"""A column that is excluded, or is not among `columns`, is published nowhere."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import blobs

import howmanyk
from howmanyk.cli import main

X, TRUTH = blobs(3)
PEOPLE = pd.DataFrame(X, columns=["a", "b"]).assign(
    diagnosis=np.array(["RARE1", "RARE2", "RARE3"])[TRUTH],
    salary=np.array([88888.0, 77777.0, 66666.0])[TRUTH],
    email=[f"p{row}@example.org" for row in range(300)],
    debt=np.array(["$4,321", "€4,321", "$4,321"])[TRUTH],
    tuition=["9,876", "12", "9,876"] * 100,
)
HIDDEN = ["diagnosis", "salary", "email", "debt", "tuition"]
SECRETS = ["RARE", "88888", "88,888", "example.org", "4,321", "9,876"]


@pytest.mark.parametrize(
    "choice",
    [
        ["--columns", "a,b"],
        ["--exclude", ",".join(HIDDEN)],
        ["--excl=diagnosis,email", "--exclude", "salary,debt,tuition"],
    ],
)
@pytest.mark.parametrize("source", ["t.csv", "t*.csv"])
def test_the_command(tmp_path, monkeypatch, capsys, choice, source):
    monkeypatch.chdir(tmp_path)
    PEOPLE.to_csv("t.csv", index=False)
    PEOPLE[:0].to_csv("t2.csv", index=False)
    outputs = ["--report", "r.html", "--plot", "p.svg", "--save", "m.json", "--labels", "out.csv"]
    assert main([source, *choice, *outputs]) == main([source, *choice, "--json"]) == 0
    published = capsys.readouterr().out + "".join(Path(name).read_text("utf-8") for name in ("r.html", "m.json"))
    assert [word for word in SECRETS + HIDDEN if word in published] == []
    assert [word for word in ("RARE", "diagnosis", "salary") if word in Path("p.svg").read_text("utf-8")] == []
    assert list(pd.read_csv("out.csv")) == [*PEOPLE, "cluster"]


@pytest.mark.parametrize("options", [{"columns": ["b", "a"]}, {"exclude": HIDDEN}])
def test_the_library(options):
    estimator = howmanyk.AutoCluster(**options).fit(PEOPLE)
    result = estimator.result_
    assert result.center_names == ["a", "b"]
    np.testing.assert_allclose(result.centers, PEOPLE.groupby(result.labels)[["a", "b"]].mean())
    shown = result.to_html() + result._repr_html_() + str(result.profile(4))
    assert [word for word in SECRETS + HIDDEN if word in shown] == []
    stored = pickle.dumps(estimator)
    assert not any(secret in stored for secret in [*map(str.encode, SECRETS), np.float64(88888).tobytes()])
    with pytest.raises(howmanyk.InputError, match="cannot draw 'salary'"):
        result.plot("distributions", columns=["salary"])


def test_text_that_describes_nothing_is_not_kept():
    result = howmanyk.estimate(PEOPLE[["a", "b", "email", "diagnosis"]].assign(id=range(300)))
    assert "RARE1" in str(result)
    assert b"example.org" not in pickle.dumps(result)
    assert result.center_names == ["a", "b", "id"]
