import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsight.tables.box import Box

seeded = settings(derandomize=True, deadline=None, max_examples=100)
extents = st.lists(st.integers(0, 999), min_size=2, max_size=2).map(sorted)
boxes = st.builds(lambda x, y: Box(x[0], y[0], x[1], y[1]), extents, extents)


@pytest.mark.parametrize("corners", [(5, 0, 4, 9), (0, 5, 9, 4), (-1, 0, 9, 9), (0, 0, 1000, 9)])
def test_corners_must_be_ordered_and_on_the_page(corners):
    with pytest.raises(ValueError, match="ordered box"):
        Box(*corners)


def test_pixels_are_scaled_and_clipped():
    assert Box.from_pixels((-5, 100, 700, 200), (600, 300)) == (0, 333, 999, 666)


def test_around_takes_in_every_box():
    assert Box.around([Box(10, 20, 30, 40), Box(5, 25, 15, 90)]) == (5, 20, 30, 90)


def test_iou():
    box = Box(0, 0, 10, 10)
    assert (box.iou(box), box.iou(Box(0, 0, 10, 20)), box.iou(Box(10, 0, 20, 10))) == (1, 0.5, 0)


@seeded
@given(st.tuples(*[st.integers(-50, 1100) | st.floats()] * 4))
def test_any_corners_give_a_box_or_a_value_error(corners):
    try:
        box = Box(*corners)
    except ValueError:
        return
    assert 0 <= box.x1 <= box.x2 <= 999 and 0 <= box.y1 <= box.y2 <= 999


@seeded
@given(boxes, st.tuples(*[st.integers(1000, 6000)] * 2))
def test_round_trips(box, size):
    assert Box.from_pixels(box.to_pixels(size), size) == box
    assert Box(*json.loads(json.dumps(box))) == pickle.loads(pickle.dumps(box)) == box


@seeded
@given(boxes, boxes)
def test_iou_is_a_symmetric_share(one, other):
    assert 0 <= one.iou(other) == other.iou(one) <= 1
