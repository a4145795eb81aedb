"""How a table may look. Each trait is drawn on its own, so that few pictures look alike."""

from colorsys import hls_to_rgb
from dataclasses import dataclass
from random import Random
from typing import Literal

from cellsight.training.rendering.fonts import BUILT_IN, Family, families, unprintable

Colour = tuple[int, int, int]
Ruling = Literal["grid", "rows", "columns", "frame", "booktabs", "header", "none"]

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0  # the share of a cell's spare width that lies left of its text
TOP, MIDDLE, BOTTOM = LEFT, CENTRE, RIGHT
RULINGS: dict[Ruling, float] = {"grid": 5, "rows": 4, "columns": 1, "frame": 1, "booktabs": 4, "header": 2, "none": 3}


@dataclass(frozen=True, slots=True)
class Style:
    """`size` and `rule_width` are in pixels, and the other lengths in ems."""

    family: Family = BUILT_IN
    size: int = 18
    leading: float = 1.25
    pad_x: float = 0.6
    pad_y: float = 0.35
    margin: float = 1.0
    indent: float = 1.0
    wrap_at: float = 18
    header_wrap_at: float = 10
    stretch: float = 1.0  # of every column beyond the width that its text needs
    ruling: Ruling = "grid"
    rule_width: int = 1
    rule: Colour = BLACK
    paper: Colour = WHITE
    ink: Colour = BLACK
    stripe: Colour | None = None
    header_fill: Colour | None = None
    header_ink: Colour = BLACK
    bold_header: bool = True
    bold_totals: bool = False  # and group headings
    figure_alignment: float = RIGHT
    text_alignment: float = LEFT
    centred_header: bool = False
    title_alignment: float = LEFT
    title_scale: float = 1.0
    body_level: float = MIDDLE
    header_level: float = MIDDLE


def random_style(rng: Random, text: str = "") -> Style:
    """A style in one of the typefaces that print most of `text`."""
    gaps = {family: len(unprintable(family, text)) for family in families()}
    (ruling,) = rng.choices(list(RULINGS), list(RULINGS.values()))
    hue, saturation = rng.random(), rng.choice((0, 0.3, 0.6))

    def tone(darkest: float, lightest: float) -> Colour:
        red, green, blue = hls_to_rgb(hue, rng.uniform(darkest, lightest), saturation)
        return round(255 * red), round(255 * green), round(255 * blue)

    is_night = rng.random() < 0.06
    paper = tone(0.08, 0.14) if is_night else rng.choice((WHITE, WHITE, WHITE, tone(0.97, 0.99)))
    ink = tone(0.85, 1) if is_night else rng.choice((BLACK, tone(0.05, 0.25)))
    pale, deep = (tone(0.2, 0.3), tone(0.3, 0.4)) if is_night else (tone(0.75, 0.92), tone(0.12, 0.38))
    header_fill, header_ink = rng.choice(((None, ink), (None, ink), (pale, ink), (deep, WHITE)))
    stripe = tone(0.17, 0.22) if is_night else tone(0.88, 0.95)
    return Style(
        family=rng.choice([family for family, count in gaps.items() if count == min(gaps.values())]),
        size=rng.choice((12, 13, 14, 15, 16, 18, 20, 22, 26)),
        leading=rng.uniform(1.15, 1.4),
        pad_x=rng.uniform(0.3 if ruling in ("grid", "columns") else 0.5, 1.3),
        pad_y=rng.uniform(0.1, 0.65),
        margin=rng.uniform(0.2, 2.5),
        indent=rng.uniform(0.7, 1.6),
        wrap_at=rng.uniform(11, 32),
        header_wrap_at=rng.uniform(5, 18),
        stretch=rng.choice((1, 1, rng.uniform(1, 1.6))),
        ruling=ruling,
        rule_width=rng.choice((1, 1, 1, 2)),
        rule=rng.choice((ink, tone(0.35, 0.6), tone(0.3, 0.4) if is_night else tone(0.7, 0.85))),
        paper=paper,
        ink=ink,
        stripe=stripe if rng.random() < 0.3 else None,
        header_fill=header_fill,
        header_ink=header_ink,
        bold_header=rng.random() < 0.8,
        bold_totals=rng.random() < 0.4,
        figure_alignment=rng.choice((RIGHT, RIGHT, RIGHT, CENTRE, CENTRE, LEFT)),
        text_alignment=rng.choice((LEFT, LEFT, LEFT, CENTRE)),
        centred_header=rng.random() < 0.45,
        title_alignment=rng.choice((LEFT, CENTRE)),
        title_scale=rng.uniform(1, 1.3),
        body_level=rng.choice((TOP, MIDDLE, MIDDLE)),
        header_level=rng.choice((TOP, MIDDLE, MIDDLE, BOTTOM, BOTTOM)),
    )
