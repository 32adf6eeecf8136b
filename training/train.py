"""Simulate tables, fit the verdict's model to them, and report on tables that it has not seen."""

import argparse
import pickle
from pathlib import Path

import numpy as np
from simulator import CLOSE_CALLS, FITTED, UNSEEN

from examples import make_lessons
from howmanyk.selection.network import predict_k

MODEL = Path(__file__).parents[1] / "src" / "howmanyk" / "selection" / "model.npz"
TEST_SEED = 10**7


def marks(members, lessons):
    """For each lesson: whether the answer was right, the confidence, the surprise, and the ARI of the labels."""
    rows = []
    for lesson in lessons:
        shares, fits = predict_k(members, lesson.values.astype(np.float32), lesson.valid)
        answer = shares.argmax()
        ari = lesson.recovery[fits[:, answer].argmax(), answer] if answer < len(shares) - 1 else np.nan
        rows.append([answer == lesson.answer, shares[answer], -np.log(shares[lesson.answer]), ari])
    return np.array(rows)


def report(members, lessons):
    print("\n| family | tables | right k | mean confidence | log loss | ARI |\n| --- | --- | --- | --- | --- | --- |")
    table, families = marks(members, lessons), np.array([lesson.family for lesson in lessons])
    for family in [*sorted(set(families)), "all"]:
        rows = table if family == "all" else table[families == family]
        print(f"| {family} | {len(rows)} |", " | ".join(f"{mean:.3f}" for mean in np.nanmean(rows, axis=0)), "|")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=45_000)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--members", type=int, default=4)
    parser.add_argument("--cache", type=Path, help="keep the simulated evidence in this file, or reuse it")
    parser.add_argument("--ablate", action="store_true", help="fit without each kind of evidence; ship nothing")
    options = parser.parse_args()
    if options.cache and options.cache.exists():
        lessons, names, tests, unseen = pickle.loads(options.cache.read_bytes())
    else:
        lessons, names = make_lessons(range(options.tables), FITTED)
        lessons += make_lessons(range(options.tables // 25), CLOSE_CALLS)[0]
        tests, _ = make_lessons(range(TEST_SEED, TEST_SEED + 2000), FITTED)
        unseen, _ = make_lessons(range(TEST_SEED, TEST_SEED + 400), UNSEEN)
        if options.cache:
            options.cache.write_bytes(pickle.dumps((lessons, names, tests, unseen)))

    from fitting import fit  # not at the top: the simulating workers import this file, and have no use for JAX

    if options.ablate:
        print("| without | right k | log loss |\n| --- | --- | --- |")
        for kind in ["nothing", *sorted({name.split("/")[0] for name in names} - {"setting"})]:
            hidden = [at for at, name in enumerate(names) if name.startswith(kind)]
            right, _, loss, _ = marks([fit(lessons, options.epochs, 0, hidden)], tests).mean(axis=0)
            print(f"| {kind} | {right:.3f} | {loss:.3f} |", flush=True)
        return
    members = [fit(lessons, options.epochs, seed) for seed in range(options.members)]
    np.savez_compressed(MODEL, **{name: np.array([one[name] for one in members], np.float16) for name in members[0]})
    report(members, tests)
    report(members, unseen)


if __name__ == "__main__":
    main()
