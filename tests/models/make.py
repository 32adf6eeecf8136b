"""Fit a model of each kind for the current format, and store it with fresh rows and their true clusters.

Run this only for a format that is new. The files of a released format never change.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.cluster import AgglomerativeClustering

import howmanyk
from howmanyk.model.storage import FORMAT


def german(rng, truth):
    sales = rng.normal(np.array([500, 5000, 9000])[truth], 100).astype(int)
    weights = rng.normal(np.array([60, 80, 70])[truth], 2)
    return {
        "sales": [f"{value:,} €".replace(",", ".") for value in sales],
        "weight": [f"{value:.1f} kg".replace(".", ",") for value in weights],
    }


def skewed(rng, truth):
    amounts = np.exp(0.5 * rng.normal(size=(len(truth), 6)) + 4 * np.eye(3)[truth].repeat(2, axis=1))
    return np.where(rng.random(amounts.shape) < 0.03, np.nan, amounts * [1, 10, 100, 1, 10, 100])


def stretched(rng, truth):
    return (rng.normal(size=(len(truth), 2)) * [15, 1] + np.outer(truth, [0, 9])) @ [[4, 3], [-3, 4]]


def rings(rng, truth):
    angles, radii = rng.uniform(0, 2 * np.pi, len(truth)), rng.normal(np.array([6, 3.5, 1])[truth], 0.1)
    return np.c_[radii * np.cos(angles), radii * np.sin(angles)]


def categories(rng, truth):
    codes = np.where(rng.random((len(truth), 12)) < 0.8, truth[:, None], rng.integers(3, size=(len(truth), 12)))
    return np.array(["red", "green", "blue"])[codes]


def words(rng, truth):
    return (rng.random((len(truth), 66)) < 0.02 + 0.7 * np.eye(3)[truth].repeat(22, axis=1)).astype(int)


def counts(rng, truth):
    rates = np.random.default_rng(1).lognormal(0, 1, (3, 60))[truth]
    return rng.poisson(rates * rng.lognormal(1.5, 0.6, (len(truth), 1)))


def trips(rng, truth):
    days = pd.to_timedelta(rng.normal(np.array([50, 300, 550])[truth], 20).round(), "D")
    return {
        "day": (pd.Timestamp("2024-01-01") + days).strftime("%d/%m/%Y"),
        "hour": rng.normal(np.array([0, 8, 16])[truth], 1) % 24,
        "latitude": rng.normal(np.array([-17, 48, 35])[truth], 3),
        "longitude": (rng.normal(np.array([180, 2, -100])[truth], 4) + 180) % 360 - 180,
    }


def texts(rng, truth):
    subjects = np.array(
        [["refund", "invoice", "card", "bill"], ["parcel", "late", "box", "van"], ["login", "reset", "code", "lock"]]
    )
    return {"body": [" ".join(["please", *rng.choice(subjects[one], 6)]) for one in truth]}


def embedding(rng, truth):
    rows = (8 * np.eye(16)[truth] + rng.normal(size=(len(truth), 16))) * rng.uniform(1, 9, (len(truth), 1))
    return {"embedding": rows.round(2).tolist()}


def points(rng, truth):
    return 10 * np.eye(3)[truth] + rng.normal(size=(len(truth), 3))


def distances(rng, truth):
    first = points(np.random.default_rng(0), np.repeat([0, 1, 2], [30, 20, 10]))
    return cdist(first if len(truth) > 100 else points(rng, truth), first)


KINDS = {
    "german": (german, {}),
    "skewed": (skewed, {}),
    "stretched": (stretched, {}),
    "rings": (rings, {}),
    "clusterer": (rings, {"clusterer": AgglomerativeClustering(linkage="single")}),
    "categories": (categories, {}),
    "counts": (counts, {}),
    "trips": (trips, {"types": {"day": "date"}}),
    "sparse": (words, {"metric": "cosine"}),
    "texts": (texts, {"embedder": "tfidf", "k": 3}),
    "embedding": (embedding, {}),
    "distances": (distances, {"metric": "precomputed"}),
    "manhattan": (points, {"metric": "manhattan", "k": 3}),
}


def main():
    folder = Path(__file__).with_name(f"format-{FORMAT}")
    folder.mkdir(exist_ok=True)
    for name, (make, options) in KINDS.items():
        rng, first, later = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 200, 100]), np.arange(24) % 3
        frame = pd.DataFrame(make(rng, first))
        data = sparse.csr_array(frame.to_numpy()) if name == "sparse" else frame
        howmanyk.estimate(data, **options).save(folder / f"{name}.json")
        pd.DataFrame(make(rng, later)).round(3).assign(truth=later).to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    main()
