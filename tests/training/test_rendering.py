import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest

from cellsight.tables.errors import InputError
from cellsight.tables.layout import Layout
from cellsight.tables.table import WHOLE_PAGE, Cell, Table
from cellsight.training.duplicates import without_duplicates
from cellsight.training.example import Example
from cellsight.training.questions import read_questions
from cellsight.training.rendering.__main__ import main
from cellsight.training.rendering.categories import LEVELS
from cellsight.training.rendering.checking import find_fault
from cellsight.training.rendering.dataset import write_dataset
from cellsight.training.rendering.drawing import draw, render
from cellsight.training.rendering.styles import RULINGS, Style, random_style
from cellsight.training.rendering.tags import Tags
from cellsight.training.rendering.trajectories import trace

BODY = [
    ["North", "", "", ""],
    ["  Cups", "40", "50", "Ash"],
    ["  Pens", "7", "9", "Birch"],
    ["South", "", "", ""],
    ["  Cups", "12", "15", "Cedar"],
    ["  Pots and pans of copper, cast iron or steel", "3", "30", "Ash"],
]
HEADER = (
    Cell(0, 0, "Item", row_span=2),
    Cell(0, 1, "Units sold in the course of the year", col_span=2),
    Cell(0, 3, "Maker", row_span=2),
    Cell(1, 1, "2022"),
    Cell(1, 2, "2023"),
)
SALES = Table(
    HEADER + tuple(replace(cell, row=cell.row + 2) for cell in Table.from_rows(BODY).cells),
    header_rows=2,
    title="Sales by region",
    notes=("Source: the tills",),
)
DRAWN = draw(SALES, Style()).table
LAYOUT = Layout(DRAWN)
TAGS = Tags(LAYOUT)
PROGRAMS = {
    "retrieval": ("at(r6, c2)", "15"),
    "listing": ("at(r3, and(c1, c2))", ["40", "50"]),
    "structure": ("at(parts(r2), c0)", ["Cups", "Pens"]),
    "comparison": ("row_name(max(at(and(r3, r4), c1)))", "Cups"),
    "arithmetic": ("subtract(at(r3, c1), at(r4, c1))", "33"),
    "ranking": ("max(c2)", "50"),
    "counting": ("count(over(c1, 10))", "2"),
    "conditional filtering": ("under(c1, 10)", ["7", "3"]),
    "verification": ("any(equal(at(r4, c1), 7))", "yes"),
    "compositional arithmetic": ("divide(subtract(at(r3, c2), at(r4, c2)), 2)", "20.5"),
    "multi-hop": ("at(min(c2), c3)", "Birch"),
    "temporal": ("change(at(r3, c2), at(r3, c1))", "25%"),
    "cross-hierarchy aggregation": ("add(at(r3, c1), at(r6, c1))", "52"),
}


def example(program, answer, question="What is it?", table=SALES):
    return Example("test", "sales", table, question, answer, program)


def records(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_a_seed_fixes_the_picture():
    first, again, other = (render(SALES, seed) for seed in (1, 1, 2))
    assert (first.image.tobytes(), first.table) == (again.image.tobytes(), again.table)
    assert first.image.tobytes() != other.image.tobytes()


def test_styles_vary():
    styles = [random_style(Random(seed)) for seed in range(200)]
    assert {style.ruling for style in styles} == set(RULINGS)
    assert {style.stripe is None for style in styles} == {style.header_fill is None for style in styles} == {0, 1}


@pytest.mark.parametrize("seed", range(8))
def test_boxes_tile_the_grid_and_hold_their_own_ink(seed):
    plain = {"ruling": "none", "stripe": None, "header_fill": None, "header_ink": (128, 0, 0)}
    style = replace(random_style(Random(seed)), **plain)
    rendering = draw(replace(SALES, title="", notes=()), style)
    ink = (np.array(rendering.image) != style.paper).any(axis=2)
    covered = np.zeros(ink.shape, int)
    for cell, source in zip(rendering.table.cells, SALES.cells, strict=True):
        left, top, right, bottom = cell.box.to_pixels(rendering.image.size)
        covered[top:bottom, left:right] += 1
        assert replace(cell, box=WHOLE_PAGE) == source
        assert ink[top:bottom, left:right].any() == bool(cell.text)
    left, top, right, bottom = rendering.table.box.to_pixels(rendering.image.size)
    assert (covered[top:bottom, left:right] == 1).all()
    assert covered[ink].all()


def test_long_text_wraps_and_captions_lie_outside_the_grid():
    heights = [row[0].box.y2 - row[0].box.y1 for row in LAYOUT.grid]
    assert heights[7] > 1.4 * heights[6]
    rendering = draw(SALES, Style())
    _, top, _, bottom = rendering.table.box.to_pixels(rendering.image.size)
    ink = np.array(rendering.image.convert("L")) < 128
    assert ink[: top - 2].any() and ink[bottom + 2 :].any()


def test_an_empty_table_is_refused():
    with pytest.raises(InputError):
        render(Table(()), 0)


def test_tags_follow_header_paths():
    group = "Units sold in the course of the year"
    assert TAGS.align(f"[cell] South > Cups | {group} > 2023") == LAYOUT.grid[6][2].box
    assert TAGS.align(f"[colhead] {group}") == LAYOUT.grid[0][1].box
    assert TAGS.align("[rowhead] North > Cups") == LAYOUT.grid[3][0].box
    with pytest.raises(InputError):
        TAGS.align("[row] West > Cups")


def test_a_repeated_label_is_numbered():
    layout = Layout(draw(Table.from_rows([["Day", "Km"], ["Monday", "4"], ["Monday", "6"]]), Style()).table)
    assert Tags(layout).align("[cell] Monday #2 | Km") == layout.grid[2][1].box


@pytest.mark.parametrize("category", LEVELS)
def test_each_category_has_a_sound_trajectory(category):
    trajectory = trace(example(*PROGRAMS[category]), LAYOUT, TAGS)
    assert trajectory.category == category
    assert find_fault(trajectory, LAYOUT, TAGS) is None


def test_steps_find_read_and_compute():
    steps = trace(example(*PROGRAMS["arithmetic"]), LAYOUT, TAGS).steps
    assert steps[0] == "Find [row] North > Cups."
    assert [step.rpartition(": ")[2] for step in steps[3:]] == ["40", "7", "33"]


def test_the_check_finds_each_disagreement():
    sound = trace(example(*PROGRAMS["cross-hierarchy aggregation"]), LAYOUT, TAGS)
    tag, region = next(iter(sound.evidence.items()))
    moved = sound.evidence | {tag: region.model_copy(update={"box": LAYOUT.grid[4][1].box})}
    fewer = {name: other for name, other in sound.evidence.items() if name != tag}
    more = sound.evidence | trace(example(*PROGRAMS["retrieval"]), LAYOUT, TAGS).evidence
    changes = [{"answer": "53"}, {"program": "at(r99, c1)"}, *({"evidence": each} for each in (moved, fewer, more))]
    assert all(find_fault(replace(sound, **change), LAYOUT, TAGS) for change in changes)


def test_unsound_examples_are_counted_and_not_written(tmp_path):
    unprintable = Table.from_rows([["Sign", "Count"], ["\U000f0001", "4"]])
    examples = [example("at(r6, c2)", "16"), example("", "15"), example("at(r1, c1)", "4", table=unprintable)]
    summary = write_dataset([*examples, example("at(r6, c2)", "15")], tmp_path, count=5, seed=0)
    assert (summary.images, summary.categories.total(), len(summary.dropped)) == (1, 1, 3)
    assert [row.answer for row in read_questions(tmp_path)] == ["15"]


def test_duplicates_match_on_words(tmp_path):
    (tmp_path / "list.jsonl").write_text('{"file": "a.png", "question": "How many Cups, in 2023?", "answer": "5"}')
    examples = [example("", "", question) for question in ("how many cups in 2023", "How many cups in 2022?")]
    assert list(without_duplicates(examples, [tmp_path / "list.jsonl"])) == examples[1:]


def test_the_command_writes_lists_that_evaluation_reads(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    options = ["--count", "6", "--seed", "3", "--source", "business", "--max-cells", "24"]
    assert main([str(first), *options]) == 0
    questions = read_questions(first)
    boxes = {table["file"]: [cell["box"] for cell in table["cells"]] for table in records(first / "cells.jsonl")}
    assert len(questions) == 6
    assert max(map(len, boxes.values())) <= 24
    for row in questions:
        assert row.file.is_file() and row.kind in LEVELS and row.answer_boxes
        assert all(list(box) in boxes[row.listed_file] for box in row.answer_boxes)
    assert all(row["source"].startswith("business") and row["steps"] for row in records(first / "questions.jsonl"))
    assert main([str(second), *options, "--exclude", str(first)]) == 0
    assert {row.question for row in questions}.isdisjoint(row.question for row in read_questions(second))


@pytest.mark.parametrize(
    "options", [["--source", "nothing"], ["--source", "hitab"], ["--count", "0"], ["--exclude", "absent.jsonl"]]
)
def test_bad_options_write_nothing(tmp_path, capsys, options):
    assert main([str(tmp_path / "out"), *options]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert not (tmp_path / "out").exists()


def test_a_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "questions.jsonl").write_text("mine")
    assert main([str(tmp_path), "--count", "1"]) == 2
    assert (tmp_path / "questions.jsonl").read_text() == "mine"
