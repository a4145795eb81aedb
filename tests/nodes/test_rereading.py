from types import SimpleNamespace

import pytest

from cellsight.nodes.rereading import dispute
from cellsight.tables.layout import Layout
from cellsight.tables.table import Table


@pytest.mark.parametrize(
    ("first", "second", "agree"),
    [
        ("$1,204.50", "1204.5", True),
        ("(12)", "−12", True),
        ("—", "", True),
        ("0 0 4", "004", True),
        ("Northern Ontario", "Northern Ontarlo", True),
        ("12", "-12", False),
        ("1.2", "12", False),
        ("7", "", False),
        ("", "7", False),
        ("0 0 4 5 5 7", "0 4 5 5 7", False),
        ("Oslo", "Bonn", False),
    ],
)
def test_two_readings_agree_only_where_the_value_is_the_same(first, second, agree):
    layout = Layout(Table.from_rows([["Item", "Value"], ["Cups", first]]))
    document = SimpleNamespace(reread=lambda cells: [second])
    assert (dispute(document, layout, [layout.grid[1][1]]) == "") == agree
