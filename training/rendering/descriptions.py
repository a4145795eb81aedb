"""A table in words, which teaches a vision tower what to look for."""

from cellsight.tables.layout import Layout


def describe(layout: Layout) -> str:
    """Its title, its size and its headers, and then its cells row by row."""
    table = layout.table
    titled = f' titled "{table.title}"' if table.title else ""
    lines = [f"A table{titled} with {table.row_count} rows and {table.column_count} columns."]
    if layout.header_rows:
        lines.append(f"Headers: {' | '.join(layout.column_path(col) for col in layout.columns)}")
    lines += [f"Row {row}: {' | '.join(cell.text for cell in layout.grid[row])}" for row in layout.body]
    return "\n".join([*lines, *table.notes])
