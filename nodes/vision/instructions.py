"""What comes before each prompt. An adapter needs a few words; a model without one needs the task explained."""

from cellsight.models.backend import FAULTS
from cellsight.models.vision.backend import Task
from cellsight.tables.programs.operations import OPERATIONS

# MMTR's instruction pools: training draws from them, and inference takes the first.
POOLS: dict[Task, tuple[str, ...]] = {
    "locate": ("Box the evidence.", "Locate the cells needed.", "Point to what answers this."),
    "crop_verify": ("Read and judge the crops.", "Transcribe, then judge.", "Are these the cells needed?"),
    "reason": ("Write the program.", "Solve it with a program.", "Give the steps and the program."),
    "direct": ("Compute from the picture.", "Read the values and solve it.", "Work it out from the table."),
    "reflect": ("Check the solution.", "Is this solution right?", "Verify the solution."),
    "correct": ("Correct the program.", "Fix the rejected program.", "Write a better program."),
}

PLAIN_ANSWER = "Answer the question from the table. Reply with the answer alone."

_OPERATIONS = "\n".join(
    f"{name}({', '.join('XYZ'[: operation.arity])}): {operation.wording.format(*'XYZ')}"
    for name, operation in OPERATIONS.items()
)
LANGUAGE = f"""Never compute: write one program, which will be run. It nests only these operations:
{_OPERATIONS}
Numbers have no commas or units, and text goes in double quotes."""
ON_GRID = """r3 is a row and c2 a column; use only those that are listed. at(r3, c2) is a cell, sum(c2) a column's \
sum, and row_name(max(c2)) the row with its highest value. Where none is listed, write the values that you read."""
_FORM = "Reply with two lines, as in:\nSteps: {}\nProgram: {}"

EXPLANATIONS: dict[Task, str] = {
    "locate": """Find the parts of the table that are needed to answer the question. Do not answer it.
Reply with one line that starts with "Reason:", and then a line for each part: [label] (x1,y1)(x2,y2)
The label is cell, row, column, rowhead or colhead. The points are the part's top left and bottom right corners, \
on a scale where the whole page is {page}.""",
    "crop_verify": """The picture shows numbered crops from a table, from the top down.
For each crop that is a [cell], write a line with its number, a colon and its exact text, as in "1: 42.5".
End with a line that says yes if the listed parts are what the question needs, and no if they are not.""",
    "reason": f"""Answer the question about the table, citing the numbered parts. {LANGUAGE}
{ON_GRID}
{_FORM.format("#2 minus #1", "subtract(at(r3, c2), at(r3, c1))")}""",
    "direct": f"""Answer the question from the values that you read in the table. {LANGUAGE}
A value that needs no working is a program too, such as 42.5 or "Ontario". and(X, Y) makes a list.
{_FORM.format("sales in 2023 minus sales in 2022", "subtract(1250, 980.5)")}""",
    "reflect": f"""Check against the table whether the solution answers the question. Reply with one line.
If it does, write "correct:" and the evidence. If not, write "wrong", one of {", ".join(FAULTS)}, a colon, and the \
step that is wrong, as in "wrong column: it takes 2022 and not 2023".""",
    "correct": f"""A program for this question was rejected. Write the right one. {LANGUAGE}
{ON_GRID}
{_FORM.format("[South] under [2023]", "at(r3, c2)")}""",
}


def instructed(instruction: str, question: str, details: str = "") -> str:
    return f"{instruction}\nQuestion: {question}\n{details}".strip()
