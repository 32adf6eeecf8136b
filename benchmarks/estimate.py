"""The whole of `estimate` beside the usual loop: scikit-learn's KMeans and silhouette for k = 2..20."""

from functools import partial

from timing import Targets, data, header, row, timed, usual_loop

import howmanyk


def main():
    targets = Targets()
    howmanyk.estimate(data("blobs", 9000, 4))  # compile
    header("data", "k", "ms", "target", "vs the usual loop", "with silhouettes of 2,000 rows")
    for rows, columns, target in [(300, 4, 2), (300, 32, 2), (10_000, 2, 20), (10_000, 16, 20), (10_000, 32, 20)]:
        for kind in ("blobs", "noise"):
            X = data(kind, rows, columns)
            ours, result = timed(partial(howmanyk.estimate, X))
            speed = targets.at_least(timed(partial(usual_loop, X))[0] / ours, target)
            sampled = targets.at_least(timed(partial(usual_loop, X, 2000))[0] / ours, 1)
            row(f"{rows:,} x {columns} {kind}", result.k, f"{1000 * ours:.1f}", f"{target}x", speed, sampled)
    targets.finish()


if __name__ == "__main__":
    main()
