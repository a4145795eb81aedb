"""cellsight as a LangChain tool."""

import os
from collections.abc import Mapping
from typing import Annotated, Any

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from cellsight.agent import Agent
from cellsight.result import Result
from cellsight.tables.errors import InputError
from cellsight.tables.reading.reader import Source

_DESCRIPTION = (
    "Answers one question about the tables in a document. Trust an answer whose verdict is verified or corrected; "
    "say so when it is unverified. The documents are: {names}."
)
_TOLD = {"answer", "unit", "scale", "verdict", "confidence", "reason", "explanation", "page"}


def table_tool(documents: Mapping[str, Source], agent: Agent | None = None) -> BaseTool:
    """A tool over named documents. The calling model picks a name and never a path, so it can reach nothing else.

    The model is told the answer and its verdict; the whole `Result` is the tool message's artifact.
    """
    if isinstance(documents, str | os.PathLike) or not documents:
        raise InputError('documents must map names to files, such as {"sales": "sales.png"}')
    answering = agent or Agent()

    def ask_table(
        document: Annotated[str, "The document's name"],
        question: Annotated[str, "One question, in the words of the table's headers"],
        config: RunnableConfig,
        page: Annotated[int | None, "The page, from 1, if it is known"] = None,
    ) -> tuple[str, Result]:
        if document not in documents:
            raise ToolException(f"there is no document {document!r}; choose from: {', '.join(documents)}")
        try:
            result = answering.invoke(documents[document], question, page, config=config)
        except InputError as error:
            raise ToolException(str(error)) from error
        return result.model_dump_json(include=_TOLD), result

    options: dict[str, Any] = {"response_format": "content_and_artifact", "handle_tool_error": True}
    return StructuredTool.from_function(
        ask_table, description=_DESCRIPTION.format(names=", ".join(documents)), **options
    )
