"""Simulated tables with known clusters. A label of -1 marks an outlier.

The bare numbers in this package are the ranges and odds of its random draws. They are meant to be broad, not exact.
"""

from simulator import categories, close_calls, clouds, measured, shapes, unseen, wide
from simulator.corruptions import corrupted
from simulator.random_params import RandomParams

# Each family: its share of the tables, what makes it, and which corruptions suit it.
FITTED = {
    "mixture": (29, clouds.mixture, "cloud"),
    "tiny": (2, clouds.tiny, "as is"),
    "packed": (3, clouds.packed, "figure"),
    "core and diffuse": (3, clouds.core_and_diffuse, "cloud"),
    "crossing": (2, clouds.crossing, "figure"),
    "single": (11, clouds.single, "cloud"),
    "scattered figures": (13, shapes.scattered, "figure"),
    "interlocked figures": (9, shapes.interlocked, "figure"),
    "touching figures": (1.5, shapes.touching, "figure"),
    "cradled figures": (1.3, shapes.cradled, "figure"),
    "lumps": (2, shapes.lumps, "figure"),
    "shells": (1, shapes.shells, "figure"),
    "lone figure": (5, shapes.lone_figure, "figure"),
    "classes": (13, measured.classes, "as is"),
    "subgroups": (4.5, measured.subgroups, "cloud"),
    "answers": (4.5, measured.answers, "as is"),
    "embeddings": (2, measured.embeddings, "as is"),
    "sparse": (1, measured.sparse, "as is"),
    "spending": (3.5, measured.spending, "as is"),
    "categories": (6, categories.categories, "not an array"),
    "mixed": (4, categories.mixed, "not an array"),
    "hours": (0.7, categories.hours, "not an array"),
    "genes": (3, wide.genes, "as is"),
    "sentence embeddings": (2, wide.sentence_embeddings, "as is"),
    "word weights": (2.3, wide.word_weights, "not an array"),
}
CLOSE_CALLS = {
    "corners": (3, close_calls.corners, "as is"),
    "bend": (2, close_calls.bend, "as is"),
    "varieties": (4, close_calls.varieties, "as is"),
}
TEXTS = {name: FITTED[name] for name in ("sentence embeddings", "word weights")}
UNSEEN = {
    "linked rings": (1, unseen.linked_rings, "as is"),
    "waveforms": (1, unseen.waveforms, "as is"),
    "helices": (1, unseen.helices, "as is"),
}


def simulate(seed, families):
    """The family's name, the table and its labels."""
    rng = RandomParams(seed)
    name = rng.pick(**{name: share for name, (share, _, _) in families.items()})
    _, make, kind = families[name]
    X, labels = make(rng)
    if kind == "not an array":
        return name, X, labels
    return name, *corrupted(rng, X, labels, kind)
