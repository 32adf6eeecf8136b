"""How far the rows thin out between each cluster and the rival that it is least parted from."""

from dataclasses import dataclass

import numpy as np

from howmanyk.diagnostics.display_sample import DisplaySample
from howmanyk.kernels.distances import nearest
from howmanyk.kernels.points import pack
from howmanyk.selection.candidates import SampleGeometry
from howmanyk.selection.measures import (
    CLEAR_Z,
    CONDUCTANCE,
    NARROW,
    ROWS,
    SEPARATION,
    TIGHT,
    VALLEY_Z,
    WELL_APART,
    WIDE,
    measure,
)
from howmanyk.selection.selection import Selection


@dataclass(frozen=True)
class Valleys:
    depths: np.ndarray  # [cluster]: 1 for an empty gap, 0 for no dip at all
    is_clear: np.ndarray  # [cluster]: too deep for chance

    @classmethod
    def of(cls, selection: Selection, sample: DisplaySample, labels: np.ndarray, k: int) -> "Valleys":
        """Measured on the verdict's own rows, whose dither keeps the steps of a rating from looking like gaps."""
        if selection.posterior:
            geometry = selection.posterior.prediction.geometry
        else:
            geometry = SampleGeometry.of(selection.sample, selection.context.threads)
        own = geometry.axes.coordinates(selection.sample[geometry.kept])
        found, _ = nearest(pack(own), geometry.axes.coordinates(sample.matrix[labels >= 0]))
        labelings = labels[labels >= 0][found][None].astype(np.int16)
        [clusters] = measure(geometry.Z, geometry.graph, labelings, np.array([k]))
        dips = np.clip(1 - np.minimum(clusters[:, NARROW], clusters[:, WIDE]), 0, 1)
        if selection.unrestricted_k == 1:  # the deepest of many dips that were searched is no evidence
            return cls(dips, np.zeros(k, bool))
        is_apart = (clusters[:, CONDUCTANCE] < TIGHT) | (clusters[:, ROWS] == 0)  # a ring has no line to dip along
        is_clear = is_apart | (clusters[:, VALLEY_Z] >= CLEAR_Z) | (clusters[:, SEPARATION] >= WELL_APART)
        return cls(np.where(is_apart, 1, dips), is_clear)
