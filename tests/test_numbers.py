"""How numbers are spelt is decided once, and the same rows give the same result in any container."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from helpers import blobs, noted, table_of

import howmanyk
from howmanyk.io import pieces


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["980", "1.1K", "25k", "3M"], [980, 1100, 25_000, 3e6]),
        (["1.1K", "2K", "3.25K"], [1100, 2000, 3250]),
        (["1.125K", "900", "2.500K"], [1125, 900, 2500]),
        (["$2B", "$1.5B", "($300M)"], [2e9, 1.5e9, -3e8]),
        (["£2m", "£1.5m", "£3m"], [2e6, 1.5e6, 3e6]),
        (["2M", "1.5M", "30M"], [2e6, 1.5e6, 3e7]),
        (["1.2 bn", "800 mn", "5 k"], [1.2e9, 8e8, 5000]),
        (["1,5 Mio €", "2 Mrd €", "700 €"], [1.5e6, 2e9, 700]),
        (["5m", "7.5m", "12 m"], [5, 7.5, 12]),
        (["5 mm", "7.5mm", "12"], [5, 7.5, 12]),
        (["273 K", "300.5 K", "4 K"], [273, 300.5, 4]),
        (["3 t", "4.5 t", "1 t"], [3, 4.5, 1]),
        (["5 EUR", "7.5 EUR", "EUR 12"], [5, 7.5, 12]),
    ],
)
def test_thousands_and_millions_are_not_units(cells, values):
    assert table_of({"a": cells}).numbers[:, 0] == pytest.approx(values)


def test_one_abbreviation_far_down_a_plain_column():
    cells = [str(row % 900) for row in range(30_000)]
    cells[12_345] = "1.2K"
    assert table_of({"a": cells}).numbers[12_345, 0] == 1200


@pytest.mark.parametrize("rows", [600, 15_000])
@pytest.mark.parametrize("spelling", ["thousands", "decimals"])
def test_one_file_several_files_and_a_frame_agree(tmp_path, rows, spelling):
    rng = np.random.default_rng(0)
    sales = np.sort(rng.normal(rng.choice([500, 5000], rows), 90)).astype(
        int
    )  # later files hold only 5.012 and the like
    cells = [f"{value:,}".replace(",", ".") if spelling == "thousands" else f"{value + 1000:,}" for value in sales]
    frame = pd.DataFrame({"n": np.arange(rows) % 250, "sales": cells, "count": rng.integers(20, 40, rows).astype(str)})
    frame.loc[rows - 10 :, "count"] = "pending"
    frame.to_csv(tmp_path / "all.csv", index=False, sep=";")
    for number, part in enumerate([frame[: rows * 2 // 3], frame[rows * 2 // 3 : -10], frame[-10:]]):
        part.to_csv(tmp_path / f"{number}.csv", index=False, sep=";")
    whole, several = howmanyk.estimate(tmp_path / "all.csv"), howmanyk.estimate(tmp_path / "?.csv")
    assert (whole.columns, whole.k) == (["sales", "count"], 2)
    assert several.probabilities == whole.probabilities
    np.testing.assert_allclose(several.centers, whole.centers)
    for labels in (several.labels, howmanyk.estimate(frame).labels):
        assert (labels == whole.labels).all()
    assert (whole.predict(tmp_path / "1.csv") == whole.labels[rows * 2 // 3 : -10]).all()
    assert howmanyk.estimate(dd.from_pandas(frame, 5)).sizes == whole.sizes


def test_a_stream_tells_what_was_skipped_in_all_its_pieces(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "STREAMED_BYTES", 1000)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 3000)
    lines = [f"{x:.3f},{y:.3f}\n" + ("\n" if row % 300 == 7 else "") for row, (x, y) in enumerate(blobs(3, 300)[0])]
    (tmp_path / "t.csv").write_text("A title\nx,y\n" + "".join(lines))
    result = howmanyk.estimate(tmp_path / "t.csv")
    assert result.rows == 900
    assert noted(result, "Skipped 3 empty rows") and noted(result, "Skipped 1 row of titles")
