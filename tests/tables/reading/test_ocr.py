import io
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from cellsight.tables.reading.recognition.ocr import Ocr

OCR = Ocr()


def picture(*texts, size=18, ink="black", paper="white", leading=1.8):
    image = Image.new("RGB", (24 * size, round((len(texts) * leading + 2) * size)), paper)
    for index, text in enumerate(texts):
        ImageDraw.Draw(image).text((size, size + index * leading * size), text, ink, ImageFont.load_default(size))
    return image


def lines(image):
    found = {}
    for word in sorted(OCR.words(np.array(image)), key=lambda word: word.x1):
        found.setdefault(round(word.centre_y), []).append(word.text)
    return [" ".join(found[level]) for level in sorted(found)]


@pytest.mark.parametrize(
    ("ink", "paper"), [("black", "white"), ("white", "#204060"), ("white", "#f5b800"), ("#888888", "#eeeeee")]
)
def test_figures_are_exact_in_any_colours(ink, paper):
    texts = ["1,204.50", "-37", "(412)", "$9.99", "6", "9", "1", "12.5%"]
    assert lines(picture(*texts, ink=ink, paper=paper)) == texts


@pytest.mark.parametrize("size", [10, 14, 44])
def test_text_of_any_size(size):
    assert lines(picture("Net income", "3,482.7", size=size)) == ["Net income", "3,482.7"]


def test_lone_dashes_and_dots_are_kept():
    assert lines(picture("Total", "-", "..", "48")) == ["Total", "-", "..", "48"]


def test_spaced_digits_keep_their_spaces_and_repeats():
    texts = ["0 0 0 0 0 0", "1 1 1 7", "1117", "2 3 3 8 8 9"]
    assert lines(picture(*texts)) == texts


def test_tightly_set_lines_stay_apart():
    texts = ["Supplies, equipment, packaging,", "initial filling, light fittings"]
    assert lines(picture(*texts, leading=1.05)) == texts


def test_a_footnote_mark_is_no_digit_of_its_number():
    image = picture("348", "1290", size=24)
    ImageDraw.Draw(image).text((68, 22), "2", "black", ImageFont.load_default(16))
    assert lines(image) == ["348²", "1290"]


def test_dot_leaders_are_not_text():
    assert lines(picture("Wheat . . . . . . . . . . . . 4.25")) == ["Wheat 4.25"]


def test_a_rule_parts_close_figures_and_is_not_read():
    image = picture("12  34", "56  78", "90  23")
    ImageDraw.Draw(image).line((42, 5, 42, 125), "black")
    assert sorted(word.text for word in OCR.words(np.array(image))) == ["12", "23", "34", "56", "78", "90"]


def test_grain_and_compression_invent_no_minus():
    texts = ["482", "1,093", "-75", "6.20"]
    pixels = np.array(picture(*texts, size=24, paper="#dddddd").filter(ImageFilter.GaussianBlur(0.8)))
    grain = np.random.default_rng(0).normal(0, 7, (*pixels.shape[:2], 1))
    file = io.BytesIO()
    Image.fromarray((pixels + grain).clip(0, 255).astype(np.uint8)).save(file, "JPEG", quality=50)
    assert lines(Image.open(file)) == texts


@pytest.mark.parametrize("shape", [(1, 1), (3, 400), (5, 5), (200, 300)])
def test_a_blank_picture_has_no_text(shape):
    blank = np.full((*shape, 3), 255, np.uint8)
    assert OCR.words(blank) == []
    assert OCR.read_cell(blank) == ""


@pytest.mark.parametrize("texts", [(), ("-1,250",), ("7",), ("Cost of", "goods sold")])
def test_a_cell_is_read_without_its_frame(texts):
    image = picture(*texts, leading=1.2)
    ImageDraw.Draw(image).rectangle((0, 0, image.width - 1, image.height - 1), outline="black", width=2)
    assert OCR.read_cell(np.array(image)) == " ".join(texts)


def test_crops_are_answered_in_order():
    texts = ["7", "a longer line of text", "7", "42.5"]
    crops = [np.array(picture(text))[14:42, 10 : 30 + 10 * len(text)] for text in texts]
    assert [text for text, _ in OCR.recognise(crops)] == texts
    assert OCR.recognise([]) == []


def test_threads_share_one_reader_from_its_first_use():
    ocr, texts = Ocr(), ["101", "202", "303", "404"]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: ocr.read_cell(np.array(picture(text))), texts)) == texts


def test_the_runtime_loads_late_and_without_telemetry():
    script = """
import os, sys, numpy
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
seen = []
def watch(event, args):
    if event == "import" and args[0] == "onnxruntime":
        seen.append(os.getenv("ORT_DISABLE_TELEMETRY"))
sys.addaudithook(watch)
from cellsight.tables.reading.recognition.ocr import Ocr
ocr = Ocr()
assert not seen
ocr.recognise([numpy.zeros((20, 40, 3), "uint8")])
assert seen[0] == "1"
"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
