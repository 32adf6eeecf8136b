"""What a report adds to the estimate, at many shapes. Each report is a result's first, so nothing is reused."""

from functools import partial

import numpy as np
from mixed import table
from sklearn.datasets import make_blobs
from timing import Targets, data, header, row, timed

import howmanyk


def main():
    shapes = {
        "300 x 4 blobs": data("blobs", 300, 4),
        "1,000 x 20 noise": data("noise", 1000, 20),
        "20,000 x 25 noise": data("noise", 20_000, 25),
        "5,000 x 20 mixed": table(3)[0],
        "4,000 x 8, 120 clusters": make_blobs(4000, 8, centers=120, cluster_std=0.3, random_state=0)[0],
        "1,000 x 5,000 blobs": data("blobs", 1000, 5000),
        "1,000 x 5,000 noise": data("noise", 1000, 5000),
        "1,000,000 x 16 blobs": data("blobs", 1_000_000, 16),
    }
    targets = Targets()
    howmanyk.estimate(np.random.default_rng(0).normal(size=(300, 4))).to_html()  # compile, and import Matplotlib
    header("data", "estimate, s", "report, s", "kB")
    for name, X in shapes.items():
        estimate = timed(partial(howmanyk.estimate, X))[0]
        seconds, page = min(timed(howmanyk.estimate(X).to_html, 1e-9) for _ in range(2))
        row(name, f"{estimate:.2f}", targets.at_most(seconds, max(2 * estimate, 1), 2), len(page.encode()) // 1000)
    targets.finish()


if __name__ == "__main__":
    main()
