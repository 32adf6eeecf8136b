"""Tables of words, alone or beside numbers: latent classes, one continuous trait, or nothing in common."""

import numpy as np

AGREEMENT = np.array(["strongly disagree", "disagree", "neutral", "agree", "strongly agree"])
LETTERS = np.array(list("abcdefghijklmnopqrstuvwxyz"))


def _groups(rng):
    k = 1 if rng.chance(0.3) else rng.pick(2, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, rng.count(6, 20))
    rows = rng.count(45, 700) if rng.chance(0.55) else rng.count(400, 4000)
    return k, np.repeat(np.arange(k), rng.sizes(k, max(rows, 12 * k)))


def _category(rng, k, labels, traits, levels, strength):
    """Each row takes the level that it likes best, by its class, its traits and chance."""
    liking = rng.normal(0, rng.pick(0, 0.5, 1), levels) + traits @ rng.normal(size=(traits.shape[1], levels))
    if k > 1 and rng.chance(0.4):  # each class has a level of its own, as far as they go round
        liking = liking + 2 * strength * np.eye(levels)[rng.permutation(max(k, levels)) % levels][labels]
    elif k > 1:
        liking = liking + strength * rng.normal(size=(k, levels))[labels]
    return (liking + rng.gumbel(size=liking.shape)).argmax(axis=1)


def _table(rng, n_categories, n_numbers):
    k, labels = _groups(rng)
    n_categories = max(n_categories, int(2.5 * np.log2(k)))
    strength = rng.scale(0.9, 4) * max(1, (8 / n_categories) ** 0.4)
    n_traits = rng.count(1, 4)
    trait_size = rng.pick(0, 0.3, 0.6, 0.9, 1.2) if k == 1 else rng.pick(0, 0, 0.3, 0.5, 0.8)
    traits = rng.normal(size=(len(labels), n_traits)) * trait_size / np.sqrt(n_traits)
    style, useful = rng.pick(binary=2, few=5, many=1.5, ordered=1.5), rng.pick(1, 1, 0.8, 0.5)
    table = {}
    for column in range(n_categories):
        own = strength * rng.uniform(0.5, 1.3) * (column < 3 or rng.chance(useful))
        if style == "ordered":
            hidden = (
                own * 0.7 * rng.normal(size=k)[labels]
                + traits @ rng.normal(size=n_traits)
                + rng.normal(size=len(labels))
            )
            codes = np.rint(rng.normal(2, 0.3) + 1.2 * (hidden - hidden.mean()) / hidden.std())
            table[f"q{column}"] = AGREEMENT[np.clip(codes, 0, 4).astype(int)]
        else:
            levels = {"binary": 2, "few": rng.pick(2, 2, 3, 3, 4, 5), "many": rng.count(2, 14)}[style]
            table[f"q{column}"] = LETTERS[_category(rng, k, labels, traits, levels, own)]
    apart = rng.pick(0, 0.3, 0.6, 1, 2)
    for column in range(n_numbers):
        values = apart * rng.normal(size=k)[labels] + traits @ rng.normal(size=n_traits) + rng.normal(size=len(labels))
        values = np.exp(values / values.std() * rng.uniform(0.3, 1)) if rng.chance(0.3) else values
        table[f"m{column}"] = np.rint(values * rng.pick(1, 3, 10, 1000)) + 0.5
    if rng.chance(0.25):
        share = rng.scale(0.01, 0.15)
        table = {name: np.where(rng.random(len(labels)) < share, None, cells) for name, cells in table.items()}
    return {name: cells.tolist() for name, cells in table.items()}, labels


def categories(rng):
    return _table(rng, rng.count(2, 8) if rng.chance(0.3) else rng.count(5, 40), 0)


def mixed(rng):
    return _table(rng, rng.count(2, 20), rng.count(1, 8))


def hours(rng):
    """An hour of the day beside a few measurements."""
    k = rng.pick(1, 1, 1, 2, 2, 3, 4)
    labels = np.repeat(np.arange(k), np.maximum(rng.sizes(k, rng.rows(k)), 30))
    by_hour, columns = k > 1 and rng.chance(0.6), rng.count(1, 4)
    spread = 24 / k / rng.uniform(5, 12) if by_hour else rng.pick(2, 4, 6, 100)
    hour = rng.normal(rng.uniform(0, 24) + by_hour * 24 * labels / k, spread) % 24
    table = {"hour": np.floor(hour) if rng.chance(0.5) and spread > 1 else hour}
    for column in range(columns):
        apart = rng.uniform(5, 9) * (not by_hour and column == 0)
        table[f"m{column}"] = rng.normal(apart * labels)
    return table, labels
