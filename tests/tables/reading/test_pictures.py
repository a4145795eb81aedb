"""Pictures in every format, colour mode and orientation."""

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageDraw, ImageFont

from cellsight.tables.box import Box

CELL = (150, 92, 280, 128)  # where `picture_of` draws "538"


def box_of(table, text):
    return next(cell.box for cell in table.cells if cell.text == text)


def marked_box(size, transform):
    """Where a transform of the picture takes CELL."""
    mark = Image.new("L", size)
    mark.paste(255, CELL)
    moved = transform(mark).point(lambda level: 255 * (level > 127))
    return Box.from_pixels(moved.getbbox(), moved.size)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("P", "GIF"), ("RGB", "WEBP"), ("LA", "PNG"), ("L", "BMP"), ("F", "TIFF"), ("RGB", "PDF")],
)
def test_modes_and_formats(reader, picture_of, harvest, encoded, rows_of, mode, kind):
    (table,) = reader.open(encoded(picture_of(harvest).convert(mode), kind)).tables()
    assert rows_of(table) == harvest


@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_not_clipped(reader, picture_of, harvest, encoded, white):
    grey = np.asarray(picture_of(harvest, ink="grey", mode="L"))
    deep = Image.fromarray((grey * (white / 255)).round().astype(np.uint16))
    assert np.array_equal(reader.open(encoded(deep)).render(1).convert("L"), grey)


@pytest.mark.parametrize(
    ("ink", "paper"), [("black", (0, 0, 0, 0)), ("white", (255, 255, 255, 0)), ("#dddddd", "#202124")]
)
def test_transparency_and_dark_themes(reader, picture_of, harvest, encoded, rows_of, ink, paper):
    (table,) = reader.open(encoded(picture_of(harvest, ink, paper, "RGBA"))).tables()
    assert rows_of(table) == harvest


def test_exif_turns_the_page_itself(reader, picture_of, harvest, encoded):
    upright = picture_of(harvest)
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    document = reader.open(encoded(upright.rotate(90, expand=True), "JPEG", exif=exif, quality=90))
    assert document.render(1).size == upright.size
    assert box_of(document.tables()[0], "538").iou(Box.from_pixels(CELL, upright.size)) > 0.85


def test_a_fax_has_pages_and_tall_pixels(reader, picture_of, harvest, encoded, rows_of):
    other = [harvest[0], ["Hilltop", "75", "58"], ["Lakeside", "64", "29"]]
    pages = [picture_of(rows, scale=2) for rows in (other, harvest)]
    first, second = (
        page.resize((page.width, page.height // 2)).convert("1", dither=Image.Dither.NONE) for page in pages
    )
    data = encoded(first, "TIFF", compression="group4", dpi=(200, 100), save_all=True, append_images=[second])
    document = reader.open(data)
    assert document.page_count == 2
    assert document.render(2).size == pages[1].size
    assert [row for table in document.tables() for row in rows_of(table) if row != harvest[0]] == other[1:] + harvest[
        1:
    ]


@pytest.mark.parametrize("angle", [0, 90, 180, 270, 2, -7, 94])
def test_turned_and_skewed_pictures(reader, picture_of, harvest, rows_of, angle):
    image = picture_of(harvest)
    document = reader.open(image.rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    (table,) = document.tables()
    assert rows_of(table) == harvest
    assert box_of(table, "538").iou(marked_box(image.size, lambda mark: mark.rotate(angle, expand=True))) > 0.85
    assert document.reread([cell for cell in table.cells if cell.row == 1]) == harvest[1]


def test_a_photo_taken_at_an_angle_in_uneven_light(reader, picture_of, harvest, rows_of):
    image = picture_of(harvest)
    corners = np.float32([(0, 0), (image.width, 0), image.size, (0, image.height)])
    matrix = cv2.getPerspectiveTransform(corners, np.float32([(110, 70), (690, 100), (750, 450), (50, 400)]))

    def photograph(picture, desk=0):
        return cv2.warpPerspective(np.asarray(picture), matrix, (800, 520), borderValue=(desk,) * 3)

    light = np.linspace(0.6, 0.95, 800)[:, None]
    noise = np.random.default_rng(0).normal(0, 3, (520, 800, 1))
    (table,) = reader.open((photograph(image, 110) * light + noise).clip(0, 255).astype(np.uint8)).tables()
    assert rows_of(table) == harvest
    assert box_of(table, "538").iou(marked_box(image.size, lambda mark: Image.fromarray(photograph(mark)))) > 0.8


@pytest.mark.parametrize("scale", [0.65, 8])
def test_small_and_large_print(reader, picture_of, harvest, rows_of, scale):
    image = picture_of(harvest, scale=scale)
    (table,) = reader.open(image).tables()
    assert rows_of(table) == harvest
    assert box_of(table, "538").iou(Box.from_pixels([edge * scale for edge in CELL], image.size)) > 0.85


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (300, 200)])
def test_a_blank_picture_has_no_table(reader, size):
    assert reader.open(Image.new("RGB", size, "white")).tables() == ()


def test_noise_has_no_table(reader):
    assert reader.open(np.random.default_rng(0).integers(0, 256, (200, 300, 3), np.uint8)).tables() == ()


def test_prose_has_no_table(reader):
    image = Image.new("RGB", (520, 130), "white")
    text = "The harvest of 2023 was later than usual, and\nmost of the 14 orchards took on more pickers\n" * 2
    ImageDraw.Draw(image).multiline_text((20, 15), text, "black", ImageFont.load_default(20))
    assert reader.open(image).tables() == ()
