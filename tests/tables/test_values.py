from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cellsight.tables.values import Notation, number_value, parse_value

seeded = settings(derandomize=True, deadline=None, max_examples=300)
PIECES = [*"0123456789,./:-+()%$€ '½²*e", "000", "12", "2024", "pm", "May", "h", "min", " million", "th", "٣"]
printed = st.text(max_size=20) | st.lists(st.sampled_from(PIECES), max_size=10).map("".join)


@pytest.mark.parametrize(
    ("text", "number", "unit"),
    [
        ("1,234.5", "1234.5", ""),
        ("$ (1,200)", "-1200", "$"),
        ("−3.5%", "-3.5", "%"),
        ("(4.2)%", "-4.2", "%"),
        ("250-", "-250", ""),
        ("1 234 567", "1234567", ""),
        ("12,34,567", "1234567", ""),
        (".5", "1/2", ""),
        ("2½", "5/2", ""),
        ("1.5e3", "1500", ""),
        ("17*", "17", ""),
        ("17[a]", "17", ""),
        ("4.1 ± 0.3", "4.1", ""),
        ("12 kg", "12", "kg"),
        ("€2 million", "2", "€ million"),
    ],
)
def test_numbers(text, number, unit):
    value = parse_value(text)
    assert (value.kind, value.number, value.unit) == ("number", Fraction(number), unit)


@pytest.mark.parametrize(
    ("kind", "texts"),
    [
        ("missing", ["", "—", "n/a", "$ -", "USD -", "..."]),
        ("time", ["1:15 P.M.", "9 am", "23:59"]),
        ("duration", ["1:03.59", "2:10:05", "1 h 30 min"]),
        ("date", ["3 May 2021", "May 3, 2021", "2021-05-03", "25/12/2021"]),
        ("text", ["Belfast", "USD", "2nd", "2013-14", "1.2.3", "9" * 61]),
    ],
)
def test_kinds(kind, texts):
    assert [parse_value(text).kind for text in texts] == [kind] * len(texts)


def test_one_moment_has_one_position_however_it_is_written():
    assert parse_value("1:15 pm").number == parse_value("13:15").number
    assert parse_value("3 May 2021").number == parse_value("2021-05-03").number


def test_the_table_decides_the_decimal_mark():
    assert parse_value("1.234", Notation.of(["1.234", "12,5"])).number == 1234
    assert parse_value("1.234", Notation.of(["1.234", "12.5"])).number == Fraction("1.234")


def test_the_table_decides_whether_the_day_comes_first():
    assert parse_value("01/02/2024").number is None
    assert parse_value("01/02/2024", Notation.of(["25/02/2024"])).number == parse_value("1 Feb 2024").number
    assert parse_value("01/02/2024", Notation.of(["02/25/2024"])).number == parse_value("2 Jan 2024").number


@pytest.mark.parametrize(
    ("number", "text"), [("1200", "1200"), ("0", "0"), ("-2/3", "-0.6667"), ("1/30000", "0.00003333"), ("5/2", "2.5")]
)
def test_computed_numbers_are_printed_plainly(number, text):
    assert number_value(Fraction(number)).text == text


@seeded
@given(printed)
def test_any_text_has_a_value(text):
    value = parse_value(text, Notation.of([text]))
    assert value.kind != "number" or value.number is not None


@seeded
@given(st.integers(-(10**12), 10**12), st.integers(0, 4), st.sampled_from(["", "%"]))
def test_printed_numbers_round_trip(digits, decimals, unit):
    value = number_value(Fraction(digits, 10**decimals), unit)
    assert parse_value(value.text) == value


def test_a_power_belongs_to_its_unit_and_a_footnote_does_not():
    assert [parse_value(text).unit for text in ("85 m²", "3 km²", "85²")] == ["m²", "km²", ""]


def test_a_code_keeps_its_letter_and_an_amount_loses_its_unit():
    assert [parse_value(text).text for text in ("12A", "12 A", "$12B", "12kg")] == ["12A", "12", "12", "12"]
