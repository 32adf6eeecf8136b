"""A table of categories and numbers, beside choosing k by the BIC of StepMix's latent classes for k = 1..8."""

from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score
from stepmix import StepMix
from stepmix.utils import get_mixed_descriptor
from timing import Targets, header, row, timed

import howmanyk


def table(k, rows=5000, categories=14, numbers=6):
    rng = np.random.default_rng(k)
    truth, columns = rng.integers(k, size=rows), {}
    for column in range(categories):
        liking = 1.3 * rng.normal(size=(k, rng.integers(2, 7)))[truth]
        columns[f"q{column}"] = np.array(list("abcdef"))[(liking + rng.gumbel(size=liking.shape)).argmax(axis=1)]
    for column in range(numbers):
        columns[f"m{column}"] = rng.normal(0.7 * rng.normal(size=k)[truth]).round(2) * 10**column
    return pd.DataFrame(columns), truth


def latent_classes(frame):
    words, numbers = frame.filter(like="q"), frame.filter(like="m")
    coded = words.apply(lambda column: pd.factorize(column)[0]).join((numbers - numbers.mean()) / numbers.std())
    data, descriptor = get_mixed_descriptor(coded, categorical=list(words), continuous=list(numbers))
    options = {"measurement": descriptor, "random_state": 0, "verbose": 0, "progress_bar": 0}
    best = min((StepMix(k, **options).fit(data) for k in range(1, 9)), key=lambda model: model.bic(data))
    return best.n_components, best.predict(data)


def main():
    targets = Targets()
    howmanyk.estimate(table(3, rows=500)[0])  # compile
    header("5,000 x 20, true k", "k", "ARI", "ms", "StepMix's k", "its ARI", "vs StepMix (10x)")
    for true_k in (1, 3, 6):
        frame, truth = table(true_k)
        ours, result = timed(partial(howmanyk.estimate, frame))
        theirs, (k, labels) = timed(partial(latent_classes, frame))
        own, other = (f"{adjusted_rand_score(truth, found):.2f}" for found in (result.labels, labels))
        row(true_k, result.k, own, f"{1000 * ours:.0f}", k, other, targets.at_least(theirs / ours, 10))
    targets.finish()


if __name__ == "__main__":
    main()
