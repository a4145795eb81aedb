"""Every error that cellsight raises on purpose. Each message is one line that names the cause."""


class CellsightError(Exception):
    """The base of all the others."""


class InputError(CellsightError, ValueError):
    """Something that the caller gave cannot be used."""


class MissingFileError(InputError):
    """The path names no readable file."""


class UnreadableFileError(InputError):
    """The file is empty, damaged, encrypted, or neither an image nor a PDF."""


class PageError(InputError):
    """The file has no such page."""


class LimitError(InputError):
    """The input is past a stated limit."""


class QuestionError(InputError):
    """The question is empty or is not text."""


class ProgramError(CellsightError):
    """A program does not parse, or cannot run on its table."""


class ModelError(CellsightError):
    """A model or an adapter bundle cannot be loaded."""


class ReplyError(CellsightError):
    """A server gave no usable reply to one request."""
