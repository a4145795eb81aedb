"""The vocabulary in which the compact model writes a program: one token a term, each operation before its arguments."""

from cellsight.tables.programs.operations import OPERATIONS

# Letters that questions seldom use on their own, so not A, I, or the M and P of a time.
ROWS = ("B", "C", "D", "E", "F")
COLUMNS = ("W", "Z", "V", "U")
NUMBERS = ("G", "H", "J", "K", "L", "N", "Q", "R")
ALTERNATIVES = ("former", "latter")
PHRASE = "phrase"
CONSTANTS = {"zero": "0", "one": "1", "two": "2", "hundred": "100"}

SYMBOLS = (*OPERATIONS, *ROWS, *COLUMNS, *NUMBERS, *ALTERNATIVES, PHRASE, *CONSTANTS)
MAX_SYMBOLS = 26

# One-token stand-ins for the names that the tokenizer would split.
_STAND_INS = {
    "headers": "header",
    "nth": "position",
    "descending": "down",
    "ascending": "up",
    "at_least": "least",
    "at_most": "most",
    "unequal": "different",
    "rarest": "rare",
    "row_name": "who",
    "column_name": "column",
    "abs": "absolute",
    "determines": "function",
    "unanswerable": "unknown",
}


def word_for(symbol: str) -> str:
    return _STAND_INS.get(symbol, symbol)


def arity(symbol: str) -> int:
    return OPERATIONS[symbol].arity if symbol in OPERATIONS else 0
