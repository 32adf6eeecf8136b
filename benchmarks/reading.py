"""Reading and preparing a 1,000,000 x 16 CSV beside `pandas.read_csv` alone."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from timing import Targets, data, header, row, timed

import howmanyk
from howmanyk.context import Context
from howmanyk.io.dataset import Dataset
from howmanyk.preprocessing.choices import Options
from howmanyk.preprocessing.fitting import preprocess
from howmanyk.threads import thread_count


def read_and_prepare(path):
    context = Context(threads=thread_count(None))
    return preprocess(Dataset.open(howmanyk.read(path), context), Options(), context)[0].matrix(slice(None))


def main():
    targets, X = Targets(), data("blobs", 1_000_000, 16)
    tables = {
        "four decimals, one scale": X.round(4),
        "two decimals, mixed units": (X * np.geomspace(1, 1000, 16)).round(2),
    }
    header("1,000,000 x 16 CSV", "s", "time over pandas' (1.5)")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name, values in tables.items():
            pd.DataFrame(values).add_prefix("m").to_csv(path, index=False)
            ours, theirs = timed(lambda: read_and_prepare(path), 4)[0], timed(lambda: pd.read_csv(path), 4)[0]
            row(name, f"{ours:.2f}", targets.at_most(ours / theirs, 1.5, 2))
    targets.finish()


if __name__ == "__main__":
    main()
