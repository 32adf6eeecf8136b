"""What an examined elbow comes to."""

from howmanyk.methods.examination import Examination
from howmanyk.wording import listed


def conclusion(elbow: Examination) -> str:
    if len(elbow.curve) < 4:
        return "This curve has no dependable elbow: it has too few points to tell."
    if not elbow.bends:
        return "This curve has no dependable elbow: at no k does it fall three times as steeply as it does later."
    if not elbow.dependable:
        return (
            f"This curve has no one dependable elbow: it bends sharply at {listed(elbow.bends)}, as nested clusters do."
        )
    finders = [name for name, k in elbow.picks.items() if k == elbow.k]
    found = f"Found by {listed(finders)}." if finders else "None of the usual rules finds it."
    return (
        f"This curve has a dependable elbow at {elbow.k}: it falls three times as steeply there as ever after. {found}"
    )
