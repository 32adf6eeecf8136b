"""Coordinates from distances: classical scaling of some landmark rows, from which every other row is placed.

See de Silva and Tenenbaum, "Sparse multidimensional scaling using landmark points" (2004).
"""

import numpy as np

from howmanyk.stored import Stored, check, check_shape

_MOST_AXES = 64
_NEGLIGIBLE = 1e-6  # of the largest eigenvalue


class Placement(Stored, frozen=True):
    unit: float  # distances are divided by it, so that their squares fit
    power: int  # 1 for distances that are squares already, as cosine distances are; or else 2
    mean_squares: np.ndarray  # [landmark]
    axes: np.ndarray  # [landmark, axis]

    @classmethod
    def fit(cls, distances: np.ndarray) -> "Placement":
        """From those between the landmarks."""
        unit = float(distances.max()) or 1.0
        power = 1 if _are_squares(distances) else 2
        squares = (distances.astype(np.float64) / unit) ** power
        means = squares.mean(axis=0)
        eigenvalues, vectors = np.linalg.eigh((means + means[:, None] - means.mean() - squares) / 2)
        # Distances that no flat space holds give negative eigenvalues, and as many false axes of that size.
        floor = max(-1.5 * eigenvalues[0], _NEGLIGIBLE * eigenvalues[-1])
        kept = np.arange(len(means))[::-1][: np.clip(np.count_nonzero(eigenvalues > floor), 1, _MOST_AXES)]
        return cls(unit, power, means, vectors[:, kept] / np.sqrt(np.maximum(eigenvalues[kept], 1e-12)) / -2)

    def place(self, distances: np.ndarray) -> np.ndarray:
        """From each row's distances to the landmarks."""
        return ((distances.astype(np.float64) / self.unit) ** self.power - self.mean_squares) @ self.axes * self.unit

    def check(self, landmarks: int) -> None:
        check(self.unit > 0 and self.power in (1, 2) and landmarks > 0, "the distances have no unit")
        check_shape("mean_squares", self.mean_squares, landmarks)
        check_shape("axes", self.axes, landmarks, max(self.axes.size // landmarks, 1))


def _are_squares(distances: np.ndarray) -> bool:
    """Then a detour by a third row is often much shorter than the way itself."""
    first, second, third = np.random.default_rng(0).integers(len(distances), size=(3, 5000))
    detours = distances[first, third] + distances[third, second]
    return bool(np.mean(detours < 0.9 * distances[first, second]) > 0.002)
