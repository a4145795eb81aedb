"""Draws sales.png. The company and its figures are invented."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

TITLE = "Larkfield Cycles: sales by region"
YEARS = ("2022", "2023", "2024")
GROUPS = ("Revenue ($ thousand)", "Bicycles sold")
ROWS = {
    "North": (1840, 2116, 2431, 2310, 2585, 2870),
    "South": (1275, 1198, 1362, 1645, 1520, 1704),
    "East": (960, 1200, 1584, 1180, 1435, 1862),
    "West": (2215, 2348, 2290, 2730, 2815, 2698),
    "Online": (640, 912, 1377, 905, 1260, 1843),
}

MARGIN, TOP, LABEL_WIDTH, COLUMN_WIDTH, ROW_HEIGHT, PADDING = 40, 96, 170, 130, 48, 18
NAVY, INK, RULE, STRIPE, TOTAL = "#1e3a5f", "#1f2937", "#c3ccd8", "#f4f7fb", "#e2e9f3"


def draw() -> Image.Image:
    xs = [MARGIN, *(MARGIN + LABEL_WIDTH + COLUMN_WIDTH * col for col in range(len(YEARS) * len(GROUPS) + 1))]
    rows = ROWS | {"Total": tuple(map(sum, zip(*ROWS.values(), strict=True)))}
    image = Image.new("RGB", (xs[-1] + MARGIN, TOP + ROW_HEIGHT * (len(rows) + 2) + MARGIN), "white")
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(22)

    def cell(row: int, col: int, text: str, fill: str, anchor: str, row_span: int = 1, col_span: int = 1) -> None:
        left, right, top = xs[col], xs[col + col_span], TOP + ROW_HEIGHT * row
        pen.rectangle((left, top, right, top + ROW_HEIGHT * row_span), fill, RULE)
        x = {"l": left + PADDING, "m": (left + right) / 2, "r": right - PADDING}[anchor]
        pen.text((x, top + ROW_HEIGHT * row_span / 2), text, "white" if fill == NAVY else INK, font, f"{anchor}m")

    pen.text((MARGIN, MARGIN), TITLE, NAVY, ImageFont.load_default(30))
    cell(0, 0, "Region", NAVY, "l", row_span=2)
    for place, group in enumerate(GROUPS):
        cell(0, 1 + place * len(YEARS), group, NAVY, "m", col_span=len(YEARS))
    for col, year in enumerate(YEARS * len(GROUPS), 1):
        cell(1, col, year, NAVY, "r")
    for row, (name, figures) in enumerate(rows.items(), 2):
        fill = TOTAL if name == "Total" else STRIPE if row % 2 else "white"
        cell(row, 0, name, fill, "l")
        for col, figure in enumerate(figures, 1):
            cell(row, col, f"{figure:,}", fill, "r")
    return image


if __name__ == "__main__":
    draw().save(Path(__file__).with_name("sales.png"), optimize=True)
