"""Table images for the real reader to read."""

import io

from PIL import Image, ImageDraw, ImageFont

ROWS = [["Fruit", "Price", "Stock"], ["Apples", "12", "340"], ["Pears", "27", "85"], ["Plums", "45", "610"]]
LOOKUPS = {
    f"What is the {column} of {row[0]}?": row[col] for row in ROWS[1:] for col, column in enumerate(ROWS[0]) if col
}
QUESTION, ANSWER = "What is the Price of Pears?", "27"
MARGIN, ROW_HEIGHT = 30, 44


def draw_table(rows=ROWS, column_width=150):
    size = (2 * MARGIN + column_width * len(rows[0]), 2 * MARGIN + ROW_HEIGHT * len(rows))
    image = Image.new("RGB", size, "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(22)
    for row, texts in enumerate(rows):
        for col, text in enumerate(texts):
            x, y = MARGIN + column_width * col, MARGIN + ROW_HEIGHT * row
            pen.rectangle((x, y, x + column_width, y + ROW_HEIGHT), None if row else "#dde4ee", "black")
            pen.text((x + 14, y + ROW_HEIGHT / 2), text, "black", font, "lm")
    return image


def png(image):
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()
