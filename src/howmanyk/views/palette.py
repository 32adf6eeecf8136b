"""One palette for every picture. Six colours are Okabe and Ito's, and four follow Paul Tol's. All show on dark too."""

from typing import NamedTuple

CLUSTERS = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#7A68C9",
    "#999933",
    "#AA4477",
    "#44AA99",
)


class Theme(NamedTuple):
    """The report's style sheet has a variable of each name."""

    paper: str
    ink: str
    soft: str
    faint: str
    pale: str
    accent: str


LIGHT = Theme(paper="#ffffff", ink="#1f2933", soft="#56616d", faint="#dde2e7", pale="#b4bec8", accent="#0067a3")
DARK = Theme(paper="#15191e", ink="#e8ecf0", soft="#aab4bf", faint="#343c45", pale="#5c6875", accent="#6cc0f0")
_EVEN_CONTRAST = 0.179  # the luminance at which black and white stand out equally, by 4.58 to 1


def is_dark(colour: str) -> bool:
    """By WCAG's relative luminance."""
    channels = [value / 255 for value in bytes.fromhex(colour[1:7])]
    red, green, blue = (one / 12.92 if one <= 0.04045 else ((one + 0.055) / 1.055) ** 2.4 for one in channels)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue < _EVEN_CONTRAST


def ink_on(colour: str) -> str:
    return "#ffffff" if is_dark(colour) else "#000000"


def colour(number: int) -> str:
    """Past ten, colours come round again, lighter and then darker. The numbers drawn on clusters tell them apart."""
    channels = bytes.fromhex(CLUSTERS[number % len(CLUSTERS)][1:])
    target, share = [(0, 0.0), (255, 0.45), (0, 0.25), (255, 0.22), (255, 0.65)][number // len(CLUSTERS) % 5]
    return "#" + bytes(round(value + share * (target - value)) for value in channels).hex()
