"""Labelling new rows with a saved model, beside scikit-learn's `StandardScaler.transform` and `KMeans.predict`."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from timing import Targets, data, header, row, timed

import howmanyk


def main():
    targets, X = Targets(), data("blobs", 1_000_000, 16)
    mixed = X * np.geomspace(1, 1000, 16)
    tables = {
        "1,000,000 x 16, mixed units": mixed,
        "the same as float32": mixed.astype(np.float32),
        "the same as a data frame": pd.DataFrame(mixed).add_prefix("m"),
        "1,000,000 x 16, one scale": X,
        "1,000 x 16": mixed[:1000],
    }
    header("rows", "predict, ms", "time over scikit-learn's (1)", "assign, with drift, ms", "over scikit-learn's")
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in tables.items():
            howmanyk.estimate(rows[:20_000]).save(path := Path(folder, "model.json"))
            model = howmanyk.load(path)
            peer = make_pipeline(StandardScaler(), KMeans(model.k, random_state=0)).fit(rows[:20_000])
            predict, assign, theirs = (timed(partial(f, rows))[0] for f in (model.predict, model.assign, peer.predict))
            ratio = targets.at_most(predict / theirs, 1, 2)
            row(name, f"{1000 * predict:.1f}", ratio, f"{1000 * assign:.1f}", f"{assign / theirs:.2f}")
    targets.finish()


if __name__ == "__main__":
    main()
