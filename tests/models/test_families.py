import pytest
from PIL import Image

from cellsight.models.vision.families import MAX_PIXELS, family_of, show
from cellsight.nodes.vision.locate import parse
from cellsight.tables.box import Box
from cellsight.tables.table import WHOLE_PAGE

PAGE = Image.new("RGB", (600, 300), "black")


@pytest.mark.parametrize(
    ("name", "whole_page"),
    [
        ("Qwen/Qwen3-VL-8B-Instruct", "(0,0)(1000,1000)"),
        ("qwen2_5_vl", "(0,0)(588,280)"),
        ("HuggingFaceTB/SmolVLM-256M-Instruct", "(0,0)(999,999)"),
        ("llava-qwen3", "(0,250)(999,749)"),
    ],
)
def test_each_familys_coordinates_lead_back_to_the_page(name, whole_page):
    sight, box = show(PAGE, family_of(name), MAX_PIXELS), Box(120, 340, 560, 780)
    assert sight.spell(WHOLE_PAGE) == whole_page
    (anchor,) = parse(f"[cell] {sight.spell(box)}", sight)
    assert anchor.box == pytest.approx(box, abs=2)


@pytest.mark.parametrize("family", ["qwen3", "qwen2.5", "smolvlm", "llava", "other"])
def test_a_large_page_keeps_to_the_pixel_budget(family):
    width, height = show(Image.new("RGB", (3000, 2000)), family, 500_000).picture.size
    assert 400_000 < width * height <= 500_000


@pytest.mark.parametrize(("width", "side"), [(100, 336), (336, 336), (337, 672), (2800, 3024), (5000, 3024)])
def test_adaptive_resizing_centres_the_page_on_white(width, side):
    canvas = show(Image.new("RGB", (width, width // 2), "black"), "llava", 3024**2).picture
    left, top, right, bottom = canvas.convert("L").point(lambda level: 255 - level).getbbox()
    assert (canvas.size, left, right) == ((side, side), 0, side)
    assert (top, side - bottom) == pytest.approx((side / 4, side / 4), abs=1.5)


def test_boxes_are_clipped_ordered_and_read_in_other_notations():
    written = "[Cell] (900,20),(1400,10)\n[row] [1, 2, 30, 40]\n[cell] (5,5)(5,9)\n[blob] (1,2)(3,4)\n[cell] (1,2)(3"
    anchors = parse(written, show(PAGE, "other", MAX_PIXELS))
    assert [(at.label, at.box) for at in anchors] == [("cell", (900, 10, 999, 20)), ("row", (1, 2, 30, 40))]
