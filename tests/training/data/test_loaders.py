import json
import zipfile

import pytest

from cellsight.tables.layout import Layout
from cellsight.training.data import hitab, public, tabfact, tabmwp, tatqa, wtq


def node(row, col, *children):
    return {"row_index": row, "column_index": col, "children": list(children)}


HIERARCHY = {
    "title": "ferry passengers",
    "texts": [
        ["route", "passengers", ""],
        ["", "2020", "2021"],
        ["north", "", ""],
        ["skye", "40", "50"],
        ["mull", "10", "-30"],
    ],
    "top_root": node(-1, -1, node(0, 1, node(1, 1), node(1, 2))),
    "left_root": node(-1, -1, node(2, 0, node(3, 0), node(4, 0))),
    "merged_regions": [
        {"first_row": 0, "last_row": 0, "first_column": 1, "last_column": 2},
        {"first_row": 0, "last_row": 1, "first_column": 0, "last_column": 0},
    ],
}
STATEMENT = [
    ["", "Year ended", ""],
    ["", "2021", "2020"],
    ["Costs:", "", ""],
    ["Rent", "$ 150", "$ 120"],
    ["Tax", "(9)", "(4)"],
]


def linked(question, answer, aggregation, cells=(), headers=()):
    links = {"entity_link": {"top": {"": dict.fromkeys(headers)}}, "quantity_link": {"[ANSWER]": dict.fromkeys(cells)}}
    record = {"table_id": "t", "question": question, "answer": [answer], "aggregation": [aggregation]}
    return json.dumps(record | {"linked_cells": links})


def derived(question, answer, derivation="", source="table"):
    kind = "arithmetic" if derivation else "span"
    return {
        "question": question,
        "answer": answer,
        "derivation": derivation,
        "answer_type": kind,
        "answer_from": source,
    }


@pytest.fixture
def root(tmp_path):
    samples = [
        linked("how many took the skye ferry in 2021?", 50.0, "none", ["(3, 2)"]),
        linked("what percent of skye's passengers did mull have in 2020?", 0.25, "div", ["(3, 1)", "(4, 1)"]),
        linked("how many times mull's passengers did skye have in 2020?", 4.0, "div", ["(3, 1)", "(4, 1)"]),
        linked("how far did mull fall in 2021?", 30.0, "opposite", ["(4, 2)"]),
        linked("which had more in 2020, mull or skye?", "skye", "pair-argmax", headers=["(1, 1)", "(3, 0)"]),
        linked("why did they come?", "whisky", "none"),
    ]
    questions = [
        derived("What was the rent in 2020?", ["$ 120"]),
        derived("What is the percentage change in rent from 2020 to 2021?", 25, "(150-120)/120"),
        derived("What is the change in tax from 2020 to 2021?", 5, "9 - 4"),
        derived("What is the average rent for 2020 and 2021?", 135, "($150 + $120) / 2"),
        derived("How much is rent above its average in 2021?", 15, "150 - [(150+120)/2]"),
        derived("Who is the landlord?", ["The Crown"], source="text"),
    ]
    claims = ["anna be from peru", "anna be from chile", "boris be from chile"]
    files = {
        "hitab/train_samples.jsonl": "\n".join(samples),
        "tatqa/tatqa_dataset_train.json": json.dumps(
            [{"table": {"uid": "u", "table": STATEMENT}, "questions": questions}]
        ),
        "wtq/train.tsv": "id\tutterance\tcontext\ttargetValue\nnt-0\twho sang?\tcsv/0.csv\tAl\\pBo|Cy\n",
        "wtq/csv/0.csv": '"Song","Lead\nsinger"\n"\\"Go\\"","Al|Bo"\n"Stop","Cy"\n',
        "tabfact/train_examples.json": json.dumps({"1.csv": [claims, [1, 0, 1], "chess open"]}),
        "tabfact/all_csv/1.csv": "player#country\nanna#peru\nboris#chile\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    with zipfile.ZipFile(tmp_path / "hitab" / "tables.zip", "w") as archive:
        archive.writestr("tables/raw/t.json", json.dumps(HIERARCHY))
    return tmp_path


def test_hitab_keeps_spans_indents_and_the_title(root):
    example = next(hitab.load(root / "hitab" / "train_samples.jsonl"))
    layout = Layout(example.table)
    assert (example.answer, example.table.title, example.table.header_rows) == ("50", "ferry passengers", 2)
    assert (layout.column_path(2), layout.row_path(4)) == ("passengers > 2021", "north > mull")
    assert (layout.grid[1][0].row_span, layout.grid[4][0].indent) == (2, 1)


def test_wtq_undoes_escapes(root):
    (example,) = wtq.load(root / "wtq" / "train.tsv")
    assert example.answer == ["Al|Bo", "Cy"]
    assert [cell.text for cell in example.table.cells[:3]] == ["Song", "Lead singer", '"Go"']


def test_tatqa_guesses_the_header_and_leaves_out_questions_on_the_text(root):
    examples = list(tatqa.load(root / "tatqa" / "tatqa_dataset_train.json"))
    assert examples[0].table.header_rows == 2
    assert [example.answer for example in examples] == ["$ 120", "25", "5", "135", "15"]


def test_tabfact_frames_statements_the_same_way_each_time(root):
    path = root / "tabfact" / "train_examples.json"
    examples = list(tabfact.load(path))
    assert examples == list(tabfact.load(path))
    assert [example.answer for example in examples] == ["yes", "no", "yes"]
    assert "anna be from peru" in examples[0].question


def test_tabmwp_tells_price_lists_from_tables_with_a_header(tmp_path):
    problems = {
        "1": {"table": "kite | $3.50\nyo-yo | $1.25", "table_title": None, "question": "Kite?", "answer": "3.50"},
        "2": {"table": "Day | Eggs\nMonday | 4", "table_title": "Hens", "question": "Monday?", "answer": "4"},
    }
    path = tmp_path / "problems_train.json"
    path.write_text(json.dumps(problems))
    assert [(e.table.header_rows, e.table.title, e.answer) for e in tabmwp.load(path)] == [
        (0, "", "3.50"),
        (1, "Hens", "4"),
    ]


def test_each_table_is_listed_once(root):
    ids = {source: [name for name, _ in found] for source, found in public.tables(root).items()}
    assert ids == {"hitab": ["hitab/t"], "tatqa": ["tatqa/u"], "wtq": ["wtq/csv/0.csv"], "tabfact": ["tabfact/1.csv"]}


def test_linked_cells_guide_the_search(root):
    assert [(example.program, example.answer) for example in public.examples(root, ["hitab"])] == [
        ("at(r3, c2)", "50"),
        ("percent(at(r4, c1), at(r3, c1))", "25%"),
        ("divide(at(r3, c1), at(r4, c1))", "4"),
        ("abs(at(r4, c2))", "30"),
        ("row_name(max(at(and(r4, r3), c1)))", "skye"),
        ("", "whisky"),
    ]


def test_derivations_guide_the_search(root):
    assert [example.program for example in public.examples(root, ["tatqa"])] == [
        "at(r3, c2)",
        "change(at(r3, c1), at(r3, c2))",
        "subtract(abs(at(r4, c1)), abs(at(r4, c2)))",
        "mean(at(r3, and(c2, c1)))",
        "subtract(at(r3, c1), mean(at(r3, and(c1, c2))))",
    ]


def test_true_and_false_statements_get_as_many_programs(root):
    examples = list(public.examples(root, ["tabfact"]))
    assert len(examples) == 3
    assert sorted(example.answer for example in examples if example.program) == ["no", "yes"]
