"""Simulate tables, fit the verdict's model to them, and report on tables that it has not seen."""

import argparse
import pickle
from pathlib import Path

import numpy as np
from simulator import CLOSE_CALLS, FITTED, TEXTS, UNSEEN

from examples import make_examples
from howmanyk.selection.network import NAMES_KEY, Networks, predict_k

MODEL = Path(__file__).parents[1] / "src" / "howmanyk" / "selection" / "model.npz"
TEST_SEED = 10**7  # far from the seeds that are fitted to
TEST_TABLES, UNSEEN_TABLES = 2000, 400
TABLES_PER_CLOSE_CALL = 25
TABLES_PER_TEXT = 30  # more of them, as they vary the most


def evaluate(networks, examples):
    """For each example: whether the answer was right, the confidence, the log loss, and the ARI of the labels."""
    rows = []
    for example in examples:
        probabilities, fits = predict_k(networks, example.features(networks.feature_names))
        answer = probabilities.argmax()
        ari = example.recovery[fits[:, answer].argmax(), answer] if answer < len(probabilities) - 1 else np.nan
        rows.append([answer == example.answer, probabilities[answer], -np.log(probabilities[example.answer]), ari])
    return np.array(rows)


def report(networks, examples):
    print("\n| family | tables | right k | mean confidence | log loss | ARI |\n| --- | --- | --- | --- | --- | --- |")
    table, families = evaluate(networks, examples), np.array([example.family for example in examples])
    for family in [*sorted(set(families)), "all"]:
        rows = table if family == "all" else table[families == family]
        print(f"| {family} | {len(rows)} |", " | ".join(f"{mean:.3f}" for mean in np.nanmean(rows, axis=0)), "|")


def save(networks):
    members = networks.members
    arrays = {name: np.array([member[name] for member in members], np.float16) for name in members[0]}
    arrays[NAMES_KEY] = np.array(networks.feature_names)
    np.savez_compressed(MODEL, **arrays)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=52_000)
    parser.add_argument("--epochs", type=int, default=10)
    parser.add_argument("--members", type=int, default=4)
    parser.add_argument("--cache", type=Path, help="keep the simulated features in this file, or reuse it")
    parser.add_argument("--ablate", action="store_true", help="fit without each kind of feature; ship nothing")
    options = parser.parse_args()
    if options.cache and options.cache.exists():
        examples, names, tests, unseen = pickle.loads(options.cache.read_bytes())
    else:
        examples, names = make_examples(range(options.tables), FITTED)
        examples += make_examples(range(options.tables // TABLES_PER_CLOSE_CALL), CLOSE_CALLS)[0]
        examples += make_examples(range(options.tables, options.tables + options.tables // TABLES_PER_TEXT), TEXTS)[0]
        tests, _ = make_examples(range(TEST_SEED, TEST_SEED + TEST_TABLES), FITTED)
        unseen, _ = make_examples(range(TEST_SEED, TEST_SEED + UNSEEN_TABLES), UNSEEN)
        if options.cache:
            options.cache.write_bytes(pickle.dumps((examples, names, tests, unseen)))

    from fitting import fit  # not at the top: the simulating workers import this file, and have no use for JAX

    if options.ablate:
        print("| without | right k | log loss |\n| --- | --- | --- |")
        for kind in ["nothing", *sorted({name.split("/")[0] for name in names} - {"setting"})]:
            hidden = [at for at, name in enumerate(names) if name.startswith(kind)]
            member = fit(examples, options.epochs, seed=0, hidden=hidden)
            right, _, loss, _ = evaluate(Networks([member], names), tests).mean(axis=0)
            print(f"| {kind} | {right:.3f} | {loss:.3f} |", flush=True)
        return
    members = [fit(examples, options.epochs, seed) for seed in range(options.members)]
    networks = Networks(members, names)
    save(networks)
    report(networks, tests)
    report(networks, unseen)


if __name__ == "__main__":
    main()
