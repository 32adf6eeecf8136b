"""No row of an ordinary table is taken for a total."""

import numpy as np
import pyarrow as pa
import pytest

from howmanyk.io.totals import totals_in

NUMBERS = {
    "skewed": lambda rng, size: rng.lognormal(2, rng.uniform(1, 3), size).round(rng.integers(3)),
    "small": lambda rng, size: rng.integers(0, rng.integers(2, 12), size),
    "signed": lambda rng, size: rng.integers(-500, 500, size),
    "normal": lambda rng, size: rng.normal(50, 9, size).round(rng.integers(3)),
    "zeros": lambda rng, size: rng.lognormal(4, 1, size).round(2) * (rng.random(size) < 0.2),
    "repeated": lambda rng, size: rng.choice(rng.lognormal(4, 2, 3).round(2), size),
    "prices": lambda rng, size: rng.choice([50, 100, 150, 200, 250, 500, 1000], size),
    "cumulative": lambda rng, size: rng.poisson(rng.choice([0.5, 5, 500]), size).cumsum(),
    "constant": lambda rng, size: np.full(size, rng.integers(10**13)),
}
NAMES = {
    "none": lambda rng, size: None,
    "numbered": lambda rng, size: [f"Firm {row}" for row in range(size)],
    "distinct": lambda rng, size: ["".join(word) for word in rng.choice(list("abcdefgh"), (size, 7))],
    "categories": lambda rng, size: rng.choice(["north", "south", "east", "west", ""], size).tolist(),
    "misleading": lambda rng, size: rng.choice(["Good", "Poor", "Average", "Total Energies"], size).tolist(),
}


def ordinary_table(seed):
    rng = np.random.default_rng(seed)
    size, width = rng.choice([8, 15, 40, 40, 120, 400]), rng.integers(1, 6)
    kinds = rng.choice(list(NUMBERS), width) if rng.random() < 0.5 else [rng.choice(list(NUMBERS))] * width
    order = np.sort(rng.integers(size, size=size)) if rng.random() < 0.15 else np.arange(size)  # with repeated rows
    gaps = rng.choice([0, 0, 0, 0.1])
    columns = [["" if rng.random() < gaps else str(one) for one in NUMBERS[kind](rng, size)[order]] for kind in kinds]
    names = NAMES[rng.choice(list(NAMES))](rng, size)
    return [pa.array(cells) for cells in ([names] if names else []) + columns]


def test_ordinary_tables_lose_no_row():
    seeds = [*range(1000), 3982, 8468, 8864]  # the last three repeat rows under labels that alternate
    assert {seed: rows for seed in seeds if (rows := totals_in(ordinary_table(seed)))} == {}


@pytest.mark.parametrize(
    "columns",
    [
        [["a", "b", "c", "d", "e", "Total"], ["12345678901234567890"] * 6],
        [["x", "y", "z", "x", "y", "Total", "x"], [-300, 250, 114, -480, 400, -20, 7]],
        [[2**power for power in range(30)]],
    ],
    ids=["a repeated ID", "a near miss", "doubling"],
)
def test_a_likeness_makes_no_total(columns):
    assert totals_in([pa.array(map(str, cells)) for cells in columns]) == []
