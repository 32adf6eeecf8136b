"""What every step of a run needs, besides its data."""

from dataclasses import dataclass, replace

from howmanyk.progress import Report, silent


@dataclass(frozen=True)
class Context:
    seed: int = 0
    threads: int = 1
    report: Report = silent

    def during(self, stage: str) -> "Context":
        """Progress is reported as part of this stage."""
        return replace(self, report=lambda done: self.report(f"{stage}: {done}"))

    def quiet(self) -> "Context":
        """For work that outlives the run, or is too small to announce."""
        return replace(self, report=silent)
