"""`python -m cellsight.training.written FILE...` lists the questions that do not check out."""

import sys
from pathlib import Path

from cellsight.training.written.sheets import read_sheets

for name in sys.argv[1:]:
    found = list(read_sheets(Path(name)))
    complaints = [complaint for complaint in found if isinstance(complaint, str)]
    print(*complaints, f"{name}: {len(found) - len(complaints)} sound, {len(complaints)} not", sep="\n")
