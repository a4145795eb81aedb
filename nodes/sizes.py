"""A word for a number's size. Models see no figures, and this is how they tell a share from an amount."""

from cellsight.tables.values import Value


def size_of(value: Value) -> str:
    """One of "percent", "large" (over 100), "decimal", or "" for a small whole number and for what is no number."""
    if value.kind != "number" or value.number is None:
        return ""
    if value.unit == "%":
        return "percent"
    return "large" if abs(value.number) > 100 else "decimal" * ("." in value.text)
