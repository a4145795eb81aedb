from dataclasses import replace

import pytest

from cellsight.models.bundle import SHIPPED
from cellsight.tables.table import Table
from cellsight.training import mining, missing, spreading
from cellsight.training.example import Example

TABLE = Table.from_rows(
    [["Town", "Sales", "Stock"], ["Ayr", "4", "7"], ["Oban", "5", "1"], ["Wick", "2", "3"], ["Total", "11", "11"]]
)
EXAMPLES = [
    Example("written", "towns", TABLE, f"What are the sales in {town}?", answer, f"at(r{row}, c1)")
    for row, (town, answer) in enumerate([("Ayr", "4"), ("Oban", "5"), ("Wick", "2")], 1)
]
CASES = [mining.Case(example) for example in EXAMPLES]


def test_processes_find_what_one_alone_finds(tmp_path, monkeypatch):
    alone = mining.mine(mining.located, SHIPPED, CASES, tmp_path / "alone")
    monkeypatch.setattr(spreading, "_ITEMS_PER_WORKER", 1)
    monkeypatch.setattr(spreading, "cores", lambda: 2)
    together = mining.mine(mining.located, SHIPPED, CASES, tmp_path / "together")
    assert [case.focus.rows[0][0] for case in together] == [1, 2, 3]
    assert [case.focus.log_odds for case in together] == [pytest.approx(case.focus.log_odds, abs=0.2) for case in alone]


def test_mining_that_was_cut_off_keeps_what_it_had(tmp_path):
    seen = []

    def work(_, case):
        seen.append(case.example.answer)
        if len(seen) == 3:
            raise KeyboardInterrupt
        return case.example.answer, ()

    with pytest.raises(KeyboardInterrupt):
        mining.mine(work, SHIPPED, CASES, tmp_path / "store")
    assert [case.focus for case in mining.mine(work, SHIPPED, CASES, tmp_path / "store")] == ["4", "5", "2"]
    assert seen == ["4", "5", "2", "2"]


def test_only_a_line_that_the_question_names_is_taken_away():
    paraphrased = replace(EXAMPLES[1], question="What did Oban take in?")
    unnamed = replace(EXAMPLES[1], question="What is the total turnover?", program="at(r4, c1)", answer="11")
    made = list(missing.with_a_line_missing([paraphrased, unnamed] * 20))
    assert {(example.question, example.answer) for example in made} == {(paraphrased.question, None)}
    assert {cell.text for cell in made[0].table.cells if not cell.col} == {"Town", "Ayr", "Wick", "Total"}
