"""An answer, with its evidence and its history."""

from typing import TYPE_CHECKING, Any

from PIL import Image, ImageDraw
from pydantic import BaseModel, PrivateAttr

from cellsight.nodes.state import Anchor, Answer, Evidence, Label, Scalar, Step, Verdict
from cellsight.tables.errors import InputError
from cellsight.tables.values import Kind

if TYPE_CHECKING:
    from cellsight.tables.reading.document import Document

# Drawn in this order: red, green, blue, and the opacity of the fill.
COLOURS: dict[Label, tuple[int, int, int, int]] = {
    "row": (37, 99, 235, 18),
    "column": (37, 99, 235, 18),
    "rowhead": (37, 99, 235, 40),
    "colhead": (37, 99, 235, 40),
    "cell": (234, 88, 12, 50),
}


class Result(BaseModel):
    question: str
    answer: Answer
    verdict: Verdict
    confidence: float
    reason: str  # why it has this verdict
    value: Scalar | list[Scalar] | None
    kind: Kind | None
    unit: str
    scale: str  # such as "million", where the table states one; the answer is not multiplied by it
    program: str | None
    explanation: str
    first_answer: Answer  # before reflection
    evidence: list[Evidence]
    anchors: list[Anchor] = []  # the boxes that a vision model first located, as written and as snapped
    trace: list[Step]
    page: int = 1  # of the evidence, or else the one that was asked for

    _document: Document | None = PrivateAttr(default=None)

    @property
    def answer_text(self) -> str:
        return spell_answer(self.answer)

    @property
    def measure(self) -> str:
        """The unit and scale that the answer does not spell out itself, such as "$ million"."""
        spelled = self.kind == "duration" or self.unit in self.answer_text
        return f"{'' if spelled else self.unit} {self.scale}".strip()

    @property
    def has_file(self) -> bool:
        """False for a result that was loaded from JSON or a pickle."""
        return self._document is not None

    def render(self, page: int | None = None) -> Image.Image:
        """A page of the file, unmarked."""
        if self._document is None:
            raise InputError("this result was loaded without its file, so it cannot be drawn")
        return self._document.render(self.page if page is None else page)

    def draw(self, page: int | None = None) -> Image.Image:
        """A page with the evidence marked: cells in orange, their headers, rows and columns in blue."""
        page = self.page if page is None else page
        return draw_evidence(self.render(page), [item for item in self.evidence if item.page == page])

    def to_html(self) -> str:
        """One self-contained web page: the evidence, its crops, the program and every round of reflection."""
        from cellsight.pages import render_result

        return render_result("result.html", self)

    def _repr_html_(self) -> str:
        from cellsight.pages import render_result

        return render_result("notebook.html", self)

    def __getstate__(self) -> dict[Any, Any]:
        """A pickled result leaves its file behind."""
        return super().__getstate__() | {"__pydantic_private__": {"_document": None}}

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Result:
        """A copy shares the file, which holds locks."""
        return super().__deepcopy__({**(memo or {}), id(self._document): self._document})


def spell_answer(answer: Answer) -> str:
    if answer is None:
        return "no answer"
    return "; ".join(map(str, answer)) if isinstance(answer, list) else str(answer)


def draw_evidence(page: Image.Image, evidence: list[Evidence]) -> Image.Image:
    picture = page.convert("RGB")
    pen, width = ImageDraw.Draw(picture, "RGBA"), max(2, round(max(picture.size) / 500))
    for label, colour in COLOURS.items():
        outline = None if label in ("row", "column") else colour[:3]
        for item in evidence:
            if item.label == label:
                pen.rectangle(item.box.to_pixels(picture.size), colour, outline, width)
    return picture
