"""Self-contained web pages. Templates escape every value, and pictures are embedded."""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader
from PIL import Image

from cellsight.nodes.state import Step
from cellsight.result import Result, draw_evidence, spell_answer

PICTURE_SIDE = 1600  # pixels
_CROP_SIDE = 400
_MOST_CROPS = 40
_MOST_PAGES = 6

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["answer"] = spell_answer


def render(template: str, **values: Any) -> str:
    return _templates.get_template(template).render(values)


def data_uri(picture: Image.Image, side: int = PICTURE_SIDE) -> str:
    small, buffer = picture.convert("RGB"), io.BytesIO()
    small.thumbnail((side, side))
    small.save(buffer, "JPEG", quality=85, subsampling=0)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


def pages_shown(result: Result) -> list[int]:
    """The pages that hold its cells, and then those that hold only their headers."""
    evidence = sorted(result.evidence, key=lambda item: item.label != "cell")
    return list(dict.fromkeys([result.page, *(item.page for item in evidence)]))[:_MOST_PAGES]


def render_result(template: str, result: Result) -> str:
    pictures, crops = {}, []
    for number in pages_shown(result) if result.has_file else ():
        page, evidence = result.render(number), [item for item in result.evidence if item.page == number]
        pictures[number] = data_uri(draw_evidence(page, evidence))
        for item in [item for item in evidence if item.label not in ("row", "column")][:_MOST_CROPS]:
            crop = page.crop(item.box.to_pixels(page.size))
            if 0 not in crop.size:
                crops.append((item, data_uri(crop, _CROP_SIDE)))
    return render(template, result=result, pictures=pictures, crops=crops, rounds=_rounds(result.trace))


def _rounds(trace: list[Step]) -> list[list[Step]]:
    """The first pass, and then a round for each visit to `correct`."""
    rounds: list[list[Step]] = [[]]
    for step in trace:
        if step.node == "correct":
            rounds.append([])
        rounds[-1].append(step)
    return rounds
