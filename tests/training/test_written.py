import pytest

from cellsight.training.written.sheets import FILES, read_sheets

SHEET = """# Sales
h0 |  | Units | <
h1 | ^ | 2023 | 2022
r2 | Kitchen
r3 | _Cups | 50 | 40
r4 | _Mugs | 9 | 7
? How much did cups grow? => subtract(r3c1, r3c2) => 10
? Mugs in 2022? => r4c1 => 7
? Twelve cups? => multiply(r3c1, 13) => 650
"""


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_every_written_program_gives_its_answer(path):
    found = list(read_sheets(path))
    assert found
    assert [complaint for complaint in found if isinstance(complaint, str)] == []


def test_spans_are_read_and_unsound_questions_are_refused(tmp_path):
    (tmp_path / "sheet.txt").write_text(SHEET)
    sound, wrong_answer, invented_number = read_sheets(tmp_path / "sheet.txt")
    assert sound.program == "subtract(at(r3, c1), at(r3, c2))"
    assert [(cell.row_span, cell.col_span) for cell in sound.table.cells[:2]] == [(2, 1), (1, 2)]
    assert "gives '9'" in wrong_answer
    assert "does not mention '13'" in invented_number
