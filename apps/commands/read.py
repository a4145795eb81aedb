"""`cellsight read`."""

from argparse import Namespace

from cellsight.apps.commands.options import check_picture
from cellsight.apps.terminal import aligned, note, progress, say, say_json
from cellsight.tables.export import draw_grid, to_csv, to_json
from cellsight.tables.reading.reader import Reader
from cellsight.tables.table import Table


def run(arguments: Namespace) -> None:
    check_picture(arguments.draw, arguments.force, arguments.file)
    document = Reader().open(arguments.file)
    if arguments.page is None and document.page_count > 1:
        for page in progress(range(1, document.page_count + 1), "page", document.page_count):
            document.tables(page)
    tables = document.tables(arguments.page)
    if not tables:
        note("no table was found")
    if arguments.json:
        say_json(to_json(tables))
    else:
        for number, table in enumerate(tables, 1):
            lines = to_csv(table).split("\n")[:-1] if arguments.csv else _lines(number, table)
            say(*([""] if number > 1 else []), *lines)
    if arguments.draw:
        page = arguments.page or (tables[0].page if tables else 1)
        draw_grid(document.render(page), tables, page).save(arguments.draw)


def _lines(number: int, table: Table) -> list[str]:
    rows = [[""] * table.column_count for _ in range(table.row_count)]
    for cell in table.cells:
        rows[cell.row][cell.col] = "  " * cell.indent + " ".join(cell.text.split())
    grid = aligned(rows)
    if table.header_rows:
        grid.insert(table.header_rows, "-" * max(map(len, grid)))
    return [f"Table {number}, page {table.page}{': ' * bool(table.title)}{table.title}", *grid, *table.notes]
