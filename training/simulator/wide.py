"""Tables of very many columns: genes, sentence embeddings and words. Their classes overlap and hold finer groups."""

import numpy as np
from scipy import sparse


def genes(rng):
    """Few rows, with many programmes of genes that vary within the classes too. Logged, or raw counts."""
    k = 1 if rng.chance(0.14) else rng.count(2, 10)
    columns, rows = rng.count(250, 900), rng.count(max(40, 10 * k), 800)
    labels = np.repeat(np.arange(k), rng.sizes(k, rows))
    n_programmes = rng.count(1, 25) * (k > 1 or rng.chance(0.6))
    programmes = rng.standard_t(rng.scale(5, 50), (len(labels), n_programmes))
    programmes *= np.arange(1, n_programmes + 1) ** -rng.uniform(0.2, 0.7)
    centers = rng.normal(size=(k, k))
    if rng.chance(0.5):  # families of classes
        centers += rng.scale(0.7, 2) * centers[rng.integers(max(1, k // 2), size=k)]
    classes = (centers * rng.scale(0.9, 3.3) / np.sqrt(k))[labels]
    classes += rng.normal(size=classes.shape) * rng.uniform(0.1, 0.55) * (k > 1)
    hidden = np.hstack([classes, programmes])
    X = hidden @ (rng.normal(size=(hidden.shape[1], columns)) * (rng.random((hidden.shape[1], columns)) < 0.25))
    X += rng.normal(size=X.shape) * rng.scale(0.6, 2.5) * rng.scale(1, rng.pick(1.1, 1.6), (len(X), 1))
    if rng.chance(0.6):
        return X, labels
    depths = rng.lognormal(0, rng.uniform(0.1, 0.9), (len(X), 1))
    return rng.poisson(rng.lognormal(rng.uniform(-1, 3), 1.2, columns) * depths * np.exp(X / X.std())).astype(
        float
    ), labels


def _topics_and_stories(rng, share_of_one):
    """Each row's topic, and its story within that. A few stories are told often, and most once or twice."""
    k = rng.count(*[(2, 12), (10, 32), (30, 110)][rng.choice(3, p=[0.55, 0.3, 0.15])])
    k = 1 if rng.chance(share_of_one) else k
    rows = rng.count(min(max(300, 30 * k), 2000), 3000)
    labels = np.repeat(np.arange(k), rng.sizes(k, rows))
    per_topic = max(2, int(rows / k / rng.scale(2, 30))) if k > 1 and rng.chance(0.85) else 1
    odds = np.arange(1, per_topic + 1) ** -rng.uniform(0, 0.9)
    return k, labels, labels * per_topic + rng.choice(per_topic, len(labels), p=odds / odds.sum()), k * per_topic


def _with_templates(rng, shares, stories, n_stories):
    """How much of each row its story decides. Some stories are one text, copied with small changes."""
    is_template = rng.random(n_stories) < rng.pick(0, 0.02, 0.1)
    return np.where(is_template, rng.uniform(0.7, 0.97, n_stories), shares)[stories]


def sentence_embeddings(rng):
    """Topics that hold tight stories, and rows that touch on a second topic."""
    k, labels, stories, n_stories = _topics_and_stories(rng, 0.08)
    columns = rng.count(100, 260)
    spectrum = (np.arange(columns) + rng.scale(2, 15)) ** -rng.uniform(0.3, 0.65)
    spectrum /= np.linalg.norm(spectrum)

    def draw(count):
        return rng.normal(size=(count, columns)) * spectrum

    topics = draw(k) + rng.pick(0, 0.6) * draw(k)[rng.integers(max(1, k // 3), size=k)]
    second = rng.beta(0.4, rng.scale(2, 10), (len(labels), 1))
    X = (topics[labels] * (1 - second) + topics[rng.integers(k, size=len(labels))] * second) * rng.scale(0.3, 1.1)
    X *= rng.lognormal(0, rng.uniform(0, 0.3), (len(labels), 1))
    in_stories = _with_templates(rng, rng.uniform(0.25, 0.75), stories, n_stories)[:, None] * (n_stories > k)
    X += np.sqrt(in_stories) * draw(n_stories)[stories] + np.sqrt(1 - in_stories) * draw(len(labels))
    X += draw(1) * rng.uniform(0, 0.8)
    return X / np.linalg.norm(X, axis=1, keepdims=True), labels


def word_weights(rng):
    """TF-IDF of texts, whose words come from the language, the topic and the story, each by Zipf's law."""
    k, labels, stories, n_stories = _topics_and_stories(rng, 0.13)
    n_words, length = rng.count(600, 5000), rng.count(4, 15) if rng.chance(0.65) else rng.count(15, 120)
    row = np.repeat(np.arange(len(labels)), 1 + rng.poisson(length * rng.lognormal(0, 0.35, len(labels))))

    def ranks(count, power, offset):
        odds = (np.arange(count) + float(offset)) ** -power
        return rng.choice(count, len(row), p=odds / odds.sum())

    words = ranks(n_words, rng.pick(0, 0.7, 0.9, 1.1), rng.scale(2, 30))
    source, own = rng.random(len(row)), rng.count(20, 400)
    of_topic = rng.uniform(0.2, 0.8) * (k > 1)
    vocabularies = rng.integers(n_words, size=(k, own))
    is_shared = rng.random((k, own)) < rng.uniform(0, 0.4)  # related topics use some of the same words
    vocabularies = np.where(is_shared, vocabularies[rng.integers(k, size=k)], vocabularies)
    topical = vocabularies[labels[row], ranks(own, rng.uniform(0.6, 1.5), rng.scale(1, 8))]
    words = np.where(source < of_topic, topical, words)
    if n_stories > k:
        told = rng.integers(n_words, size=(n_stories, 12))[stories[row], ranks(12, 1, 1)]
        of_story = _with_templates(rng, rng.uniform(0.05, 0.4), stories, n_stories)
        words = np.where(source > 1 - of_story[row], told, words)
    X = sparse.csr_array((np.ones(len(row)), (row, words)), (len(labels), n_words))
    X.data = 1 + np.log(X.data)
    X.data *= 1 + np.log(len(labels) / np.bincount(X.indices, minlength=n_words)[X.indices])
    return X, labels
