"""Pictures and PDFs of tables, made on the spot."""

import io

import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.pdfgen.canvas import Canvas

from cellsight.tables.reading.reader import Reader

SENTENCES = (
    "the survey was carried out in every district during the spring and each of the offices sent back its "
    "returns before the end of the quarter so that the totals could be checked against those of the year before"
)


class Pdf:
    """A letter-sized PDF, with positions in points from the top left."""

    HEIGHT = 792

    def __init__(self, **options):
        self._buffer = io.BytesIO()
        self.canvas = Canvas(self._buffer, pagesize=(612, self.HEIGHT), **options)

    def text(self, x, y, text, size=10):
        self.canvas.setFont("Helvetica", size)
        self.canvas.drawString(x, self.HEIGHT - y, text)

    def prose(self, x, y, width, lines):
        words = iter(SENTENCES.split() * lines)
        for number in range(lines):
            line = next(words)
            while self.canvas.stringWidth(line, "Helvetica", 10) < width - 30:
                line += f" {next(words)}"
            self.text(x, y + 12 * number, line)

    def table(self, x, y, rows, step=80, ruled=False):
        for number, row in enumerate(rows):
            for column, text in enumerate(row):
                self.text(x + step * column, y + 16 * number, text)
        if ruled:
            xs = [x - 4 + step * column for column in range(len(rows[0]) + 1)]
            self.canvas.grid(xs, [self.HEIGHT - (y - 12 + 16 * number) for number in range(len(rows) + 1)])

    def next_page(self):
        self.canvas.showPage()

    def bytes(self):
        self.canvas.save()
        return self._buffer.getvalue()


@pytest.fixture(scope="session")
def new_pdf():
    return Pdf


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture(scope="session")
def harvest():
    return [
        ["Orchard", "Apples", "Pears"],
        ["Northfield", "412", "96"],
        ["Westbrook", "538", "170"],
        ["Eastgate", "267", "845"],
        ["Southmere", "903", "324"],
    ]


@pytest.fixture(scope="session")
def picture_of():
    """Draws ruled rows. Each cell is 130 by 36 pixels, from (20, 20), all times `scale`."""

    def draw(rows, ink="black", paper="white", mode="RGB", scale=1):
        margin, width, height = 20 * scale, 130 * scale, 36 * scale
        size = (round(2 * margin + width * len(rows[0])), round(2 * margin + height * len(rows)))
        image = Image.new(mode, size, paper)
        pen, font = ImageDraw.Draw(image), ImageFont.load_default(18 * scale)
        for number, row in enumerate(rows):
            for column, text in enumerate(row):
                x, y = margin + width * column, margin + height * number
                pen.rectangle((x, y, x + width, y + height), outline=ink, width=max(round(scale), 1))
                pen.text((x + 12 * scale, y + height / 2), text, ink, font, anchor="lm")
        return image

    return draw


@pytest.fixture(scope="session")
def encoded():
    def encode(image, kind="PNG", **options):
        buffer = io.BytesIO()
        image.save(buffer, kind, **options)
        return buffer.getvalue()

    return encode


@pytest.fixture(scope="session")
def rows_of():
    def rows(table):
        return [[cell.text for cell in table.cells if cell.row == row] for row in range(table.row_count)]

    return rows
